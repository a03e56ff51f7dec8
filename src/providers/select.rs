//! Decides what `init` installs, and checks all of it before anything is written.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use futures::future::{join_all, try_join_all};

use super::{
    cert_manager::{self, Found, Mode},
    components::{Components, ComponentsInput},
    contract,
    inventory::{Entry, ProviderList},
    setup::Setup,
    state::{State, states},
};
use crate::{
    capi::Contract,
    config::{
        bundle::Bundle,
        install::providers::Customizations,
        provider::{CORE_NAME, ProviderId, ProviderRequest, ProviderType},
    },
    exit::Exit,
    k8s::{Cause, Client},
    manifest::Object,
    report,
    repository::{Release, Sources},
    version::Version,
};

pub const KUBEADM: &str = "kubeadm";
const CONSEQUENCE: &str = "nothing was installed";

/// What the command line asks for.
pub struct Requested {
    pub providers: Vec<ProviderRequest>,
    /// The types given as `-`, which get no default.
    pub declined: Vec<ProviderType>,
    pub namespace: Option<String>,
    pub validate: bool,
    pub cert_manager: Option<Mode>,
    /// How another plane has these providers.
    pub setups: Vec<Setup>,
    pub customizations: Customizations,
}

pub struct Selected {
    /// For an installed provider, with only the objects that have gone missing.
    pub components: Components,
    pub is_installed: bool,
}

#[derive(Default)]
pub enum CertManagerWork {
    #[default]
    None,
    Await,
    Install(Vec<Object>),
}

#[derive(Default)]
pub struct Selection {
    pub inventory: ProviderList,
    /// In install order.
    pub providers: Vec<Selected>,
    pub cert_manager: CertManagerWork,
    /// Installed providers that a first `init` adds unasked. A run that finishes an earlier one waits for them too.
    implied: Vec<Entry>,
    /// The other installed providers whose certificates we issue.
    pub renewable: Vec<Entry>,
}

impl Selection {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.providers.iter().map(|provider| &provider.components.entry).chain(&self.implied)
    }
}

impl Requested {
    /// These providers, and no default but core.
    pub fn exactly(providers: Vec<ProviderRequest>) -> Self {
        let declined = vec![ProviderType::Bootstrap, ProviderType::ControlPlane];
        Self {
            providers,
            declined,
            namespace: None,
            validate: true,
            cert_manager: None,
            setups: Vec::new(),
            customizations: Customizations::new(),
        }
    }

    /// The providers of another plane. One that is installed already keeps its version and settings.
    pub fn like(setups: &[Setup], installed: &ProviderList) -> Result<Self> {
        let mut requested = Self::exactly(Vec::new());
        for setup in setups {
            let id = setup.id()?;
            let is_new = installed.instances(&id).next().is_none();
            requested.providers.push(ProviderRequest { id, version: is_new.then(|| setup.version.clone()) });
            requested.setups.extend(is_new.then(|| setup.clone()));
        }
        Ok(requested)
    }

    /// With no provider named, all of the bundle's. A default that the bundle does not hold is dropped.
    pub fn within(mut self, bundle: Option<&Bundle>) -> Self {
        let Some(bundle) = bundle else { return self };
        if self.providers.is_empty() {
            let wanted = bundle.providers.iter().filter(|provider| !self.declined.contains(&provider.kind));
            self.providers = wanted.map(|provider| ProviderRequest { id: provider.id(), version: None }).collect();
        }
        let absent =
            self.defaults().filter(|id| id.kind != ProviderType::Core && bundle.pin(&id.to_string()).is_none());
        let absent = Vec::from_iter(absent.map(|id| id.kind));
        self.declined.extend(absent);
        self
    }

    pub fn installs_cert_manager(&self, sources: &Sources) -> bool {
        self.cert_manager.map_or(!sources.config.cert_manager.externally_provisioned, |mode| mode == Mode::Auto)
    }

    fn defaults(&self) -> impl Iterator<Item = ProviderId> {
        let defaults = [
            (ProviderType::Core, CORE_NAME),
            (ProviderType::Bootstrap, KUBEADM),
            (ProviderType::ControlPlane, KUBEADM),
        ];
        let is_open =
            |kind| !self.declined.contains(&kind) && !self.providers.iter().any(|request| request.id.kind == kind);
        defaults.into_iter().filter(move |(kind, _)| is_open(*kind)).map(|(kind, name)| ProviderId::new(kind, name))
    }

    /// In install order, with the defaults of a cluster that has no core.
    fn requests(&self, inventory: &ProviderList) -> Result<Vec<ProviderRequest>> {
        let mut requests = self.providers.clone();
        if inventory.core().is_none() {
            requests.extend(self.defaults().map(|id| ProviderRequest { id, version: None }));
        }
        requests.sort_by_key(|request| request.id.clone());
        requests.dedup();
        if let Some([twice, _]) = requests.array_windows().find(|[a, b]| a.id == b.id) {
            return Err(Exit::Invalid.error(format!("{} is asked for in two versions; a cluster holds one", twice.id)));
        }
        Ok(requests)
    }
}

pub async fn select(client: &Client, requested: &Requested, sources: &Sources) -> Result<Selection> {
    let (inventory, found) = tokio::try_join!(ProviderList::read(client), cert_manager::find(client))?;
    let states = states(client, &inventory).await?;
    let state_of = |id: &ProviderId| states.iter().find(|(entry, _)| entry.id() == *id).map(|(_, state)| state);
    let core_is_builtin =
        inventory.core().and_then(|core| state_of(&core.id())).is_some_and(|state| state.builtin_certificates);
    let configured = if sources.config.cert_manager.externally_provisioned { Mode::External } else { Mode::Auto };
    let mode = requested.cert_manager.unwrap_or(if core_is_builtin { Mode::Builtin } else { configured });

    let requests = requested.requests(&inventory)?;
    let is_known = |id: &ProviderId| state_of(id).is_some() || requests.iter().any(|request| request.id == *id);
    let stray = requested.customizations.keys().filter(|id| !is_known(id));
    let stray = Vec::from_iter(stray.map(|id| format!("--customize names {id}; add the flag that installs it")));
    Exit::Invalid.fail_if_any(CONSEQUENCE, &stray)?;
    // Reading the contract means reading a large CRD, and it matters only to a newcomer.
    let has_newcomers = requests.iter().any(|request| state_of(&request.id).is_none());
    let installed_contract = if has_newcomers { contract::installed(client).await? } else { None };
    let (releases, contract) = fetch_all(&requests, &inventory, installed_contract, sources).await;
    let recipes = requests.iter().zip(releases).map(|(ProviderRequest { id, .. }, release)| {
        let recipe = || {
            let installed = inventory.default_namespace(id);
            let asked = requested.namespace.as_deref();
            if let Some((installed, asked)) = installed.zip(asked) {
                ensure!(installed == asked, "it is installed in namespace {installed}, and a cluster may hold it only once; leave out --target-namespace");
            }
            let state = state_of(id);
            ensure!(state.is_none_or(|state| state.pending.is_none()), "its upgrade was interrupted; run `upgrade apply` again, or `upgrade rollback`");
            if let Some(setup) = requested.setups.iter().find(|setup| setup.label == id.to_string()) {
                return Ok(ComponentsInput::like(setup, id, release?));
            }
            let running = state.map(State::customization);
let customization = requested.customizations.get(id).or(running.as_ref()).cloned().unwrap_or_default();
ensure!(running.is_none_or(|running| running == customization), "it runs with other `args`, `env` or `patches`; `upgrade apply --customize` changes those");
Ok(ComponentsInput {
customization,
keeps_text: state.is_some_and(|state| state.keeps_text),
                namespace: asked.or(installed).map(str::to_owned),
                saved: state.map(State::saved_variables).unwrap_or_default(),
                prefers_saved: true,
                builtin_certificates: state.map_or(mode == Mode::Builtin, |state| state.builtin_certificates),
                ..ComponentsInput::new(id, release?)
            })
        };
        (id, recipe())
    });
    let rendered = Components::render_all(recipes.collect(), &sources.config, CONSEQUENCE)?;
    let mut providers: Vec<Selected> = rendered
        .into_iter()
        .map(|components| Selected { is_installed: state_of(&components.entry.id()).is_some(), components })
        .collect();
    if has_newcomers {
        check_contracts(&providers, contract, installed_contract.is_some(), requested.validate)?;
    }

    let objects = || providers.iter().flat_map(|provider| &provider.components.objects);
    let mut cert_manager = match found {
        _ if !cert_manager::is_needed_by(objects()) => CertManagerWork::None,
        Found::Nothing if mode != Mode::External => CertManagerWork::Install(cert_manager::release(sources).await?),
        // An earlier run may have been killed halfway through it, in which case core is not recorded either.
        Found::Ours(Some(version))
            if inventory.core().is_none()
                && mode != Mode::External
                && version == sources.config.cert_manager.version =>
        {
            CertManagerWork::Install(cert_manager::release(sources).await?)
        }
        _ => CertManagerWork::Await,
    };
    check_kinds_are_served(
        client,
        &objects().filter(|object| object.group() != cert_manager::GROUP).collect::<Vec<_>>(),
        CONSEQUENCE,
    )
    .await?;

    // Changing an installed provider's settings is an upgrade's job.
    let installed =
        providers.iter_mut().filter(|provider| provider.is_installed).map(|provider| &mut provider.components.objects);
    let of_cert_manager = if let CertManagerWork::Install(objects) = &mut cert_manager { Some(objects) } else { None };
    super::installed::drop_present(client, installed.chain(of_cert_manager).collect()).await?;

    let of_cert_manager = if let CertManagerWork::Install(objects) = &cert_manager { &objects[..] } else { &[] };
    let written = providers.iter().flat_map(|provider| &provider.components.objects).chain(of_cert_manager);
    Exit::Invalid.fail_if_any(CONSEQUENCE, &super::conflicts(client, written).await?)?;

    let is_selected = |entry: &Entry| requests.iter().any(|request| request.id == entry.id());
    let defaults: Vec<ProviderId> = requested.defaults().collect();
    let implied = inventory
        .entries
        .iter()
        .filter(|entry| defaults.contains(&entry.id()) && !is_selected(entry))
        .cloned()
        .collect();
    let renewable = states
        .iter()
        .filter(|(entry, state)| state.builtin_certificates && !is_selected(entry))
        .map(|(entry, _)| (*entry).clone())
        .collect();
    Ok(Selection { inventory, providers, cert_manager, implied, renewable })
}

/// The releases that `init` would take for a new cluster.
pub async fn releases(requested: &Requested, sources: &Sources) -> Result<Vec<(ProviderId, Release)>> {
    let requests = requested.requests(&ProviderList::default())?;
    let (fetched, core) = fetch_all(&requests, &ProviderList::default(), None, sources).await;
    let named = requests.into_iter().zip(fetched).map(|(ProviderRequest { id, .. }, release)| {
        release.with_context(|| id.to_string()).map(|release| (id, release))
    });
    let releases: Vec<(ProviderId, Release)> = named.collect::<Result<_>>()?;
    let misfits = releases
        .iter()
        .filter_map(|(id, release)| Entry::new(id, "", release.version.to_string()).misfit(release.contract, core?));
    Exit::Invalid.fail_if_any("these providers cannot run together", &misfits.collect::<Vec<_>>())?;
    Ok(releases)
}

/// What [`select`] would give on a cluster that does not exist yet, with builtin certificates.
pub async fn for_new_plane(requested: &Requested, sources: &Sources) -> Result<Selection> {
    let (ids, releases): (Vec<_>, Vec<_>) = releases(requested, sources).await?.into_iter().unzip();
    let recipe =
        |(id, release)| (id, Ok(ComponentsInput { builtin_certificates: true, ..ComponentsInput::new(id, release) }));
    let rendered =
        Components::render_all(ids.iter().zip(releases).map(recipe).collect(), &sources.config, CONSEQUENCE)?;
    Exit::Invalid.fail_if_any(CONSEQUENCE, &Vec::from_iter(rendered.iter().flat_map(Components::misnamed_crds)))?;
    let providers = rendered.into_iter().map(|components| Selected { components, is_installed: false }).collect();
    Ok(Selection { providers, ..Selection::default() })
}

/// The images of what `init` would install, sorted. Without a cluster, on a new one.
pub async fn images(cluster: Option<&Client>, requested: &Requested, sources: &Sources) -> Result<BTreeSet<String>> {
    let (inventory, contract, found) = match cluster {
        Some(client) => {
            tokio::try_join!(ProviderList::read(client), contract::installed(client), cert_manager::find(client))?
        }
        None => (ProviderList::default(), None, Found::Nothing),
    };
    let requests = requested.requests(&inventory)?;
    let (releases, _) = fetch_all(&requests, &ProviderList::default(), contract, sources).await;
    let recipe = |id, release| ComponentsInput {
        is_raw: true,
        namespace: Some("any".into()),
        ..ComponentsInput::new(id, release)
    };
    let recipes = requests
        .iter()
        .zip(releases)
        .map(|(request, release)| (&request.id, release.map(|release| recipe(&request.id, release))));
    let mut objects: Vec<Object> =
        Components::render_all(recipes.collect(), &sources.config, "cannot list the images")?
            .into_iter()
            .flat_map(|components| components.objects)
            .collect();
    if found == Found::Nothing && requested.installs_cert_manager(sources) && cert_manager::is_needed_by(objects.iter())
    {
        objects.extend(cert_manager::release(sources).await?);
    }
    Ok(super::images::list(&mut objects))
}

/// Downloads side by side. Also returns core's contract, which decides what the latest release of the others is.
async fn fetch_all(
    requests: &[ProviderRequest],
    inventory: &ProviderList,
    installed: Option<Contract>,
    sources: &Sources,
) -> (Vec<Result<Release>>, Option<Contract>) {
    let all = |core: Option<Contract>| {
        join_all(
            requests.iter().map(move |request| fetch(request, inventory, core.unwrap_or(Contract::V1beta2), sources)),
        )
    };
    let releases = all(installed).await;
    let core = requests
        .first()
        .filter(|request| request.id.kind == ProviderType::Core)
        .and_then(|_| releases[0].as_ref().ok());
    match (installed, core.map(|core| core.contract)) {
        (None, older @ Some(Contract::V1beta1)) => (all(older).await, older),
        (installed, new) => (releases, installed.or(new)),
    }
}

/// Without a version, an installed provider stays as it is, so that a repeated `init` survives a new release.
async fn fetch(
    request: &ProviderRequest,
    inventory: &ProviderList,
    core: Contract,
    sources: &Sources,
) -> Result<Release> {
    let id = &request.id;
    inventory.sole_instance(id)?;
    let repository = sources.repository(id)?;
    let installed = inventory
        .default_version(id)
        .map(str::parse::<Version>)
        .transpose()
        .context("its inventory entry is not valid")?;
    let asked = request.version.as_ref().or(repository.pinned.as_ref());
    if let Some((installed, asked)) = installed.as_ref().zip(asked) {
        ensure!(
            installed == asked,
            "{installed} is installed, and a cluster holds one version of a provider; `init` does not change it to {asked}, `upgrade apply` does"
        );
    }
    repository.choose(asked.or(installed.as_ref()), core).await
}

fn check_contracts(
    providers: &[Selected],
    core: Option<Contract>,
    core_is_installed: bool,
    validate: bool,
) -> Result<()> {
    let core = core.ok_or_else(|| {
        Exit::Management.error(
            "the inventory lists a core provider, but the Cluster CRD is gone; run init with --core alone to restore it",
        )
    })?;
    let new = || providers.iter().filter(|provider| !provider.is_installed).map(|provider| &provider.components);
    let mismatches: Vec<String> =
        new().filter_map(|components| components.entry.misfit(components.contract, core)).collect();
    let exit = if core_is_installed { Exit::Management } else { Exit::Invalid };
    let misnamed: Vec<String> = new().flat_map(Components::misnamed_crds).collect();
    match exit.fail_if_any(CONSEQUENCE, &mismatches).and_then(|()| Exit::Invalid.fail_if_any(CONSEQUENCE, &misnamed)) {
        Err(_) if !validate => {
            mismatches
                .iter()
                .chain(&misnamed)
                .for_each(|problem| report::warn(format!("going on because of --validate=false: {problem}")));
            Ok(())
        }
        checked => checked,
    }
}

pub(super) async fn check_kinds_are_served(client: &Client, objects: &[&Object], consequence: &str) -> Result<()> {
    let crds: Vec<&&Object> = objects.iter().filter(|object| object.is_crd()).collect();
    let foreign = objects.iter().filter(|object| !crds.iter().any(|crd| crd.defines(object)));
    let kinds: BTreeSet<_> = foreign.map(|object| (object.api_version(), object.kind())).collect();
    let lookups = kinds.into_iter().map(|(api_version, kind)| async move {
        match client.resource(api_version, kind).await {
            Ok(_) => Ok(None),
            Err(error) if error.cause != Cause::NotServed => Err(error),
            Err(_) => Ok(Some(format!("the providers need {kind} of {api_version}, which the cluster does not serve"))),
        }
    });
    Exit::Management.fail_if_any(consequence, &Vec::from_iter(try_join_all(lookups).await?.into_iter().flatten()))
}
