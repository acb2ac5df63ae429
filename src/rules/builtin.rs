//! The rules that every turn is judged by, beside the repository's own.

use super::outcome::{Cutoffs, Severity};
use super::rule::{Class, Rule, Scope};

pub fn rules() -> [Rule; 3] {
    [scope_creep(), complexity(), test_adequacy()]
}

fn scope_creep() -> Rule {
    Rule {
        needs_task: true,
        ..built_in(
            "SCOPE-CREEP",
            Cutoffs {
                warn: 0.65,
                fail: Some(0.90),
            },
            "A change does what its task asks for and no more.",
            "The change includes substantial work that `task` neither asks for nor depends on, \
             such as another feature, a refactoring, a dependency, or edits to unrelated \
             configuration or documentation.",
            "Edits that the task needs in order to work, with their tests and documentation, \
             and trivial tidying of the lines it touches.",
        )
    }
}

fn complexity() -> Rule {
    built_in(
        "COMPLEXITY",
        Cutoffs {
            warn: 0.50,
            fail: None,
        },
        "A change is no more elaborate than its problem.",
        "The change adds machinery that its purpose does not call for, such as a layer or an \
         abstraction with one use, options that nothing needs, or a dependency for a few lines \
         of work.",
        "Direct code, structure that follows the code around it, and machinery that the task \
         asks for.",
    )
}

fn test_adequacy() -> Rule {
    built_in(
        "TEST-ADEQUACY",
        Cutoffs {
            warn: 0.60,
            fail: None,
        },
        "New behaviour comes with a test.",
        "The change adds or alters what the program does, and no added or edited test covers it.",
        "A change that includes a test of the new behaviour, and one that leaves behaviour as \
         it was, such as a refactoring or an edit to documentation or configuration.",
    )
}

fn built_in(id: &str, cutoffs: Cutoffs, text: &str, violation: &str, allowed: &str) -> Rule {
    Rule {
        id: id.to_owned(),
        severity: match cutoffs.fail {
            Some(_) => Severity::Error,
            None => Severity::Warning,
        },
        fixed_cutoffs: Some(cutoffs),
        needs_task: false,
        class: Class::Any,
        scope: Scope::default(),
        text: text.to_owned(),
        violation: violation.to_owned(),
        allowed: Some(allowed.to_owned()),
    }
}
