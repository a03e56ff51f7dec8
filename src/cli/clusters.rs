//! The flags of the commands on clusters.

use std::path::PathBuf;

use clap::{ArgAction, Args, Subcommand};

use super::{
    Approval, ClusterSelector, Location, Output, Overrides, PlaneOfCluster, Preview, StateFlags, parse_cluster_name,
    parse_namespace,
};
use crate::{
    config::install::ssh::Host,
    operation::fleet::{Files, FleetFlags, FleetSelector, Rollout},
    workflows::{
        provision::{Check, Goal},
        rollout::Action,
    },
};

const FILE_OR_FLEET: &str = "The install-config, or - for standard input. Several, or a folder of them, make a fleet";

#[derive(Args, Clone, Copy, Default)]
pub struct HostKeys {
    /// On platform ssh, trust a host whose key is not known yet. A changed key is always refused
    #[arg(long, global = true)]
    pub accept_new_host_keys: bool,
}

#[derive(Args)]
#[command(mut_arg("file", |file| file.required(true).help(FILE_OR_FLEET)))]
pub struct Provision {
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub rollout: Rollout,
    #[command(flatten)]
    pub overrides: Overrides,
    /// How far to go
    #[arg(long, value_name = "GOAL", default_value = "api")]
    pub wait: Goal,
    /// Change nothing, and try the version, its flags and the add-ons on a throwaway copy of the cluster's etcd
    #[arg(long)]
    pub rehearse: bool,
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    pub host_keys: HostKeys,
    #[command(flatten)]
    pub approval: Approval,
    #[command(flatten)]
    pub preview: Preview,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Checks {
    /// Go on without this check before a change to machines. Repeat it, or list several with commas
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    pub skip_check: Vec<Check>,
}

#[derive(Subcommand)]
pub enum Machine {
    /// Replace one machine. Where there is room, its successor is Ready before it is drained
    #[command(after_help = "Example:\n  ctl machine replace demo-general-x7k2p -f install-config.yaml")]
    Replace(ReplaceMachine),
    /// On platform ssh, drain one host at a time, run a command on it as root, and wait until its node is back
    #[command(
        after_help = "Examples:\n  ctl machine run -f install-config.yaml -- reboot\n  ctl machine run -f install-config.yaml --pool worker -- sh -c 'apt-get update && apt-get -y upgrade'"
    )]
    Run(RunOnMachines),
}

#[derive(Args)]
pub struct RunOnMachines {
    #[command(flatten)]
    pub cluster: ClusterSelector,
    /// Only on the hosts of this pool, or of control-plane. Repeat it for several
    #[arg(long, value_name = "POOL", value_delimiter = ',')]
    pub pool: Vec<String>,
    /// Only on the host of this Machine or node. Repeat it for several
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub machine: Vec<String>,
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    pub host_keys: HostKeys,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
    /// The program and its arguments. No shell reads them
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

#[derive(Args)]
pub struct ReplaceMachine {
    /// The name of the Machine, or of its node
    pub name: String,
    /// The cluster's install-config
    #[arg(short, long, value_name = "FILE")]
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
    #[command(flatten)]
    pub location: Location,
    /// How far the new machine must come
    #[arg(long, value_name = "GOAL", default_value = "nodes")]
    pub wait: Goal,
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    pub host_keys: HostKeys,
    #[command(flatten)]
    pub approval: Approval,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Validate {
    #[arg(short, long, value_name = "FILE", required = true, help = FILE_OR_FLEET)]
    pub file: Vec<PathBuf>,
    #[command(flatten)]
    pub fleet: FleetFlags,
    #[command(flatten)]
    pub overrides: Overrides,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Destroy {
    #[command(subcommand)]
    pub part: Option<Part>,
    /// The cluster's install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet
    #[arg(short, long, global = true, value_name = "FILE")]
    pub file: Vec<PathBuf>,
    #[command(flatten)]
    pub fleet: FleetFlags,
    /// The cluster's namespace [default: from the file, the directory or the kubeconfig]
    #[arg(short, long, global = true, value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub namespace: Option<String>,
    #[command(flatten)]
    pub location: Location,
    #[command(flatten)]
    pub approval: Approval,
    /// Leave the cluster's LoadBalancer Services alone, and so perhaps their load balancers in the cloud
    #[arg(long, global = true)]
    pub keep_load_balancers: bool,
    /// Also delete the volumes that the cluster has provisioned in the cloud, and all data on them
    #[arg(long, global = true)]
    pub delete_volumes: bool,
    /// On platform ssh, leave a host that cannot be reached as it is
    #[arg(long, global = true)]
    pub skip_unreachable_hosts: bool,
    #[command(flatten)]
    pub host_keys: HostKeys,
    /// Print the plan and change nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Subcommand)]
pub enum Part {
    /// Remove the whole cluster. This is the default
    #[command(after_help = "Example:\n  ctl destroy cluster demo -n team-a --yes")]
    Cluster {
        /// The cluster's name. It may be left out with -f or --dir
        #[arg(value_parser = parse_cluster_name)]
        name: Option<String>,
    },
    /// Remove only the Machine NAME-bootstrap and its Secret
    #[command(after_help = "Example:\n  ctl destroy bootstrap --dir clusters/demo")]
    Bootstrap {
        /// The cluster's name. It may be left out with -f or --dir
        #[arg(value_parser = parse_cluster_name)]
        name: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum Get {
    /// List the management cluster's clusters, and those of the embedded planes under clusters/
    #[command(after_help = "Example:\n  ctl get clusters -A")]
    Clusters(Clusters),
    /// List the providers in the management cluster's inventory
    #[command(after_help = "Example:\n  ctl get providers -o json")]
    Providers(InstalledProviders),
    /// List a cluster's add-ons, with their health and drift
    #[command(after_help = "Example:\n  ctl get addons demo")]
    Addons(Addons),
    /// Print a cluster's admin kubeconfig, or issue one for a colleague
    #[command(
        after_help = "Examples:\n  ctl get kubeconfig demo > demo.kubeconfig\n  ctl get kubeconfig demo --merge --ttl 8h\n  ctl get kubeconfig demo --ttl 8h --user ada --group developers"
    )]
    Kubeconfig(Kubeconfig),
    /// Print the `kubeadm join` command for a hosted control plane, with a new token
    #[command(after_help = "Example:\n  ctl get join-command demo --ttl 1h")]
    JoinCommand(JoinCommand),
}

#[derive(Args)]
pub struct InstalledProviders {
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Addons {
    #[command(flatten)]
    pub clusters: FleetSelector,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Hibernation {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct RotateCa {
    #[command(flatten)]
    pub cluster: ClusterSelector,
    /// Stop trusting the old CA, once every node has the new one
    #[arg(long)]
    pub finish: bool,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct JoinCommand {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// How long the token is valid
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = crate::config::parse_duration)]
    pub ttl: std::time::Duration,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Clusters {
    #[command(flatten)]
    pub namespace: Namespace,
    /// Look in every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    pub all_namespaces: bool,
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Gather {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// The archive [default: gather.tar.gz in the asset directory, or else NAME-gather.tar.gz]
    #[arg(long, value_name = "FILE")]
    pub write_to: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

fn parse_subject(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty() && text.len() <= 256 && text.trim() == text && !text.contains(char::is_control);
    is_plain.then(|| text.into()).ok_or("give a name of at most 256 bytes, with no space at either end")
}

#[derive(Args)]
#[command(mut_arg("name", |name| name.required_unless_present_any(["file", "dir", "state"])))]
pub struct Kubeconfig {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// Add it to your own kubeconfig, as a context of this name [default: the cluster's], and print nothing
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true)]
    pub merge: Option<Option<String>>,
    /// Issue new credentials that last this long, as in 8h
    #[arg(long, value_name = "DURATION", value_parser = crate::config::parse_duration)]
    pub ttl: Option<std::time::Duration>,
    /// With --ttl, issue them for this user, who then has only the rights that RBAC gives [default: an administrator]
    #[arg(long, value_name = "NAME", requires = "ttl", value_parser = parse_subject)]
    pub user: Option<String>,
    /// A group of that user. May be repeated
    #[arg(long, value_name = "NAME", requires = "user", value_parser = parse_subject)]
    pub group: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Namespace {
    /// The namespace [default: that of the kubeconfig's context]
    #[arg(id = "namespace", short = 'n', long = "namespace", value_name = "NAMESPACE", value_parser = parse_namespace)]
    pub name: Option<String>,
}

#[derive(Subcommand)]
pub enum Describe {
    /// Show a cluster's objects as a tree, with their conditions
    #[command(after_help = "Example:\n  ctl describe cluster demo --show-conditions all --watch")]
    Cluster(Box<DescribeCluster>),
    /// Show the members of the datastores that ctl has deployed, and the size of each tenant
    #[command(after_help = "Example:\n  ctl describe datastore")]
    Datastore {
        /// The datastore's name [default: all]
        #[arg(value_parser = crate::config::install::hosted::Location::named)]
        name: Option<crate::config::install::hosted::Location>,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Args)]
pub struct DescribeCluster {
    #[command(flatten)]
    pub clusters: FleetSelector,
    /// List every condition of: all, a Kind, or a Kind/name. A + after one lists only those that block
    #[arg(long, value_name = "OBJECTS", value_delimiter = ',')]
    pub show_conditions: Vec<String>,
    /// Show MachineSets
    #[arg(long)]
    pub show_machinesets: bool,
    /// Show ClusterResourceSets
    #[arg(long)]
    pub show_resourcesets: bool,
    /// Show infrastructure and bootstrap templates
    #[arg(long)]
    pub show_templates: bool,
    /// Show each Machine's infrastructure and bootstrap objects, even where they add nothing
    #[arg(long)]
    pub echo: bool,
    /// Fold Machines in the same state into one row
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_value_t = true, default_missing_value = "true")]
    pub grouping: bool,
    /// Use colour [default: on a terminal]
    #[arg(short, long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub color: Option<bool>,
    /// Accepted for clusterctl's sake
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub v1beta2: Option<bool>,
    /// Print the tree again whenever it changes. With -o json, one line each time
    #[arg(short, long)]
    pub watch: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Move {
    /// Take the cluster from the embedded plane of this asset directory
    #[arg(long, value_name = "DIR", conflicts_with_all = ["kubeconfig", "from_directory"])]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub state: StateFlags,
    /// Move only this cluster, and copy what it shares with others
    #[arg(long, value_name = "NAME", value_parser = parse_cluster_name, conflicts_with = "from_directory")]
    pub cluster: Option<String>,
    /// The target's kubeconfig
    #[arg(long, value_name = "FILE", required_unless_present_any = ["to_plane", "to_directory", "from_directory", "dry_run", "abort"])]
    pub to_kubeconfig: Option<PathBuf>,
    /// The context to use in it
    #[arg(long, value_name = "NAME")]
    pub to_kubeconfig_context: Option<String>,
    /// An isolated plane as the target, on the cluster of --to-kubeconfig or else on the same one
    #[arg(long, value_name = "NAME", conflicts_with = "to_directory", value_parser = super::parse_plane_name)]
    pub to_plane: Option<String>,
    #[command(flatten)]
    pub namespace: Namespace,
    /// Write the objects to this directory, and leave the source as it is
    #[arg(long, value_name = "DIR", conflicts_with_all = ["to_kubeconfig", "from_directory"])]
    pub to_directory: Option<PathBuf>,
    /// Create the objects of this directory in the target
    #[arg(long, value_name = "DIR", conflicts_with = "kubeconfig")]
    pub from_directory: Option<PathBuf>,
    /// Undo an unfinished move: resume the source, and delete the copies from the target if one is given
    #[arg(long, conflicts_with_all = ["to_directory", "from_directory"])]
    pub abort: bool,
    /// Which of the API server's warnings to hide: those about finalizers, all or none
    #[arg(long, value_name = "WHICH", value_parser = ["default", "all", "none"], default_value = "default")]
    pub hide_api_warnings: String,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Adopt {
    /// The cluster's name
    #[arg(value_parser = parse_cluster_name)]
    pub name: String,
    #[command(flatten)]
    pub namespace: Namespace,
    /// Take over a cluster that kubeadm or Kubespray made on these hosts, each as [USER@]HOST[:PORT]. Name all of them
    #[arg(long, value_name = "HOST", num_args = 1.., value_delimiter = ',')]
    pub ssh: Vec<Host>,
    /// The environment variable that holds the password for sudo on the hosts
    #[arg(long, value_name = "NAME", requires = "ssh")]
    pub sudo_password_env: Option<String>,
    #[command(flatten)]
    pub host_keys: HostKeys,
    #[command(flatten)]
    pub location: Location,
    /// The folder for the install-config and its manifests [default: NAME]
    #[arg(long, value_name = "DIR")]
    pub write_to: Option<PathBuf>,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Subcommand)]
pub enum Alpha {
    /// Restart, pause or resume the rollout of MachineDeployments and KubeadmControlPlanes
    #[command(after_help = "Example:\n  ctl alpha rollout restart machinedeployment/demo-worker")]
    Rollout {
        /// What to do
        action: Action,
        /// Each as KIND/NAME
        #[arg(required = true)]
        objects: Vec<String>,
        #[command(flatten)]
        plane_of: PlaneOfCluster,
        #[command(flatten)]
        namespace: Namespace,
    },
}
