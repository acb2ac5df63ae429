//! Python, Ruby, Lua and Bash.

use super::*;

static PYTHON_PUBLIC: Pattern =
    Pattern::new(r"(?m)^(?:    )?(?:async )?(?:def|class) ([A-Za-z]\w*|__init__)");

static RUBY_PUBLIC: Pattern = Pattern::new(r"(?m)^[ \t]*def (?:self\.)?([a-z]\w*[?!=]?)");

static LUA_PUBLIC: Pattern = Pattern::new(r"(?m)^function \w+[.:]([a-z]\w*)");

#[rustfmt::skip]
pub const PYTHON: Language = Language {
    name: "Python",
    extensions: &["py", "pyi"],
    other_extensions: &["pyw"],
    interpreters: &["python"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    declarations: &[
        Named("function_definition class_definition", "name"),
        Binding("assignment", "left"),
    ],
    dialect: Some(&symbols::PYTHON),
    attributes: "decorator",
    highlights: &[tree_sitter_python::HIGHLIGHTS_QUERY],
    layout: Layout::Indented,
    doc_prefixes: &["#:"],
    blocks: &["module", "block"],
    prints: &["print", "pprint", "pprint.pprint"],
    probes: &["breakpoint", "pdb.set_trace", "ipdb.set_trace"],
    comma_lists: "argument_list dictionary import_from_statement list parameters set",
    public: Some(&PYTHON_PUBLIC),
    idioms: &[
        (Assertion, r"\bpytest\.(?:raises|warns)"),
        (Skip, r"\bpytest\.(?:mark\.)?(?:skip|xfail) | @(?:unittest\.)?(?:skip|expectedFailure) | \.skipTest\("),
        (BlockComment, r"\x22{3} | '''"),
        (Suppression, r"noqa | nosec | pylint:\ *disable"),
        (Waiver, r"(?:ruff|flake8):\ noqa | \#nosec | (?:type|pyright|mypy|ty):\ *ignore | pragma:\ no\ cover"),
        (Directive, r"In\[ | COMMAND\ - | MAGIC\  | Databricks"),
        (Handler, r"except | suppress"),
        (Swallowing, r"\bexcept(?:\ (?:Base)?Exception(?:\ as\ \w+)?)?:\s*(?:pass\b|continue\b|\.\.\.)
            | \bexcept\ [^:\n]+:\s*pass\b | \bsuppress\((?:Base)?Exception\)"),
        (Unprotected, r#"\bverify(?:_ssl|_signature)?["']?\ ?[=:]\ ?False\b | @csrf_exempt"#),
        (Program, r#"__name__\ *==\ *["']__main__ | \bsys\.argv | ^(import|from)\ (argparse|click|typer)\b"#),
    ],
    sample: "def f():\n  # a\n  print(1)",
    ..DEFAULTS
};

#[rustfmt::skip]
pub const RUBY: Language = Language {
    name: "Ruby",
    extensions: &["rb"],
    other_extensions: &["rake", "gemspec"],
    file_names: &["Gemfile", "Rakefile"],
    interpreters: &["ruby"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    declarations: &[
        Named("class module method singleton_method", "name"),
        Binding("assignment", "constant"),
        Test("call", "arguments/string"),
    ],
    highlights: &[tree_sitter_ruby::HIGHLIGHTS_QUERY],
    layout: Layout::Lines,
    doc_prefixes: &["=begin"],
    documented: &["method", "singleton_method", "class", "module"],
    blocks: &[
        "program",
        "body_statement",
        "block_body",
        "then",
        "else",
        "do",
        "begin",
    ],
    last_is_value: true,
    calls_bare_names: true,
    prints: &["puts", "p", "pp"],
    writes: &["print", "warn", "$stderr.puts", "STDERR.puts"],
    probes: &["binding.pry", "binding.irb"],
    comma_lists: "argument_list array hash",
    public: Some(&RUBY_PUBLIC),
    idioms: &[
        (TestCall, r"specify | scenario"),
        (TestGroup, r"RSpec\.describe"),
        (Skip, r"^[\ \t]*(?:skip|pending)(?:[\ (][\x22']|\s*$)"),
        (BlockComment, r"=begin"),
        (Suppression, r"rubocop:\ *disable"),
        (MinorSuppression, r"rubocop:\ *todo"),
        (Handler, r"rescue"),
        (Swallowing, r"\brescue\ nil\b | \brescue\b[\w\ :=>]*\s+end\b"),
        (Program, r"__FILE__\ *== | \bARGV\b"),
    ],
    sample: "def f\n# a\nputs 1\nend",
    ..DEFAULTS
};

#[rustfmt::skip]
pub const LUA: Language = Language {
    name: "Lua",
    extensions: &["lua"],
    interpreters: &["lua", "luajit"],
    grammar: || tree_sitter_lua::LANGUAGE.into(),
    declarations: &[
        Named("function_declaration", "name"),
        Binding("assignment_statement", "variable_list/name"),
        Binding("field", "name"),
        Test("function_call", "arguments/string"),
    ],
    highlights: &[tree_sitter_lua::HIGHLIGHTS_QUERY],
    doc_prefixes: &["---", "--[[--"],
    blocks: &["chunk", "block"],
    prints: &["print", "vim.print"],
    comma_lists: "arguments parameters table_constructor",
    public: Some(&LUA_PUBLIC),
    idioms: &[
        (BlockComment, r"--\[\["),
        (Suppression, r"luacheck:\ *ignore"),
        (Waiver, r"-?@diagnostic\ disable"),
    ],
    sample: "function f()\n-- a\nprint(1)\nend",
    ..DEFAULTS
};

#[rustfmt::skip]
pub const BASH: Language = Language {
    name: "Bash",
    extensions: &["sh", "bash"],
    interpreters: &["sh", "bash", "dash"],
    grammar: || tree_sitter_bash::LANGUAGE.into(),
    declarations: &[Named("function_definition", "name")],
    highlights: &[tree_sitter_bash::HIGHLIGHT_QUERY],
    layout: Layout::Words,
    doc_prefixes: &[],
    blocks: &["program", "compound_statement", "do_group"],
    last_is_value: true,
    writes: &["echo"],
    idioms: &[
        (TestCall, r"@test"),
        (Suppression, r"shellcheck\ disable"),
        (Directive, r"shellcheck | SBATCH | PBS\  | BSUB | compdef | autoload
            | (PROVIDE|REQUIRE|BEFORE|KEYWORD): | ARG(BASH)?_[A-Z_]+\( | \[(MISE|USAGE)\]"),
    ],
    sample: "f() {\n# a\necho 1\n}",
    ..DEFAULTS
};
