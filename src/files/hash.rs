//! SHA-256 sums, as hexadecimal text.

use std::{
    io::{Read, Write},
    path::Path,
};

use anyhow::Result;
use aws_lc_rs::digest;

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Of data that comes in pieces.
pub struct Sha256(digest::Context);

impl Default for Sha256 {
    fn default() -> Self {
        Self(digest::Context::new(&digest::SHA256))
    }
}

impl Sha256 {
    pub fn update(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    pub fn finish(self) -> String {
        hex(self.0.finish())
    }
}

/// Returns the SHA-256 of what it copied.
pub fn copy_and_hash(mut source: impl Read, mut sink: impl Write) -> Result<String> {
    let mut hash = Sha256::default();
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = source.read(&mut buffer)?;
        if length == 0 {
            return Ok(hash.finish());
        }
        hash.update(&buffer[..length]);
        sink.write_all(&buffer[..length])?;
    }
}

pub fn sha256(content: impl AsRef<[u8]>) -> String {
    hex(digest::digest(&digest::SHA256, content.as_ref()))
}

/// It reads on another thread, as the file may be large.
pub async fn sha256_of_file(path: &Path) -> Result<String> {
    let file = fs_err::File::open(path)?;
    tokio::task::spawn_blocking(|| copy_and_hash(file, std::io::sink())).await?
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.chars().all(|digit| digit.is_ascii_hexdigit())
}
