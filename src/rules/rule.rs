//! A rule, and which files it applies to.

use regex::RegexSet;
use serde::{Deserialize, Serialize};

use super::outcome::{Cutoffs, Severity};
use crate::filekind;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub severity: Severity,
    /// A built-in's own thresholds. A repository's rules take theirs from its config.
    pub fixed_cutoffs: Option<Cutoffs>,
    /// Whether the rule means nothing without a task to compare the change with.
    pub needs_task: bool,
    pub class: Class,
    pub scope: Scope,
    /// The three sections, redacted.
    pub text: String,
    pub violation: String,
    pub allowed: Option<String>,
}

impl Rule {
    pub fn applies_to(&self, path: &str) -> bool {
        self.class.includes(path) && self.scope.includes(path)
    }

    pub fn is_built_in(&self) -> bool {
        self.fixed_cutoffs.is_some()
    }
}

/// The kind of file that a rule takes as evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    #[default]
    Code,
    Docs,
    Any,
}

impl Class {
    fn includes(self, path: &str) -> bool {
        // The rule format fixes this list, so it is narrower than `filekind::is_docs`.
        let is_docs = filekind::is_among(&filekind::extension(path), "md mdx txt");
        match self {
            Self::Code => !is_docs,
            Self::Docs => is_docs,
            Self::Any => true,
        }
    }
}

/// Globs over whole paths. One that starts with `!` excludes; none at all means every file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Scope {
    globs: Vec<String>,
    matcher: RegexSet,
}

impl Scope {
    pub fn globs(&self) -> &[String] {
        &self.globs
    }

    pub fn includes(&self, path: &str) -> bool {
        let matched = self.matcher.matches(path);
        let is_excluded = matched.iter().any(|i| self.globs[i].starts_with('!'));
        self.globs.is_empty() || (matched.matched_any() && !is_excluded)
    }
}

impl TryFrom<Vec<String>> for Scope {
    type Error = regex::Error;

    fn try_from(globs: Vec<String>) -> Result<Self, Self::Error> {
        let patterns = globs.iter().map(|glob| glob_to_regex(glob));
        Ok(Self {
            matcher: RegexSet::new(patterns)?,
            globs,
        })
    }
}

impl From<Scope> for Vec<String> {
    fn from(scope: Scope) -> Self {
        scope.globs
    }
}

impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        self.globs == other.globs
    }
}

/// Glob libraries speak another dialect: here brackets and braces are literal, as in
/// `app/[id]/**`, and `**` crosses directories wherever it stands.
fn glob_to_regex(glob: &str) -> String {
    const WILDCARDS: [(&str, &str); 4] = [
        ("**/", "(?:.*/)?"),
        ("**", ".*"),
        ("*", "[^/]*"),
        ("?", "[^/]"),
    ];
    let glob = glob.strip_prefix('!').unwrap_or(glob).replace('\\', "/");
    let mut rest = glob.trim_start_matches("./").trim_start_matches('/');
    let mut pattern = String::from("(?s)^");
    while let Some(next) = rest.chars().next() {
        match WILDCARDS.iter().find(|(token, _)| rest.starts_with(token)) {
            Some((token, meaning)) => {
                pattern.push_str(meaning);
                rest = &rest[token.len()..];
            }
            None => {
                let (literal, after) = rest.split_at(next.len_utf8());
                pattern.push_str(&regex::escape(literal));
                rest = after;
            }
        }
    }
    if !glob.ends_with('/') {
        pattern.push('$');
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn scopes(globs: &[&str], inside: &[&str], outside: &[&str]) {
        let globs: Vec<String> = globs.iter().map(|glob| glob.to_string()).collect();
        let scope = Scope::try_from(globs).unwrap();
        for path in inside {
            assert!(scope.includes(path), "{path} should be in scope");
        }
        for path in outside {
            assert!(!scope.includes(path), "{path} should be out of scope");
        }
    }

    #[test]
    fn one_star_stays_in_its_directory_and_two_cross_them() {
        scopes(&["*.ts"], &["a.ts", ".ts"], &["x/a.ts", "a.tsx", "A.TS"]);
        scopes(&["**/*.ts"], &["a.ts", "x/y/a\nb.ts"], &["a.js"]);
        scopes(&["**.ts"], &["a.ts", "x/a.ts"], &["ats"]);
        scopes(&["a/**/b?"], &["a/bя", "a/x/y/b1"], &["a/b", "a/xb1"]);
    }

    #[test]
    fn brackets_and_braces_are_literal() {
        scopes(&["app/[id]/**"], &["app/[id]/p.js"], &["app/i/p.js"]);
        scopes(&["*.{a,b}"], &["x.{a,b}"], &["x.a"]);
    }

    #[test]
    fn an_exclusion_wins_whatever_the_order() {
        let globs = ["!api/gen/**", "api/**", "lib/**"];
        scopes(&globs, &["api/a", "lib/a"], &["api/gen/a", "web/a"]);
        scopes(&[], &["anything"], &[]);
    }

    #[test]
    fn usual_spellings_of_a_directory_all_work() {
        for glob in ["src/**", "./src/**", "/src/**", "src/", "src\\**"] {
            scopes(&[glob], &["src/a", "src/x/a"], &["srcs/a", "x/src/a"]);
        }
    }

    #[test]
    fn whatever_is_not_prose_is_code() {
        for (path, is_code) in [
            ("Dockerfile", true),
            ("go.mod", true),
            ("a.yaml", true),
            ("README.MD", false),
            ("a.mdx", false),
            ("a.txt", false),
        ] {
            assert_eq!(Class::Code.includes(path), is_code, "{path}");
            assert_eq!(Class::Docs.includes(path), !is_code, "{path}");
            assert!(Class::Any.includes(path));
        }
    }
}
