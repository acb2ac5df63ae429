//! The rules that CLAUDE.md and AGENTS.md give the agent, as context for the lens.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::Context;
use crate::git::Oid;
use crate::hosts::{self, Row};
use crate::privacy::Redacted;
use crate::{change, platform};

/// The rules of jev-gates count too, in a repository and under the home directory.
const GATES_FILE: &str = ".claude/jev-gates.md";
const MAX_PARENTS: usize = 12;
const MAX_FILE_BYTES: u64 = 1024 * 1024;
const RULE_CHARS: std::ops::RangeInclusive<usize> = 12..=400;

const STRONG_WORDS: [&str; 8] = [
    "never",
    "always",
    "must",
    "don't",
    "do not",
    "forbidden",
    "required",
    "mustn't",
];
const MILD_WORDS: [&str; 5] = ["avoid", "prefer", "should", "only", "ensure"];

/// Redacted, strongest first, within the settings' limits.
///
/// The repository's files are read both as `baseline` has them and as they are now, so that a
/// rule which the agent deleted still counts.
pub fn rules(context: &Context<'_>, baseline: &Oid, reads_disk: bool) -> Result<Vec<Redacted>> {
    let mut documents = Vec::new();
    for name in names(|row| row.guidance_files) {
        documents.extend(change::text_in(context.repo, baseline, name)?);
    }
    if reads_disk {
        let on_disk = files_on_disk(&context.store.root);
        documents.extend(on_disk.iter().filter_map(|path| read_markdown(path)));
    }

    let mut seen = HashSet::new();
    let mut rules: Vec<String> = documents
        .iter()
        .flat_map(|document| extract(&Redacted::new(document)))
        .collect();
    rules.retain(|rule| seen.insert(rule.to_lowercase()));
    rules.sort_by_key(|rule| !mentions(rule, &STRONG_WORDS));
    rules.truncate(context.settings.max_rules);
    let mut room = context.settings.max_chars / 4;
    rules.retain(|rule| {
        room.checked_sub(rule.len())
            .map(|left| room = left)
            .is_some()
    });
    Ok(rules.into_iter().map(Redacted::from).collect())
}

fn names(list: fn(&Row) -> &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    let mut seen = HashSet::new();
    hosts::every(list)
        .chain([GATES_FILE])
        .filter(move |name| seen.insert(*name))
}

fn files_on_disk(root: &Path) -> Vec<PathBuf> {
    let home = platform::home();
    let parents = root
        .ancestors()
        .skip(1)
        .take(MAX_PARENTS)
        .take_while(|dir| !home.starts_with(dir));
    let files = [root]
        .into_iter()
        .chain(parents)
        .flat_map(|dir| names(|row| row.guidance_files).map(move |name| dir.join(name)));
    files
        .chain(names(|row| row.home_guidance_files).map(|name| home.join(name)))
        .collect()
}

/// A link is followed only to other Markdown, so that it cannot pull in a key file.
fn read_markdown(path: &Path) -> Option<String> {
    let real = path.canonicalize().ok().filter(|real| {
        real.extension()
            .is_some_and(|e| e.eq_ignore_ascii_case("md"))
    })?;
    fs::metadata(&real)
        .ok()
        .filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    Some(String::from_utf8_lossy(&fs::read(real).ok()?).into_owned())
}

/// List items, and the sentences of paragraphs that are worded as rules.
fn extract(markdown: &str) -> Vec<String> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut rules, mut text, mut list_depth) = (Vec::new(), String::new(), 0);
    let mut flush = |text: &mut String, is_item: bool| {
        let whole = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if is_item && RULE_CHARS.contains(&whole.chars().count()) {
            rules.push(whole);
        } else {
            let sentences = whole.split_inclusive(". ").map(str::trim);
            let worded =
                sentences.filter(|s| mentions(s, &STRONG_WORDS) || mentions(s, &MILD_WORDS));
            rules.extend(
                worded
                    .filter(|s| RULE_CHARS.contains(&s.chars().count()))
                    .map(str::to_owned),
            );
        }
        text.clear();
    };
    for event in Parser::new_ext(markdown.trim_start_matches('\u{feff}'), options) {
        match event {
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::Start(Tag::List(_)) => {
                flush(&mut text, list_depth > 0);
                list_depth += 1;
            }
            Event::End(TagEnd::List(_)) => list_depth -= 1,
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::Item | TagEnd::Paragraph) => {
                flush(&mut text, list_depth > 0)
            }
            Event::End(
                TagEnd::CodeBlock | TagEnd::Heading(_) | TagEnd::Table | TagEnd::MetadataBlock(_),
            ) => text.clear(),
            _ => {}
        }
    }
    rules
}

fn mentions(text: &str, words: &[&str]) -> bool {
    let spaced = format!(
        " {} ",
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric() && c != '\'', " ")
    );
    words
        .iter()
        .any(|word| spaced.contains(&format!(" {word} ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const GUIDE: &str = "# Never read headings\n\nThis is a shop. You must **not** log\ncard numbers.\n\n\
        - Use `pnpm` for installs\n  - Keep handlers thin\n- short\n\n```\n- never inside a fence\n```\n\n\
        | always | in tables |\n|---|---|\n| never | a rule at all |\n";

    #[test]
    fn rules_are_list_items_and_sentences_worded_as_rules() {
        assert_eq!(
            extract(GUIDE),
            [
                "You must not log card numbers.",
                "Use pnpm for installs",
                "Keep handlers thin"
            ]
        );
    }

    #[test]
    fn a_guide_saved_on_windows_gives_the_same_rules() {
        assert_eq!(
            extract(&format!("\u{feff}{}", GUIDE.replace('\n', "\r\n"))),
            extract(GUIDE)
        );
    }
}
