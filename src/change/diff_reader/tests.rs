use proptest::prelude::*;

use super::*;
use crate::change::Unreadable;
use crate::change::diff::TextDiff;
use crate::privacy::Redacted;

const EDIT: &str = "\
diff --git a/src/a.py b/src/a.py
index 1111111..2222222 100644
--- a/src/a.py
+++ b/src/a.py
@@ -1,2 +1,2 @@ def f():
 one
-two
+three
@@ -9 +9,2 @@
-nine
\\ No newline at end of file
+nine
+ten
";

fn shown(diff: &str) -> String {
    let files = read(diff.as_bytes()).unwrap();
    let parts = files.iter().flat_map(|file| file.parts(10_000));
    parts.map(String::from).collect()
}

#[test]
fn an_entry_keeps_its_lines_and_their_numbers() {
    let expected = "diff --git a/src/a.py b/src/a.py\n--- a/src/a.py\n+++ b/src/a.py\n\
                    @@ -1,2 +1,2 @@\n one\n-two\n+three\n@@ -9,1 +9,2 @@\n-nine\n+nine\n+ten\n";
    assert_eq!(shown(EDIT), expected);
}

#[test]
fn the_usual_wrappings_and_prefixes_change_nothing() {
    let plain = &EDIT[EDIT.find("--- ").unwrap()..];
    for variant in [
        EDIT.replace('\n', "\r\n"),
        format!("\u{feff}{EDIT}"),
        format!("\n{EDIT}\n\n"),
        EDIT.trim_end().to_owned(),
        EDIT.replace(".py\n", ".py \n"),
        EDIT.replace(" a/", " ").replace(" b/", " "),
        EDIT.replace(" a/", " i/").replace(" b/", " w/"),
        format!(" src/a.py | 5 +++--\n 1 file changed\n\n{EDIT}"),
        format!("commit 1234\nAuthor: A\n\n    Subject\n\n{EDIT}"),
        format!("From 1234\nSubject: s\n\n- a list\n---\n src/a.py | 5\n\n{EDIT}-- \n2.50.0\n"),
        plain.to_owned(),
        format!(
            "diff -ru old new\n{}",
            plain.replace(" a/", " old/").replace(" b/", " new/")
        ),
    ] {
        assert_eq!(shown(&variant), shown(EDIT), "{variant}");
    }
}

#[test]
fn an_empty_diff_has_no_files() {
    assert!(read(b"").unwrap().is_empty() && read(b"\n \n").unwrap().is_empty());
}

#[test]
fn a_damaged_diff_is_refused_at_its_line() {
    use Fault::*;
    let cut = |words| EDIT[..EDIT.find(words).unwrap()].to_owned();
    for (diff, line, fault) in [
        ("hello\n".to_owned(), 1, Unrecognized),
        (" M src/a.py\n".to_owned(), 1, Unrecognized),
        (format!("\x1b[1m{EDIT}"), 1, Unrecognized),
        (format!("@@ -1 +1 @@\n-a\n+b\n{EDIT}"), 1, Unrecognized),
        (format!("{EDIT}+smuggled\n"), 14, Unrecognized),
        (format!("{EDIT}Only in new: b.py\n"), 14, Unrecognized),
        (format!("{EDIT}commit 1\n@@ -1 +1 @@\n"), 15, Unrecognized),
        (EDIT.replace("+three\n", "+three\n+four\n"), 9, Unrecognized),
        (EDIT.replace("+three\n", ""), 5, BadHunk),
        (EDIT.replace("-9 +9,2", "-x +9,2"), 9, BadHunk),
        (EDIT.replace("-9 +9,2", "-99999999999 +9,2"), 9, BadHunk),
        (cut("+ten"), 9, BadHunk),
        (cut("@@"), 1, BadHeader),
        (cut("--- "), 1, BadHeader),
        (format!("{EDIT}diff --cc b.py\n"), 14, Combined),
        (
            "--- /tmp/a\n+++ /tmp/b\n@@ -1 +1 @@\n-a\n+b\n".to_owned(),
            1,
            AbsolutePath,
        ),
    ] {
        let error = read(diff.as_bytes()).unwrap_err();
        assert_eq!(error, DiffError::At { line, fault }, "{diff}");
    }
}

#[test]
fn the_size_limit_is_inclusive() {
    let mut diff = vec![b' '; MAX_DIFF_BYTES];
    assert!(read(&diff).is_ok());
    diff.push(b' ');
    assert_eq!(read(&diff).unwrap_err(), DiffError::TooLarge);
}

#[test]
fn a_secret_file_is_withheld_under_either_name() {
    let renamed = EDIT.replace("index ", "rename from .env\nrename to src/a.py\nindex ");
    for diff in [EDIT.replace("src/a.py", "app/.env"), renamed] {
        assert_eq!(
            read(diff.as_bytes()).unwrap()[0].unreadable(),
            Some(Unreadable::Secret)
        );
        assert!(!shown(&diff).contains("three"));
    }
}

#[test]
fn a_key_is_redacted_on_both_sides_even_where_its_block_opens_outside_the_hunk() {
    let [old, new, kept] =
        ["q8Zr", "Xw3k", "Lm7T"].map(|word| format!("MII{word}v9Bd/2Hs+").repeat(4));
    let begin = ["-----BEGIN RSA", "PRIVATE KEY-----"].join(" ");
    for opening in [begin.as_str(), &kept] {
        let hunk = format!("@@ -5,3 +5,3 @@\n {opening}\n-{old}\n+{new}\n {kept}\n");
        let patch = shown(&format!("--- a/k.py\n+++ b/k.py\n{hunk}"));
        assert!(patch.contains("\n+[redacted:"), "{patch}");
        assert!(!patch.contains("v9Bd"), "{patch}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn content_that_looks_like_a_diff_comes_back_as_content(
        [old, new] in prop::array::uniform2("((-- a|\\+\\+ b|@@ -1 \\+1 @@|diff --git a b|\\\\|я|)\n){0,12}"),
    ) {
        prop_assume!(old != new);
        let hunks = Redacted::join(&Sections::of(&TextDiff::new(&old, &new)).parts(10_000), "");
        let diff = format!("diff --git a/f b/f\n--- a/f\n+++ b/f\n{hunks}");
        prop_assert_eq!(shown(&diff), diff);
    }

    #[test]
    fn a_diff_that_lost_a_changed_line_is_never_accepted(lost in 0usize..13) {
        let mut lines: Vec<&str> = EDIT.split_inclusive('\n').collect();
        let is_row = lost > 3 && !lines.remove(lost).starts_with('\\');
        prop_assert_eq!(read(lines.concat().as_bytes()).is_err(), is_row);
    }
}
