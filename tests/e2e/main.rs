//! The real binary against real API servers. One test binary, so that the tests link once and share servers.

/// Runs each `async fn(Contract)` of a module as two tests, one for each contract.
macro_rules! under_both_contracts {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn v1beta1() {
                super::$test(ctl::capi::Contract::V1beta1).await;
            }

            #[tokio::test]
            async fn v1beta2() {
                super::$test(ctl::capi::Contract::V1beta2).await;
            }
        }
    )*};
}

mod addons;
mod adopt;
mod air_gap;
mod aws;
mod backup;
mod bundles;
mod cert_manager;
mod certs;
mod charts;
mod cli;
mod cloud_bootstrap;
mod cloud_controllers;
mod clusters;
mod completion;
mod consent;
mod control_plane;
mod convert;
mod day2;
mod destroy;
mod embedded;
mod faults;
mod fleet_example;
mod fleets;
mod foreign;
mod fuzz;
mod generate;
mod hibernation;
mod hooks;
mod hosted;
mod hosted_data;
mod hosted_nodes;
mod in_memory;
mod init;
mod input;
mod interop;
mod kubeadm;
mod kubeconfig;
mod kustomize;
mod like_helm;
mod local;
mod lock;
mod logins;
mod moving;
mod ownership;
mod pitfalls;
mod pivot;
mod plane_copy;
mod planes;
mod plans;
mod platforms;
mod presets;
mod processes;
mod programs;
mod promises;
mod provision;
mod refusals;
mod registries;
mod rekey;
mod released;
mod releases;
mod repositories;
mod resume;
mod samples;
mod secrets;
mod settings;
mod sops;
mod ssh;
mod ssh_adopt;
mod ssh_in_place;
mod ssh_kubeadm;
mod ssh_stock_server;
mod ssh_upgrade;
mod state;
mod status;
mod storage_faults;
#[path = "../support/mod.rs"]
mod support;
mod templates;
mod upgrade;
mod upstream;
mod volumes;
mod vsphere;
mod warnings;
mod waves;
mod workers;
