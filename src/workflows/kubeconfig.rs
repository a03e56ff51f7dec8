//! `get kubeconfig`: finding a cluster's, issuing one that lasts a while, and adding one to the user's own.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use backon::ConstantBuilder;
use serde_json::{Value, json};
use tempfile::TempPath;

use crate::{
    capi,
    certificates::authority_in,
    cluster::credentials,
    exit::Exit,
    files,
    k8s::{Client, KubeconfigChoice},
    management::{
        OpenFor, PlaneSelection,
        assets::{Assets, PlaneIdentity},
    },
    manifest::{ObjectId, kubeconfig},
    operation::{ClusterSelector, Location, Operation},
    pki::Subject,
    retry::{retry, when},
    yaml,
};

/// New credentials.
#[derive(Clone, Copy)]
pub struct Grant<'a> {
    pub ttl: Duration,
    /// `None` for an administrator.
    pub user: Option<&'a str>,
    pub groups: &'a [String],
}

/// Without a `grant`, it has the credentials that the cluster was made with.
pub async fn obtain(
    existing: &ClusterSelector,
    grant: Option<Grant<'_>>,
    operation: &Operation,
) -> Result<(ObjectId, String)> {
    let config = operation.config_of_existing(existing.file.as_deref()).await?;
    let name = existing.name.clone().or_else(|| Some(config.as_ref()?.name.clone()));
    let usual = || Assets::default_path(name.as_deref().unwrap_or_default());
    let location = &existing.location;
    let dir = match location.state.url.is_some() || config.is_some() || grant.is_some() {
        true => operation.check_out(location, name.as_deref(), config.as_ref()).await?,
        false => location.dir.clone(),
    };
    let assets = Assets::inspect(&dir.clone().unwrap_or_else(usual))?;
    let recorded =
        assets.metadata_unless_destroyed().filter(|metadata| name.as_ref().is_none_or(|name| *name == metadata.name));
    let name = name.or_else(|| Some(recorded.as_ref()?.name.clone()));
    let name =
        name.ok_or_else(|| Exit::Invalid.error(format!("{} holds no cluster; check --dir", assets.shown.display())))?;

    let may_use_directory = dir.is_some() || !operation.settings.kubeconfig.is_explicit();
    let needs_no_other = |plane: &PlaneIdentity| plane.kind.lives_in_directory() || plane.is_self;
    if let Some(metadata) = recorded.as_ref().filter(|it| may_use_directory && needs_no_other(&it.management)) {
        let cluster = capi::cluster_id(&metadata.namespace, &name);
        // Only `provision` changes it, so the saved copy spares a start of the plane.
        let text = files::read_text(&assets.kubeconfig())
            .with_context(|| format!("cluster {name} has no kubeconfig yet; run `ctl provision`"))?;
        let Some(grant) = grant else { return Ok((cluster, text)) };
        let location = Location { dir: Some(assets.root.clone()), ..Location::default() };
        let choice = PlaneSelection::find(&operation.flags(&location), Some(&name), None, None).await?;
        let management = operation.open(&choice, OpenFor::Reading).await?;
        let text =
            operation.check("Issue the credentials", short_lived(management.client(), &cluster, &text, grant)).await?;
        return Ok((cluster, text));
    }
    let read = async {
        let client = &operation.connector.reach().await?.client;
        let namespace = existing.namespace.as_deref().or(recorded.as_ref().map(|it| it.namespace.as_str()));
        let namespace = namespace.or(config.as_ref().map(|config| config.namespace.as_str()));
        let cluster = capi::cluster_id(namespace.unwrap_or(client.default_namespace()), &name);
        let id = capi::kubeconfig_secret(&cluster);
        // The user may have the right to read that one Secret, and nothing else.
        let secret = match credentials::users_kubeconfig(client, &cluster).await {
            Ok(Some(secret)) => Some(secret),
            _ => client.get(&id).await?,
        };
        let text = secret.and_then(|secret| secret.secret_text("value")).with_context(|| {
            format!("there is no kubeconfig in {id}; check the name and -n, or wait for the control plane")
        })?;
        match grant {
            Some(grant) => short_lived(client, &cluster, &text, grant).await.map(|text| (cluster, text)),
            None => Ok((cluster, text)),
        }
    };
    operation.check("Read the kubeconfig", read).await
}

async fn short_lived(client: &Client, cluster: &ObjectId, text: &str, grant: Grant<'_>) -> Result<String> {
    let id = credentials::secret_id(cluster, "ca");
    let secret =
        client.get(&id).await?.filter(|secret| secret.secret_value("tls.key").is_some_and(|key| !key.is_empty()));
    let absent = || {
        Exit::Invalid
            .error(format!("--ttl: there is no CA with its key in {id}, as with a managed control plane; drop it"))
    };
    let authority = authority_in(&secret.ok_or_else(absent)?)?;
    let Some(user) = grant.user else {
        return kubeconfig::with_identity(text, &authority.issue_for(Subject::ADMIN, grant.ttl)?);
    };
    kubeconfig::for_user(text, user, &authority.issue_for_user(user, grant.groups, grant.ttl)?)
}

fn blank() -> Value {
    json!({"apiVersion": "v1", "kind": "Config"})
}

fn add_context(config: &mut Value, text: &str, name: &str, cluster: &ObjectId) -> Result<()> {
    kubeconfig::merge(config, &yaml::from_str(text)?, name, &format!("{}/{}", cluster.namespace, cluster.name))
}

/// One kubeconfig with a context for each cluster. None is the current one, so that no command hits a cluster by chance.
pub fn joined(all: &[(ObjectId, String)]) -> Result<String> {
    let mut config = blank();
    all.iter().try_for_each(|(cluster, text)| add_context(&mut config, text, &cluster.name, cluster))?;
    yaml::to_string(&config)
}

/// The current context stays, since it says which cluster is the management cluster. Returns the file.
pub async fn merge(text: &str, name: &str, cluster: &ObjectId) -> Result<PathBuf> {
    let mut files = KubeconfigChoice::usual_files();
    files.retain(|file| !file.exists() || file.is_file());
    let file = files.iter().find(|file| file.exists()).or(files.last()).context("--merge: set KUBECONFIG to a file")?;
    let _lock = lock(file).await?;
    let edit = || {
        let present = if file.exists() {
            yaml::parse_with(&files::read_text(file)?, yaml::Node::into_value)?
        } else {
            Vec::new()
        };
        anyhow::ensure!(present.len() <= 1, "it holds more than one document");
        let mut config: Value = present.into_iter().next().unwrap_or_else(blank);
        add_context(&mut config, text, name, cluster)?;
        files::write_private(&file.canonicalize().unwrap_or_else(|_| file.clone()), yaml::to_string(&config)?)
    };
    edit().with_context(|| format!("cannot add to {}", file.display()))?;
    Ok(file.clone())
}

/// kubectl takes the same lock, and holds it for a moment.
async fn lock(file: &Path) -> Result<TempPath> {
    const PAUSES: ConstantBuilder = ConstantBuilder::new().with_delay(Duration::from_millis(100)).with_max_times(50);
    fs_err::create_dir_all(files::folder_of(file))?;
    let path = PathBuf::from(format!("{}.lock", file.display()));
    let is_held = |error: &io::Error| error.kind() == io::ErrorKind::AlreadyExists;
    match retry(PAUSES, when(is_held), async || fs_err::File::create_new(&path)).await {
        Ok(_) => Ok(TempPath::try_from_path(path)?),
        Err(error) if is_held(&error) => Err(Exit::Locked
            .error(format!("another program holds {}; try again, or if none runs, delete it", path.display()))),
        Err(error) => Err(error.into()),
    }
}
