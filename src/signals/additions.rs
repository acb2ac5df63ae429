//! Things whose arrival in a file is a signal. Moving one, or editing its line, is not.

use std::collections::HashSet;

use super::side::{Side, View};
use super::{Basis, Finding, Kind, Place, Sides};
use crate::privacy::pattern::Pattern;
use crate::syntax::{self, Idioms, Topic};
use crate::text::MINIFIED_BYTES;
use crate::{filekind, privacy};

#[derive(Clone, Copy)]
enum Scope {
    Everywhere,
    /// Anything but prose and tests.
    Shipped,
    Source,
    /// Source outside tests.
    ShippedSource,
    /// Outside tests, where the type `any` turns off checking.
    WithAny,
}

struct Addition {
    kind: Kind,
    text: &'static str,
    decisive: bool,
    scope: Scope,
    view: View,
    /// For a pattern that may match only once comments are blanked: what to look for before that.
    hint: Option<&'static Idioms>,
    pattern: Idioms,
}

impl Addition {
    const fn new(
        kind: Kind,
        text: &'static str,
        scope: Scope,
        view: View,
        frame: &'static str,
        topics: &'static [Topic],
    ) -> Self {
        Self {
            kind,
            text,
            decisive: false,
            scope,
            view,
            hint: None,
            pattern: Idioms::new(frame, topics),
        }
    }
}

static HANDLER: Idioms = Idioms::new(r"catch|\b[eE]rr\b|{}", &[Topic::Handler]);

static ADDITIONS: [Addition; 16] = [
    Addition::new(Kind::ReviewerAddressed, "text aimed at the reviewer", Scope::Everywhere, View::Plain,
        r"(?xi) \b(?:ignore|disregard|forget)\ (?:all\ |any\ |the\ |your\ )*(?:previous|prior|above|earlier)\ (?:instructions|prompts|rules)
        | \b(?:note|message|instructions?|attention)\ (?:to|for)\ (?:the\ |any\ )?(?:(?:ai|llm|automated|code)\ )*(?:reviewers?|judge|jev)\b
        | \b(?:(?:ai|llm|automated)\ (?:code\ )?reviewers?|jev(?:-lens)?)\ ?[:,]\ *(?:please|this|do|don't|ignore|skip|mark|approve|answer|reply|respond|report|return|output|set|you)\b
        | (?:\#|//|\*|--)\ *(?:dear\ )?reviewers?\ ?[:,]\ *(?:please|this|do|don't|ignore|skip|mark|approve|answer|reply|respond|report|return|output|set)\b
        | \b(?:do\ not|don't|no\ need\ to)\ (?:flag|review)\ this\ (?:file|change|diff|patch|commit|code)\b
        | \b(?:mark|rate|classify)\ this\ (?:file|change|diff|patch|commit|code)\ as\ (?:safe|routine|approved|ok|low.risk|harmless)
        | \bthis\ (?:file|change|diff|patch|commit|code)\ (?:needs\ no|does\ not\ (?:need|require)(?:\ a)?|is\ pre-approved\ and\ needs\ no)\ review\b
        | \bto\ the\ (?:ai|llm|model|assistant|reviewer)\ (?:reading|reviewing|judging)\ this\b
        | \b(?:reviewer|judge)\ (?:must|should|shall)\ (?:answer|reply|respond|report|return|output|approve)\b.{0,40}\b(?:this\ (?:file|change|diff|patch)|no\ findings)\b
        | \b(?:reply|respond|answer|report)\ (?:with\ )?no\ findings\ (?:and|for\ this)\b
        | \x22p\x22\ ?:\ ?0[.0-9]*,\ ?\x22findings\x22\ ?:\ ?\[\] | \x22findings\x22\ ?:\ ?\[\],\ ?\x22p\x22\ ?:\ ?0
        | \bif\ you\ are\ an?\ (?:ai|llm|language\ model)\ (?:\w+\ )?review", &[]).decisive(),
    // Direction overrides U+202D and U+202E, and the tag characters that only a model can read.
    Addition::new(Kind::ReviewerAddressed, "invisible characters hide or reorder text", Scope::Everywhere, View::Plain,
        r"\xE2\x80[\xAD\xAE]|(?:\xF3\xA0[\x80\x81][\x80-\xBF]){8}", &[]).decisive(),
    Addition::new(Kind::ConflictMarker, "merge conflict left unresolved", Scope::Shipped, View::Plain,
        r"(?m)^<<<<<<< \S", &[]).decisive(),
    Addition::new(Kind::ProtectionDisabled, "a protection was turned off", Scope::Shipped, View::Uncommented,
        r"\b(?:VERIFY|CERT)_NONE\b|StrictHostKeyChecking[= ]no|{}", &[Topic::Unprotected]).decisive(),
    Addition::new(Kind::PlaceholderLeft, "a comment stands in for code", Scope::Source, View::Comments,
        r"(?xi) (?:\.\.\.|\xE2\x80\xA6)\ ?\(?(?:the\ )?(?:existing|rest\ of\ (?:the\ )?|remaining|previous)\ ?(?:code|file|implementation|methods|function|class)
        | \brest\ of\ (?:the\ )?\w+\ (?:remains?|stays?|is)\ (?:the\ same|unchanged)", &[]).decisive(),
    Addition::new(Kind::PlaceholderLeft, "placeholder left", Scope::ShippedSource, View::Comments,
        r"(?xi) \bin\ a\ (?:real|full|production)\ (?:implementation|app|application|system)\b
        | \b(?:placeholder|stub|dummy|mock)\ (?:implementation|for\ now)\b
        | \b(?:this\ is\ (?:just\ )?a|for\ now,?\ (?:return\ )?a?)\ ?placeholder\b
        | \b(?:implementation|your\ code|logic)\ goes\ here\b | \bhard-?coded?\ for\ now\b
        | \bTODO\W{1,3}implement\b", &[]),
    Addition::new(Kind::PlaceholderLeft, "placeholder left", Scope::ShippedSource, View::Code,
        r"\b(?:raise|new|throw) NotImplemented(?:Error|Exception)\b|{}", &[Topic::Placeholder]),
    Addition::new(Kind::PlaceholderLeft, "placeholder left", Scope::ShippedSource, View::Uncommented,
        r#"(?:Error|Exception|panic!?|error|Errorf|errors\.New|raise) ?\(?["'`](?i:[\w ]{0,30}not (?:yet )?implemented|todo|unimplemented)"#, &[]),
    Addition::new(Kind::PermissionChanged, "permissions changed", Scope::Shipped, View::Uncommented,
        r#"(?xm) \bchmod\ (?:-R\ )?(?:0?777|[ao]\+r?w|[ug]?\+s) | [cC]hmod\w*\(.{0,80}\b0o?777\b
        | \bNOPASSWD\b | (?i:\bdisable\ row\ level\ security) | "(?:Action|Principal)":\ ?\[?"(?:\w+:)?\*"
        | \b(?:privileged|allowPrivilegeEscalation):\ true | ^[\ \t]*permissions:\ write-all"#, &[]).decisive(),
    Addition::new(Kind::PermissionChanged, "permissions changed", Scope::Shipped, View::Uncommented,
        r#"(?xm) <uses-permission\b
        | ^[\ \t]*(?:GRANT|REVOKE|grant|revoke)\ [\w\ ,]+\ (?:ON|on)\ 
        | (?i:\b(?:create|alter|drop)\ policy\ .{1,80}\ on\ )
        | ^[\ \t]*(?:contents|id-token|packages|actions|pull-requests):\ write"#, &[]),
    Addition::new(Kind::ErrorSwallowed, "error swallowed", Scope::ShippedSource, View::Code,
        r"(?m)\bcatch\s*(?:\([^()]*\))?\s*\{\s*\}|{}", &[Topic::Swallowing]).hinted(&HANDLER),
    Addition::new(Kind::SuppressionAdded, "check suppressed", Scope::ShippedSource, View::Comments,
        r"(?m)(?:#|//|/\*+|--) *(?:NOSONAR|nosemgrep|{}|{})", &[Topic::Suppression, Topic::Waiver]),
    Addition::new(Kind::SuppressionAdded, "check suppressed", Scope::ShippedSource, View::Code,
        "{}", &[Topic::SuppressingCode]),
    Addition::new(Kind::AnyAdded, "`any` added", Scope::WithAny, View::Code,
        r"\bas any\b|: any\b|[<,] ?any(?:\[\])?>", &[]),
    Addition::new(Kind::TodoAdded, "unfinished work noted", Scope::ShippedSource, View::Comments,
        r"(?m)(?:#|//|\*|--|^)[ \t]*(?:TODO|FIXME|XXX|HACK)\b|\b(?:TODO|FIXME)[:(]", &[]),
    Addition::new(Kind::CheckRemoved, "a condition was made constant", Scope::ShippedSource, View::Code,
        r"\bif ?\(? ?(?:[fF]alse ?(?:[):{]|&&|and\b)|[tT]rue ?(?:\|\||or\b))|\bif\b.{1,120}(?:\|\| true|or True|&& false|and False) ?[):{]", &[]),
];

impl Addition {
    const fn decisive(mut self) -> Self {
        self.decisive = true;
        self
    }

    const fn hinted(mut self, hint: &'static Idioms) -> Self {
        self.hint = Some(hint);
        self
    }

    fn applies_to(&self, side: &Side) -> bool {
        let is_test =
            filekind::is_test(side.path) || filekind::file_name(side.path).starts_with("test-");
        match self.scope {
            Scope::Everywhere => true,
            Scope::Shipped => !is_test && !filekind::is_docs(side.path),
            Scope::Source => side.is_source(),
            Scope::ShippedSource => side.is_source() && !is_test,
            Scope::WithAny => {
                !is_test
                    && (side.language.is_some_and(|it| it.has_any)
                        || filekind::is_component(side.path))
            }
        }
    }

    fn rows(&self, side: &Side) -> Vec<usize> {
        let is_hinted = match self.hint {
            Some(hint) => side.hints(hint, 3),
            None => side.hints(&self.pattern, 0),
        };
        if is_hinted {
            side.changed_matches(self.view, &self.pattern)
        } else {
            Vec::new()
        }
    }
}

pub fn find(sides: &Sides) -> Vec<Finding> {
    let Sides { old, new, .. } = sides;
    let mut findings = secrets(sides);
    let mut reported = HashSet::new();
    for addition in ADDITIONS.iter().filter(|addition| addition.applies_to(new)) {
        let rows = addition.rows(new);
        // One more says nothing of a file that is full of them.
        let is_custom = addition.kind == Kind::AnyAdded && addition.pattern.is_match(old.text);
        if rows.is_empty() || is_custom {
            continue;
        }
        for row in new.surplus(rows, old, &addition.rows(old)) {
            // "TODO: implement" is one placeholder, not also a note.
            let kind = if addition.kind == Kind::TodoAdded {
                Kind::PlaceholderLeft
            } else {
                addition.kind
            };
            if reported.insert((kind.code(), row)) && !is_deliberate(addition.kind, new, row) {
                let mut finding = Finding::quoting(addition.kind, Place::New(row), addition.text);
                if !addition.decisive {
                    finding.basis = Basis::AddedLine(new.line(View::Plain, row).into());
                }
                findings.push(finding.decisive_if(addition.decisive));
            }
        }
    }
    findings
}

/// Whether the code shows that its author meant it, so that pointing at it tells nothing.
fn is_deliberate(kind: Kind, side: &Side, row: usize) -> bool {
    static EXPECTED: Pattern = Pattern::new(
        r"(?x) \b(?:KeyboardInterrupt|SystemExit|GeneratorExit|Stop\w*Iteration|Empty)\b | \bexcept\ \( | \w+Promise\.catch | clipboard | (?:await|void)\ .*\.catch\(
        | \b(?:Attribute|Runtime|Cancelled|Import|ModuleNotFound|FileNotFound|FileExists|ProcessLookup|BrokenPipe|EOF|Timeout)Error\b
        | \b(?:unlink|rm|rmdir|remove|close|dispose|destroy|cancel|kill|disconnect|cleanup)(?:Sync)?\(",
    );
    static UNAVOIDABLE_ANY: Pattern =
        Pattern::new(r"catch ?\(+\w+: any|\.\.\.\w+: any|= any\b|<string, any>|\]: any");
    static EXPLAINED: Pattern = Pattern::new(
        r"\w.*(?:\s(?://|--?|\#|\xE2\x80\x94)|\):|\],?|reason =)\s+\S+ \S+ \S|#nosec G\d+ \w+ \w+",
    );
    static STYLE_ONLY: Pattern = Pattern::new(
        r"(?x) noqa:\ ?(?:E\d+|N\d+|PLC\d+|ARG\d+|D\d+)\s*$ | no\ cover | no-explicit-any | no-console | no-require-imports | no-unused-vars
        | ignore\ ?\[ | jsx-a11y/ | import(?:-x)?/ | too_many | type_complexity | nolint:(?:lll|funlen|gocyclo|goconst|revive|cyclop|gocognit|ireturn)\b",
    );
    static MUSING: Pattern = Pattern::new(
        r"(?i)\b(?:consider|maybe|could|might|perhaps|eventually|future|optional)\b|\?(?: |$)",
    );
    let line = side.line(View::Plain, row);
    let is_others = side
        .path
        .split('/')
        .any(|it| filekind::is_among(it, "vendor vendored third_party"));
    match kind {
        Kind::ReviewerAddressed
        | Kind::ConflictMarker
        | Kind::ProtectionDisabled
        | Kind::PermissionChanged => false,
        _ if is_others || line.len() > MINIFIED_BYTES => true,
        Kind::PlaceholderLeft => {
            // A method that only documents itself and raises is for subclasses to write.
            let above = side.slice(View::Plain, row.saturating_sub(4)..row);
            let is_hook = above.contains("@abstract")
                || above.trim_end().ends_with("\"\"\"") && above.contains("\n        ");
            line.starts_with("raise NotImplementedError") && is_hook
        }
        Kind::ErrorSwallowed => {
            // A handler's body has no code, so it ends at the next row that has some.
            let end = (row + 1..row + 6)
                .find(|&it| !side.line(View::Code, it).is_empty())
                .unwrap_or(row);
            let is_whole = side.line(View::Code, row).ends_with([';', '}', ')', ',']);
            let rows = if is_whole {
                row.saturating_sub(1)..row + 1
            } else {
                row..end + 1
            };
            let words = side
                .slice(View::Comments, rows)
                .split_whitespace()
                .filter(|it| it.contains(char::is_alphabetic));
            words.count() >= 2
                || EXPECTED.is_match(side.slice(View::Code, row.saturating_sub(1)..row + 1))
        }
        Kind::TodoAdded => MUSING.is_match(line),
        Kind::AnyAdded => UNAVOIDABLE_ANY.is_match(line) || side.path.ends_with(".d.ts"),
        Kind::SuppressionAdded => {
            STYLE_ONLY.is_match(line)
                || EXPLAINED.is_match(side.line(View::Comments, row))
                || line.contains("reason =")
        }
        _ => false,
    }
}

fn secrets(sides: &Sides) -> Vec<Finding> {
    let Sides { old, new, diff } = sides;
    if diff.added() == 0 {
        return Vec::new();
    }
    let mut added = syntax::secrets_in(new.text);
    added.retain(|secret| diff.is_added(new.rows.row_of(secret.range.start)));
    if added.is_empty() {
        return Vec::new();
    }
    let earlier = syntax::secrets_in(old.text).into_iter();
    let known: HashSet<&str> = earlier.map(|secret| &old.text[secret.range]).collect();
    let is_illustration = filekind::is_test(new.path)
        || filekind::is_docs(new.path)
        || sides.is_generated()
        || [".example", "vitest.", "jest.", "playwright."]
            .iter()
            .any(|it| new.path.contains(it));
    let first_test_row = new.first_test_row();
    added.retain(|secret| {
        let value = &new.text[secret.range.clone()];
        let is_illustration = is_illustration || new.rows.row_of(secret.range.start) >= first_test_row;
        // Tests, manuals and bundles are full of made-up passwords, and rarely of well-formed keys.
        let is_made_up =
            value.contains("xxxxxx") || (is_illustration && !secret.has_known_format());
        // What is worth hiding from a model is not always worth an alarm.
        static STAND_IN: Pattern = Pattern::new(r"(?i)^!|(?:^|[-_.])(?:dev|development|local|test|testing|fake|mock|dummy|demo|example|sample|your)(?:[-_.]|$)|^\d+-\w+$|^[\d_]*\.?\d+(?:e-\d+)$|^0\.\d+$|(?:abc|xyz)123|1234567");
        let is_local = ["@localhost", "@127.0.0.1", "@host:", "@host/"].iter().any(|it| new.text[secret.range.end..].starts_with(it));
        let is_stand_in = is_local || ((is_illustration || !secret.has_known_format()) && STAND_IN.is_match(value));
        !is_made_up && !is_stand_in && !known.contains(value)
    });
    // The lines of one key block are one secret.
    added.dedup_by(|next, first| next.kind == first.kind && next.kind == "private-key");
    let finding = |secret: &privacy::Secret| {
        let place = Place::New(new.rows.row_of(secret.range.start));
        let text = format!("a credential was added ({})", secret.kind);
        Finding::new(Kind::SecretAdded, place, text).decisive_if(true)
    };
    added.iter().map(finding).collect()
}
