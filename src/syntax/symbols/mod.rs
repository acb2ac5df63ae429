//! What a source file defines, what it imports, and what part each name in it plays.
//!
//! The grammars' tag queries list definitions and calls. They give no parameters, imports or local
//! names, and without those a name cannot be told from its namesake.

mod go;
mod likeness;
mod python;
mod reader;
mod rust;
mod signature;
mod web;

use std::ops::Range;

use super::{Item, Source};
pub use likeness::Likeness;
pub use signature::{Call, Parameter, Signature, Treated};
pub(super) use {go::GO, python::PYTHON, rust::RUST, web::WEB};

/// Languages whose files can use each other's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Web,
    Python,
    Go,
    Rust,
}

pub struct Symbols {
    pub family: Family,
    /// Those at the top level and in classes. What a function declares is only `Bound`.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    /// The rows of each import that stands alone on its lines and does nothing but import.
    pub import_rows: Vec<Range<usize>>,
    /// Tests that are kept in a file of other code.
    pub test_rows: Vec<Range<usize>>,
    /// In the order of the text, as are `comments`.
    mentions: Vec<Mention>,
    comments: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    /// The class or type of a method.
    pub owner: Option<String>,
    pub sort: Sort,
    pub reach: Reach,
    pub row: usize,
    pub rows: Range<usize>,
    /// Its decorators or attributes, or `export default`.
    pub marks: String,
    /// For a class, that of its constructor.
    pub signature: Option<Signature>,
    pub likeness: Option<Likeness>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Function,
    Type,
    Value,
}

/// Who may use a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Only this project's own code.
    Private,
    Exported,
    /// A runtime, a framework or a supertype, none of which has to name it.
    Implicit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// With `/` between its parts in every language. A relative one starts with `.` or `..`.
    pub module: String,
    pub takes: Takes,
    /// What this file calls it.
    pub local: Option<String>,
    pub row: usize,
    /// Whether other files can import it from this one.
    pub is_passed_on: bool,
    /// Whether the code is written to run without it.
    pub is_optional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Takes {
    Name(String),
    Module,
    /// Every name in the module.
    All,
    /// The module is loaded for what that does.
    Nothing,
    /// Rust's `mod name;`, which makes a file part of the crate.
    File,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub byte: usize,
    pub role: Role,
    pub call: Option<Box<Call>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// The name of one of the file's definitions.
    Defined,
    /// The name of a parameter or a local.
    Bound,
    Imported,
    /// In a list of the file's exports.
    Exported,
    Bare,
    /// After a dot or `::`, with the bytes of what stands before that.
    Member(Range<usize>),
    /// A key, a field, a keyword argument or a method of an interface.
    Label,
    /// In a string or in markup.
    Text,
    Comment,
}

/// How one family of languages spells all this.
pub(crate) struct Dialect {
    pub family: Family,
    /// Asked of each item that is in no function.
    define: for<'s> fn(Item<'s>) -> Option<Declared<'s>>,
    /// What the item imports, if it is an import.
    import: fn(Item<'_>) -> Option<Vec<Import>>,
    /// Asked of each identifier that is neither defined nor imported there.
    role: fn(Item<'_>) -> Role,
    /// How the item is called, if it is what a call names.
    call: fn(Item<'_>) -> Option<Call>,
    is_documentation: fn(Item<'_>) -> bool,
    is_test: fn(Item<'_>) -> bool,
}

/// A definition as a dialect finds it.
struct Declared<'s> {
    name: Item<'s>,
    owner: Option<&'s str>,
    sort: Sort,
    reach: Reach,
    marks: String,
    /// What has the parameters and the body.
    function: Option<Item<'s>>,
    signature: Option<Signature>,
}

impl<'s> Declared<'s> {
    fn new(name: Item<'s>, sort: Sort, reach: Reach) -> Self {
        Self {
            name,
            owner: None,
            sort,
            reach,
            marks: String::new(),
            function: None,
            signature: None,
        }
    }
}

impl Import {
    fn new(module: impl Into<String>, takes: Takes, local: Option<&str>, at: Item<'_>) -> Self {
        Self {
            module: module.into(),
            takes,
            local: local.map(str::to_owned),
            row: at.first_row(),
            is_passed_on: false,
            is_optional: false,
        }
    }

    pub fn takes(&self, name: &str) -> bool {
        matches!(&self.takes, Takes::Name(own) if own == name)
    }

    pub fn binds(&self, name: &str) -> bool {
        self.local.as_deref() == Some(name)
    }
}

impl Definition {
    /// `Session.refresh`.
    pub fn title(&self) -> String {
        match &self.owner {
            Some(owner) => format!("{owner}.{}", self.name),
            None => self.name.clone(),
        }
    }

    /// Whoever imports it gives it a name of their own.
    pub fn is_default_export(&self) -> bool {
        self.marks == web::DEFAULT
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (&self.name, &self.owner) == (&other.name, &other.owner)
    }
}

impl Symbols {
    /// `None` unless the language has a dialect and all of `source` parses.
    pub(crate) fn of(source: &Source<'_>) -> Option<Self> {
        let dialect = source.language.dialect?;
        (!source.root().has_error()).then(|| reader::read(dialect, source))
    }

    /// What the word that starts at `byte` is.
    pub fn mention_at(&self, byte: usize) -> Mention {
        if let Ok(at) = self.mentions.binary_search_by_key(&byte, |it| it.byte) {
            return self.mentions[at].clone();
        }
        let after = self.comments.partition_point(|it| it.end <= byte);
        let role = match self.comments.get(after) {
            Some(comment) if comment.contains(&byte) => Role::Comment,
            _ => Role::Text,
        };
        let call = None;
        Mention { byte, role, call }
    }

    /// The identifiers that start within `bytes`.
    pub fn mentions_in(&self, bytes: Range<usize>) -> &[Mention] {
        let at = |byte| self.mentions.partition_point(|it| it.byte < byte);
        &self.mentions[at(bytes.start)..at(bytes.end)]
    }

    pub fn is_test_row(&self, row: usize) -> bool {
        let at = self.test_rows.partition_point(|rows| rows.end <= row);
        self.test_rows
            .get(at)
            .is_some_and(|rows| rows.contains(&row))
    }
}
