//! Encrypting the kept versions of remote state anew. After any one write, each opens with the old key or the new.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use tokio::task::spawn_blocking;

use super::versions::{self, Expected, HEAD, KEY, REKEYED, Writer, path};
use crate::{
    exit::Exit,
    files,
    k8s::Effect,
    plan::{Deletion, Plan, Step, Target},
    storage::{
        self, Bucket, Bytes, Revision,
        encryption::{Keys, Protection},
    },
};

const STAGE: &str = "Rekey";
const ENCRYPTED_HEAD: &str = "state.tar.gz.age";

enum Task {
    /// Only what a killed run has left is to go.
    Tidy,
    /// Its own key is encrypted to the new one. This is its text.
    Rewrap(String),
    /// It is written again, with or without encryption, from the head of this name.
    Rewrite(&'static str),
}

struct Version {
    number: u64,
    /// Its objects. The heads come first, as a version must not have one without its other parts.
    names: Vec<String>,
    task: Task,
    /// Those of them that it no longer needs afterwards.
    obsolete: Vec<String>,
}

pub struct Rekey<'a> {
    bucket: &'a Bucket,
    keys: &'a Keys,
    target: &'a Protection,
    /// Oldest first, so that the old key opens the state until the very last write.
    versions: Vec<Version>,
    /// The older versions that no key at hand opens, each with why.
    pub unreadable: Vec<String>,
}

impl<'a> Rekey<'a> {
    /// It only reads, and fails unless the newest version can be done.
    pub async fn prepare(bucket: &'a Bucket, keys: &'a Keys, target: &'a Protection) -> Result<Self> {
        let all = versions::objects(bucket).await?;
        let newest = all.iter().rfind(|(_, name)| name.starts_with(HEAD)).map_or(0, |(number, _)| *number);
        let expected = Expected { by_lock: storage::saved_version(bucket).await?, by_working_copy: None };
        if let Some(loss) = versions::loss(&all, newest, expected) {
            return Err(Exit::Invalid.error(format!("cannot use the state in {}: {loss}", bucket.url)));
        }
        let mut folders = BTreeMap::<u64, Vec<String>>::new();
        for (number, name) in all.into_iter().rev() {
            folders.entry(number).or_default().push(name);
        }
        let mut rekey = Self { bucket, keys, target, versions: Vec::new(), unreadable: Vec::new() };
        for (number, names) in folders {
            let place = bucket.url.join(&path(number, ""));
            match rekey.inspect(number, names).await {
                Ok(version) => rekey.versions.push(version),
                Err(error) if number == newest || Exit::of(&error) == Exit::Management => {
                    return Err(error.context(format!("nothing was changed, as {place} does not open")));
                }
                Err(error) => rekey.unreadable.push(format!("{place}: {error:#}")),
            }
        }
        rekey.versions.retain(|version| !matches!(version.task, Task::Tidy) || !version.obsolete.is_empty());
        Ok(rekey)
    }

    fn encrypts(&self) -> bool {
        !matches!(self.target, Protection::None)
    }

    async fn get(&self, number: u64, name: &str) -> Result<(Bytes, Revision)> {
        self.bucket.get(&path(number, name)).await?.with_context(|| format!("it lacks its {name}"))
    }

    /// Without a private key, nothing else tells who can open a `key.age`.
    fn mark_of(&self, sealed_key: &[u8]) -> Option<String> {
        let recipients = self.target.recipients().join(",");
        let digest = files::sha256([sealed_key, recipients.as_bytes()].concat());
        (!recipients.is_empty()).then(|| format!("{REKEYED}{}", &digest[..32]))
    }

    async fn inspect(&self, number: u64, names: Vec<String>) -> Result<Version> {
        let has = |name: &str| names.iter().any(|present| present == name);
        let mut mark = None;
        // A plain head is the last of its parts to be written, and the first to go, so it can always be relied on.
        let task = match (has(HEAD), has(ENCRYPTED_HEAD)) {
            // No run has finished it, and so none has acted on it.
            (false, false) => return Ok(Version { number, obsolete: names.clone(), names, task: Task::Tidy }),
            (true, _) if self.encrypts() => Task::Rewrite(HEAD),
            (true, _) => Task::Tidy,
            (false, true) => {
                let (sealed, _) = self.get(number, KEY).await?;
                mark = self.mark_of(&sealed).filter(|mark| has(mark));
                let is_done = match self.target {
                    Protection::Passphrase(new) => {
                        versions::open_key(Keys::of_passphrase(new), sealed.clone()).await.is_ok()
                    }
                    _ => mark.is_some(),
                };
                if is_done {
                    Task::Tidy
                } else {
                    let own_key = versions::open_key(self.keys.clone(), sealed).await?;
                    if self.encrypts() { Task::Rewrap(own_key) } else { Task::Rewrite(ENCRYPTED_HEAD) }
                }
            }
        };
        let stays = |name: &String| match name.starts_with(REKEYED) {
            true => Some(name) == mark.as_ref(),
            false => self.is_in_new_form(name),
        };
        let obsolete = names.iter().filter(|name| !stays(name)).cloned().collect();
        Ok(Version { number, names, task, obsolete })
    }

    fn is_in_new_form(&self, name: &str) -> bool {
        name.ends_with(".age") == self.encrypts() && !name.starts_with(REKEYED)
    }

    /// How many versions are yet to be encrypted anew.
    pub fn pending(&self) -> usize {
        self.versions.iter().filter(|version| !matches!(version.task, Task::Tidy)).count()
    }

    pub fn plan(&self) -> Plan<'_> {
        let mut plan = Plan::default();
        for version in &self.versions {
            let Version { number, task, obsolete, .. } = version;
            let name = match task {
                Task::Tidy => format!("Clear what an unfinished run has left of version {number}"),
                _ if self.encrypts() => format!("Encrypt version {number} with the new key"),
                _ => format!("Decrypt version {number}"),
            };
            let deletion = |name: &String| {
                let object = self.bucket.url.join(&path(*number, name));
                Deletion::described(object.to_string(), "the new key does not use it").on(Target::Host)
            };
            let deletions = Vec::from_iter(obsolete.iter().filter(|name| !name.starts_with(REKEYED)).map(deletion));
            plan.then(Step::new(STAGE, name).on(Target::Host).deleting(&deletions), self.carry_out(version));
        }
        plan
    }

    async fn carry_out(&self, version: &Version) -> Result<Effect> {
        match &version.task {
            Task::Tidy => {}
            Task::Rewrap(own_key) => self.rewrap(version.number, own_key).await?,
            Task::Rewrite(head) => self.rewrite(version, head).await?,
        }
        for name in &version.obsolete {
            self.bucket.delete(&path(version.number, name)).await?;
        }
        Ok(Effect::Changed)
    }

    async fn put(&self, number: u64, name: &str, content: Vec<u8>, over: Option<&Revision>) -> Result<()> {
        let written = self.bucket.put(&path(number, name), content.into(), over).await?;
        let place = self.bucket.url.join(&path(number, name));
        written.map(drop).ok_or_else(|| Exit::Locked.error(format!("somebody else has written {place}")))
    }

    async fn mark(&self, number: u64, sealed_key: &[u8]) -> Result<()> {
        let Some(mark) = self.mark_of(sealed_key) else { return Ok(()) };
        self.put(number, &mark, Vec::new(), None).await
    }

    /// The key goes last, so a version whose key is new is done, and no later run goes back to the old recipients.
    async fn rewrap(&self, number: u64, own_key: &str) -> Result<()> {
        let (head, revision) = self.get(number, ENCRYPTED_HEAD).await?;
        let (old_key, of_old_key) = self.get(number, KEY).await?;
        let head = versions::with_recipients(&head, &Keys::parse(own_key)?, &old_key, self.target.recipients()).await?;
        self.put(number, ENCRYPTED_HEAD, head, Some(&revision)).await?;

        let target = self.target.clone();
        let text = own_key.to_owned();
        let sealed = spawn_blocking(move || target.encrypt(text.as_bytes())).await??;
        self.mark(number, &sealed).await?;
        self.put(number, KEY, sealed, Some(&of_old_key)).await
    }

    async fn rewrite(&self, Version { number, names, .. }: &Version, head: &str) -> Result<()> {
        let found = versions::read(self.bucket, *number, head, self.keys).await?;
        let found = found.with_context(|| format!("a part of version {number} is missing"))?;
        // From a run that was killed here.
        for name in names.iter().filter(|name| self.is_in_new_form(name)) {
            self.bucket.delete(&path(*number, name)).await?;
        }
        Writer::new(self.bucket, *number, self.target.clone()).write(&found.entries).await?;
        if self.encrypts() {
            self.mark(*number, &self.get(*number, KEY).await?.0).await?;
        }
        Ok(())
    }
}
