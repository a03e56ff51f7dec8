//! SHA-256 sums, as hexadecimal text.

use std::io::{Read, Write};

use anyhow::Result;

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Returns the SHA-256 of what it copied.
pub fn copy_and_hash(mut source: impl Read, mut sink: impl Write) -> Result<String> {
    let (mut hash, mut buffer) = (aws_lc_rs::digest::Context::new(&aws_lc_rs::digest::SHA256), vec![0; 1 << 16]);
    loop {
        let length = source.read(&mut buffer)?;
        if length == 0 {
            return Ok(hex(hash.finish()));
        }
        hash.update(&buffer[..length]);
        sink.write_all(&buffer[..length])?;
    }
}

pub fn sha256(content: impl AsRef<[u8]>) -> String {
    hex(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, content.as_ref()))
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.chars().all(|digit| digit.is_ascii_hexdigit())
}
