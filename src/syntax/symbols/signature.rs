//! What a function takes, and what a call gives it.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub is_async: bool,
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    pub takes_more: bool,
    pub takes_any_keyword: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub is_required: bool,
    pub is_positional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub positional: usize,
    pub keywords: Vec<String>,
    /// Whether it unpacks a list or a map, so that nobody can count its arguments.
    pub spreads: bool,
    pub result: Treated,
    /// How many rows its arguments reach below their first.
    pub more_rows: usize,
}

/// What a caller does with the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treated {
    Awaited,
    /// Given to something that can wait for it.
    HandedOn,
    Dropped,
    Used,
}

impl Parameter {
    pub(super) fn positional(name: &str, is_required: bool) -> Self {
        Self {
            name: name.to_owned(),
            is_required,
            is_positional: true,
        }
    }
}

impl Signature {
    pub fn positional(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|it| it.is_positional)
    }

    /// Whether `call` gives all that is required, and nothing that has no place.
    pub fn accepts(&self, call: &Call) -> bool {
        let filled = call.positional.min(self.positional().count());
        let open = &self.parameters[filled..];
        let is_given = |it: &Parameter| !it.is_required || call.keywords.contains(&it.name);
        let has_place = |keyword: &String| open.iter().any(|it| it.name == *keyword);
        (self.takes_more || filled == call.positional)
            && open.iter().all(is_given)
            && (self.takes_any_keyword || call.keywords.iter().all(has_place))
    }
}

/// Whether a function of this name waits for what it is given, or runs it.
pub(super) fn can_wait(callee: &str) -> bool {
    const WORDS: &str = "run gather task wait spawn block_on future join timeout all race resolve \
                         settled expect append push pin";
    let name = callee
        .rsplit(['.', ':'])
        .next()
        .unwrap_or(callee)
        .to_lowercase();
    WORDS
        .split_ascii_whitespace()
        .any(|word| name.contains(word))
}
