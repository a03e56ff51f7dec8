//! Kustomizations among the manifests, built by the real kubectl.

use ctl::{capi::Contract, k8s::Query};

use crate::support::{
    names,
    provider::{PROVISION, Scene},
    server::programs,
};

#[tokio::test]
async fn a_kustomization_is_built_for_the_cluster_and_for_an_add_on() {
    let mut scene = Scene::new(Contract::V1beta2, "kustomize").await;
    scene.workspace.link(&programs().kubectl().unwrap());
    scene.workspace.set("KUBEBUILDER_ASSETS", scene.workspace.path("bin").display());
    let workspace = &scene.workspace;
    workspace.write(
        "capi/kustomization.yaml",
        "{resources: [kubeconfig.json, cluster.yaml, master-0.yaml], commonAnnotations: {built: 'yes'}}",
    );
    workspace.write(
        "base/kustomization.yaml",
        "configMapGenerator: [{name: settings, options: {disableNameSuffixHash: true}}]",
    );
    workspace.write("overlay/kustomization.yml", "{resources: [../base], namePrefix: site-}");
    scene.supply_kubeconfig();
    scene.configure("addons: [{name: a, target: management, manifests: [overlay/kustomization.yml]}]");
    workspace.ok(&format!("{PROVISION} --offline")).await;
    assert_eq!(scene.get("Cluster", "demo").await.unwrap().annotation("built"), Some("yes"));
    assert!(
        names(&scene.client, Query::all("", "ConfigMap").within("kustomize")).await.contains(&"site-settings".into())
    );

    workspace.write("base/kustomization.yaml", "resources: [absent.yaml]");
    let run = workspace.run("validate -f install-config.yaml --offline").await;
    run.expect(3, "cannot build the kustomization in").expect(3, "absent.yaml");
}
