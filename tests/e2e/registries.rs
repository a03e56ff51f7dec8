//! Logins and faults of a registry. A stand-in for a cloud's token service is in front of the real one.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use hyper::{Request, Response, body::Bytes};
use serde_json::json;

use crate::support::{
    http::{self, Body, respond},
    management::write_small_providers,
    registry::{PASSWORD, Registry, USER, host_architecture},
    workspace::Workspace,
};

async fn answer(request: Request<Bytes>, port: u16, real: String, count: usize) -> Response<Body> {
    let path = request.uri().path();
    if count.is_multiple_of(3) {
        return respond(503, "busy");
    }
    if path == "/token" {
        let form = String::from_utf8_lossy(request.body());
        let is_right = ["grant_type=refresh_token", "refresh_token=identity-4711", "service=front", "%3Apull"]
            .iter()
            .all(|part| form.contains(part));
        return if is_right { respond(200, r#"{"access_token": "access-4712"}"#) } else { respond(401, "") };
    }
    if request.headers().get("authorization").is_none_or(|value| value != "Bearer access-4712") {
        let (mut refusal, challenge) =
            (respond(401, ""), format!(r#"Bearer realm="http://127.0.0.1:{port}/token",service="front""#));
        refusal.headers_mut().insert("www-authenticate", challenge.parse().unwrap());
        return refusal;
    }
    let onward = reqwest::Client::builder().no_proxy().build().unwrap().get(format!("http://{real}{path}"));
    let accepted = request.headers().get("accept").map_or("*/*", |value| value.to_str().unwrap());
    let answer = onward.header("accept", accepted).basic_auth(USER, Some(PASSWORD)).send().await.unwrap();
    respond(answer.status().as_u16(), answer.bytes().await.unwrap())
}

#[tokio::test]
async fn an_identity_token_is_exchanged_and_a_busy_registry_is_asked_again() {
    let (mut workspace, registry, (listener, port)) = (Workspace::new(), Registry::start().await, http::listen().await);
    let (real, count) = (registry.address.clone(), Arc::new(AtomicUsize::new(0)));
    http::serve(listener, None, move |request| {
        answer(request, port, real.clone(), count.fetch_add(1, Ordering::Relaxed))
    });
    write_small_providers(&workspace);
    workspace.ok("bundle create -b - -c - --cert-manager builtin --output b.yaml").await;
    let mut bundle: serde_json::Value = ctl::yaml::from_str(&workspace.read("b.yaml")).unwrap();
    bundle["providers"][0]["images"] = json!([format!("127.0.0.1:{port}/core:1")]);
    workspace.write("b.yaml", bundle.to_string());
    registry.push("core:1", &[(host_architecture(), b"a program")]).await;

    let (export, host) = ("bundle export b.yaml --images --output b.tar -v", format!("127.0.0.1:{port}"));
    workspace.write(".docker/config.json", json!({"auths": {&host: {"identitytoken": "expired-4710"}}}).to_string());
    workspace.run(export).await.expect(1, "run `docker login` again");
    workspace.write(".docker/config.json", json!({"credHelpers": {&host: "cloud"}}).to_string());
    workspace.script(
        "bin/docker-credential-cloud",
        r#"cat >/dev/null; echo '{"Username": "<token>", "Secret": "identity-4711"}'"#,
    );
    workspace.set("PATH", format!("{}:/usr/bin:/bin", workspace.path("bin").display()));
    let said = workspace.ok(export).await.expect(0, "trying again").stderr;
    assert!(!said.contains("-471"), "{said}");
    assert!(workspace.ok("bundle verify b.tar").await.stdout.contains("1 image"));
}
