//! Values that must never be shown. Inputs mark them; everything that is printed or saved passes through [`redact`].

mod fields;
mod set;

use std::sync::{LazyLock, Mutex};

use base64::{Engine, prelude::BASE64_STANDARD};
use regex::Regex;

pub use self::fields::{fields_in, texts_in};
use self::set::Set;
use crate::report::locked;

pub const MASK: &str = "[redacted]";

/// Masking anything shorter would blank out ordinary words and numbers.
const SHORTEST: usize = 6;

static MARKED: LazyLock<Mutex<Set>> = LazyLock::new(Mutex::default);

/// Masked only in a program's output, as elsewhere they would blank out ordinary YAML: the lines of marked values,
/// and the credentials that the program inherits from our environment.
static LINES: LazyLock<Mutex<Set>> = LazyLock::new(|| {
    let inherited = std::env::vars_os().filter(|(name, _)| is_sensitive_name(&name.to_string_lossy()));
    let inherited = Vec::from_iter(inherited.filter_map(|(_, value)| value.into_string().ok()));
    let mut lines = Set::default();
    lines.extend(inherited.iter().flat_map(|value| lines_of(value).chain(forms_of(value))));
    Mutex::new(lines)
});

fn lines_of(value: &str) -> impl Iterator<Item = String> {
    value.lines().map(str::trim).filter(|line| line.len() >= SHORTEST).map(str::to_owned)
}

pub fn mark(value: &str) {
    locked(&LINES).extend(lines_of(value));
    locked(&MARKED).extend(forms_of(value));
}

/// A value, and the spellings that it takes in Secrets and in quoted error messages.
fn forms_of(value: &str) -> Vec<String> {
    let trimmed = value.trim();
    if trimmed.len() < SHORTEST {
        return Vec::new();
    }
    let quoted = serde_json::Value::from(trimmed).to_string();
    let mut forms = vec![
        trimmed.to_owned(),
        quoted[1..quoted.len() - 1].to_owned(),
        // As YAML reads it between quotes.
        trimmed.lines().map(str::trim).collect::<Vec<_>>().join(" "),
        BASE64_STANDARD.encode(value),
        BASE64_STANDARD.encode(trimmed),
    ];
    // Within longer base64, as of `user:password`, it starts at one of three offsets.
    let inner = (0..3).map(|skipped| &trimmed.as_bytes()[skipped..]).map(|rest| &rest[..rest.len() / 3 * 3]);
    forms.extend(inner.filter(|whole| whole.len() >= SHORTEST).map(|whole| BASE64_STANDARD.encode(whole)));
    forms.extend(BASE64_STANDARD.decode(trimmed).ok().and_then(|bytes| String::from_utf8(bytes).ok()));
    forms.retain(|form| form.len() >= SHORTEST);
    forms
}

/// Whether a variable or field of this name is likely to hold a credential.
pub fn is_sensitive_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase().replace(['_', '-'], "");
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let only_refers = ["NAME", "NAMESPACE", "REF", "TTL"].iter().any(|word| name.ends_with(word));
    let is_key = name.ends_with("KEY") && name != "KEY" && !has(&["PUBLIC", "AUTHORIZED", "SSH", "TOPOLOGY"]);
    !only_refers && (is_key || has(&["PASSW", "PASSPHRASE", "SECRET", "TOKEN", "CREDENTIAL", "PRIVATEKEY", "B64"]))
}

pub fn redact(text: &str) -> String {
    locked(&MARKED).mask(text)
}

/// Whether a text holds a marked value.
pub fn is_in(text: &str) -> bool {
    redact(text) != text
}

/// For one line of a program's output, which may be one line of a secret.
pub fn redact_line(line: &str) -> String {
    locked(&LINES).mask(&redact(line))
}

/// Like [`redact`], for text that others wrote. It also masks what is secret by its form, whoever made it.
pub fn scrub(text: &str) -> String {
    static FORMS: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        let forms = [
            r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(-----END [A-Z ]*PRIVATE KEY-----|$)",
            // A bootstrap token, a JSON web token, and a password in a URL.
            r"(?-u:\b)[a-z0-9]{6}\.[a-z0-9]{16}(?-u:\b)",
            r"eyJ[[:word:]-]{10,}\.[[:word:]-]{10,}\.[[:word:]-]+",
            r"//[[:word:]%.-]+:[[:graph:]&&[^/@]]+@",
        ];
        Regex::new(&forms.join("|"))
    });
    FORMS.as_ref().map_or_else(|_| MASK.into(), |forms| forms.replace_all(&redact(text), MASK).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marked_value_is_masked_plain_encoded_and_quoted() {
        mark("pa\"ss-4711\n");
        let encoded = BASE64_STANDARD.encode("pa\"ss-4711\n");
        assert_eq!(
            redact(&format!(r#"a pa"ss-4711 b {encoded} c pa\"ss-4711"#)),
            "a [redacted] b [redacted] c [redacted]"
        );
    }

    #[test]
    fn keys_and_tokens_are_masked_by_their_form() {
        let text = "a abcdef.0123456789abcdef b http://me:pw@host c -----BEGIN EC PRIVATE KEY-----\nx\n-----END EC PRIVATE KEY----- d";
        assert_eq!(scrub(text), "a [redacted] b http:[redacted]host c [redacted] d");
    }

    #[test]
    fn each_line_of_a_long_secret_is_masked_in_a_programs_output() {
        mark("users:\n  password: two words-4712\n");
        assert_eq!(redact_line("  password: two words-4712"), "  [redacted]");
    }

    #[test]
    fn names_of_credentials_are_told_from_names_that_refer_to_them() {
        for name in ["VSPHERE_PASSWORD", "AWS_B64ENCODED_CREDENTIALS", "token", "certificateKey", "API_KEY"] {
            assert!(is_sensitive_name(name), "{name}");
        }
        for name in ["AWS_SSH_KEY_NAME", "dataSecretName", "key", "SSH_AUTHORIZED_KEY", "REGION"] {
            assert!(!is_sensitive_name(name), "{name}");
        }
    }
}
