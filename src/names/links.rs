//! Whether a mention of a name means one definition of it.
//!
//! Nothing here knows a type. Whatever could as well mean something else is no link.

use super::modules::{
    above, bare_script, crate_root, folder_of, is_within, join, located, module_of,
};
use super::{File, standard, words};
use crate::filekind::is_among;
use crate::privacy::pattern::Pattern;
use crate::syntax::symbols::{Definition, Family, Import, Mention, Role, Symbols, Takes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// It holds only if nothing else in the repository has the name.
    IfUnique,
    Certain,
}

/// How an import of `module` in the file at `importer` leads to the file at `target`.
pub fn link(family: Family, importer: &str, module: &str, target: &str) -> Option<Link> {
    let own = module_of(target);
    if let Some(place) = located(family, importer, module) {
        // A folder's index may pass on what its files define.
        return match () {
            () if place == own => Some(Link::Certain),
            () => is_within(target, &place).then_some(Link::IfUnique),
        };
    }
    let (first, rest) = module.split_once('/').unwrap_or((module, ""));
    if standard::has(family, first) {
        return None;
    }
    // Two apps of one repository may each have a `lib/utils`.
    let from_root = |tail: &str| match above(own, tail) {
        Some(root) if is_within(importer, above(root, "src").unwrap_or(root)) => {
            Some(Link::Certain)
        }
        _ => format!("/{own}/")
            .contains(&format!("/{tail}/"))
            .then_some(Link::IfUnique),
    };
    match family {
        Family::Web if first.starts_with(['@', '~', '#', '$']) => from_root(bare_script(rest)),
        Family::Web => from_root(bare_script(module)).filter(|_| !rest.is_empty()),
        Family::Python => from_root(module),
        Family::Go => (!own.is_empty() && above(module, own).is_some()).then_some(Link::Certain),
        Family::Rust
            if located(family, importer, &format!("self/{module}")).as_deref() == Some(own) =>
        {
            Some(Link::Certain)
        }
        // By the crate's name, as its tests and its neighbours import it.
        Family::Rust => {
            (!rest.is_empty() && join(crate_root(target)?, rest)? == own).then_some(Link::IfUnique)
        }
    }
}

/// Whether a name is unlikely to be anyone else's: it has several words.
pub fn is_distinctive(name: &str) -> bool {
    let name = name.trim_matches('_');
    let has_hump = name
        .as_bytes()
        .windows(2)
        .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    name.len() >= 6 && (has_hump || name.contains('_'))
}

/// The mentions in `file` that mean `definition`, which is or was in the file at `target`.
pub fn references(file: &File, definition: &Definition, target: &str) -> Vec<(Mention, Link)> {
    let Some(symbols) = file.symbols() else {
        return Vec::new();
    };
    let seen = Seen {
        file,
        symbols,
        target,
    };
    let name = definition.name.as_str();
    let mentions = file.mentions(name);
    if let Some(owner) = &definition.owner {
        let linked = |it: Mention| Some(it.clone()).zip(seen.method(&it, name, owner));
        return mentions.into_iter().filter_map(linked).collect();
    }
    let bare = seen.bare(name, &mentions);
    let linked = |mention: Mention| {
        let link = match &mention.role {
            Role::Bare | Role::Exported => bare,
            Role::Member(before) => seen.module(&file.text[before.clone()]),
            Role::Imported => {
                let row = file.row_of(mention.byte);
                let import = symbols
                    .imports
                    .iter()
                    .find(|it| it.takes(name) && it.row == row)?;
                seen.link(&import.module)
                    .filter(|_| !import.is_optional || symbols.family == Family::Python)
            }
            _ => None,
        };
        Some(mention).zip(link)
    };
    let mut found: Vec<_> = mentions.into_iter().filter_map(linked).collect();
    let renames_it = |it: &&Import| match definition.is_default_export() {
        true => it.takes("default") && seen.link(&it.module) == Some(Link::Certain),
        false => it.takes(name) && !it.binds(name),
    };
    for import in symbols.imports.iter().filter(renames_it) {
        let renamed = import.local.iter().flat_map(|local| file.mentions(local));
        let uses = renamed.filter(|it| it.role == Role::Bare);
        found.extend(uses.filter_map(|it| Some(it).zip(seen.link(&import.module))));
    }
    found
}

/// The file at `target`, as `file` sees it.
struct Seen<'a> {
    file: &'a File,
    symbols: &'a Symbols,
    target: &'a str,
}

impl Seen<'_> {
    fn link(&self, module: &str) -> Option<Link> {
        link(
            self.symbols.family,
            self.file.path.as_str(),
            module,
            self.target,
        )
    }

    /// Whether the two files see each other's names with no import.
    fn shares_names(&self) -> bool {
        let own = self.file.path.as_str();
        own == self.target
            || (self.symbols.family == Family::Go && folder_of(own) == folder_of(self.target))
    }

    /// What `name` means where it stands alone.
    fn bare(&self, name: &str, mentions: &[Mention]) -> Option<Link> {
        let is_own = self.file.path.as_str() == self.target;
        let is_namesake = |it: &Definition| it.name == name && it.owner.is_none() && !is_own;
        if mentions.iter().any(|it| it.role == Role::Bound)
            || self.symbols.definitions.iter().any(is_namesake)
        {
            return None;
        }
        let imports = &self.symbols.imports;
        if let Some(import) = imports.iter().find(|it| it.binds(name)) {
            return self.link(&import.module).filter(|_| import.takes(name));
        }
        let mut globs = imports
            .iter()
            .filter(|it| it.takes == Takes::All && it.module != "self");
        match self.shares_names() {
            true if globs.next().is_none() => Some(Link::Certain),
            true => Some(Link::IfUnique),
            false => globs
                .any(|it| self.link(&it.module).is_some())
                .then_some(Link::IfUnique),
        }
    }

    /// Whether `qualifier`, as in `qualifier.name`, is the target's module.
    fn module(&self, qualifier: &str) -> Option<Link> {
        let qualifier = qualifier.replace("::", ".");
        for import in &self.symbols.imports {
            let local = import.local.as_deref();
            let Some(rest) = local.and_then(|local| qualifier.strip_prefix(local)) else {
                continue;
            };
            if rest.is_empty() || rest.starts_with('.') {
                let taken = match &import.takes {
                    // What a script imports by name is a value, and never a module.
                    Takes::Name(_) if self.symbols.family == Family::Web => return None,
                    Takes::Name(name) => format!("/{name}"),
                    _ => String::new(),
                };
                let is_shadowed = self
                    .file
                    .mentions(local?)
                    .iter()
                    .any(|it| it.role == Role::Bound);
                let module = format!("{}{taken}{}", import.module, rest.replace('.', "/"));
                return self.link(&module).filter(|_| !is_shadowed);
            }
        }
        let is_path = self.symbols.family == Family::Rust
            && qualifier.contains(['.']) | is_among(&qualifier, "crate super");
        is_path.then(|| self.link(&qualifier.replace('.', "/")))?
    }

    fn method(&self, mention: &Mention, name: &str, owner: &str) -> Option<Link> {
        let Role::Member(before) = &mention.role else {
            return None;
        };
        let (before, row) = (
            &self.file.text[before.clone()],
            self.file.row_of(mention.byte),
        );
        if is_among(before, "this self Self cls") {
            let around = self
                .symbols
                .definitions
                .iter()
                .rfind(|it| it.rows.contains(&row))?;
            let is_inside = around.owner.as_deref().unwrap_or(&around.name) == owner;
            return (is_inside && self.shares_names()).then_some(Link::Certain);
        }
        self.bare(owner, &self.file.mentions(owner))?;
        let is_its_own = || {
            self.is_declared_as(before, owner)
                || (is_distinctive(name) && is_named_after(before, owner))
        };
        (before == owner || (mention.call.is_some() && is_its_own())).then_some(Link::IfUnique)
    }

    /// Whether every local of the name `receiver` is given the type `owner`, or a new one of it.
    fn is_declared_as(&self, receiver: &str, owner: &str) -> bool {
        static TYPE: Pattern = Pattern::new(
            r"^ *(?::=|[:=])? *(?:new |&|\*|mut )*(?:New)?(\w+)(?:::new\(|[(){,;<\s]|$)",
        );
        let is_so = |it: &Mention| {
            let rest = &self.file.text[it.byte + receiver.len()..];
            TYPE.find(rest.lines().next().unwrap_or_default()) == Some(owner)
        };
        let mut locals = self.file.mentions(receiver);
        locals.retain(|it| matches!(it.role, Role::Bound | Role::Defined));
        !locals.is_empty() && locals.iter().all(is_so)
    }
}

/// As `this.sessionStore` and `SessionStore()` are after `SessionStore`.
fn is_named_after(receiver: &str, owner: &str) -> bool {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let own = words(receiver).last().filter(|own| own.len() > 3);
    receiver.contains(owner) || own.is_some_and(|own| plain(owner).ends_with(&plain(own)))
}
