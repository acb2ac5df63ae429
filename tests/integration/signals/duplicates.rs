use super::{expect_facts, expect_none};

const CODE: &str = "code_duplicated";

const TS: &str = "export function slugify(title: string) {\n  const lower = title.trim().toLowerCase();\n  \
    const words = lower.split(' ').filter((word) => word.length > 2);\n  return words.join('-');\n}";
const PY: &str = "def slugify(title):\n    lower = title.strip().lower()\n    words = [word for word in lower.split() if len(word) > 2]\n    \
    if not words:\n        raise ValueError(title)\n    return '-'.join(words)";
const GO: &str = "func slugify(title string) string {\n\tlower := strings.ToLower(strings.TrimSpace(title))\n\twords := strings.Fields(lower)\n\t\
    if len(words) > 2 {\n\t\twords = words[:2]\n\t}\n\treturn strings.Join(words, \"-\")\n}";
const RS: &str = "fn slugify(title: &str) -> String {\n    let lower = title.trim().to_lowercase();\n    \
    let words: Vec<_> = lower.split(' ').filter(|word| word.len() > 2).collect();\n    words.join(\"-\")\n}";

fn signed(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}

fn renamed(text: &str) -> String {
    let pairs = [
        ("slugify", "to_path"),
        ("title", "name"),
        ("lower =", "low ="),
        ("lower :=", "low :="),
        (" lower.", " low."),
        ("(lower)", "(low)"),
        ("words", "parts"),
    ];
    signed(
        '+',
        &pairs
            .iter()
            .fold(text.to_owned(), |text, (from, to)| text.replace(from, to)),
    )
}

#[test]
fn a_copy_with_other_names_is_found_in_every_language() {
    for (extension, function) in [("ts", TS), ("py", PY), ("go", GO), ("rs", RS)] {
        let (old, new) = (format!("lib/a.{extension}"), format!("app/b.{extension}"));
        let expected = format!("{new}:1 `to_path` repeats `slugify` at {old}:1");
        expect_facts(
            CODE,
            &[(&[(&old, function), (&new, &renamed(function))], &expected)],
        );
    }
}

#[test]
fn of_two_new_copies_only_the_later_is_named() {
    let copy = signed('+', TS);
    expect_facts(
        CODE,
        &[(
            &[("a.ts", &copy), ("b.ts", &copy)],
            "b.ts:1 `slugify` is a copy of the one at a.ts:1",
        )],
    );
}

#[test]
#[rustfmt::skip]
fn a_move_a_test_a_small_function_and_a_near_copy_give_nothing() {
    expect_none(CODE, &[
        &[("a.ts", &signed('-', TS)), ("b.ts", &renamed(TS))],
        &[("a.ts", TS), ("b.test.ts", &renamed(TS))],
        &[("a.ts", "function one(a) {\n  return a + 1;\n}"), ("b.ts", "+function two(b) {\n+  return b + 1;\n+}")],
        &[("a.ts", TS), ("b.ts", &renamed(TS).replace("> 2", "> 3"))],
        &[("a.ts", TS), ("b.ts", &renamed(TS).replace("toLowerCase", "toUpperCase"))],
        &[("a.py", PY), ("b.py", &renamed(PY).replace("    return", "        return"))],
    ]);
}
