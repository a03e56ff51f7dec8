//! A set of texts to mask. A fleet marks thousands, so the time to search it does not grow with their number.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
    ops::Range,
};

use super::{MASK, SHORTEST};

/// It keeps only a hash of each, since a kubeconfig in all its spellings is large.
#[derive(Default)]
pub struct Set {
    /// The lengths of the texts that start with these bytes.
    lengths: HashMap<[u8; SHORTEST], Vec<usize>>,
    hashes: HashSet<u64>,
    hasher: RandomState,
}

impl Extend<String> for Set {
    fn extend<T: IntoIterator<Item = String>>(&mut self, texts: T) {
        for text in texts {
            let Some(start) = text.as_bytes().first_chunk() else { continue };
            let lengths = self.lengths.entry(*start).or_default();
            if !lengths.contains(&text.len()) {
                lengths.push(text.len());
            }
            self.hashes.insert(self.hasher.hash_one(text.as_str()));
        }
    }
}

impl Set {
    /// Members that overlap share one mask.
    pub fn mask(&self, text: &str) -> String {
        let mut masked = String::new();
        let mut done = 0;
        for found in (0..text.len()).filter_map(|start| self.longest_at(text, start)) {
            if found.start >= done {
                masked += &text[done..found.start];
                masked += MASK;
            }
            done = done.max(found.end);
        }
        masked + &text[done..]
    }

    fn longest_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let lengths = self.lengths.get(text.as_bytes()[start..].first_chunk::<SHORTEST>()?)?;
        let is_member = |part: &str| self.hashes.contains(&self.hasher.hash_one(part));
        let ends = lengths.iter().map(|length| start + length);
        Some(start..ends.filter(|end| text.get(start..*end).is_some_and(is_member)).max()?)
    }
}

#[cfg(test)]
#[test]
fn no_part_of_a_member_shows_where_several_overlap() {
    let mut set = Set::default();
    set.extend(["abcdef", "abcdefgh", "ghijklé"].map(String::from));
    assert_eq!(set.mask("é abcdefghijklé abcdefg abcde"), "é [redacted] [redacted]g abcde");
}
