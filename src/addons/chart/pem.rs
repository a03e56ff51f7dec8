//! The keys and certificates that a chart makes up. They are kept, but a certificate must be renewed in time.

use jiff::{SignedDuration, Timestamp};

use crate::{
    manifest::Object,
    pki::{self, Identity},
    secrets,
};

/// A certificate with less time left than this is made anew.
const RENEWAL_MARGIN: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Each key and certificate in a text, as it is written there.
fn blocks_in(text: &str) -> Vec<&str> {
    let block = |(start, _)| {
        let end = start + text[start..].find("-----END ")? + "-----END ".len();
        Some(&text[start..end + text[end..].find("-----")? + "-----".len()])
    };
    text.match_indices("-----BEGIN ").filter_map(block).collect()
}

/// Less the indentation that it has within a configuration file.
fn plain(block: &str) -> String {
    block.lines().map(|line| format!("{}\n", line.trim())).collect()
}

fn time_left(certificate: &str) -> Option<SignedDuration> {
    pki::expiry(&plain(certificate)).map(|end| end.duration_since(Timestamp::now()))
}

/// Whether it holds a certificate that ends soon, made up or not.
pub fn may_be_due(object: &Object) -> bool {
    let keys = object["data"].as_object().into_iter().flat_map(|data| data.keys());
    let decoded = Vec::from_iter(keys.filter_map(|key| object.secret_text(key)));
    let texts = decoded.iter().map(String::as_str).chain(secrets::texts_in(object));
    texts.flat_map(blocks_in).filter_map(time_left).any(|left| left < RENEWAL_MARGIN)
}

/// One key or certificate, from two renderings and from the cluster.
struct Block<'a> {
    first: &'a str,
    second: &'a str,
    live: Option<&'a str>,
}

impl Block<'_> {
    fn is_certificate(&self) -> bool {
        self.first.starts_with("-----BEGIN CERTIFICATE")
    }

    fn is_key_of(&self, other: &Self) -> bool {
        !self.is_certificate()
            && other.is_certificate()
            && Identity { certificate: plain(other.first), key: plain(self.first) }.is_pair()
    }

    fn must_be_renewed(&self) -> bool {
        let Some(live) = self.live else { return true };
        // One that lasts only days is not renewed at every run.
        let margin = time_left(self.first).map_or(RENEWAL_MARGIN, |lifetime| RENEWAL_MARGIN.min(lifetime / 3));
        time_left(live).is_some_and(|left| left < margin) || !pki::has_same_names(&plain(self.first), &plain(live))
    }
}

pub struct Blocks<'a> {
    all: Vec<Block<'a>>,
    pub renews: bool,
}

impl<'a> Blocks<'a> {
    /// Takes each made-up text from the two renderings and from the cluster.
    pub fn of(texts: impl Iterator<Item = [Option<&'a String>; 3]>) -> Self {
        let mut all: Vec<Block> = Vec::new();
        for versions in texts {
            let [first, second, live] = versions.map(|text| text.map(|text| blocks_in(text)).unwrap_or_default());
            for (at, (first, second)) in first.into_iter().zip(second).enumerate() {
                let live = live.get(at).copied();
                match all.iter_mut().find(|block| block.first == first) {
                    Some(known) => known.live = known.live.or(live),
                    None if first != second => all.push(Block { first, second, live }),
                    None => {}
                }
            }
        }
        // A chart signs its certificates with a CA that it has just made up, so all go together, with their keys.
        let goes_along = |block: &Block| block.is_certificate() || all.iter().any(|other| block.is_key_of(other));
        let together = Vec::from_iter(all.iter().map(goes_along));
        let renews = all.iter().zip(&together).any(|(block, together)| *together && block.must_be_renewed());
        for (block, together) in all.iter_mut().zip(together) {
            block.live.take_if(|_| renews && together);
        }
        Self { all, renews }
    }

    /// A text of either rendering, with the blocks that are to be used.
    pub fn put_into(&self, text: &str) -> String {
        self.all.iter().fold(text.to_owned(), |text, block| {
            let chosen = block.live.unwrap_or(block.first);
            text.replace(block.first, chosen).replace(block.second, chosen)
        })
    }
}
