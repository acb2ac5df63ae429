//! Patterns that are put together from what each language says on a topic.
//!
//! The whole is tried on every file, with or without a grammar: a Vue file holds JavaScript, and
//! Scala uses Java's test libraries.

use std::ops::Deref;
use std::sync::OnceLock;

use super::table::LANGUAGES;
use crate::privacy::pattern::Pattern;

/// What an idiom matches. Each is a regular expression in verbose mode, so a space is `\ `.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Topic {
    /// A function that takes a test's title.
    TestCall,
    /// A function that takes the title of a group of tests.
    TestGroup,
    /// What marks the function below it as a test.
    TestAttribute,
    /// Any other start of a test. It captures the name, and has no other group.
    TestName,
    /// A sign that a file of code holds tests too.
    InlineTest,
    /// Where the tests start in such a file.
    TestModule,
    Assertion,
    /// What keeps a test from running.
    Skip,
    /// How several lines are commented out.
    BlockComment,
    /// The start of a comment that silences a linter. It is a signal, and may be debris.
    Suppression,
    /// One that may be debris, but is no signal.
    MinorSuppression,
    /// One that is only a signal, as when the build needs it.
    Waiver,
    /// Code that silences a linter or a compiler.
    SuppressingCode,
    /// The start of any other comment that a tool reads.
    Directive,
    /// Code that stands in for what is not written yet.
    Placeholder,
    /// A handler that drops its error.
    Swallowing,
    /// A word without which no such handler is looked for.
    Handler,
    /// Code that turns off a check of certificates or of forgery.
    Unprotected,
    /// A sign that a file is run for what it prints.
    Program,
}

pub(crate) struct Idioms {
    frame: &'static str,
    topics: &'static [Topic],
    whole: OnceLock<Pattern>,
}

impl Idioms {
    /// `frame` is what the languages share, with a `{}` for each of `topics`.
    pub const fn new(frame: &'static str, topics: &'static [Topic]) -> Self {
        Self {
            frame,
            topics,
            whole: OnceLock::new(),
        }
    }
}

impl Deref for Idioms {
    type Target = Pattern;

    fn deref(&self) -> &Pattern {
        let fill = |frame: String, topic: &Topic| {
            let all = LANGUAGES.iter().flat_map(|language| language.idioms);
            let mut own: Vec<&str> = all.filter(|it| it.0 == *topic).map(|it| it.1).collect();
            own.dedup();
            frame.replacen("{}", &format!("(?x:{})", own.join("|")), 1)
        };
        let source = || self.topics.iter().fold(self.frame.to_owned(), fill);
        self.whole.get_or_init(|| Pattern::new(source().leak()))
    }
}
