//! Seeded mutations of good files, fed to the parsers that we wrote. A parser may refuse one, and may not panic.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use ctl::{
    config::{
        bundle::Bundle,
        clusterctl::ClusterctlConfig,
        install::{ConfigFile, InstallConfig, Purpose},
    },
    files, manifest,
    render::{Inputs, manifests::ClusterManifests},
    repository::{
        Connectivity, Metadata, Sources,
        bundle::archive::{self, Archive, Content},
    },
    subst::Template,
    yaml,
};
use fastrand::Rng;
use futures::FutureExt;
use serde_json::{Value, json};

use crate::support::{figure, is_exhaustive, server::runtime, workspace::Workspace};

const PURPOSE: Purpose<'_> = Purpose::Provision { kubernetes_version: None, namespace: None };
const SPLINTERS: &str =
    "${|}|$$|:=|//|##|[|]|{|: |- |&a |*a|<<: |'|\"|\\|\n|\n  |\t|---\n|é|\u{feff}|~|/|-1|99999999999999999999|0x|!!";
const CONFIGS: [&str; 6] = [
    include_str!("../../examples/aws.yaml"),
    include_str!("../../examples/vsphere.yaml"),
    include_str!("../../examples/hosted.yaml"),
    include_str!("../../examples/local-workers.yaml"),
    include_str!("../../examples/addons/install-config.yaml"),
    include_str!("../../examples/openstack.yaml"),
];

fn splinter(random: &mut Rng, bytes: &mut Vec<u8>) {
    let (at, length) = (random.usize(..=bytes.len()), random.usize(..12));
    let end = (at + length).min(bytes.len());
    let inserted = match random.u8(..4) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 => bytes[random.usize(..=at)..end].to_vec(),
        _ => random.choice(Vec::from_iter(SPLINTERS.split('|'))).unwrap().into(),
    };
    bytes.splice(at..if random.bool() { at } else { end }, inserted);
}

/// Gives one value another type, which broken bytes seldom do.
fn misshape(random: &mut Rng, value: &mut Value) {
    let children = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match random.choice(children).filter(|_| random.u8(..6) > 0) {
        Some(child) => misshape(random, child),
        None => {
            *value = random
                .choice([
                    json!(null),
                    json!([]),
                    json!({}),
                    json!(""),
                    json!("é"),
                    json!(-1),
                    json!(true),
                    json!([[1]]),
                    json!({"a": 1}),
                ])
                .unwrap()
        }
    }
}

fn mutate(random: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let parsed = str::from_utf8(sample).ok().and_then(|text| yaml::parse_with(text, yaml::Node::into_value).ok());
    if let Some(mut documents) = parsed.filter(|documents| !documents.is_empty() && random.bool()) {
        let chosen = random.usize(..documents.len());
        misshape(random, &mut documents[chosen]);
        return yaml::to_stream(&documents).unwrap().into();
    }
    let mut bytes = sample.to_vec();
    (0..random.u8(1..4)).for_each(|_| splinter(random, &mut bytes));
    bytes
}

/// `parse` says whether it took the input. Some must be taken and some refused, or the mutations show nothing.
fn fuzz(samples: &[impl AsRef<[u8]>], rounds: usize, parse: impl Fn(Vec<u8>) -> bool) {
    let (mut random, mut taken, rounds) = (Rng::with_seed(1), 0, rounds * if is_exhaustive() { 40 } else { 1 });
    for _ in 0..rounds {
        let sample = random.choice(samples).unwrap();
        let input = mutate(&mut random, sample.as_ref());
        let outcome = catch_unwind(AssertUnwindSafe(|| parse(input.clone())));
        taken += usize::from(outcome.unwrap_or_else(|_| panic!("it panics on:\n{}", String::from_utf8_lossy(&input))));
    }
    assert!(0 < taken && taken < rounds, "{taken} of {rounds}");
    figure(&format!("fuzzing target with {rounds} inputs"));
}

fn fuzz_text(samples: &[impl AsRef<[u8]>], rounds: usize, parse: impl Fn(&str) -> bool) {
    fuzz(samples, rounds, |bytes| files::decode(bytes).is_ok_and(|text| parse(&text)));
}

#[test]
fn yaml_and_substitution() {
    let samples = [include_str!("../fixtures/controller.yaml"), "a: &a {b: [0x1F, 1e3, ~]}\nc: {<<: *a}"];
    fuzz_text(&samples, 1000, |text| manifest::parse(text).is_ok());
    let expressions = [r"${A:-x${B}} ${A:1:2} ${A//b/\/} ${A##*[a-c]?} ${A%é} ${A^^} ${#A} $${A}"];
    fuzz_text(&expressions, 5000, |text| {
        Template::parse(text).is_ok_and(|template| template.render(&|_| Some("éab/c".into())).is_ok())
    });
}

#[test]
fn configs_and_bundles() {
    let file = Path::new("absent/c.yaml");
    fuzz_text(&CONFIGS, 1000, |text| {
        ConfigFile::with_bases(file, text)
            .and_then(|file| InstallConfig::draft(&file, PURPOSE))
            .is_ok_and(|(_, problems)| problems.is_empty())
    });
    let settings = "providers: [{name: a, type: AddonProvider, url: '${HOME}/v1.0.0/a'}]\nimages: {all: {tag: a}}\ncert-manager: {version: v1.0.0}\nA: 1";
    fuzz_text(&[settings], 1000, |text| ClusterctlConfig::parse(file, text).is_ok());
    fuzz_text(&[include_str!("../fixtures/metadata.yaml")], 500, |text| Metadata::parse(text).is_ok());
    fuzz_text(&[include_str!("../compat/bundle.yaml")], 1000, |text| {
        Bundle::parse(file, text).is_ok_and(|bundle| !bundle.relocations().is_empty())
    });
}

#[test]
fn archives() {
    let workspace = Workspace::new();
    let entries = BTreeMap::from(["a".into(), "b".repeat(200)].map(|name| (name, Content::Bytes("content".into()))));
    let samples = ["a.tar", "a.tgz"].map(|name| {
        archive::write(&workspace.path(name), &entries).map(|()| std::fs::read(workspace.path(name)).unwrap()).unwrap()
    });
    fuzz(&samples, 500, |bytes| {
        Archive::open(&bytes, std::fs::File::open("/dev/null").unwrap()).is_ok_and(|archive| archive.read("a").is_ok())
    });
}

#[test]
fn rendering() {
    let (workspace, runtime) = (Workspace::new(), runtime());
    workspace.write("settings.yaml", "");
    let sources =
        runtime.block_on(Sources::load(Some(&workspace.path("settings.yaml")), Connectivity::Offline)).unwrap();
    let config = |platform| {
        format!(
            "{{apiVersion: v1, metadata: {{name: demo}}, kubernetesVersion: v1.34.0, template: {{from: t.yaml}}, platform: {platform},
              compute: [{{name: a, replicas: 1}}, {{name: b, autoscaling: {{min: 1, max: 5}}}}], networking: {{serviceNetwork: [10.1.0.0/16]}}}}"
        )
    };
    let fake = "{fake: {region: north, password: unimportant, defaultMachinePlatform: {type: small}}}";
    for (platform, template) in [
        (fake, include_str!("../fixtures/cluster-template.yaml")),
        ("{docker: {}}", include_str!("../../examples/kubeadm/cluster.yaml")),
    ] {
        let (config, _) =
            InstallConfig::draft(&ConfigFile::alone(&workspace.path("c.yaml"), &config(platform)).unwrap(), PURPOSE)
                .unwrap();
        fuzz(&[template], 150, |bytes| {
            workspace.write("t.yaml", bytes);
            let known_version = |_| async { Ok(None) }.boxed_local();
            let inputs =
                Inputs { config: &config, sources: &sources, known_version: &known_version, uses_environment: false };
            runtime
                .block_on(ctl::render::render(&inputs))
                .is_ok_and(|rendering| ClusterManifests::new(&config, rendering).is_ok())
        });
    }
}
