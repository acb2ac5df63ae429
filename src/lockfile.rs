//! Where a lockfile says that its packages come from.
//!
//! Every format writes that as a URL, so each URL counts, except under the keys that describe a
//! package to people.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::filekind::{file_name, is_among};
use crate::privacy::pattern::Pattern;

const DESCRIPTIVE_KEYS: &str = "$schema _readme authors bugs deprecated description extra funding \
                                homepage license notification-url scripts suggest support";
/// Anyone can publish on these, so the source is the repository and not the host.
const FORGES: &str = "github.com gitlab.com bitbucket.org codeberg.org";
/// Where these list a package that is on a forge, that is its ordinary place.
const LISTS_REPOSITORIES: &str = "composer.lock package.resolved";
const PUBLIC_REGISTRIES: &str = "registry.npmjs.org registry.yarnpkg.com jsr.io npm.jsr.io \
                                 index.crates.io github.com/rust-lang/crates.io-index pypi.org \
                                 pypi.python.org files.pythonhosted.org rubygems.org pub.dev \
                                 repo.packagist.org conda.anaconda.org api.nuget.org";

/// A user name this long, with no password, is a token.
const TOKEN_LENGTH: usize = 20;

static ADDRESS: Pattern = Pattern::new(
    r#"(?i)(?:\b[a-z][a-z0-9+]*://|\bgit@[a-z0-9.-]+:|\bgithub:)[!#-&*+\--;=?-Z^-z~]+"#,
);
static SECRET_PARAMETER: Pattern =
    Pattern::new(r"(?i)[?&][\w-]*(?:token|password|secret|key|sig|signature)=[^&$]");

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// They count as one, since npm and Yarn name the same registry differently.
    PublicRegistry,
    Repository(String),
    Host(String),
}

/// What a lockfile names, each with the first URL that names it. Those URLs may hold passwords.
#[derive(Default)]
pub struct Sources {
    pub places: BTreeMap<Source, String>,
    pub credentials: BTreeMap<String, String>,
}

impl Sources {
    pub fn of(path: &str, text: &str) -> Self {
        let by_host = is_among(&file_name(path).to_lowercase(), LISTS_REPOSITORIES);
        let mut sources = Self::default();
        let mut take = |text: &str, is_descriptive: bool| {
            for url in ADDRESS.ranges(text).map(|range| &text[range]) {
                // A checksum in `go.sum` is `h1:` and Base64, which can start with two slashes.
                let Some(address) = Address::parse(url).filter(|_| !url.starts_with("h1:")) else {
                    continue;
                };
                if let Some(credential) = address.credential() {
                    let first = sources.credentials.entry(credential);
                    first.or_insert_with(|| url.into());
                }
                if !is_descriptive {
                    let first = sources.places.entry(address.source(by_host));
                    first.or_insert_with(|| url.into());
                }
            }
        };
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str(text) {
            Ok(json) => walk(&json, &mut take),
            Err(_) => text.lines().for_each(|line| take(line, describes(line))),
        }
        sources
    }
}

/// Whether some URL in `text` holds a password or a token.
pub fn holds_credential(text: &str) -> bool {
    let text = text.replace("\\/", "/");
    let mut addresses = ADDRESS.ranges(&text).map(|range| &text[range]);
    addresses.any(|url| Address::parse(url).is_some_and(|it| it.credential().is_some()))
}

/// The host of `url`, which is safe to show.
pub fn host(url: &str) -> String {
    Address::parse(url).map(|it| it.host).unwrap_or_default()
}

fn walk(json: &Value, take: &mut impl FnMut(&str, bool)) {
    let mut waiting = vec![(json, false)];
    while let Some((value, is_descriptive)) = waiting.pop() {
        match value {
            Value::String(text) => take(text, is_descriptive),
            Value::Array(items) => {
                waiting.extend(items.iter().rev().map(|it| (it, is_descriptive)))
            }
            Value::Object(fields) => {
                for (key, value) in fields.iter().rev() {
                    take(key, is_descriptive);
                    // A package may itself be called "support".
                    let is_descriptive =
                        key != "resolved" && (is_descriptive || is_among(key, DESCRIPTIVE_KEYS));
                    waiting.push((value, is_descriptive));
                }
            }
            _ => {}
        }
    }
}

fn describes(line: &str) -> bool {
    let line = line.trim_start();
    let key = line.split([':', '=']).next().unwrap_or_default();
    line.starts_with('#') || is_among(key.trim_end(), DESCRIPTIVE_KEYS)
}

struct Address<'a> {
    is_plain_http: bool,
    user: &'a str,
    host: String,
    /// With any query.
    path: &'a str,
}

impl<'a> Address<'a> {
    fn parse(url: &'a str) -> Option<Self> {
        let (scheme, authority, path) = match url.split_once("://") {
            Some((scheme, rest)) => {
                let end = rest.find(['/', '?', '#']).unwrap_or(rest.len());
                (scheme, &rest[..end], &rest[end..])
            }
            None => match url.split_once(':')? {
                ("github", path) => ("", "github.com", path),
                (authority, path) => ("", authority, path),
            },
        };
        let (user, place) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (host, after_colon) = place.split_once(':').unwrap_or((place, ""));
        // `ssh://git@host:owner/name` has the start of its path where a port would be.
        let path = match scheme.ends_with("ssh") && after_colon.parse::<u16>().is_err() {
            true => &url[url.len() - path.len() - after_colon.len()..],
            false => path,
        };
        (!host.is_empty()).then(|| Self {
            is_plain_http: scheme.to_lowercase().ends_with("http"),
            user,
            host: host.to_lowercase(),
            path,
        })
    }

    fn credential(&self) -> Option<String> {
        let is_literal = |secret: &str| !secret.is_empty() && !secret.starts_with(['$', '*']);
        let is_in_user = match self.user.split_once(':') {
            Some((user, "")) => is_literal(user),
            Some((_, password)) => is_literal(password),
            None => is_literal(self.user) && self.user.len() >= TOKEN_LENGTH,
        };
        if is_in_user {
            return Some(format!("{}@{}", self.user, self.host));
        }
        let (_, query) = self.path.split_once('?')?;
        (SECRET_PARAMETER.is_match(self.path)).then(|| format!("{}?{query}", self.host))
    }

    fn source(&self, by_host: bool) -> Source {
        let host = match self.host.as_str() {
            "codeload.github.com" | "api.github.com" => "github.com",
            host => host,
        };
        let is_forge = is_among(host, FORGES) && !by_host;
        let mut name = host.to_owned();
        if is_forge {
            let path = self.path.split(['?', '#', '@']).next().unwrap_or_default();
            for part in path.split('/').filter(|part| !part.is_empty()).take(2) {
                name += &format!("/{}", part.trim_end_matches(".git").to_lowercase());
            }
        }
        if self.is_plain_http {
            Source::Host(format!("http://{name}"))
        } else if is_among(&name, PUBLIC_REGISTRIES) || (by_host && is_among(host, FORGES)) {
            Source::PublicRegistry
        } else if is_forge {
            Source::Repository(name)
        } else {
            Source::Host(name)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn places(path: &str, text: &str) -> Vec<Source> {
        Sources::of(path, text).places.into_keys().collect()
    }

    #[test]
    fn one_repository_is_one_source_however_it_is_spelt() {
        for url in [
            "git+https://github.com/Acme/lib.git?rev=1#abc",
            "git+ssh://git@github.com/acme/lib.git#abc",
            "git+ssh://git@github.com:acme/lib.git",
            "git@github.com:acme/lib.git",
            "lib@github:acme/lib#abc",
            "https://codeload.github.com/acme/lib/tar.gz/abc",
        ] {
            let expected = [Source::Repository("github.com/acme/lib".into())];
            assert_eq!(places("yarn.lock", url), expected, "{url}");
            assert!(!holds_credential(url), "{url}");
        }
    }

    #[test]
    fn links_for_people_are_not_sources_but_a_package_of_their_name_has_one() {
        let json = r#"{"a": {"funding": [{"url": "https://tip.example"}]},
                       "support": {"resolved": "https:\/\/mirror.example/s.tgz"}}"#;
        let mirror = [Source::Host("mirror.example".into())];
        assert_eq!(places("package-lock.json", json), mirror);
        let yaml = "# https://a.example\r\n  deprecated: see https://b.example\r\n";
        assert_eq!(places("pnpm-lock.yaml", yaml), []);
        assert_eq!(
            places("go.sum", "a.example/b v1.0.0 h1://OkPtzC+Vx4=\n"),
            []
        );
    }

    #[test]
    fn a_variable_or_a_user_name_is_no_credential() {
        for url in [
            "https://ci:${TOKEN}@a.example/",
            "https://acme@dev.azure.com/x",
        ] {
            assert!(!holds_credential(url), "{url}");
        }
        assert!(holds_credential(
            "https://a.example/b.tgz?private_token=abc"
        ));
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_password_is_found_and_is_no_part_of_any_name(
            password in "pw[a-z0-9%:@!._-]{4,12}",
            before in "[ \"'{(=я]{0,3}",
            host in "(github\\.com|npm\\.example)(:8443)?",
        ) {
            let text = format!("{before}https://ci:{password}@{host}/a/b.tgz\"");
            prop_assert!(holds_credential(&text));
            let sources = Sources::of("yarn.lock", &text);
            let url = sources.credentials.values().next().unwrap();
            let shown = format!("{:?} {}", sources.places.keys(), super::host(url));
            prop_assert!(!shown.contains("pw"), "{}", shown);
        }
    }
}
