//! Opening the plane that was chosen: reaching a cluster, or starting the embedded plane with its controllers.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use super::{
    Connector, Embedded, EmbeddedProviders, Management, OpenFor, Plane, PlaneKind, PlaneSelection, Presence,
    ProviderChange, RequiredProviders, STAGE,
    assets::{Metadata, PlaneIdentity},
    background::BackgroundPlane,
    claim_step,
    copy::PlaneCopy,
    state::RemoteState,
};
use crate::{
    exit::Exit,
    files, inventory,
    k8s::{Client, Lock, LockOptions},
    plan::{Engine, Step, Target},
    platforms::Intent,
    process::Detached,
    report,
    repository::{
        Sources,
        programs::{ProgramSources, Programs},
    },
};

const DOWNLOAD_LIMIT: Duration = Duration::from_mins(30);

pub struct Opener<'a> {
    pub choice: &'a PlaneSelection,
    pub purpose: OpenFor,
    /// Set where the embedded plane runs upstream's providers.
    pub providers: Option<(&'a Sources, RequiredProviders)>,
    pub engine: &'a Engine,
    pub connector: &'a Connector,
    pub lock: &'a LockOptions,
    pub programs: ProgramSources,
    pub state: Option<Arc<RemoteState>>,
}

/// The steps that start the embedded plane, in order.
fn embedded_steps(choice: &PlaneSelection) -> [Step; 7] {
    let on_host = |name: &str| Step::new(STAGE, name).on(Target::Host);
    let download = |name| on_host(name).limit(None, DOWNLOAD_LIMIT, "--timeout");
    [
        on_host("Read the providers' releases").read_only().fails_as(Exit::Invalid),
        download("Find etcd and the Kubernetes programs"),
        download("Get the providers' programs"),
        claim_step(&choice.assets),
        on_host("Start the embedded plane").fails_as(Exit::Management),
        on_host("Start the providers").fails_as(Exit::Management),
        Step::new(STAGE, "Start the built-in controllers").fails_as(Exit::Management),
    ]
}

fn reach_step() -> Step {
    Step::new(STAGE, "Reach the management cluster").read_only()
}

impl Management {
    /// For what can be said and done with only the asset directory.
    pub fn absent(choice: &PlaneSelection) -> Result<Self> {
        let identity = PlaneIdentity { kind: choice.kind, server: None, uid: None, plane: None, is_self: false };
        let mut metadata = Metadata::new(&choice.cluster, &choice.platform, identity);
        let file = choice.config.as_ref().and_then(|config| config.file.canonicalize().ok());
        metadata.install_config = file.filter(|file| file.is_file());
        Ok(Self {
            cluster: choice.cluster.clone(),
            kind: choice.kind,
            plane: Plane::of(Client::without_server()?),
            presence: Presence::Absent,
            assets: choice.assets.clone(),
            metadata,
            runs_providers: false,
            provider_versions: Vec::new(),
            has_same_providers: true,
            config: choice.config.clone(),
            embedded: None.into(),
            copy: None.into(),
        })
    }

    /// What opening the plane takes in a real run, for a dry run to print.
    pub fn opening_steps(&self, choice: &PlaneSelection) -> Vec<Step> {
        if self.kind == PlaneKind::Cluster {
            return vec![reach_step()];
        }
        let [read, find, get, claim, start, start_providers, start_built_in] = embedded_steps(choice);
        match (self.runs_providers, self.platform().has_own_core()) {
            (true, _) => vec![read, find, get, claim, start, start_providers],
            (false, true) => vec![find, claim, start, start_built_in],
            (false, false) => vec![find, claim, start],
        }
    }
}

impl Opener<'_> {
    pub async fn open(&self) -> Result<Management> {
        let mut management = Management::absent(self.choice)?;
        management.metadata.state = self.state.as_ref().map(|state| state.url().to_string());
        if management.kind == PlaneKind::Cluster {
            self.engine.perform(reach_step().extended_by(self.lock.patience), self.reach(&mut management)).await?;
            return Ok(management);
        }
        report::info(format!("Management plane: {}", management.describe()));
        let has_providers = self.purpose == OpenFor::Reading && EmbeddedProviders::exists(&management.assets.plane());
        management.runs_providers = self.providers.is_some() || has_providers;
        let mut embedded = Embedded::new(&management.assets.plane(), self.engine.aborter());
        let outcome = self.start(&mut management, &mut embedded).await;
        management.embedded = Some(embedded).into();
        if outcome.is_err() {
            management.close().await;
        }
        outcome.map(|()| management)
    }

    async fn reach(&self, management: &mut Management) -> Result<()> {
        let choice = self.choice;
        let recorded = choice.assets.metadata_unless_destroyed().map(|metadata| metadata.management);
        let itself = recorded.as_ref().filter(|recorded| recorded.is_self);
        let plane = match itself {
            Some(identity) => self.connector.reach_itself(identity, &choice.assets).await?,
            None => self.connector.reach().await?,
        };
        let found = PlaneIdentity { is_self: itself.is_some(), ..plane.identify().await? };
        if let Some(recorded) = recorded.filter(|it| !it.is(&found)) {
            if let Some(name) = recorded.plane.filter(|name| found.plane.as_ref() != Some(name)) {
                return Err(choice.refusal(&format!("the isolated plane {name}"), &format!("pass --plane {name}")));
            }
            let owner = format!("another management cluster, last seen at {}", recorded.server.unwrap_or_default());
            return Err(choice.refusal(&owner, "use that cluster's kubeconfig"));
        }
        (management.plane, management.presence, management.metadata.management) = (plane, Presence::Live, found);
        report::info(format!("Management plane: {}", management.describe()));
        let client = management.client();
        let lock = Lock::for_cluster(client, &choice.cluster, self.lock);
        match self.purpose {
            OpenFor::Watching | OpenFor::Reading => {}
            OpenFor::Starting => {
                client.guard_with(lock.creating(inventory::new_namespace(&choice.cluster.namespace))).await?
            }
            _ => client.guard_with(lock).await?,
        }
        Ok(())
    }

    async fn start(&self, management: &mut Management, embedded: &mut Embedded) -> Result<()> {
        let [read, find, get, claim, start, start_providers, start_built_in] = embedded_steps(self.choice);
        let engine = self.engine;
        let assets = &self.choice.assets;
        let folder = assets.plane();
        let background = BackgroundPlane::of(&assets.plane());
        let mut releases = None;
        if let Some((sources, required)) = &self.providers {
            let resolved = engine.perform(read, EmbeddedProviders::resolve(&folder, required, sources)).await?;
            management.provider_versions = resolved.versions(&folder)?;
            management.has_same_providers = resolved.are_stored_in(&folder)?;
            releases = Some(resolved);
        }
        if self.purpose == OpenFor::Reading {
            let step = Step::new(STAGE, "Read the embedded plane's data").on(Target::Host).fails_as(Exit::Management);
            return engine.perform(step, self.open_copy(management, embedded)).await;
        }
        let programs = engine.perform(find, self.find_programs(management)).await?;
        if let Some((releases, (sources, _))) = releases.as_mut().zip(self.providers.as_ref()) {
            engine.perform(get, releases.obtain_programs(sources)).await?;
        }
        management.metadata.programs = Some(programs.clone());
        engine.perform(claim, assets.claim(&management.metadata)).await?;
        management.plane = engine.perform(start, self.start_plane(embedded, &programs, releases.as_ref())).await?;
        management.presence = Presence::Live;
        if let Some(releases) = releases
            && self.purpose != OpenFor::Background
        {
            let work = async {
                if !background.is_running() {
                    let is_moving = self.purpose == OpenFor::Moving;
                    super::providers::start(
                        &mut embedded.supervisor,
                        &folder,
                        &releases,
                        management.client(),
                        is_moving,
                    )
                    .await?;
                }
                EmbeddedProviders::confirm(&folder)?;
                engine.note(management.provider_versions.iter().any(ProviderChange::is_change).into());
                match &self.state {
                    Some(state) => state.save(assets).await,
                    None => Ok(()),
                }
            };
            engine.perform(start_providers, work).await?;
        }
        if management.platform().has_own_core() && !matches!(self.purpose, OpenFor::Moving | OpenFor::Background) {
            let intent = if self.purpose == OpenFor::Starting { Intent::Run } else { Intent::Remove };
            let cluster = management.context();
            let core = management.platform().start_core(&cluster, programs, self.programs.clone(), intent);
            let before = Detached::under(&assets.local()).len();
            embedded.host(engine.perform(start_built_in, core).await?);
            engine.note((Detached::under(&assets.local()).len() != before).into());
        }
        Ok(())
    }

    async fn find_programs(&self, management: &Management) -> Result<Programs> {
        let config = if management.platform().runs_on_this_host() { management.config() } else { None };
        let wanted = config.and_then(|config| config.kubernetes_version.as_ref());
        let earlier = management.assets.metadata_unless_destroyed().and_then(|metadata| metadata.programs);
        let programs = Programs::obtain(wanted, earlier.as_ref(), &self.programs).await?;
        report::debug(format!("using {} and {}", programs.api_server.display(), programs.etcd.display()));
        if let Some(config) = config
            && self.purpose == OpenFor::Starting
        {
            management.platform().fetch_programs(config, &programs, &self.programs).await?;
        }
        Ok(programs)
    }

    async fn start_plane(
        &self,
        embedded: &mut Embedded,
        programs: &Programs,
        releases: Option<&EmbeddedProviders>,
    ) -> Result<Plane> {
        let folder = self.choice.assets.plane();
        files::create_ignored_dir(&folder)?;
        releases.iter().try_for_each(|releases| releases.store(&folder))?;
        let background = BackgroundPlane::of(&folder);
        let was_up = background.is_running();
        if let Some(state) = &self.state {
            background.stop().await?;
            return embedded.start_saving(programs, state, &self.choice.assets).await;
        }
        if !was_up && self.purpose != OpenFor::Background {
            // After a kill, its processes may need a moment to let go of their ports and files.
            background.stop().await?;
            return embedded.start(programs).await;
        }
        let has_started = background.ensure(programs).await?;
        EmbeddedProviders::confirm(&folder)?;
        if was_up && has_started {
            report::info("The plane was started anew, since its providers have changed. Its kubeconfig is new too.");
        }
        self.engine.note(has_started.into());
        background.connect().await
    }

    async fn open_copy(&self, management: &mut Management, embedded: &Embedded) -> Result<()> {
        let assets = &self.choice.assets;
        let background = BackgroundPlane::of(&self.choice.assets.plane());
        let Some(metadata) = assets.metadata_unless_destroyed().filter(|_| embedded.has_data()) else {
            return Ok(());
        };
        management.plane = if background.is_ready() {
            background.connect().await?
        } else {
            let unchanging = (!assets.is_locked()).then(|| assets.try_lock()).transpose()?;
            let copy = PlaneCopy::of(&assets.plane(), self.engine.aborter())?;
            drop(unchanging);
            management.metadata.programs.clone_from(&metadata.programs);
            let copy = management.copy.get_mut().insert(copy);
            Plane::of(copy.connect(metadata.programs, self.programs.clone()).await?)
        };
        management.presence = Presence::Copy;
        Ok(())
    }
}
