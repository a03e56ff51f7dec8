//! The credentials of a store: its cloud's usual variables, or else the login that the cloud's own program has.

use std::{
    path::{Path, PathBuf},
    str::FromStr,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use object_store::{
    CredentialProvider, StaticCredentialProvider,
    aws::{AmazonS3Builder, AwsCredential},
    azure::MicrosoftAzureBuilder,
    gcp::{GcpCredential, GoogleCloudStorageBuilder},
};
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::{files, process::Invocation, report, secrets};

/// The programs keep their own caches, and hand out nothing that ends sooner.
const REUSE: Duration = Duration::from_mins(2);

/// The names of Azure's and Terraform's tools, each with that of `object_store`.
const AZURE_ALIASES: [(&str, &str); 5] = [
    ("AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"),
    ("AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"),
    ("ARM_CLIENT_ID", "AZURE_CLIENT_ID"),
    ("ARM_CLIENT_SECRET", "AZURE_CLIENT_SECRET"),
    ("ARM_TENANT_ID", "AZURE_TENANT_ID"),
];

/// A CI system keeps the newline that a secret was pasted with, and sets one that it lacks to nothing.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The variables with this prefix that `object_store` has a setting for.
fn settings<Key: FromStr>(prefix: &str) -> Result<Vec<(Key, String)>> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let mut settings = Vec::new();
    for name in names.filter(|name| name.starts_with(prefix)) {
        let Some((key, value)) = name.to_lowercase().parse().ok().zip(variable(&name)) else { continue };
        let is_document = value.starts_with(['{', '-']);
        ensure!(is_document || !value.contains(char::is_control), "{name} has more than one line; set it again");
        settings.push((key, value));
    }
    Ok(settings)
}

/// Where a program keeps its login: as a variable says, or else in the home folder.
fn place(name: &str, usual: &str) -> PathBuf {
    variable(name).map_or_else(|| std::env::home_dir().unwrap_or_default().join(usual), Into::into)
}

/// Asks a cloud's program for credentials.
struct Program<T> {
    path: PathBuf,
    arguments: &'static [&'static str],
    parse: fn(&str) -> Result<T>,
    last: Mutex<Option<(Instant, Arc<T>)>>,
}

impl<T> Program<T> {
    fn new(path: PathBuf, arguments: &'static [&'static str], parse: fn(&str) -> Result<T>) -> Arc<Self> {
        Arc::new(Self { path, arguments, parse, last: Mutex::default() })
    }

    async fn ask(&self) -> Result<Arc<T>> {
        let mut last = self.last.lock().await;
        if let Some((_, credential)) = last.as_ref().filter(|(at, _)| at.elapsed() < REUSE) {
            return Ok(credential.clone());
        }
        // Its variables may hold relative paths.
        let invocation = Invocation { folder: Path::new("."), ..Invocation::new(&self.path, self.arguments) };
        let printed = files::decode(invocation.run(|line| report::debug(line)).await?)?;
        Ok(last.insert((Instant::now(), (self.parse)(printed.trim())?.into())).1.clone())
    }
}

/// It leaves out the credentials.
impl<T> std::fmt::Debug for Program<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(formatter)
    }
}

#[async_trait::async_trait]
impl<T: Send + Sync> CredentialProvider for Program<T> {
    type Credential = T;

    async fn get_credential(&self) -> object_store::Result<Arc<T>> {
        self.ask()
            .await
            .map_err(|error| object_store::Error::Generic { store: "login", source: format!("{error:#}").into() })
    }
}

pub fn amazon() -> Result<AmazonS3Builder> {
    static LOGIN: OnceLock<(Arc<Program<AwsCredential>>, Option<String>)> = OnceLock::new();
    let configure = |builder: AmazonS3Builder, (key, value)| builder.with_config(key, value);
    let builder = settings("AWS_")?.into_iter().fold(AmazonS3Builder::new(), configure);

    let is_set = |names: &[&str]| names.iter().any(|name| variable(name).is_some());
    let config = files::read_text(&place("AWS_CONFIG_FILE", ".aws/config")).unwrap_or_default();
    let has_login = place("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials").is_file()
        || ["sso_", "role_arn", "credential_process", "login_session", "aws_access_key_id"]
            .iter()
            .any(|key| config.contains(key));
    let is_named = is_set(&["AWS_PROFILE"]);
    if is_set(&["AWS_ACCESS_KEY_ID"]) || !is_named && (!has_login || is_set(&["AWS_WEB_IDENTITY_TOKEN_FILE"])) {
        return Ok(builder);
    }
    let Ok(aws) = which::which("aws") else {
        ensure!(!is_named, "AWS_PROFILE is set, and aws is not on PATH; install version 2 of the AWS CLI");
        return Ok(builder);
    };

    let (login, region) = LOGIN.get_or_init(|| {
        let asked = std::process::Command::new(&aws).args(["configure", "get", "region"]).output().ok();
        let region = asked.and_then(|output| files::decode(output.stdout).ok()).map(|text| text.trim().to_owned());
        (Program::new(aws, &["configure", "export-credentials", "--format", "process"], exported_by_aws), region)
    });
    let builder = builder.with_credentials(login.clone());
    Ok(match region {
        Some(region) if !region.is_empty() && !is_set(&["AWS_REGION", "AWS_DEFAULT_REGION"]) => {
            builder.with_region(region)
        }
        _ => builder,
    })
}

fn exported_by_aws(text: &str) -> Result<AwsCredential> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Exported {
        access_key_id: String,
        secret_access_key: String,
        session_token: Option<String>,
    }
    // serde's error may quote them.
    let exported: Exported = serde_json::from_str(text).map_err(|_| anyhow!("aws printed no credentials"))?;
    exported.session_token.iter().chain([&exported.secret_access_key]).for_each(|value| secrets::mark(value));
    Ok(AwsCredential {
        key_id: exported.access_key_id,
        secret_key: exported.secret_access_key,
        token: exported.session_token,
    })
}

fn bearer(token: &str) -> Result<GcpCredential> {
    secrets::mark(token);
    ensure!(!token.is_empty() && !token.contains(char::is_whitespace), "that is no access token");
    Ok(GcpCredential { bearer: token.into() })
}

pub fn google() -> Result<GoogleCloudStorageBuilder> {
    static LOGIN: OnceLock<Arc<Program<GcpCredential>>> = OnceLock::new();
    let configure = |builder: GoogleCloudStorageBuilder, (key, value)| builder.with_config(key, value);
    let builder = settings("GOOGLE_")?.into_iter().fold(GoogleCloudStorageBuilder::from_env(), configure);
    for name in ["GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN"] {
        if let Some(token) = variable(name) {
            return Ok(builder.with_credentials(Arc::new(StaticCredentialProvider::new(bearer(&token).context(name)?))));
        }
    }

    // `object_store` reads the file of a key or a person, and not that of a workload identity.
    let file = place("GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud/application_default_credentials.json");
    let login: serde_json::Value =
        serde_json::from_str(&files::read_text(&file).unwrap_or_default()).unwrap_or_default();
    let Some(kind) = login["type"].as_str().filter(|kind| !["service_account", "authorized_user"].contains(kind))
    else {
        return Ok(builder);
    };
    let absent = || format!("{} is of type {kind}, and gcloud is not on PATH; install it", file.display());
    let gcloud = which::which("gcloud").ok().with_context(absent)?;
    let arguments = &["auth", "application-default", "print-access-token"];
    Ok(builder.with_credentials(LOGIN.get_or_init(|| Program::new(gcloud, arguments, bearer)).clone()))
}

pub fn azure() -> Result<MicrosoftAzureBuilder> {
    let alias = |(name, own): (&str, &str)| own.to_lowercase().parse().ok().zip(variable(name));
    let all = AZURE_ALIASES.into_iter().filter_map(alias).chain(settings("AZURE_")?);
    let builder = all.fold(MicrosoftAzureBuilder::from_env(), |builder, (key, value)| builder.with_config(key, value));
    // `object_store` asks the program only if the variables give no credentials.
    let is_logged_in =
        place("AZURE_CONFIG_DIR", ".azure").join("azureProfile.json").is_file() && which::which("az").is_ok();
    Ok(if is_logged_in && variable("AZURE_USE_AZURE_CLI").is_none() {
        builder.with_use_azure_cli(true)
    } else {
        builder
    })
}
