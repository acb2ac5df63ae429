//! What stays the same when a function is copied and given other names.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Role, Symbols};
use crate::syntax::Item;

/// Shorter functions are alike by chance, and are cheaper to repeat than to share.
const MIN_TOKENS: usize = 35;
const MIN_ROWS: usize = 5;
const MAX_WORDS: usize = 12;

#[derive(Clone, Debug)]
pub struct Likeness {
    /// Of its tokens, with its own name, its parameters and its locals numbered in order.
    pub hash: u64,
    /// Words that every copy has too.
    pub words: String,
}

impl Likeness {
    pub(super) fn of(function: Item<'_>, name: Item<'_>, symbols: &Symbols) -> Option<Self> {
        let parameters = function
            .child("parameters")
            .or(function.child("parameter"))?;
        let body = function.child("body")?;
        if function.last_row() - function.first_row() + 1 < MIN_ROWS {
            return None;
        }
        let role = |leaf: &Item<'_>| symbols.mention_at(leaf.bytes().start).role;
        // Semicolons, last commas and the sort of quote are a formatter's choice.
        let is_style = |leaf: &Item<'_>| matches!(leaf.kind(), ";" | "," | "\"" | "'" | "\n");
        let leaves = parameters.subtree().chain(body.subtree());
        let tokens: Vec<(Item<'_>, Role)> = leaves
            .filter(|it| {
                (it.is_leaf() || it.is_verbatim() || it.kind() == "block") && !is_style(it)
            })
            .map(|leaf| (leaf, role(&leaf)))
            .filter(|(_, role)| *role != Role::Comment)
            .collect();
        if tokens.len() < MIN_TOKENS {
            return None;
        }

        let mut own = HashMap::from([(name.text(), 0)]);
        for (leaf, _) in tokens.iter().filter(|(_, role)| *role == Role::Bound) {
            let number = own.len();
            own.entry(leaf.text()).or_insert(number);
        }
        let (mut hasher, mut words) = (DefaultHasher::new(), BTreeSet::new());
        for (token, role) in &tokens {
            match own.get(token.text()) {
                Some(number) if matches!(role, Role::Bound | Role::Bare) => {
                    number.hash(&mut hasher)
                }
                // In Python, nothing else says where a block ends.
                _ if token.kind() == "block" => (token
                    .children()
                    .filter(|it| is_statement(*it, symbols))
                    .count())
                .hash(&mut hasher),
                _ if token.is_verbatim() && token.subtree().any(is_interpolated) => {}
                _ => {
                    token.text().trim_matches(['"', '\'']).hash(&mut hasher);
                    words.extend(
                        Some(token.text()).filter(|_| token.kind().ends_with("identifier")),
                    );
                }
            }
        }
        let mut words = Vec::from_iter(words);
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        words.truncate(MAX_WORDS);
        Some(Self {
            hash: hasher.finish(),
            words: words.join(" "),
        })
    }
}

fn is_statement(item: Item<'_>, symbols: &Symbols) -> bool {
    item.is_code() && symbols.mention_at(item.bytes().start).role != Role::Comment
}

fn is_interpolated(item: Item<'_>) -> bool {
    item.kind().ends_with("identifier")
}
