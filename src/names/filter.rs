//! A Bloom filter of the words in one file. It may claim a word wrongly, and never denies one.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

/// With these, about one file in 25,000 is read for a word that it lacks.
const BYTES_PER_WORD: usize = 3;
const PROBES: u64 = 8;
/// A shorter word is too common to follow, and a longer one is data.
const WORD_BYTES: std::ops::RangeInclusive<usize> = 3..=100;

/// The hashes of the words in `text` that a filter keeps.
pub fn hashes(text: &[u8]) -> impl Iterator<Item = u64> {
    let words = text.split(|&byte| !IS_IN_WORD[usize::from(byte)]);
    let kept = words.filter(|word| WORD_BYTES.contains(&word.len()) && !word[0].is_ascii_digit());
    kept.map(|word| foldhash::quality::FixedState::default().hash_one(word))
}

/// Only ASCII counts, so that a word is found beside a byte order mark or a curly quote.
static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

pub fn of(text: &[u8]) -> Vec<u8> {
    let mut distinct = HashSet::with_capacity_and_hasher(text.len() / 32, FixedState::default());
    for hash in hashes(text) {
        distinct.insert(hash);
    }
    let mut filter = vec![0; (distinct.len() + 4) * BYTES_PER_WORD];
    for hash in distinct {
        for bit in bits(hash, filter.len()) {
            filter[bit / 8] |= 1 << (bit % 8);
        }
    }
    filter
}

pub fn may_hold(filter: &[u8], hash: u64) -> bool {
    !filter.is_empty()
        && bits(hash, filter.len()).all(|bit| filter[bit / 8] & (1 << (bit % 8)) != 0)
}

fn bits(hash: u64, bytes: usize) -> impl Iterator<Item = usize> {
    (0..PROBES).scan(hash, move |state, _| {
        *state = state.rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Some((((*state >> 32) * (bytes as u64 * 8)) >> 32) as usize)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn every_word_of_a_text_is_found(words in prop::collection::vec("[a-z_]\\w{0,3}[a-z]{2,9}", 1..200)) {
            let filter = of(words.join("(\r\n“").as_bytes());
            for word in &words {
                prop_assert!(hashes(word.as_bytes()).all(|hash| may_hold(&filter, hash)));
            }
        }
    }

    #[test]
    fn other_words_are_seldom_claimed() {
        let text: String = (0..300).map(|n| format!("name{n} ")).collect();
        let filter = of(text.as_bytes());
        let others: String = (0..100_000).map(|n| format!("other{n} ")).collect();
        let claimed = hashes(others.as_bytes()).filter(|&hash| may_hold(&filter, hash));
        assert!(claimed.count() < 20);
    }
}
