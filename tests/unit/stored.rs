//! A client that reads an API server's stored values.

use ctl::{
    k8s::{ApiError, Cause, Client, Query},
    manifest::ObjectId,
};
use serde_json::json;

const NO_SERVER: &str = "no server";

fn client() -> Client {
    let versions = ["v1alpha1", "v1beta2", "v1beta1"].map(|name| json!({"name": name, "served": true}));
    let names = json!({"kind": "Thing", "plural": "things"});
    let crd = json!({"metadata": {}, "spec": {"names": names, "scope": "Namespaced", "versions": versions}});
    let thing =
        |namespace, pool| json!({"metadata": {"name": "one", "namespace": namespace, "labels": {"pool": pool}}});
    let values = [
        ("/registry/apiextensions.k8s.io/customresourcedefinitions/things.a.example", crd.to_string()),
        ("/registry/a.example/things/team/one", thing("team", "a").to_string()),
        ("/registry/a.example/things/team-2/one", thing("team-2", "b").to_string()),
        ("/registry/secrets/team/old", "k8s\0".into()),
    ];
    let values = values.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect();
    Client::of_stored(values, None, async { Err(ApiError::new(Cause::Other, "start", NO_SERVER)) }).unwrap()
}

#[tokio::test]
async fn objects_are_found_by_name_namespace_and_label_in_the_preferred_version() {
    let (client, all) = (client(), Query::all("a.example", "Thing"));
    let namespaces = async |query: Query| {
        Vec::from_iter(client.list(&query).await.unwrap().iter().map(|it| it.namespace().to_owned()))
    };
    assert_eq!(namespaces(all.clone()).await, ["team-2", "team"]);
    assert_eq!(namespaces(all.clone().within("team")).await, ["team"]);
    assert_eq!(namespaces(all.labelled("pool", "b")).await, ["team-2"]);
    let one = client.get(&ObjectId::new("a.example", "Thing", "team", "one")).await.unwrap().unwrap();
    assert_eq!(one.api_version(), "a.example/v1beta2");
    for absent in [("a.example", "Thing"), ("a.example", "Other"), ("example.com", "Thing"), ("", "Secret")] {
        assert_eq!(client.get(&ObjectId::new(absent.0, absent.1, "team", "two")).await.unwrap(), None);
    }
}

#[tokio::test]
async fn what_cannot_be_read_here_is_left_to_a_server_and_is_never_empty() {
    let client = client();
    for (group, kind) in [("", "Secret"), ("", "Service"), ("apps", "Deployment")] {
        assert_eq!(client.list(&Query::all(group, kind)).await.unwrap_err().message, NO_SERVER, "{kind}");
    }
}
