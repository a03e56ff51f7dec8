//! The benchmarks of `docs/reference/performance.md`. The arguments name those to run, and none means all.

mod addons;
mod backup;
mod embedded;
mod fleets;
mod footprint;
mod hosted;
mod local;
mod measure;
mod moving;
mod planes;
mod providers;
mod questions;
mod reaction;
mod remote_state;
mod ssh;
#[path = "../../tests/support/mod.rs"]
mod support;

use futures::{FutureExt, future::LocalBoxFuture};

type Benchmark = fn() -> LocalBoxFuture<'static, ()>;

const ALL: [(&str, Benchmark); 18] = [
    ("providers", || providers::run().boxed_local()),
    ("local", || local::run().boxed_local()),
    ("embedded", || embedded::start().boxed_local()),
    ("fleets", || fleets::of_a_hundred().boxed_local()),
    ("thousand", || fleets::of_a_thousand().boxed_local()),
    ("validate", || fleets::validation().boxed_local()),
    ("footprint", || footprint::run().boxed_local()),
    ("machines", || fleets::many_machines().boxed_local()),
    ("reaction", || reaction::run().boxed_local()),
    ("in-memory", || embedded::provision().boxed_local()),
    ("hosted", || hosted::run().boxed_local()),
    ("planes", || planes::run().boxed_local()),
    ("move", || moving::run().boxed_local()),
    ("addons", || addons::run().boxed_local()),
    ("unchanged-addon", || addons::unchanged().boxed_local()),
    ("backup", || backup::run().boxed_local()),
    ("ssh-checks", || ssh::of_checks().boxed_local()),
    ("ssh-cluster", || ssh::of_a_cluster().boxed_local()),
];

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let names = ALL.map(|(name, _)| name);
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the benchmarks are {}", names.join(", "));
    if let [name] = &wanted[..] {
        println!("\n== {name}");
        let (_, run) = ALL.iter().find(|(known, _)| known == name).unwrap();
        return support::server::runtime().block_on(run());
    }
    // Each in a process of its own, since some leave the network, and a shared server would disturb the next.
    for name in names.iter().filter(|name| wanted.is_empty() || wanted.iter().any(|it| it == *name)) {
        assert!(std::process::Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap().success());
    }
}
