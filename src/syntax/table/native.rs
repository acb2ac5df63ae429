//! Rust, Go, Swift, C and C++.

use super::*;

static RUST_PUBLIC: Pattern = Pattern::new(
    r#"(?m)^[ \t]*pub (?:const |async |unsafe |extern "[^"]*" )*(?:fn|struct|enum|trait|type) (\w+)"#,
);

static GO_PUBLIC: Pattern = Pattern::new(r"(?m)^(?:func (?:\([^)\n]*\) )?|type )([A-Z]\w*)");

static PROTOTYPE: Pattern = Pattern::new(r"(?m)^(?:[A-Za-z_][\w:<>]*[ *&]+)+(\w+)\(");

#[rustfmt::skip]
pub const RUST: Language = Language {
    name: "Rust",
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    declarations: &[
        Named("function_item struct_item enum_item union_item trait_item macro_definition", "name"),
        Named("impl_item", "type"),
        WithBody("mod_item", "name"),
        Binding("const_item static_item type_item function_signature_item", "name"),
    ],
    dialect: Some(&symbols::RUST),
    attributes: "attribute_item",
    highlights: &[tree_sitter_rust::HIGHLIGHTS_QUERY],
    doc_prefixes: &["/**", "///", "/*!", "//!"],
    prints: &["println!", "eprintln!"],
    writes: &["print!", "eprint!"],
    probes: &["dbg!"],
    comments: &["line_comment", "block_comment"],
    comma_lists: "arguments array_expression enum_variant_list field_declaration_list \
            field_initializer_list parameters use_list",
    single_tokens: "lifetime",
    public: Some(&RUST_PUBLIC),
    idioms: &[
        (TestName, r"\#\[(?:\w+::)?(?:test|rstest)\b.*\s*(?:(?:\#\[|//).*\s*){0,8}(?:pub\ )?(?:async\ )?fn\ (\w+)"),
        (InlineTest, r"test\]"),
        (TestModule, r"^\#\[(?:cfg\(test\)\]\s*mod\ \w+\ \{|test\])"),
        (Assertion, r"\bprop_assert\w*(?:!|\(|\.\w)"),
        (Skip, r"\#\[ignore\b"),
        (SuppressingCode, r"\#!?\[allow\("),
        (Placeholder, r"\b(?:todo|unimplemented)!\s*\("),
        (Swallowing, r"\bErr\(_\w*\)\ =>\ (?:\{\s*\}|\(\)) | \bif\ let\ Err\(_\w*\)\ =[^{;]+\{\s*\}"),
        (Unprotected, r"danger_accept_invalid_\w+\(true"),
    ],
    sample: "fn f() {\n// a\ndbg!(1);\n}",
    ..DEFAULTS
};

#[rustfmt::skip]
pub const GO: Language = Language {
    name: "Go",
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    declarations: &[
        Named("function_declaration", "name"),
        Named("method_declaration", "receiver/parameter_declaration/type name"),
        Binding("type_spec type_alias const_spec var_spec", "name"),
        Test("call_expression", "arguments/interpreted_string_literal"),
    ],
    dialect: Some(&symbols::GO),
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
    comma_lists: "argument_list field_declaration_list literal_value parameter_list",
    public: Some(&GO_PUBLIC),
    idioms: &[
        (TestCall, r"t\.Run"),
        (Assertion, r"\brequire\.[A-Z] | \bt\.(?:Error|Fatal|Fail) | \w\(t[,)]"),
        (Skip, r"\b[tb]\.Skip(?:f|Now)?\("),
        (Suppression, r"nolint | lint:ignore"),
        (Directive, r"(export|extern)\ \w+\ *$ | line\ \S+:\d | sys(nb)?\s+\w+\( | want\ [\x22`] | cgo"),
        (Swallowing, r"\b_\ =\ err\b | \berr\ !=\ nil\ \{\s*\}"),
        (Unprotected, r"InsecureSkipVerify\ ?[:=]\ *true"),
        (Program, r"spf13/cobra"),
    ],
    sample: "package a\nfunc f() {\n// a\nprintln(1)\n}\n",
    ..DEFAULTS
};

#[rustfmt::skip]
pub const SWIFT: Language = Language {
    name: "Swift",
    extensions: &["swift"],
    grammar: || tree_sitter_swift::LANGUAGE.into(),
    declarations: &[
        Named("class_declaration protocol_declaration function_declaration init_declaration", "name"),
        Named("deinit_declaration", "deinit"),
        Named("subscript_declaration", "subscript"),
        Binding("property_declaration typealias_declaration protocol_function_declaration", "name"),
    ],
    highlights: &[tree_sitter_swift::HIGHLIGHTS_QUERY],
    layout: Layout::Lines,
    has_preprocessor: true,
    blocks: &["statements"],
    last_is_value: true,
    prints: &["print"],
    probes: &["debugPrint"],
    comments: &["comment", "multiline_comment"],
    comma_lists: "value_arguments",
    public: Some(&DECLARED_PUBLIC),
    result_leads: true,
    idioms: &[
        (Assertion, r"\bXCTAssert\w*(?:!|\(|\.\w)"),
        (Skip, r"XCTSkip"),
        (Suppression, r"swiftlint:disable"),
        (Waiver, r"swiftlint:\ +disable"),
        (Program, r"@main\b"),
    ],
    sample: "func f() {\n// a\nprint(1)\n}",
    ..DEFAULTS
};

#[rustfmt::skip]
pub const C: Language = Language {
    name: "C",
    extensions: &["c"],
    grammar: || tree_sitter_c::LANGUAGE.into(),
    declarations: &[
        Named("function_definition", "declarator"),
        WithBody("struct_specifier union_specifier enum_specifier class_specifier", "name"),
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
    comma_lists: "argument_list enumerator_list field_declaration_list \
            field_initializer_list initializer_list parameter_list",
    idioms: &[
        (TestCall, r"TEST_CASE"),
        (TestName, r"TEST(?:_[FP])?\((\w+,\s*\w+)\)"),
        (Skip, r"\bDISABLED_\w+\) | GTEST_SKIP"),
        (Suppression, r"NOLINT(?:NEXTLINE)?"),
        (MinorSuppression, r"cppcheck-suppress"),
        (SuppressingCode, r"\#pragma\ \w+\ diagnostic\ ignored"),
        (Directive, r"clang-format | IWYU | NOLINT | LCOV_ | GCOV"),
    ],
    sample: "void f() {\n// a\nputs(a);\n}",
    ..DEFAULTS
};

pub const CPP: Language = Language {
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

/// The C++ grammar reads nearly every C header; the reverse is not so.
pub const HEADER: Language = Language {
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
    public: Some(&PROTOTYPE),
    result_leads: true,
    ..CPP
};
