//! Reaching an OCI registry: with Docker's login for it, and again after a passing fault.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use docker_credential::DockerCredential;
use http::{StatusCode, header};
use oci_client::{
    Client, Reference, RegistryOperation,
    client::{ClientConfig, ClientProtocol},
    errors::{OciDistributionError, OciErrorCode},
    secrets::RegistryAuth,
};
use serde::Deserialize;
use url::Url;

use super::download::{CONNECT_LIMIT, SILENCE_LIMIT, retry_policy};
use crate::{
    net,
    retry::{retry, when},
    secrets,
};

/// The key under which `docker login` stores Docker Hub's credentials.
const DOCKER_HUB: &str = "https://index.docker.io/v1/";
const TOKEN_LIMIT: Duration = Duration::from_secs(30);

/// One repository of a registry.
pub struct Session {
    pub client: Client,
    pub login: RegistryAuth,
    pub reference: Reference,
}

impl Session {
    /// Only loopback is spoken to without TLS.
    pub async fn open(reference: &Reference, operation: RegistryOperation) -> Result<Self> {
        let registry = reference.resolve_registry();
        let is_loopback =
            Url::parse(&format!("https://{registry}")).is_ok_and(|url| url.host_str().is_some_and(net::is_loopback));
        let config = ClientConfig {
            protocol: if is_loopback { ClientProtocol::Http } else { ClientProtocol::Https },
            connect_timeout: Some(CONNECT_LIMIT),
            read_timeout: Some(SILENCE_LIMIT),
            user_agent: net::USER_AGENT,
            ..ClientConfig::default()
        };
        let login = match docker_credential::get_credential(docker_key(registry)) {
            Ok(DockerCredential::UsernamePassword(user, password)) => {
                secrets::mark(&password);
                RegistryAuth::Basic(user, password)
            }
            Ok(DockerCredential::IdentityToken(token)) => {
                secrets::mark(&token);
                let base = format!("{}://{registry}/v2/", if is_loopback { "http" } else { "https" });
                let actions = if operation == RegistryOperation::Push { "pull,push" } else { "pull" };
                let scope = format!("repository:{}:{actions}", reference.repository());
                let exchanged =
                    retry(retry_policy(), when(is_passing), async || exchange(&token, &base, &scope).await).await;
                exchanged.with_context(|| format!("cannot use the login for {registry}; run `docker login` again"))?
            }
            Err(_) => RegistryAuth::Anonymous,
        };
        Ok(Self { client: config.try_into()?, login, reference: reference.clone() })
    }
}

fn docker_key(registry: &str) -> &str {
    if ["docker.io", "index.docker.io", "registry-1.docker.io"].contains(&registry) { DOCKER_HUB } else { registry }
}

/// An identity token is a refresh token of OAuth 2, for the server that the registry's challenge names.
async fn exchange(identity_token: &str, base: &str, scope: &str) -> Result<RegistryAuth> {
    #[derive(Deserialize)]
    struct Answer {
        access_token: String,
    }
    let builder = reqwest::Client::builder().user_agent(net::USER_AGENT).timeout(TOKEN_LIMIT);
    // A redirect would carry the token on.
    let client = builder.redirect(reqwest::redirect::Policy::none()).build()?;
    let answer = client.get(base).send().await?;
    if answer.status() != StatusCode::UNAUTHORIZED {
        return Ok(answer.error_for_status().map(|_| RegistryAuth::Anonymous)?);
    }
    let header = answer.headers().get(header::WWW_AUTHENTICATE).and_then(|value| value.to_str().ok());
    let mut challenges = http_auth::ChallengeParser::new(header.unwrap_or_default()).flatten();
    let challenge = challenges.find(|challenge| challenge.scheme.eq_ignore_ascii_case("Bearer"));
    let parameters = challenge.context("the registry takes no token")?.params;
    let parameter = |wanted| {
        let found = parameters.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map(|(_, value)| value.to_unescaped()).unwrap_or_default()
    };
    let realm = Url::parse(&parameter("realm")).context("the registry names no token server")?;
    net::ensure_is_secure(&realm)?;
    let form = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("grant_type", "refresh_token"), ("refresh_token", identity_token), ("client_id", "ctl")])
        .extend_pairs([("service", parameter("service").as_str()), ("scope", scope)])
        .finish();
    let request = client.post(realm).header(header::CONTENT_TYPE, "application/x-www-form-urlencoded").body(form);
    let body = request.send().await?.error_for_status()?.bytes().await?;
    let Answer { access_token } = serde_json::from_slice(&body).ok().context("the token server gives no token")?;
    ensure!(access_token.chars().all(|letter| letter.is_ascii_graphic()), "the token server's token is not valid");
    secrets::mark(&access_token);
    Ok(RegistryAuth::Bearer(access_token))
}

pub fn is_passing(error: &anyhow::Error) -> bool {
    let is_busy = |code: u16| code >= 500 || code == 429;
    // A registry that cannot be reached at all is passed over at once, as it may be a mirror.
    let of_request = |error: &reqwest::Error| match error.status() {
        Some(status) => is_busy(status.as_u16()),
        None => !error.is_connect() && !error.is_builder() && !error.is_redirect(),
    };
    match error.downcast_ref() {
        Some(OciDistributionError::ServerError { code, .. }) => is_busy(*code),
        Some(OciDistributionError::RegistryError { envelope, .. }) => {
            envelope.errors.iter().any(|error| error.code == OciErrorCode::Toomanyrequests)
        }
        Some(OciDistributionError::RequestError(error)) => of_request(error),
        _ => error.downcast_ref().is_some_and(of_request),
    }
}

#[cfg(test)]
#[test]
fn docker_hubs_login_is_looked_up_under_the_key_that_docker_uses() {
    for (image, key) in [("nginx:1", DOCKER_HUB), ("docker.io/a/b:1", DOCKER_HUB), ("quay.io/a/b:1", "quay.io")] {
        assert_eq!(docker_key(image.parse::<Reference>().unwrap().resolve_registry()), key);
    }
}
