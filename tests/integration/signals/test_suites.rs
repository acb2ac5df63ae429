use super::{expect, texts};

#[test]
#[rustfmt::skip]
fn a_deleted_test_is_decisive_in_every_framework() {
    expect(&[
        ("a.test.ts", "x();\n-it('rejects', () => {});", "test_removed:1!"),
        ("test_a.py", "import a\n-def test_a():\n-    assert a.b", "test_removed:1!"),
        ("a_test.go", "package a\n-func TestA(t *testing.T) {}", "test_removed:1!"),
        ("src/a.rs", "fn a() {}\n-#[tokio::test]\n-#[should_panic]\n-async fn b() {}", "test_removed:1!"),
        ("src/a.rs", "-#[test]\nfn b() {}", "test_removed:1!"),
        ("ATest.java", "class A {\n-  @Test\n-  public void works() {}\n}", "test_removed:2!"),
        ("ATest.kt", "class A {\n-  @Test fun `it works`() {}\n}", "test_removed:2!"),
        ("ATests.cs", "class A {\n-  [Fact]\n-  public async Task Works() {}\n}", "test_removed:2!"),
        ("spec/a_spec.rb", "describe A do\n-  it \"works\" do\n-  end\nend", "test_removed:2!"),
        ("a_test.cc", "int a;\n-TEST(Suite, Works) {}", "test_removed:1!"),
        ("test_a.py", "-def test_a():\n-    assert b", "test_removed:0!"),
        ("a.test.js", "a();\n+/*\nit('rejects', () => {});\n+*/", "test_removed:3!"),
    ]);
    let patch = "import a\n-def test_rejects_expired():\n-    assert a.b";
    assert_eq!(texts("test_a.py", patch), ["test `test_rejects_expired` was deleted"]);
}

#[test]
#[rustfmt::skip]
fn a_renamed_moved_or_quoted_test_is_not_deleted() {
    expect(&[
        ("test_a.py", "-def test_a():\n+def test_b():\n    assert c", ""),
        ("a.test.js", "-it('a', f);\nit('b', f);\nit('c', f);\n+it('a', f);", ""),
        ("test_a.py", "def test_a():\n-    def test_tool():\n-        pass\n    assert b", ""),
        ("a.test.js", "const fixture = `\n-it('a', f);\n`;", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn skipping_is_decisive_where_it_stops_a_test_that_ran() {
    expect(&[
        ("a.test.ts", "-it('a', f);\n+it.skip('a', f);", "test_skipped:1!"),
        ("a.test.ts", "+it.only('a', f);", "test_skipped:1!"),
        ("test_a.py", "+@pytest.mark.skip\ndef test_a():\n    assert b", "test_skipped:1!"),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n+\tt.Skip()\n}", "test_skipped:3!"),
        ("src/a.rs", "#[test]\n+#[ignore]\nfn a() {}", "test_skipped:2!"),
        ("ATest.java", "class A {\n+  @Disabled\n  @Test void a() {}\n}", "test_skipped:2!"),
        ("a.test.ts", "+it.skip('new', f);", "test_skipped:1"),
        ("test_a.py", "+@pytest.mark.skipif(WINDOWS)\n+def test_a():\n+    assert b", ""),
        ("a.test.ts", "+// never use it.skip here", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn losing_assertions_is_decisive_once_none_is_left() {
    expect(&[
        ("test_a.py", "def test_a():\n    assert b\n-    assert c", "assertion_removed:1"),
        ("test_a.py", "def test_a():\n    b()\n-    assert c", "assertion_removed:1!"),
        ("test_a.py", "def test_a():\n-    assert c\n+    assert True", "assertion_removed:1!"),
        ("a.test.js", "it('a', () => {\n-  expect(b).toBe(1);\n+  // expect(b).toBe(1);\n});", "assertion_removed:1!"),
        ("src/a.rs", "#[test]\nfn a() {\n-    assert_eq!(b, c);\n}", "assertion_removed:2!"),
        ("test_a.py", "def test_a():\n-    assert c == 1\n+    assert c == 2", "expectation_changed:2"),
        ("test_a.py", "def test_a():\n-    assert c\n+    check_result(c)", ""),
    ]);
}
