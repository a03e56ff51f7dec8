//! The plan as a function of what was found.

use super::*;
use crate::{
    management::{NamespaceSource, PlaneKind, PlaneSelection, assets::Assets},
    repository::Connectivity,
};

fn management(kind: PlaneKind, folder: &tempfile::TempDir) -> Management {
    let selection = PlaneSelection {
        cluster: capi::cluster_id("team", "demo"),
        namespace_source: NamespaceSource::Flag,
        platform: "aws".into(),
        kind,
        assets: Assets::inspect(folder.path()).unwrap().into(),
        config: None,
        controller_dir: None,
    };
    Management::absent(&selection).unwrap()
}

async fn with_nothing_found(management: &Management) -> Destroy<'_> {
    let deletes = CloudDeletions { load_balancers: true, volumes: true };
    Destroy::prepare(management, deletes, Fleet::No, Connectivity::Offline.into()).await.unwrap()
}

fn found(what: &str) -> Deletion {
    Deletion::described(what, "a test")
}

fn stages(destroy: &Destroy<'_>) -> Vec<String> {
    destroy.plan().steps().map(|step| step.stage.clone()).collect()
}

#[tokio::test]
async fn with_nothing_found_only_an_embedded_planes_directory_is_cleared() {
    let folder = tempfile::tempdir().unwrap();
    assert!(stages(&with_nothing_found(&management(PlaneKind::Cluster, &folder)).await).is_empty());

    let embedded = management(PlaneKind::Embedded, &folder);
    let destroy = with_nothing_found(&embedded).await;
    assert_eq!(stages(&destroy), [CLEAN_UP]);
    assert_eq!(destroy.plan().deletions(), []);
}

#[tokio::test]
async fn what_is_in_the_cloud_goes_before_the_cluster_and_the_record_and_the_keys_go_last() {
    let folder = tempfile::tempdir().unwrap();
    let management = management(PlaneKind::Embedded, &folder);
    let mut destroy = with_nothing_found(&management).await;
    let scope = &mut destroy.scope;
    scope.host = vec![found("keys")];
    scope.record = Some(found("record"));
    scope.namespace = Some(found("namespace"));
    scope.objects = vec![found("credentials")];
    scope.shared = vec![found("shared")];
    scope.cluster = vec![found("cluster")];
    scope.volumes = vec![found("volume")];
    scope.load_balancers = Some(vec![found("service")]);

    let plan = destroy.plan();

    let order = Vec::from_iter(plan.deletions().into_iter().map(|deletion| deletion.description));
    assert_eq!(order, ["service", "volume", "cluster", "credentials", "shared", "record", "namespace", "keys"]);
    for (earlier, step) in plan.steps().enumerate().skip(1) {
        assert_eq!(step.after, [crate::plan::StepId(earlier)], "{} must wait for the step before it", step.name);
    }
}

#[tokio::test]
async fn load_balancers_that_are_kept_have_no_step_in_the_cluster() {
    let folder = tempfile::tempdir().unwrap();
    let management = management(PlaneKind::Cluster, &folder);
    let mut destroy = with_nothing_found(&management).await;
    destroy.scope.cluster = vec![found("cluster")];
    assert!(destroy.plan().steps().all(|step| step.target == Target::Management));

    destroy.scope.load_balancers = Some(Vec::new());
    assert_eq!(destroy.plan().steps().next().unwrap().target, Target::Workload);
}
