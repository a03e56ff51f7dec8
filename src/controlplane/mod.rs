//! One description of a Kubernetes control plane: its components' `flags`, and the `certificates` that they read.
//!
//! `process` runs it on loopback, for the embedded plane and platform `local`. `hosted` runs it as pods.

pub mod certificates;
pub mod dns;
pub mod encryption;
pub mod flags;
pub mod kubeadm_etcd;
pub mod machine;
mod process;
mod traits;

pub use self::{
    certificates::LOOPBACK,
    flags::{Component, Purpose},
    process::{Member, Ports, Trust, connect_to_etcd},
    traits::{ControlPlane, Recovery, WithTimeout, data_deletion},
};
