//! JavaScript, TypeScript and PHP.

use super::*;

static EXPORTED: Pattern = Pattern::new(
    r"(?xm) ^export\ (?:default\ |declare\ |abstract\ |async\ )*(?:function\*?|const|class|interface|type|enum)\ +([\w$]+)
    | ^[\ \t]+public\ (?:static\ |async\ )*([\w$]+)[(<]",
);

#[rustfmt::skip]
pub const JAVASCRIPT: Language = Language {
    name: "JavaScript",
    extensions: &["js", "jsx", "mjs"],
    other_extensions: &["cjs"],
    interpreters: &["node"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    declarations: &[
        Named("function_declaration generator_function_declaration method_definition", "name"),
        Named("class_declaration abstract_class_declaration interface_declaration", "name"),
        Named("enum_declaration internal_module module", "name"),
        Binding("variable_declarator public_field_definition type_alias_declaration", "name"),
        Binding("function_signature method_signature abstract_method_signature", "name"),
        Binding("field_definition", "property"),
        Binding("pair", "key"),
        Binding("assignment_expression", "left"),
        Test("call_expression", "arguments/string"),
    ],
    dialect: Some(&symbols::WEB),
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
    comma_lists: "arguments array enum_body export_clause formal_parameters named_imports \
            object object_pattern",
    public: Some(&EXPORTED),
    idioms: &[
        (TestCall, r"[xf]?it | x?test | Deno\.test"),
        (TestGroup, r"describe | context | suite"),
        (Skip, r"\b(?:it|test|describe|context|suite)\.(?:skip|skipIf|todo|fixme|only)\b | \bthis\.skip\(
            | ^[\ \t]*(?:xit|xtest|xdescribe|fit|fdescribe)[(\ ][\x22'`]"),
        (Suppression, r"(?:es|ox|style)lint-disable | biome-ignore | deno-lint-ignore | tslint:disable"),
        (Waiver, r"@ts-(?:ignore|expect-error|nocheck) | (?:istanbul|[cv]8)\ ignore"),
        (Directive, r"eslint | jshint | jslint | globals?\ [\w$]+(,|:|\ *$) | exported\ \w+\ *$ | prettier-
            | biome- | deno- | oxlint | istanbul | [cv]8\  | webpack[A-Z]"),
        (Swallowing, r"\.catch\(\s*(?:\(\w*\)|\w+)\s*=>\s*(?:\{\s*\}|null|undefined)\s*\)"),
        (Unprotected, r#"rejectUnauthorized["']?:\ ?false | NODE_TLS_REJECT_UNAUTHORIZED\W{1,6}0"#),
        (Program, r#"require\.main | import\.meta\.main | \b(process|Bun)\.argv | Deno\.args
            | ["'](commander|yargs|chalk|picocolors|inquirer)["']"#),
    ],
    sample: "function f() {\n// a\nconsole.log(1);\n}",
    ..DEFAULTS
};

pub const TYPESCRIPT: Language = Language {
    name: "TypeScript",
    extensions: &["ts", "mts", "cts"],
    other_extensions: &[],
    interpreters: &[],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    highlights: &[
        tree_sitter_javascript::HIGHLIGHT_QUERY,
        tree_sitter_typescript::HIGHLIGHTS_QUERY,
    ],
    has_any: true,
    ..JAVASCRIPT
};

pub const TSX: Language = Language {
    name: "TSX",
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    highlights: &[
        tree_sitter_javascript::HIGHLIGHT_QUERY,
        tree_sitter_javascript::JSX_HIGHLIGHT_QUERY,
        tree_sitter_typescript::HIGHLIGHTS_QUERY,
    ],
    ..TYPESCRIPT
};

#[rustfmt::skip]
pub const PHP: Language = Language {
    name: "PHP",
    extensions: &["php"],
    interpreters: &["php"],
    grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
    declarations: &[
        Named("function_definition method_declaration class_declaration", "name"),
        Named("interface_declaration trait_declaration enum_declaration", "name"),
        Binding("const_declaration", "const_element/name"),
        Binding("property_declaration", "property_element/name"),
    ],
    highlights: &[tree_sitter_php::HIGHLIGHTS_QUERY],
    starts_as_page: true,
    blocks: &["program", "compound_statement"],
    prints: &["print_r"],
    writes: &["echo", "error_log"],
    probes: &["var_dump"],
    comma_lists: "arguments array_creation_expression formal_parameters use_list",
    single_tokens: "variable_name qualified_name namespace_name",
    public: Some(&DECLARED_PUBLIC),
    result_leads: true,
    idioms: &[
        (Skip, r"markTestSkipped"),
        (Suppression, r"phpcs:(?:ignore|disable)"),
        (Waiver, r"@phpstan-ignore"),
        (Directive, r"Plugin\ Name: | Template\ Name:"),
        (Unprotected, r"SSL_VERIFYPEER,\ ?(?:0|false)"),
        (Program, r"\$argv\b"),
    ],
    sample: "<?php\nfunction f() {\n// a\nprint_r(1);\n}",
    ..DEFAULTS
};
