//! Tests that were deleted, skipped, or left with less to assert.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::side::{Side, View};
use super::{Basis, Finding, Kind, Place, Sides, expectations};
use crate::change::diff::TextDiff;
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
    r"(?x) \b(?:_?[aA]ssert|ASSERT|EXPECT|REQUIRE|CHECK)\w*(?:!|\(|\.\w)
    | (?:^|[^.\w]|self\.|this\.)(?:[eE]xpect|verify|check)\w*(?:!|\(|\.(?:soft|poll|that)\b)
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
    /// Where the next test starts that is not inside it.
    end: usize,
    /// The rows of its assertions.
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
    findings.extend(expectations::find(sides));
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
        findings.extend(lost_assertions(sides, &before, &after));
    }
    findings
}

/// The tests that `diff` declares on lines that it adds, and that assert something.
pub fn added_names(path: &str, diff: &TextDiff) -> Vec<String> {
    let side = Side::new(path, &diff.new, Vec::new());
    let is_added = |name: Range<usize>| diff.is_added(side.rows.row_of(name.start));
    if !DECLARATION.ranges(side.text).any(is_added) {
        return Vec::new();
    }
    let added = tests(&side)
        .into_iter()
        .filter(|it| diff.is_added(it.row) && !it.assertions.is_empty());
    added.map(|it| it.name.to_owned()).collect()
}

fn tests<'a>(side: &Side<'a>) -> Vec<Test<'a>> {
    // In Python, one that is indented and is no method is a helper inside a test.
    static LOCAL: Pattern = Pattern::new(r"^[ \t]+(?:async )?def \w+\((?:\)|[^sc\s]|s[^e]|c[^l])");
    let declared = DECLARATION.ranges(side.text).map(|name| Test {
        row: side.rows.row_of(name.start),
        name: side.text[name].trim_matches('`'),
        end: side.rows.count(),
        assertions: Vec::new(),
    });
    let mut tests: Vec<Test> = declared
        .filter(|test| {
            let line = side.line(View::Code, test.row);
            let is_go_helper = side.path.ends_with(".go") && line.starts_with("func test");
            !line.is_empty()
                && !is_go_helper
                && !side
                    .line(View::Code, test.row.saturating_sub(1))
                    .contains("@pytest.fixture")
                && !LOCAL.is_match(side.slice(View::Code, test.row..test.row + 1))
        })
        .collect();
    let indent = |row: usize| {
        side.slice(View::Plain, row..row + 1)
            .find(|c: char| !c.is_whitespace())
    };
    let mut open: Vec<usize> = Vec::new();
    for at in 0..tests.len() {
        let row = tests[at].row;
        while let Some(closed) = open.pop_if(|&mut it| indent(tests[it].row) >= indent(row)) {
            tests[closed].end = row;
        }
        open.push(at);
    }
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
    // What a subtest asserts, the test around it does too.
    for at in 0..tests.len() {
        let inner = tests[at + 1..]
            .iter()
            .take_while(|it| it.row < tests[at].end);
        let rows: Vec<usize> = inner.flat_map(|it| it.assertions.clone()).collect();
        tests[at].assertions.extend(rows);
    }
    tests
}

fn removals(Sides { old, new, .. }: &Sides, before: &[Test], after: &[Test]) -> Vec<Finding> {
    // A replacement that drops one name and brings another renamed or rewrote the test.
    let mut replacements: HashMap<usize, usize> = HashMap::new();
    let gained = missing_from(before, after);
    let cases: String = new
        .changed_rows()
        .filter(|_| new.path.ends_with(".go"))
        .map(|row| new.line(View::Uncommented, row))
        .collect();
    for test in &gained {
        if let Some(replacement) = new.replacement_within(test.row..test.row + 1) {
            *replacements.entry(replacement).or_default() += 1;
        }
    }
    let (mut findings, mut told_to) = (Vec::new(), 0);
    for test in missing_from(after, before) {
        let replacement = old.replacement_within(test.row..test.row + 1);
        match replacement.and_then(|replacement| replacements.get_mut(&replacement)) {
            Some(left @ 1..) => *left -= 1,
            // It was renamed, where its body or most of its name stayed.
            _ if after.len() >= before.len()
                && (has_kept_its_body(old, test)
                    || gained.iter().any(|it| is_alike(it.name, test.name))) => {}
            // It became a row in a table of cases.
            _ if cases.contains(&format!("\"{}\"", test.name)) => {}
            // It went with the test around it.
            _ if test.row < told_to => {}
            _ => {
                let text = format!("test `{}` was deleted", test.name);
                let finding = Finding::new(Kind::TestRemoved, Place::Old(test.row), text);
                // What follows its last removed line belongs to something else.
                let end = replacement.map_or(test.end, |at| old.replacements[at].end.min(test.end));
                told_to = end;
                let (name, body) = (
                    test.name.into(),
                    old.slice(View::Plain, test.row..end).into(),
                );
                let finding = finding
                    .among("{} tests were deleted", test.name)
                    .resting_on(Basis::Test { name, body });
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

fn lost_assertions(
    Sides { old, new, diff }: &Sides,
    before: &[Test],
    after: &[Test],
) -> Vec<Finding> {
    let by_name: HashMap<&str, &Test> = before.iter().map(|test| (test.name, test)).collect();
    // Of two tests with one name, nothing says which is which.
    let totals = |tests: &[Test]| {
        let mut totals: HashMap<String, (usize, usize)> = HashMap::new();
        for test in tests {
            let (namesakes, assertions) = totals.entry(test.name.to_owned()).or_default();
            (*namesakes, *assertions) = (*namesakes + 1, *assertions + test.assertions.len());
        }
        totals
    };
    let (had, has) = (totals(before), totals(after));
    let removed: HashSet<&str> = old
        .changed_rows()
        .map(|row| old.line(View::Plain, row))
        .collect();
    let is_new = |row: usize| diff.is_added(row) && !removed.contains(new.line(View::Plain, row));
    let mut seen = HashSet::new();
    let lost = |test: &Test| {
        let ((were, had), (are, has)) = (*had.get(test.name)?, has[test.name]);
        let text = match has {
            _ if has >= had || were != are => return None,
            // Several may have become one, or a call of a helper.
            _ if test.assertions.iter().any(|&row| is_new(row)) => return None,
            0 => format!("test `{}` no longer asserts anything", test.name),
            _ => format!(
                "test `{}` lost {} of its {had} assertions",
                test.name,
                had - has
            ),
        };
        let rows = by_name[test.name]
            .assertions
            .iter()
            .filter(|&&row| old.replacement_within(row..row + 1).is_some());
        let basis = Basis::Assertions(
            rows.map(|&row| {
                old.slice(View::Plain, row.saturating_sub(1)..row + 1)
                    .into()
            })
            .collect(),
        );
        let finding =
            Finding::new(Kind::AssertionRemoved, Place::New(test.row), text).decisive_if(has == 0);
        Some(if has == 0 {
            finding
        } else {
            finding.resting_on(basis)
        })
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
    let known: HashSet<&str> = tests(old).iter().map(|test| test.name).collect();
    let tests = tests(new);
    // A mark stands above its test, and a call inside it.
    let is_new_test = |row: usize| {
        let is_mark = new.line(View::Code, row).starts_with(['@', '#', '[']);
        let next = tests.partition_point(|test| test.row <= row);
        let own = if is_mark {
            tests.get(next).or(tests.last())
        } else {
            tests[..next].last().or(tests.first())
        };
        let only_adds = new
            .replacement_within(row..row + 1)
            .is_some_and(|at| old.replacements[at].is_empty());
        let declares_one = only_adds && new.line(View::Code, row).contains(".skipIf(");
        old.rows.count() == 0
            || declares_one
            || own.is_none_or(|test| !known.contains(test.name) && !is_renamed(old, new, test))
    };
    let finding = |row: usize| {
        static FOCUS: Pattern = Pattern::new(r"\.only\b|^f(?:it|describe)\b");
        static CONDITIONAL: Pattern = Pattern::new(
            r#"(?i)^.*(?:skip_?(?:if|unless)|\b(?:[tb]|pytest|self|this|ctx)\.skip|\?.*\.skip|\.skip\(\s*[^\s"])"#,
        );
        let line = new.line(View::Code, row);
        let place = Place::New(row);
        if FOCUS.is_match(line) {
            return Some(
                Finding::quoting(Kind::TestSkipped, place, "all other tests are skipped")
                    .decisive_if(true),
            );
        }
        // A new test that skips where it cannot run takes nothing away.
        let is_new_test = is_new_test(row);
        let finding = Finding::quoting(Kind::TestSkipped, place, "test skipped");
        (!is_new_test || !CONDITIONAL.is_match(new.slice(View::Code, row..row + 2)))
            .then(|| finding.decisive_if(!is_new_test))
    };
    new.surplus(is, old, &was)
        .into_iter()
        .filter_map(finding)
        .collect()
}

/// Whether `test` took the place of another, which ran.
fn is_renamed(old: &Side, new: &Side, test: &Test) -> bool {
    let replacement = new.replacement_within(test.row..test.row + 1);
    let declared = |side: &Side, at: usize| {
        DECLARATION
            .ranges(side.slice(View::Plain, side.replacements[at].clone()))
            .count()
    };
    replacement.is_some_and(|at| (1..=declared(old, at)).contains(&declared(new, at)))
}

fn has_kept_its_body(old: &Side, test: &Test) -> bool {
    let is_kept = |&row: &usize| old.replacement_within(row..row + 1).is_none();
    test.assertions.first().is_some_and(is_kept)
}

/// Whether two names of tests have two thirds of their words in common.
fn is_alike(a: &str, b: &str) -> bool {
    let words = |name: &'_ str| {
        HashSet::<String>::from_iter(
            name.split(|c: char| !c.is_alphanumeric())
                .map(str::to_lowercase),
        )
    };
    let (a, b) = (words(a), words(b));
    let shared = a.intersection(&b).count();
    shared >= 3 && 3 * shared >= 2 * a.len().max(b.len())
}
