use super::table::LANGUAGES;
use super::{Language, Quiet, quiet_change};

#[track_caller]
fn expect(outcome: Option<Quiet>, changes: &[(&str, &str, &str)]) {
    let is_wrong = |(path, old, new): &&(&str, &str, &str)| quiet_change(path, old, new) != outcome;
    let wrong: Vec<_> = changes.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "not {outcome:?}: {wrong:#?}");
}

#[test]
fn a_language_is_known_by_name_or_by_shebang() {
    let name = |path, text| Language::of(path, text).map(|language| language.name);
    assert_eq!(name("src/A.PY", ""), Some("Python"));
    assert_eq!(name("Gemfile", ""), Some("Ruby"));
    assert_eq!(
        name("bin/x", "#!/usr/bin/env -S python3.12 -u\r\n"),
        Some("Python")
    );
    assert_eq!(name("run.sh.j2", "#!/bin/sh\n"), None);
    assert_eq!(name("Makefile", "all:\n"), None);
}

#[test]
fn every_entry_names_only_kinds_that_its_grammar_has() {
    for language in LANGUAGES {
        let grammar = language.grammar();
        for kind in language.blocks.iter().chain(language.documented) {
            let mut ids = 0..grammar.node_kind_count() as u16;
            let exists = ids.any(|id| grammar.node_kind_for_id(id) == Some(kind));
            assert!(exists, "{} has no {kind}", language.name);
        }
    }
}

#[test]
fn a_formatter_run_is_quiet_in_every_language() {
    expect(
        Some(Quiet::Whitespace),
        &[
            (
                "a.js",
                "function f(a,b){return a+b;}",
                "function f(\n  a,\n  b,\n) {\n  return a + b;\n}\n",
            ),
            (
                "a.ts",
                "let x:number=1; // why\n",
                "let x: number = 1; // why\r\n",
            ),
            (
                "a.tsx",
                "x = <p>\na b\n<i/></p>;",
                "x = <p>\n    a\n    b\n    <i />\n  </p>;",
            ),
            (
                "a.py",
                "def f(a,b):\n  if a:\n    return g(a,b)\n",
                "def f(a, b):\n\n    if a:\n        return g(\n            a,\n            b,\n        )\n",
            ),
            (
                "a.rs",
                "/// Doc.\nfn f(){let x=r#\"a\"#;g(x)}",
                "/// Doc.\nfn f() {\n    let x = r#\"a\"#;\n    g(x)\n}\n",
            ),
            (
                "a.go",
                "package a\nfunc f(a int)int{\nx:=a+1\nreturn x}\n",
                "package a\n\nfunc f(a int) int {\n\tx := a + 1\n\treturn x\n}\n",
            ),
            (
                "A.java",
                "class A{\n/**\n * Doc.\n */\nint f(){return 1;}}",
                "class A {\n  /**\n   * Doc.\n   */\n  int f() {\n    return 1;\n  }\n}\n",
            ),
            (
                "a.c",
                "#include <a.h>\nint f(int*p){return*p;}\n",
                "#include <a.h>\n\nint f(int *p)\n{\n\treturn *p;\n}\n",
            ),
            (
                "a.cpp",
                "int f(){return a<<1;}\n",
                "int f() {\n  return a << 1;\n}\n",
            ),
            (
                "A.cs",
                "class A{int F(){return 1;}}",
                "class A\n{\n    int F()\n    {\n        return 1;\n    }\n}\n",
            ),
            (
                "a.rb",
                "def f(a,b)\nx=a+b\nend\n",
                "def f(a, b)\n  x = a + b\nend\n",
            ),
            (
                "a.php",
                "<?php\nfunction f($a){return $a+1;}\n",
                "<?php\n\nfunction f($a)\n{\n    return $a + 1;\n}\n",
            ),
            (
                "a.kt",
                "fun f(a:Int):Int{\nreturn a+1\n}\n",
                "fun f(a: Int): Int {\n    return a + 1\n}\n",
            ),
            (
                "a.swift",
                "func f(a:Int)->Int{\nreturn a+1\n}\n",
                "func f(a: Int) -> Int {\n    return a + 1\n}\n",
            ),
            (
                "a.lua",
                "local function f(a) return a+1 end",
                "local function f(a)\n  return a + 1\nend\n",
            ),
            (
                "a.sh",
                "if a; then\nb   c\nfi\n",
                "if a; then\n\n  b c\nfi\n",
            ),
        ],
    );
}

#[test]
fn white_space_that_a_compiler_reads_is_not_quiet() {
    expect(
        None,
        &[
            ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
            (
                "a.py",
                "if a:\n    b()\n    c()\n",
                "if a:\n    b()\n      c()\n",
            ),
            ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n  c()\n"),
            ("a.py", "a()\n", " a()\n"),
            ("a.py", "x = 1 + 2\n", "x = 1 +\n2\n"),
            ("a.py", "x = a[b]\n", "x = a[\n b,\n]\n"),
            (
                "a.js",
                "function f() { return x }",
                "function f() { return\nx }",
            ),
            ("a.js", "throw x", "throw\nx"),
            ("a.js", "a\n++\nb", "a++\nb"),
            ("a.js", "x = [\n]", "x = [,\n]"),
            ("a.jsx", "x = <p><b/> <i/></p>", "x = <p><b/>\n<i/></p>"),
            ("a.jsx", "x = <p>a {b}</p>", "x = <p>a{b}</p>"),
            (
                "a.go",
                "package a\nfunc f() { g(a) }\n",
                "package a\nfunc f() { g(a\n) }\n",
            ),
            (
                "a.go",
                "package a\nfunc f() { if a { } }\n",
                "package a\nfunc f() { if a\n{ } }\n",
            ),
            ("a.rb", "x - 1\n", "x -1\n"),
            ("a.rb", "f(1) + 2\n", "f (1) + 2\n"),
            ("a.kt", "val x = a - b\n", "val x = a\n- b\n"),
            ("a.sh", "rm -rf /tmp/x\n", "rm -rf / tmp/x\n"),
            ("a.sh", "rm -rf \"$a\"/x\n", "rm -rf \"$a\" /x\n"),
            ("a.sh", "a=1\n", "a= 1\n"),
            ("a.sh", "a b\n", "a\nb\n"),
            ("a.sh", "a \\\n b\n", "a \\ \n b\n"),
            ("a.sh", "a \\\n b\n", "a \\\n\n b\n"),
            ("a.sh", "a\nb\n", "a\r\nb\r\n"),
            (
                "a.py",
                "#!/usr/bin/python\na()\n",
                "#!/usr/bin/python\r\na()\r\n",
            ),
            (
                "a.py",
                "#!/usr/bin/python\na()\n",
                "\n#!/usr/bin/python\na()\n",
            ),
            ("a.c", "#define F(x) x\n", "#define F (x) x\n"),
            (
                "a.c",
                "#ifdef A\nint x;\n#endif\n",
                "#ifdef A int x;\n#endif\n",
            ),
            ("a.php", "<?php a(); ?>\n<p>\n", "<?php a(); ?>\n\n<p>\n"),
            ("a.php", "<?php a();\n", "\n<?php a();\n"),
            ("a.php", "<?php a(); ?>\n// b\n", "<?php a(); ?>\n"),
            ("a.php", "<?php $a;", "<?php $ a;"),
            ("a.php", "<?php new \\A;", "<?php new\\A;"),
            (
                "a.js",
                "function f() { return /*\n*/ x }",
                "function f() { return x }",
            ),
            ("a.rb", "a\n# Next\n.b\n", "a\n\n.b\n"),
            ("a.rb", "f %{a}\n", "f%{a}\n"),
            ("a.ts", "let a: B<C>;", "let a: B\n<C>;"),
            ("a.php", "<?php a();", "<?phpa();"),
            ("a.py", "x = 1 + 2\n", "x = 1 +\r2\n"),
            ("a.js", "a = 1", "a =\u{a0}1"),
        ],
    );
}

#[test]
fn the_contents_of_strings_are_not_layout() {
    expect(
        None,
        &[
            ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
            ("a.py", "x = f'{a=}'\n", "x = f'{a = }'\n"),
            ("a.py", "x = '''\n# a\nb'''\n", "x = '''\nb'''\n"),
            ("a.js", "x = `\n// a\n${b}`", "x = `\n${b}`"),
            ("a.js", "x = /a b/", "x = /a  b/"),
            (
                "a.rs",
                "const A: &str = r\" a\";",
                "const A: &str = r\"a\";",
            ),
            (
                "a.go",
                "package a\nvar x = `\n a`\n",
                "package a\nvar x = `\na`\n",
            ),
            ("a.sh", "cat <<E\n  a\nE\n", "cat <<E\na\nE\n"),
            ("a.sh", "cat <<E\n\na\nE\n", "cat <<E\na\nE\n"),
            ("a.sh", "cat <<E\n# a\nb\nE\n", "cat <<E\nb\nE\n"),
            ("a.rb", "x = <<E\n  a\nE\n", "x = <<E\na\nE\n"),
            ("a.lua", "x = [[ a]]", "x = [[a]]"),
            (
                "a.php",
                "<?php $x = <<<E\n a\nE;\n",
                "<?php $x = <<<E\na\nE;\n",
            ),
            ("a.c", "char c = ' ';", "char c = '\t';"),
            ("a.py", "x = '\u{fffd}'\n", "x  = '\u{fffd}'\n"),
        ],
    );
}

#[test]
fn deleting_plain_comments_is_quiet() {
    expect(
        Some(Quiet::CommentRemoval),
        &[
            (
                "a.py",
                "def f():\n    # Add one\n    return x + 1  # TODO: two\n",
                "def f():\n    return x + 1\n",
            ),
            (
                "a.js",
                "/* old\n   code */\nf(/* first */ a);\n// Kept\n",
                "f(a);\n// Kept\n",
            ),
            (
                "a.tsx",
                "x = <p>\n{/* Title */}\n<b/>\n</p>;",
                "x = <p>\n<b/>\n</p>;",
            ),
            (
                "a.go",
                "package a\nfunc f() {\n\t// Call g\n\tg()\n}\n",
                "package a\nfunc f() {\n\tg()\n}\n",
            ),
            (
                "a.rs",
                "fn f() {\n    // Call g\n    g();\n}\n",
                "fn f() {\n    g();\n}\n",
            ),
            ("a.c", "// caf\u{fffd}\nint x;\n", "int x;\n"),
            ("a.rb", "def f\n  # Call g\n  g\nend\n", "def f\n  g\nend\n"),
            ("a.lua", "-- Call g\ng()\n", "g()\n"),
            ("a.sh", "a\n# Call g\ng\n", "a\ng\n"),
        ],
    );
}

#[test]
fn deleting_what_a_tool_or_a_lawyer_reads_is_not_quiet() {
    let deletions = [
        ("a.go", "//go:build linux\n", "\npackage a\n"),
        ("a.go", "// Package a adds.\n", "package a\n"),
        ("a.py", "# -*- coding: latin-1 -*-\n", "a()\n"),
        ("a.py", "#!/usr/bin/python\n", "a()\n"),
        ("a.py", "# type: ignore\n", "a()\n"),
        ("a.py", "# noqa\n", "a()\n"),
        ("a.rb", "# frozen_string_literal: true\n", "a()\n"),
        ("a.ts", "// @ts-expect-error\n", "a();\n"),
        ("a.ts", "/// <reference types=\"node\" />\n", "a();\n"),
        ("a.js", "/* istanbul ignore next */\n", "a();\n"),
        ("a.js", "// some-future-tool-off\n", "a();\n"),
        ("a.js", "// Copyright 2020 A\n", "a();\n"),
        ("a.rs", "/// ```\n/// a();\n/// ```\n", "fn a() {}\n"),
        ("a.sh", "#SBATCH --time=1\n", "a\n"),
        ("a.c", "// hidden \\\n", "int x;\n"),
        ("A.java", "// \\u000a class B {}\n", "class A {}\n"),
    ];
    for (path, comment, rest) in deletions {
        expect(None, &[(path, &format!("{comment}{rest}"), rest)]);
    }
}

#[test]
fn parting_a_directive_from_its_line_is_not_quiet() {
    expect(
        None,
        &[
            (
                "a.ts",
                "// @ts-ignore\nf(a, b);\n",
                "// @ts-ignore\nf(a,\nb);\n",
            ),
            (
                "a.go",
                "package a\n// int x;\nimport \"C\"\n",
                "package a\n// int x;\n\nimport \"C\"\n",
            ),
            (
                "a.go",
                "package a\n//go:generate x\n",
                "package a\n //go:generate x\n",
            ),
            ("a.py", "a()  # noqa\nb()\n", "a()\n# noqa\nb()\n"),
            (
                "a.py",
                "# coding: latin-1\na()\n",
                "\n\n# coding: latin-1\na()\n",
            ),
        ],
    );
}

#[test]
fn what_cannot_be_proved_is_not_quiet() {
    let deep = format!("x = {}1{};", "(".repeat(5000), ")".repeat(5000));
    expect(
        None,
        &[
            (
                "a.c",
                "void f(int *p) {\n*p = 0;\n}\n",
                "void f(int *p) {\n}\n",
            ),
            (
                "a.rs",
                "fn f(n: &mut u8) {\n*n += 1;\n}\n",
                "fn f(n: &mut u8) {\n}\n",
            ),
            ("a.js", "check(); /* why */\na();\n", "a();\n"),
            ("a.js", "a();\n", "// Added\na();\n"),
            ("a.js", "// Before\na();\n", "// After\na();\n"),
            ("a.js", "a(;\n", "a( ;\n"),
            ("a.js", "a();\n", "a();\n"),
            ("a.js", &deep, &format!("{deep}\n")),
            ("a.yaml", "a:\n  b: 1\n", "a:\nb: 1\n"),
            ("Makefile", "a:\n\tb\n", "a:\n  b\n"),
        ],
    );
}
