//! Turns a release's components file into the objects to install, as clusterctl does.

use anyhow::{Context, Result, bail, ensure};

use super::{MANAGED_LABEL, PROVIDER_LABEL, images, inventory::Entry};
use crate::{
    config::{clusterctl::ClusterctlConfig, provider::ProviderId},
    manifest::{self, Object, capi::Contract, namespace},
    repository::Release,
    subst::Template,
};

const SKIP_NAME_CHECK: &str = "clusterctl.cluster.x-k8s.io/skip-crd-name-preflight-check";

pub struct Components {
    pub entry: Entry,
    pub contract: Contract,
    pub objects: Vec<Object>,
}

impl Components {
    pub fn render(
        id: &ProviderId,
        release: &Release,
        target_namespace: Option<&str>,
        config: &ClusterctlConfig,
    ) -> Result<Self> {
        let source = &release.source;
        let template = Template::parse(&release.components).with_context(|| source.clone())?;
        let lookup = |name: &str| config.variable(name);
        let missing = template.missing(&lookup);
        ensure!(
            missing.is_empty(),
            "it needs {}; set each in the environment or in {}",
            missing.join(", "),
            config.describe()
        );
        let mut objects = manifest::parse(&template.render(&lookup))
            .with_context(|| format!("{source}, with its variables filled in"))?;

        let own: Vec<&str> = objects.iter().filter(|object| object.is("", "Namespace")).map(Object::name).collect();
        let target = match (&own[..], target_namespace) {
            ([_, _, ..], _) => bail!("{source} holds more than one Namespace"),
            (_, Some(target)) | (&[target], None) => target.to_owned(),
            ([], None) => bail!("{source} holds no Namespace; pass --target-namespace"),
        };
        if own.is_empty() {
            objects.insert(0, Object::new("v1", "Namespace", "", &target));
        }
        let label = id.to_string();
        for object in &mut objects {
            namespace::retarget(object, &target).with_context(|| source.clone())?;
            images::apply_overrides(object, &label, config);
            object.set_label(MANAGED_LABEL, "");
            object.set_label(PROVIDER_LABEL, &label);
            object.mark_secret_values();
        }
        Ok(Self { entry: Entry::new(id, &target, release.version.to_string()), contract: release.contract, objects })
    }

    /// Core finds a provider's CRD by a name that it derives from the kind.
    pub fn misnamed_crds(&self) -> impl Iterator<Item = String> {
        let checked =
            self.objects.iter().filter(|object| object.is_crd() && object.annotation(SKIP_NAME_CHECK).is_none());
        checked.filter_map(|crd| {
            let (kind, group) = (crd.text("/spec/names/kind").to_lowercase(), crd.text("/spec/group"));
            let plural = crd.name().strip_suffix(&format!(".{group}")).unwrap_or_default();
            (!is_plural_of(plural, &kind)).then(|| {
                format!(
                    "{}: {} is not named after the plural of its kind; rename it, or annotate it {SKIP_NAME_CHECK}",
                    self.entry.name,
                    crd.id()
                )
            })
        })
    }
}

/// Upstream uses a full English inflector. This accepts any result that one could give for a regular or Latin word.
fn is_plural_of(plural: &str, kind: &str) -> bool {
    const ENDINGS: [(&str, &str); 11] = [
        ("", "s"),
        ("", "es"),
        ("y", "ies"),
        ("is", "es"),
        ("us", "i"),
        ("um", "a"),
        ("on", "a"),
        ("ex", "ices"),
        ("f", "ves"),
        ("s", "s"),
        ("data", "data"),
    ];
    ENDINGS.iter().any(|(one, many)| kind.strip_suffix(one).is_some_and(|stem| plural.strip_suffix(many) == Some(stem)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::provider::ProviderType;

    const COMPONENTS: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: old}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: b}
subjects: [{kind: ServiceAccount, name: s, namespace: old}, {kind: Group, name: g}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: c, namespace: old}
spec: {dnsNames: [s.old.svc]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boxen.x.test, annotations: {cert-manager.io/inject-ca-from: old/c}}
spec: {group: x.test, names: {kind: Box}, conversion: {webhook: {clientConfig: {service: {namespace: old}}}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: w}
webhooks: [{clientConfig: {service: {namespace: old}}}]
";

    fn render(components: &str, namespace: Option<&str>) -> Result<Components> {
        let release = Release {
            version: "1.0.0".parse()?,
            contract: Contract::V1beta2,
            source: "f.yaml".into(),
            components: components.into(),
        };
        Components::render(
            &ProviderId::new(ProviderType::Addon, "x"),
            &release,
            namespace,
            &ClusterctlConfig::default(),
        )
    }

    #[test]
    fn another_namespace_replaces_every_reference_to_the_old_one() {
        let components = render(COMPONENTS, Some("new")).unwrap();
        let all = serde_json::to_string(&components.objects).unwrap();
        assert_eq!((all.matches("old").count(), all.matches("new").count()), (0, 7), "{all}");
        assert!(components.objects.iter().all(|object| object.label(PROVIDER_LABEL) == Some("addon-x")));
    }

    #[test]
    fn a_crd_that_core_could_not_find_is_reported() {
        assert_eq!(render(COMPONENTS, None).unwrap().misnamed_crds().count(), 1);
        assert_eq!(render(&COMPONENTS.replace("boxen", "boxes"), None).unwrap().misnamed_crds().count(), 0);
    }

    #[test]
    fn all_missing_variables_are_named() {
        let message = render("${CTL_UNSET_B} ${CTL_UNSET_A}", None).err().unwrap().to_string();
        assert!(message.starts_with("it needs CTL_UNSET_A, CTL_UNSET_B; set each"), "{message}");
    }
}
