//! Certificate authorities and what they issue.

mod groups;

use std::{collections::BTreeSet, net::IpAddr, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use time::OffsetDateTime;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use x509_parser::{certificate::X509Certificate, extensions::GeneralName, pem::parse_x509_pem};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const AUTHORITY_DAYS: u32 = 3650;
/// Three years, with any leap day.
const LEAF_DAYS: u32 = 1096;
const CLOCK_SKEW: Duration = Duration::from_secs(5 * 60);

/// A certificate and its private key, both in PEM.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Identity {
    pub certificate: String,
    pub key: String,
}

impl Identity {
    /// Whether the key is the certificate's.
    pub fn is_pair(&self) -> bool {
        let Ok(key) = KeyPair::from_pem(&self.key) else { return false };
        check(&self.certificate, |certificate| {
            *certificate.public_key().subject_public_key.data == *key.public_key_raw()
        })
    }
}

#[derive(Clone, Copy)]
pub enum KeyType {
    /// Takes about a millisecond to make.
    Ecdsa,
    /// For keys that other programs load, some of which take nothing else.
    Rsa,
}

/// Who a certificate is for. With `hosts` it serves TLS as well as authenticating a client.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub name: &'a str,
    pub group: Option<&'a str>,
    pub hosts: &'a [String],
}

impl<'a> Subject<'a> {
    pub const ADMIN: Subject<'static> = Subject { name: "kubernetes-admin", group: Some("system:masters"), hosts: &[] };

    pub fn client(name: &'a str) -> Self {
        Self { name, group: None, hosts: &[] }
    }

    pub fn server(name: &'a str, hosts: &'a [String]) -> Self {
        Self { name, group: None, hosts }
    }

    /// Whether a certificate has exactly this name, group and set of hosts.
    pub fn is_named_by(self, certificate: &str) -> bool {
        let group = self.group.map(|group| format!("O={group}, ")).unwrap_or_default();
        // An IPv6 address has many spellings.
        let canonical = |host: &String| host.parse().map_or(host.clone(), |address: IpAddr| address.to_string());
        check(certificate, |certificate| {
            certificate.subject().to_string() == format!("{group}CN={}", self.name)
                && hosts_of(certificate) == Some(self.hosts.iter().map(canonical).collect())
        })
    }

    fn parameters(self, lifetime: Duration) -> Result<CertificateParams> {
        let mut parameters = CertificateParams::new(self.hosts.to_vec())?;
        parameters.distinguished_name = DistinguishedName::new();
        if let Some(group) = self.group {
            parameters.distinguished_name.push(DnType::OrganizationName, group);
        }
        parameters.distinguished_name.push(DnType::CommonName, self.name);
        let now = OffsetDateTime::now_utc();
        parameters.not_before = now - CLOCK_SKEW;
        parameters.not_after = now + lifetime;
        parameters.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        Ok(parameters)
    }
}

pub struct Authority {
    pub identity: Identity,
    issuer: Issuer<'static, KeyPair>,
}

impl Authority {
    pub fn generate(name: &str, key_type: KeyType) -> Result<Self> {
        let key = match key_type {
            KeyType::Ecdsa => ecdsa_key()?,
            KeyType::Rsa => KeyPair::generate_rsa_for(&rcgen::PKCS_RSA_SHA256, rcgen::RsaKeySize::_2048)?,
        };
        Self::self_signed(name, key)
    }

    /// A new certificate for the same name and key, so that all which the old one signed stays valid.
    pub fn renew(name: &str, key: &str) -> Result<Self> {
        Self::self_signed(name, KeyPair::from_pem(key)?)
    }

    fn self_signed(name: &str, key: KeyPair) -> Result<Self> {
        let parameters = authority_parameters(name)?;
        let identity = Identity { certificate: parameters.self_signed(&key)?.pem(), key: key.serialize_pem() };
        Ok(Self { identity, issuer: Issuer::new(parameters, key) })
    }

    /// A certificate for another CA of this name, by which those who trust this one trust all that the other signs.
    pub fn cross_sign(&self, name: &str, other: &Identity) -> Result<String> {
        let mut parameters = authority_parameters(name)?;
        parameters.use_authority_key_identifier_extension = true;
        // By default it follows from the key alone, and so would be that of the other's own certificate.
        parameters.serial_number = Some(OffsetDateTime::now_utc().unix_timestamp().unsigned_abs().into());
        Ok(parameters.signed_by(&KeyPair::from_pem(&other.key)?, &self.issuer)?.pem())
    }

    /// Checks what rcgen does not: that the certificate is a valid CA, and that the key is its key.
    pub fn load(identity: Identity) -> Result<Self> {
        let key = KeyPair::from_pem(&identity.key).map_err(|_| anyhow!("the key is not a PEM private key"))?;
        inspect(&identity.certificate, |certificate| {
            ensure!(certificate.is_ca(), "the certificate is not a CA");
            ensure!(certificate.validity().is_valid(), "the certificate has expired or is not valid yet");
            ensure!(identity.is_pair(), "the key does not belong to the certificate");
            Ok(())
        })??;
        Ok(Self { issuer: Issuer::from_ca_cert_pem(&identity.certificate, key)?, identity })
    }

    pub fn has_signed(&self, certificate: &str) -> bool {
        // rustls knows every kind of key that rcgen signs with, and x509-parser does not.
        let algorithms = aws_lc_rs::default_provider().signature_verification_algorithms.all;
        check(&self.identity.certificate, |authority| {
            let key = &authority.public_key().subject_public_key.data;
            check(certificate, |leaf| {
                let signed = leaf.tbs_certificate.as_ref();
                let signature = &leaf.signature_value.data;
                leaf.issuer().as_raw() == authority.subject().as_raw()
                    && algorithms.iter().any(|algorithm| algorithm.verify_signature(key, signed, signature).is_ok())
            })
        })
    }

    pub fn issue(&self, subject: Subject<'_>) -> Result<Identity> {
        self.issue_for(subject, DAY * LEAF_DAYS)
    }

    pub fn issue_for_user(&self, user: &str, groups: &[String], lifetime: Duration) -> Result<Identity> {
        let Identity { certificate, key } = self.issue_for(Subject::client(user), lifetime)?;
        Ok(Identity { certificate: groups::with_subject(&certificate, user, groups, self.issuer.key())?, key })
    }

    pub fn issue_for(&self, subject: Subject<'_>, lifetime: Duration) -> Result<Identity> {
        let key = ecdsa_key()?;
        let mut parameters = subject.parameters(lifetime)?;
        parameters.use_authority_key_identifier_extension = true;
        parameters.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
        if !subject.hosts.is_empty() {
            parameters.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
        }
        let certificate = parameters.signed_by(&key, &self.issuer)?.pem();
        // rcgen keeps one value for each attribute of a name, and would sign with the wrong issuer in silence.
        let issuer = inspect(&certificate, |leaf| leaf.issuer().as_raw().to_vec())?;
        let matches = inspect(&self.identity.certificate, |authority| authority.subject().as_raw() == issuer)?;
        ensure!(matches, "the CA's subject repeats an attribute, such as OU or DC; use a CA whose subject does not");
        Ok(Identity { certificate, key: key.serialize_pem() })
    }
}

fn authority_parameters(name: &str) -> Result<CertificateParams> {
    let mut parameters = Subject::client(name).parameters(DAY * AUTHORITY_DAYS)?;
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters.key_usages.extend([KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign]);
    Ok(parameters)
}

/// Each certificate of a PEM text, as it is written there.
pub fn certificates_in(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive("-----END CERTIFICATE-----\n").filter(|part| part.contains("-----BEGIN CERTIFICATE-----"))
}

/// P-256, not rcgen's default of P-384, which costs etcd seconds for the handshakes of an API server's start.
fn ecdsa_key() -> Result<KeyPair> {
    Ok(KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?)
}

/// A key that signs service account tokens.
pub fn signing_key() -> Result<String> {
    Ok(ecdsa_key()?.serialize_pem())
}

pub fn public_key(private_key: &str) -> Result<String> {
    Ok(KeyPair::from_pem(private_key)?.public_key_pem())
}

/// Such a key as Cluster API stores it, with the public half in the place of a certificate.
pub fn token_keys() -> Result<Identity> {
    let key = signing_key()?;
    Ok(Identity { certificate: public_key(&key)?, key })
}

/// What `kubeadm join` recognises a CA by.
pub fn public_key_hash(certificate: &str) -> Result<String> {
    inspect(certificate, |certificate| crate::files::sha256(certificate.public_key().raw))
}

/// Whether [`Authority::renew`] would give the same CA again, but for its dates.
pub fn is_self_signed(identity: &Identity, name: &str) -> bool {
    let fits = |certificate: &X509Certificate<'_>| {
        let parties = [certificate.subject(), certificate.issuer()];
        certificate.is_ca() && parties.iter().all(|party| party.to_string() == format!("CN={name}"))
    };
    identity.is_pair() && check(&identity.certificate, fits)
}

pub fn expiry(certificate: &str) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_second(inspect(certificate, |certificate| certificate.validity().not_after.timestamp()).ok()?)
        .ok()
}

/// Whether two certificates have the same subject and hosts.
pub fn has_same_names(first: &str, second: &str) -> bool {
    let names = |pem| inspect(pem, |certificate| (certificate.subject().to_string(), hosts_of(certificate))).ok();
    names(first) == names(second)
}

/// Whether a certificate in DER is for this host.
pub fn serves(certificate: &[u8], host: &str) -> bool {
    let parsed = x509_parser::parse_x509_certificate(certificate).ok();
    parsed.and_then(|(_, certificate)| hosts_of(&certificate)).is_some_and(|hosts| hosts.contains(host))
}

/// `None` if one of its names is neither a host name nor an address.
fn hosts_of(certificate: &X509Certificate<'_>) -> Option<BTreeSet<String>> {
    let host = |name: &GeneralName<'_>| match *name {
        GeneralName::DNSName(name) => Some(name.to_owned()),
        GeneralName::IPAddress(&[a, b, c, d]) => Some(IpAddr::from([a, b, c, d]).to_string()),
        GeneralName::IPAddress(bytes) => Some(IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?).to_string()),
        _ => None,
    };
    let extension = certificate.subject_alternative_name().ok()?;
    extension.iter().flat_map(|names| &names.value.general_names).map(host).collect()
}

/// False for what is no certificate.
fn check(certificate: &str, holds: impl FnOnce(&X509Certificate<'_>) -> bool) -> bool {
    inspect(certificate, holds).unwrap_or(false)
}

fn inspect<T>(certificate: &str, read: impl FnOnce(&X509Certificate<'_>) -> T) -> Result<T> {
    let (_, pem) = parse_x509_pem(certificate.as_bytes()).ok().context("the certificate is not PEM")?;
    Ok(read(&pem.parse_x509().ok().context("the certificate is not X.509")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_authority_issues_again() {
        for key_type in [KeyType::Ecdsa, KeyType::Rsa] {
            let loaded = Authority::load(Authority::generate("ca", key_type).unwrap().identity).unwrap();
            let leaf = loaded.issue(Subject::ADMIN).unwrap();
            let names = inspect(&leaf.certificate, |leaf| (leaf.subject().to_string(), leaf.issuer().to_string()));
            assert_eq!(names.unwrap(), ("O=system:masters, CN=kubernetes-admin".into(), "CN=ca".into()));
            assert!(loaded.has_signed(&leaf.certificate) && Subject::ADMIN.is_named_by(&leaf.certificate));
        }
    }

    #[test]
    fn new_keys_are_p256_even_under_a_stored_authority_on_another_curve() {
        let stored = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap().serialize_pem();
        let stored = Authority::load(Authority::renew("ca", &stored).unwrap().identity).unwrap();
        let keys = [
            stored.issue(Subject::ADMIN).unwrap().key,
            Authority::generate("ca", KeyType::Ecdsa).unwrap().identity.key,
            signing_key().unwrap(),
        ];
        for key in keys {
            assert_eq!(KeyPair::from_pem(&key).unwrap().algorithm(), &rcgen::PKCS_ECDSA_P256_SHA256);
        }
    }

    #[test]
    fn a_cross_signed_certificate_has_the_new_key_and_the_old_signature() {
        let [old, new] = [(); 2].map(|()| Authority::generate("ca", KeyType::Ecdsa).unwrap());
        let certificate = old.cross_sign("ca", &new.identity).unwrap();
        assert!(old.has_signed(&certificate) && !new.has_signed(&certificate));
        let both = [certificate.as_str(), &new.identity.certificate].concat();
        let hashes = Vec::from_iter(certificates_in(&both).map(|it| public_key_hash(it).unwrap()));
        assert_eq!(hashes, vec![public_key_hash(&new.identity.certificate).unwrap(); 2]);
    }

    #[test]
    fn a_foreign_key_and_a_leaf_are_refused_as_authorities() {
        let authority = Authority::generate("ca", KeyType::Ecdsa).unwrap();
        let refusal = |identity| Authority::load(identity).err().unwrap().to_string();
        assert!(is_self_signed(&authority.identity, "ca") && !is_self_signed(&authority.identity, "other"));
        assert!(!is_self_signed(&Identity { certificate: "damaged".into(), ..authority.identity.clone() }, "ca"));
        let mismatched = Identity { key: signing_key().unwrap(), ..authority.identity.clone() };
        assert_eq!(refusal(mismatched), "the key does not belong to the certificate");
        assert_eq!(refusal(authority.issue(Subject::ADMIN).unwrap()), "the certificate is not a CA");
    }
}
