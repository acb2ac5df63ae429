//! In these samples a line that starts with `~` must be offered, and every other line must not.

use super::*;

fn unmarked(sample: &str) -> String {
    let lines = sample.split_inclusive('\n');
    lines
        .map(|line| line.strip_prefix('~').unwrap_or(line))
        .collect()
}

#[track_caller]
fn expect(samples: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (path, sample) in samples {
        for line_end in ["\n", "\r\n"] {
            if line_end == "\r\n" && path.ends_with(".sh") {
                continue;
            }
            let text = unmarked(sample).replace('\n', line_end);
            let found = candidates(path, &TextDiff::new("", &text));
            let lines: Vec<_> = found.iter().map(|c| c.line..=c.end_line).collect();
            let stripped =
                remove(path, text.as_bytes(), &lines).map(|s| String::from_utf8(s).unwrap());
            assert!(lines.is_empty() || stripped.is_ok(), "{path}: {stripped:?}");
            let kept: String = sample
                .split_inclusive('\n')
                .filter(|line| !line.starts_with('~'))
                .collect();
            if stripped.unwrap_or(text.clone()) != kept.replace('\n', line_end) {
                wrong.push(format!("{path}: offered {lines:?} of {text:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn comments_and_prints_are_offered_in_every_language() {
    expect(&[
        (
            "a.js",
            "function f(x) {\n~  // Add one\n~  console.log(\n~    'x', x,\n~  );\n~  debugger;\n  return x + 1;\n}\n",
        ),
        (
            "a.ts",
            "const f = (x: A) => {\n~  /* Old\n~     code */\n~  console.log(`x ${x?.a}`, { x }, JSON.stringify(x))\n  return x\n}\n",
        ),
        (
            "a.tsx",
            "x = (\n  <p>\n~    {/* Title */}\n    <b />\n  </p>\n);\n",
        ),
        (
            "a.py",
            "def f(x):\n~    # Add one\n~    print(f'{x=}', len(x), file=sys.stderr)\n~    breakpoint()\n    return x + 1\n",
        ),
        (
            "a.rs",
            "fn f(x: A) -> A {\n~    // Return it\n~    println!(\"{:?} {}\", x.a, x.len());\n~    dbg!(&x);\n    x\n}\n",
        ),
        (
            "a.go",
            "package a\nimport \"fmt\"\nfunc f(x int) string {\n~\t// Format it\n~\tfmt.Println(\"x\", x)\n\treturn fmt.Sprint(1)\n}\n",
        ),
        (
            "A.java",
            "class A {\n  int f(int x) {\n~    // Return it\n~    System.out.println(\"x \" + x);\n    return x;\n  }\n}\n",
        ),
        (
            "a.c",
            "void f(int *p) {\n~  // Clear it\n~  printf(\"%d\\n\", *p);\n~  fprintf(stderr, \"DEBUG: a\\n\");\n  *p = 0;\n}\n",
        ),
        (
            "a.cpp",
            "int f(int x) {\n~  // Return it\n~  std::cout << \"x \" << x << std::endl;\n  return x;\n}\n",
        ),
        (
            "A.cs",
            "class A {\n  int F(int x) {\n~    // Return it\n~    Console.WriteLine($\"x {x}\");\n    return x;\n  }\n}\n",
        ),
        (
            "a.rb",
            "def f(x)\n~  # Add one\n~  puts \"x #{x.inspect}\"\n~  binding.pry\n  x + 1\nend\n",
        ),
        (
            "a.php",
            "<?php\nfunction f($x) {\n~  // Return it\n~  var_dump($x);\n  return $x;\n}\n",
        ),
        (
            "a.kt",
            "fun f(x: Int): Int {\n~    // Return it\n~    println(\"x ${x}\")\n    return x\n}\n",
        ),
        (
            "a.swift",
            "func f(x: Int) -> Int {\n~    // Return it\n~    print(\"x \\(x)\")\n    return x\n}\n",
        ),
        (
            "a.lua",
            "local function f(x)\n~  -- Return it\n~  print('x ' .. tostring(x))\n  return x\nend\n",
        ),
        (
            "a.sh",
            "f() {\n~  # Copy it\n~  echo \"DEBUG: $1\" >&2\n  cp \"$1\" b\n}\n",
        ),
    ]);
}

#[test]
fn text_that_only_looks_like_debris_stays() {
    expect(&[
        ("a.py", "x = '''\n# a\nprint(1)\n'''\ny = 1\n"),
        (
            "a.js",
            "x = `\n// a\nconsole.log('DEBUG: a')\n${\n// b\nc}`;\n",
        ),
        (
            "a.jsx",
            "x = <p>\n// a\n</p>;\ny = <p>\na\n{/* b */}\nc\n</p>;\n",
        ),
        ("a.sh", "cat <<E\n# a\nE\n"),
        ("a.rb", "x = <<~E\n  # a\nE\n__END__\n# b\n"),
        (
            "a.php",
            "// a\n<?php a(); ?>\n// b\n<p>\n<?php b(); ?>\n# c\n",
        ),
        ("a.yaml", "# a\nb: |\n  # c\n"),
        ("a.md", "# A\n```js\nconsole.log(1)\n```\nTODO: b\n"),
        ("a.css", "* { margin: 0 }\n"),
        (
            "a.ts",
            "const a = b as any;\nf(); // TODO: g\n/* a */ f();\n",
        ),
        ("a.py", "import a  # noqa\n"),
        (
            "a.c",
            "#define A \\\n  /* One */ \\\n  1\n#define B \\\n  /* None */\nint x;\n",
        ),
        ("a.sh", "a \\\n# One\nb\n"),
    ]);
}

#[test]
fn documentation_licences_and_directives_stay() {
    expect(&[
        (
            "a.py",
            "#!/usr/bin/env python\n# A tool\n\n# /// script\n# dependencies = [\n# ]\n# ///\n\n# fmt: off\na()\n",
        ),
        (
            "a.js",
            "// Copyright 2020 A\n// Some terms\n\n/** Adds. */\nfunction f() {}\n// @ts-expect-error\nf(1);\n// @ts-ignore\nf(2);\n",
        ),
        (
            "a.js",
            "switch (a) {\ncase 1:\n  b();\n  // falls through\ncase 2:\n  c();\n}\n",
        ),
        (
            "a.go",
            "//go:build linux\n\n// Package a adds.\npackage a\n\n// int x;\nimport \"C\"\n\n//go:embed a\nvar a string\n\n// T is a type.\ntype T struct {\n\t// A is a field.\n\tA int\n}\n",
        ),
        (
            "a_test.go",
            "package a\nfunc ExampleF() {\n\tf()\n\t// Output:\n\t// One\n}\n",
        ),
        (
            "a.rs",
            "//! A crate.\n\n/// Adds.\nfn f() {\n    // SAFETY: it is.\n    unsafe { g() }\n}\n",
        ),
        (
            "a.rb",
            "# frozen_string_literal: true\n\nclass A\n  # Adds.\n  def f; end\nend\n",
        ),
        ("a.h", "// Adds.\nint add(int a);\nint b;\n"),
        (
            "a.lua",
            "a()\n---@param x number\nlocal function f(x) end\n",
        ),
        (
            "A.cs",
            "class A {\n  /// <summary>B</summary>\n  int B;\n}\n",
        ),
    ]);
}

#[test]
fn a_block_is_never_emptied() {
    expect(&[
        (
            "a.py",
            "def f(a):\n    if a:\n        print(a)\n    for b in a:\n        print(1)\n        print(2)\n    return a\n",
        ),
        (
            "a.js",
            "function f(a) {\n  if (a)\n    console.log(a);\n  try { g(); } catch {\n    // Ignored\n  }\n  switch (a) {\n  case 1:\n    console.log(a);\n  }\n}\n",
        ),
        (
            "a.go",
            "package a\nfunc f() {\n\tswitch a {\n\tcase 1:\n\t\t// Nothing\n\tdefault:\n\t\tg()\n\t}\n}\n",
        ),
        ("a.lua", "local function f()\n  -- Nothing\nend\n"),
        ("__init__.py", "# A package\n"),
    ]);
}

#[test]
fn a_print_that_is_a_value_or_has_effects_stays() {
    expect(&[
        (
            "a.js",
            "async function f(q) {\n  console.log(q.pop());\n  console.log(i++);\n  console.log(a = 1);\n  console.log(await q);\n  console.log(...q);\n  console.log(`${g()}`);\n  console.log(t`a`);\n  console.log(new A());\n  console.log(delete q.a);\n  console.log(a), g();\n  console.log(a); g();\n  g();\n}\n",
        ),
        (
            "a.py",
            "def f(q):\n    print(next(q))\n    print(f'{q.pop()}')\n    print(a := 1)\n    print(*q)\n    print([a for a in q])\n    print(1, file=out)\n    print(1)  # noqa\n    g()\n",
        ),
        (
            "a.rs",
            "fn f() -> u8 {\n    println!(\"{}\", q.pop());\n    println!(\"{}\", a?);\n    println!(\"{}\", a.await);\n    println!(\"{}\", take!(a));\n    println!(\"{}\", { a = 1 });\n    g();\n    dbg!(1)\n}\n",
        ),
        (
            "a.go",
            "package a\nfunc f() {\n\tprintln(<-c)\n\tprintln(g())\n\tg()\n}\n",
        ),
        (
            "a.c",
            "void f() {\n  printf(\"%n\", &a);\n  printf(\"%d\", *p++);\n  g();\n}\n",
        ),
        (
            "a.rb",
            "def f(q)\n  puts q.pop\n  puts gets\n  puts `ls`\n  p(q << 1)\n  g\n  p q\nend\n",
        ),
        (
            "a.php",
            "<?php\nfunction f() {\n  var_dump(`ls`);\n  var_dump(include 'a');\n  var_dump($q->pop());\n  g();\n}\n",
        ),
        (
            "a.kt",
            "fun f() {\n    println(\"${q.pop()}\")\n    run {\n        g()\n        println(1)\n    }\n}\n",
        ),
        (
            "a.swift",
            "func f() {\n    print(\"\\(q.pop())\")\n    g()\n}\n",
        ),
        (
            "a.sh",
            "echo \"DEBUG: $(rm a)\"\necho \"DEBUG: ${a:=1}\"\necho 'DEBUG: a' > log\necho 'DEBUG: a'\nb=$?\necho 'DEBUG: a'\n",
        ),
    ]);
}

#[test]
fn a_print_that_holds_its_neighbours_apart_stays() {
    expect(&[
        (
            "a.js",
            "function f() {\n  a = b\n  console.log(a);\n  [1].map(g)\n}\n",
        ),
        ("a.py", "def f():\n    print(1)\n    'text'\n"),
        (
            "a.rs",
            "fn f() {\n    #[cfg(test)]\n    println!(\"a\");\n    g();\n}\n",
        ),
        (
            "a.js",
            "function f() {\n  // @ts-ignore\n  console.log(a);\n  g();\n}\n",
        ),
    ]);
}

#[test]
fn a_program_s_real_output_stays() {
    expect(&[
        (
            "sum.py",
            "total = 1\nprint(total)\n~print('DEBUG: total', total)\nexit()\n",
        ),
        (
            "sum.py",
            "def run():\n    total = 1\n    print(total)\n\nrun()\n",
        ),
        (
            "sum.py",
            "def f():\n    a = 1\n    print(a)\n\nif __name__ == '__main__':\n    f()\n",
        ),
        (
            "a.js",
            "function printTotal(a) {\n  g();\n  console.log(a);\n}\n",
        ),
        (
            "scripts/a.js",
            "function f(a) {\n  g();\n  console.log(a);\n  console.log('Debug mode is on');\n}\n",
        ),
        ("a.js", "function f(a) {\n  g();\n  console.error(a);\n}\n"),
        (
            "main.rs",
            "fn main() {\n    let a = 1;\n    println!(\"{a}\");\n}\n",
        ),
        ("a.sh", "f() {\n  echo \"$1\"\n  g\n}\n"),
    ]);
}

#[test]
fn go_is_left_with_no_unused_import_or_variable() {
    expect(&[
        (
            "a.go",
            "package a\nimport \"fmt\"\nfunc f() {\n\tfmt.Println(1)\n\tfmt.Println(2)\n\tg()\n}\n",
        ),
        (
            "a.go",
            "package a\nfunc f() {\n\ta := 1\n\ta = 2\n\ta++\n\tprintln(a)\n\tif b {\n\t\ta := 3\n\t\tg(a)\n\t}\n}\n",
        ),
        (
            "a.go",
            "package a\nfunc f() {\n\tfor i, a := range b {\n\t\tprintln(i)\n~\t\tprintln(a)\n\t\tg(a)\n\t}\n}\n",
        ),
        (
            "a.go",
            "package a\nfunc f() {\n\tswitch a := b.(type) {\n\tcase int:\n\t\tprintln(a)\n\t\tg()\n\t}\n}\n",
        ),
    ]);
}

#[test]
fn regions_that_do_not_parse_offer_nothing() {
    expect(&[
        (
            "a.js",
            "function f() {\n~  // Call g\n  g();\n}\nfunction h() {\n  // Call g\n  g(];\n}\n",
        ),
        ("a.js", "x = `\nfunction f() {\n  // Call g\n  g();\n}\n"),
        ("a.py", "x = '''\ndef f():\n    # Call g\n    g()\n"),
    ]);
}

#[test]
fn only_added_lines_are_offered_and_never_part_of_a_comment() {
    let old = "// Old\na();\n// First half\nb();\nx = `\n`;\n";
    let new =
        "// Old\na();\n// First half\n// second half\nb();\nx = `\n// Text\n`;\n// New\nc();\n";
    let found = candidates("a.js", &TextDiff::new(old, new));
    assert_eq!(found.iter().map(|c| c.line).collect::<Vec<_>>(), [9]);
}

#[test]
fn each_class_is_named_and_only_two_are_judged_locally() {
    let text = "function f() {\n// Call a\na();\nconsole.log(1);\n// TODO: b\nb();\n// eslint-disable-next-line x\nc();\n}\n";
    let found = candidates("a.js", &TextDiff::new("", text));
    let classes: Vec<_> = found
        .iter()
        .map(|c| (c.kind.name(), c.local_p.is_some()))
        .collect();
    assert_eq!(
        classes,
        [
            ("comment", true),
            ("debug", true),
            ("todo", false),
            ("suppression", false)
        ]
    );
}

#[test]
fn a_line_with_a_secret_is_not_offered() {
    let token = ["ghp", "_", &"aB3dE5gH7".repeat(4)].concat();
    expect(&[("a.js", &format!("a();\n// Use {token}\nb();\n"))]);
}

#[test]
fn the_local_model_tells_debris_from_reasons() {
    let p = |line: &str| {
        let text = format!("def f(id):\n    {line}\n    user = get_user(id)\n    return user\n");
        candidates("a.py", &TextDiff::new("", text))[0]
            .local_p
            .unwrap()
    };
    for debris in [
        "# Get the user",
        "# user = load(id, cached=True)",
        "# Removed the old lookup",
        "print('DEBUG: got here')",
        "print(id)",
        "print(f'id: {id}')",
        "breakpoint()",
    ] {
        assert!(p(debris) > 0.7, "{debris}: {}", p(debris));
    }
    for useful in [
        "# Not cached, because the session may have expired by now.",
        "# Workaround for https://example.com/issues/12",
        "# Кэш здесь нельзя",
        "print('Warning: cannot reach the cache')",
    ] {
        assert!(p(useful) < 0.5, "{useful}: {}", p(useful));
    }
}

#[test]
fn removal_keeps_every_other_byte() {
    let content = b"\xef\xbb\xbf// Caf\xe9\r\na('\xe9');\r\n// Two\nb();";
    assert_eq!(
        remove("a.js", content, &[1..=1, 3..=3]).unwrap(),
        b"\xef\xbb\xbfa('\xe9');\r\nb();"
    );
}

#[test]
fn removal_refuses_lines_that_are_not_candidates() {
    let content = b"// One\n// two\na();\n";
    for lines in [1..=1, 1..=3, 3..=3, 0..=0, 9..=u32::MAX] {
        let refusal = Unsafe::NotCandidates([*lines.start()].into());
        assert_eq!(remove("a.js", content, &[lines]), Err(refusal));
    }
}
