//! A bundle's archive: a tar file. It is read in place, so no path in it is ever opened on this host.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufWriter, Read, Seek, SeekFrom, Write},
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use tar::EntryType;

use crate::{files, tarball::Tarball};

const LARGEST_UNPACKED: u64 = 16 << 30;
const MOST_ENTRIES: usize = 100_000;
const LONGEST_EXTENSION: u64 = 1 << 16;
const GZIP: [u8; 2] = [0x1f, 0x8b];

pub struct Archive {
    file: File,
    /// Each file's position and size.
    entries: BTreeMap<String, (u64, u64)>,
}

pub enum Content {
    Bytes(Vec<u8>),
    File(PathBuf),
}

/// `head` is a file's first block.
pub fn is_archive(head: &[u8]) -> bool {
    head.starts_with(&GZIP) || head.get(257..262) == Some(b"ustar")
}

impl Archive {
    /// `head` has been read from `file` already.
    pub fn open(head: &[u8], file: File) -> Result<Self> {
        let mut file = match head.starts_with(&GZIP) {
            true => spool(MultiGzDecoder::new(head.chain(file)))?,
            false if file.metadata()?.is_file() => file,
            false => spool(head.chain(file))?,
        };
        check_extensions(&mut file)?;
        file.rewind()?;
        let mut entries = BTreeMap::new();
        let length = file.metadata()?.len();
        for entry in tar::Archive::new(&file).entries_with_seek()? {
            let entry = entry?;
            let path = entry.path()?;
            let parts = path.components().filter(|part| *part != Component::CurDir).map(|part| match part {
                Component::Normal(name) => Ok(name.to_string_lossy()),
                _ => bail!("the path {} leaves the archive", path.display()),
            });
            let name = parts.collect::<Result<Vec<_>>>()?.join("/");
            match entry.header().entry_type() {
                EntryType::Directory | EntryType::XGlobalHeader => continue,
                EntryType::Regular => {}
                _ => bail!("{name} is a link or a device, not a file"),
            }
            let start = entry.raw_file_position();
            let size = entry.size();
            ensure!(start.saturating_add(size) <= length, "it ends within {name}");
            ensure!(entries.insert(name.clone(), (start, size)).is_none(), "it holds {name} twice");
        }
        Ok(Self { file, entries })
    }

    /// A reader is good until the next is made.
    pub fn reader(&self, name: &str) -> Result<Option<impl Read + use<'_>>> {
        let Some((start, size)) = self.entries.get(name) else { return Ok(None) };
        (&self.file).seek(SeekFrom::Start(*start))?;
        Ok(Some((&self.file).take(*size)))
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.reader(name)?.map(files::read_bytes_from).transpose().with_context(|| format!("cannot read {name}"))
    }
}

fn spool(source: impl Read) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    let size = std::io::copy(&mut source.take(LARGEST_UNPACKED + 1), &mut file)?;
    ensure!(size <= LARGEST_UNPACKED, "it unpacks to more than the limit of {} GiB", LARGEST_UNPACKED >> 30);
    Ok(file)
}

/// The `tar` crate reads a long name into memory, whatever its size.
fn check_extensions(file: &mut File) -> Result<()> {
    file.rewind()?;
    for (count, entry) in tar::Archive::new(file).entries_with_seek()?.raw(true).enumerate() {
        ensure!(count < MOST_ENTRIES, "it holds more than the limit of {MOST_ENTRIES} files");
        let entry = entry?;
        ensure!(
            entry.header().entry_type().is_file() || entry.size() <= LONGEST_EXTENSION,
            "a header is larger than the limit of {} KiB",
            LONGEST_EXTENSION >> 10
        );
    }
    Ok(())
}

/// The same entries always give the same bytes. A name that ends in `gz` asks for compression.
pub fn write(path: &Path, entries: &BTreeMap<String, Content>) -> Result<()> {
    files::write_shared_with(path, |file| {
        let mut sink = BufWriter::new(file);
        if path.extension().is_some_and(|extension| extension == "gz" || extension == "tgz") {
            pack(GzEncoder::new(&mut sink, Compression::default()), entries)?.finish()?;
        } else {
            pack(&mut sink, entries)?;
        }
        sink.flush()
    })
}

fn pack<W: Write>(sink: W, entries: &BTreeMap<String, Content>) -> std::io::Result<W> {
    let mut archive = Tarball::new(sink, 0o644);
    for (name, content) in entries {
        match content {
            Content::Bytes(bytes) => archive.add(name, bytes)?,
            Content::File(path) => archive.add_from(name, fs_err::metadata(path)?.len(), fs_err::File::open(path)?)?,
        }
    }
    archive.finish()
}
