//! A *row* is a line of code or of words. It wraps into one or more *lines* of the screen, since
//! nothing under review may be cut off.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

#[derive(Default)]
pub struct Row {
    pub body: Body,
    pub role: Role,
    /// By its index in the verdict's file.
    pub hunk: Option<usize>,
    /// In the new file, from one, or in the old one if the file is deleted.
    pub line: Option<u32>,
    /// Which of the verdict's debris items the row is, or belongs to.
    pub debris: Option<usize>,
    /// It would go with a strip.
    pub is_struck: bool,
}

pub enum Body {
    /// The lead stands before the first line, and the others are indented as far.
    Words {
        lead: Span<'static>,
        text: Vec<Span<'static>>,
    },
    Code(Code),
}

/// Lines of a change, from zero. Only a row that is side by side has two that differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// The index of its block, unless it is unchanged.
    pub block: Option<usize>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    Finding,
    /// It starts a hunk, and is all that a closed one shows.
    Head {
        is_open: bool,
    },
    /// It stands for these unchanged lines of the new file.
    Gap(Range<usize>),
    /// The person's note with this number.
    Note(usize),
}

impl Default for Body {
    fn default() -> Self {
        Self::Words {
            lead: Span::default(),
            text: Vec::new(),
        }
    }
}

impl Row {
    pub fn words(
        lead: impl Into<String>,
        text: impl Into<String>,
        style: impl Into<Style>,
    ) -> Self {
        let style = style.into();
        Self::spans(
            Span::styled(lead.into(), style),
            vec![Span::styled(text.into(), style)],
        )
    }

    pub fn spans(lead: Span<'static>, text: Vec<Span<'static>>) -> Self {
        Self {
            body: Body::Words { lead, text },
            ..Self::default()
        }
    }

    pub fn with(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn code(&self) -> Option<Code> {
        match self.body {
            Body::Code(code) => Some(code),
            Body::Words { .. } => None,
        }
    }

    pub fn is_head(&self) -> bool {
        matches!(self.role, Role::Head { .. })
    }

    /// The keys for the next and the previous finding stop here.
    pub fn is_finding(&self) -> bool {
        matches!(self.role, Role::Finding | Role::Note(_))
    }
}
