//! Files that a stripper of lines would damage, put through the whole program with a Jev that
//! approves everything.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{after_turn, bytes};
use crate::support::agent::row;

const UNTOUCHABLE: &[(&str, &str)] = &[
    ("string.py", "TEXT = '''\n# heading\n'''\nuse(TEXT)\n"),
    ("template.js", "const text = `\n// note\n`;\nuse(text);\n"),
    ("heredoc.sh", "cat <<END\n# note\nEND\n"),
    ("block.yaml", "script: |\n  # note\n  run\n"),
    (
        "guide.md",
        "# Title\n\n```js\nconsole.log(1)\n```\n\nA TODO list helps.\n",
    ),
    (
        "only.py",
        "def f(a):\n    if a:\n        print('DEBUG:', a)\n    return a\n",
    ),
    (
        "braceless.js",
        "function f(a) {\n  if (a)\n    console.log(a);\n  g();\n}\n",
    ),
    ("cast.ts", "const a = b as any;\nrun(a); // TODO: check\n"),
    ("marker.py", "import os  # noqa\n"),
    ("pointer.c", "void f(int *p) {\n  *p = 0;\n}\n"),
    ("reset.css", "* {\n  margin: 0;\n}\n"),
    (
        "tagged.go",
        "//go:build linux\n\npackage a\n\n// #include <stdio.h>\nimport \"C\"\n\n//go:embed a.txt\nvar a string\n",
    ),
    (
        "total.py",
        "#!/usr/bin/env python3\n# /// script\n# dependencies = []\n# ///\ntotal = 1\nprint(total)\n",
    ),
    (
        "effect.js",
        "function f(queue) {\n  console.log(queue.pop());\n  g();\n}\n",
    ),
    (
        "licence.js",
        "// Copyright 2024 Example Ltd\n// Some terms apply.\nrun();\n",
    ),
];

#[test]
fn data_code_directives_and_real_output_are_never_offered() {
    let mut files: Vec<_> = UNTOUCHABLE
        .iter()
        .map(|(path, text)| (*path, text.as_bytes()))
        .collect();
    files.push(("control.js", b"// Run it\nrun();\n"));
    let (sandbox, _jev, verdict) = after_turn(&[], &files);
    assert_eq!(
        verdict["debris"].as_array().unwrap().len(),
        1,
        "{:#}",
        verdict["debris"]
    );

    sandbox.stdout(&["strip", "--yes"]);
    assert_eq!(sandbox.read("control.js"), "run();\n");
    for (path, text) in UNTOUCHABLE {
        assert_eq!(sandbox.read(path), *text);
    }
}

#[test]
fn lines_added_inside_a_template_that_opens_outside_the_hunk_are_not_offered() {
    let text = |added| format!("const text = `\n{}{added}`;\n", "line\n".repeat(20));
    let changed = text("// x\nconsole.log(1)\n");
    let (_sandbox, _jev, verdict) =
        after_turn(&[("a.js", &text(""))], &[("a.js", changed.as_bytes())]);
    assert_eq!(row(&verdict, "a.js")["added"], 2);
    assert_eq!(verdict["debris"], json!([]));
}

#[test]
fn statements_and_comments_of_several_lines_go_whole() {
    let text = b"function f(a) {\n  /* Old\n  text\n   */\n  console.log(\n    'a',\n    a,\n  );\n  return a;\n}\n";
    let (sandbox, _jev, _) = after_turn(&[], &[("a.js", text)]);
    sandbox.stdout(&["strip", "--yes"]);
    assert_eq!(sandbox.read("a.js"), "function f(a) {\n  return a;\n}\n");
}

#[test]
fn every_other_byte_and_the_mode_survive_a_strip_and_its_undo() {
    let cases: [(&str, &[u8], &[u8]); 8] = [
        (
            "crlf.js",
            b"a();\r\n// Run b\r\nb();\r\n",
            b"a();\r\nb();\r\n",
        ),
        (
            "converted.js",
            b"a();\r\n// Run b\r\nb();\r\n",
            b"a();\r\nb();\r\n",
        ),
        (
            "mixed.js",
            b"a();\n// Run b\r\nb();\r\nc();\n",
            b"a();\nb();\r\nc();\n",
        ),
        (
            "latin.py",
            b"a('\xe9')\n# Caf\xe9\nb()\n",
            b"a('\xe9')\nb()\n",
        ),
        ("unfinished.js", b"// Run a\na();", b"a();"),
        (
            "marked.js",
            b"\xef\xbb\xbf// Run a\na();\n",
            b"\xef\xbb\xbfa();\n",
        ),
        ("-док it's \"[id]\".js", b"// Run a\na();\n", b"a();\n"),
        (":tab\tand\nbreak.js", b"// Run a\na();\n", b"a();\n"),
    ];
    let files = cases.map(|(path, before, _)| (path, before));
    let (sandbox, _jev, _) = after_turn(
        &[(".gitattributes", "converted.js text eol=crlf\n")],
        &files,
    );
    let script = sandbox.repo.join("crlf.js");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o750)).unwrap();
    let mode = || fs::metadata(&script).unwrap().permissions().mode() & 0o777;
    let listing = sandbox.git(&["status", "--porcelain"]);

    assert_eq!(sandbox.json(&["strip", "--yes"])["skipped"], json!([]));
    for (path, _, after) in cases {
        assert_eq!(bytes(&sandbox, path), after, "{path}");
    }
    assert_eq!(mode(), 0o750);

    sandbox.stdout(&["strip", "--undo"]);
    for (path, before, _) in cases {
        assert_eq!(bytes(&sandbox, path), before, "{path}");
    }
    assert_eq!(mode(), 0o750);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), listing);
}

#[test]
fn a_utf_16_file_is_named_and_left_alone() {
    let wide: Vec<u8> = "\u{feff}// Run a\na();\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let (sandbox, _jev, verdict) =
        after_turn(&[], &[("wide.js", &wide), ("b.js", b"// Run b\nb();\n")]);
    assert_eq!(row(&verdict, "wide.js")["kind"], "unjudged");
    sandbox.stdout(&["strip", "--yes"]);
    assert_eq!(bytes(&sandbox, "wide.js"), wide);
}

#[test]
fn debris_below_a_redacted_key_is_stripped_at_the_right_line() {
    let edge = |word| format!("-----{word} PRIVATE {}-----", "KEY");
    let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC".repeat(2);
    let key = format!(
        "const key = `{}\n{body}\n{body}\n{}`;\n",
        edge("BEGIN"),
        edge("END")
    );
    let text = format!("{key}// Use the key\nuse(key);\n");
    let (sandbox, _jev, _) = after_turn(&[], &[("a.js", text.as_bytes())]);
    sandbox.stdout(&["strip", "--yes"]);
    assert_eq!(sandbox.read("a.js"), format!("{key}use(key);\n"));
}

#[test]
fn links_are_not_followed() {
    let text = "// Run a\na();\n";
    let (sandbox, _jev, _) = after_turn(
        &[],
        &[("a.js", text.as_bytes()), ("dir/b.js", text.as_bytes())],
    );
    for name in ["a.js", "dir"] {
        fs::rename(sandbox.repo.join(name), sandbox.home.join(name)).unwrap();
        symlink(sandbox.home.join(name), sandbox.repo.join(name)).unwrap();
    }
    let report = sandbox.json(&["strip", "--yes"]);
    assert_eq!(
        report["message"],
        "stripped nothing; skipped 2, it is behind a link, or no longer a file"
    );
    assert_eq!([sandbox.read("a.js"), sandbox.read("dir/b.js")], [text; 2]);
}
