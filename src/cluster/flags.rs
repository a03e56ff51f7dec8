//! The flags that a cluster's objects give Kubernetes' programs, beyond those that kubeadm or `ctl` chooses.

use serde_json::Value;

use crate::{config::preset::Program, hosted, manifest::Object, render::kubeadm};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flag {
    pub program: Program,
    pub name: String,
    pub value: String,
}

/// Of a kubeadm or a hosted control plane, or a kubeadm configuration. Any other object has none.
pub fn given_by(object: &Object) -> Vec<Flag> {
    let mut flags = Vec::new();
    for program in Program::ALL {
        let mut lists = kubeadm::flag_lists(object.kind(), program);
        let of_hosted = match program {
            Program::ApiServer => Some("/spec/apiServer/extraArgs"),
            Program::ControllerManager => Some("/spec/controllerManager/extraArgs"),
            Program::Scheduler => Some("/spec/scheduler/extraArgs"),
            Program::Etcd | Program::Kubelet => None,
        };
        if object.kind() == hosted::KIND {
            lists.extend(of_hosted.map(str::to_owned));
        }
        let flag = |name: &str, value: &Value| Flag {
            program,
            name: name.into(),
            value: value.as_str().unwrap_or_default().into(),
        };
        for list in lists.iter().filter_map(|pointer| object.pointer(pointer)) {
            flags.extend(list.as_object().into_iter().flatten().map(|(name, value)| flag(name, value)));
            flags.extend(
                list.as_array().into_iter().flatten().filter_map(|it| Some(flag(it["name"].as_str()?, &it["value"]))),
            );
        }
    }
    flags
}
