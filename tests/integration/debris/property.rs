//! Whatever is offered, in whatever combination, leaves the rest of the program as it was.

use jev_lens::change::diff::TextDiff;
use jev_lens::debris::{candidates, remove};
use jev_lens::syntax::Language;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tree_sitter::Node;

/// Pieces from which programs are put together. Only the word `junk` may ever be deleted.
struct Kit {
    path: &'static str,
    statements: &'static [&'static str],
    /// Openings and closings of blocks. The first wraps the whole program.
    blocks: &'static [(&'static str, &'static str)],
}

const KITS: &[Kit] = &[
    Kit {
        path: "a.js",
        statements: &[
            "// junk",
            "/* junk\njunk */",
            "console.log('junk');",
            "console.log(a, // junk\n'junk')",
            "console.log('junk')",
            "a = b",
            "[1].map(g);",
            "(g)();",
            "console.log(q.pop());",
            "x = `\n// a\nconsole.log(1)\n`;",
            "if (a)\nconsole.log(1);",
            "// @ts-ignore\ng();",
            "g(); // a",
            "x = <p>\n// a\n</p>;",
        ],
        blocks: &[
            ("function f() {", "}"),
            ("if (a) {", "}"),
            ("g(() => {", "});"),
            ("switch (a) { case 1:", "}"),
        ],
    },
    Kit {
        path: "a.py",
        statements: &[
            "# junk",
            "print('junk')",
            "print('junk',\n'junk')",
            "a = 1",
            "'text'",
            "print(q.pop())",
            "x = '''\n# a\nprint(1)\n'''",
            "x = \\\nprint(1)",
            "x = [\n# junk\n1]",
            "g()  # noqa",
        ],
        blocks: &[
            ("def f():", ""),
            ("if a:", ""),
            ("for a in b:", ""),
            ("with a:", ""),
        ],
    },
    Kit {
        path: "a.c",
        statements: &[
            "// junk",
            "printf(\"junk\");",
            "*p = 0;",
            "printf(\"%d\", i++);",
            "if (a)\nputs(\"a\");",
            "#define A \\\n/* a */ \\\nputs(\"a\");",
            "#ifdef A\nputs(\"a\");\n#endif",
            "end:\nputs(\"a\");",
        ],
        blocks: &[("void f() {", "}"), ("while (a) {", "}")],
    },
    Kit {
        path: "a.rs",
        statements: &[
            "// junk",
            "println!(\"junk\");",
            "*n += 1;",
            "let a = dbg!(b);",
            "let a = r\"\n// a\n\";",
            "#[cfg(test)]\nprintln!(\"a\");",
            "/// a\nfn g() {}",
        ],
        blocks: &[
            ("fn f() {", "}"),
            ("if a {", "}"),
            ("let a = {", "dbg!(1)\n};"),
        ],
    },
    Kit {
        path: "a.rb",
        statements: &[
            "# junk",
            "puts 'junk'",
            "a = 1",
            "a = p(1)",
            "x = <<~E\n# a\nputs 1\nE",
            "puts 1 if a",
            "a\n# junk\n.b",
        ],
        blocks: &[("def f", "end"), ("if a", "end"), ("g do |a|", "end")],
    },
];

fn program(kit: &'static Kit) -> impl Strategy<Value = String> {
    let wrap = |(open, close): (&str, &str), body: Vec<String>| {
        let body: String = body
            .join("\n")
            .lines()
            .map(|line| format!("  {line}\n"))
            .collect();
        format!("{open}\n{body}{close}")
    };
    let statement = select(kit.statements)
        .prop_map(String::from)
        .prop_recursive(3, 16, 4, move |inner| {
            (select(kit.blocks), prop::collection::vec(inner, 1..5))
                .prop_map(move |(block, body)| wrap(block, body))
        });
    prop::collection::vec(statement, 1..8).prop_map(move |body| wrap(kit.blocks[0], body))
}

/// The tree as text, less comments and the statements that print `junk`.
fn essence(language: &Language, node: Node<'_>, text: &str) -> String {
    let own = text[node.byte_range()].trim();
    let prints = ["console.log", "print", "puts"]
        .iter()
        .any(|start| own.starts_with(start));
    let is_statement = matches!(node.kind(), "expression_statement" | "call");
    if language.is_comment(&node) || (prints && is_statement && own.contains("junk")) {
        return String::new();
    }
    if node.child_count() == 0 {
        return format!("{own:?}");
    }
    let children: String = node
        .children(&mut node.walk())
        .map(|child| essence(language, child, text))
        .collect();
    format!("({} {children})", node.kind())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 256,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn stripping_any_subset_changes_nothing_but_the_removed_nodes(
        (path, text) in (0..KITS.len()).prop_flat_map(|at| (Just(KITS[at].path), program(&KITS[at]))),
        line_end in select(&["\n", "\r\n"][..]),
        skipped in prop_oneof![Just(0u64), any::<u64>()],
    ) {
        let text = text.replace('\n', line_end);
        let found = candidates(path, &TextDiff::new("", &text));
        let chosen = found.iter().enumerate().filter(|(at, _)| skipped >> (at % 64) & 1 == 0);
        let lines: Vec<_> = chosen.map(|(_, c)| c.line..=c.end_line).collect();
        let stripped = String::from_utf8(remove(path, text.as_bytes(), &lines)?)?;

        let mut expected = String::new();
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            if lines.iter().any(|lines| lines.contains(&number)) {
                prop_assert!(line.contains("junk"), "{line:?} was deleted");
            } else {
                expected.push_str(line);
            }
        }
        prop_assert_eq!(&stripped, &expected);

        let language = Language::of(path, &text).unwrap();
        let (before, after) = (language.parse(&text).unwrap(), language.parse(&stripped).unwrap());
        if !before.root_node().has_error() {
            prop_assert!(!after.root_node().has_error());
            prop_assert_eq!(
                essence(language, before.root_node(), &text),
                essence(language, after.root_node(), &stripped)
            );
        }
    }
}
