use crate::change::keys;
use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Lines that make sound code, broken code and long runs, with many repeats.
fn text() -> impl Strategy<Value = String> {
    let line = select(vec![
        "function f() {\n",
        "function g() {\n",
        "class A {\n",
        "  m() {\n",
        "}\n",
        "}\r\n",
        "\n",
        "// why\n",
        "const a = 1;\n",
        "  b();\n",
        "я",
    ]);
    let run = (line, prop_oneof![20 => Just(1), 1 => 1..120usize]);
    vec(run.prop_map(|(line, count)| line.repeat(count)), 0..30).prop_map(|runs| runs.concat())
}

/// What became of one function.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Edit {
    Untouched,
    Added,
    Removed,
    Grown,
    Shrunk,
    Changed,
}

/// Both versions of a file of functions. Those that are `accepted` are new in both.
///
/// They share no line, or the diff itself could pair the lines of one with those of another.
fn program(edits: &[Edit], accepted: impl Fn(usize) -> bool, word: &str) -> [String; 2] {
    let mut sides = [String::new(), String::new()];
    for (n, edit) in edits.iter().enumerate() {
        let function = |body: &str| format!("def f{n}():\n    a({n})\n{body}    return {n}\n\n");
        let (plain, longer) = (function(""), function(&format!("    {word}({n})\n")));
        let [old, new] = match edit {
            Edit::Untouched => [plain.clone(), plain],
            Edit::Added => [String::new(), longer],
            Edit::Removed => [longer, String::new()],
            Edit::Grown => [plain, longer],
            Edit::Shrunk => [longer, plain],
            Edit::Changed => [function(&format!("    was({n})\n")), longer],
        };
        sides[0] += if accepted(n) { &new } else { &old };
        sides[1] += &new;
    }
    sides
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn hunks_partition_the_changed_lines_and_any_subset_applies(
        old in text(),
        new in text(),
        path in select(vec!["a.js", "a.txt"]),
        chosen: u64,
    ) {
        let diff = TextDiff::new(&old, &new);
        let hunks = split(path, &diff);
        let rows = |all: Vec<&Replacement>| -> [Vec<usize>; 2] {
            let old = all.iter().flat_map(|it| it.old.clone()).collect();
            [old, all.iter().flat_map(|it| it.new.clone()).collect()]
        };
        let in_hunks = rows(hunks.iter().flat_map(|hunk| &hunk.replacements).collect());
        prop_assert_eq!(in_hunks, rows(diff.replacements.iter().collect()));
        let ids: HashSet<&str> = hunks.iter().map(|hunk| &*hunk.id).collect();
        prop_assert_eq!(ids.len(), hunks.len());

        let (mut subset, mut lines) = (Vec::new(), old.lines().count());
        for (at, hunk) in hunks.iter().enumerate() {
            let events::Hunk { line, end_line, added, removed, .. } = hunk.recorded(None);
            prop_assert!(1 <= line && line <= end_line);
            prop_assert!(end_line as usize <= new.lines().count().max(1));
            prop_assert!((1..=MAX_LINES).contains(&added.max(removed)));
            if chosen >> (at % 64) & 1 == 1 {
                subset.push(hunk);
                lines = lines + added - removed;
            }
        }
        let (old, new) = (old.as_bytes(), new.as_bytes());
        prop_assert_eq!(keys::lines(&apply(old, new, subset)).len(), lines);
        prop_assert_eq!(apply(old, new, &hunks), new);
        prop_assert_eq!(apply(old, new, []), old);
    }

    #[test]
    fn an_id_changes_with_its_own_lines_and_with_nothing_else(
        [edits, others] in prop::array::uniform2(vec(
            select(vec![
                Edit::Untouched, Edit::Added, Edit::Removed, Edit::Grown, Edit::Shrunk, Edit::Changed,
            ]),
            5,
        )),
        own in 0..5usize,
        accepted: u8,
    ) {
        // A function that takes the place of another is one hunk with it.
        let replaces = |edits: &[Edit]| edits.contains(&Edit::Added) && edits.contains(&Edit::Removed);
        let mut others = others;
        others[own] = edits[own];
        if edits[own] == Edit::Untouched || replaces(&edits) || replaces(&others) {
            return Ok(());
        }
        let id = |[old, new]: [String; 2]| {
            let is_own = |hunk: &Hunk| hunk.symbol.as_deref() == Some(&format!("f{own}"));
            let mut ids = hunks("a.py", &old, &new).into_iter().filter(is_own);
            (ids.next().expect("the function has a hunk").id, ids.count())
        };
        let first = id(program(&edits, |_| false, "b"));
        let [old, new] = program(&others, |n| n != own && accepted >> n & 1 == 1, "b");
        let later = [old, format!("import os\n\n{new}")];
        prop_assert_eq!(&id(later.map(|text| text.replace('\n', "\r\n"))), &first);
        prop_assert_ne!(id(program(&edits, |_| false, "c")), first);
    }
}

#[test]
fn the_old_side_has_the_same_declarations_whether_or_not_it_is_read_from_the_new_tree() {
    let edits = [
        Edit::Removed,
        Edit::Shrunk,
        Edit::Untouched,
        Edit::Changed,
        Edit::Removed,
    ];
    let [old, new] = program(&edits, |_| false, "b");
    let from_new_tree = hunks("a.py", &old, &new);
    crate::syntax::Language::of("a.py", "").unwrap().parse(&old);
    assert_eq!(from_new_tree, hunks("a.py", &old, &new));
    let symbols = from_new_tree
        .iter()
        .filter_map(|hunk| hunk.symbol.as_deref());
    assert_eq!(Vec::from_iter(symbols), ["f0", "f1", "f3", "f4"]);
}
