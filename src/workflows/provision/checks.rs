//! What is checked before a change that touches machines. Each refusal has its remedy, and each check can be skipped.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{
    addons::RenderedAddons,
    capi::Machine,
    cluster::{LiveCluster, change::PoolChange, flags, rollout, status},
    config::removals::Removals,
    controlplane::ControlPlane,
    exit::Exit,
    health::Health,
    manifest::Object,
    render::kubeadm_images,
    version::Version,
    workload::disruption::Disruption,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Check {
    /// The API, etcd and the machines are healthy, or the edit mends them
    Health,
    /// No flag or feature gate has been removed from the version
    Flags,
    /// No client still uses an API that the version removes
    Apis,
    /// No disruption budget would block a drain for ever
    Budgets,
    /// No add-on has an object of an API that the version removes
    Addons,
    /// The backup that `backup` in the file asks for
    Backup,
}

type Series = (u64, u64);

#[derive(Default)]
pub struct Refusals(Vec<(Check, String)>);

impl Refusals {
    pub fn add(&mut self, check: Check, problems: impl IntoIterator<Item = String>) {
        self.0.extend(problems.into_iter().map(|problem| (check, problem)));
    }

    /// `reached` is the version that an upgrade over several minors has got to.
    pub fn into_result(self, reached: Option<Version>) -> Result<()> {
        let name = |check: &Check| format!("{check:?}").to_lowercase();
        let names = BTreeSet::from_iter(self.0.iter().map(|(check, _)| name(check)));
        let problems = Vec::from_iter(self.0.iter().map(|(check, problem)| format!("{}: {problem}", name(check))));
        let flag = format!("--skip-check {}", Vec::from_iter(names).join(","));
        let outcome = match reached {
            Some(version) => format!("the upgrade stopped at {version}"),
            None => "the cluster was not changed".into(),
        };
        Exit::Invalid.fail_if_any(&format!("{outcome}; mend these, or go on at your own risk with {flag}"), &problems)
    }
}

pub fn may_mend_control_plane(changes: &[PoolChange]) -> bool {
    changes.iter().any(|it| it.is_of_control_plane() && it.replaced > 0 && it.to_version.is_none())
}

/// An edit may mend the machines that it replaces or removes. A new version mends only one that never had a node.
pub async fn health(
    live: &LiveCluster,
    control_plane: Option<&dyn ControlPlane>,
    changes: &[PoolChange],
) -> Vec<String> {
    let may_mend = |change: &&PoolChange| change.to_version.is_none();
    let mends_control_plane = may_mend_control_plane(changes);
    let mut problems = Vec::new();
    if !mends_control_plane {
        let api = status::in_time(status::Part::Api, status::api(live));
        let etcd = status::in_time(status::Part::Etcd, status::etcd(live, control_plane));
        problems = status::Status::new(<[_; 2]>::from(tokio::join!(api, etcd))).reasons();
    }
    let nodes = live.nodes().await;
    for machine in live.machines() {
        let takes_it = |change: &PoolChange| {
            change.leaving.contains(machine) && (may_mend(&change) || Machine::of(machine).node().is_none())
        };
        // An earlier run may have made it a moment ago, in a rollout that this edit redirects.
        let is_outdated = Machine::of(machine).node().is_none() && rollout::is_outdated(machine, &live.seen);
        if let Health::Broken(problem) = status::machine_health(machine, nodes)
            && !changes.iter().any(takes_it)
            && !is_outdated
        {
            problems.push(format!("{problem}; `ctl machine replace {}` replaces it", machine.name()));
        }
    }
    if let Err(reason) = nodes
        && problems.is_empty()
        && !mends_control_plane
    {
        problems.push(format!("cannot look at the nodes: {reason}"));
    }
    problems
}

/// kubeadm then gives etcd `--feature-gates`, with which an older one does not start.
fn old_etcd(object: &Object, version: Series) -> Option<String> {
    let tag = kubeadm_images::etcd_tag(object)?;
    (version >= (1, 36) && rollout::series(tag)? < (3, 6)).then(|| {
format!("etcd {tag} does not take the flags that kubeadm gives it since v1.36; remove `etcd.local.imageTag` from {}, or name etcd 3.6", object.id())
})
}

pub fn flags<'a>(objects: impl Iterator<Item = &'a Object>, version: Series) -> Result<Vec<String>> {
    let removals = Removals::up_to(version)?;
    let objects = Vec::from_iter(objects);
    let mut problems = BTreeSet::from_iter(objects.iter().filter_map(|object| old_etcd(object, version)));
    for flags::Flag { program, name, value } in objects.into_iter().flat_map(flags::given_by) {
        let owner = program.name();
        if let Some(since) = removals.of_flag(program, &name) {
            problems.insert(format!(
                "{owner} has no flag --{name} since {since}; remove it from `extraArgs` or the template"
            ));
        }
        let gates = if name == "feature-gates" { value.as_str() } else { "" }.split(',');
        for gate in gates.filter_map(|setting| Some(setting.split_once('=')?.0.trim())) {
            if let Some(since) = removals.of_feature_gate(gate) {
                problems.insert(format!(
                    "{owner} has no feature gate {gate} since {since}; remove it from --feature-gates"
                ));
            }
        }
    }
    Ok(problems.into_iter().collect())
}

/// From the API server's metrics, which list each deprecated API that it has been asked for since it started.
fn removed_apis_in(metrics: &str, version: Series) -> BTreeSet<String> {
    let problem = |line: &str| {
        let (labels, _) = line.strip_prefix("apiserver_requested_deprecated_apis{")?.split_once('}')?;
        let label = |name| {
            labels.split(',').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.trim_matches('"')))
        };
        let removed = label("removed_release").filter(|it| rollout::series(it).is_some_and(|it| it <= version))?;
        let api = format!("{}/{} {}", label("group")?, label("version")?, label("resource")?);
        Some(format!(
            "a client still asks for {}, which v{removed} removes; find it by the annotation k8s.io/deprecated in the \
             audit log, and move it to a newer API",
            api.trim_start_matches('/')
        ))
    };
    metrics.lines().filter_map(problem).collect()
}

pub async fn apis(live: &LiveCluster, version: Series) -> Vec<String> {
    let unseen = |reason: &str| vec![format!("cannot tell which APIs are in use: {reason}")];
    match live.workload().await {
        Err(reason) => unseen(reason),
        Ok(workload) => match workload.client.text("/metrics").await {
            Ok(metrics) => removed_apis_in(&metrics, version).into_iter().collect(),

            Err(error) => unseen(&error.to_string()),
        },
    }
}

pub fn budgets(nodes: &[Disruption]) -> Vec<String> {
    let blocks = nodes.iter().flat_map(|node| node.blocked_for_ever.iter().map(move |budget| (node, budget)));
    let problem = |(node, budget): (&Disruption, _)| {
        format!(
            "{budget} would block the drain of node {} for ever; add replicas or room, or loosen the budget",
            node.node
        )
    };
    blocks.map(problem).collect()
}

/// Helm has already refused a chart whose `kubeVersion` does not fit.
pub fn addons(addons: &RenderedAddons<'_>, version: Series) -> Result<Vec<String>> {
    let removals = Removals::up_to(version)?;
    let problems = addons.objects_for_cluster().filter_map(|(addon, object)| {
        let since = removals.of_api(object)?;
        Some(format!(
            "add-on {}: {} is of {}, which is gone since {since}; upgrade the add-on",
            addon.name,
            object.id(),
            object.api_version()
        ))
    });
    Ok(problems.collect())
}

#[cfg(test)]
#[test]
fn only_an_api_that_the_version_removes_is_a_problem() {
    let line = |release| {
        format!(
            r#"apiserver_requested_deprecated_apis{{group="a.k8s.io",removed_release="{release}",resource="things",subresource="",version="v1beta1"}} 1"#
        )
    };
    let found = removed_apis_in(&["1.34", "1.35", ""].map(line).join("\n"), (1, 34));
    assert_eq!(found.len(), 1);
    assert!(found.first().unwrap().starts_with("a client still asks for a.k8s.io/v1beta1 things, which v1.34 removes"));
}

#[cfg(test)]
#[test]
fn a_removed_flag_or_gate_is_found_in_either_contract_and_only_from_its_version_on() {
    let objects = crate::manifest::parse(
        "{apiVersion: a/v1beta2, kind: KubeadmControlPlane, metadata: {name: a}, spec: {kubeadmConfigSpec: {clusterConfiguration:
           {apiServer: {extraArgs: [{name: cloud-provider, value: external}]}, controllerManager: {extraArgs: [{name: cloud-provider, value: external}]}}}}}
---
{apiVersion: a/v1beta1, kind: KubeadmConfigTemplate, metadata: {name: a}, spec: {template: {spec: {joinConfiguration:
   {nodeRegistration: {kubeletExtraArgs: {feature-gates: 'A=true, PodDisruptionConditions=true'}}}}}}}",
    )
    .unwrap();
    let found = [32, 33, 34].map(|minor| flags(objects.iter(), (1, minor)).unwrap());
    assert_eq!(found.each_ref().map(Vec::len), [0, 1, 2]);
    assert!(found[2][0].starts_with("kube-apiserver has no flag --cloud-provider since v1.33"));
    assert!(found[2][1].starts_with("kubelet has no feature gate PodDisruptionConditions since v1.34"));
}

#[cfg(test)]
#[test]
fn a_pinned_etcd_that_kubeadm_cannot_start_is_refused() {
    let count = |tag: &str, minor| {
        let mut object = Object::new("a/v1beta2", "KubeadmControlPlane", "", "a");
        object.set(&["spec", "kubeadmConfigSpec", "clusterConfiguration", "etcd", "local", "imageTag"], tag);
        flags([&object].into_iter(), (1, minor)).unwrap().len()
    };
    assert_eq!([count("3.5.16-0", 35), count("3.5.16-0", 36), count("v3.6.5", 36), count("own", 36)], [0, 1, 0, 0]);
}
