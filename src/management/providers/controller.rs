//! From a provider's Deployment to a process on this host.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use k8s_openapi::{api::core::v1::Container, apimachinery::pkg::util::intstr::IntOrString};

use super::{
    flags::Flags,
    pod::{self, Pod},
    stored::Provider,
};
use crate::{
    certificates::{CA_CRT, with_key_pair},
    controlplane::LOOPBACK,
    management::wiring,
    manifest::Object,
    pki::{Authority, Identity},
    process::{Server, ensure_free, free_port, network_settings},
    providers::service_operator::LEAVE_CRDS,
    repository::image::Startup,
};

const USUAL_WEBHOOK_PORT: u16 = 9443;
const HEALTH: [&str; 3] = ["health-addr", "health-probe-bind-address", "health-probe-addr"];
const METRICS: [&str; 4] = ["diagnostics-address", "metrics-bind-address", "metrics-bind-addr", "metrics-addr"];
const LEADER_ELECTION: [&str; 2] = ["leader-elect", "enable-leader-election"];
const RATE_LIMITING: &str = "EXP_RECONCILER_RATE_LIMITING";

pub struct Controller {
    pub deployment: String,
    pub server: Server,
    pub webhook_port: u16,
    /// The URL of its readiness probe.
    pub health: Option<String>,
}

impl Controller {
    /// `folder` is the plane's. `identity` stands in for every certificate that the release asks cert-manager for.
    pub async fn prepare(
        provider: &Provider,
        deployment: &Object,
        folder: &Path,
        identity: &Identity,
        authority: &Authority,
    ) -> Result<Self> {
        let name = provider.name_of(deployment);
        let program = provider.program(deployment)?;
        let release = &provider.components.objects;
        let mut certificates = Vec::new();
        for request in provider.components.certificates.iter().flatten() {
            let mut secret = Object::new("v1", "Secret", deployment.namespace(), &request.secret);
            secret.set_secret_value(CA_CRT, &authority.identity.certificate);
            certificates.push(with_key_pair(secret, identity));
        }
        let pod = Pod::new(deployment, certificates.iter().chain(release).collect())?;
        let root = folder.join("controllers").join(&name);
        let mounts = pod.mount(&root)?;
        let root = root.to_str().context("the directory's path is not UTF-8")?;
        let on_host = |path: &str| {
            let is_mounted = mounts.iter().any(|mount| Path::new(path).starts_with(mount));
            is_mounted.then(|| format!("{root}{path}"))
        };

        let kubeconfig = folder.join("kubeconfig").display().to_string();
        let of_image = program.startup.env.iter().flatten().filter_map(|setting| setting.split_once('='));
        // These two name places in the image, which is not unpacked.
        let of_image = of_image
            .filter(|(name, _)| !["PATH", "SSL_CERT_FILE"].contains(name))
            .map(|(name, value)| (name.into(), value.into()));
        let mut environment: BTreeMap<String, String> = of_image.chain(network_settings()).collect();
        environment
            .extend(pod.environment()?.into_iter().map(|(name, value)| (name, on_host(&value).unwrap_or(value))));
        // controller-runtime looks for its certificate below TMPDIR, and no controller should find the user's own keys.
        environment.extend([
            ("KUBECONFIG".into(), kubeconfig.clone()),
            ("TMPDIR".into(), format!("{root}/tmp")),
            ("HOME".into(), format!("{root}/tmp")),
        ]);

        let mut written = Vec::new();
        for word in arguments_of(&pod.container, &program.startup).iter().map(|word| pod::expand(word, &environment)) {
            let rewritten = word.split_once('=').and_then(|(flag, path)| Some(format!("{flag}={}", on_host(path)?)));
            written.push(rewritten.or_else(|| on_host(&word)).unwrap_or(word));
        }
        if provider.components.customization.is_empty() {
            lift_rate_limit(&mut written, &provider.components.variables);
        }
        let (subcommand, written) = written.split_at(written.iter().take_while(|word| !word.starts_with('-')).count());

        let flags = Flags::ask(&program.path, subcommand).await?;
        let mounted_defaults =
            flags.defaults().filter_map(|(flag, default)| Some(format!("--{flag}={}", on_host(default)?)));
        let health_port = free_port()?;
        let mut webhook_port = free_port()?;
        let health = flags.set(&HEALTH, &format!("{LOOPBACK}:{health_port}"));
        let webhook = flags.set(&["webhook-port"], &webhook_port.to_string());
        if webhook.is_none()
            && let Some(fixed) = served_port(deployment, &pod.container, release)?
        {
            ensure_free(fixed).with_context(|| format!("{name} has no flag to move its webhooks from port {fixed}"))?;
            webhook_port = fixed;
        }
        let path = pod.container.readiness_probe.and_then(|probe| probe.http_get?.path).unwrap_or("/readyz".into());
        let probe = health.as_ref().map(|_| format!("http://{LOOPBACK}:{health_port}{path}"));
        // The directory's lock keeps a second copy away, and a Lease left by a killed one would hold this one up.
        let ours = [
            health,
            webhook,
            flags.set(&METRICS, "0"),
            flags.set(&LEADER_ELECTION, "false"),
            flags.set(&["kubeconfig"], &kubeconfig),
            flags.set(&[LEAVE_CRDS.0], LEAVE_CRDS.1),
        ];
        // Where a flag is given twice, the later one counts.
        let arguments = [subcommand, &Vec::from_iter(mounted_defaults), written].concat();
        let server = Server {
            log: folder.join(format!("{name}.log")),
            name,
            program: program.path.clone(),
            arguments: arguments.into_iter().chain(ours.into_iter().flatten()).map(Into::into).collect(),
            environment,
        };
        Ok(Self { deployment: deployment.name().into(), server, webhook_port, health: probe })
    }
}

/// Cluster API v1.13 looks at an object at most once a second. That spares a plane with thousands, and this has one cluster.
fn lift_rate_limit(arguments: &mut [String], variables: &BTreeMap<String, String>) {
    if variables.contains_key(RATE_LIMITING) {
        return;
    }
    for argument in arguments {
        *argument = argument.replace("ReconcilerRateLimiting=true", "ReconcilerRateLimiting=false");
    }
}

/// What follows the program's name, by Kubernetes' rules for a container's and its image's command.
fn arguments_of(container: &Container, image: &Startup) -> Vec<String> {
    let default = if container.command.is_none() { image.cmd.as_ref() } else { None };
    let arguments = container.args.as_ref().or(default).into_iter().flatten();
    match container.command.as_ref().or(image.entrypoint.as_ref()) {
        // A program that came from a folder has no image to name it.
        None if image.cmd.is_none() => arguments.cloned().collect(),
        command => command.into_iter().flatten().chain(arguments).skip(1).cloned().collect(),
    }
}

/// The container's port behind its webhook Service.
fn served_port(deployment: &Object, container: &Container, release: &[Object]) -> Result<Option<u16>> {
    let mut services = wiring::services_of(deployment, release)?.into_iter();
    let Some((_, ports)) = services.find(|(service, _)| !service.name().contains("metrics")) else { return Ok(None) };
    let number = ports.into_iter().next().and_then(|port| match port.target_port? {
        IntOrString::Int(number) => Some(number),
        IntOrString::String(name) => {
            Some(container.ports.iter().flatten().find(|port| port.name.as_ref() == Some(&name))?.container_port)
        }
    });
    Ok(Some(number.and_then(|number| number.try_into().ok()).unwrap_or(USUAL_WEBHOOK_PORT)))
}

#[cfg(test)]
#[test]
fn the_rate_limit_stays_only_if_the_user_has_asked_for_it() {
    let mut arguments = ["--feature-gates=A=true,ReconcilerRateLimiting=true".to_owned()];
    lift_rate_limit(&mut arguments, &[(RATE_LIMITING.into(), "true".into())].into());
    assert_eq!(arguments, ["--feature-gates=A=true,ReconcilerRateLimiting=true"]);
    lift_rate_limit(&mut arguments, &BTreeMap::new());
    assert_eq!(arguments, ["--feature-gates=A=true,ReconcilerRateLimiting=false"]);
}
