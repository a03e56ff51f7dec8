//! Encryption with age, and the keys that the environment gives for it.

use std::{
    io::{BufReader, Cursor, Read, Write},
    path::Path,
    sync::{Arc, Mutex},
};

use age::{DecryptError, pq, scrypt, secrecy::ExposeSecret, x25519};
use anyhow::{Context, Result, anyhow, bail};

use crate::{
    config::install::state::{Encryption, Recipient},
    exit::{Exit, OrExit},
    files,
    report::locked,
    secrets,
};

const PASSPHRASE: &str = "CTL_PASSPHRASE";
pub const NEW_PASSPHRASE: &str = "CTL_NEW_PASSPHRASE";
const KEY: &str = "CTL_AGE_KEY";
const KEY_FILE: &str = "CTL_AGE_KEY_FILE";
/// It takes 128 MiB. The crate would choose by this host's speed, and a slower host would refuse the result.
const WORK_FACTOR: u8 = 17;
const MOST_WORK_FACTOR: u8 = 22;
/// Held while a passphrase is stretched, so that a fleet needs that memory only once.
static STRETCHING: Mutex<()> = Mutex::new(());
const MAGIC: &[u8] = b"age-encryption.org/";
const DAMAGED: &str = "it is damaged or cut short";

/// An age private key.
#[derive(Clone)]
enum Identity {
    Classic(x25519::Identity),
    PostQuantum(Arc<pq::Identity>),
}

impl Identity {
    fn parse(line: &str) -> Option<Self> {
        line.parse().map(Self::Classic).ok().or_else(|| Some(Self::PostQuantum(Arc::new(line.parse().ok()?))))
    }

    fn to_public(&self) -> Recipient {
        match self {
            Self::Classic(key) => Recipient::Classic(key.to_public()),
            Self::PostQuantum(key) => Recipient::PostQuantum(key.to_public().into()),
        }
    }

    fn for_age(&self) -> &dyn age::Identity {
        match self {
            Self::Classic(key) => key,
            Self::PostQuantum(key) => &**key,
        }
    }
}

fn for_age(recipient: &Recipient) -> &dyn age::Recipient {
    match recipient {
        Recipient::Classic(key) => key,
        Recipient::PostQuantum(key) => &**key,
    }
}

/// What can decrypt.
#[derive(Clone, Default)]
pub struct Keys {
    passphrase: Option<String>,
    /// Amid a rekey, some states already have this one.
    new_passphrase: Option<String>,
    identities: Vec<Identity>,
}

/// What to encrypt to.
#[derive(Clone)]
pub enum Protection {
    Recipients(Vec<Recipient>),
    Passphrase(String),
    None,
}

/// Ready to encrypt one file. A passphrase has been paid for by then.
pub struct Encryptor(Option<age::Encryptor>);

fn variable(name: &str) -> Result<Option<String>> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    value.into_string().map(Some).map_err(|_| anyhow!("{name} is not UTF-8 text"))
}

fn passphrase_in(name: &str) -> Result<Option<String>> {
    // A CI system keeps the newline that its secret was pasted with.
    let passphrase = variable(name)?.map(|text| text.trim_end_matches(['\r', '\n']).to_owned());
    Ok(passphrase.filter(|text| !text.is_empty()))
}

/// The one that `state rekey` is to change to.
pub fn new_passphrase() -> Result<Option<String>> {
    passphrase_in(NEW_PASSPHRASE).or_exit(Exit::Invalid)
}

impl Keys {
    pub fn of_passphrase(passphrase: &str) -> Self {
        Self { passphrase: Some(passphrase.into()), ..Self::default() }
    }

    pub fn has_passphrase(&self) -> bool {
        self.passphrase.is_some()
    }

    /// What these private keys open.
    pub fn public(&self) -> Protection {
        Protection::Recipients(self.identities.iter().map(Identity::to_public).collect())
    }

    pub fn from_environment() -> Result<Self> {
        let read = || {
            let mut identities = Vec::new();
            if let Some(text) = variable(KEY)? {
                identities.extend(Self::parse(&text).context(KEY)?.identities);
            }
            if let Some(file) = variable(KEY_FILE)? {
                // It may be the key itself, in the wrong variable.
                secrets::mark(if file.contains("AGE-SECRET-KEY") { &file } else { "" });
                let keys = files::read_text(Path::new(&file)).and_then(|text| Self::parse(&text));
                identities.extend(keys.context(KEY_FILE)?.identities);
            }
            anyhow::Ok(Self { passphrase: passphrase_in(PASSPHRASE)?, new_passphrase: new_passphrase()?, identities })
        };
        read().or_exit(Exit::Invalid)
    }

    /// A file as `age-keygen` writes it.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let identities: Option<Vec<Identity>> = lines.map(Identity::parse).collect();
        let identities = identities.filter(|found| !found.is_empty());
        let identities = identities.context("give what age-keygen writes: a line that starts with AGE-SECRET-KEY")?;
        Ok(Self { identities, ..Self::default() })
    }

    /// What is asked for now wins over the `earlier` recipients, and those over the environment.
    pub fn protection(&self, asked: &Encryption, earlier: &[Recipient]) -> Result<Protection> {
        Ok(match &self.passphrase {
            _ if asked.is_off => Protection::None,
            _ if !asked.recipients.is_empty() => Protection::Recipients(asked.recipients.clone()),
            _ if !earlier.is_empty() => Protection::Recipients(earlier.into()),
            Some(passphrase) => Protection::Passphrase(passphrase.clone()),
            None if !self.identities.is_empty() => self.public(),
            None => {
                return Err(Exit::Invalid.error(format!(
                    "it holds credentials, and there is no key for it; set {PASSPHRASE} or {KEY}, \
                     give --recipient, or pass --unencrypted"
                )));
            }
        })
    }

    pub fn decrypt(&self, data: &[u8]) -> Result<Vec<u8>> {
        let mut plain = Vec::new();
        let mut reader = match (self.decrypting(data), &self.new_passphrase) {
            (Err(error), Some(new)) => Self::of_passphrase(new).decrypting(data).map_err(|_| error)?,
            (reader, _) => reader?,
        };
        reader.read_to_end(&mut plain).context(DAMAGED)?;
        Ok(plain)
    }

    /// What is not encrypted passes as it is.
    pub fn decrypting<'a>(&self, mut source: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
        let mut start = Vec::new();
        source.by_ref().take(MAGIC.len() as u64).read_to_end(&mut start)?;
        let is_encrypted = start == MAGIC;
        let source = BufReader::new(Cursor::new(start).chain(source));
        if !is_encrypted {
            return Ok(Box::new(source));
        }
        let decryptor = age::Decryptor::new_buffered(source).context(DAMAGED)?;
        let (opened, given) = if decryptor.is_scrypt() {
            let passphrase =
                self.passphrase.as_deref().with_context(|| format!("it is encrypted; set {PASSPHRASE}"))?;
            let mut identity = scrypt::Identity::new(passphrase.into());
            identity.set_max_work_factor(MOST_WORK_FACTOR);
            let _turn = locked(&STRETCHING);
            (decryptor.decrypt([&identity as _].into_iter()), PASSPHRASE)
        } else if self.identities.is_empty() {
            bail!("it is encrypted to a public key; put the private key in {KEY}, or its path in {KEY_FILE}");
        } else {
            (decryptor.decrypt(self.identities.iter().map(Identity::for_age)), "the private key")
        };
        match opened {
            Err(DecryptError::NoMatchingKeys | DecryptError::DecryptionFailed | DecryptError::KeyDecryptionFailed) => {
                bail!("{given} is not the one that it was encrypted with")
            }
            opened => Ok(Box::new(opened.context(DAMAGED)?)),
        }
    }
}

impl Protection {
    /// A new private key that is as strong as this, and the protection that it opens.
    pub fn new_key(&self) -> (String, Self) {
        let is_classic = |recipient: &Recipient| matches!(recipient, Recipient::Classic(_));
        let (text, identity) = match self {
            Self::Recipients(all) if !all.iter().any(is_classic) => {
                let key = pq::Identity::generate();
                (key.to_string(), Identity::PostQuantum(key.into()))
            }
            _ => {
                #[expect(deprecated, reason = "the owner of a classic key may have an age that reads no other")]
                let key = x25519::Identity::generate();
                (key.to_string(), Identity::Classic(key))
            }
        };
        (format!("{}\n", text.expose_secret()), Self::Recipients(vec![identity.to_public()]))
    }

    /// The public keys, as text.
    pub fn recipients(&self) -> Vec<String> {
        if let Self::Recipients(all) = self { all.iter().map(ToString::to_string).collect() } else { Vec::new() }
    }

    /// The end of a file's name.
    pub fn suffix(&self) -> &'static str {
        if matches!(self, Self::None) { "" } else { ".age" }
    }

    pub fn encryptor(&self) -> Result<Encryptor> {
        Ok(Encryptor(match self {
            Self::None => None,
            Self::Recipients(all) => Some(age::Encryptor::with_recipients(all.iter().map(for_age))?),
            Self::Passphrase(passphrase) => {
                let mut recipient = scrypt::Recipient::new(passphrase.as_str().into());
                recipient.set_work_factor(WORK_FACTOR);
                let _turn = locked(&STRETCHING);
                Some(age::Encryptor::with_recipients([&recipient as _].into_iter())?)
            }
        }))
    }

    pub fn encrypt(&self, plain: &[u8]) -> Result<Vec<u8>> {
        let mut sealed = Vec::new();
        self.encryptor()?.encrypt(&mut sealed, |sink| Ok(sink.write_all(plain)?))?;
        Ok(sealed)
    }
}

impl Encryptor {
    /// Passes all that `write` writes on to `sink`.
    pub fn encrypt(self, sink: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let Some(encryptor) = self.0 else { return write(sink) };
        let mut writer = encryptor.wrap_output(sink)?;
        write(&mut writer)?;
        writer.finish()?;
        Ok(())
    }
}
