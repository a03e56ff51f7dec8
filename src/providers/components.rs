//! Turns a release's components file into the objects to install, as clusterctl does.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::{
    MANAGED_LABEL, PROVIDER_LABEL, cert_manager, certificates, controller, images, inventory::Entry, state::Settings,
    template,
};
use crate::{
    capi::Contract,
    config::{
        clusterctl::ClusterctlConfig,
        provider::{Customization, ProviderId},
    },
    exit::{Exit, Failure},
    manifest::{
        self, Object,
        filling::{Filled, Form},
        namespace,
    },
    repository::Release,
};

const SKIP_NAME_CHECK: &str = "clusterctl.cluster.x-k8s.io/skip-crd-name-preflight-check";

/// A release, and how to render it.
pub struct ComponentsInput {
    pub id: ProviderId,
    pub release: Release,
    pub namespace: Option<String>,
    /// The variables of the installed provider.
    pub saved: BTreeMap<String, String>,
    /// Whether they win over the environment and the config file, rather than fill their gaps.
    pub prefers_saved: bool,
    /// They win over all others.
    pub given: BTreeMap<String, String>,
    /// Leaves the variables as they are written.
    pub is_raw: bool,
    /// Whether a value arrives as it is given. clusterctl pastes it into the YAML.
    pub keeps_text: bool,
    pub builtin_certificates: bool,
    pub customization: Customization,
}

impl ComponentsInput {
    pub fn new(id: &ProviderId, release: Release) -> Self {
        Self {
            id: id.clone(),
            release,
            namespace: None,
            saved: BTreeMap::new(),
            prefers_saved: false,
            given: BTreeMap::new(),
            is_raw: false,
            keeps_text: false,
            builtin_certificates: false,
            customization: Customization::default(),
        }
    }

    pub fn like(setup: &super::setup::Setup, id: &ProviderId, release: Release) -> Self {
        Self {
            namespace: setup.namespace.clone(),
            saved: setup.variables.clone().unwrap_or_default(),
            prefers_saved: true,
            keeps_text: setup.keeps_text,
            builtin_certificates: setup.builtin_certificates,
            customization: setup.customization.clone(),
            ..Self::new(id, release)
        }
    }
}

pub struct Components {
    pub entry: Entry,
    pub contract: Contract,
    pub objects: Vec<Object>,
    /// Those that had a value, saved ones included.
    pub variables: BTreeMap<String, String>,
    pub customization: Customization,
    pub keeps_text: bool,
    /// Of the components file, if that is known.
    pub digest: Option<String>,
    /// The certificates to issue, if we stand in for cert-manager.
    pub certificates: Option<Vec<certificates::Request>>,
}

impl Components {
    /// Renders releases side by side, and reports the problems of all of them together.
    pub fn render_all(
        recipes: Vec<(&ProviderId, Result<ComponentsInput>)>,
        config: &ClusterctlConfig,
        consequence: &str,
    ) -> Result<Vec<Self>> {
        let outcomes: Vec<Result<Self>> = std::thread::scope(|scope| {
            let render = |(id, recipe): (&ProviderId, Result<ComponentsInput>)| {
                recipe.and_then(|recipe| Self::render(recipe, config)).with_context(|| id.to_string())
            };
            let threads: Vec<_> = recipes.into_iter().map(|job| scope.spawn(move || render(job))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let errors = || outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
        // A failed download is no fault of the input.
        let exit =
            errors().find_map(|error| error.downcast_ref::<Failure>()).map_or(Exit::Invalid, |failure| failure.exit);
        exit.fail_if_any(consequence, &Vec::from_iter(errors().map(|error| format!("{error:#}"))))?;
        outcomes.into_iter().collect()
    }

    pub fn render(recipe: ComponentsInput, config: &ClusterctlConfig) -> Result<Self> {
        let ComponentsInput { id, release, namespace: target_namespace, saved: mut variables, .. } = recipe;
        let document = &release.components;
        let source = &release.components.source;
        let mut objects = if recipe.is_raw {
            manifest::parse(&document.text).context(source.clone())?
        } else {
            let open = template::parse(document)?.mentions().into_iter().filter(|name| {
                !recipe.prefers_saved || !variables.contains_key(*name) || recipe.given.contains_key(*name)
            });
            let given: Vec<_> = open
                .filter_map(|name| {
                    Some((name.to_owned(), recipe.given.get(name).cloned().or_else(|| config.variable(name))?))
                })
                .collect();
            variables.extend(given);
            let lookup = |name: &str| variables.get(name).cloned();
            if recipe.keeps_text {
                template::ensure_is_complete(document, &lookup, config)?;
                Filled::new(&template::parse(document)?, &lookup, Form::guess)?.parse().context(source.clone())?
            } else {
                template::fill(document, &lookup, config)?
            }
        };

        ensure!(!objects.is_empty(), "{source} holds no objects; check the URL, or download the file again");
        let own: Vec<&str> = objects.iter().filter(|object| object.is("", "Namespace")).map(Object::name).collect();
        let target = match (&own[..], target_namespace.as_deref()) {
            ([_, _, ..], _) => bail!("{source} holds more than one Namespace"),
            (_, Some(target)) | (&[target], None) => target.to_owned(),
            ([], None) => bail!("{source} holds no Namespace; pass --target-namespace"),
        };
        if own.is_empty() {
            objects.insert(0, Object::new("v1", "Namespace", "", &target));
        }
        controller::customize(&mut objects, &recipe.customization)?;
        let label = id.to_string();
        for object in &mut objects {
            namespace::retarget(object, &target).with_context(|| source.clone())?;
            images::relocate(object, &release.relocations);
            images::apply_overrides(object, &label, config);
            drop_empty_settings(object);
            object.set_label(MANAGED_LABEL, "");
            object.set_label(PROVIDER_LABEL, &label);
            object.mark_secret_values();
        }
        objects.sort_by_key(|object| (!object.is("", "Namespace"), object.group() != cert_manager::GROUP));
        let certificates =
            recipe.builtin_certificates.then(|| certificates::take_requests(&mut objects)).transpose()?;
        Ok(Self {
            entry: Entry::new(&id, &target, release.version.to_string()),
            contract: release.contract,
            digest: Some(crate::files::sha256(&document.text)),
            objects,
            variables,
            customization: recipe.customization,
            keeps_text: recipe.keeps_text,
            certificates,
        })
    }

    pub(super) fn settings(&self) -> Settings {
        Settings {
            version: self.entry.version.clone(),
            variables: self.variables.clone(),
            customization: self.customization.clone(),
            digest: self.digest.clone(),
        }
    }

    /// Core finds a provider's CRD by a name that it derives from the kind.
    pub fn misnamed_crds(&self) -> impl Iterator<Item = String> {
        let checked =
            self.objects.iter().filter(|object| object.is_crd() && object.annotation(SKIP_NAME_CHECK).is_none());
        checked.filter_map(|crd| {
            let kind = crd.crd().names.kind.to_lowercase();
            let group = crd.crd().group;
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

/// An optional variable leaves `value: ""`, which the API server does not store and clusterctl does not print.
fn drop_empty_settings(object: &mut Object) {
    let settings = object.containers_mut().filter_map(|container| container.get_mut("env")?.as_array_mut()).flatten();
    settings
        .filter_map(serde_json::Value::as_object_mut)
        .for_each(|setting| setting.retain(|key, value| key != "value" || *value != ""));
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
        let components = crate::repository::Document { source: "f.yaml".into(), text: components.into() };
        let release = Release {
            relocations: BTreeMap::new(),
            version: "1.0.0".parse()?,
            contract: Contract::V1beta2,
            components,
        };
        let recipe = ComponentsInput {
            namespace: namespace.map(str::to_owned),
            ..ComponentsInput::new(&ProviderId::new(ProviderType::Addon, "x"), release)
        };
        Components::render(recipe, &ClusterctlConfig::default())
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
        assert!(message.starts_with("f.yaml needs CTL_UNSET_A, CTL_UNSET_B; set each"), "{message}");
    }
}
