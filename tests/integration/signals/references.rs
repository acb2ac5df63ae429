use super::{expect_facts, expect_none};

const CODE: &str = "reference_left";
const TS_RENAME: (&str, &str) = (
    "src/price.ts",
    "-export function total(a) {}\n+export function sum(a) {}",
);
const PY_RENAME: (&str, &str) = (
    "app/price.py",
    "-def load_rates():\n+def read_rates():\n    pass",
);

#[test]
#[rustfmt::skip]
fn code_that_still_uses_a_name_is_named_in_every_language() {
    expect_facts(CODE, &[
        (&[TS_RENAME, ("src/cart.ts", "import { total } from './price.js';\ntotal(1);")],
            "src/price.ts:1! `total` was renamed to `sum`, but src/cart.ts:1 still uses it (and 1 more place)"),
        (&[TS_RENAME, ("src/ui/cart.tsx", "import * as price from '@/price';\nprice.total(1);")],
            "src/price.ts:1! `total` was renamed to `sum`, but src/ui/cart.tsx:2 still uses it"),
        (&[("a.js", "-function helper() {}\nfunction main() {\n  helper();\n}")],
            "a.js:1! `helper` was removed, but a.js:2 still uses it"),
        (&[("a.js", "-exports.parse = () => 1;\nexports.print = () => 2;"), ("b.js", "const { parse } = require('./a');")],
            "a.js:1! `parse` was removed, but b.js:1 still uses it"),
        (&[("a.ts", "-export const LIMIT = 1;\n+const LIMIT = 1;\nf(LIMIT);"), ("b.ts", "import { LIMIT } from './a';")],
            "a.ts:1! `LIMIT` is no longer exported, but b.ts:1 still uses it"),
        (&[PY_RENAME, ("app/cart.py", "from . import price\nprice.load_rates()")],
            "app/price.py:1! `load_rates` was renamed to `read_rates`, but app/cart.py:2 still uses it"),
        (&[PY_RENAME, ("tests/test_a.py", "with patch('app.price.load_rates'):\n    pass")],
            "app/price.py:1! `load_rates` was renamed to `read_rates`, but tests/test_a.py:1 still uses it"),
        (&[("a.py", "class A:\n-    def close(self):\n-        pass\n    def stop(self):\n        self.close()")],
            "a.py:2! `A.close` was removed, but a.py:3 still uses it"),
        (&[("p/a.go", "package p\n-func helper() {}"), ("p/b.go", "package p\nfunc f() { helper() }")],
            "p/a.go:1! `helper` was removed, but p/b.go:2 still uses it"),
        (&[("p/a.go", "package p\n-type Row int"), ("main.go", "package main\nimport \"x.dev/m/p\"\nvar r p.Row")],
            "p/a.go:1! `Row` was removed, but main.go:3 still uses it"),
        (&[("src/a.rs", "-pub fn parse() {}\npub fn b() {}"), ("src/main.rs", "mod a;\nfn main() { println!(\"{}\", a::parse()); }")],
            "src/a.rs:1! `parse` was removed, but src/main.rs:2 still uses it"),
        (&[("src/a.rs", "-pub fn parse() {}\npub fn b() {}"), ("src/c.rs", "use crate::a::{b, parse};"), ("src/d.rs", "+pub fn parse() {}")],
            "src/a.rs:1! `parse` moved to src/d.rs, but src/c.rs:1 still uses it"),
    ]);
}

#[test]
#[rustfmt::skip]
fn settings_and_manuals_are_named_too() {
    expect_facts(CODE, &[
        (&[PY_RENAME, ("README.md", "# Use\nCall `load_rates()`.")],
            "app/price.py:1 `load_rates` was renamed to `read_rates`, but README.md:2 still names it"),
        (&[("a.py", "x = 1\n-def slugify(a):\n-    pass"), ("README.md", "Call `slugify(a)`.")],
            "a.py:1 `slugify` was removed, but README.md:1 still names it"),
        (&[PY_RENAME, ("pyproject.toml", "[project.scripts]\nrates = \"app.price:load_rates\"")],
            "app/price.py:1! `load_rates` was renamed to `read_rates`, but pyproject.toml:2 still uses it"),
        (&[("a.ts", "-f(process.env.SHOP_URL);\n+f(process.env.STORE_URL);"), ("compose.yml", "env:\n  SHOP_URL: x")],
            "a.ts:1 no code names `SHOP_URL` any more, but compose.yml:2 still does"),
        (&[("scripts/build.sh", "-make"), ("package.json", "{ \"build\": \"./scripts/build.sh\" }")],
            "scripts/build.sh:0 this file was deleted, but package.json:1 still names it"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_file_that_went_is_one_reason() {
    expect_facts(CODE, &[
        (&[("util.ts", "-export const a1 = 1;\n-export const b1 = 2;"), ("b.ts", "import { a1, b1 } from './util';")],
            "util.ts:0! this file was deleted, but b.ts:1 still imports it"),
        (&[("app/old.py => app/new.py", "x = 1"), ("app/__init__.py", "y = 1"), ("run.py", "from app.old import x")],
            "app/new.py:0! this file was moved from app/old.py, but run.py:1 still imports it"),
        (&[("util.js => util.ts", "export const a1 = 1;"), ("b.ts", "import { a1 } from './util';")], ""),
        (&[("p/one.go", "-package p\n-func helper() {}"), ("p/b.go", "package p\nfunc f() { helper() }")],
            "p/one.go:0! `helper` was removed, but p/b.go:2 still uses it"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_namesake_a_record_of_the_past_and_a_finished_rename_give_nothing() {
    expect_none(CODE, &[
        &[TS_RENAME, ("src/cart.ts", "-import { total } from './price';\n+import { sum } from './price';")],
        &[TS_RENAME, ("src/cart.ts", "import { total } from 'lodash';\ntotal(1);")],
        &[TS_RENAME, ("src/cart.ts", "import { total } from './tax';\ntotal(1);"), ("src/tax.ts", "export const total = 1;")],
        &[TS_RENAME, ("src/cart.ts", "const total = 1;\nf(order.total, { total }, 'total'); // total"), ("README.md", "The total.")],
        &[("a.ts", "-export function total() {}\n+export { total } from './c';"), ("b.ts", "import { total } from './a';")],
        &[("a.ts", "-export function total() {}\n+export * from './c';"), ("b.ts", "import { total } from './a';")],
        &[("a.ts", "-export type Row = 1;\n+import type { Row } from './c';\n+export type { Row };"), ("b.ts", "import { Row } from './a';")],
        &[("a.ts", "-export default function load() {}\n+export default function read() {}"), ("b.ts", "import load from './a';\nload();")],
        &[("a.js", "-function helper() {}\nfunction main(helper) {\n  helper();\n}")],
        &[PY_RENAME, ("CHANGELOG.md", "Added `load_rates`."), ("docs/plans/a.md", "`load_rates`"), ("README.md", "`load_rates` was renamed.")],
        &[PY_RENAME, ("app/other.py", "def load_rates():\n    pass"), ("README.md", "Call `load_rates()`.")],
        &[("a.py", "class A(Base):\n-    def close(self):\n-        pass\n    def stop(self):\n        self.close()")],
        &[("p/a.go", "package p\n-func helper() {}"), ("p/b.go", "package p\n+func helper() {}"), ("p/c.go", "package p\nfunc f() { helper() }")],
        &[("p/a.go", "package p\n-func helper() {}"), ("q/b.go", "package q\nfunc helper() { helper() }")],
        &[("a.ts", "-f(process.env.SHOP_URL);\n+f();"), ("b.ts", "g(process.env.SHOP_URL);"), ("README.md", "Set SHOP_URL.")],
    ]);
}
