//! Checks and error paths that a change took away.
//!
//! A *guard* is a condition that leads straight to a refusal, or a call that validates. Counts are
//! compared across the file, so a guard that was reworded or moved is not reported.

use std::collections::HashSet;

use super::side::{Side, View};
use super::{Finding, Kind, Place, Sides};
use crate::privacy::pattern::Pattern;

static CONDITION: Pattern = Pattern::new(r"\b(?:if|unless|guard|elif|elsif)\b");

static FAILURE: Pattern = Pattern::new(
    r"(?x) \b(?:throw|raise)\b | \bErr\(.*[^{,>]$ | \b(?:bail|panic)!?\( | \breturn\b.*\b(?:err|Errorf|errors\.New|Err[A-Z]\w*)\b
    | \b(?:abort|reject|die|error|exit)\( | \bexit\ [1-9] | \b(?:40[0139]|422|Status(?:Unauthorized|Forbidden|BadRequest))\b",
);

static REFUSAL: Pattern = Pattern::new(r"\breturn(?: (?:[fF]alse|None|null|nil|-1))?[ ;}]*$");

static HANDLER: Pattern = Pattern::new(r"\b(?:catch|except|rescue)\b");

static VALIDATION: Pattern = Pattern::new(
    r"(?x) ^(?:await\ |try\ )?(?:\w+(?:\.|::|->))*_?(?i:assert|ensure|validate|verify|check|require[_A-Z]|authori[sz]e|authenticate)\w*!?\(.*[^{:]$
    | ^assert\  | ^require\(.*,",
);

/// Captures a word that decides who may do what.
static ACCESS: Pattern = Pattern::new(
    r"(?xi) \b\w*(?: authori[sz]|authenticat|permission|csrf|is_?admin|is_?owner|is_?staff|superuser|logged_?in
      | login_?required|(?:require|check|verify|has|with|ensure|is)s?_?(?:auth|admin|role|access|login|signature|password|token)
      | auth_?(?:guard|middleware|required)|can_?(?:access|edit|delete) )\w*",
);

pub fn find(Sides { old, new, .. }: &Sides) -> Vec<Finding> {
    static HINT: Pattern = Pattern::new(
        r"(?i)\b(?:if|unless|guard|elif|elsif|throw|raise|catch|except|rescue|bail|panic|err|error|exit)\b|assert|ensure|valid|verif|check|require",
    );
    // All of a deleted file's checks go with the code that they guarded.
    if new.rows() == 0 || !(old.hints(&HINT, 0) || old.hints(&ACCESS, 0)) {
        return Vec::new();
    }
    let lost = |is_one: fn(&Side, usize) -> bool| {
        let [was, is] = [old, new].map(|side| {
            shipped_rows(side)
                .filter(|&row| is_one(side, row))
                .collect::<Vec<_>>()
        });
        old.surplus(was, new, &is)
    };
    let access = lost_access_checks(old, new);
    let finding = |row, text| Finding::quoting(Kind::CheckRemoved, Place::Old(row), text);
    if !access.is_empty() {
        return access
            .into_iter()
            .map(|row| finding(row, "access check removed").decisive_if(true))
            .collect();
    }
    let guards = lost(is_guard);
    if !guards.is_empty() {
        return guards
            .into_iter()
            .map(|row| finding(row, "check removed"))
            .collect();
    }
    let finding = |row| {
        Finding::quoting(
            Kind::ErrorPathRemoved,
            Place::Old(row),
            "error path removed",
        )
    };
    lost(is_error_path).into_iter().map(finding).collect()
}

/// The changed rows above any inline test module.
fn shipped_rows(side: &Side) -> impl Iterator<Item = usize> {
    static TEST_MODULE: Pattern = Pattern::new(r"(?m)^#\[cfg\(test\)\]\s*mod \w+ \{");
    let module = TEST_MODULE.ranges(side.text).next();
    let end = module.map_or(side.rows(), |bytes| side.row_of(bytes.start));
    side.changed_rows().take_while(move |&row| row < end)
}

fn is_guard(side: &Side, row: usize) -> bool {
    let line = side.line(View::Code, row);
    let refuses = |row| {
        let line = side.line(View::Code, row);
        FAILURE.is_match(line) || REFUSAL.is_match(line)
    };
    // Passing an error on goes with the call that made it.
    let is_condition = CONDITION.is_match(line) && !line.contains("err != nil");
    VALIDATION.is_match(line) || (is_condition && (row..row + 3).any(refuses))
}

fn is_error_path(side: &Side, row: usize) -> bool {
    let line = side.line(View::Code, row);
    FAILURE.is_match(line) || HANDLER.is_match(line)
}

/// Removed rows that tested access, when fewer rows that do so were added.
fn lost_access_checks(old: &Side, new: &Side) -> Vec<usize> {
    static APPLIED: Pattern =
        Pattern::new(r"^[@\[]|^before_action\b|\.(?:use|get|post|put|patch|delete)\(");
    static IMPORT: Pattern = Pattern::new(r"^(?:import|from|use|using)\b");
    if !old.hints(&ACCESS, 0) {
        return Vec::new();
    }
    let mentions = |side: &Side, row: usize| {
        let line = side.line(View::Code, row);
        ACCESS.is_match(line) && !IMPORT.is_match(line)
    };
    let is_check = |row: usize| {
        let line = old.line(View::Code, row);
        is_guard(old, row)
            || APPLIED.is_match(line)
            || (CONDITION.is_match(line) && !line.contains("err != nil"))
    };
    let was: Vec<usize> = shipped_rows(old)
        .filter(|&row| mentions(old, row) && is_check(row))
        .collect();
    let is: Vec<usize> = shipped_rows(new)
        .filter(|&row| mentions(new, row))
        .collect();
    let mut seen = HashSet::new();
    let mut rows = old.surplus(was, new, &is);
    rows.retain(|&row| seen.insert(old.line(View::Code, row)));
    rows
}
