//! Trimming by glob, for `${VAR#glob}` and `${VAR%glob}`.

use super::parse::{Match, Side};

enum Token {
    AnyRun,
    OneOf { ranges: Vec<(char, char)>, negated: bool },
}

/// Removes the shortest or longest non-empty match at one end. A malformed glob matches nothing.
pub fn trim(value: &str, glob: &str, side: Side, wanted: Match) -> String {
    // clusterctl trims a suffix by reversing both strings, brackets included.
    let facing = |text: &str| -> Vec<char> {
        if side == Side::End { text.chars().rev().collect() } else { text.chars().collect() }
    };
    let letters = facing(value);
    let Some(tokens) = tokens(&facing(glob)) else { return value.into() };

    // `matched[n]` says whether the tokens so far match the first n letters.
    let mut matched: Vec<bool> = (0..=letters.len()).map(|length| length == 0).collect();
    for token in &tokens {
        matched = match token {
            Token::AnyRun => {
                let shortest = matched.iter().position(|matches| *matches).unwrap_or(matched.len());
                (0..matched.len()).map(|length| length >= shortest).collect()
            }
            Token::OneOf { ranges, negated } => {
                let fits = |letter: &char| ranges.iter().any(|(low, high)| (low..=high).contains(&letter)) != *negated;
                let longer = matched.iter().zip(&letters).map(|(before, letter)| *before && fits(letter));
                std::iter::once(false).chain(longer).collect()
            }
        };
    }
    let mut lengths = (1..=letters.len()).filter(|length| matched[*length]);
    let cut = match wanted {
        Match::Shortest => lengths.next(),
        Match::Longest => lengths.next_back(),
    };
    facing(&letters[cut.unwrap_or(0)..].iter().collect::<String>()).into_iter().collect()
}

fn tokens(glob: &[char]) -> Option<Vec<Token>> {
    let mut rest = glob.iter().copied().peekable();
    let mut tokens = Vec::new();
    while let Some(next) = rest.next() {
        let exactly = |letter| Token::OneOf { ranges: vec![(letter, letter)], negated: false };
        tokens.push(match next {
            '*' => Token::AnyRun,
            '?' => Token::OneOf { ranges: Vec::new(), negated: true },
            '\\' => exactly(rest.next()?),
            '[' => {
                let negated = rest.next_if_eq(&'^').is_some();
                let mut ranges = Vec::new();
                while rest.next_if_eq(&']').is_none() {
                    let low = rest.next()?;
                    ranges.push((low, if rest.next_if_eq(&'-').is_some() { rest.next()? } else { low }));
                }
                Token::OneOf { ranges, negated }
            }
            letter => exactly(letter),
        });
    }
    Some(tokens)
}
