//! Takes one program out of a container image, so that it can run without a container runtime.

mod layers;
mod store;
mod transfer;

use std::{
    fs::Permissions,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use oci_client::Reference;
use serde::{Deserialize, Serialize};

use self::store::{Manifest, Store};
pub use self::transfer::Layout;
use super::{Sources, cache};
use crate::{
    config::bundle::{Bundle, ImagePin},
    exit::Exit,
    files,
    process::os,
    report,
};

/// A program may read CRDs from this folder of its working directory, so that is kept beside it.
pub const CRD_FOLDER: &str = "crds";
const MIRRORS: &str = "CTL_REGISTRY_MIRRORS";
const USUAL_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const FORMAT_VERSION: u64 = 1;

/// What an image says about how to run it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Startup {
    pub entrypoint: Option<Vec<String>>,
    pub cmd: Option<Vec<String>>,
    pub env: Option<Vec<String>>,
    working_dir: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unpacked {
    format_version: u64,
    /// Of the manifest for this host's architecture.
    pub digest: String,
    pub program: PathBuf,
    pub startup: Startup,
}

impl Sources {
    /// The program that a container runs: `command`, or else the image's entry point.
    ///
    /// With the `digest` of an earlier pull it is that very image, wherever the tag points now.
    pub async fn program_of(&self, image: &str, digest: Option<&str>, command: Option<&str>) -> Result<Unpacked> {
        os::ensure_linux(&format!("the program in {image}"), "build it for this system, and pass --controller-dir")?;
        let is_it = |label: &str, known: &&String| self.config.overridden(known, label) == image;
        let mut pins = self.bundle().into_iter().flat_map(Bundle::pins);
        let known = pins.find_map(|(label, pin)| pin.images.iter().find(|known| is_it(&label, known)));
        if let Some(known) = known
            && let Some(store) = self.archived_image(known)?
        {
            self.ensure_is_pinned(known, &store.manifest(host_architecture()).await.context(known.clone())?)?;
            return unpack(&store, command).await.context(known.clone());
        }
        let pinned = known.and_then(|known| self.pin_of(known)?.architectures.get(host_architecture()));
        let digest = pinned.map(String::as_str).or(digest);
        let tag_key = format!("digest of {image}");
        let trusts_the_cache = self.is_offline() || image.contains('@');
        let last_seen = || if trusts_the_cache { files::decode(cache::get(&tag_key)?).ok() } else { None };
        let digest = digest.map(str::to_owned).or_else(last_seen);
        if let Some(unpacked) = digest.as_ref().and_then(|digest| cached(digest, command)) {
            return Ok(unpacked);
        }
        let unpacked = self.pull_with(image, digest, async |store| unpack(store, command).await).await;
        let unpacked = unpacked.map_err(|error| anyhow::anyhow!("{error:#}\n--controller-dir does without images."))?;
        cache::put(&tag_key, unpacked.digest.as_bytes());
        Ok(unpacked)
    }

    fn archived_image(&self, image: &str) -> Result<Option<Store<'_>>> {
        let archive = self.bundle.as_ref().and_then(|opened| opened.archive.as_deref());
        archive.map_or(Ok(None), |archive| Store::layout(archive, image))
    }

    /// What a pod asks for in place of an image: with the bundle and the overrides of this label applied.
    pub fn image(&self, image: &str, label: &str) -> String {
        let relocated = self.bundle().and_then(|bundle| bundle.relocations().remove(image));
        self.config.overridden(relocated.as_deref().unwrap_or(image), label)
    }

    fn pin_of(&self, image: &str) -> Option<&ImagePin> {
        self.bundle()?.digests.get(image)
    }

    fn ensure_is_pinned(&self, image: &str, manifest: &Manifest) -> Result<()> {
        if self.pin_of(image).is_none_or(|pin| pin.architectures.values().any(|digest| *digest == manifest.digest)) {
            return Ok(());
        }
        Err(Exit::Invalid.error(format!(
            "{image} has the digest {}, which the bundle does not pin; check the architecture, or make a new bundle",
            manifest.digest
        )))
    }

    /// Tries each mirror, and then the image's own registry or the one that the bundle has moved it to.
    async fn pull_with<T>(
        &self,
        image: &str,
        digest: Option<String>,
        mut read: impl AsyncFnMut(&Store<'_>) -> Result<T>,
    ) -> Result<T> {
        self.ensure_online(image)?;
        let image = self.bundle().and_then(|bundle| bundle.relocations().remove(image)).unwrap_or(image.into());
        let reference: Reference = image.parse().with_context(|| format!("{image} is not an image's name"))?;
        let reference = digest.map_or(reference.clone(), |digest| reference.clone_with_digest(digest));
        let mut failures = Vec::new();
        for candidate in self.mirrors_of(&reference)?.into_iter().chain([reference]) {
            match async { read(&Store::registry(&candidate).await?).await }.await {
                Ok(value) => {
                    failures.iter().for_each(|failure| report::warn(format!("passing over a mirror: {failure}")));
                    return Ok(value);
                }
                Err(error) => failures.push(format!("{candidate}: {error:#}")),
            }
        }
        anyhow::bail!(
            "cannot pull {}\nFor a private registry, run `docker login`; for a mirror, set {MIRRORS}.",
            failures.join("\nnor ")
        )
    }

    /// The variable holds `REGISTRY=MIRROR[/PATH]` pairs, between commas.
    fn mirrors_of(&self, reference: &Reference) -> Result<Vec<Reference>> {
        let list = self.config.variable(MIRRORS).unwrap_or_default();
        let whole = reference.whole();
        let mut mirrors = Vec::new();
        for pair in list.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            let (source, mirror) =
                pair.split_once('=').with_context(|| format!("{MIRRORS}: write `{pair}` as REGISTRY=MIRROR"))?;
            if let Some(rest) = whole.strip_prefix(&format!("{source}/")) {
                let mirrored = format!("{}/{rest}", mirror.trim_end_matches('/'));
                mirrors.push(mirrored.parse().with_context(|| format!("{MIRRORS}: `{pair}`"))?);
            }
        }
        Ok(mirrors)
    }
}

fn home(digest: &str, command: Option<&str>) -> Result<PathBuf> {
    Ok(cache::folder()?.join("images").join(files::sha256(format!("{digest} {}", command.unwrap_or_default()))))
}

fn cached(digest: &str, command: Option<&str>) -> Option<Unpacked> {
    let home = home(digest, command).ok()?;
    let unpacked: Unpacked = files::read_stored(&home.join("image.json"), FORMAT_VERSION).ok()??;
    // The cache may have been restored somewhere else.
    let program = home.join(unpacked.program.file_name()?);
    program.is_file().then_some(Unpacked { program, ..unpacked })
}

#[derive(Deserialize)]
struct Configuration {
    os: String,
    architecture: String,
    config: Option<Startup>,
}

impl Configuration {
    fn read(path: &Path, architecture: &str) -> Result<Self> {
        let read: Self = serde_json::from_str(&files::read_text(path)?).context("its configuration is not valid")?;
        let found = format!("{}/{}", read.os, read.architecture);
        let wanted = format!("linux/{architecture}");
        ensure!(found == wanted, "it is built for {found}, not for {wanted}");
        Ok(read)
    }
}

async fn unpack(store: &Store<'_>, command: Option<&str>) -> Result<Unpacked> {
    let Manifest { digest, parsed: manifest, .. } = store.manifest(host_architecture()).await?;
    if let Some(unpacked) = cached(&digest, command) {
        return Ok(unpacked);
    }
    let home = home(&digest, command)?;
    files::create_private_dir(&home)?;
    let scratch = tempfile::tempdir_in(&home)?;
    let blob = async |descriptor, name: &str| {
        let path = scratch.path().join(name);
        store.save(descriptor, &path).await.map(|()| path)
    };
    let configuration = Configuration::read(&blob(&manifest.config, "config").await?, host_architecture())?;
    let startup = configuration.config.unwrap_or_default();
    let first = |words: &Option<Vec<String>>| words.as_ref()?.first().cloned();
    let name = command.map(str::to_owned).or(first(&startup.entrypoint)).or(first(&startup.cmd));
    let name = name.context("it names no program to run")?;
    let mut archives = Vec::new();
    for (index, layer) in manifest.layers.iter().enumerate() {
        archives.push(blob(layer, &index.to_string()).await?);
    }
    let places = startup.places_of(&name);
    let extracted = scratch.path().join("program");
    let destination = extracted.clone();
    let crds = Path::new(&startup.working_dir).join(CRD_FOLDER);
    let beside = home.join(CRD_FOLDER);
    tokio::task::spawn_blocking(move || layers::extract(&archives, &places, &destination, (&crds, &beside))).await??;

    let program = home.join(
        Path::new(&name)
            .file_name()
            .filter(|name| *name != "image.json" && *name != CRD_FOLDER)
            .unwrap_or("program".as_ref()),
    );
    fs_err::set_permissions(&extracted, Permissions::from_mode(0o700))?;
    fs_err::rename(&extracted, &program)?;
    let unpacked = Unpacked { format_version: FORMAT_VERSION, digest, program, startup };
    files::write_private(&home.join("image.json"), serde_json::to_string(&unpacked)?)?;
    Ok(unpacked)
}

impl Startup {
    /// Where a container runtime would look for a program.
    fn places_of(&self, name: &str) -> Vec<PathBuf> {
        if name.contains('/') {
            return vec![Path::new("/").join(&self.working_dir).join(name)];
        }
        let path = self.env.iter().flatten().find_map(|setting| setting.strip_prefix("PATH=")).unwrap_or(USUAL_PATH);
        path.split(':').map(|folder| Path::new(folder).join(name)).collect()
    }
}

pub fn host_architecture() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "powerpc64" => "ppc64le",
        other => other,
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Unpacked>("image.json", FORMAT_VERSION);
}
