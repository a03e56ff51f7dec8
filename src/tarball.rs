//! Writes a tar archive of regular files.

use std::io::{self, Read, Write};

pub struct Tarball<W: Write> {
    builder: tar::Builder<W>,
    mode: u32,
    modified: u64,
}

impl<W: Write> Tarball<W> {
    /// Each file gets `mode` and no date, so the same files give the same archive.
    pub fn new(sink: W, mode: u32) -> Self {
        Self { builder: tar::Builder::new(sink), mode, modified: 0 }
    }

    /// For an archive that people unpack.
    pub fn dated_now(self) -> Self {
        Self { modified: jiff::Timestamp::now().as_second().unsigned_abs(), ..self }
    }

    pub fn add(&mut self, name: &str, content: &[u8]) -> io::Result<()> {
        self.add_from(name, content.len() as u64, content)
    }

    pub fn add_from(&mut self, name: &str, size: u64, content: impl Read) -> io::Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(size);
        header.set_mode(self.mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(self.modified);
        self.builder.append_data(&mut header, name, content)
    }

    pub fn finish(self) -> io::Result<W> {
        self.builder.into_inner()
    }
}
