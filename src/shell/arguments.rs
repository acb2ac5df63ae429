//! A command's arguments, read by the usual conventions and with no knowledge of the program.

use super::is_among;

#[derive(Clone, Copy)]
pub struct Args<'a>(pub &'a [&'a str]);

impl<'a> Args<'a> {
    /// Whether one of the blank-separated `words` is given, alone or before an `=`.
    pub fn has(self, words: &str) -> bool {
        self.0.iter().any(|arg| is_among(name(arg), words))
    }

    /// Whether one of the `long` options is given, or the start of one: getopt and git take
    /// `--rec` for `--recursive`.
    pub fn has_abbreviated(self, long: &str) -> bool {
        let given = self.0.iter().map(|arg| name(arg));
        let mut given = given.filter(|name| name.len() > 2 && name.starts_with("--"));
        given.any(|name| long.split_ascii_whitespace().any(|o| o.starts_with(name)))
    }

    /// Whether one of the short options in `letters` is given, alone or in a run such as `-rf`.
    pub fn has_short(self, letters: &str) -> bool {
        let runs = self.0.iter().filter_map(|arg| arg.strip_prefix('-'));
        runs.filter(|run| !run.starts_with('-'))
            .any(|run| run.contains(|letter| letters.contains(letter)))
    }

    /// Everything that is not an option. An option's separate value is among them.
    pub fn operands(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().copied().filter(|arg| !arg.starts_with('-'))
    }

    /// The first operand and what follows it, passing over options and the values of `valued`.
    pub fn subcommand(self, valued: &str) -> (&'a str, Self) {
        let mut rest = self.0;
        while let [first, others @ ..] = rest {
            if !first.starts_with(['-', '+']) {
                return (first, Self(others));
            }
            let skipped = usize::from(is_among(first, valued));
            rest = others.get(skipped..).unwrap_or_default();
        }
        ("", Self(&[]))
    }

    /// As [`Self::subcommand`], for git.
    pub fn git_subcommand(self) -> (&'a str, Self) {
        self.subcommand("-C -c --git-dir --work-tree --namespace --config-env")
    }

    /// Whether every argument that is an option is one of `options`.
    pub fn has_only(self, options: &str) -> bool {
        let mut given = self.0.iter().filter(|arg| arg.starts_with('-'));
        given.all(|arg| is_among(name(arg), options))
    }
}

/// What stands before the `=` of an option or an assignment.
pub fn name(arg: &str) -> &str {
    arg.split_once('=').map_or(arg, |(name, _)| name)
}

/// The lower-case words of a name such as `test:unit`, `get_issue` or `spotlessCheck`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && after_lowercase {
            spaced.push(' ');
        }
        after_lowercase = c.is_ascii_lowercase();
        spaced.push(c.to_ascii_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words.map(str::to_owned).collect()
}
