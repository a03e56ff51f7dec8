//! Named pieces of data, as one `.tar.gz`.

use std::{
    collections::BTreeMap,
    io::{Read, Write},
};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};

use super::Bytes;
use crate::tarball::Tarball;

/// Of what is held in memory.
pub const LARGEST: u64 = 4 << 30;
pub const DAMAGED: &str = "it is damaged or cut short, or ctl did not write it";

pub type Entries = BTreeMap<String, Bytes>;

pub struct Writer<W: Write>(Tarball<GzEncoder<W>>);

impl<W: Write> Writer<W> {
    pub fn new(sink: W) -> Self {
        Self(Tarball::new(GzEncoder::new(sink, Compression::new(3)), 0o600))
    }

    pub fn add(&mut self, name: &str, size: u64, content: impl Read) -> Result<()> {
        self.0.add_from(name, size, content).with_context(|| format!("cannot store {name}"))
    }

    pub fn finish(self) -> Result<W> {
        Ok(self.0.finish()?.finish()?)
    }
}

/// Gives `take` each entry's name, size and content. It reads to the end, so an archive that passes is whole.
pub fn read(source: impl Read, mut take: impl FnMut(&str, u64, &mut dyn Read) -> Result<()>) -> Result<()> {
    let mut archive = tar::Archive::new(GzDecoder::new(source));
    for entry in archive.entries().context(DAMAGED)? {
        let mut entry = entry.context(DAMAGED)?;
        let name = String::from_utf8(entry.path_bytes().into()).context(DAMAGED)?;
        take(&name, entry.size(), &mut entry)?;
    }
    // The checksums come last: gzip's, and then that of any encryption around it.
    let mut rest = archive.into_inner();
    std::io::copy(&mut rest, &mut std::io::sink()).context(DAMAGED)?;
    std::io::copy(&mut rest.into_inner(), &mut std::io::sink()).context(DAMAGED)?;
    Ok(())
}

/// An entry's content in memory, if `size` is within the limit.
pub fn load(size: u64, content: &mut dyn Read) -> Result<Bytes> {
    ensure!(size < LARGEST, "it is over the limit of {} GiB", LARGEST >> 30);
    let mut loaded = Vec::new();
    content.read_to_end(&mut loaded).context(DAMAGED)?;
    Ok(loaded.into())
}

pub fn pack(entries: &Entries) -> Result<Vec<u8>> {
    let size: u64 = entries.values().map(|content| content.len() as u64).sum();
    ensure!(size < LARGEST, "it would be over the limit of {} GiB", LARGEST >> 30);
    let mut archive = Writer::new(Vec::new());
    for (name, content) in entries {
        archive.add(name, content.len() as u64, &content[..])?;
    }
    archive.finish()
}

pub fn unpack(packed: &[u8]) -> Result<Entries> {
    let mut entries = Entries::new();
    let mut total = 0_u64;
    read(packed, |name, size, content| {
        total = total.saturating_add(size);
        entries.insert(name.into(), load(total, content)?);
        Ok(())
    })?;
    Ok(entries)
}

#[cfg(test)]
#[test]
fn an_archive_that_lacks_any_of_its_end_is_refused() {
    let entries = Entries::from([(format!("a/system:{}", "b".repeat(300)), Bytes::from("text"))]);
    let packed = pack(&entries).unwrap();
    assert_eq!(unpack(&packed).unwrap(), entries);
    assert!((1..packed.len()).all(|length| unpack(&packed[..length]).is_err()));
}
