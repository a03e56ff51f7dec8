//! What a TAB offers in a real bash, and that the commands on a cluster name it in the same ways.

use clap::CommandFactory;
use ctl::{capi::Contract, cli::Cli};

use crate::support::{
    management::write_small_providers,
    provider::{PROVISION, Scene},
    proxy::kubeconfig_for,
    tools,
    workspace::{Running, Workspace},
};

/// Calls the function that the script has registered, as readline does.
const TAB: &str = r#"source <(ctl completion bash)
COMP_WORDS=(ctl "$@") COMP_CWORD=$# COMP_TYPE=9
$(complete -p ctl | sed 's/.*-F \([^ ]*\).*/\1/') ctl "${COMP_WORDS[-1]}"
printf '%s\n' "${COMPREPLY[@]}""#;

/// Flags are left out, unless the last word starts one.
async fn offered(workspace: &Workspace, line: &str) -> Vec<String> {
    let mut bash = workspace.command("bash".as_ref());
    let printed = Running::start(bash.args(["-c", TAB, "-"]).args(line.split(' '))).finish().await.expect(0, "").stdout;
    let wants_flags = line.rsplit(' ').next().unwrap().starts_with('-');
    printed.split_whitespace().filter(|word| wants_flags || !word.starts_with('-')).map(str::to_owned).collect()
}

#[tokio::test]
async fn names_come_from_the_cluster_the_kubeconfig_and_the_repositories() {
    let mut scene = Scene::new(Contract::V1beta2, "completion").await;
    scene.workspace.link(&scene.workspace.binary);
    scene.workspace.set("PATH", format!("{}:{}", scene.workspace.path("bin").display(), tools::search_path()));
    let workspace = &scene.workspace;
    write_small_providers(workspace);
    workspace.write("releases/infrastructure-fake/v2.0.0/cluster-template-big.yaml", "");
    workspace.write("releases/infrastructure-fake/v1.0.0/cluster-template-old.yaml", "");
    workspace.write("dead", kubeconfig_for("https://127.0.0.1:9").replace("test", "other"));
    workspace.write("sly", kubeconfig_for("https://127.0.0.1:9").replace("test", "$(id)"));
    workspace.ok(&format!("{PROVISION} --dir elsewhere")).await;
    scene.proxy.take_writes();
    for (line, names) in [
        ("prov", "provision"),
        ("destroy --delete-v", "--delete-volumes"),
        ("describe cluster -n completion ", "demo"),
        ("move --namespace = completion --cluster d", "demo"),
        ("destroy cluster -n comple", "completion"),
        ("get providers --kubeconfig-context ", "test"),
        ("get providers --kubeconfig ~/dead --kubeconfig-context ", "other"),
        ("move --to-kubeconfig dead --to-kubeconfig-context ", "other"),
        ("get providers --kubeconfig sly --kubeconfig-context ", ""),
        ("init -i fak", "fake"),
        ("init -b kubea", "kubeadm"),
        ("generate cluster new -i fake --flavor ", "big"),
        ("generate cluster new -i fake:v1.0.0 --flavor ", "old"),
        ("generate install-config --platform ss", "ssh"),
        ("wake --kubeconfig dead ", ""),
    ] {
        assert_eq!(offered(workspace, line).await.join(" "), names, "{line}");
    }
    assert_eq!(scene.proxy.take_writes(), [""; 0]);
    workspace.ok(&format!("{PROVISION} --dir clusters/demo")).await;
    assert_eq!(offered(workspace, "wake --kubeconfig dead ").await, ["demo"], "that of the asset directory");
}

#[test]
fn a_command_on_a_cluster_or_its_plane_takes_its_file_directory_and_state() {
    let mut root = Cli::command();
    root.build();
    for words in [
        "destroy",
        "describe cluster",
        "get kubeconfig",
        "get addons",
        "get join-command",
        "get providers",
        "alpha rollout",
        "gather",
        "hibernate",
        "wake",
        "certs rotate-ca",
    ] {
        let command = words.split(' ').fold(&root, |command, word| command.find_subcommand(word).unwrap());
        for flag in ["file", "dir", "state"] {
            assert!(command.get_arguments().any(|it| it.get_long() == Some(flag)), "{words} has no --{flag}");
        }
    }
}
