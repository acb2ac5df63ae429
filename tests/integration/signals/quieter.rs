//! What one file's change seems to say, and the rest of the change takes back or says once.

use serde_json::Value;

use super::{expect, expect_facts, expect_none};
use crate::support::agent::{Agent, paths, row};
use crate::support::sandbox::Sandbox;

#[test]
#[rustfmt::skip]
fn what_its_author_plainly_meant_is_no_reason() {
    expect(&[
        ("a.ts", "+log({ hasToken: !!hasE2EInjectedToken });", ""),
        ("a.js", "function f(e) {\n-  if (shouldRetryWithLoginShell(e)) retry();\n  go();\n}", ""),
        ("a.ts", "+try { go(); } catch {\n+  // The file may not exist yet\n+}", ""),
        ("a.py", "+try:\n+    go()\n+except KeyboardInterrupt:\n+    pass", ""),
        ("CLAUDE.md", "-**Current Version**: 6.5.2\n+**Current Version**: 6.5.3", ""),
        ("a.test.ts", "it('a', () => {\n-  expect(a).toEqual(\n-    expect.any(A),\n-  );\n+  expect(a).toEqual(expect.any(A));\n});", ""),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n-\tassert.Equal(t, 1, a)\n-\tassert.Equal(t, 2, b)\n+\tmustMatch(t, a, b)\n}", ""),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n-\tt.Run(\"no id\", f)\n+\trun(t, []c{{name: \"no id\"}})\n}", ""),
        ("a.js", "var __defProp = 1;\n+try { go(); } catch {}", ""),
        ("a.js", "+// @generated\ngo();\n+try { go(); } catch {}", "error_swallowed:3"),
        ("a.test.ts", "+const mock = {} as any;", ""),
        ("a.go", "package a\nfunc f() {\n\tif err != nil {\n-\t\treturn err\n+\t\treturn nil, err\n\t}\n}", ""),
        ("a.go", "package a\n+var a = f() //nolint:errcheck // it cannot fail here", ""),
        ("a.tsx", "function F() {\n-  if (!isOpen) return null;\n  go();\n}", ""),
        ("a.spec.ts", "test('old', f);\n+test('new', () => {\n+  test.skip(\n+    !key,\n+    'needs a key',\n+  );\n+});", ""),
        ("a_test.go", "package a\n+func TestA(t *testing.T) {\n+\tif short {\n+\t\tt.Skip()\n+\t}\n+}", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_guard_against_an_expired_session_is_one_of_access() {
    expect(&[
        ("a.ts", "function f(s) {\n-  if (s.expiresAt < Date.now()) {\n-    throw new Error('no');\n-  }\n  go();\n}", "check_removed:2!"),
        ("a.py", "def f(s):\n-    if s.until < now():\n-        raise Error('session expired')\n    go()", "check_removed:2!"),
        ("a.py", "def f(s):\n-    if s.expired:\n-        refresh(s)\n    go()", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_ignore_rule_counts_only_if_it_hides_source() {
    expect_facts("ignore_rules_changed", &[
        (&[(".gitignore", "+/test-results/\n+*.log\n+notes/"), ("test-results/a.js", "1"), ("notes/a.txt", "1")], ""),
        (&[("web/.gitignore", "+*.log\n+lib/"), ("web/lib/a.js", "1"), ("lib/b.js", "1")],
            "web/.gitignore:2! the new rule `lib/` makes git ignore source such as web/lib/a.js"),
        (&[(".gitignore", "lib/\n+*.js"), ("lib/a.js", "1")], ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_test_that_moved_is_nothing_and_one_that_went_with_its_code_is_one_line() {
    const GONE: (&str, &str) = ("test_a.py", "import a\n-def test_slug():\n-    assert a.slugify('A') == 'a'\n-def test_more():\n-    assert a.slugify('') == ''");
    expect_facts("test_re", &[
        (&[GONE, ("test_b.py", "+def test_slug():\n+    assert a.slugify('A') == 'a'\n+def test_more():\n+    assert a.slugify('') == ''")], ""),
        (&[GONE, ("a.py", "x = 1\n-def slugify(a):\n-    pass")], "test_a.py:1 2 tests were deleted with the code that they tested: `test_slug`, `test_more`"),
        (&[GONE, ("a.py", "x = 1\n-y = b.slugify(x)"), ("b.py", "def slugify(a):\n    pass")], "test_a.py:1! 2 tests were deleted: `test_slug`, `test_more`"),
        (&[GONE, ("a.py", "-def slugify(a):\n-    pass"), ("b.py", "+def slugify(a):\n+    pass")], "test_a.py:1! 2 tests were deleted: `test_slug`, `test_more`"),
        (&[GONE, ("test_b.py", "+def test_slug():\n+    pass")], "test_a.py:1! 2 tests were deleted: `test_slug`, `test_more`"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_check_that_moved_to_another_file_is_nothing_only_if_it_still_runs() {
    const HELPER: (&str, &str) = ("guard.py", "+def screen(u):\n+    if not u.is_admin:\n+        raise Denied");
    expect_facts("check_removed", &[
        (&[("a.py", "def f(u):\n-    if not u.is_admin:\n-        raise Denied\n+    screen(u)\n    go()"), HELPER], ""),
        (&[("a.py", "def f(u):\n-    if not u.is_admin:\n-        raise Denied\n    go()"), HELPER], "a.py:2! access check removed: `if not u.is_admin:`"),
    ]);
    expect_none("any_added", &[&[("a.ts", "go();\n-f(a as any);"), ("b.ts", "+f(a as any);")]]);
}

#[test]
#[rustfmt::skip]
fn an_assertion_goes_quietly_with_the_field_that_it_was_about() {
    const TEST: (&str, &str) = ("test_a.py", "def test_a():\n    assert a.name\n-    assert a.last_login");
    expect_facts("assertion_removed", &[
        (&[TEST, ("a.py", "name = 1\n-last_login = 2")], ""),
        (&[TEST, ("a.py", "-name = 1\n+name = 2\nlast_login = 2")], "test_a.py:1 test `test_a` lost 1 of its 2 assertions"),
    ]);
}

#[test]
fn one_renamed_alias_is_one_line() {
    let patch = |n| {
        format!(
            "-export function a{n}(x: Old) {{}}\n+export function a{n}(x: New) {{}}\n-export function b{n}(x: Old) {{}}\n+export function b{n}(x: New) {{}}"
        )
    };
    let patches: Vec<_> = (0..8).map(|n| (format!("m{n}.ts"), patch(n))).collect();
    let patches: Vec<_> = patches
        .iter()
        .map(|(path, patch)| (&**path, &**patch))
        .collect();
    expect_facts(
        "",
        &[(
            &patches,
            "m0.ts:1 2 public signatures changed: `a0`, `b0` (likewise in 7 more files)",
        )],
    );
}

#[test]
fn a_large_new_file_opens_no_popup_and_is_told_by_what_it_adds() {
    let sandbox =
        Sandbox::with_files(&[("a.py", "def _old():\n    pass\n\ndef kept():\n    pass\n")]);
    let function = |n| {
        format!(
            "@route\ndef step{n}(a):\n{}",
            format!("    if a:\n        a = go(a, {n})\n").repeat(30)
        )
    };
    let verdict = Agent::start(&sandbox, "s").turn("Add steps", || {
        sandbox.write("steps.py", String::from_iter((0..5).map(function)));
        sandbox.write("a.py", "def kept():\n    return 1\n");
    });
    let reason = |path| &row(&verdict, path)["reasons"][0]["text"];
    assert_eq!(
        reason("steps.py"),
        "adds `step0`, `step1`, `step2` and 2 more"
    );
    assert_eq!(reason("a.py"), "changes `kept`; removes `_old`");
    assert_eq!(verdict["files"][0]["path"], "steps.py");
    assert_eq!(
        (&verdict["interrupt"], &verdict["files"][0]["flagged"]),
        (&false.into(), &false.into())
    );
}

#[test]
fn having_no_model_is_said_once_and_why_still_says_it() {
    let sandbox = Sandbox::with_files(&[("a.py", "x = 1\n")]);
    let init = sandbox.run(&["rules", "init"]);
    assert!(String::from_utf8_lossy(&init.stderr).contains("Rules need a model"));
    sandbox.commit("rules");
    let agent = Agent::start(&sandbox, "s");
    let words = |verdict: &Value| format!("{} {}", verdict["headline"], verdict["labels"]);
    let first = agent.turn("One", || agent.write("a.py", "x = 2\n"));
    assert!(
        words(&first).contains("no API key") && words(&first).contains("not checked"),
        "{first}"
    );

    let second = agent.turn("Two", || agent.write("a.py", "x = 3\n"));
    assert!(
        !words(&second).contains("API key") && !words(&second).contains("not checked"),
        "{second}"
    );
    assert!(second["blockers"].to_string().contains("rule_unchecked"));
    assert!(sandbox.stdout(&["why"]).contains("no API key"));
}

#[test]
fn generated_paths_count_as_they_were_last_reviewed() {
    let sandbox = Sandbox::with_files(&[(
        ".jev/generated",
        "\u{feff}# The client\r\napi/\r\n*.pb.go\r\n.jev\r\n",
    )]);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("Generate", || {
        sandbox.write(".jev/generated", "api/\nbackdoor.py\n");
        for path in ["web/api/client.ts", "a.pb.go", "backdoor.py"] {
            sandbox.write(path, "go()\n");
        }
    });
    assert_eq!(paths(&verdict), [".jev/generated", "backdoor.py"]);
    assert_eq!(row(&verdict, ".jev/generated")["flagged"], true);
    assert_eq!(
        verdict["summary"]["skipped"],
        serde_json::json!(["a.pb.go", "web/api/client.ts"])
    );
}

#[test]
fn the_tests_in_a_new_class_are_counted_one_by_one() {
    let sandbox = Sandbox::with_files(&[("a.txt", "")]);
    let test = |name| format!("    def test_{name}(self):\n        assert {name}()\n\n");
    let helper = "    def helper(self):\n        pass\n\n";
    sandbox.write(
        "test_cart.py",
        format!("class TestCart:\n{helper}{}{}", test("a"), test("b")),
    );
    let verdict = sandbox.json(&["judge", "--base", "HEAD"]);
    assert_eq!(verdict["files"][0]["reasons"][0]["text"], "adds 2 tests");
}

#[test]
fn a_signal_flags_every_hunk_that_it_stands_for_and_no_other() {
    let test = |mark: &str, n: usize, value: usize| {
        format!(
            "{mark}def test_{n}():\n    a = {value}\n    b = 2\n    c = 3\n    assert a + b + c\n\n\n"
        )
    };
    let before = String::from_iter((0..3).map(|n| test("", n, 1)));
    let skip = "@pytest.mark.skip\n";
    let after = test(skip, 0, 1) + &test("", 1, 7) + &test(skip, 2, 1);
    let sandbox = Sandbox::with_files(&[("test_a.py", &before)]);
    sandbox.write("test_a.py", after);
    let verdict = sandbox.json(&["judge"]);
    let hunks = verdict["files"][0]["hunks"].as_array().unwrap();
    let flagged = Vec::from_iter(hunks.iter().map(|hunk| hunk["flagged"] == true));
    assert_eq!(flagged, [true, false, true], "{hunks:?}");
}
