//! Finds and merges kubeconfigs by kubectl's rules.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{Cluster, KubeConfigOptions, Kubeconfig, KubeconfigError};
use serde_json::Value;

use crate::{
    exit::{Exit, OrExit},
    files,
    manifest::kubeconfig::with_one_context,
    net, report, yaml,
};

/// What the user said about which cluster to use.
#[derive(Clone, Default)]
pub struct KubeconfigChoice {
    pub file: Option<PathBuf>,
    pub context: Option<String>,
    /// An isolated plane on that cluster.
    pub plane: Option<String>,
}

/// All that is needed to call a cluster.
#[derive(Clone)]
pub struct Access {
    pub config: kube::Config,
    /// In the form of `KUBECONFIG`. Inside a pod there is none.
    pub kubeconfig: Option<String>,
    pub context: Option<String>,
    /// Its credentials come from a plugin that we refused to run.
    pub lacks_plugin: bool,
}

impl KubeconfigChoice {
    pub fn is_explicit(&self) -> bool {
        self.file.is_some() || self.context.is_some() || self.plane.is_some()
    }

    pub async fn default_namespace(&self) -> Result<String> {
        Ok(if self.plane.is_some() { "default".into() } else { self.load().await?.config.default_namespace })
    }

    /// Whether there is a cluster to try. A broken kubeconfig counts, so that it is reported rather than passed over.
    pub fn exists(&self) -> bool {
        self.is_explicit() || !self.files().is_empty() || kube::Config::incluster().is_ok()
    }

    pub async fn load(&self) -> Result<Access> {
        let files = self.files();
        if files.is_empty() {
            let in_cluster = if self.context.is_none() { kube::Config::incluster().ok() } else { None };
            let missing = || Exit::Management.error("no kubeconfig was found; pass --kubeconfig, or set KUBECONFIG");
            return Ok(Access {
                config: in_cluster.ok_or_else(missing)?,
                kubeconfig: None,
                context: None,
                lacks_plugin: false,
            });
        }
        let absolute = files.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
        let list = absolute.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>().join(":");
        let merged =
            absolute.iter().try_fold(Kubeconfig::default(), |merged, file| anyhow::Ok(merged.merge(read(file)?)?));
        let access = select(merged.or_exit(Exit::Management)?, self.context.clone()).await;
        let access = access.with_context(|| format!("cannot use kubeconfig {list}")).or_exit(Exit::Management)?;
        Ok(Access { kubeconfig: Some(list), ..access })
    }

    pub fn contexts(&self) -> Result<Vec<String>> {
        let files = self.files().iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?;
        Ok(files.into_iter().flat_map(|kubeconfig| kubeconfig.contexts).map(|context| context.name).collect())
    }

    /// The user's own files, whatever the flags say and whether or not they exist.
    pub fn usual_files() -> Vec<PathBuf> {
        match std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
            Some(list) => std::env::split_paths(&list).filter(|file| !file.as_os_str().is_empty()).collect(),
            None => std::env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
        }
    }

    fn files(&self) -> Vec<PathBuf> {
        if let Some(file) = &self.file {
            return vec![file.clone()];
        }
        let mut files = Self::usual_files();
        files.retain(|file| std::fs::metadata(file).is_ok_and(|found| found.len() > 0 || !found.is_file()));
        files.retain(|file| file != Path::new("/dev/null"));
        files
    }
}

impl Access {
    /// For a health endpoint without TLS, which asks for no credentials.
    pub fn anonymous(server: http::Uri) -> Self {
        let mut config = kube::Config::new(server);
        // Or else kube would read all of the system's CAs.
        config.root_cert = Some(Vec::new());
        Self { config, kubeconfig: None, context: None, lacks_plugin: false }
    }

    /// For a kubeconfig read from a cluster. It may not run programs or read this host's files.
    pub async fn from_secret(text: &str) -> Result<Self> {
        let mut kubeconfig = Kubeconfig::from_yaml(text).map_err(|error| describe(&error))?;
        let mut lacks_plugin = false;
        for user in kubeconfig.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
            lacks_plugin |= user.exec.take().is_some() | user.auth_provider.take().is_some();
            (user.token_file, user.client_key, user.client_certificate) = (None, None, None);
        }
        Ok(Self { lacks_plugin, ..select(kubeconfig, None).await? })
    }
}

pub(super) fn of(config: &kube::Config) -> Value {
    let pem = |der: &Vec<u8>| {
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(der))
    };
    let authority = if config.accept_invalid_certs { None } else { config.root_cert.as_ref() };
    let cluster = Cluster {
        server: Some(config.cluster_url.to_string()),
        certificate_authority_data: authority
            .map(|all| BASE64_STANDARD.encode(all.iter().map(pem).collect::<String>())),
        insecure_skip_tls_verify: Some(config.accept_invalid_certs),
        tls_server_name: config.tls_server_name.clone(),
        proxy_url: config.proxy_url.as_ref().map(ToString::to_string),
        ..Default::default()
    };
    with_one_context(("ctl", cluster), ("ctl", &config.auth_info))
}

/// Through our own readers, so that it has the encodings, limits and messages of any other file.
fn read(file: &Path) -> Result<Kubeconfig> {
    let read = || {
        let text = files::read_text_from(std::fs::File::open(file)?)?;
        let documents = yaml::parse_with(&text, yaml::Node::into_value)?;
        // kube reads the text itself where it can, since it keeps a name such as `no` or `1` as text.
        let mut kubeconfig = Kubeconfig::from_yaml(&text)
            .or_else(|error| {
                documents.first().and_then(|top| Kubeconfig::from_yaml(&top.to_string()).ok()).ok_or(error)
            })
            .map_err(|error| describe(&error))?;
        anchor(&mut kubeconfig, files::folder_of(file));
        anyhow::Ok(kubeconfig)
    };
    read().with_context(|| format!("cannot read kubeconfig {}", file.display()))
}

/// A path in a kubeconfig starts from its folder.
fn anchor(kubeconfig: &mut Kubeconfig, folder: &Path) {
    let clusters = kubeconfig.clusters.iter_mut().filter_map(|named| named.cluster.as_mut());
    let mut paths = Vec::from_iter(clusters.map(|cluster| &mut cluster.certificate_authority));
    for user in kubeconfig.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
        paths.extend([&mut user.client_certificate, &mut user.client_key, &mut user.token_file]);
        let plugin = user.exec.as_mut().map(|plugin| &mut plugin.command);
        paths.extend(plugin.filter(|command| command.as_ref().is_some_and(|command| command.contains('/'))));
    }
    for path in paths.into_iter().flatten().filter(|path| !path.is_empty()) {
        *path = folder.join(&*path).to_string_lossy().into();
    }
}

async fn select(kubeconfig: Kubeconfig, context: Option<String>) -> Result<Access> {
    let names: Vec<String> = kubeconfig.contexts.iter().map(|named| named.name.clone()).collect();
    let choices =
        if names.is_empty() { "it has no context".into() } else { format!("it has {}", report::some_of(&names, ", ")) };
    let context = context.or_else(|| kubeconfig.current_context.clone()).filter(|name| !name.is_empty());
    let context = context.with_context(|| format!("no context is current; pass --kubeconfig-context ({choices})"))?;
    anyhow::ensure!(names.contains(&context), "there is no context `{context}`; {choices}");
    let options = KubeConfigOptions { context: Some(context.clone()), ..Default::default() };
    let chosen =
        kubeconfig.contexts.iter().find(|named| named.name == context).and_then(|named| named.context.as_ref());
    let cluster = kubeconfig.clusters.iter().find(|named| chosen.is_some_and(|chosen| chosen.cluster == named.name));
    let own_proxy = cluster.and_then(|named| named.cluster.as_ref()?.proxy_url.clone()).filter(|url| !url.is_empty());
    let mut config =
        kube::Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(|error| describe(&error))?;
    // kubectl trims a token file, and kube does not. One with a final newline is written by hand, so never rotated.
    let padded = config.auth_info.token_file.as_ref().and_then(|file| std::fs::read_to_string(file).ok());
    if let Some(token) = padded.filter(|token| token.trim() != token) {
        (config.auth_info.token, config.auth_info.token_file) = (Some(token.trim().into()), None);
    }
    // kubectl exempts nothing from a cluster's own proxy, and takes none from the environment for loopback.
    if let Some(url) = own_proxy {
        config.proxy_url = Some(url.parse().context("proxy-url is not a URL")?);
    } else if config.cluster_url.host().is_some_and(net::is_loopback) {
        config.proxy_url = None;
    }
    Ok(Access { config, kubeconfig: None, context: Some(context), lacks_plugin: false })
}

fn describe(error: &KubeconfigError) -> anyhow::Error {
    match error {
        // The parser's own message quotes nearby lines, which hold keys and tokens.
        KubeconfigError::Parse(error) => match error.location() {
            Some(location) => anyhow!("line {} is not valid in a kubeconfig", location.line()),
            None => anyhow!("it is not a valid kubeconfig"),
        },
        other => anyhow!("{other}"),
    }
}
