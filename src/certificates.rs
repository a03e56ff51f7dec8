//! The one reconciler for certificates. A caller describes a [`Certificate`] or a [`Ca`]; this compares it with the
//! stored Secret, and issues what is missing, wrong or due.

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::{
    exit::{Exit, OrExit},
    health::Health,
    k8s::{Client, Effect},
    manifest::{Object, kubeconfig},
    pki::{self, Authority, Identity, KeyType, Subject},
    report,
};

// The keys of a Secret, and so the names of its files in a volume.
pub const TLS_CRT: &str = "tls.crt";
pub const TLS_KEY: &str = "tls.key";
pub const CA_CRT: &str = "ca.crt";
pub const KUBECONFIG: &str = "value";

pub const DUE_DAYS: i64 = 30;
const RENEW_WITHIN: SignedDuration = SignedDuration::from_hours(DUE_DAYS * 24);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Renew {
    /// What every run does on its way. It leaves CAs alone.
    LeavesWhenDue,
    /// `certs renew --if-due`.
    WhenDue,
    /// `certs renew`: every leaf, and the CAs that are due.
    Now,
}

#[derive(Debug, PartialEq, Eq)]
enum Decision {
    Keep,
    Issue(&'static str),
}

pub fn is_due(certificate: &str, now: Timestamp) -> bool {
    ends_soon(pki::expiry(certificate), now)
}

fn ends_soon(expiry: Option<Timestamp>, now: Timestamp) -> bool {
    expiry.is_none_or(|expiry| expiry.duration_since(now) < RENEW_WITHIN)
}

fn identity_in(secret: &Object) -> Option<Identity> {
    secret.key_pair().or_else(|| kubeconfig::client_identity(&secret.secret_text(KUBECONFIG)?))
}

/// That of a key pair or a kubeconfig, or one that is stored without its key.
pub fn certificate_in(secret: &Object) -> Option<String> {
    identity_in(secret).map(|identity| identity.certificate).or(secret.secret_text(TLS_CRT))
}

pub fn with_key_pair(mut secret: Object, identity: &Identity) -> Object {
    secret.set_secret_value(TLS_CRT, &identity.certificate);
    secret.set_secret_value(TLS_KEY, &identity.key);
    secret
}

/// A leaf certificate that is wanted.
pub struct Certificate<'a> {
    subject: Subject<'a>,
    issuer: &'a Authority,
    /// The CA that its holder trusts the other side by.
    trusted: &'a str,
    /// Certificates that its holder shows after its own.
    chain: &'a str,
    format: Format<'a>,
}

enum Format<'a> {
    KeyPair,
    Kubeconfig { cluster: &'a str, server: &'a str },
}

impl<'a> Certificate<'a> {
    pub fn new(subject: Subject<'a>, issuer: &'a Authority) -> Self {
        Self { subject, issuer, trusted: &issuer.identity.certificate, chain: "", format: Format::KeyPair }
    }

    pub fn trusting(self, trusted: &'a str) -> Self {
        Self { trusted, ..self }
    }

    pub fn followed_by(self, chain: &'a str) -> Self {
        Self { chain, ..self }
    }

    pub fn in_kubeconfig(self, cluster: &'a str, server: &'a str) -> Self {
        Self { format: Format::Kubeconfig { cluster, server }, ..self }
    }

    fn files_for(&self, identity: Identity) -> Result<Vec<(&'static str, String)>> {
        Ok(match self.format {
            Format::KeyPair => {
                let own = pki::certificates_in(&identity.certificate).next().unwrap_or_default();
                vec![(TLS_CRT, [own, self.chain].concat()), (TLS_KEY, identity.key), (CA_CRT, self.trusted.into())]
            }
            Format::Kubeconfig { cluster, server } => {
                vec![(KUBECONFIG, kubeconfig::render(cluster, server, self.trusted, &identity)?)]
            }
        })
    }

    /// A new key and certificate, as the name and content of each file.
    pub fn issue(&self) -> Result<Vec<(&'static str, String)>> {
        self.files_for(self.issuer.issue(self.subject)?)
    }

    /// Goes by what the Secret holds, so it does not matter which release of `ctl` wrote it.
    fn decide(&self, stored: Option<&Object>, renew: Renew, now: Timestamp) -> Decision {
        let Some(stored) = stored else { return Decision::Issue("it is missing") };
        let Some(identity) = identity_in(stored).filter(Identity::is_pair) else {
            return Decision::Issue("it holds no certificate with its key");
        };
        let is_stored = |(name, content): &(&str, String)| stored.secret_text(name).as_ref() == Some(content);
        if !self.issuer.has_signed(&identity.certificate) {
            Decision::Issue("another CA signed it")
        } else if !self.subject.is_named_by(&identity.certificate) {
            Decision::Issue("it has other names")
        } else if is_due(&identity.certificate, now) {
            Decision::Issue("it is due")
        } else if !self.files_for(identity).is_ok_and(|files| files.iter().all(is_stored)) {
            Decision::Issue("it names another CA or server")
        } else if renew == Renew::Now {
            Decision::Issue("a renewal was asked for")
        } else {
            Decision::Keep
        }
    }

    /// `secret` has no data yet. Returns it as it then is.
    pub async fn reconcile(&self, client: &Client, mut secret: Object, renew: Renew) -> Result<(Effect, Object)> {
        let stored = client.get_like(&secret).await?.inspect(Object::mark_secret_values);
        let Decision::Issue(reason) = self.decide(stored.as_ref(), renew, Timestamp::now()) else {
            return Ok((Effect::None, stored.unwrap_or(secret)));
        };
        report::debug(format!("issuing {}: {reason}", secret.id()));
        for (name, content) in self.issue()? {
            secret.set_secret_value(name, content);
        }
        secret.mark_secret_values();
        client.apply(&secret).await?;
        Ok((Effect::Changed, secret))
    }
}

/// A CA that is wanted. Its key is made once and never replaced, as all that it signed rests on it.
pub struct Ca<'a> {
    pub name: &'a str,
    pub key_type: KeyType,
    pub renewal: CaRenewal,
}

/// Whether a CA that is due gets a new certificate for the same key.
#[derive(Clone, Copy)]
pub enum CaRenewal {
    Never,
    /// Only if that gives the same CA again, but for its dates.
    IfSelfSigned,
    /// For a CA that `ctl` itself hands to all who trust it.
    Always,
}

impl From<Renew> for CaRenewal {
    fn from(renew: Renew) -> Self {
        if renew == Renew::LeavesWhenDue { Self::Never } else { Self::IfSelfSigned }
    }
}

impl Ca<'_> {
    fn decide(&self, stored: Option<&Object>, now: Timestamp) -> Decision {
        let Some(stored) = stored else { return Decision::Issue("it is missing") };
        let Some(due) = stored.key_pair().filter(|pair| is_due(&pair.certificate, now)) else { return Decision::Keep };
        match self.renewal {
            CaRenewal::Always => Decision::Issue("it is due"),
            CaRenewal::IfSelfSigned if pki::is_self_signed(&due, self.name) => Decision::Issue("it is due"),
            _ => Decision::Keep,
        }
    }

    /// `secret` has no data yet, and `stored` is its live counterpart. Returns it as it then is.
    pub async fn reconcile(&self, client: &Client, secret: Object, stored: Option<Object>) -> Result<(Effect, Object)> {
        stored.iter().for_each(Object::mark_secret_values);
        let Decision::Issue(reason) = self.decide(stored.as_ref(), Timestamp::now()) else {
            return Ok((Effect::None, stored.unwrap_or(secret)));
        };
        report::debug(format!("issuing {}: {reason}", secret.id()));
        let written = if let Some(stored) = stored {
            let key = stored.secret_text(TLS_KEY).unwrap_or_default();
            let renewed = Authority::renew(self.name, &key).with_context(|| format!("cannot renew {}", stored.id()))?;
            client.replace(&with_key_pair(stored.clone(), &renewed.identity), &stored).await?
        } else {
            // An RSA key takes long enough to hold up the other steps.
            let name = self.name.to_owned();
            let key_type = self.key_type;
            let made = tokio::task::spawn_blocking(move || Authority::generate(&name, key_type)).await??;
            // Of two runs that race, both go on with the first one's.
            client.create(&with_key_pair(secret, &made.identity)).await?
        };
        written.mark_secret_values();
        Ok((Effect::Changed, written))
    }
}

/// Nodes and clients trust a CA for good, so one that cannot be used is never replaced.
pub fn authority_in(secret: &Object) -> Result<Authority> {
    secret.mark_secret_values();
    let load = || {
        let authority = Authority::load(secret.key_pair().context("it needs the keys tls.crt and tls.key")?)?;
        authority.issue(Subject::ADMIN).map(|_| authority)
    };
    load()
        .with_context(|| format!("cannot use {} as a CA, and never replaces one; mend or restore it", secret.id()))
        .or_exit(Exit::Invalid)
}

/// One row of `ctl certs check`.
#[derive(Clone, Serialize)]
pub struct Status {
    pub provider: String,
    pub namespace: String,
    /// For a certificate outside a Secret, its machine and its file.
    pub secret: String,
    pub expires: Option<Timestamp>,
    /// Expired, unreadable, or within 30 days of its end.
    pub due: bool,
    /// Why it could not be looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<String>,
}

impl Status {
    pub fn new(provider: &str, namespace: &str, name: &str, expires: Option<Timestamp>) -> Self {
        let due = ends_soon(expires, Timestamp::now());
        Self {
            provider: provider.into(),
            namespace: namespace.into(),
            secret: name.into(),
            expires,
            due,
            unknown: None,
        }
    }

    pub fn of(secret: &Object, provider: &str) -> Self {
        secret.mark_secret_values();
        let certificate = certificate_in(secret);
        Self::new(provider, secret.namespace(), secret.name(), certificate.as_deref().and_then(pki::expiry))
    }

    pub fn unknown(provider: &str, namespace: &str, name: &str, reason: impl std::fmt::Display) -> Self {
        Self { due: false, unknown: Some(format!("{reason:#}")), ..Self::new(provider, namespace, name, None) }
    }

    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expiry| expiry <= Timestamp::now())
    }

    pub fn health(&self) -> Health {
        let Self { provider, namespace, secret, .. } = self;
        match (&self.unknown, self.due) {
            (Some(reason), _) => Health::Unknown(format!("{namespace}/{secret} of {provider}: {reason}")),
            (None, true) => Health::Broken(format!("{namespace}/{secret} of {provider}")),
            (None, false) => Health::Healthy,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Decision::*, *};

    fn authority() -> Authority {
        Authority::generate("ca", KeyType::Ecdsa).unwrap()
    }

    fn in_days(days: i64) -> Timestamp {
        Timestamp::now() + SignedDuration::from_hours(24 * days)
    }

    #[test]
    fn a_leaf_is_issued_only_for_a_reason() {
        let ca = authority();
        let namesake = authority();
        let hosts = ["Api.test", "10.0.0.1", "fd00:0::1"].map(String::from);
        let wanted = |hosts, ca| Certificate::new(Subject::server("api", hosts), ca);
        let mut stored = Object::new("v1", "Secret", "default", "a");
        for (name, content) in wanted(&hosts, &ca).issue().unwrap() {
            stored.set_secret_value(name, content);
        }
        let decide = |wanted: Certificate<'_>, days| wanted.decide(Some(&stored), Renew::WhenDue, in_days(days));

        assert_eq!(decide(wanted(&hosts, &ca), 1065), Keep);
        assert_eq!(decide(wanted(&hosts, &ca), 1067), Issue("it is due"));
        assert_eq!(decide(wanted(&hosts[1..], &ca), 0), Issue("it has other names"));
        assert_eq!(decide(wanted(&hosts, &namesake), 0), Issue("another CA signed it"));
        assert_eq!(decide(wanted(&hosts, &ca).trusting("other"), 0), Issue("it names another CA or server"));
        stored.set_secret_value(TLS_KEY, &ca.identity.key);
        let damaged = wanted(&hosts, &ca).decide(Some(&stored), Renew::WhenDue, in_days(0));
        assert_eq!(damaged, Issue("it holds no certificate with its key"));
    }

    #[test]
    fn a_ca_is_renewed_only_if_due_and_ours() {
        let stored = with_key_pair(Object::new("v1", "Secret", "default", "a"), &authority().identity);
        let decide = |name, renew: Renew, days| {
            Ca { name, key_type: KeyType::Ecdsa, renewal: renew.into() }.decide(Some(&stored), in_days(days))
        };
        assert_eq!(decide("ca", Renew::Now, 0), Keep);
        assert_eq!(decide("ca", Renew::WhenDue, 3630), Issue("it is due"));
        assert_eq!(decide("ca", Renew::LeavesWhenDue, 3630), Keep);
        assert_eq!(decide("other", Renew::Now, 3630), Keep);
    }
}
