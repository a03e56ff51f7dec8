//! For each verb, the one place that says its name, and which of the shared flags it was given.

use super::*;

#[derive(Default)]
pub struct Usage {
    /// As the JSON and the metrics give it.
    pub name: &'static str,
    pub format: Format,
    pub shows_progress: bool,
    pub writes_assets: bool,
    pub preview: Preview,
    pub approval: Approval,
    pub host_keys: HostKeys,
}

/// A command that answers at once.
fn reads(name: &'static str, format: Format) -> Usage {
    Usage { name, format, ..Usage::default() }
}

/// A command that runs long enough for progress to be of use.
fn works(name: &'static str, format: Format) -> Usage {
    Usage { shows_progress: true, ..reads(name, format) }
}

/// A command that may also change a cluster's asset directory or its embedded plane.
fn writes_assets(name: &'static str, format: Format) -> Usage {
    Usage { writes_assets: true, ..works(name, format) }
}

impl Usage {
    fn preview(self, preview: Preview) -> Self {
        Self { preview, ..self }
    }

    fn dry_run(self, dry_run: bool) -> Self {
        self.preview(Preview { dry_run, ..Preview::default() })
    }

    fn approval(self, approval: &Approval) -> Self {
        Self { approval: approval.clone(), ..self }
    }

    fn host_keys(self, host_keys: HostKeys) -> Self {
        Self { host_keys, ..self }
    }
}

impl Verb {
    pub fn usage(&self) -> Usage {
        match self {
            Self::Init(it) if it.listing.is_some() => reads("init list-images", it.output.format).preview(it.preview),
            Self::Init(it) => works("init", it.output.format).preview(it.preview),
            Self::Provision(it) => writes_assets("provision", it.output.format)
                .preview(Preview { dry_run: it.preview.dry_run || it.rehearse, ..it.preview })
                .approval(&it.approval)
                .host_keys(it.host_keys),
            Self::Destroy(it) => {
                let name =
                    if matches!(it.part, Some(Part::Bootstrap { .. })) { "destroy bootstrap" } else { "destroy" };
                writes_assets(name, it.output.format).dry_run(it.dry_run).approval(&it.approval).host_keys(it.host_keys)
            }
            Self::Status(it) if it.wait => works("status", it.output.format),
            Self::Status(it) => reads("status", it.output.format),
            Self::Machine(Machine::Replace(it)) => writes_assets("machine replace", it.output.format)
                .dry_run(it.dry_run)
                .approval(&it.approval)
                .host_keys(it.host_keys),
            Self::Machine(Machine::Run(it)) => {
                writes_assets("machine run", it.output.format).dry_run(it.dry_run).host_keys(it.host_keys)
            }
            Self::Hibernate(it) => writes_assets("hibernate", it.output.format).dry_run(it.dry_run),
            Self::Wake(it) => writes_assets("wake", it.output.format).dry_run(it.dry_run),
            Self::Validate(it) => reads("validate", it.output.format),
            Self::Get(Get::Clusters(it)) => reads("get clusters", it.output.format),
            Self::Get(Get::Providers(it)) => reads("get providers", it.output.format),
            Self::Get(Get::Addons(it)) => reads("get addons", it.output.format),
            Self::Get(Get::Kubeconfig(it)) => reads("get kubeconfig", it.output.format),
            Self::Get(Get::JoinCommand(it)) => reads("get join-command", it.output.format),
            Self::Upgrade(Upgrade::Plan { output, .. }) => reads("upgrade plan", output.format),
            Self::Upgrade(Upgrade::Apply(UpgradeApply { common: it, .. })) => {
                writes_assets("upgrade apply", it.output.format).preview(it.preview).approval(&it.approval)
            }
            Self::Upgrade(Upgrade::Rollback(it)) => {
                writes_assets("upgrade rollback", it.output.format).preview(it.preview).approval(&it.approval)
            }
            Self::Delete(it) => works("delete", it.output.format).dry_run(it.dry_run).approval(&it.approval),
            Self::Generate(Generate::Manifests(it)) => reads("generate manifests", it.output.format),
            Self::Describe(Describe::Cluster(it)) if !it.watch => reads("describe cluster", it.output.format),
            Self::Describe(Describe::Datastore { output, .. }) => reads("describe datastore", output.format),
            Self::Defragment { output, dry_run, .. } => works("defragment", output.format).dry_run(*dry_run),
            Self::Move(it) => writes_assets("move", it.output.format).dry_run(it.dry_run),
            Self::Backup(Backup::Create(it)) => works("backup create", it.output.format).dry_run(it.dry_run),
            Self::Backup(Backup::List(it)) => reads("backup list", it.output.format),
            Self::Backup(Backup::Verify(it)) if it.start => works("backup verify", it.source.output.format),
            Self::Backup(Backup::Verify(it)) => reads("backup verify", it.source.output.format),
            Self::Backup(Backup::Restore(it)) => writes_assets("backup restore", it.source.output.format)
                .dry_run(it.dry_run)
                .approval(&it.approval)
                .host_keys(it.host_keys),
            Self::State(State::Rekey(it)) => works("state rekey", it.output.format).dry_run(it.dry_run),
            Self::Config(Config::View { output, .. }) => reads("config view", output.format),
            Self::Adopt(it) => writes_assets("adopt", it.output.format).dry_run(it.dry_run).host_keys(it.host_keys),
            Self::Bundle(Bundle::Create(it)) => reads("bundle create", it.result.format),
            Self::Bundle(Bundle::Verify(it)) => reads("bundle verify", it.output.format),
            Self::Bundle(Bundle::Export(it)) => works("bundle export", it.result.format),
            Self::Bundle(Bundle::Push(it)) => works("bundle push", it.result.format).dry_run(it.dry_run),
            Self::Plane(Plane::Create(it)) => works("plane create", it.output.format).dry_run(it.dry_run),
            Self::Plane(Plane::Delete(it)) => {
                works("plane delete", it.output.format).dry_run(it.dry_run).approval(&it.approval)
            }
            Self::Plane(Plane::List(output)) => reads("plane list", output.format),
            Self::Plane(Plane::Up(it)) => works("plane up", it.output.format).dry_run(it.dry_run),
            Self::Plane(Plane::Down(it)) => works("plane down", it.output.format),
            Self::Plane(Plane::Kubeconfig(it)) => reads("plane kubeconfig", it.output.format),
            Self::Gather(it) => works("gather", it.output.format),
            Self::Certs(Certs::Check { output, .. }) => reads("certs check", output.format),
            Self::Certs(Certs::Renew { output, .. }) => writes_assets("certs renew", output.format),
            Self::Certs(Certs::RotateCa(it)) => writes_assets("certs rotate-ca", it.output.format).dry_run(it.dry_run),
            Self::Config(Config::Repositories { output: ListFormat::Json }) => {
                reads("config repositories", Format::Json)
            }
            Self::Version { output: VersionFormat::Json } => reads("version", Format::Json),
            Self::Alpha(_) => Usage { writes_assets: true, ..Usage::default() },
            Self::Generate(_)
            | Self::Describe(_)
            | Self::Config(_)
            | Self::Convert(_)
            | Self::Completion { .. }
            | Self::Version { .. }
            | Self::OfPlatform(_)
            | Self::KeepPlane { .. }
            | Self::Plugin(_) => Usage::default(),
        }
    }
}
