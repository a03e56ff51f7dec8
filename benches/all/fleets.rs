//! How time, requests, watches and memory grow with the work.

use std::path::Path;

use ctl::capi::Contract;

use crate::{
    measure::{Cost, compare, cost},
    support::{
        needs,
        provider::{DESTROY, PROVISION, Provider, Scene, write_machine},
        workspace::Workspace,
    },
};

/// The scripted provider looks at all of a namespace after each change, and would be the limit with more.
const IN_ONE_NAMESPACE: usize = 100;

async fn measure(scene: &Scene, program: &Path, work: &str, arguments: &str) -> (Cost, usize) {
    drop((scene.proxy.take_writes(), scene.proxy.take_most_watches()));
    let cost = cost(&scene.workspace, program, arguments).await;
    let Cost { seconds, cpu_seconds, megabytes } = cost;
    let (requests, watches) = (scene.proxy.calls().len(), scene.proxy.take_most_watches());
    println!(
        "{work:40} {seconds:6.2} s, {cpu_seconds:5.2} s of CPU, {megabytes:3.0} MB, {requests} requests, {watches} watches"
    );
    (cost, requests)
}

/// What `provision` and `destroy` cost. Without a `program`, with this build.
async fn fleet(name: &str, count: usize, program: Option<&Path>) -> [Cost; 2] {
    let scene = Scene::new(Contract::V1beta2, &format!("{name}-{count}-0")).await;
    let namespace = |at: usize| format!("{name}-{count}-{}", at / IN_ONE_NAMESPACE);
    let further = (IN_ONE_NAMESPACE..count).step_by(IN_ONE_NAMESPACE);
    let _providers = Vec::from_iter(further.map(|at| Provider::start(&scene.client, scene.contract, &namespace(at))));
    let config = scene.workspace.read("install-config.yaml").replace("[capi]", "[../capi]");
    for at in 0..count {
        let own = config.replace(&scene.namespace, &namespace(at)).replace("demo", &format!("c{at:03}"));
        scene.workspace.write(&format!("fleet/{at:03}.yaml"), own);
    }
    let program = program.unwrap_or(&scene.workspace.binary);
    let title = |verb| format!("{verb} of {count} clusters, {name}");
    let (provision, requests) =
        measure(&scene, program, &title("provision"), "provision -f fleet --wait machines").await;
    compare("its requests for each cluster, against the target", requests as f64 / count as f64, 35.0, "", 1.0);
    compare("its CPU time for each, against the target", provision.cpu_seconds * 1e3 / count as f64, 12.0, "ms", 1.0);
    let (destroy, _) = measure(&scene, program, &title("destroy"), "destroy -f fleet --yes").await;
    [provision, destroy]
}

pub async fn of_a_hundred() {
    let [_, destroy_of_ten] = fleet("now", 10, None).await;
    let [provision, destroy] = fleet("now", 100, None).await;
    compare("CPU of destroy, 100 clusters against 10", destroy.cpu_seconds, destroy_of_ten.cpu_seconds, "s", 11.0);
    if let Some(released) = needs::for_benchmark("CTL_RELEASED_BIN") {
        let [earlier, _] = fleet("released", 100, Some(&released.join("ctl"))).await;
        compare("provision of 100 clusters, against the released ctl", provision.seconds, earlier.seconds, "s", 0.6);
    }
}

pub async fn of_a_thousand() {
    let (hundred, thousand) = (fleet("now", 100, None).await, fleet("now", 1000, None).await);
    for (verb, (few, many)) in ["provision", "destroy"].iter().zip(hundred.iter().zip(thousand)) {
        compare(&format!("{verb} of 1,000 clusters, against 100"), many.seconds, few.seconds, "s", 11.0);
        compare("its CPU time", many.cpu_seconds, few.cpu_seconds, "s", 11.0);
        compare("its memory, against the target", many.megabytes, 150.0, "MB", 1.0);
    }
}

pub async fn many_machines() {
    for count in [100, 1000] {
        let scene = Scene::new(Contract::V1beta2, &format!("machines-{count}")).await;
        (1..count).for_each(|at| write_machine(&scene.workspace, scene.contract, &format!("master-{at}"), "master"));
        for (verb, command) in [("provision", PROVISION), ("destroy", DESTROY)] {
            measure(&scene, &scene.workspace.binary, &format!("{verb} of {count} Machines"), command).await;
        }
    }
}

/// The clusters of `examples/fleet`, each on three bases, without the presets, whose charts would be downloaded.
pub async fn validation() {
    if needs::for_benchmark("CTL_TEST_DATA").is_none() {
        return;
    }
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/fleet");
    let mut costs = Vec::new();
    for count in [100, 1000] {
        let mut workspace = Workspace::new();
        workspace.know_clouds(&[]);
        for file in ["base/common.yaml", "base/aws.yaml", "base/staging.yaml", "addons/settings.yaml"] {
            let text = std::fs::read_to_string(example.join(file)).unwrap();
            workspace.write(file, text.split("addons:\n  - {preset").next().unwrap());
        }
        let text = std::fs::read_to_string(example.join("fleet/staging/eu.yaml")).unwrap();
        for at in 0..count {
            workspace.write(&format!("fleet/staging/{at}.yaml"), text.replace("staging-eu", &format!("c{at}")));
        }
        costs.push(cost(&workspace, &workspace.binary, "validate -f fleet --recursive").await);
    }
    compare("validate of 1,000 clusters, against 100", costs[1].seconds, costs[0].seconds, "s", 11.0);
    compare("its memory, against the target", costs[1].megabytes, 150.0, "MB", 1.0);
}
