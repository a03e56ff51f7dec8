//! The flags, config keys and JSON that scripts rely on.

use std::{collections::BTreeSet, path::Path};

use clap::{Command, CommandFactory};
use ctl::{capi::Contract, cli::Cli};
use serde_json::Value;

use crate::support::{
    management::Management,
    promise::{keep, keep_shape},
    provider::{Cloud, DESTROY, PROVISION, Scene},
    workspace::Workspace,
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn commands(path: &str, command: &Command) -> Vec<(String, Command)> {
    let inner = command.get_subcommands().filter(|inner| !inner.is_hide_set());
    let inner = inner.flat_map(|inner| commands(&format!("{path} {}", inner.get_name()), inner));
    std::iter::once((path.to_owned(), command.clone())).chain(inner).collect()
}

fn config_keys(path: &str, schema: &Value, lines: &mut BTreeSet<String>) {
    for (key, inner) in ["properties", "definitions"].iter().filter_map(|part| schema[part].as_object()).flatten() {
        lines.insert(format!("{path}{key}"));
        [inner, &inner["items"]].iter().for_each(|inner| config_keys(&format!("{path}{key}."), inner, lines));
    }
}

#[test]
fn no_command_flag_value_default_or_config_key_is_lost() {
    let mut lines = BTreeSet::new();
    for (path, command) in commands("ctl", &Cli::command()) {
        for flag in command.get_arguments() {
            let name = flag
                .get_long()
                .map_or_else(|| format!("{path} <{}>", flag.get_id()), |long| format!("{path} --{long}"));
            lines.extend(flag.get_short().map(|short| format!("{name} is -{short}")));
            lines.extend(flag.get_all_aliases().into_iter().flatten().map(|alias| format!("{name} is --{alias}")));
            lines.extend(
                flag.get_default_values().iter().map(|value| format!("{name} defaults to {}", value.display())),
            );
            let values = flag.get_possible_values().into_iter().filter(|_| flag.get_action().takes_values());
            lines.extend(values.map(|value| format!("{name} takes {}", value.get_name())));
            lines.insert(name);
        }
        lines.insert(path);
    }
    let schema = std::fs::read_to_string(Path::new(ROOT).join("schema/install-config.json")).unwrap();
    config_keys("install-config ", &serde_json::from_str(&schema).unwrap(), &mut lines);
    keep("flags.txt", "", &lines);
}

#[tokio::test]
async fn every_command_has_a_man_page_and_examples_that_parse() {
    let workspace = Workspace::new();
    workspace.ok("generate man pages").await;
    for (path, command) in commands("ctl", &Cli::command()) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples = Vec::from_iter(
            help.lines().filter_map(|line| line.find("ctl ").filter(|_| line.starts_with("  ")).map(|at| &line[at..])),
        );
        for flag in command.get_arguments() {
            assert!(flag.get_help().is_some() || flag.is_hide_set(), "{path}: {} has no help", flag.get_id());
        }
        assert!(examples.iter().any(|example| example.starts_with(&path)), "{path} has no example");
        for example in examples {
            let words = example.split([')', '>', '|']).next().unwrap().split_whitespace();
            Cli::command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
        }
        let page = workspace.read(&format!("pages/{}.1", path.replace(' ', "-")));
        assert!(page.contains("\n.SH EXAMPLES\n  ") && !page.contains("EXTRA"), "{page}");
    }
}

async fn shaped(workspace: &Workspace, case: &str, command: &str) -> Value {
    let result = workspace.run(&format!("{command} -o json")).await.json();
    keep_shape(case, &result);
    result
}

#[tokio::test]
async fn the_json_about_providers_keeps_its_shape() {
    let management = Management::with_small_providers("shapes").await;
    let (init, upgrade) = ("init --core cluster-api:v1.0.0 -b - -c -", "upgrade apply --contract v1beta2");
    for (case, command) in [
        ("version", "version"),
        ("config repositories", "config repositories"),
        ("init list-images", "init list-images"),
        ("init --dry-run", &format!("{init} --dry-run")),
        ("init --diff", &format!("{init} --diff")),
        ("init", &format!("{init} --wait-providers=false")),
        ("get providers", "get providers"),
        ("bundle create", "bundle create -b - -c - --output b.yaml --preview --end-of-life 2099-01-01"),
        ("bundle verify", "bundle verify b.yaml --cluster"),
        ("bundle export", "bundle export b.yaml --output b.tar"),
        ("upgrade plan", "upgrade plan"),
        ("upgrade apply", &format!("{upgrade} --wait-providers=false")),
        ("upgrade rollback", "upgrade rollback --wait-providers=false"),
        ("delete", "delete --all"),
    ] {
        shaped(&management.workspace, case, command).await;
    }
}

#[tokio::test]
async fn the_json_about_clusters_keeps_its_shape() {
    let scene = Scene::new(Contract::V1beta2, "shapes").await;
    scene.supply_kubeconfig();
    scene.workspace.write("settings.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}");
    scene.configure(
        "addons: [{name: settings, target: management, manifests: [settings.yaml], secrets: [{name: ca, type: ca}]}]",
    );
    for (case, command) in [
        ("validate", "validate -f install-config.yaml"),
        ("generate manifests", "generate manifests -f install-config.yaml"),
        ("provision", PROVISION),
        ("provision of a fleet", "provision -f . --wait machines"),
        ("get clusters", "get clusters -n shapes"),
        ("get kubeconfig", "get kubeconfig demo"),
        ("get addons", "get addons demo"),
        ("describe cluster", "describe cluster demo -n shapes"),
        ("gather", "gather demo"),
        ("hibernate", "hibernate demo"),
        ("wake", "wake demo"),
    ] {
        assert_eq!(shaped(&scene.workspace, case, command).await["error"], Value::Null, "{case}");
    }
    scene.provider.direct(|script| script.machines = Cloud::Fails);
    crate::support::eventually("it fails", async || {
        scene.get("Machine", "demo-master-0").await.unwrap().has("/status/deprecated")
    })
    .await;
    assert_eq!(shaped(&scene.workspace, "a failed provision", PROVISION).await["exitCode"], 5);
    shaped(&scene.workspace, "destroy", DESTROY).await;
}

fn sources(folder: &Path) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: std::path::PathBuf| match path.is_dir() {
        true => sources(&path),
        false => {
            vec![(path.strip_prefix(ROOT).unwrap().display().to_string(), std::fs::read_to_string(&path).unwrap())]
        }
    };
    entries.flat_map(read).collect()
}

#[test]
fn each_pitfall_names_a_test_that_exists() {
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/reference/reliability.md")).unwrap();
    let code = String::from_iter(
        ["src", "tests/e2e"].iter().flat_map(|folder| sources(&Path::new(ROOT).join(folder))).map(|(_, text)| text),
    );
    let rows = Vec::from_iter(page.lines().skip_while(|line| *line != "| Situation | Test |").skip(2));
    assert!(rows.len() > 20);
    for name in rows.iter().flat_map(|row| row.split('|').nth(2).unwrap().split('`').skip(1).step_by(2)) {
        assert!(code.contains(&format!("fn {name}")), "{name}");
    }
}
