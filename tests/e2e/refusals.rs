//! What a cloud refuses for good, told by a platform's data file that the user has written.

use ctl::capi::Contract;

use crate::support::provider::{Cloud, PROVISION, Scene};

const FILE: &str = ".config/ctl/platforms/fake.yaml";

#[tokio::test]
async fn a_known_error_ends_the_wait_in_the_providers_words_and_one_that_is_mended_does_not() {
    let scene = Scene::new(Contract::V1beta2, "refusals").await;
    let workspace = &scene.workspace;
    workspace.write(FILE, "errors: [{says: no quota, remedy: raise `platform.fake.quota`, sais: typo}]");
    workspace.run(PROVISION).await.expect(3, "fake.yaml: errors[0].sais: unknown field");

    workspace.write(FILE, "errors: [{says: no quota, remedy: raise `platform.fake.quota`}]");
    scene.provider.direct(|script| script.machines = Cloud::Stalls);
    let refused = workspace.run(PROVISION).await;
    refused.expect(5, "(QuotaPending: no quota yet)\nTo mend it, raise `platform.fake.quota`.");

    let mut run = workspace.spawn(PROVISION);
    run.until_it_says("no quota yet").await;
    scene.provider.direct(|script| script.machines = Cloud::Works);
    run.finish().await.expect(0, "");
}
