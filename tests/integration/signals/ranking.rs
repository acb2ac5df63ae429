use proptest::prelude::*;

use super::assess;

fn attention(path: &str, line: &str, lines: usize) -> f64 {
    assess(
        path,
        "start()\n",
        &format!("start()\n{}", line.repeat(lines)),
    )
    .attention
}

#[test]
fn attention_grows_with_size() {
    let by_size =
        [1, 2, 30, 200, 2000].map(|lines| attention("a.py", "total = add(total, 1)\n", lines));
    assert!(by_size.is_sorted_by(|a, b| a < b), "{by_size:?}");
}

#[test]
fn logic_outranks_comments_tests_and_prose_of_the_same_size() {
    let logic = attention("a.py", "if a: b()\n", 50);
    assert!(logic > attention("a.py", "# a and b\n", 50));
    assert!(logic > attention("test_a.py", "if a: b()\n", 50));
    assert!(logic > attention("a.md", "if a: b()\n", 50));
}

#[test]
fn risk_outranks_size() {
    let one_line = assess("a.py", "check_permission(u)\ngo()\n", "go()\n").attention;
    assert!(one_line > 0.6 && one_line > attention("a.py", "go()\n", 100));
}

const LINES: &[&str] = &[
    "\n",
    "\r\n",
    "\u{feff}",
    "я🙂",
    "\"",
    "/*",
    "*/",
    "`",
    "{",
    "}",
    "#[test]\n",
    "it('a', f)\n",
    "def test_a():\n",
    "pub fn a(",
    "assert b\n",
    "if (!isAdmin) throw e\n",
    "catch {}",
    " as any",
    "// TODO\n",
    "password = 'hunter2'\n",
    "[dependencies]\n",
    "DROP TABLE a\n",
    "it.skip(",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(LINES), 0..14).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(600)
    })]

    #[test]
    fn any_change_gets_a_rank_and_lines_that_exist(
        path in prop::sample::select(&["a.ts", "a.test.js", "a.rs", "test_a.py", "a.vue", "Cargo.toml", "migrations/a.sql", ".gitignore"][..]),
        old in text(),
        new in text(),
    ) {
        let assessment = assess(path, &old, &new);
        prop_assert!((0.0..1.0).contains(&assessment.attention));
        for signal in assessment.signals {
            prop_assert!(!signal.decisive || assessment.attention >= 0.6);
            prop_assert!(signal.line.is_none_or(|line| (1..=new.lines().count()).contains(&(line as usize))));
            prop_assert!(!signal.text.contains("hunter2"), "{}", signal.text);
        }
    }
}
