use super::expect;

#[test]
#[rustfmt::skip]
fn an_edit_is_named_for_the_declaration_around_it() {
    expect(&[
        ("a.js", "class S {\n  refresh() {\n+    a();\n  }\n}", "3-3 S.refresh"),
        ("a.js", "export const f = async () => {\n  const x = 1;\n+  const y = 2;\n};", "3-3 f"),
        ("a.js", "exports.f = function () {\n+  a();\n};", "2-2 exports.f"),
        ("a.js", "const o = {\n  f: () => {\n    a();\n+    b();\n  },\n};", "4-4 o.f"),
        ("a.js", "describe('S', () => {\n  it('is fresh', () => {\n+    a();\n  }, 50);\n});", "3-3 is fresh"),
        ("a.js", "const {\n+  a,\n} = b;", "2-2 -"),
        ("a.ts", "interface S {\n+  a: string;\n}", "2-2 S"),
        ("a.ts", "namespace N {\n  export abstract class S<T> {\n+    @Get()\n    f(): T {}\n  }\n}", "3-3 S.f"),
        ("a.tsx", "function Page() {\n  const save = () => {\n    a();\n+    b();\n  };\n  return <p />;\n}", "4-4 Page.save"),
        ("a.py", "class S:\n    async def refresh(self):\n        a()\n+        x = 1", "4-4 S.refresh"),
        ("a.rs", "impl<T> Show for S<T> {\n    fn refresh() {\n+        a();\n    }\n}", "3-3 S.refresh"),
        ("a.rs", "enum E {\n+    A,\n}", "2-2 E"),
        ("a.go", "package a\nfunc (s *S[T]) Refresh() {\n+\tvar x = 1\n}", "3-3 S.Refresh"),
        ("a.go", "package a\ntype S struct {\n+\tA int\n}", "3-3 S"),
        ("a.go", "package a\nfunc TestS(t *T) {\n\tt.Run(\"is fresh\", func(t *T) {\n+\t\ta()\n\t})\n}", "4-4 is fresh"),
        ("A.java", "class S {\n  void refresh() {\n+    a();\n  }\n}", "3-3 S.refresh"),
        ("A.java", "class S {\n+  int a = 1;\n}", "2-2 S.a"),
        ("a.c", "static struct s *\nrefresh(struct s *a) {\n+  int b;\n}", "3-3 refresh"),
        ("a.c", "typedef struct {\n+  int a;\n} s;", "2-2 s"),
        ("a.cpp", "namespace n {\nT &S<T>::refresh() {\n+  a();\n}\n}", "3-3 S.refresh"),
        ("a.h", "class S {\n  void refresh() {\n+    a();\n  }\n};", "3-3 S.refresh"),
        ("a.cs", "namespace N {\n  class S {\n    void Refresh() {\n+      A();\n    }\n  }\n}", "4-4 S.Refresh"),
        ("a.cs", "class S {\n+  int a = 1;\n}", "2-2 S.a"),
        ("a.rb", "class S\n  def self.refresh\n+    a\n  end\nend", "3-3 S.refresh"),
        ("a.rb", "RSpec.describe S do\n  it 'is fresh' do\n+    a\n  end\nend", "3-3 is fresh"),
        ("a.php", "<?php\nclass S {\n  function refresh() {\n+    a();\n  }\n}", "4-4 S.refresh"),
        ("a.php", "<?php\nclass S {\n+  const A = 1;\n}", "3-3 S.A"),
        ("a.kt", "class S {\n  fun refresh() {\n+    val a = 1\n  }\n}", "3-3 S.refresh"),
        ("a.kt", "class S {\n  init {\n+    a()\n  }\n}", "3-3 S.init"),
        ("a.swift", "extension S {\n  func refresh() -> Int {\n+    let a = 1\n  }\n}", "3-3 S.refresh"),
        ("a.swift", "struct S {\n  init() {\n+    a()\n  }\n}", "3-3 S.init"),
        ("a.lua", "function S:refresh()\n+  local a = 1\nend", "2-2 S.refresh"),
        ("a.lua", "M.f = function()\n+  a()\nend", "2-2 M.f"),
        ("a.sh", "refresh() {\n+  a=1\n}", "2-2 refresh"),
        ("run", "#!/bin/sh\nfunction refresh {\n+  a\n}", "3-3 refresh"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_new_file_is_split_at_its_declarations() {
    let cases = [
        ("a.js", "import a from 'a';\nconst B = 1;\n/** Why. */\nexport function f() {}\nconst g = () => 1;"),
        ("a.ts", "import a from 'a';\ntype B = 1;\n@Sealed\nexport class f {}\nenum g {}"),
        ("a.tsx", "import a from 'a';\nconst B = 1;\n// Why.\nconst f = () => <p />;\ninterface g {}"),
        ("a.py", "import a\nB = 1\n@cached\ndef f(): pass\nclass g: pass"),
        ("a.rs", "mod a;\nconst B: u8 = 1;\n#[inline]\nfn f() {}\nstruct g;"),
        ("a.go", "package a\nconst B = 1\n// Why.\nfunc f() {}\nfunc g() {}"),
        ("A.java", "package a;\nimport b.C;\n@Sealed\nclass f {}\nenum g {}"),
        ("a.c", "#include <a.h>\n#define B 1\n/* Why. */\nvoid f() {}\nstruct g { int a; };"),
        ("a.cpp", "#include <a>\nint b();\ntemplate <class T>\nvoid f() {}\nclass g {};"),
        ("a.cs", "using A;\nusing B;\n[Sealed]\nclass f {}\nenum g {}"),
        ("a.rb", "require 'a'\nB = 1\n# Why.\ndef f; end\ndef g; end"),
        ("a.php", "<?php\nconst B = 1;\n#[Pure]\nfunction f() {}\nclass g {}"),
        ("a.kt", "package a\nval b = 1\n// Why.\nfun f() {}\nobject g"),
        ("a.swift", "import A\nlet b = 1\n@inlinable\nfunc f() {}\nstruct g {}"),
        ("a.lua", "local a = require('a')\nlocal b = 1\n-- Why.\nlocal function f() end\nfunction g() end"),
        ("a.sh", "set -e\nb=1\n# Why.\nf() { a; }\ng() { a; }"),
    ];
    for (path, text) in cases {
        let patch = format!("+{}", text.replace('\n', "\n+"));
        expect(&[(path, &patch, "1-2 -, 3-4 f, 5-5 g")]);
    }
}

#[test]
fn declarations_are_found_around_a_part_that_does_not_parse() {
    let patch = "fn f() {\n+    a();\n}\nfn g() {\n+    let = = ;\n}";
    expect(&[("a.rs", patch, "2-2 f, 5-5 g")]);
}
