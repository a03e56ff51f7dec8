//! Renders a chart before its cluster exists, and refuses only what no cluster would accept.

use std::{collections::BTreeSet, sync::LazyLock};

use anyhow::Result;
use regex::Regex;

use super::{
    derived,
    helm::{Fault, Template},
    rendering::Rendering,
    source,
};
use crate::{addons::stand_ins::has_stand_ins, report, version::Version};

/// As in `policy/v1`, `policy/v1/PodDisruptionBudget` and `v1/Service`.
static API: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[a-z][a-z0-9.-]*/v[0-9][a-z0-9]*(/[A-Z][A-Za-z0-9]*)?|v1/[A-Z][A-Za-z0-9]*").ok());
static LOOKUP: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"[^a-zA-Z.]lookup +["$.(]"#).ok());

/// `None` if only the cluster can tell whether it renders.
pub async fn render(template: &Template<'_>, version: Option<&Version>) -> Result<Option<Rendering>> {
    let error = match render_with(template, version, &[]).await {
        Ok(rendering) => return Ok(Some(rendering)),
        Err(error) => error,
    };
    let depends_on_the_cluster = match Fault::of(&error) {
        Fault::KubernetesVersion => version.is_none(),
        Fault::Refused => {
            let mut texts = source::texts(&template.chart)?;
            texts.push(template.values.to_string());
            let mentions = |word| texts.iter().any(|text| text.contains(word));
            if mentions("APIVersions")
                && let Ok(rendering) = render_with(template, version, &apis_in(&texts)).await
            {
                return Ok(Some(rendering));
            }
            let looks_up = LOOKUP.iter().any(|pattern| texts.iter().any(|text| pattern.is_match(text)));
            looks_up || has_stand_ins(&template.values) || version.is_none() && mentions("KubeVersion")
        }
        Fault::Passing | Fault::Other => false,
    };
    if !depends_on_the_cluster {
        return Err(error);
    }
    report::warn_once(format!("{} can be checked only against its cluster: {error:#}", template.addon.title()));
    Ok(None)
}

async fn render_with(template: &Template<'_>, version: Option<&Version>, apis: &[&str]) -> Result<Rendering> {
    let rendering = template.render_offline(version, apis).await?;
    derived::mark(template, &rendering, async |other| other.render_offline(version, apis).await).await;
    Ok(rendering)
}

/// Every API that the chart could ask for by name.
fn apis_in(texts: &[String]) -> Vec<&str> {
    let found = API.iter().flat_map(|pattern| texts.iter().flat_map(|text| pattern.find_iter(text)));
    Vec::from_iter(BTreeSet::from_iter(found.map(|api| api.as_str())))
}
