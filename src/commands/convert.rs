use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::generate::deliver;
use crate::{capi::conversion, cli::Convert, files, manifest::Object, operation::Operation, report, yaml};

#[derive(Default)]
struct Counts {
    converted: usize,
    unchanged: usize,
}

pub async fn run(arguments: &Convert, operation: &Operation) -> Result<()> {
    if let Some(output) = &arguments.output {
        files::ensure_is_another(arguments.source.as_ref(), output.as_ref(), "--output")?;
    }
    let sources = operation.sources().await?;
    let mut counts = Counts::default();
    let work = async {
        let document = sources.document(&arguments.source).await?;
        let mut objects = Vec::new();
        for node in yaml::parse(&document.text).context(document.source.clone())? {
            let place = format!("{}: line {}", document.source, node.line);
            objects.push(convert(node.into_value().context(document.source.clone())?, &mut counts).context(place)?);
        }
        if document.text.contains("${") {
            report::warn(
                "the quotes around a ${VARIABLE} are not kept; check them before you use the result as a template",
            );
        }
        yaml::to_stream(&objects)
    };
    deliver(operation.check_input("Convert the objects", work).await?, arguments.output.as_ref(), operation)?;
    let converted = report::count(counts.converted, "object");
    let unchanged = counts.unchanged;
    report::info(format!("Converted {converted} to {}, and left {unchanged} unchanged.", arguments.to_version));
    Ok(())
}

fn convert(mut value: Value, counts: &mut Counts) -> Result<Value> {
    if !value["apiVersion"].is_string() || !value["kind"].is_string() {
        bail!("expected a Kubernetes object, with apiVersion and kind");
    }
    if value["kind"].as_str().is_some_and(|kind| kind.ends_with("List")) && value["items"].is_array() {
        for item in value["items"].as_array_mut().into_iter().flatten() {
            *item = convert(item.take(), counts)?;
        }
        if value["apiVersion"] == conversion::FROM {
            value["apiVersion"] = conversion::TO.into();
        }
        return Ok(value);
    }
    let mut object = Object::from(value);
    if object.api_version() == conversion::FROM {
        let id = object.id();
        let losses = conversion::to_v1beta2(&mut object).with_context(|| id.to_string())?;
        losses.iter().for_each(|loss| report::warn(format!("{id}: {loss}")));
        counts.converted += 1;
    } else {
        counts.unchanged += 1;
    }
    Ok(object.value_mut().take())
}
