use super::{expect_facts, expect_none};

const CODE: &str = "caller_not_updated";
const PY_ASYNC: (&str, &str) = (
    "auth.py",
    "-def run_auth_checks(user):\n+async def run_auth_checks(user):\n    pass",
);
const TS_ASYNC: (&str, &str) = (
    "auth.ts",
    "-export function allowed(user) {}\n+export async function allowed(user) {}",
);
const TS_MORE: (&str, &str) = (
    "mail.ts",
    "export function send(\n  to: string,\n+  body: string,\n) {}",
);

#[test]
#[rustfmt::skip]
fn a_call_that_does_not_await_what_became_async_is_named() {
    expect_facts(CODE, &[
        (&[PY_ASYNC, ("app.py", "from auth import run_auth_checks\ndef f(u):\n    run_auth_checks(u)")],
            "auth.py:1! `run_auth_checks` became async, but the call at app.py:3 does not await it"),
        (&[TS_ASYNC, ("app.ts", "import { allowed as ok } from './auth';\nif (ok(u)) go();")],
            "auth.ts:1! `allowed` became async, but the call at app.ts:2 does not await it"),
        (&[TS_ASYNC, ("app.ts", "import { allowed } from './auth';\nallowed(u);")],
            "auth.ts:1 `allowed` became async, but the call at app.ts:2 does not await it"),
        (&[("src/main.rs", "-fn save() {}\n+async fn save() {}\nfn main() { save(); }")],
            "src/main.rs:1! `save` became async, but the call at src/main.rs:2 does not await it"),
        (&[("a.py", "class A:\n-    async def load(self):\n+    def load(self):\n        pass\n    async def f(self):\n        await self.load()")],
            "a.py:2! `A.load` is no longer async, but the call at a.py:5 still awaits it"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_call_that_fits_only_the_old_parameters_is_named() {
    expect_facts(CODE, &[
        (&[TS_MORE, ("a.ts", "import { send } from './mail';\nsend('a');\nsend('a', 'b');\nsend('c');")],
            "mail.ts:3! `send` now requires `body`, but the call at a.ts:2 was not updated (and 1 more place)"),
        (&[("a.py", "-def fetch(url, retries=1):\n+def fetch(url, tries=1):\n    pass\nfetch('a')\nfetch('a', retries=2)")],
            "a.py:1! `fetch` no longer takes `retries`, but the call at a.py:4 was not updated"),
        (&[("a.py", "-def copy(source, target):\n+def copy(target, source):\n    pass\ncopy(a, b)")],
            "a.py:1! `copy` takes its parameters in another order, but the call at a.py:3 was not updated"),
        (&[("store.py", "class Store:\n-    def __init__(self):\n+    def __init__(self, path):\n        pass"), ("b.py", "import store\nstore.Store()")],
            "store.py:2! `Store` now requires `path`, but the call at b.py:2 was not updated"),
        (&[("store.py", "class Store:\n-    def save_all(self, a):\n+    def save_all(self):\n        pass"), ("b.py", "from store import Store\nStore().save_all(1)")],
            "store.py:2! `Store.save_all` no longer takes `a`, but the call at b.py:2 was not updated"),
        (&[("p/a.go", "package p\n-func Open(a, b int) {}\n+func Open(a, b, c int) {}"), ("m.go", "package main\nimport \"x.dev/p\"\nfunc f() { p.Open(1, 2) }")],
            "p/a.go:2! `Open` now requires `c`, but the call at m.go:3 was not updated"),
        (&[("a.go", "package a\n-func (s *Store) Save() {}\n+func (s *Store) Save(n int) {}"), ("b.go", "package a\nfunc f(st *Store, o *Other) { st.Save(); o.Save() }")],
            "a.go:2! `Store.Save` now requires `n`, but the call at b.go:2 was not updated"),
        (&[("a.ts", "-export default function load() {}\n+export default function load(id) {}"), ("b.ts", "import load from './a';\nload();")],
            "a.ts:1! `load` now requires `id`, but the call at b.ts:2 was not updated"),
        (&[("src/a.rs", "-pub fn open(a: u8) {}\n+pub fn open() {}"), ("src/b.rs", "use super::a::open;\nfn f() { open(1); }")],
            "src/a.rs:1! `open` no longer takes `a`, but the call at src/b.rs:2 was not updated"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_call_that_is_right_or_may_mean_another_function_gives_nothing() {
    expect_none(CODE, &[
        &[PY_ASYNC, ("app.py", "from auth import run_auth_checks\nasync def f(u):\n-    run_auth_checks(u)\n+    await run_auth_checks(u)")],
        &[PY_ASYNC, ("app.py", "from other import run_auth_checks\nrun_auth_checks(u)")],
        &[PY_ASYNC, ("app.py", "plugin.run_auth_checks(u)")],
        &[TS_ASYNC, ("app.ts", "import { allowed } from './auth';\nasync function f() { return allowed(u); }\nvoid allowed(u);\nallowed(u).then(g);")],
        &[("a.js", "-function load() { return fetch(u); }\n+async function load() { return fetch(u); }\nawait load();\nconst p = load();")],
        &[TS_MORE, ("a.ts", "import { send } from './mail';\nsend(...both);\nsocket.send('a');")],
        &[("a.ts", "-function send(to) {}\n+function send(to, cc?: string, n = 1) {}\nsend('a');")],
        &[("a.py", "-def fetch(url):\n+def fetch(address):\n    pass\nfetch('a')")],
        &[("a.py", "+@inject\n-def fetch(url):\n+def fetch(db, url):\n    pass\nfetch('a')")],
        &[("a.py", "class A:\n-    def save_all(self):\n+    def save_all(self, a):\n        pass\nclass B:\n    def save_all(self):\n        pass\nx.save_all()")],
        &[("a.rs", "-fn f(a: u8, b: u8, c: u8) {}\n+fn f(a: u8, c: u8) {}\nfn g() {\n    f(\n        1,\n-        2,\n        3,\n    );\n}")],
        &[("a.py", "class Repo:\n-    def add_all(self, rows):\n+    def add_all(self, session, rows):\n        session.add_all(rows)")],
        &[("a.go", "package a\n-func open(a int) {}\n+func open(a int, more ...int) {}\nfunc f() { open(1) }")],
    ]);
}
