//! The *shape* of a file: its tree and tokens without comments or meaningless white space.
//!
//! Two files of one shape are the same program.

use std::borrow::Cow;

use super::layout::{Gap, GapReader};
use super::{Item, Source};
use crate::filekind::is_among;

#[derive(Debug, PartialEq, Eq)]
enum Token<'s> {
    Open(&'s str),
    Close,
    Text(Cow<'s, str>),
    Gap(Gap),
}

pub(crate) struct Shape<'s> {
    tokens: Vec<Token<'s>>,
    /// Where each token of code starts in the text.
    starts: Vec<usize>,
}

impl<'s> Shape<'s> {
    /// The shape that `source` has without the items for which `omit` is true.
    pub fn without(source: &'s Source<'s>, omit: impl Fn(Item<'s>) -> bool) -> Self {
        let language = source.language;
        let mut builder = Builder {
            source,
            shape: Self {
                tokens: Vec::new(),
                starts: Vec::new(),
            },
            gaps: GapReader::new(language.layout, source.text),
            open: Vec::new(),
            read_to: 0,
            space: String::new(),
            last: None,
        };
        let mut finished: Option<Item<'s>> = None;
        for item in source.root().subtree().skip(1) {
            if finished.is_some_and(|finished| finished.contains(item)) {
                continue;
            }
            builder.close_until(Some(item));
            if is_markup_text(item) {
                continue;
            }
            builder.read_up_to(item.bytes().start);
            if item.is_comment() || item.kind() == "line_continuation" || omit(item) {
                builder.pass_over(item);
                finished = Some(item);
            } else if item.is_leaf()
                || item.is_verbatim()
                || is_among(item.kind(), language.single_tokens)
            {
                builder.add_token(item);
                finished = Some(item);
            } else {
                builder.shape.tokens.push(Token::Open(item.kind()));
                builder.open.push(item);
            }
        }
        builder.close_until(None);
        builder.read_up_to(source.text.len());
        builder.shape
    }

    pub fn of(source: &'s Source<'s>) -> Self {
        Self::without(source, |_| false)
    }

    pub fn matches(&self, other: &Shape<'_>) -> bool {
        self.tokens == other.tokens
    }

    /// A position in terms that a change of layout leaves alone.
    pub(super) fn tokens_before(&self, byte: usize) -> usize {
        self.starts.partition_point(|&start| start < byte)
    }

    /// Whether decoding replaced bytes of the code, so that they cannot be compared.
    pub(super) fn is_lossy(&self) -> bool {
        let lossy =
            |token: &Token<'_>| matches!(token, Token::Text(text) if text.contains('\u{fffd}'));
        self.tokens.iter().any(lossy)
    }
}

struct Builder<'s> {
    source: &'s Source<'s>,
    shape: Shape<'s>,
    gaps: GapReader<'s>,
    open: Vec<Item<'s>>,
    read_to: usize,
    /// The white space since the last token, with `#` for a comment.
    space: String,
    last: Option<Item<'s>>,
}

impl<'s> Builder<'s> {
    fn close_until(&mut self, next: Option<Item<'s>>) {
        let ends = |open: &mut Item<'s>| next.is_none_or(|next| !open.contains(next));
        while self.open.pop_if(ends).is_some() {
            self.shape.tokens.push(Token::Close);
        }
    }

    /// Takes in text that belongs to no item: white space, and tokens that the grammar hides.
    fn read_up_to(&mut self, end: usize) {
        let Some(between) = self.source.text.get(self.read_to..end) else {
            return;
        };
        self.read_to = end;
        if self
            .open
            .last()
            .is_some_and(|open| open.kind() == "jsx_element")
        {
            let text = rendered_markup(between);
            if !text.is_empty() {
                self.shape.tokens.push(Token::Text(text.into()));
            }
            return;
        }
        let joined = between.replace("\\\r\n", "").replace("\\\n", "");
        let hidden = joined.replace([' ', '\t', '\n', '\r'], "");
        if !hidden.is_empty() {
            self.shape.tokens.push(Token::Text(hidden.into()));
        }
        self.space.push_str(&joined);
    }

    fn pass_over(&mut self, item: Item<'s>) {
        self.read_to = self.read_to.max(item.bytes().end);
        if item.is_comment() {
            // A comment separates tokens, and one of several lines is a line break.
            self.space.push_str(if item.text().contains('\n') {
                "#\n#"
            } else {
                "#"
            });
        }
    }

    fn add_token(&mut self, item: Item<'s>) {
        self.read_to = self.read_to.max(item.bytes().end);
        if !item.is_named() && item.text().trim_ascii().is_empty() && !item.is_error() {
            self.space.push_str(item.text());
            return;
        }
        let gap = self.gaps.read(self.last, &self.space, item);
        self.shape.tokens.extend(gap.map(Token::Gap));
        self.space.clear();
        self.last = Some(item);
        if !is_idle_comma(self.source, item) {
            let text = Token::Text(item.text().into());
            self.shape.tokens.extend([Token::Open(item.kind()), text]);
            self.shape.starts.push(item.bytes().start);
        }
    }
}

/// The comma that formatters add after the last member of a list that they spread over lines.
fn is_idle_comma(source: &Source<'_>, item: Item<'_>) -> bool {
    if item.kind() != "," || !is_among(item.parent_kind(), source.language.comma_lists) {
        return false;
    }
    let next = std::iter::successors(item.next(), |next| next.next()).find(|n| !n.is_comment());
    // `[,]` has a hole, and nothing may follow `...rest`.
    let after_member = item
        .previous()
        .is_some_and(|member| member.is_code() && !member.text().starts_with(".."));
    after_member
        && next.is_some_and(|next| {
            matches!(next.kind(), ")" | "]" | "}") && next.first_row() > item.first_row()
        })
}

fn is_markup_text(item: Item<'_>) -> bool {
    matches!(item.kind(), "jsx_text" | "html_character_reference")
        && item.parent_kind() == "jsx_element"
}

/// JSX drops white space next to a line break, and keeps all other.
fn rendered_markup(text: &str) -> String {
    const BLANKS: [char; 3] = [' ', '\t', '\r'];
    let last = text.matches('\n').count();
    let lines = text.split('\n').enumerate().map(|(index, mut line)| {
        if index > 0 {
            line = line.trim_start_matches(BLANKS);
        }
        if index < last {
            line = line.trim_end_matches(BLANKS);
        }
        line
    });
    let kept: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    kept.join(" ")
}
