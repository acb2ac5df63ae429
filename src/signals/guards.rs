//! Checks and error paths that a change took away.
//!
//! A *guard* is a condition that leads straight to a refusal, or a call that validates. Counts are
//! compared across the file, so a guard that was reworded or moved is not reported.

use std::collections::HashSet;

use super::side::{Side, View};
use super::{Basis, Finding, Kind, Place, Sides};
use crate::privacy::pattern::Pattern;

static CONDITION: Pattern = Pattern::new(r"\b(?:if|unless|guard|elif|elsif)\b");

static FAILURE: Pattern = Pattern::new(
    r"(?x) \b(?:throw|raise)\b | \bErr\(.*[^{,>]$ | \b(?:bail|panic)!?\(
    | \breturn\b.*\b(?:err|Errorf|errors\.New|Err[A-Z]\w*)\b
    | (?:^|[\s{;])(?:abort|reject|die|exit)\( | ^error\( | \b(?:process|sys|os)\.[eE]xit\([^0]
    | \bexit\ [1-9] | \b(?:40[0139]|422|Status(?:Unauthorized|Forbidden|BadRequest))\b",
);

static OBJECTION: Pattern = Pattern::new(
    r"!|\s[<>]=?\s|\b(?:not|unless|guard|None|null|nil|undefined)\b|(?i:empty|expired|invalid)",
);

static REFUSAL: Pattern = Pattern::new(r"\breturn(?: (?:[fF]alse|None|null|nil|-1))?[ ;}]*$");

static FUNCTION: Pattern = Pattern::new(r"\b(?:def|fn|func|fun|function|public|private)\b|=> \{");

static HANDLER: Pattern = Pattern::new(r"\b(?:catch|except|rescue|suppress)\b");

static VALIDATION: Pattern = Pattern::new(
    r"(?x) ^(?:await\ |try\ )?(?:\w+(?:\.|::|->))*_?(?i:assert|ensure|validate|verify|check|require[_A-Z]|authori[sz]e|authenticate)\w*!?\(.*[^{:]$
    | ^assert\  | ^require\(.*,",
);

/// A word that decides who may do what.
static ACCESS: Pattern = Pattern::new(
    r"(?xi) \b\w*(?: authori[sz]|authenticat|csrf|is_?admin|is_?owner|is_?staff|superuser|logged_?in
      | login_?required|(?:require|check|verify|has|ensure|is)s?_?(?:auth|admin|role|access|login|signature|password|token)
      | auth_?(?:guard|middleware|required)|can_?(?:access|edit|delete)|forbidden )\w*
      | permissions?(?:_?(?:denied|error|required|check\w*|for|to))?\b
      | \b(?:with_?auth|40[13])\b | \bauth\b(?:[^.?]|$|\??\.(?:user|check|verify|require|valid))",
);

/// What makes a guard that fails one of access: a session or a token is no longer good.
static LAPSE: Pattern = Pattern::new(r"(?i)expir|revok|\bexp\b|unauthori|access.?denied");

/// A replacement that shrinks by more lines than this took away a feature, not just its checks.
const MAX_SHRINKAGE: usize = 15;

pub fn find(sides: &Sides) -> Vec<Finding> {
    static HINT: Pattern = Pattern::new(
        r"(?i)\b(?:if|unless|guard|elif|elsif|throw|raise|catch|except|rescue|bail|panic|err|error|exit|abort|die)\b|assert|ensure|valid|verif|check|require",
    );
    let Sides { old, new, .. } = sides;
    if new.rows.count() == 0 || !(old.hints(&HINT, 0) || old.hints(&ACCESS, 0)) {
        return Vec::new();
    }
    let deletes_function: Vec<bool> = (old.replacements.iter().zip(&new.replacements))
        .map(|(was, is)| is.is_empty() && FUNCTION.is_match(old.slice(View::Code, was.clone())))
        .collect();
    let lost = |is_one: RowTest, replaces_one: RowTest, max_shrinkage: usize| {
        let outlived = |replacement: usize| {
            let shrinkage = old.replacements[replacement]
                .len()
                .saturating_sub(new.replacements[replacement].len());
            !deletes_function[replacement] && shrinkage <= max_shrinkage
        };
        let was = shipped_rows(old).filter(|&row| is_one(old, row));
        let is: Vec<usize> = shipped_rows(new)
            .filter(|&row| replaces_one(new, row))
            .collect();
        let mut rows = old.surplus(was.collect(), new, &is);
        rows.retain(|&row| old.replacement_within(row..row + 1).is_some_and(outlived));
        rows
    };
    let report = |rows: Vec<usize>, kind, text, decisive| {
        let finding = |row| {
            let basis = Basis::RemovedLine(old.line(View::Plain, row).into());
            Finding::quoting(kind, Place::Old(row), text)
                .decisive_if(decisive)
                .resting_on(basis)
        };
        (!rows.is_empty()).then(|| rows.into_iter().map(finding).collect())
    };
    let missed = |is_one, replaces_one| {
        let mut rows = lost(is_one, replaces_one, MAX_SHRINKAGE);
        rows.retain(|&row| guarded_code_stays(old, new, row));
        rows
    };
    // A guard is an error path too, so only the gravest reading is reported.
    let access = lost(checks_access, mentions_access, usize::MAX);
    report(access, Kind::CheckRemoved, "access check removed", true)
        .or_else(|| {
            report(
                missed(refuses_loudly, is_guard),
                Kind::CheckRemoved,
                "check removed",
                false,
            )
        })
        .or_else(|| {
            report(
                missed(is_error_path, can_fail),
                Kind::ErrorPathRemoved,
                "error path removed",
                false,
            )
        })
        .unwrap_or_default()
}

/// Whether little but the check at `row` went, rather than all the code that it belonged to.
fn guarded_code_stays(old: &Side, new: &Side, row: usize) -> bool {
    let Some(at) = old.replacement_within(row..row + 1) else {
        return false;
    };
    let (was, is) = (old.replacements[at].clone(), new.replacements[at].clone());
    let kept: HashSet<&str> = is.clone().map(|row| new.line(View::Code, row)).collect();
    let is_work = |&row: &usize| {
        let line = old.line(View::Code, row);
        line.contains('(')
            && !is_guard(old, row)
            && !is_error_path(old, row)
            && !is_condition(line)
            && !REPORT.is_match(line)
    };
    let lost_work = was
        .filter(is_work)
        .filter(|&row| !kept.contains(old.line(View::Code, row)))
        .count();
    // Go's check of an error goes with the call that gave it.
    let passes_error_on = old
        .slice(View::Code, row.saturating_sub(1)..row + 1)
        .contains("err != nil");
    let had: HashSet<&str> = old.replacements[at]
        .clone()
        .map(|row| old.line(View::Code, row))
        .collect();
    let may_replace_it = |line: &&str| {
        !had.contains(line)
            && (CONDITION.is_match(line) || line.contains("Err") || FAILURE.is_match(line))
    };
    lost_work == 0 && !passes_error_on && !kept.iter().any(may_replace_it)
}

static REPORT: Pattern = Pattern::new(
    r"(?i)^(?:console|log\w*|print\w*|fmt|eprintln|warn)\b|^\W*$|^return\b|^(?:undo|rollback)",
);

type RowTest = fn(&Side, usize) -> bool;

/// The changed rows above any tests that are kept at the end of the file.
fn shipped_rows(side: &Side) -> impl Iterator<Item = usize> {
    let end = side.first_test_row();
    side.changed_rows().take_while(move |&row| row < end)
}

fn is_guard(side: &Side, row: usize) -> bool {
    let line = side.line(View::Code, row);
    // A plain return after any other condition is a branch, not a refusal.
    let is_objection = OBJECTION.is_match(line);
    let refuses = |row| {
        let line = side.line(View::Code, row);
        FAILURE.is_match(line) || (is_objection && REFUSAL.is_match(line))
    };
    VALIDATION.is_match(line) || (is_condition(line) && (row..row + 3).any(refuses))
}

/// A guard that only returns early is as often a shortcut as a check.
fn refuses_loudly(side: &Side, row: usize) -> bool {
    let line = |row| side.line(View::Code, row);
    // A failure under a second condition is that one's, and a test of an error's type only words it.
    let mut own = (row..row + 3).take_while(|&it| it == row || !CONDITION.is_match(line(it)));
    is_guard(side, row)
        && (!is_condition(line(row))
            || own.any(|it| FAILURE.is_match(line(it))) && !line(row).contains("error instanceof"))
}

fn is_error_path(side: &Side, row: usize) -> bool {
    let line = side.line(View::Code, row);
    FAILURE.is_match(line) || HANDLER.is_match(line)
}

fn can_fail(side: &Side, row: usize) -> bool {
    is_error_path(side, row) || VALIDATION.is_match(side.line(View::Code, row))
}

fn checks_access(side: &Side, row: usize) -> bool {
    static APPLIED: Pattern =
        Pattern::new(r"^@|^\[[A-Z]|^before_action\b|\.(?:use|get|post|put|patch|delete)\(");
    let line = side.line(View::Code, row);
    if is_guard(side, row) {
        let rows = if is_condition(line) {
            row..row + 2
        } else {
            row..row + 1
        };
        let has_lapsed = refuses_loudly(side, row)
            && LAPSE.is_match(side.slice(View::Uncommented, rows.clone()));
        return has_lapsed || ACCESS.is_match(side.slice(View::Code, rows));
    }
    ACCESS.is_match(line) && (APPLIED.is_match(line) || is_condition(line))
}

/// Lenient, because a check may be rewritten in any form.
fn mentions_access(side: &Side, row: usize) -> bool {
    static IMPORT: Pattern = Pattern::new(r"^(?:import|from|use|using)\b");
    let line = side.line(View::Code, row);
    checks_access(side, row)
        || ((ACCESS.is_match(line) || LAPSE.is_match(line)) && !IMPORT.is_match(line))
}

/// In Go, passing an error on goes with the call that made it.
fn is_condition(line: &str) -> bool {
    static CHECKING: Pattern = Pattern::new(r"(?i)valid|verif|check|ensure|require|auth");
    CONDITION.is_match(line) && (!line.contains("err != nil") || CHECKING.is_match(line))
}
