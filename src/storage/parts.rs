//! Data of any size, a part at a time. What packs or unpacks it blocks, and so runs on a thread of its own.

use std::{
    io::{self, Read, Write},
    ops::Range,
};

use anyhow::Result;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use prost::bytes::Buf;
use tokio::{sync::mpsc, task::spawn_blocking};

use super::Bytes;

/// S3 takes no part but the last below 5 MiB, and at most 10,000 parts.
pub const SIZE: usize = 6 << 20;

/// Two parts are in memory while a passphrase is stretched, which takes all the rest, so the first two are small.
const FIRST_SIZE: u64 = 32 << 10;

/// The parts in which data of that size is read.
pub fn ranges(size: u64) -> Vec<Range<u64>> {
    let starts = [0, FIRST_SIZE].into_iter().chain((2 * FIRST_SIZE..size).step_by(SIZE));
    let bounds = Vec::from_iter(starts.filter(|start| *start < size).chain([size]));
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

struct Writer {
    part: Vec<u8>,
    parts: mpsc::Sender<Bytes>,
}

impl Writer {
    fn send(&mut self) -> io::Result<()> {
        self.parts.blocking_send(std::mem::take(&mut self.part).into()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Writer {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        if self.part.len() == SIZE {
            self.send()?;
        }
        let room = SIZE - self.part.len();
        self.part.reserve_exact(room);
        self.part.write(&data[..data.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What `write` writes, in parts of [`SIZE`]. If it fails, so does the stream, which thus never ends early in silence.
pub fn written_by(
    write: impl FnOnce(&mut dyn Write) -> Result<()> + Send + 'static,
) -> impl Stream<Item = Result<Bytes>> {
    let (parts, mut received) = mpsc::channel(1);
    let writing = spawn_blocking(move || {
        let mut writer = Writer { part: Vec::new(), parts };
        write(&mut writer)?;
        anyhow::Ok(writer.send()?)
    });
    let failure = stream::once(async { writing.await?.map(|()| None) });
    let parts = stream::poll_fn(move |task| received.poll_recv(task)).map(|part| Ok(Some(part)));
    parts.chain(failure).try_filter_map(|part| std::future::ready(Ok(part)))
}

struct Reader {
    part: Bytes,
    parts: mpsc::Receiver<Bytes>,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.part.is_empty() {
            let Some(next) = self.parts.blocking_recv() else { return Ok(0) };
            self.part = next;
        }
        let length = buffer.len().min(self.part.len());
        self.part.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }
}

/// Has `read` read the parts. A failure to get one wins over what `read` then makes of the early end.
pub async fn read_by<T: Send + 'static>(
    parts: impl Stream<Item = Result<Bytes>>,
    read: impl FnOnce(&mut dyn Read) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, received) = mpsc::channel(1);
    let reading = spawn_blocking(move || read(&mut Reader { part: Bytes::new(), parts: received }));
    let mut parts = std::pin::pin!(parts);
    while let Ok(room) = sender.reserve().await
        && let Some(part) = parts.try_next().await?
    {
        room.send(part);
    }
    drop(sender);
    reading.await?
}

#[cfg(test)]
#[tokio::test]
async fn data_passes_whole_and_a_failure_on_either_side_is_no_early_end() {
    let count = |reader: &mut dyn Read| Ok(io::copy(reader, &mut io::sink())?);
    let fill = |writer: &mut dyn Write| Ok(writer.write_all(&vec![7; 2 * SIZE + 1])?);
    let sizes: Vec<usize> = written_by(fill).map_ok(|part| part.len()).try_collect().await.unwrap();
    assert_eq!(sizes, [SIZE, SIZE, 1]);
    assert_eq!(read_by(written_by(fill), count).await.unwrap(), 2 * SIZE as u64 + 1);

    let broken = written_by(move |writer| fill(writer).and(Err(anyhow::anyhow!("the disk is full"))));
    assert_eq!(read_by(broken, count).await.unwrap_err().to_string(), "the disk is full");
    let refused = read_by::<()>(written_by(fill), |_| anyhow::bail!("wrong key")).await;
    assert_eq!(refused.unwrap_err().to_string(), "wrong key");
}

#[cfg(test)]
#[test]
fn the_ranges_cover_any_size_once() {
    for size in [0, 1, FIRST_SIZE, 2 * FIRST_SIZE + 1, 3 * SIZE as u64] {
        let end = ranges(size).into_iter().try_fold(0, |at, range| {
            (range.start == at && (1..=SIZE as u64).contains(&(range.end - at))).then_some(range.end)
        });
        assert_eq!(end, Some(size));
    }
}
