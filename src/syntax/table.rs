//! The languages we can parse. Adding one means adding an entry here.

use super::outline::Form::{Binding, Named, Test, WithBody};
use super::{Language, Layout};

const DEFAULTS: Language = Language {
    name: "",
    extensions: &[],
    file_names: &[],
    interpreters: &[],
    grammar: || unreachable!("every entry names its grammar"),
    highlights: &[],
    layout: Layout::Free,
    has_preprocessor: false,
    starts_as_page: false,
    doc_prefixes: &["/**", "///"],
    documented: &[],
    declarations: &[],
    attributes: "",
    blocks: &["block"],
    last_is_value: false,
    rejects_unused: false,
    calls_bare_names: false,
    prints: &[],
    writes: &[],
    probes: &[],
};

const JAVASCRIPT: Language = Language {
    name: "JavaScript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    interpreters: &["node"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    declarations: &[
        Named(
            "function_declaration generator_function_declaration method_definition",
            "name",
        ),
        Named(
            "class_declaration abstract_class_declaration interface_declaration",
            "name",
        ),
        Named("enum_declaration internal_module module", "name"),
        Binding(
            "variable_declarator public_field_definition type_alias_declaration",
            "name",
        ),
        Binding(
            "function_signature method_signature abstract_method_signature",
            "name",
        ),
        Binding("field_definition", "property"),
        Binding("pair", "key"),
        Binding("assignment_expression", "left"),
        Test("call_expression", "arguments/string"),
    ],
    attributes: "decorator",
    highlights: &[
        tree_sitter_javascript::HIGHLIGHT_QUERY,
        tree_sitter_javascript::JSX_HIGHLIGHT_QUERY,
    ],
    layout: Layout::Restricted,
    doc_prefixes: &["/**", "///", "/*!", "//!"],
    blocks: &[
        "program",
        "statement_block",
        "switch_case",
        "switch_default",
    ],
    prints: &[
        "console.log",
        "console.debug",
        "console.dir",
        "console.table",
    ],
    writes: &["console.info", "console.warn", "console.error"],
    probes: &["debugger", "console.trace"],
    ..DEFAULTS
};

const C: Language = Language {
    name: "C",
    extensions: &["c"],
    grammar: || tree_sitter_c::LANGUAGE.into(),
    declarations: &[
        Named("function_definition", "declarator"),
        WithBody(
            "struct_specifier union_specifier enum_specifier class_specifier",
            "name",
        ),
        Named("namespace_definition", "name"),
        Binding("declaration type_definition", "declarator"),
        Binding("preproc_def preproc_function_def alias_declaration", "name"),
    ],
    attributes: "template_parameter_list",
    highlights: &[tree_sitter_c::HIGHLIGHT_QUERY],
    has_preprocessor: true,
    doc_prefixes: &["/**", "///", "/*!", "//!"],
    blocks: &["compound_statement"],
    prints: &["printf", "puts"],
    writes: &["fprintf(stderr"],
    ..DEFAULTS
};

const CPP: Language = Language {
    name: "C++",
    extensions: &["cpp", "cc", "cxx"],
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    highlights: &[
        tree_sitter_c::HIGHLIGHT_QUERY,
        tree_sitter_cpp::HIGHLIGHT_QUERY,
    ],
    prints: &["printf", "puts", "std::printf", "std::cout", "cout"],
    writes: &["fprintf(stderr", "std::cerr", "cerr"],
    ..C
};

pub(super) static LANGUAGES: &[Language] = &[
    JAVASCRIPT,
    Language {
        name: "TypeScript",
        extensions: &["ts", "mts", "cts"],
        interpreters: &[],
        grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        highlights: &[
            tree_sitter_javascript::HIGHLIGHT_QUERY,
            tree_sitter_typescript::HIGHLIGHTS_QUERY,
        ],
        ..JAVASCRIPT
    },
    Language {
        name: "TSX",
        extensions: &["tsx"],
        interpreters: &[],
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        highlights: &[
            tree_sitter_javascript::HIGHLIGHT_QUERY,
            tree_sitter_javascript::JSX_HIGHLIGHT_QUERY,
            tree_sitter_typescript::HIGHLIGHTS_QUERY,
        ],
        ..JAVASCRIPT
    },
    Language {
        name: "Python",
        extensions: &["py", "pyi", "pyw"],
        interpreters: &["python"],
        grammar: || tree_sitter_python::LANGUAGE.into(),
        declarations: &[
            Named("function_definition class_definition", "name"),
            Binding("assignment", "left"),
        ],
        attributes: "decorator",
        highlights: &[tree_sitter_python::HIGHLIGHTS_QUERY],
        layout: Layout::Indented,
        doc_prefixes: &["#:"],
        blocks: &["module", "block"],
        prints: &["print", "pprint", "pprint.pprint"],
        probes: &["breakpoint", "pdb.set_trace", "ipdb.set_trace"],
        ..DEFAULTS
    },
    Language {
        name: "Rust",
        extensions: &["rs"],
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        declarations: &[
            Named(
                "function_item struct_item enum_item union_item trait_item macro_definition",
                "name",
            ),
            Named("impl_item", "type"),
            WithBody("mod_item", "name"),
            Binding(
                "const_item static_item type_item function_signature_item",
                "name",
            ),
        ],
        attributes: "attribute_item",
        highlights: &[tree_sitter_rust::HIGHLIGHTS_QUERY],
        doc_prefixes: &["/**", "///", "/*!", "//!"],
        prints: &["println!", "eprintln!"],
        writes: &["print!", "eprint!"],
        probes: &["dbg!"],
        ..DEFAULTS
    },
    Language {
        name: "Go",
        extensions: &["go"],
        grammar: || tree_sitter_go::LANGUAGE.into(),
        declarations: &[
            Named("function_declaration", "name"),
            Named(
                "method_declaration",
                "receiver/parameter_declaration/type name",
            ),
            Binding("type_spec type_alias const_spec var_spec", "name"),
            Test("call_expression", "arguments/interpreted_string_literal"),
        ],
        highlights: &[tree_sitter_go::HIGHLIGHTS_QUERY],
        layout: Layout::Semicolons,
        documented: &[
            "package_clause",
            "function_declaration",
            "method_declaration",
            "type_declaration",
            "const_declaration",
            "var_declaration",
            "type_spec",
            "const_spec",
            "var_spec",
            "field_declaration",
            "method_elem",
        ],
        blocks: &["statement_list"],
        rejects_unused: true,
        prints: &["fmt.Println", "fmt.Printf", "fmt.Print", "println"],
        writes: &[
            "log.Println",
            "log.Printf",
            "fmt.Fprintf(os.Stderr",
            "fmt.Fprintln(os.Stderr",
        ],
        probes: &["spew.Dump"],
        ..DEFAULTS
    },
    Language {
        name: "Java",
        extensions: &["java"],
        grammar: || tree_sitter_java::LANGUAGE.into(),
        declarations: &[
            Named(
                "class_declaration interface_declaration enum_declaration record_declaration",
                "name",
            ),
            Named(
                "annotation_type_declaration compact_constructor_declaration",
                "name",
            ),
            Named("method_declaration constructor_declaration", "name"),
            Binding("field_declaration constant_declaration", "declarator/name"),
        ],
        highlights: &[tree_sitter_java::HIGHLIGHTS_QUERY],
        blocks: &["block", "constructor_body"],
        prints: &["System.out.println", "System.out.printf"],
        writes: &[
            "System.out.print",
            "System.err.println",
            "System.err.printf",
        ],
        ..DEFAULTS
    },
    C,
    CPP,
    // The C++ grammar reads nearly every C header; the reverse is not so.
    Language {
        extensions: &["h", "hpp", "hh", "hxx"],
        documented: &[
            "declaration",
            "field_declaration",
            "function_definition",
            "template_declaration",
            "type_definition",
            "class_specifier",
            "struct_specifier",
            "enum_specifier",
            "enumerator",
            "preproc_def",
            "preproc_function_def",
        ],
        ..CPP
    },
    Language {
        name: "C#",
        extensions: &["cs"],
        grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
        declarations: &[
            Named(
                "namespace_declaration class_declaration struct_declaration record_declaration",
                "name",
            ),
            Named(
                "interface_declaration enum_declaration local_function_statement",
                "name",
            ),
            Named(
                "method_declaration constructor_declaration destructor_declaration",
                "name",
            ),
            Named("operator_declaration", "operator"),
            Binding(
                "property_declaration event_declaration delegate_declaration",
                "name",
            ),
            Binding(
                "field_declaration",
                "variable_declaration/variable_declarator/name",
            ),
        ],
        highlights: &[tree_sitter_c_sharp::HIGHLIGHTS_QUERY],
        has_preprocessor: true,
        prints: &[
            "Console.WriteLine",
            "System.Console.WriteLine",
            "Debug.WriteLine",
            "Debug.Log",
        ],
        writes: &["Console.Write", "Console.Error.WriteLine"],
        probes: &["Debugger.Break"],
        ..DEFAULTS
    },
    Language {
        name: "Ruby",
        extensions: &["rb", "rake", "gemspec"],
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
        ..DEFAULTS
    },
    Language {
        name: "PHP",
        extensions: &["php"],
        interpreters: &["php"],
        grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
        declarations: &[
            Named(
                "function_definition method_declaration class_declaration",
                "name",
            ),
            Named(
                "interface_declaration trait_declaration enum_declaration",
                "name",
            ),
            Binding("const_declaration", "const_element/name"),
            Binding("property_declaration", "property_element/name"),
        ],
        highlights: &[tree_sitter_php::HIGHLIGHTS_QUERY],
        starts_as_page: true,
        blocks: &["program", "compound_statement"],
        prints: &["print_r"],
        writes: &["echo", "error_log"],
        probes: &["var_dump"],
        ..DEFAULTS
    },
    Language {
        name: "Kotlin",
        extensions: &["kt", "kts"],
        grammar: || tree_sitter_kotlin_ng::LANGUAGE.into(),
        declarations: &[
            Named(
                "class_declaration object_declaration function_declaration",
                "name",
            ),
            Named("secondary_constructor", "constructor"),
            Named("anonymous_initializer", "init"),
            Binding("property_declaration", "variable_declaration/identifier"),
        ],
        layout: Layout::Lines,
        blocks: &["block", "lambda_literal"],
        last_is_value: true,
        prints: &["println"],
        writes: &["print", "System.err.println"],
        ..DEFAULTS
    },
    Language {
        name: "Swift",
        extensions: &["swift"],
        grammar: || tree_sitter_swift::LANGUAGE.into(),
        declarations: &[
            Named(
                "class_declaration protocol_declaration function_declaration init_declaration",
                "name",
            ),
            Named("deinit_declaration", "deinit"),
            Named("subscript_declaration", "subscript"),
            Binding(
                "property_declaration typealias_declaration protocol_function_declaration",
                "name",
            ),
        ],
        highlights: &[tree_sitter_swift::HIGHLIGHTS_QUERY],
        layout: Layout::Lines,
        has_preprocessor: true,
        blocks: &["statements"],
        last_is_value: true,
        prints: &["print"],
        probes: &["debugPrint"],
        ..DEFAULTS
    },
    Language {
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
        ..DEFAULTS
    },
    Language {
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
        ..DEFAULTS
    },
];
