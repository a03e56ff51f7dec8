//! Files as people really save them, and files past the limits.

use std::process::Stdio;

use ctl::capi::Contract;
use serde_json::Value;

use crate::support::{
    figure,
    management::write_small_providers,
    provider::shared_server,
    workspace::{Finished, Running, Workspace},
};

const CONFIG: &str = "apiVersion: v1
metadata:
  name: demo
kubernetesVersion: v1.34.0
controlPlane:
  replicas: 3
platform:
  fake:
    region: north
    defaultMachinePlatform: {type: small}
template: {from: template.yaml}
variables: {FAKE_PASSWORD: пароль-密码}
";
/// Of the address space, in bytes.
const MEMORY_CAP: &str = "1000000000";

fn quoted(value: Value) -> Value {
    match value {
        Value::Number(number) => number.to_string().into(),
        Value::Array(items) => items.into_iter().map(quoted).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, quoted(value))).collect(),
        other => other,
    }
}

/// Each means the same as `clean`.
fn spellings(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let mut all = vec![
        ("BOM", format!("\u{feff}{clean}").into()),
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("UTF-16LE", utf16(&format!("\u{feff}{}", clean.replace('\n', "\r\n")), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes)),
        ("trailing blanks", clean.replace('\n', " \t\n").into()),
        ("no last newline", clean.trim_end().into()),
        ("a leading ---", format!("---\n{clean}").into()),
        ("a trailing ---", format!("{clean}\n---\n").into()),
        ("other scripts", format!("# настройки 設定 إعدادات\n{clean}").into()),
        ("a tab after a colon", clean.replacen(": ", ":\t", 1).into()),
    ];
    if let Ok(mut documents) = ctl::yaml::parse(clean).map(Vec::into_iter)
        && documents.len() == 1
    {
        let value = documents.next().unwrap().into_value().unwrap();
        all.extend([
            ("JSON", value.to_string().into()),
            ("JSON with tabs", format!("{value:#}").replace("  ", "\t").into()),
            ("quoted numbers", quoted(value.clone()).to_string().into()),
            ("an anchor and a merge", format!("<<: &all {value}\n").into()),
        ]);
    }
    all
}

async fn with_stdin(workspace: &Workspace, command: &str, file: &str) -> Finished {
    let mut run = workspace.command(&workspace.binary);
    let mut run = Running::start(run.args(command.split(' ')).stdin(Stdio::piped()));
    tokio::io::AsyncWriteExt::write_all(run.stdin(), &std::fs::read(workspace.path(file)).unwrap()).await.unwrap();
    run.finish().await
}

#[tokio::test]
async fn every_kind_of_file_means_the_same_however_it_was_saved_or_says_why_not() {
    let workspace = Workspace::new();
    write_small_providers(&workspace);
    workspace.write("c.yaml", CONFIG);
    workspace.write("template.yaml", include_str!("../fixtures/cluster-template.yaml"));
    workspace.write(
        "settings.yaml",
        workspace.read(".config/cluster-api/clusterctl.yaml") + "\ncert-manager:\n  timeout: 1m\nOWN_SETTING: 7\n",
    );
    workspace.write("kubeconfig", std::fs::read(&shared_server(Contract::V1beta2).kubeconfig).unwrap());
    workspace.ok("bundle create -i fake --output bundle.yaml").await;
    for (file, command, from_stdin) in [
        ("c.yaml", "generate manifests -f c.yaml", "generate manifests -f -"),
        ("template.yaml", "generate manifests -f c.yaml", ""),
        (
            "settings.yaml",
            "generate provider -i fake --config settings.yaml",
            "generate provider -i fake --config /dev/stdin",
        ),
        ("bundle.yaml", "init list-images --bundle bundle.yaml", "init list-images --bundle -"),
        (
            "kubeconfig",
            "get clusters -n input -o json --kubeconfig kubeconfig",
            "get clusters -n input -o json --kubeconfig /dev/stdin",
        ),
    ] {
        let (clean, expected) = (workspace.read(file), workspace.ok(command).await.stdout);
        for (spelling, bytes) in spellings(&clean) {
            workspace.write(file, bytes);
            let mut runs = vec![workspace.run(command).await];
            if !from_stdin.is_empty() {
                runs.push(with_stdin(&workspace, from_stdin, file).await);
            }
            for run in runs {
                assert_eq!((run.code, &run.stdout), (Some(0), &expected), "{file} with {spelling}: {}", run.stderr);
                figure("input that means the same");
            }
        }
        let latin = [b"# caf\xe9\n", clean.as_bytes()].concat();
        let unmarked_utf16 = clean.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let remedy = "save the file as UTF-8";
        for (bytes, cause) in [(clean.replace("\n  ", "\n\t").into(), "tab"), (latin, remedy), (unmarked_utf16, remedy)]
        {
            workspace.write(file, bytes);
            let run = workspace.run(command).await;
            assert!(
                matches!(run.code, Some(3 | 8)) && run.stderr.contains(cause) && run.stderr.contains(file),
                "{run:?}"
            );
            figure("input refused with its cause");
        }
        workspace.write(file, clean);
    }
}

#[tokio::test]
async fn a_referenced_file_that_is_not_text_is_named() {
    let workspace = Workspace::new();
    workspace.write("password.txt", b"caf\xe9");
    workspace.write("c.yaml", CONFIG.replace("пароль-密码", "{fromFile: password.txt}"));
    let run = workspace.run("validate -f c.yaml").await;
    run.expect(
        3,
        "variables.FAKE_PASSWORD: cannot read password.txt: line 1 is not UTF-8 text; save the file as UTF-8",
    );
}

#[tokio::test]
async fn a_file_past_a_limit_is_refused_under_a_memory_cap() {
    let mut workspace = Workspace::new();
    workspace.set("BIG", "x".repeat(100_000));
    workspace.set("MALLOC_ARENA_MAX", "1");
    let capped = async |command: &str| {
        let mut run = workspace.command("prlimit".as_ref());
        Running::start(run.arg(format!("--as={MEMORY_CAP}")).arg(&workspace.binary).args(command.split(' ')))
            .finish()
            .await
    };
    let aliases = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    workspace.write("aliases", format!("a0: &a0 x\n{}", aliases.collect::<String>()));
    workspace.write("nested", "a: ".to_owned() + &"[{a: ".repeat(100_000));
    let readers = [
        "validate -f",
        "config repositories --config",
        "bundle verify",
        "generate cluster c -n a --from",
        "get providers --kubeconfig",
    ];
    for reader in readers {
        for (file, limit) in [("/dev/zero", "limit of 64 MiB"), ("aliases", "aliases expand"), ("nested", "nested")] {
            let run = capped(&format!("{reader} {file}")).await;
            assert!(matches!(run.code, Some(3 | 8)) && run.stderr.contains(limit), "{reader} {file}: {run:?}");
            figure("input past a limit");
        }
    }
    for (content, limit) in [
        (format!("a:\n{}", "- 1\n".repeat(3_000_001)), "keys and values"),
        ("${BIG}".repeat(1000), "variables expand"),
        ("${BIG//x/${BIG}}".into(), "variables expand"),
        ("${A:-".repeat(1000), "line 1"),
    ] {
        workspace.write("template", content);
        capped("generate cluster c -n a --from template").await.expect(3, limit);
        figure("input past a limit");
    }

    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNULongName);
    header.set_size(4 << 30);
    header.set_cksum();
    workspace.write("long-name.tar", header.as_bytes());
    std::fs::File::options().write(true).open(workspace.path("long-name.tar")).unwrap().set_len(5 << 30).unwrap();
    capped("bundle verify long-name.tar").await.expect(3, "a header is larger than the limit");
    figure("input past a limit");
}
