//! Java, Kotlin and C#.

use super::*;

static KOTLIN_PUBLIC: Pattern = Pattern::new(
    r"(?m)^(?:    )?(?:public |open |suspend |inline |data )*(?:fun|class|interface) (?:<[^>\n]*> )?([\w.]+)",
);

#[rustfmt::skip]
pub const JAVA: Language = Language {
    name: "Java",
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    declarations: &[
        Named("class_declaration interface_declaration enum_declaration record_declaration", "name"),
        Named("annotation_type_declaration compact_constructor_declaration", "name"),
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
    comments: &["line_comment", "block_comment"],
    comma_lists: "argument_list array_creation_expression enum_body formal_parameters",
    public: Some(&DECLARED_PUBLIC),
    result_leads: true,
    idioms: &[
        (TestAttribute, r"@(?:Parameterized)?Test\b"),
        (Skip, r"@(?:Disabled|Ignore)\b"),
        (MinorSuppression, r"noinspection"),
        (SuppressingCode, r"@Suppress(?:Warnings|Lint)?\("),
        (Directive, r"CHECKSTYLE | NOPMD"),
        (Unprotected, r"csrf\(\)\.disable"),
    ],
    sample: "class A {\nvoid f() {\n// a\nSystem.out.println(1);\n}\n}",
    ..DEFAULTS
};

#[rustfmt::skip]
pub const KOTLIN: Language = Language {
    name: "Kotlin",
    extensions: &["kt"],
    other_extensions: &["kts"],
    grammar: || tree_sitter_kotlin_ng::LANGUAGE.into(),
    declarations: &[
        Named("class_declaration object_declaration function_declaration", "name"),
        Named("secondary_constructor", "constructor"),
        Named("anonymous_initializer", "init"),
        Binding("property_declaration", "variable_declaration/identifier"),
    ],
    layout: Layout::Lines,
    blocks: &["block", "lambda_literal"],
    last_is_value: true,
    prints: &["println"],
    writes: &["print", "System.err.println"],
    void_bodies: "function_body",
    comments: &["line_comment", "block_comment"],
    comma_lists: "function_value_parameters value_arguments",
    public: Some(&KOTLIN_PUBLIC),
    idioms: &[(Directive, r"ktlint"), (Placeholder, r"\bTODO\(")],
    sample: "fun f() {\n// a\nprintln(1)\n}",
    ..DEFAULTS
};

#[rustfmt::skip]
pub const C_SHARP: Language = Language {
    name: "C#",
    extensions: &["cs"],
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    declarations: &[
        Named("namespace_declaration class_declaration struct_declaration record_declaration", "name"),
        Named("interface_declaration enum_declaration local_function_statement", "name"),
        Named("method_declaration constructor_declaration destructor_declaration", "name"),
        Named("operator_declaration", "operator"),
        Binding("property_declaration event_declaration delegate_declaration", "name"),
        Binding("field_declaration", "variable_declaration/variable_declarator/name"),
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
    comments: &["comment", "documentation_comment"],
    comma_lists: "argument_list array_creation_expression parameter_list",
    single_tokens: "qualified_name",
    public: Some(&DECLARED_PUBLIC),
    result_leads: true,
    idioms: &[
        (TestAttribute, r"\[(?:Fact|Theory|Test|TestMethod)\b"),
        (Skip, r"\[Ignore\b | \(Skip\ ?="),
        (SuppressingCode, r"\[SuppressMessage\( | \#pragma\ warning\ ?\(?disable"),
        (Directive, r"ReSharper"),
    ],
    sample: "class A {\nvoid f() {\n// a\nDebug.Log(1);\n}\n}",
    ..DEFAULTS
};
