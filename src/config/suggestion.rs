//! "Did you mean", for a word that is close to a known one.

/// The candidate that `word` most likely misspells.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_WORD: usize = 100;
    let word = Some(word.to_lowercase()).filter(|word| word.len() <= LONGEST_WORD)?;
    let distance = |candidate: &str| strsim::damerau_levenshtein(&word, &candidate.to_lowercase());
    let closest = candidates.into_iter().min_by_key(|candidate| distance(candidate))?;
    (distance(closest) <= (word.len() / 3).max(1)).then_some(closest)
}
