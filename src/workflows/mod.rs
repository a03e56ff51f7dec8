//! What the commands do. A workflow takes plain values and an [`Operation`](crate::operation::Operation), works out a
//! change, and has the operation carry it out. It prints nothing, and needs no terminal.

pub mod adopt;
pub mod backup;
pub mod bundles;
pub mod certs;
pub mod describe;
pub mod destroy;
pub mod gather;
pub mod generate_cluster;
pub mod hibernation;
pub mod host_command;
pub mod kubeconfig;
pub mod list;
pub mod moving;
mod pivot;
pub mod planes;
pub mod providers;
pub mod provision;
pub mod rehearsal;
pub mod rekey;
pub mod restore;
pub mod rollout;
pub mod status;
pub mod validate;
