//! Names a process so that another on the same host can tell whether it still runs.

/// A pid means something only within one boot and one pid namespace.
fn scope() -> Option<String> {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("{}/{}", boot.trim(), std::fs::read_link("/proc/self/ns/pid").ok()?.display()))
}

/// With its start time, as a pid is used again. `None` once it has ended.
fn instance(pid: &str) -> Option<String> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let (state, started) = (*fields.first()?, fields.get(19)?);
    (state != "Z").then(|| format!("{pid}@{started}"))
}

pub fn own() -> String {
    let pid = std::process::id().to_string();
    format!("{} {}", scope().unwrap_or_else(describe), instance(&pid).unwrap_or(pid))
}

/// True only if that is certain, so never for a process on another host.
pub fn has_ended(identity: &str) -> bool {
    let Some((its_scope, its_instance)) = identity.rsplit_once(' ') else { return false };
    let pid = its_instance.split('@').next().unwrap_or_default();
    scope().as_deref() == Some(its_scope) && instance(pid).as_deref() != Some(its_instance)
}

pub fn describe() -> String {
    format!("process {} on {}", std::process::id(), rustix::system::uname().nodename().to_string_lossy())
}
