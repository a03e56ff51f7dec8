//! The inside of the `ctl` binary. It is a library only so that tests and benchmarks can reach it: the public
//! surface is the command line, its JSON and the stored formats. `docs/architecture.md` describes the layers.

pub mod addons;
pub mod capi;
pub mod certificates;
pub mod cli;
pub mod cluster;
pub mod commands;
pub mod config;
pub mod controlplane;
pub mod etcd;
pub mod exit;
pub mod files;
pub mod health;
pub mod hosted;
pub mod inventory;
pub mod k8s;
pub mod management;
pub mod manifest;
pub mod net;
pub mod pki;
pub mod plan;
pub mod platforms;
pub mod process;
pub mod providers;
pub mod render;
pub mod report;
pub mod repository;
pub mod secrets;
pub mod storage;
pub mod subst;
pub mod tarball;
pub mod ui;
pub mod version;
pub mod workflows;
pub mod workload;
pub mod yaml;
