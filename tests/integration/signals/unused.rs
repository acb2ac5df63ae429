use super::{expect_facts, expect_none};

const CODE: &str = "last_use_removed";
const UTIL: (&str, &str) = ("util.ts", "export function slug(a) { return slug(a); }");
const DROPS: (&str, &str) = (
    "app.ts",
    "-import { slug } from './util';\n-show(slug(a));\n+show(a);",
);

#[test]
#[rustfmt::skip]
fn a_function_that_lost_its_last_use_is_named() {
    expect_facts(CODE, &[
        (&[UTIL, DROPS], "app.ts:1 the last use of `slug` was removed; it is still at util.ts:1"),
        (&[UTIL, DROPS, ("util.test.ts", "import { slug } from './util';\nslug(1);")],
            "app.ts:1 the last use of `slug` outside tests was removed; it is still at util.ts:1"),
        (&[("a.js", "function slug() {}\nmodule.exports = { slug };"), ("b.js", "const { slug } = require('./a');\n-slug();\n+go();")],
            "b.js:2 the last use of `slug` was removed; it is still at a.js:1"),
        (&[("a.py", "def _clean(a):\n    pass\ndef run(a):\n-    _clean(a)\n    go()")],
            "a.py:4 the last use of `_clean` was removed; it is still at a.py:1"),
        (&[("src/lib.rs", "mod a;\npub fn run() {\n-    a::trim();\n}"), ("src/a.rs", "pub fn trim() {}")],
            "src/lib.rs:3 the last use of `trim` was removed; it is still at src/a.rs:1"),
        (&[("p/a.go", "package p\nfunc trim() {}"), ("p/b.go", "package p\nfunc F() {\n-\ttrim()\n}")],
            "p/b.go:3 the last use of `trim` was removed; it is still at p/a.go:2"),
        (&[("src/main.rs", "fn trim() {}\nfn main() {\n-    trim();\n}\n#[test]\nfn t() { trim(); }")],
            "src/main.rs:3 the last use of `trim` outside tests was removed; it is still at src/main.rs:1"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_new_function_that_nothing_uses_is_named() {
    expect_facts(CODE, &[
        (&[("a.py", "x = 1\n+def shout(a):\n+    return a")], "a.py:2 `shout` is new, and nothing uses it"),
        (&[("a.ts", "+export const one = () => 1;\n+export function two() {}"), ("package.json", "{}")],
            "a.ts:1 2 new functions that nothing uses: `one`, `two`"),
        (&[("internal/a/a.go", "package a\n+func Shout() {}"), ("go.mod", "module x")],
            "internal/a/a.go:2 `Shout` is new, and nothing uses it"),
    ]);
}

#[test]
#[rustfmt::skip]
fn whatever_may_be_used_in_another_way_gives_nothing() {
    const LIBRARY: (&str, &str) = ("package.json", "{ \"main\": \"dist/index.js\" }");
    expect_none(CODE, &[
        &[UTIL, DROPS, ("other.ts", "import { slug } from './util';\nslug(1);")],
        &[UTIL, DROPS, ("routes.yml", "handler: slug")],
        &[UTIL, DROPS, ("page.vue", "<p>{{ slug(a) }}</p>")],
        &[UTIL, DROPS, ("index.ts", "export { slug } from './util';")],
        &[UTIL, DROPS, ("index.ts", "export * from './util';"), LIBRARY],
        &[UTIL, DROPS, ("all.ts", "import * as util from './util';\nutil[name]();")],
        &[UTIL, ("app.ts", "-import { slug } from 'slugs';\n-show(slug(a));\n+show(a);")],
        &[("app/route.ts", "+export async function GET() {}\n+export default function Page() {}")],
        &[("index.ts", "+export function shout() {}"), LIBRARY],
        &[("a.py", "+@app.get('/')\n+def home():\n+    pass\n+def main():\n+    pass")],
        &[("a.py", "class A(Visitor):\n    x = 1\n+    def visit_name(self):\n+        pass")],
        &[("a.py", "+def on_start():\n+    pass\ngetattr(this, 'on_' + event)()")],
        &[("cmds.py", "+def on_start():\n+    pass"), ("b.py", "import cmds\ngetattr(cmds, 'on_' + event)()")],
        &[("lib/a.py", "+def shout():\n+    pass"), ("lib/__init__.py", "x = 1"), ("pyproject.toml", "[build-system]")],
        &[("a.py", "-def old_name():\n+def new_name():\n    pass")],
        &[("src/lib.rs", "pub mod a;\npub fn run() {\n-    a::trim();\n}"), ("src/a.rs", "pub fn trim() {}")],
        &[("a.py", "+def shout():\n+    pass"), ("test_a.py", "+shout()")],
        &[("a.go", "package a\n+func Shout() {}\n+func init() {}\n+func (a A) ServeHTTP() {}")],
        &[("src/lib.rs", "+pub fn shout() {}\n+impl Drop for A { fn drop(&mut self) {} }\n+#[no_mangle]\n+fn entry() {}")],
    ]);
}
