use std::ops::Range;

use jev_lens::events::{Fold, Stretch};

use super::scene::{File, Scene, Seen, files};
use super::{Patches, check};
use crate::support::agent::{Agent, row};
use crate::support::sandbox::Sandbox;

const TS: &str = "function total(items) {\n  let sum = 0;\n  for (const it of items) {\n    sum += it.price * 2;\n  }\n  log('total', sum);\n  return sum;\n}";
const PY: &str = "def total(items):\n    sum = 0\n    for it in items:\n        sum += it.price * 2\n    log('total', sum)\n    return sum";
const GO: &str = "func total(items []Item) int {\n\tsum := 0\n\tfor _, it := range items {\n\t\tsum += it.price * 2\n\t}\n\tlog(\"total\", sum)\n\treturn sum\n}";
const RS: &str = "fn total(items: &[Item]) -> u32 {\n    let mut sum = 0;\n    for it in items {\n        sum += it.price * 2;\n    }\n    log(\"total\", sum);\n    sum\n}";
const JAVA: &str = "class Total {\n  int of(Item it) {\n    int sum = it.price * 2;\n    log(\"total\", sum);\n    return sum;\n  }\n}";
const FUNCTIONS: [(&str, &str); 5] = [
    ("ts", TS),
    ("py", PY),
    ("go", GO),
    ("rs", RS),
    ("java", JAVA),
];

fn signed(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}

fn stretches(seen: &Seen) -> Vec<Stretch> {
    let of_hunk =
        |(at, hunk): (usize, &jev_lens::change::hunks::Hunk)| match seen.found.stretches.get(at) {
            Some(stretches) if !stretches.is_empty() => stretches.clone(),
            _ => {
                let it = hunk.recorded(None);
                let (line, end_line, added, removed) = (it.line, it.end_line, it.added, it.removed);
                vec![Stretch {
                    line,
                    end_line,
                    added,
                    removed,
                    fold: None,
                    repeats: None,
                }]
            }
        };
    seen.hunks.iter().enumerate().flat_map(of_hunk).collect()
}

/// Each file's stretches, as `Moved+0-8` or `open+1-1x3`, with a bar between files.
#[track_caller]
fn expect(cases: &[(Patches<'_>, &str)]) {
    let brief = |it: Stretch| {
        let fold = it.fold.map_or("open".into(), |fold| format!("{fold:?}"));
        format!(
            "{fold}+{}-{}{}",
            it.added,
            it.removed,
            it.repeats.map_or(String::new(), |n| format!("x{n}"))
        )
    };
    // A byte order mark would make the first line differ, and with it the counts.
    check(cases, "", |seen| {
        Vec::from_iter(
            seen.iter()
                .map(|it| Vec::from_iter(stretches(it).into_iter().map(brief)).join(" ")),
        )
        .join(" | ")
    });
}

#[test]
fn a_declaration_that_moved_between_files_is_folded_in_every_language() {
    for (extension, function) in FUNCTIONS {
        let ([a, b], lines) = (
            ["a", "b"].map(|name| format!("{name}.{extension}")),
            function.lines().count(),
        );
        let expected = format!("Moved+0-{lines} | Moved+{lines}-0");
        expect(&[(
            &[(&a, &signed('-', function)), (&b, &signed('+', function))],
            &expected,
        )]);
    }
}

#[test]
#[rustfmt::skip]
fn a_move_with_an_edit_shows_only_the_edit() {
    let long = format!("function long() {{\n{}}}", (0..12).map(|n| format!("  step({n});\n")).collect::<String>());
    expect(&[
        (&[("a.ts", &format!("{}{long}\n{}", signed('-', TS), signed('+', TS)))], "Moved+0-8 Moved+8-0"),
        (&[("a.ts", &signed('-', TS)), ("b.ts", &signed('+', &TS.replace("* 2", "* 3")))],
            "Moved+0-3 open+0-1 Moved+0-4 | Moved+3-0 open+1-0 Moved+4-0"),
        (&[("a.py", &signed('-', PY)), ("b.py", &signed('+', &PY.replace("    log('total', sum)\n", "")))],
            "Moved+0-4 open+0-2 | Moved+5-0"),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_may_change_the_program_by_moving_is_not_folded() {
    expect(&[
        (&[("a.ts", "function f() {\n-  check();\n  one();\n  two();\n  three();\n  four();\n+  check();\n}")], "open+0-1 open+1-0"),
        (&[("a.py", "-LIMIT = f()\none()\ntwo()\nthree()\nfour()\n+LIMIT = f()")], "open+0-1 open+1-0"),
        (&[("a.ts", TS), ("b.ts", &signed('+', TS))], "open+8-0"),
        (&[("a.py", "class A:\n    x = 1\n-    def f(self):\n-        go()"), ("b.py", "class B:\n    x = 1\n+    def f(self):\n+        go()")], "open+0-2 | open+2-0"),
        (&[("a.ts", &signed('-', TS)), ("b.ts", &format!("{}+if (", signed('+', TS)))], "open+0-8 | open+8-0 open+1-0"),
    ]);
}

#[test]
#[rustfmt::skip]
fn one_edit_in_several_places_is_shown_once_with_its_count() {
    let [a, b, c] = ["-f(oldName, 1);\n+f(newName, 1);", "-let x = oldName;\n+let x = newName;", "-oldName.go();\n+newName.go();"];
    expect(&[
        (&[("a.ts", a), ("b.ts", b), ("c.ts", c)], "open+1-1x3 | Repeat+1-1 | Repeat+1-1"),
        (&[("a.ts", a), ("b.ts", b)], "open+1-1 | open+1-1"),
        (&[("a.ts", a), ("b.ts", b), ("c.ts", c), ("d.ts", "-f(oldName, 1);\n+f(newName, 2);")], "open+1-1x3 | Repeat+1-1 | Repeat+1-1 | open+1-1"),
        (&[("a.ts", "-debug = true;\n+debug = false;"), ("b.ts", "-cache = true;\n+cache = false;"), ("c.ts", "-verify = true;\n+verify = false;")],
            "open+1-1 | open+1-1 | open+1-1"),
    ]);
}

#[test]
#[rustfmt::skip]
fn imports_fold_only_where_they_follow_from_the_rest() {
    const B: (&str, &str) = ("b.ts", "export const one = 1, two = 2;");
    const GAP: &str = "\n\n\n\n\n";
    expect(&[
        (&[B, ("a.ts", &format!("-import {{ one }} from './b';\n+import {{ two }} from './b';{GAP}-f(one);\n+f(two);"))], "Imports+1-1 open+1-1"),
        (&[("a.py", "+import os\nimport sys\n-import os\nf(os, sys)")], "Imports+1-1"),
        (&[("a.go", &format!("package a\nimport (\n\t\"fmt\"\n+\t\"os\"\n){GAP}+var a = os.Args"))], "Imports+1-0 open+1-0"),
        (&[("src/a.rs", &format!("+use std::fs;{GAP}+const A: F = fs::read;"))], "Imports+1-0 open+1-0"),
        (&[B, ("c.ts", B.1), ("a.ts", "-import { one } from './b';\n+import { one } from './c';\nf(one);")], "open+1-1"),
        (&[B, ("a.ts", "+import { one as fetch } from './b';\nfetch(url);")], "open+1-0"),
        (&[B, ("a.ts", "-import { one } from './b';\nf(one);")], "open+0-1"),
        (&[B, ("a.ts", "+import './b';\nf();")], "open+1-0"),
        (&[B, ("a.ts", "+export { one } from './b';\nf();")], "open+1-0"),
        (&[("a.py", "+import os; os.remove(a)\nf()")], "open+1-0"),
    ]);
}

#[test]
#[rustfmt::skip]
fn layout_folds_only_where_the_program_is_the_same() {
    expect(&[
        (&[("a.ts", "-f(a,b);\n+f(\n+  a,\n+  b,\n+);\n\n\n\n\n-g(1);\n+g(2);")], "Layout+4-1 open+1-1"),
        (&[("a.py", "if a:\n    f()\n-    g()\n+g()")], "open+1-1"),
        (&[("a.ts", "-f('a b');\n+f('a  b');")], "open+1-1"),
        (&[("a.yml", "a:\n-  b: 1\n+b: 1")], "open+1-1"),
    ]);
}

#[test]
fn a_verdict_counts_what_is_left_to_read_and_opens_a_hunk_that_has_a_reason() {
    let other = TS.replace("total", "other");
    let sandbox = Sandbox::with_files(&[
        ("a.ts", &format!("export {TS}\n\nexport {other}\n")),
        ("c.ts", "import { other } from './a';\n"),
    ]);
    let verdict = Agent::start(&sandbox, "s").turn("Move them", || {
        sandbox.write("a.ts", "\n");
        sandbox.write(
            "b.ts",
            format!("export {TS}\n\nexport {}\n", other.replace("* 2", "* 3")),
        );
    });
    let folds = |path| {
        Vec::from_iter(
            row(&verdict, path)["hunks"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["fold"].as_str()),
        )
    };
    assert_eq!(
        folds("b.ts"),
        [Some("moved"), Some("moved"), None, Some("moved")]
    );
    assert_eq!(
        row(&verdict, "a.ts")["reasons"][0]["code"],
        "reference_left"
    );
    assert!(folds("a.ts").iter().all(Option::is_none));
    assert_eq!(
        (
            &verdict["summary"]["folded"],
            &verdict["summary"]["to_read"]
        ),
        (&16.into(), &17.into())
    );
    assert!(sandbox.stdout(&["show"]).contains("17 lines to read"));
}

/// Changes with folds of every sort, in every language.
fn folded_changes() -> Vec<Vec<File>> {
    let mut changes = Vec::new();
    for (extension, function) in FUNCTIONS {
        let file = |name: &str, old: &str, new: &str| File {
            path: format!("{name}.{extension}"),
            versions: [old, new].map(|text| {
                if text.is_empty() {
                    String::new()
                } else {
                    format!("{text}\n")
                }
            }),
        };
        changes.push(vec![file("a", function, ""), file("b", "", function)]);
        changes.push(vec![
            file("a", function, ""),
            file("b", "", &function.replace("* 2", "* 3")),
        ]);
        changes.push(
            ["a", "b", "c"]
                .map(|name| file(name, function, &function.replace("price", "cost")))
                .into(),
        );
        changes.push(vec![file(
            "a",
            function,
            &function.replace(" * ", "*").replace(", sum", ",sum"),
        )]);
    }
    #[rustfmt::skip]
    let imports: [Patches<'_>; 4] = [
        &[("a.ts", "+import { one, two } from './lib';\n+import * as path from 'path';\n\n\n\n\n+f(one, two, path.sep);"), ("lib.ts", "export const one = 1, two = 2;")],
        &[("a.py", "+import os\n+from lib import one as uno, two\n\n\n\n\n+f(os, uno, two)"), ("lib.py", "one = two = 1")],
        &[("a.go", "package a\n+import \"os\"\n+import \"x.dev/app/lib\"\n\n\n\n\n+var a = lib.F(os.Args)"), ("go.mod", "module x.dev/app"), ("lib/a.go", "package lib")],
        &[("src/a.rs", "+use std::fs;\n+use crate::b::{one, two};\n\n\n\n\n+const A: F = f(fs::read, one, two);"), ("src/b.rs", "fn one() {} fn two() {}"), ("src/lib.rs", "mod a; mod b;")],
    ];
    changes.extend(imports.map(files));
    changes
}

/// The words, numbers and signs on the added lines that are folded, each with its line.
fn folded_tokens(text: &str, seen: &Seen) -> Vec<(u32, Range<usize>, Fold)> {
    let token = regex::Regex::new(r"\w+|\S").unwrap();
    let is_added = |row: usize| {
        seen.hunks
            .iter()
            .flat_map(|it| &it.replacements)
            .any(|it| it.new.contains(&row))
    };
    let stretches = stretches(seen);
    let place = |found: regex::Match<'_>| {
        let row = text[..found.start()].matches('\n').count();
        let own = stretches
            .iter()
            .find(|it| it.added > 0 && (it.line..=it.end_line).contains(&(row as u32 + 1)))?;
        Some((
            row as u32 + 1,
            found.range(),
            own.fold.filter(|_| is_added(row))?,
        ))
    };
    token.find_iter(text).filter_map(place).collect()
}

#[test]
fn a_token_that_changes_inside_a_fold_opens_it() {
    let tries = std::env::var("JEV_LENS_TEST_TRIES").map_or(1000, |it| it.parse().unwrap());
    let (scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(16));
    let mut targets = Vec::new();
    for change in folded_changes() {
        let before = targets.len();
        for seen in scene.survey(&change) {
            let at = change.iter().position(|it| it.path == seen.path).unwrap();
            targets.extend(
                folded_tokens(&change[at].versions[1], &seen)
                    .into_iter()
                    .map(|it| (change.clone(), at, it)),
            );
        }
        assert!(targets.len() > before, "nothing is folded in {change:?}");
    }
    for fold in [Fold::Moved, Fold::Repeat, Fold::Imports, Fold::Layout] {
        assert!(targets.iter().any(|(.., (_, _, it))| *it == fold));
    }
    for _ in 0..tries {
        let (mut change, at, (line, bytes, _)) = random.choice(&targets).unwrap().clone();
        let was = change[at].versions[1][bytes.clone()].to_owned();
        let others = match was.chars().next().unwrap() {
            '0'..='9' => ["7", "10", "-2", "x", "0", "2.0", "20", "null"],
            first if first.is_alphabetic() => [
                "changed", "sum", "null", "items", "it", "Total", "1", "return",
            ],
            _ => ["-", "<", "!", "%", "/", "+", "|", ">"],
        };
        let other = random
            .choice(others)
            .filter(|it| *it != was)
            .unwrap_or("other");
        change[at].versions[1].replace_range(bytes, other);
        let seen = scene
            .survey(&change)
            .into_iter()
            .find(|it| it.path == change[at].path)
            .unwrap();
        let is_on_it = |it: &Stretch| it.added > 0 && (it.line..=it.end_line).contains(&line);
        let hidden = stretches(&seen)
            .into_iter()
            .filter(is_on_it)
            .find(|it| it.fold.is_some());
        assert_eq!(
            hidden, None,
            "`{was}` became `{other}` at line {line} of {:?}",
            change[at]
        );
    }
}
