//! Names a process so that another on the same host can tell whether it still runs.

use rustix::process::{Pid, getpid};

use super::os;

/// With its start time, as a pid is used again. `None` once it has ended.
fn instance(pid: Pid) -> Option<String> {
    Some(format!("{pid}@{}", os::start_time(pid)?))
}

pub fn own() -> String {
    let instance = instance(getpid()).unwrap_or_else(|| getpid().to_string());
    format!("{} {instance}", os::pid_scope().unwrap_or_else(describe))
}

/// True only if that is certain, so never for a process on another host.
pub fn has_ended(identity: &str) -> bool {
    let Some((its_scope, its_instance)) = identity.rsplit_once(' ') else { return false };
    let pid = its_instance.split('@').next().and_then(|pid| Pid::from_raw(pid.parse::<i32>().ok()?.max(0)));
    os::pid_scope().as_deref() == Some(its_scope) && pid.and_then(instance).as_deref() != Some(its_instance)
}

pub fn describe() -> String {
    format!("process {} on {}", std::process::id(), rustix::system::uname().nodename().to_string_lossy())
}
