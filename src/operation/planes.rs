//! Finding the cluster that the user means, and opening its management plane until the operation ends.

use std::{path::Path, rc::Rc};

use anyhow::Result;
use futures::future::join_all;

use super::{ClusterSelector, Location, Operation, PlaneOfCluster, self_managed};
use crate::{
    config::install::InstallConfig,
    exit::Exit,
    management::{
        EmbeddedProviders, Flags, Management, OpenFor, Opener, Plane, PlaneKind, PlaneSelection, RequiredProviders,
    },
    plan::Mode,
    render, report,
    repository::{Sources, install_config},
};

impl Operation {
    pub fn flags(&self, location: &Location) -> Flags {
        let Location { dir, management, controller_dir, .. } = location.clone();
        let stands_for = dir.as_deref().and_then(|dir| self.original_of(dir));
        Flags { kubeconfig: self.connector.choice.clone(), management, dir, stands_for, controller_dir }
    }

    pub async fn find(&self, cluster: &ClusterSelector) -> Result<PlaneSelection> {
        let ClusterSelector { name, file, namespace, location } = cluster;
        self.find_by(location, name.as_deref(), file.as_deref(), namespace.as_deref()).await
    }

    /// For a command that otherwise takes all that is on the kubeconfig's plane.
    pub async fn find_if_named(&self, cluster: &ClusterSelector) -> Result<Option<PlaneSelection>> {
        if cluster.is_given() {
            return self.find(cluster).await.map(Some);
        }
        if cluster.location.management == Some(PlaneKind::Embedded) {
            return Err(PlaneSelection::unnamed());
        }
        Ok(None)
    }

    pub async fn config_of_existing(&self, file: Option<&Path>) -> Result<Option<InstallConfig>> {
        let Some(file) = file else { return Ok(None) };
        self.run_without_a_step(install_config::of_existing(file)).await.map(Some)
    }

    pub async fn find_by(
        &self,
        location: &Location,
        name: Option<&str>,
        file: Option<&Path>,
        namespace: Option<&str>,
    ) -> Result<PlaneSelection> {
        let config = self.config_of_existing(file).await?;
        let known_name = name.or(config.as_ref().map(|config| config.name.as_str()));
        let mut location =
            Location { dir: self.check_out(location, known_name, config.as_ref()).await?, ..location.clone() };
        if let Some(config) = config.as_ref().filter(|config| config.is_self_managed) {
            location.management = self_managed::plane_of_existing(config, &location, self).await?;
        }
        PlaneSelection::find(&self.flags(&location), name, config, namespace).await
    }

    /// `None` if the flags leave it at the kubeconfig's plane.
    pub async fn open_named(&self, flags: &PlaneOfCluster, purpose: OpenFor) -> Result<Option<Rc<Management>>> {
        if flags.file.is_none() && !flags.location.is_given() {
            return Ok(None);
        }
        let choice = self.find_by(&flags.location, None, flags.file.as_deref(), None).await?;
        self.open(&choice, purpose).await.map(Some)
    }

    /// Opens the plane of an existing cluster until the command ends.
    pub async fn open(&self, choice: &PlaneSelection, purpose: OpenFor) -> Result<Rc<Management>> {
        if !choice.has_plane() {
            return Err(choice.unknown());
        }
        if choice.kind == PlaneKind::Cluster || !EmbeddedProviders::exists(&choice.assets.plane()) {
            return self.open_with(choice, purpose, None, None).await;
        }
        let mut sources = self.sources().await?;
        let config = choice.config.as_deref();
        // Only for its images: the plane has its releases, and a lost bundle must not stand in a teardown's way.
        if let Some(bundle) = config.and_then(|config| config.bundle.as_ref())
            && sources.bundle().is_none()
            && let Err(error) = sources.pin_to(bundle)
        {
            report::warn(format!("going on without the bundle: {error:#}"));
        }
        if purpose == OpenFor::Reading {
            return self.open_with(choice, purpose, Some(&sources), None).await;
        }
        let mut required =
            RequiredProviders { controller_dir: choice.controller_dir.clone(), ..RequiredProviders::default() };
        // Such a plane only carries on the `destroy` that made it.
        if choice.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.is_leaving_itself()) {
            let setups = EmbeddedProviders::setups(&choice.assets.plane())?;
            required.variables.extend(setups.into_iter().filter_map(|setup| setup.variables).flatten());
            required.take_credentials_from(&sources.config);
        }
        required.variables.extend(config.map(render::provider_variables).unwrap_or_default());
        self.open_with(choice, purpose, Some(&sources), Some(required)).await
    }

    /// Makes the directory's embedded plane, with another plane's providers and this run's credentials.
    pub async fn open_embedded(
        &self,
        choice: &PlaneSelection,
        sources: &Sources,
        required: RequiredProviders,
    ) -> Result<Rc<Management>> {
        let mut required = RequiredProviders { controller_dir: choice.controller_dir.clone(), ..required };
        required.take_credentials_from(&sources.config);
        required.variables.extend(choice.config.as_deref().map(render::provider_variables).unwrap_or_default());
        let choice = PlaneSelection { kind: PlaneKind::Embedded, ..choice.clone() };
        self.open_with(&choice, OpenFor::Changing, Some(sources), Some(required)).await
    }

    /// The `required` providers are those that an embedded plane is to run.
    pub async fn open_with(
        &self,
        choice: &PlaneSelection,
        purpose: OpenFor,
        sources: Option<&Sources>,
        required: Option<RequiredProviders>,
    ) -> Result<Rc<Management>> {
        // Without the lock on remote state, no controller may run.
        let may_not_act = self.mode == Mode::Preview || self.has_temporary_copy();
        let opener = Opener {
            choice,
            purpose: if may_not_act { OpenFor::Reading } else { purpose },
            state: self.remote_state(),
            providers: sources.zip(required),
            engine: &self.engine,
            connector: &self.connector,
            lock: &self.lock_options,
            programs: sources.map_or_else(|| self.settings.connectivity.into(), Sources::programs),
        };
        let management = Rc::new(Box::pin(opener.open()).await?);
        self.opened.borrow_mut().push(management.clone());
        Ok(management)
    }

    pub async fn reach(&self) -> Result<Plane> {
        self.check("Reach the management cluster", self.connector.reach()).await
    }

    /// Reaches the cluster and says which it is, for a command that is about to change it.
    pub async fn management(&self) -> Result<Plane> {
        self.reach().await.inspect(|plane| report::info(format!("Management plane: {}", plane.describe())))
    }

    /// Like [`Self::management`], for a change to its providers.
    pub async fn plane_for_provider_changes(&self) -> Result<Plane> {
        let plane = self.management().await?;
        self.run_without_a_step(plane.ensure_it_runs_providers()).await.map(|()| plane)
    }

    /// Releases the locks, and then closes the planes that they may be in.
    pub async fn close_planes(&self) {
        self.release_locks().await;
        join_all(self.opened.take().iter().map(|management| management.close())).await;
    }

    /// The cluster on which the isolated planes run.
    pub async fn host_of_planes(&self) -> Result<Plane> {
        if self.settings.kubeconfig.plane.is_some() {
            return Err(
                Exit::Usage.error("this command works on the host; name the plane as its argument, not with --plane")
            );
        }
        self.reach().await
    }
}
