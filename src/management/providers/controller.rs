//! From a provider's Deployment to a process on this host.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{
    flags::Flags,
    pod::{self, Pod},
    stored::Provider,
};
use crate::{
    controlplane::LOOPBACK,
    management::wiring,
    manifest::Object,
    pki::{Authority, Identity},
    process::{Server, ensure_free, free_port, network_settings},
};

const USUAL_WEBHOOK_PORT: u16 = 9443;
const HEALTH: [&str; 3] = ["health-addr", "health-probe-bind-address", "health-probe-addr"];
const METRICS: [&str; 4] = ["diagnostics-address", "metrics-bind-address", "metrics-bind-addr", "metrics-addr"];
const LEADER_ELECTION: [&str; 2] = ["leader-elect", "enable-leader-election"];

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
        let (name, program, container) =
            (provider.name_of(deployment), provider.program(deployment)?, pod::container(deployment));
        let release = &provider.components.objects;
        let certificates = provider.components.certificates.iter().flatten().map(|request| {
            let mut secret = Object::new("v1", "Secret", deployment.namespace(), &request.secret);
            for (key, value) in [
                ("tls.crt", &identity.certificate),
                ("tls.key", &identity.key),
                ("ca.crt", &authority.identity.certificate),
            ] {
                secret.set_secret_value(key, value);
            }
            secret
        });
        let certificates: Vec<Object> = certificates.collect();
        let pod = Pod {
            deployment,
            objects: certificates.iter().chain(release).collect(),
            root: folder.join("controllers").join(&name),
        };
        let (mounts, root) = (pod.mount()?, pod.root.to_str().context("the directory's path is not UTF-8")?);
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

        let words = |list: &Value| {
            Some(list.as_array()?.iter().filter_map(Value::as_str).map(str::to_owned).collect::<Vec<_>>())
        };
        let (command, given) = (words(&container["command"]), words(&container["args"]));
        let given = given.or_else(|| program.startup.cmd.clone().filter(|_| command.is_none())).unwrap_or_default();
        let command = command
            .or(program.startup.entrypoint.clone())
            .unwrap_or_else(|| program.startup.cmd.is_none().then(String::new).into_iter().collect());
        let written = command.iter().chain(&given).skip(1).map(|word| pod::expand(word, &environment)).map(|word| {
            let rewritten = word.split_once('=').and_then(|(flag, path)| Some(format!("{flag}={}", on_host(path)?)));
            rewritten.or_else(|| on_host(&word)).unwrap_or(word)
        });
        let written: Vec<String> = written.collect();
        let (subcommand, written) = written.split_at(written.iter().take_while(|word| !word.starts_with('-')).count());

        let flags = Flags::ask(&program.path, subcommand).await?;
        let mounted_defaults =
            flags.defaults().filter_map(|(flag, default)| Some(format!("--{flag}={}", on_host(default)?)));
        let (health_port, mut webhook_port) = (free_port()?, free_port()?);
        let (health, webhook) = (
            flags.set(&HEALTH, &format!("{LOOPBACK}:{health_port}")),
            flags.set(&["webhook-port"], &webhook_port.to_string()),
        );
        if webhook.is_none()
            && let Some(fixed) = served_port(deployment, release)
        {
            ensure_free(fixed).with_context(|| format!("{name} has no flag to move its webhooks from port {fixed}"))?;
            webhook_port = fixed;
        }
        let path = container["readinessProbe"]["httpGet"]["path"].as_str().unwrap_or("/readyz");
        let probe = health.as_ref().map(|_| format!("http://{LOOPBACK}:{health_port}{path}"));
        // The directory's lock keeps a second copy away, and a Lease left by a killed one would hold this one up.
        let ours = [
            health,
            webhook,
            flags.set(&METRICS, "0"),
            flags.set(&LEADER_ELECTION, "false"),
            flags.set(&["kubeconfig"], &kubeconfig),
        ];
        // Where a flag is given twice, the later one counts.
        let arguments = subcommand
            .iter()
            .cloned()
            .chain(mounted_defaults)
            .chain(written.iter().cloned())
            .chain(ours.into_iter().flatten());
        let server = Server {
            log: folder.join(format!("{name}.log")),
            name,
            program: program.path.clone(),
            arguments: arguments.map(Into::into).collect(),
            environment,
        };
        Ok(Self { deployment: deployment.name().into(), server, webhook_port, health: probe })
    }
}

/// The container's port behind its webhook Service.
fn served_port(deployment: &Object, release: &[Object]) -> Option<u16> {
    let service = wiring::services_of(deployment, release).find(|service| !service.name().contains("metrics"))?;
    let target = &service["spec"]["ports"][0]["targetPort"];
    let named = pod::items(&pod::container(deployment)["ports"]).iter().find(|port| port["name"] == *target);
    let number = named.map_or(target, |port| &port["containerPort"]).as_u64();
    Some(number.and_then(|number| number.try_into().ok()).unwrap_or(USUAL_WEBHOOK_PORT))
}
