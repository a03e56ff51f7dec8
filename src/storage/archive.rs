//! Named pieces of data, as one `.tar.gz` in memory.

use std::{collections::BTreeMap, io::Read};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};

use super::Bytes;

pub const LARGEST: u64 = 4 << 30;

pub type Entries = BTreeMap<String, Bytes>;

pub fn pack(entries: &Entries) -> Result<Vec<u8>> {
    let size: u64 = entries.values().map(|content| content.len() as u64).sum();
    ensure!(size < LARGEST, "it would be over the limit of {} GiB", LARGEST >> 30);
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::new(3)));
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o600);
        archive.append_data(&mut header, name, &content[..]).with_context(|| format!("cannot store {name}"))?;
    }
    Ok(archive.into_inner()?.finish()?)
}

pub fn unpack(packed: &[u8]) -> Result<Entries> {
    let read = || {
        let (mut archive, mut entries) = (tar::Archive::new(GzDecoder::new(packed).take(LARGEST)), Entries::new());
        for entry in archive.entries()? {
            let (mut entry, mut content) = (entry?, Vec::new());
            entry.read_to_end(&mut content)?;
            entries.insert(String::from_utf8(entry.path_bytes().into())?, content.into());
        }
        // The checksum comes last.
        std::io::copy(&mut archive.into_inner(), &mut std::io::sink())?;
        anyhow::Ok(entries)
    };
    read().context("it is damaged or cut short, or ctl did not write it")
}

#[cfg(test)]
#[test]
fn an_archive_that_lacks_any_of_its_end_is_refused() {
    let entries = Entries::from([(format!("a/system:{}", "b".repeat(300)), Bytes::from("text"))]);
    let packed = pack(&entries).unwrap();
    assert_eq!(unpack(&packed).unwrap(), entries);
    assert!((1..packed.len()).all(|length| unpack(&packed[..length]).is_err()));
}
