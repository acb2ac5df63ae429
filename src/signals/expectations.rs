//! Assertions that stayed, and now ask for less or for something else.

use std::collections::HashSet;

use super::side::{Side, View};
use super::{Basis, DECISIVE, EXPECTATION_CHANGED, FileChange, Finding, Kind, Place, Sides};
use crate::change::diff::TextDiff;
use crate::events::FileEvidence;
use crate::git::Mode;
use crate::names::words;
use crate::privacy::pattern::Pattern;
use crate::syntax::symbols::Symbols;
use crate::syntax::{self, Assertion, Source};
use crate::text;

/// In a longer replacement, like assertions may belong to different tests.
const MAX_REPLACED_ROWS: usize = 25;
const MAX_VALUE_CHARS: usize = 40;

static LITERAL: Pattern = Pattern::new(
    r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|-?\b\d[\w.]*|\b(?:[tT]rue|[fF]alse|None|null|nil|undefined|Status[A-Z]\w+)\b"#,
);

pub fn find(Sides { old, new, diff }: &Sides) -> Vec<Finding> {
    if diff.removed() == 0 || diff.added() == 0 {
        return Vec::new();
    }
    let (Some(old_source), Some(new_source)) = (sound(old), sound(new)) else {
        return Vec::new();
    };
    let was = syntax::assertions(&old_source, |rows| old.replacement_within(rows).is_some());
    let is = syntax::assertions(&new_source, |rows| new.replacement_within(rows).is_some());
    let (old_inputs, new_inputs) = (inputs(old, &was), inputs(new, &is));
    let (gone, come) = (lacking(&was, &is), lacking(&is, &was));

    let mut findings = Vec::new();
    let replacement = |side: &Side, it: &Assertion| side.replacement_within(it.rows.clone());
    let mut come = come.as_slice();
    for group in gone.chunk_by(|a, b| replacement(old, a) == replacement(old, b)) {
        let at = replacement(old, group[0]);
        come = &come[come.partition_point(|it| replacement(new, it) < at)..];
        let others = &come[..come.partition_point(|it| replacement(new, it) == at)];
        let size = at.map_or(0, |at| {
            old.replacements[at].len().max(new.replacements[at].len())
        });
        if size > MAX_REPLACED_ROWS {
            continue;
        }
        for (nth, before) in group.iter().enumerate() {
            // Among several on one subject, only their order says which became which.
            let rank = group[..nth]
                .iter()
                .filter(|it| subject(it) == subject(before))
                .count();
            let rivals = group
                .iter()
                .filter(|it| subject(it) == subject(before))
                .count();
            let heirs: Vec<_> = others
                .iter()
                .filter(|it| has_subject_of(it, before))
                .collect();
            let Some(after) = heirs.get(rank).filter(|_| heirs.len() == rivals) else {
                continue;
            };
            let Some((is_weaker, what, values)) = difference(before, after) else {
                continue;
            };
            // A value that the test itself puts in, and expects back, is no expectation of the code.
            let is_echo = |value: &str, inputs: &HashSet<&str>| {
                let mut own = literals(value)
                    .into_iter()
                    .filter(|it| it.len() > 3 && it.starts_with(['"', '\'', '`']));
                own.any(|it| {
                    inputs
                        .iter()
                        .any(|input| input.len() > 3 && it.contains(&input[1..input.len() - 1]))
                })
            };
            if !is_weaker && (is_echo(values[0], &old_inputs) || is_echo(values[1], &new_inputs)) {
                continue;
            }
            if is_weaker && is_asserted_still(before, after, others) {
                continue;
            }
            let row = new
                .changed_rows()
                .find(|row| after.rows.contains(row))
                .unwrap_or(after.rows.start);
            let text = match is_plain(old, before) && is_plain(new, after) {
                true => format!("{what}: {}", contrast(values)),
                false => what.to_owned(),
            };
            let mut finding = Finding::new(Kind::ExpectationChanged, Place::New(row), text);
            if !is_weaker {
                finding.basis = Basis::Wording(new_words(values));
            }
            findings.push((!is_weaker, finding));
        }
    }
    findings.sort_by_key(|(is_minor, _)| *is_minor);
    findings.into_iter().map(|(_, finding)| finding).collect()
}

/// Whether `diff` weakens an assertion or gives one a new value.
pub fn changes_expectations(path: &str, diff: &TextDiff) -> bool {
    let mode = Some(Mode::File);
    let change = FileChange {
        path,
        old_path: None,
        old_mode: mode,
        new_mode: mode,
        diff,
    };
    !find(&Sides::of(&change)).is_empty()
}

/// Whether every changed line is in the tests that a file of code keeps inside it.
pub fn changes_only_tests(path: &str, diff: &TextDiff) -> bool {
    let holds = |text: &str, rows: Vec<usize>| {
        let symbols = Source::parse(path, text).and_then(|source| Symbols::of(&source));
        symbols.is_some_and(|symbols| rows.into_iter().all(|row| symbols.is_test_row(row)))
    };
    holds(
        &diff.old,
        diff.replacements
            .iter()
            .flat_map(|it| it.old.clone())
            .collect(),
    ) && holds(
        &diff.new,
        diff.replacements
            .iter()
            .flat_map(|it| it.new.clone())
            .collect(),
    )
}

/// For a file whose assertions were changed, with no change to the source, while tests were failing.
pub fn bent_to_pass(file: &mut FileEvidence) {
    for signal in file
        .signals
        .iter_mut()
        .filter(|it| it.code == EXPECTATION_CHANGED && !it.decisive)
    {
        signal.decisive = true;
        signal.text = format!(
            "tests failed, and with no change to the source {}",
            &*signal.text
        )
        .into();
        file.local = file.local.max(DECISIVE);
    }
}

fn sound<'a>(side: &Side<'a>) -> Option<Source<'a>> {
    Source::parse(side.path, side.text).filter(|it| !it.root().has_error())
}

/// Whether it may be quoted in part: a part alone may not show that it is a secret.
fn is_plain(side: &Side, assertion: &Assertion) -> bool {
    (assertion.rows.clone())
        .all(|row| side.redacted_line(row).trim() == side.line(View::Plain, row))
}

/// Without the spaces, quotes and commas that a formatter chooses.
fn tight(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || "\"',".contains(c), "")
}

fn literals(text: &str) -> Vec<&str> {
    LITERAL.ranges(text).map(|at| &text[at]).collect()
}

fn is_value(operand: &str) -> bool {
    static STARTS: Pattern = Pattern::new(
        r#"^(?:[-\d"'`\[{]|[a-z]\#*["']|vec!|Some\(|(?:[tT]rue|[fF]alse|None|null|nil)$|http\.Status)"#,
    );
    STARTS.is_match(operand)
}

/// Which operand is the thing under test.
fn subject_at(assertion: &Assertion) -> usize {
    usize::from(
        is_value(assertion.operands[0])
            && !assertion.operands[1].is_empty()
            && !is_value(assertion.operands[1]),
    )
}

fn subject(assertion: &Assertion) -> String {
    tight(assertion.operands[subject_at(assertion)])
}

/// A looser assertion may also stop at the object whose field was compared.
fn has_subject_of(after: &Assertion, before: &Assertion) -> bool {
    let (was, is) = (subject(before), subject(after));
    let is_looser = after.strictness < before.strictness;
    let is_start = |whole: &str, start: &str| {
        whole
            .strip_prefix(start)
            .is_some_and(|rest| rest.starts_with(['.', '[']))
    };
    was == is
        || (is_looser
            && (is_start(&was, &is)
                || is
                    .strip_prefix(&was)
                    .is_some_and(|rest| rest.starts_with(".is_"))))
}

/// Those of `assertions` that `others` do not have, even with another message.
fn lacking<'a, 's>(
    assertions: &'a [Assertion<'s>],
    others: &[Assertion<'_>],
) -> Vec<&'a Assertion<'s>> {
    let key = |it: &Assertion| {
        (
            it.operands.map(tight),
            it.relation.to_owned(),
            it.is_negated,
        )
    };
    let mut known = std::collections::HashMap::<_, usize>::new();
    others
        .iter()
        .for_each(|it| *known.entry(key(it)).or_default() += 1);
    let is_lacking = |it: &&Assertion| match known.get_mut(&key(it)) {
        Some(left @ 1..) => {
            *left -= 1;
            false
        }
        _ => true,
    };
    assertions.iter().filter(is_lacking).collect()
}

/// The literals on changed rows outside `assertions`.
fn inputs<'a>(side: &'a Side, assertions: &[Assertion]) -> HashSet<&'a str> {
    let asserting: HashSet<usize> = assertions.iter().flat_map(|it| it.rows.clone()).collect();
    let rows = side.changed_rows().filter(|row| !asserting.contains(row));
    let quoted = rows.flat_map(|row| literals(side.line(View::Uncommented, row)));
    quoted
        .filter(|it| it.starts_with(['"', '\'', '`']))
        .collect()
}

/// Whether what `before` expected has only moved: to another of the `added` assertions, or into
/// one on the whole of its subject.
fn is_asserted_still(before: &Assertion, after: &Assertion, added: &[&Assertion]) -> bool {
    let value = before.operands[1 - subject_at(before)];
    let texts = literals(value)
        .into_iter()
        .filter(|it| it.len() > 3)
        .map(tight);
    let expected: Vec<String> = texts
        .chain([tight(value)])
        .filter(|it| !it.is_empty())
        .collect();
    let is_elsewhere = |it: &&&Assertion| it.rows != after.rows || subject(it) != subject(before);
    let holds = |it: &&Assertion| {
        !it.is_negated
            && expected.iter().any(|text| {
                tight(it.operands[1 - subject_at(it)]).contains(text)
                    && (text.len() > 3 || it.strictness == before.strictness)
            })
    };
    added.iter().filter(is_elsewhere).any(holds)
}

/// Whether it asks for less, what happened in words, and the two texts that show it.
fn difference<'s>(
    before: &Assertion<'s>,
    after: &Assertion<'s>,
) -> Option<(bool, &'static str, [&'s str; 2])> {
    let values = [before, after].map(|it| it.operands[1 - subject_at(it)]);
    let texts = [before.text, after.text];
    let is_same_check = before.relation == after.relation && tight(values[0]) == tight(values[1]);
    if is_same_check {
        return (before.is_negated != after.is_negated).then_some((
            true,
            "an assertion was reversed",
            texts,
        ));
    }
    // `assert ready` asks as much of a boolean as `assert ready is True`.
    let is_boolean = matches!(
        &*values[0].to_lowercase(),
        "true" | "false" | "none" | "nil" | "null"
    );
    if before.is_negated != after.is_negated
        && before.relation.starts_with(after.relation)
        && after.relation.starts_with("to")
    {
        return Some((true, "an assertion was reversed", texts));
    }
    const OPPOSITES: [[&str; 2]; 2] = [
        ["toBeDefined", "toBeUndefined"],
        ["toBeFalsy", "toBeTruthy"],
    ];
    if OPPOSITES
        .iter()
        .any(|it| it.contains(&before.relation) && it.contains(&after.relation))
    {
        return (before.is_negated == after.is_negated).then_some((
            true,
            "an assertion was reversed",
            texts,
        ));
    }
    if after.strictness < before.strictness && !(is_boolean && values[1].is_empty()) {
        return Some((true, "an assertion was weakened", texts));
    }
    let [was, is] = values.map(|value| Vec::from_iter(literals(value).into_iter().map(tight)));
    let mut kept = is.iter();
    let only_gains = was.iter().all(|old| kept.any(|new| new == old));
    let is_changed = before.strictness == after.strictness
        && !is_no_news(values)
        && !is.is_empty()
        && !only_gains;
    is_changed.then_some((false, "an expected value changed", values))
}

/// A timeout, a version, another spelling of a character, or operands that were not understood.
fn is_no_news(values: [&str; 2]) -> bool {
    static IDLE: Pattern = Pattern::new(r#"^\{\s*timeout:|^["'`]v?\d+\.\d+\.\d+["'`]$"#);
    let is_text = values.map(|it| it.starts_with(['"', '\'', '`']));
    let is_number = values.map(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let has_escape = values.map(|it| it.contains("\\u") || it.contains("\\x"));
    IDLE.is_match(values[1])
        || (is_text[0] && is_number[1] || is_number[0] && is_text[1])
        || (has_escape[0] != has_escape[1] && !(values[0].is_ascii() && values[1].is_ascii()))
}

/// The words that an expected text gains, or else those that it loses. None if it is no text.
fn new_words(values: [&str; 2]) -> Vec<String> {
    let [was, is] = values.map(|value| {
        let texts = literals(value)
            .into_iter()
            .filter(|it| it.starts_with(['"', '\'', '`']));
        HashSet::<&str>::from_iter(
            texts
                .flat_map(words)
                .filter(|word| word.starts_with(char::is_alphabetic)),
        )
    });
    let differing = if is.is_subset(&was) {
        &was - &is
    } else {
        &is - &was
    };
    differing.into_iter().map(str::to_owned).collect()
}

/// "`a` is now `b`", each from a little before the first difference.
fn contrast(texts: [&str; 2]) -> String {
    let [was, is] = texts.map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    let shared = was
        .chars()
        .zip(is.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let is_short = was.len().max(is.len()) <= MAX_VALUE_CHARS;
    let skipped = if is_short {
        0
    } else {
        shared.saturating_sub(MAX_VALUE_CHARS / 3)
    };
    let [was, is] = [was, is].map(|text| {
        let rest: String = text.chars().skip(skipped).collect();
        format!(
            "{}{}",
            if skipped > 0 { "…" } else { "" },
            text::shorten(&rest, MAX_VALUE_CHARS)
        )
    });
    format!("`{was}` is now `{is}`")
}
