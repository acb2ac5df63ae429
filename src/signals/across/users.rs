//! Everyone who may use one definition.

use std::rc::Rc;

use super::Search;
use crate::filekind;
use crate::names::links::{self, Link};
use crate::names::modules::stem_of;
use crate::names::{File, Limit};
use crate::syntax::symbols::{Definition, Mention, Role};

/// With more holders than this, only those that also name the definition's module are parsed.
const MAX_ALL_PARSED: usize = 40;

pub struct Users {
    /// Those that have the name, parsed if they are of the definition's family.
    pub files: Vec<Rc<File>>,
    /// Whether those are all that have it, and none defines it again.
    pub is_unique: bool,
    /// Shipped code first.
    pub references: Vec<(Rc<File>, Mention)>,
    /// Why there may be more.
    pub limit: Option<Limit>,
}

impl Search<'_> {
    pub(super) fn expect_users(&self, home: &File, definition: &Definition) {
        self.names.expect(&definition.name);
        self.names.expect(narrowed(home, definition));
    }

    /// `home` is the version of the file that has `definition`.
    pub(super) fn users(&self, home: &File, definition: &Definition) -> Result<Users, Limit> {
        let (name, target) = (definition.name.as_str(), home.path.as_str());
        let is_whole = match self.names.holders(name) {
            Err(Limit::Common) => false,
            holders => holders?.len() <= MAX_ALL_PARSED,
        };
        let mut files = match is_whole {
            true => self.names.files_with(name, name)?,
            false => self.names.files_with(&narrowed(home, definition), name)?,
        };
        if !files.iter().any(|file| file.path == home.path) {
            files.extend(self.names.file(&home.path)?);
        }
        files.sort_by_cached_key(|file| filekind::is_test(file.path.as_str()));

        let (mut is_unique, mut limit, mut linked) = (is_whole, None, Vec::new());
        for file in files.iter().filter(|file| file.family == home.family) {
            let symbols = match self.names.symbols(file) {
                Ok(symbols) => symbols,
                Err(why) => {
                    (is_unique, limit) = (false, Some(why));
                    continue;
                }
            };
            let is_itself = |it: &Definition| file.path == home.path && it.is_same(definition);
            let mut others = symbols
                .iter()
                .flat_map(|it| &it.definitions)
                .filter(|it| !is_itself(it));
            // An interface, a field or a mock that has a method's name may be what a call means.
            let is_label = |it: &Mention| definition.owner.is_some() && it.role == Role::Label;
            is_unique &=
                !others.any(|it| it.name == name) && !file.mentions(name).iter().any(is_label);
            linked.extend(
                links::references(file, definition, target)
                    .into_iter()
                    .map(|it| (file.clone(), it)),
            );
        }
        linked.retain(|(_, (_, link))| is_unique || *link == Link::Certain);
        let references = linked
            .into_iter()
            .map(|(file, (mention, _))| (file, mention))
            .collect();
        Ok(Users {
            files,
            is_unique,
            references,
            limit,
        })
    }
}

/// Finds the users of a common name: they have to say whose they mean.
fn narrowed(home: &File, definition: &Definition) -> String {
    let owner = definition.owner.as_deref();
    format!(
        "{} {}",
        definition.name,
        owner.unwrap_or(stem_of(home.path.as_str()))
    )
}
