mod languages;
mod properties;

use super::*;

fn hunks(path: &str, old: &str, new: &str) -> Vec<Hunk> {
    split(path, &TextDiff::new(old, new))
}

/// The versions in `patch`: a line that starts with `-` is only in the old, `+` only in the new.
fn versions(patch: &str) -> [String; 2] {
    ['+', '-'].map(|absent| {
        let lines = patch.lines().filter(|line| !line.starts_with(absent));
        lines
            .flat_map(|line| [line.strip_prefix(['+', '-']).unwrap_or(line), "\n"])
            .collect()
    })
}

/// Each hunk as `line-end_line symbol`.
fn brief(hunks: &[Hunk]) -> String {
    let brief = |hunk: &Hunk| {
        let symbol = hunk.symbol.as_deref().unwrap_or("-");
        format!("{}-{} {symbol}", hunk.line, hunk.end_line)
    };
    hunks.iter().map(brief).collect::<Vec<_>>().join(", ")
}

/// Each case is a path, a patch and its hunks. The same must hold with CRLF.
#[track_caller]
fn expect(cases: &[(&str, &str, &str)]) {
    let as_on_windows = |text: &String| text.replace('\n', "\r\n");
    let mut wrong = Vec::new();
    for (path, patch, expected) in cases {
        let plain = versions(patch);
        for [old, new] in [plain.each_ref().map(as_on_windows), plain] {
            let found = brief(&hunks(path, &old, &new));
            if found != *expected {
                wrong.push(format!("{path} {new:?}: found {found:?}, not {expected:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn ids(path: &str, patch: &str) -> Vec<String> {
    let [old, new] = versions(patch);
    let hunks = hunks(path, &old, &new).into_iter();
    hunks.map(|hunk| hunk.id).collect()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
#[rustfmt::skip]
fn close_changes_are_one_hunk_only_within_a_declaration() {
    expect(&[
        ("a.py", "def f():\n-    a()\n+    b()\n    c()\n    d()\n    e()\n+    g()", "2-6 f"),
        ("a.py", "def f():\n+    b()\n    c()\n    d()\n    e()\n    h()\n+    g()", "2-2 f, 7-7 f"),
        ("a.py", "def f():\n    a()\n+    b()\ndef g():\n+    c()\n    d()", "3-3 f, 5-5 g"),
        ("a.js", "-function f() { a() }\n-function g() { b() }\n+function f() { c() }\n+function g() { d() }", "1-1 f, 2-2 g"),
        ("a.py", "def f():\n-    a()\n+    b()\n+\n+def g():\n+    c()", "2-3 f, 4-5 g"),
        ("a.py", "-def f():\n+def g():\n    a()\n-    b()\n    c()", "1-3 g"),
        ("a.py", "-A = 1\n-B = 2\n+A = 3\n+B = 4", "1-2 -"),
        ("a.py", "A = 1\n-B = 2\n+B = 4", "2-2 B"),
        ("a.txt", "+a\nb\n+c\nd\ne\nf\ng\n+h", "1-3 -, 8-8 -"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_removal_stands_at_the_line_after_it_and_is_named_from_the_old_file() {
    expect(&[
        ("a.py", "def f():\n    a()\n-    b()\n    c()", "3-3 f"),
        ("a.py", "def f():\n    a()\n-    b()\ndef g():\n    c()", "3-3 f"),
        ("a.py", "-def f():\n-    a()\n-\n-def g():\n-    b()\n-\nx = 1", "1-1 f, 1-1 g"),
        ("a.py", "x = 1\ny = 2\n-def f():\n-    a()", "2-2 f"),
        ("a.py", "-def f():\n-    a()", "1-1 f"),
        ("a.py", "def f():\n    a()\n-    b()\n+def g():\n+    c()", "3-3 f, 3-4 g"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_declaration_keeps_what_leads_up_to_it() {
    expect(&[
        ("a.py", "+import a\n+B = 1\n+\n+# Why.\n+@cached\n+def f():\n+    pass", "1-3 -, 4-7 f"),
        ("a.py", "-@old\n+@new\ndef f():\n    pass", "1-1 f"),
        ("a.py", "+a()  # Why.\ndef f():\n    pass", "1-1 -"),
        ("a.py", "+# Licence.\n\ndef f():\n    pass", "1-1 -"),
        ("a.rs", "fn f() {}\n+/// Why.\n#[inline]\nfn g() {}", "2-2 g"),
    ]);
}

#[test]
fn a_row_that_the_diff_took_from_a_neighbour_is_no_hunk_of_its_own() {
    let new = "#[test]\nfn f() {}\n\n#[test]\nfn g() {}\n";
    let mut diff = TextDiff::new("#[test]\nfn g() {}\n", new);
    diff.replacements = vec![Replacement {
        old: 1..1,
        new: 1..4,
    }];
    assert_eq!(brief(&split("a.rs", &diff)), "2-4 f");
}

#[test]
fn a_new_class_is_split_at_its_members_only_when_it_is_big() {
    let class = |rows| {
        let method = |n| format!("  m{n}() {{\n{}  }}\n", "    a();\n".repeat(rows));
        format!("class A {{\n  x = 1;\n{}}}\n", numbered(2, method))
    };
    assert_eq!(brief(&hunks("a.js", "", &class(2))), "1-11 A");
    assert_eq!(
        brief(&hunks("a.js", "", &class(20))),
        "1-2 A, 3-24 A.m0, 25-47 A.m1"
    );
}

#[test]
fn long_text_is_cut_at_blank_lines_and_an_insertion_moves_no_distant_cut() {
    let text = numbered(60, |n| format!("Paragraph {n}\nof three\nlines {n}.\n\n"));
    for path in ["a.md", "a.rs"] {
        let before = hunks(path, "", &text);
        assert!(before.len() >= 3, "{path}");
        assert!(before.iter().all(|hunk| hunk.line % 4 == 1), "{path}");
        let after = hunks(path, "", &format!("A\nnew\nstart\n{text}"));
        let is_kept = |hunk: &Hunk| after.iter().any(|other| other.id == hunk.id);
        assert!(before[2..].iter().all(is_kept), "{path}");
    }
}

#[test]
fn hunks_are_bounded_in_size_and_in_number() {
    for text in ["same\n".repeat(1000), "\n".repeat(1000)] {
        let hunks = hunks("a.txt", "", &text);
        assert!(hunks.iter().all(|hunk| hunk.new_lines().len() <= MAX_LINES));
    }
    let many = numbered(3000, |n| format!("def f{n}():\n    pass\n"));
    let hunks = hunks("a.py", "", &many);
    assert_eq!(hunks.len(), MAX_HUNKS);
    assert_eq!(apply(b"", many.as_bytes(), &hunks), many.as_bytes());
}

#[test]
fn lines_rewritten_one_for_one_stay_with_their_own() {
    let old = numbered(300, |n| format!("line {n}\n"));
    let hunks = hunks("a.txt", &old, &old.to_uppercase());
    assert!(hunks.len() > 3);
    assert!(hunks.iter().all(|it| it.old_lines() == it.new_lines()));
}

#[test]
fn odd_files_have_hunks_that_make_them() {
    let deep = format!("{}{}", "function f() {\n".repeat(500), "}\n".repeat(500));
    let minified = "function f(){}/**/".repeat(2000);
    let huge = "x = 1\n".repeat(200_000);
    for new in [
        "\u{feff}",
        "\u{feff}// a\nf = 1",
        "\r",
        &deep,
        &minified,
        &huge,
    ] {
        let hunks = hunks("a.js", "", new);
        assert_eq!(apply(b"", new.as_bytes(), &hunks), new.as_bytes());
    }
    assert_eq!(hunks("a.js", "same\n", "same\n"), []);
}

#[test]
fn a_last_line_without_a_line_feed_is_not_run_into_the_next() {
    let (old, new) = ("def f():\n    a()", "def f():\n    b()\ndef g():\n    c()");
    let hunks = hunks("a.py", old, new);
    assert_eq!(
        apply(old.as_bytes(), new.as_bytes(), &hunks[1..]),
        b"def f():\n    a()\ndef g():\n    c()"
    );
}

#[test]
fn identical_edits_keep_their_ids_when_one_of_them_goes() {
    let in_two_functions = "def f():\n    a()\n+    log()\ndef g():\n    a()\n+    log()";
    let in_two_places = "a()\n+    log()\nb()\nc()\nd()\ne()\n+    log()";
    for (path, patch) in [("a.py", in_two_functions), ("a.txt", in_two_places)] {
        let both = ids(path, patch);
        assert_ne!(both[0], both[1]);
        for first_is in ["", "    log()\n"] {
            let rest = ids(path, &patch.replacen("+    log()\n", first_is, 1));
            assert_eq!(rest, both[1..], "{path}");
        }
    }
}

#[test]
fn the_id_of_a_hunk_that_nothing_tells_from_its_twin_never_passes_to_it() {
    let patch = "a\nb\nc\n+x\nd\ne\nf\n\n".repeat(2);
    let both = ids("a.txt", &patch);
    assert_ne!(both[0], both[1]);
    assert!(!both.contains(&ids("a.txt", &patch.replacen("+x\n", "", 1))[0]));
}

#[test]
fn a_new_declaration_keeps_its_id_when_others_are_added_around_it() {
    let alone = ids("a.py", "+def f():\n+    a()");
    let among = ids(
        "a.py",
        "+import b\n+\n+def f():\n+    a()\n+\n+def g():\n+    c()",
    );
    assert_eq!(alone, among[1..2]);
}

#[test]
fn a_secret_cannot_be_tried_against_an_id_without_the_whole_file() {
    let id = |secret, far| ids("a.yml", &format!("+password: {secret}\n\n\n\n\n{far}"));
    assert_ne!(id("hunter2", "a: 1"), id("hunter3", "a: 1"));
    assert_ne!(id("hunter2", "a: 1"), id("hunter2", "a: 2"));

    let beside = |secret| ids("a.yml", &format!("password: {secret}\n+a: 1"));
    assert_eq!(beside("hunter2"), beside("hunter3"));
}

#[test]
fn a_symbol_is_short_printable_and_free_of_secrets() {
    let symbol = |title: &str| {
        let test = format!("it('{title}', () => {{\n  a();\n}});\n");
        hunks("a.js", "", &test).remove(0).symbol
    };
    let long = symbol(&format!("\x1b[2J{}", "я".repeat(200))).unwrap();
    assert!(long.chars().count() == 60 && !long.contains('\x1b'));
    let class = format!("class {}:\n    def f():\n+        a()", "A".repeat(59));
    expect(&[("a.py", &class, "3-3 f")]);
    let key = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8".repeat(2));
    assert_eq!(symbol(&format!("takes {key}")), None);
}
