use super::{expect_facts, expect_none};

const CODE: &str = "import_unresolved";
const NPM: (&str, &str) = (
    "package.json",
    "{ \"dependencies\": { \"react\": \"1\", \"@a/b\": \"1\", \"@types/estree\": \"1\" } }",
);
const PIP: (&str, &str) = ("requirements.txt", "PyYAML==6\nPillow\npython-dotenv");
const GO: (&str, &str) = ("go.mod", "module x.dev/app\nrequire x.dev/lib v1.0.0");
const CARGO: (&str, &str) = (
    "Cargo.toml",
    "[package]\nname = \"my-app\"\n[dependencies]\nserde-json = \"1\"",
);

#[test]
#[rustfmt::skip]
fn a_package_that_no_manifest_lists_is_named() {
    expect_facts(CODE, &[
        (&[NPM, ("a.ts", "+import pad from 'left-pad/fp';")], "a.ts:1 `left-pad` is imported, but neither package.json nor any other manifest lists it"),
        (&[NPM, ("a.js", "f();\n+const c = require('@acme/core');")], "a.js:2 `@acme/core` is imported, but neither package.json nor any other manifest lists it"),
        (&[PIP, ("a.py", "+import requests.auth")], "a.py:1 `requests` is imported, but neither requirements.txt nor any other manifest lists it"),
        (&[GO, ("a.go", "package a\n+import \"y.dev/other\"")], "a.go:2 `y.dev/other` is imported, but neither go.mod nor any other manifest lists it"),
        (&[CARGO, ("src/a.rs", "+use rand::Rng;")], "src/a.rs:1 `rand` is imported, but neither Cargo.toml nor any other manifest lists it"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_module_that_the_repository_lacks_is_decisive() {
    expect_facts(CODE, &[
        (&[("a.ts", "+import { b } from './gone';")], "a.ts:1! `./gone` is imported, but the repository has no such module"),
        (&[("src/lib/b.ts", "b();"), ("src/a.ts", "+import { b } from '@/lib/gone';")], "src/a.ts:1! `@/lib/gone` is imported, but the repository has no such module"),
        (&[("a.ts => src/a.ts", "import { b } from './b';"), ("b.ts", "b();")], "src/a.ts:1! `./b` is imported, but the repository has no such module"),
        (&[("b.ts", "export const one = 1;"), ("a.ts", "-import { one } from './b';\n+import { one, two } from './b';")], "a.ts:1! `two` is imported from b.ts, which has no such name"),
        (&[("app/__init__.py", "x = 1"), ("app/a.py", "+from app.gone import b")], "app/a.py:1! `app.gone` is imported, but the repository has no such module"),
        (&[("app/x/a.py", "+from ..gone.c import b")], "app/x/a.py:1! `..gone.c` is imported, but the repository has no such module"),
        (&[GO, ("a.go", "package a\n+import \"x.dev/app/gone\"")], "a.go:2! `x.dev/app/gone` is imported, but the repository has no such module"),
        (&[("src/main.rs", "+mod gone;")], "src/main.rs:1! `gone` is imported, but the repository has no such module"),
        (&[("src/main.rs", "mod a;"), ("src/a.rs", "+use crate::gone::B;")], "src/a.rs:1! `crate::gone` is imported, but the repository has no such module"),
    ]);
}

#[test]
#[rustfmt::skip]
fn whatever_something_accounts_for_gives_nothing() {
    expect_none(CODE, &[
        &[NPM, ("a.ts", "+import 'fs/promises';\n+import 'node:test';\n+import 'react/jsx';\n+import '@a/b/c';\n+import type E from 'estree';")],
        &[("a.ts", "+import './b.js';\n+import './c';\n+import './d.svg?raw';\n+import '../dist/e';"), ("b.ts", "1"), ("c/index.tsx", "1"), ("d.svg", "1")],
        &[NPM, ("a.ts", "+import '@app/ui';"), ("packages/x/package.json", "{ \"name\": \"@app/ui\" }")],
        &[NPM, ("a.ts", "+import '@shared/money';"), ("tsconfig.json", "{ \"paths\": { \"@shared/*\": [\"lib/*\"] } }")],
        &[NPM, ("src/a.ts", "+import 'models/user';\n+import '@/models/user';"), ("src/models/user.ts", "1")],
        &[NPM, ("a.ts", "+import 'electron';"), ("b.ts", "import 'electron';")],
        &[NPM, ("a.js", "+try { require('fsevents'); } catch (e) { f(e); }")],
        &[("a.ts", "+import { two } from './b';"), ("b.ts", "export * from 'c';")],
        &[("a.py", "+import requests")],
        &[PIP, ("a.py", "+import os.path, yaml, dotenv\n+from PIL import Image\n+import helper"), ("helper.py", "x = 1")],
        &[PIP, ("a.py", "+try:\n+    import ujson\n+except ImportError:\n+    ujson = None")],
        &[PIP, ("a.py", "+# /// script\n+# dependencies = ['httpx']\n+# ///\n+import httpx")],
        &[GO, ("a.go", "package a\n+import (\n+\"net/http\"\n+\"x.dev/lib/sub\"\n+\"x.dev/app/p\"\n+)"), ("p/p.go", "package p")],
        &[CARGO, ("src/main.rs", "+mod a;\n+use a::B;\n+use serde_json::Value;\n+use my_app::c;\n+use std::fs;"), ("src/a/mod.rs", "pub struct B;")],
        &[("src/lib.rs", "pub mod inner { pub struct B; }"), ("src/a.rs", "+use crate::inner::B;")],
    ]);
}
