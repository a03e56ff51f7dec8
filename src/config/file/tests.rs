use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::config::install::{Hook, InstallConfig, Purpose, addons::Manifest, fleet::members};

const PROVISION: Purpose<'static> = Purpose::Provision { kubernetes_version: None, namespace: None };
const HEAD: &str = "apiVersion: v1\nplatform: {none: {}}\n";

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| files::write_private(&folder.path().join(name), text).unwrap());
    folder
}

/// Of `c.yaml`, or its error without the folder's path.
fn read(files: &[(&str, &str)]) -> Result<Value, String> {
    let folder = folder_with(files);
    let path = folder.path().canonicalize().unwrap();
    let file = ConfigFile::read(&path.join("c.yaml"));
    let file = file.map_err(|error| error.to_string().replace(&format!("{}/", path.display()), ""))?;
    let merged = file.root.clone().into_value().unwrap();
    assert_eq!(yaml::from_str::<Value>(&file.annotated()).unwrap(), merged, "{}", file.annotated());
    Ok(merged)
}

fn merged(base: &str, over: &str) -> Value {
    read(&[("base.yaml", base), ("c.yaml", &format!("extends: [base.yaml]\n{over}"))]).unwrap()
}

#[test]
fn maps_merge_named_items_merge_and_null_removes() {
    for (base, over, expected) in [
        ("a: {b: 1, c: 2}", "a: {c: '3', d: [[4], {e: 5}]}", json!({"a": {"b": 1, "c": "3", "d": [[4], {"e": 5}]}})),
        ("{a: {b: 1}, c: 2}", "a: null", json!({"c": 2})),
        ("a: {b: 1}", "a: {$patch: replace, c: \"x\\ny\"}", json!({"a": {"c": "x\ny"}})),
        // Where no base has the key, a null is for Helm or a patch.
        ("values: {a: 1}", "values: {b: null}", json!({"values": {"a": 1, "b": null}})),
        ("platform: {local: }", "platform: {local: }", json!({"platform": {"local": null}})),
        ("{a: 1, b: 2}", "a: ~", json!({"b": 2})),
        ("a: [1, 2]", "a: [3]", json!({"a": [3]})),
        ("a: [{name: x}]", "a: []", json!({"a": []})),
        (
            "a: [{name: x, b: 1}, {name: z}]",
            "a: [{name: w}, {name: x, c: 2}]",
            json!({"a": [{"name": "x", "b": 1, "c": 2}, {"name": "z"}, {"name": "w"}]}),
        ),
        ("a: [{name: x}, {name: z}]", "a: [{name: x, $patch: delete}]", json!({"a": [{"name": "z"}]})),
        (
            "addons: [{preset: p}]",
            "addons: [{name: p, wait: no}]",
            json!({"addons": [{"preset": "p", "name": "p", "wait": false}]}),
        ),
        (
            "compute: [{replicas: 1}]",
            "compute: [{name: worker, zones: []}]",
            json!({"compute": [{"replicas": 1, "name": "worker", "zones": []}]}),
        ),
        ("a: [{name: x}]", "a: [{$patch: replace}, 1]", json!({"a": [1]})),
        ("b: 1", "a: {x: {$patch: replace, q: 1}, z: {$patch: delete}}", json!({"a": {"x": {"q": 1}}, "b": 1})),
        ("providers: ['a:v1', b]", "providers: [{name: a}]", json!({"providers": [{"name": "a"}, "b"]})),
        ("a: {fromEnv: A}", "a: {fromFile: b}", json!({"a": {"fromFile": "b"}})),
        (
            "a: {fromSops: {file: f, key: k}}",
            "a: {fromSops: {key: l}}",
            json!({"a": {"fromSops": {"file": "f", "key": "l"}}}),
        ),
        ("{x: &x {b: 1}, a: {<<: *x, b: 2}}", "a: {c: 3}", json!({"x": {"b": 1}, "a": {"b": 2, "c": 3}})),
    ] {
        assert_eq!(merged(base, over), expected, "{base} under {over}");
    }
}

#[test]
fn bases_go_in_order_and_one_that_two_share_goes_first_and_once() {
    let files = [
        ("common.yaml", "{a: common, b: common, c: common, d: common}"),
        ("x/one.yaml", "{extends: ../common.yaml, a: one, b: one}"),
        ("two.yaml", "{extends: [common.yaml], b: two, d: null}"),
        ("c.yaml", "extends: [x/one.yaml, two.yaml]"),
    ];
    assert_eq!(read(&files).unwrap(), json!({"a": "one", "b": "two", "c": "common"}));
}

#[test]
fn a_fault_of_the_merge_names_the_file_and_line_that_has_it() {
    for (base, over, expected) in [
        ("\nextends: [c.yaml]", "", "base.yaml:2: extends: c.yaml -> base.yaml -> c.yaml is a circle"),
        ("extends:\n  - absent.yaml", "", "base.yaml:2: extends: absent.yaml is no file"),
        ("extends: ['https://example.test/a.yaml']", "", "base.yaml:1: extends: a base cannot be a URL"),
        ("extends: {a: b}", "", "base.yaml:1: extends: expected paths"),
        ("[a]", "", "base.yaml:1: expected a mapping"),
        ("a: 1\nb: [", "", "base.yaml:"),
        ("a: 1\na: 2", "a: 3", "base.yaml:2: a: already set on line 1"),
        ("a: [{name: x}]", "a: [{name: y, $patch: delete}]", "c.yaml:2: a[y]: no base has an item of this name"),
        ("a: [1]", "a:\n# - 2", "c.yaml:2: a: it has no value; write `null`"),
        ("a: [{name: x}]", "a: [{b: 1}]", "c.yaml:2: a: this item has no `name`"),
        ("a: {b: 1}", "a: {$patch: drop}", "c.yaml:2: a: `$patch` must be"),
    ] {
        let error = read(&[("base.yaml", base), ("c.yaml", &format!("extends: [base.yaml]\n{over}"))]).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn each_path_starts_from_the_file_that_wrote_it_and_each_problem_is_placed_there() {
    let base = format!(
        "{HEAD}bundle: b.yaml\ntemplate: {{from: t.yaml}}\nbackup: {{to: kept}}\nhooks: {{preDestroy: [sh]}}\n\
         variables: {{A: {{fromFile: a}}}}\nmanifests: [m.yaml]\naddons: [{{name: x, manifests: [m.yaml]}}]\nmanagement: other"
    );
    let own = "extends: [../base/b.yaml]\nmetadata: {name: demo}\nvariables: {B: {fromFile: a}}\ntimeouts: {api: soon}";
    let folder = folder_with(&[
        ("base/b.yaml", &base),
        ("base/a", "1"),
        ("base/m.yaml", ""),
        ("fleet/a", "2"),
        ("fleet/c.yaml", own),
    ]);
    let root = folder.path().canonicalize().unwrap();
    let (config, problems) =
        InstallConfig::draft(&ConfigFile::read(&root.join("fleet/c.yaml")).unwrap(), PROVISION).unwrap();

    let places = problems
        .iter()
        .map(|it| it.to_string().replace(root.to_str().unwrap(), "").split(' ').next().unwrap().to_owned());
    assert_eq!(Vec::from_iter(places), ["/base/b.yaml:10:", "/fleet/c.yaml:4:"]);
    assert_eq!(["A", "B"].map(|name| config.variable(name).unwrap()), ["1", "2"]);
    let Manifest::File(of_addon) = &config.addons[0].manifests[0] else { panic!("it is no file") };
    let (from, backups) = (config.template.from.clone().unwrap(), config.backup.as_ref().unwrap().to.clone());
    for path in [config.bundle.as_ref().unwrap(), &from.into(), &backups.into(), &config.manifests[0], of_addon] {
        assert_eq!(path.parent().unwrap(), root.join("base"));
    }
    assert_eq!(config.hooks[&Hook::PreDestroy].folder, root.join("base"));
}

#[test]
fn a_base_is_not_taken_for_a_cluster() {
    let folder = folder_with(&[
        ("base.yaml", &format!("{HEAD}metadata: {{name: base}}")),
        ("shared/stage.yaml", "{extends: [../base.yaml], metadata: {labels: {stage: dev}}}"),
        ("a.yaml", "{extends: [shared/stage.yaml], metadata: {name: a}}"),
        ("yamllint.yaml", "extends: default"),
    ]);
    let names = |paths: &[PathBuf]| Vec::from_iter(members(paths, None).unwrap().iter().map(|it| it.label()));
    assert_eq!(names(&["base.yaml", "a.yaml"].map(|name| folder.path().join(name))), ["base", "a"]);
    assert!(
        members(&[folder.path().into()], None).is_err_and(|error| error.to_string().contains("has a cluster's name"))
    );
    files::write_private(&folder.path().join("base.yaml"), "apiVersion: v1").unwrap();
    assert_eq!(names(&[folder.path().into()]), ["a"]);
}
