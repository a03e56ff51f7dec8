//! What an unquoted scalar means under the YAML 1.1 rules that Kubernetes applies.

use serde_json::Value;

use super::Error;

pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

pub fn resolve(text: String, line: usize) -> Result<Value, Error> {
    Ok(match text.as_str() {
        null if is_null(null) => Value::Null,
        other if let Some(switch) = boolean(other) => switch.into(),
        other if !other.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => text.into(),
        other if is_not_finite(other) => {
            return Err(Error { line, message: format!("JSON has no number {other}; quote it if it is text") });
        }
        other => {
            let digits = other.replace('_', "");
            integer(&digits).or_else(|| float(&digits)).unwrap_or(Value::String(text))
        }
    })
}

fn is_not_finite(text: &str) -> bool {
    matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF")
        || matches!(text, ".nan" | ".NaN" | ".NAN")
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    if digits.starts_with('+') {
        return None;
    }
    if text.starts_with('-') { 0_i64.checked_sub_unsigned(magnitude).map(Value::from) } else { Some(magnitude.into()) }
}

fn float(text: &str) -> Option<Value> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    let is_whole = number.fract() == 0.0 && number.abs() < i64::MAX as f64;
    Some(if is_whole { Value::from(number as i64) } else { Value::from(number) })
}
