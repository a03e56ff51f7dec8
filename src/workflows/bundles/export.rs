//! Writes a bundle's archive, and pushes the images in one.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result};
use futures::future::try_join_all;

use crate::{
    config::bundle::Bundle,
    exit::Exit,
    k8s::Effect,
    plan::{Plan, Step, Target},
    repository::{
        Sources,
        bundle::{
            FILE,
            archive::{self, Content},
            place_of, place_of_manifest,
        },
        charts,
        image::Layout,
        programs,
    },
    yaml,
};

const TRANSFER_LIMIT: Duration = Duration::from_hours(1);

fn step(stage: &str, name: String) -> Step {
    Step::new(stage, name).on(Target::Host).limit(None, TRANSFER_LIMIT, "--timeout")
}

/// With `architectures`, the archive also gets the images for those.
pub fn plan_archive<'a>(
    plan: &mut Plan<'a>,
    bundle: &'a Bundle,
    sources: &'a Sources,
    architectures: Option<&'a BTreeSet<String>>,
    path: &'a Path,
) {
    plan.then(step("Archive", format!("Write {}", path.display())), async move {
        let mut entries = files(bundle, sources).await?;
        let mut layout = architectures.map(|names| Layout::new(names, crate::files::folder_of(path))).transpose()?;
        if let Some(layout) = &mut layout {
            for (label, image) in bundle.images() {
                layout.add(sources, &label, image).await?;
            }
            entries.extend(layout.take_files());
        }
        archive::write(path, &entries).map(|()| Effect::Changed)
    });
}

async fn files(bundle: &Bundle, sources: &Sources) -> Result<BTreeMap<String, Content>> {
    let mut entries = BTreeMap::from([(FILE.to_owned(), Content::Bytes(yaml::to_string(bundle)?.into()))]);
    for (label, pin) in bundle.pins() {
        let repository = sources.bundled_repository(&label)?.context("no bundle is open")?;
        let files = pin.files.keys().map(async |name| {
            let file = repository.raw_file(&pin.version, name).await?.context("the bundle does not list it")?;
            anyhow::Ok((place_of(&label, &pin.version, name), Content::Bytes(file.content)))
        });
        entries.extend(try_join_all(files).await?);
    }
    for pin in bundle.charts() {
        entries.insert(charts::place_of(pin), Content::Bytes(sources.chart(pin.into()).await?.to_vec()));
    }
    for pin in bundle.manifests() {
        entries.insert(place_of_manifest(&pin.sha256), Content::Bytes(sources.pinned(&pin.url, &pin.sha256).await?));
    }
    for pin in &bundle.programs {
        let folder = sources.programs().pinned_folder(pin).await?;
        entries.extend(pin.files.iter().map(|(name, sum)| (programs::place_of(sum), Content::File(folder.join(name)))));
    }
    Ok(entries)
}

/// `relocations` is each image's new name, by its old one.
pub fn plan_push<'a>(
    plan: &mut Plan<'a>,
    relocations: &'a BTreeMap<String, String>,
    sources: &'a Sources,
) -> Result<()> {
    let mut origins = BTreeMap::new();
    for (image, target) in relocations {
        if let Some(other) = origins.insert(target, image) {
            return Err(Exit::Invalid.error(format!("{other} and {image} would both be {target}; copy them by hand")));
        }
        plan.then(step("Push", format!("Push {target}")), async move {
            let pushed = sources.push_image(image, target).await;
            pushed.map(Effect::from).with_context(|| format!("cannot push {target} (for a login, run `docker login`)"))
        });
    }
    Ok(())
}
