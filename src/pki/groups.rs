//! A client certificate for a user in several groups. Each is an `O` of its subject, and rcgen writes only one.

use anyhow::{Context, Result};
use rcgen::{KeyPair, SigningKey};
use yasna::{DERWriter, models::ObjectIdentifier};

const ORGANIZATION: [u64; 4] = [2, 5, 4, 10];
const COMMON_NAME: [u64; 4] = [2, 5, 4, 3];
/// Among the fields of RFC 5280's `TBSCertificate`.
const SUBJECT: usize = 5;

fn fields_of(sequence: &[u8]) -> Result<Vec<Vec<u8>>> {
    Ok(yasna::parse_der(sequence, |reader| reader.collect_sequence_of(|field| field.read_der()))?)
}

fn sequence_of(fields: &[Vec<u8>]) -> Vec<u8> {
    yasna::construct_der(|writer| {
        writer.write_sequence(|all| fields.iter().for_each(|field| all.next().write_der(field)))
    })
}

fn attribute(kind: [u64; 4], text: &str) -> Vec<u8> {
    let kind = yasna::construct_der(|writer| writer.write_oid(&ObjectIdentifier::from_slice(&kind)));
    let text = yasna::construct_der(|writer| writer.write_utf8_string(text));
    let pair = sequence_of(&[kind, text]);
    yasna::construct_der(|writer: DERWriter<'_>| writer.write_set(|set| set.next().write_der(&pair)))
}

/// Gives a certificate this subject, and has its issuer sign it again. Both are in PEM.
pub fn with_subject(certificate: &str, user: &str, groups: &[String], issuer: &KeyPair) -> Result<String> {
    let [signed, algorithm, _]: [Vec<u8>; 3] =
        fields_of(pem::parse(certificate)?.contents())?.try_into().ok().context("it is no certificate")?;
    let of_groups = groups.iter().map(|group| attribute(ORGANIZATION, group));
    let subject = sequence_of(&Vec::from_iter(of_groups.chain([attribute(COMMON_NAME, user)])));
    let mut fields = fields_of(&signed)?;
    *fields.get_mut(SUBJECT).context("the certificate has no subject")? = subject;

    let signed = sequence_of(&fields);
    let signature = issuer.sign(&signed)?;
    let signature = yasna::construct_der(|writer| writer.write_bitvec_bytes(&signature, signature.len() * 8));
    let certificate = pem::Pem::new("CERTIFICATE", sequence_of(&[signed, algorithm, signature]));
    Ok(pem::encode_config(&certificate, pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF)))
}
