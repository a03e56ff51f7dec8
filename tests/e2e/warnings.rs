//! What the API server and a comparison have to say, without burying the result.

use ctl::capi::Contract;
use serde_json::json;

use crate::support::{
    management::Management,
    provider::{self, DESTROY, PROVISION, Provider},
};

#[tokio::test]
async fn a_run_waits_for_new_crds_and_names_each_deprecated_version_once() {
    let Management { workspace, client, proxy, server: _server } = Management::start("warnings").await;
    let mut crds = provider::crds(Contract::V1beta1);
    crds.iter_mut().for_each(|crd| crd.value_mut()["spec"]["versions"][0]["deprecated"] = json!(true));
    client.converge_all(&crds).await.unwrap();
    let _provider = Provider::start(&client, Contract::V1beta1, "default");
    provider::write_cluster(&workspace, Contract::V1beta1);
    provider::configure(&workspace, "default", "");

    let pending =
        async |code| workspace.run(&format!("{PROVISION} --diff --exit-code -o json")).await.expect(code, "").json();
    assert_eq!(pending(10).await["pendingChanges"], true);
    // As a server answers until it has established a group's CRDs.
    proxy.hide_once("/apis/infrastructure.cluster.x-k8s.io/v1beta1");
    let said = workspace.ok(PROVISION).await.stderr;
    assert_eq!(said.matches("is deprecated").count(), 2, "{said}");
    assert_eq!(pending(0).await["pendingChanges"], false);
    for command in ["get clusters", "describe cluster demo", DESTROY] {
        let said = workspace.ok(command).await.stderr;
        assert!(!said.contains("is deprecated"), "{said}");
    }
}
