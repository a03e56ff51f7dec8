//! Takes one program out of a container image, so that it can run without a container runtime.

mod layers;

use std::{
    fs::Permissions,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use oci_client::{Client, Reference, manifest::OciDescriptor};
use serde::{Deserialize, Serialize};

use super::{Sources, cache, download::LARGEST_TEXT, oci};
use crate::{
    files,
    report::{self, Event},
};

const MIRRORS: &str = "CTL_REGISTRY_MIRRORS";
const LARGEST_LAYER: u64 = 2 << 30;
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
        let reference: Reference = image.parse().with_context(|| format!("{image} is not an image's name"))?;
        let tag_key = format!("digest of {image}");
        let last_seen =
            || files::decode(cache::get(&tag_key)?).ok().filter(|_| self.offline || reference.digest().is_some());
        let digest = digest.map(str::to_owned).or_else(last_seen);
        if let Some(unpacked) = digest.as_ref().and_then(|digest| cached(digest, command)) {
            return Ok(unpacked);
        }
        self.ensure_online(image)?;
        let reference = digest.map_or(reference.clone(), |digest| reference.clone_with_digest(digest));
        let mut failures = Vec::new();
        for candidate in self.mirrors_of(&reference)?.into_iter().chain([reference]) {
            match pull(&candidate, command).await {
                Ok(unpacked) => {
                    failures.iter().for_each(|failure| report::warn(format!("passing over a mirror: {failure}")));
                    cache::put(&tag_key, unpacked.digest.as_bytes());
                    return Ok(unpacked);
                }
                Err(error) => failures.push(format!("{candidate}: {error:#}")),
            }
        }
        anyhow::bail!(
            "cannot pull {}\nFor a private registry, run `docker login`; for a mirror, set {MIRRORS}; or pass --controller-dir.",
            failures.join("\nnor ")
        )
    }

    /// The variable holds `REGISTRY=MIRROR[/PATH]` pairs, between commas.
    fn mirrors_of(&self, reference: &Reference) -> Result<Vec<Reference>> {
        let (list, whole) = (self.config.variable(MIRRORS).unwrap_or_default(), reference.whole());
        let mut mirrors = Vec::new();
        for pair in list.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            let (source, mirror) =
                pair.split_once('=').with_context(|| format!("{MIRRORS}: write `{pair}` as REGISTRY=MIRROR"))?;
            if let Some(rest) = whole.strip_prefix(&format!("{source}/")) {
                mirrors.push(
                    format!("{}/{rest}", mirror.trim_end_matches('/'))
                        .parse()
                        .with_context(|| format!("{MIRRORS}: `{pair}`"))?,
                );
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

async fn pull(reference: &Reference, command: Option<&str>) -> Result<Unpacked> {
    #[derive(Deserialize)]
    struct Configuration {
        os: String,
        architecture: String,
        config: Option<Startup>,
    }
    let (client, login) = oci::connect(reference.resolve_registry())?;
    // From an index, the client picks this host's architecture. It checks all that it reads against its digest.
    let (manifest, digest) = client.pull_image_manifest(reference, &login).await?;
    if let Some(unpacked) = cached(&digest, command) {
        return Ok(unpacked);
    }
    let home = home(&digest, command)?;
    files::create_private_dir(&home)?;
    let scratch = tempfile::tempdir_in(&home)?;
    let blob = async |descriptor, name: &str, limit| {
        download(&client, reference, descriptor, &scratch.path().join(name), limit).await
    };
    let configuration: Configuration =
        serde_json::from_str(&files::read_text(&blob(&manifest.config, "config", LARGEST_TEXT).await?)?)
            .context("its configuration is not valid")?;
    let (found, host) =
        (format!("{}/{}", configuration.os, configuration.architecture), format!("linux/{}", host_architecture()));
    ensure!(found == host, "it is built for {found}, and this host is {host}");

    let startup = configuration.config.unwrap_or_default();
    let first = |words: &Option<Vec<String>>| words.as_ref()?.first().cloned();
    let name = command
        .map(str::to_owned)
        .or(first(&startup.entrypoint))
        .or(first(&startup.cmd))
        .context("it names no program to run")?;
    let mut archives = Vec::new();
    for (index, layer) in manifest.layers.iter().enumerate() {
        archives.push(blob(layer, &index.to_string(), LARGEST_LAYER).await?);
    }
    let (places, extracted) = (startup.places_of(&name), scratch.path().join("program"));
    let destination = extracted.clone();
    tokio::task::spawn_blocking(move || layers::extract(&archives, &places, &destination)).await??;

    let program =
        home.join(Path::new(&name).file_name().filter(|name| *name != "image.json").unwrap_or("program".as_ref()));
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

async fn download(
    client: &Client,
    reference: &Reference,
    blob: &OciDescriptor,
    path: &Path,
    limit: u64,
) -> Result<PathBuf> {
    use std::io::Write;
    let size = u64::try_from(blob.size).unwrap_or(u64::MAX);
    ensure!(size <= limit, "{} is larger than the limit of {} MiB", blob.digest, limit >> 20);
    // By digest alone: a descriptor may list URLs on any host.
    let mut stream = client.pull_blob_stream(reference, blob.digest.as_str()).await?;
    let (mut file, mut bytes) = (fs_err::File::create(path)?, 0);
    let copy = async {
        while let Some(chunk) = stream.try_next().await? {
            bytes += chunk.len() as u64;
            ensure!(bytes <= size, "{} is larger than its manifest says", blob.digest);
            file.write_all(&chunk)?;
            report::emit(Event::Transfer { name: reference.repository(), bytes, total: Some(size) });
        }
        Ok(path.into())
    };
    let outcome = copy.await;
    report::emit(Event::TransferEnded);
    outcome
}
