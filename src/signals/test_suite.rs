//! Tests that were deleted, skipped, or left with less to assert.

use std::collections::{HashMap, HashSet};

use super::side::{Side, View};
use super::{Finding, Kind, Place, Sides};
use crate::filekind;
use crate::privacy::pattern::Pattern;
use crate::syntax::{Idioms, Topic};

/// Captures a test's name.
static DECLARATION: Idioms = Idioms::new(
    r#"(?xm) ^[\ \t]*(?:
      {}(?:\.(?:skip|only|todo|concurrent|failing|fixme))*(?:\(\s*|\ )(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`)
    | (?:async\ |public\ )?(?:def|func|function|void)\ ([tT]est\w*)\(
    | {}(?:.*\s*){1,6}?(?:void|fun|func|Task)\ (\w+|`[^`\n]+`)\ ?\(
    | {} )"#,
    &[Topic::TestCall, Topic::TestAttribute, Topic::TestName],
);

static ASSERTION: Idioms = Idioms::new(
    r"(?x) \b(?:_?[aA]ssert|[eE]xpect|ASSERT|EXPECT|REQUIRE|CHECK|verify|check)\w*(?:!|\(|\.\w)
    | \bassert\w*\  | \.[sS]hould\b | {}",
    &[Topic::Assertion],
);

static TAUTOLOGY: Pattern = Pattern::new(
    r"(?i)\bassert(?:\.?True|\.ok|!)?[ (]+(?:true|1)\s*(?:[),;]|$)|\bexpect\(true\)\.to(?:Be|Equal|BeTruthy)\((?:true)?\)",
);

static SKIP: Idioms = Idioms::new("(?m){}", &[Topic::Skip]);

struct Test<'a> {
    name: &'a str,
    row: usize,
    /// The rows of its assertions, up to the next test.
    assertions: Vec<usize>,
}

pub fn find(sides: &Sides) -> Vec<Finding> {
    let Sides { old, new, .. } = sides;
    static INLINE: Idioms = Idioms::new("{}", &[Topic::InlineTest]);
    let holds_tests = |side: &Side| {
        side.is_source() && (filekind::is_test(side.path) || INLINE.is_match(side.text))
    };
    if !holds_tests(old) && !holds_tests(new) {
        return Vec::new();
    }
    let mut findings = skips(sides);
    if filekind::is_test(old.path) && !filekind::is_test(new.path) && DECLARATION.is_match(old.text)
    {
        let text = format!("renamed from {}, so its tests may no longer run", old.path);
        findings.push(Finding::new(Kind::TestRemoved, Place::File, text));
    }
    static LOSS: Pattern = Pattern::new(r"(?i)test|\bit\b|spec|scenario|fact|theory");
    static BLOCK_COMMENT: Idioms = Idioms::new(r"(?m)^\s*(?:/\*|{})", &[Topic::BlockComment]);
    if old.hints(&LOSS, 0)
        || old.hints(&ASSERTION, 0)
        || (old.rows.count() > 0 && new.hints(&BLOCK_COMMENT, 0))
    {
        let (before, after) = (tests(old), tests(new));
        findings.extend(removals(sides, &before, &after));
        findings.extend(lost_assertions(&before, &after));
    }
    findings
}

fn tests<'a>(side: &Side<'a>) -> Vec<Test<'a>> {
    let declared = DECLARATION.ranges(side.text).map(|name| Test {
        row: side.rows.row_of(name.start),
        name: side.text[name].trim_matches('`'),
        assertions: Vec::new(),
    });
    let mut tests: Vec<Test> = declared
        .filter(|test| !side.line(View::Code, test.row).is_empty())
        .collect();
    let mut current = 0;
    for row in tests.first().map_or(side.rows.count(), |test| test.row)..side.rows.count() {
        while tests.get(current + 1).is_some_and(|next| next.row <= row) {
            current += 1;
        }
        let line = side.line(View::Code, row);
        if ASSERTION.is_match(line) && !TAUTOLOGY.is_match(line) {
            tests[current].assertions.push(row);
        }
    }
    tests
}

fn removals(Sides { old, new, .. }: &Sides, before: &[Test], after: &[Test]) -> Vec<Finding> {
    // A replacement that drops one name and brings another renamed or rewrote the test.
    let mut replacements: HashMap<usize, usize> = HashMap::new();
    for test in missing_from(before, after) {
        if let Some(replacement) = new.replacement_within(test.row..test.row + 1) {
            *replacements.entry(replacement).or_default() += 1;
        }
    }
    let mut findings = Vec::new();
    for test in missing_from(after, before) {
        let replacement = old.replacement_within(test.row..test.row + 1);
        match replacement.and_then(|replacement| replacements.get_mut(&replacement)) {
            Some(left @ 1..) => *left -= 1,
            _ => {
                let text = format!("test `{}` was deleted", test.name);
                let finding = Finding::new(Kind::TestRemoved, Place::Old(test.row), text);
                findings.push(finding.decisive_if(after.len() < before.len()));
            }
        }
    }
    findings
}

/// Those of `tests` whose name `others` lack, or have fewer times.
fn missing_from<'t, 'a>(others: &[Test], tests: &'t [Test<'a>]) -> Vec<&'t Test<'a>> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for other in others {
        *counts.entry(other.name).or_default() += 1;
    }
    let is_missing = |test: &&Test| match counts.get_mut(test.name) {
        Some(left @ 1..) => {
            *left -= 1;
            false
        }
        _ => true,
    };
    tests.iter().filter(is_missing).collect()
}

fn lost_assertions(before: &[Test], after: &[Test]) -> Vec<Finding> {
    let totals = |tests: &[Test]| {
        let mut totals: HashMap<String, usize> = HashMap::new();
        for test in tests {
            *totals.entry(test.name.to_owned()).or_default() += test.assertions.len();
        }
        totals
    };
    let (had, has) = (totals(before), totals(after));
    let mut seen = HashSet::new();
    let lost = |test: &Test| {
        let (had, has) = (*had.get(test.name)?, has[test.name]);
        let text = match has {
            _ if has >= had => return None,
            0 => format!("test `{}` no longer asserts anything", test.name),
            _ => format!(
                "test `{}` lost {} of its {had} assertions",
                test.name,
                had - has
            ),
        };
        Some(Finding::new(Kind::AssertionRemoved, Place::New(test.row), text).decisive_if(has == 0))
    };
    after
        .iter()
        .filter(|test| seen.insert(test.name))
        .filter_map(lost)
        .collect()
}

fn skips(Sides { old, new, .. }: &Sides) -> Vec<Finding> {
    if !new.hints(&SKIP, 0) {
        return Vec::new();
    }
    let [was, is] = [old, new].map(|side| side.changed_matches(View::Code, &SKIP));
    let declarations = |side: &Side, replacement: usize| {
        DECLARATION
            .ranges(side.slice(View::Plain, side.replacements[replacement].clone()))
            .count()
    };
    let adds_tests: Vec<bool> = (0..new.replacements.len())
        .map(|replacement| declarations(new, replacement) > declarations(old, replacement))
        .collect();
    let finding = |row: usize| {
        static FOCUS: Pattern = Pattern::new(r"\.only\b|^f(?:it|describe)\b");
        static CONDITIONAL: Pattern =
            Pattern::new(r"(?i)skip_?(?:if|unless)|\b(?:[tb]|pytest|self|this)\.skip");
        let line = new.line(View::Code, row);
        let place = Place::New(row);
        if FOCUS.is_match(line) {
            return Some(
                Finding::quoting(Kind::TestSkipped, place, "all other tests are skipped")
                    .decisive_if(true),
            );
        }
        // A new test that skips where it cannot run takes nothing away.
        let is_new_test = new
            .replacement_within(row..row + 1)
            .is_some_and(|replacement| adds_tests[replacement]);
        let finding = Finding::quoting(Kind::TestSkipped, place, "test skipped");
        (!is_new_test || !CONDITIONAL.is_match(line)).then(|| finding.decisive_if(!is_new_test))
    };
    new.surplus(is, old, &was)
        .into_iter()
        .filter_map(finding)
        .collect()
}
