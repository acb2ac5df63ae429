use proptest::prelude::*;

use super::*;
use crate::rules::STARTER_RULES;

const ARCH: &str = "\
## ARCH-001

severity: error
scope: api/**
scope: !api/gen/**
evidence: any

### Rule

Handlers stay thin.

### Violation

A handler computes a price.

### Allowed

Validation.
";

const LOG: &str = "## LOG-1\nseverity: warning\n### Violation\nPrints.\n### Rule\nUse the log.\n";

fn rules(source: &str) -> Vec<Result<Rule, Problem>> {
    parse(source).into_iter().map(|block| block.rule).collect()
}

#[test]
fn a_block_gives_its_metadata_and_sections() {
    let parsed = rules(&format!("{ARCH}{LOG}"));
    let [Ok(arch), Ok(log)] = &parsed[..] else {
        panic!("{parsed:?}");
    };
    assert_eq!(
        (arch.id.as_str(), arch.severity),
        ("ARCH-001", Severity::Error)
    );
    assert_eq!(arch.scope.globs(), ["api/**", "!api/gen/**"]);
    assert_eq!(arch.class, Class::Any);
    assert_eq!(arch.text, "Handlers stay thin.");
    assert_eq!(arch.violation, "A handler computes a price.");
    assert_eq!(arch.allowed.as_deref(), Some("Validation."));
    assert_eq!((log.severity, log.class), (Severity::Warning, Class::Code));
    assert_eq!((log.text.as_str(), &log.allowed), ("Use the log.", &None));
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = format!("{ARCH}{LOG}");
    let shouted = ["severity: error", "scope", "evidence: any", "### Violation"]
        .iter()
        .fold(clean.clone(), |text, word| {
            text.replace(word, &word.to_uppercase())
        });
    for variant in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', " \t\n"),
        clean.replace('\n', "\n\n"),
        clean.trim_end().to_owned(),
        clean.replace("### Rule", "### rule:"),
        clean
            .replace("api/**", "\"api/**\"")
            .replace("api/gen/**", "`api/gen/**`"),
        shouted,
        format!("\u{feff}{clean}"),
        format!("# Our rules\n\nRead these.\n\n{clean}"),
        format!("Our rules\n---------\n{clean}"),
        format!("## Our rules\n\nRead these.\n\n{clean}"),
        format!("```yaml\nrules:\n  ARCH-001: {{source: user}}\n```\n{clean}"),
        format!("Write them so:\n\n~~~\n## SAMPLE\nseverity: error\n~~~\n{clean}"),
    ] {
        assert_eq!(rules(&variant), rules(&clean), "{variant}");
    }
}

#[test]
fn a_heading_inside_a_code_fence_is_text() {
    let example = "Like this:\n````md\n## NOT-A-RULE\n```\n### Rule\n````";
    for ending in ["\n", "\r\n"] {
        let source = format!("{}{LOG}", ARCH.replace("Validation.", example));
        let parsed = rules(&source.replace('\n', ending));
        assert_eq!(parsed.len(), 2);
        assert_eq!(
            parsed[0].as_ref().unwrap().allowed.as_deref(),
            Some(example)
        );
    }
}

#[test]
fn an_open_fence_or_an_html_tag_hides_no_rule() {
    for stray in ["```js\nlet a;", "<script> tags.", "<!-- later"] {
        let parsed = rules(&format!("{}{LOG}", ARCH.replace("Validation.", stray)));
        assert_eq!(parsed[1..], rules(LOG), "{stray}");
    }
}

#[test]
fn each_fault_has_its_code_and_line_and_spares_the_next_rule() {
    use Code::*;
    for (from, to, code, line) in [
        ("ARCH-001", "Thin handlers", InvalidId, 1),
        (" ARCH-001", "", InvalidId, 1),
        ("severity: error", "", MissingSeverity, 1),
        ("severity: error", "severity: fatal", InvalidSeverity, 3),
        ("evidence: any", "severity: error", DuplicateMetadata, 6),
        ("scope: api/**", "evidence: code", DuplicateMetadata, 6),
        ("evidence: any", "evidence: tests", MalformedMetadata, 6),
        ("evidence: any", "owner: me", MalformedMetadata, 6),
        ("evidence: any", "Some prose", MalformedMetadata, 6),
        ("scope: api/**", "scope:", MalformedMetadata, 4),
        ("scope: api/**", "", MalformedMetadata, 5),
        ("### Rule\n\nHandlers stay thin.", "", MissingRule, 1),
        ("### Violation\n", "", MissingViolation, 1),
        ("Handlers stay thin.", "", EmptySection, 8),
        ("### Allowed", "### Notes", UnknownSection, 16),
        ("### Allowed", "### Rule", DuplicateSection, 16),
        ("Validation.", "", EmptyAllowed, 16),
        (
            "Validation.",
            "A handler computes a price.",
            AllowedEqualsViolation,
            16,
        ),
    ] {
        let parsed = rules(&format!("{}{LOG}", ARCH.replace(from, to)));
        let problem = parsed[0].as_ref().unwrap_err();
        assert_eq!((problem.code, problem.line), (code, line), "{from} -> {to}");
        assert_eq!(parsed[1..], rules(LOG));
    }
}

fn codes(source: &str) -> Vec<Option<Code>> {
    let code = |rule: Result<Rule, Problem>| rule.err().map(|problem| problem.code);
    rules(source).into_iter().map(code).collect()
}

#[test]
fn every_block_that_shares_an_id_is_invalid() {
    let duplicate = Some(Code::DuplicateId);
    assert_eq!(
        codes(&format!("{LOG}{ARCH}{LOG}")),
        [duplicate, None, duplicate]
    );
}

#[test]
fn an_unfinished_first_rule_is_not_taken_for_a_title() {
    let source = format!("## NO-PRINTS\n\n{LOG}");
    assert_eq!(codes(&source), [Some(Code::MissingSeverity), None]);
}

#[test]
fn a_file_without_rules_or_past_a_limit_says_so() {
    assert_eq!(codes("# Nothing yet\n"), [Some(Code::MissingId)]);
    assert_eq!(codes("#\0#\0 \0A\0"), [Some(Code::UnreadableFile)]);
    assert_eq!(
        codes(&" ".repeat(MAX_RULES_BYTES + 1)),
        [Some(Code::FileTooLarge)]
    );
    let many: String = (0..MAX_RULES + 5)
        .map(|n| LOG.replace("LOG-1", &format!("R{n}")))
        .collect();
    assert_eq!(
        codes(&many)[MAX_RULES - 1..],
        [None, Some(Code::TooManyRules)]
    );
}

#[test]
fn a_secret_in_a_rule_is_redacted() {
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    for source in [
        ARCH.replace("Validation.", &token),
        ARCH.replace("evidence: any", &token),
    ] {
        let parsed = format!("{:?}", parse(&source));
        assert!(
            parsed.contains("[redacted:") && !parsed.contains(&token),
            "{parsed}"
        );
    }
}

#[test]
fn the_starter_rules_are_valid() {
    assert_eq!(codes(STARTER_RULES), [None; 4]);
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn no_text_before_a_rule_can_damage_it(
        noise in "((## |### |severity: |scope: |<div>|> |- |```|!|\\*\\*|Rule|error|я| ){0,3}\r?\n){0,12}",
    ) {
        prop_assert_eq!(rules(&format!("{noise}{LOG}")).pop(), rules(LOG).pop());
    }
}
