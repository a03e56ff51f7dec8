//! Remote repositories, each played by a server on loopback that answers as its documentation says.

use std::sync::{Arc, Mutex};

use ctl::{
    files::sha256,
    pki::{Authority, Identity, KeyType, Subject},
};
use hyper::{Response, header::HeaderName};
use serde_json::json;

use crate::support::{
    http::{self, Body, respond},
    workspace::Workspace,
};

const METADATA: &str = include_str!("../fixtures/metadata.yaml");
const GENERATE: &str = "generate provider -i fake";
const GITHUB: &str = "https://github.com/Acme/fake/releases/latest/components.yaml";

fn components(version: &str) -> String {
    format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: fake, annotations: {{release: {version}}}}}}}")
}

/// The file that a path ending in `VERSION/FILE` names.
fn release_file(path: &str) -> Response<Body> {
    match path.rsplit('/').collect::<Vec<_>>()[..] {
        ["metadata.yaml", "v2.0.0" | "v2.0.1" | "v1.0.0", ..] => respond(200, METADATA),
        ["components.yaml", version @ ("v2.0.0" | "v2.0.1" | "v1.0.0"), ..] => respond(200, components(version)),
        _ => respond(404, ""),
    }
}

fn with(mut response: Response<Body>, name: &'static str, value: &str) -> Response<Body> {
    response.headers_mut().insert(HeaderName::from_static(name), value.parse().unwrap());
    response
}

struct Forge {
    port: u16,
    /// Each request's target, and its `Authorization` header if it had one.
    log: Arc<Mutex<Vec<String>>>,
}

impl Forge {
    async fn start(
        identity: Option<&Identity>,
        answer: impl Fn(&str, &str, u16) -> Response<Body> + Send + Sync + 'static,
    ) -> Self {
        let (listener, port) = http::listen().await;
        let forge = Self { port, log: Arc::default() };
        let log = forge.log.clone();
        http::serve(listener, identity, move |request| {
            let authorization = request.headers().get("authorization").map_or("", |value| value.to_str().unwrap());
            log.lock().unwrap().push(format!("{} {authorization}", request.uri()).trim().into());
            std::future::ready(answer(request.uri().path_and_query().unwrap().as_str(), authorization, port))
        });
        forge
    }

    fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    fn take_log(&self) -> Vec<String> {
        std::mem::take(&mut self.log.lock().unwrap())
    }
}

fn workspace(url: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write(
        ".cluster-api/clusterctl.yaml",
        format!("providers: [{{name: fake, type: InfrastructureProvider, url: '{url}'}}]"),
    );
    workspace
}

fn on_github(forge: &Forge) -> Workspace {
    let mut workspace = workspace(GITHUB);
    workspace.set("CTL_GITHUB_MIRROR", forge.url());
    workspace.set("CTL_GITHUB_API", forge.url());
    workspace
}

async fn generates(workspace: &Workspace, suffix: &str, version: &str) -> String {
    let run = workspace.ok(&format!("{GENERATE}{suffix}")).await;
    assert!(run.stdout.contains(&format!("release: {version}")), "{run:?}");
    run.stderr
}

#[tokio::test]
async fn latest_skips_a_tag_without_files_and_a_cached_version_needs_no_request() {
    let forge = Forge::start(None, |path, _, _| match path {
        "/proxy/github.com/!acme/fake/@v/list" => respond(200, "v1.0.0\n"),
        "/proxy/github.com/!acme/fake/v2/@v/list" => respond(200, "v2.0.0\nv2.0.2\nv2.0.1\nv2.1.0-rc.1\n"),
        _ if path.starts_with("/Acme/fake/releases/download/") => release_file(path),
        _ => respond(404, ""),
    })
    .await;
    let mut workspace = on_github(&forge);
    workspace.set("GOPROXY", format!("{}/proxy,direct", forge.url()));
    workspace.run(&format!("{GENERATE}:v2.0.1 --offline")).await.expect(3, "--offline forbids");
    assert!(generates(&workspace, "", "v2.0.1").await.contains("v2.0.2: it has no metadata.yaml"));
    workspace.run(&format!("{GENERATE}:v2.0.2")).await.expect(3, "has no v2.0.2/");
    assert!(!forge.take_log().iter().any(|request| request.starts_with("/repos")), "the API's quota is spared");

    generates(&workspace, ":v2.0.1", "v2.0.1").await;
    generates(&workspace, " --offline", "v2.0.1").await;
    assert_eq!(forge.take_log(), [""; 0]);
    workspace.write(&format!(".cache/ctl/sha256/{}", sha256(components("v2.0.1"))), "damaged");
    generates(&workspace, ":v2.0.1", "v2.0.1").await;
    assert_eq!(forge.take_log(), ["/Acme/fake/releases/download/v2.0.1/components.yaml"]);

    workspace.write(".cluster-api/overrides/infrastructure-fake/v2.0.1/components.yaml", components("overridden"));
    generates(&workspace, ":v2.0.1", "overridden").await;
}

#[tokio::test]
async fn a_private_github_repository_is_paged_and_its_token_follows_no_redirect() {
    let storage = Forge::start(None, |path, _, _| release_file(path)).await;
    let storage_url = storage.url();
    let forge =
        Forge::start(None, move |path, authorization, port| match path.strip_prefix("/repos/Acme/fake/releases") {
            _ if authorization != "Bearer the-token" => respond(404, ""),
            Some("?per_page=100") => {
                let page =
                    respond(200, json!([{"tag_name": "v2.0.1", "draft": true}, {"tag_name": "nightly"}]).to_string());
                with(
                    page,
                    "link",
                    &format!(
                        "<http://127.0.0.1:{port}/repos/Acme/fake/releases?page=2>; rel=\"next\", <x>; rel=\"last\""
                    ),
                )
            }
            Some("?page=2") => respond(200, json!([{"tag_name": "v2.0.0"}]).to_string()),
            Some("/tags/v2.0.0") => respond(
                200,
                json!({"assets": [{"id": 1, "name": "metadata.yaml"}, {"id": 2, "name": "components.yaml"}]})
                    .to_string(),
            ),
            Some(asset) => with(
                respond(302, ""),
                "location",
                &format!("{storage_url}/v2.0.0/{}.yaml", if asset == "/assets/1" { "metadata" } else { "components" }),
            ),
            None if path == "/repos/Acme/fake/contents/a/b.yaml?ref=main" => respond(200, "from: a-branch"),
            None => respond(404, ""),
        })
        .await;
    let mut workspace = on_github(&forge);
    workspace.run(&format!("{GENERATE}:v2.0.0")).await.expect(3, "for a private repository set GITHUB_TOKEN");
    workspace.set("GITHUB_TOKEN", "the-token");
    assert!(!generates(&workspace, " -v", "v2.0.0").await.contains("the-token"));
    assert_eq!(storage.take_log(), ["/v2.0.0/metadata.yaml", "/v2.0.0/components.yaml"]);
    assert_eq!(
        workspace.ok("generate yaml --from https://github.com/Acme/fake/blob/main/a/b.yaml").await.stdout,
        "from: a-branch\n"
    );
}

#[tokio::test]
async fn a_used_up_quota_stops_at_once_with_the_remedy_and_a_passing_refusal_is_tried_again() {
    let refused = Mutex::new(false);
    let forge = Forge::start(None, move |path, _, _| match path {
        _ if path.starts_with("/repos") => {
            with(with(respond(403, ""), "x-ratelimit-remaining", "0"), "x-ratelimit-reset", "1800000000")
        }
        _ if !std::mem::replace(&mut refused.lock().unwrap(), true) => with(respond(429, ""), "retry-after", "1"),
        _ => release_file(path),
    })
    .await;
    let workspace = on_github(&forge);
    workspace.run(GENERATE).await.expect(1, "quota is used up until 2027-01-15T08:00:00Z; set GITHUB_TOKEN");
    assert_eq!(forge.take_log().len(), 1);
    generates(&workspace, ":v2.0.0", "v2.0.0").await;
}

#[tokio::test]
async fn downloads_go_through_the_proxy_unless_the_host_is_exempt() {
    let (proxy, forge) = (
        Forge::start(None, |path, _, _| release_file(path)).await,
        Forge::start(None, |path, _, _| release_file(path)).await,
    );
    let mut workspace = on_github(&forge);
    workspace.set("HTTP_PROXY", proxy.url());
    generates(&workspace, ":v2.0.0", "v2.0.0").await;
    workspace.set("NO_PROXY", "127.0.0.0/8");
    generates(&workspace, ":v2.0.1", "v2.0.1").await;
    assert_eq!((proxy.take_log().len(), forge.take_log().len()), (2, 2));
}

#[tokio::test]
async fn gitlab_packages_are_listed_and_fetched_with_the_token() {
    let forge =
        Forge::start(None, |path, authorization, _| match path.strip_prefix("/api/v4/projects/acme%2Ffake/packages") {
            _ if authorization != "Bearer lab-token" => respond(401, ""),
            Some(query) if query.starts_with('?') => respond(
                200,
                json!([{"name": "fake", "version": "v2.0.0"}, {"name": "fake-two", "version": "v2.0.1"}]).to_string(),
            ),
            Some(file) if file.starts_with("/generic/fake/") => release_file(file),
            _ => respond(404, ""),
        })
        .await;
    let mut workspace =
        workspace(&format!("{}/api/v4/projects/acme%2Ffake/packages/generic/fake/latest/components.yaml", forge.url()));
    workspace.run(GENERATE).await.expect(1, "401 Unauthorized; set GITLAB_ACCESS_TOKEN");
    workspace.set("GITLAB_ACCESS_TOKEN", "lab-token");
    generates(&workspace, "", "v2.0.0").await;
}

#[tokio::test]
async fn any_https_server_can_hold_releases_and_the_config_itself() {
    let authority = Authority::generate("test", KeyType::Ecdsa).unwrap();
    let identity = authority.issue(Subject::server("files", &["127.0.0.1".into()])).unwrap();
    let forge = Forge::start(Some(&identity), |path, _, port| match path {
        "/clusterctl.toml" => respond(200, format!("[[providers]]\nname = 'fake'\ntype = 'InfrastructureProvider'\nurl = 'https://127.0.0.1:{port}/x/v1.0.0/components.yaml'")),
        _ => release_file(path),
    })
    .await;
    let mut workspace = workspace("http://files.invalid/x/v1.0.0/components.yaml");
    workspace.run(&format!("{GENERATE} --offline")).await.expect(3, "is not an https URL");
    let option = format!(" --config https://127.0.0.1:{}/clusterctl.toml", forge.port);
    workspace.run(&format!("{GENERATE}{option}")).await.expect(1, "certificate");
    workspace.write("ca.crt", &authority.identity.certificate);
    workspace.set("SSL_CERT_FILE", "ca.crt");
    generates(&workspace, &option, "v1.0.0").await;
    generates(&workspace, &format!(":v2.0.0{option}"), "v2.0.0").await;
}

/// Sends all that is not for loopback to a proxy on loopback, whose log then shows what would have left this host.
async fn behind_a_proxy() -> (Workspace, Forge) {
    let (mut workspace, proxy) = (workspace(GITHUB), Forge::start(None, |_, _, _| respond(200, "{}")).await);
    workspace.set("HTTP_PROXY", proxy.url());
    workspace.set("HTTPS_PROXY", proxy.url());
    workspace.set("NO_PROXY", "127.0.0.0/8");
    (workspace, proxy)
}

#[tokio::test]
async fn plain_http_is_refused_for_every_download_the_config_included() {
    let (mut workspace, proxy) = behind_a_proxy().await;
    let local = include_str!("../../examples/local.yaml");
    let manifest = format!("manifests: [{{url: 'http://files.invalid/a.yaml', sha256: {}}}]", sha256("{}"));
    let chart = "chart: a, version: 1.0.0, repository: 'http://files.invalid'";
    workspace.write("manifest.yaml", format!("{local}addons: [{{name: a, {manifest}}}]"));
    workspace.write("chart.yaml", format!("{local}addons: [{{name: a, {chart}}}]"));
    workspace.write("programs.yaml", format!("{local}kubernetesVersion: v1.33.99"));
    workspace.set("CTL_GITHUB_MIRROR", "http://files.invalid");
    workspace.set("CTL_KUBERNETES_MIRROR", "http://files.invalid");
    for command in [
        "config repositories --config http://user:hunter2@files.invalid/clusterctl.yaml",
        "generate yaml --from http://files.invalid/a.yaml",
        "generate provider -i fake:v1.0.0",
        "validate -f manifest.yaml",
        "validate -f chart.yaml",
        "provision -f programs.yaml",
    ] {
        let run = workspace.run(command).await.expect(3, "plain http is allowed only on loopback");
        assert!(!run.stderr.contains("hunter2"), "{run:?}");
    }
    assert_eq!(proxy.take_log(), [""; 0]);
    workspace.ok(&format!("config repositories --config {}/clusterctl.yaml", proxy.url())).await;
}

#[tokio::test]
async fn a_redirect_to_plain_http_is_not_followed() {
    let (mut workspace, proxy) = behind_a_proxy().await;
    let authority = Authority::generate("test", KeyType::Ecdsa).unwrap();
    let identity = authority.issue(Subject::server("files", &["127.0.0.1".into()])).unwrap();
    workspace.write("ca.crt", &authority.identity.certificate);
    workspace.set("SSL_CERT_FILE", "ca.crt");
    for (scheme, identity, target) in
        [("http", None, "http://files.invalid".into()), ("https", Some(&identity), proxy.url())]
    {
        let forge = Forge::start(identity, move |_, _, _| with(respond(302, ""), "location", &target)).await;
        let command = format!("config repositories --config {scheme}://127.0.0.1:{}/clusterctl.yaml", forge.port);
        workspace.run(&command).await.expect(1, "it redirects to plain http");
        assert_eq!((forge.take_log().len(), proxy.take_log().len()), (1, 0));
    }
}

#[tokio::test]
async fn an_oci_artifact_is_pulled_with_a_login_and_checked_against_its_digests() {
    let digest = |content: &str| format!("sha256:{}", sha256(content));
    let forge = Forge::start(None, move |path, authorization, port| {
        let files = |version| [("metadata.yaml", METADATA.to_owned()), ("components.yaml", components(version))];
        match path.strip_prefix("/v2/acme/fake/").and_then(|rest| rest.split_once('/')) {
            None if path.starts_with("/token") && authorization == "Basic dXNlcjpwYXNzd29yZA==" => respond(200, r#"{"token": "pull"}"#),
            _ if authorization != "Bearer pull" => with(respond(401, ""), "www-authenticate", &format!("Bearer realm=\"http://127.0.0.1:{port}/token\",service=\"test\"")),
            Some(("tags", _)) => respond(200, json!({"name": "acme/fake", "tags": ["v2.0.0", "latest"]}).to_string()),
            Some(("manifests", version)) => {
                let layer = |(name, content): (&str, String)| json!({"mediaType": "text/yaml", "digest": digest(&content), "size": content.len(), "annotations": {"org.opencontainers.image.title": name}});
                let config = json!({"mediaType": "application/vnd.oci.empty.v1+json", "digest": digest("{}"), "size": 2});
                respond(200, json!({"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json", "config": config, "layers": files(version).map(layer)}).to_string())
            }
            // Every other digest gets v2.0.0's components, which is wrong for v2.0.1.
            Some((_, wanted)) => respond(200, if wanted == digest(METADATA) { METADATA.into() } else { components("v2.0.0") }),
            None => respond(404, ""),
        }
    })
    .await;
    let workspace = workspace(&format!("oci://127.0.0.1:{}/acme/fake/latest/components.yaml", forge.port));
    workspace.run(GENERATE).await.expect(1, "docker login");
    workspace.write(
        ".docker/config.json",
        json!({"auths": {format!("127.0.0.1:{}", forge.port): {"auth": "dXNlcjpwYXNzd29yZA=="}}}).to_string(),
    );
    generates(&workspace, "", "v2.0.0").await;
    workspace.run(&format!("{GENERATE}:v2.0.1")).await.expect(1, "igest");
}

#[tokio::test]
async fn githubs_own_form_of_latest_is_taken_and_an_empty_file_is_named_as_such() {
    let forge = Forge::start(None, |path, _, _| match path {
        _ if path.starts_with("/repos/") => respond(200, json!([{"tag_name": "v2.0.0"}]).to_string()),
        "/Acme/fake/releases/download/v1.0.0/components.yaml" => respond(200, "# nothing\n"),
        "/Acme/fake/releases/latest/download/template.yaml" => respond(200, components("latest")),
        _ => release_file(path),
    })
    .await;
    let (workspace, file) = (on_github(&forge), ".cluster-api/clusterctl.yaml");
    workspace.write(file, workspace.read(file).replace("/latest/", "/latest/download/"));
    generates(&workspace, "", "v2.0.0").await;
    let from = "generate yaml --from https://github.com/Acme/fake/releases/latest/download/template.yaml";
    assert!(workspace.ok(from).await.stdout.contains("release: latest"));
    workspace.run(&format!("{GENERATE}:v1.0.0")).await.expect(3, "components.yaml holds no objects");
}
