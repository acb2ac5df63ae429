//! What a finished command adds to the ledger.

use jev_lens::ledger::Kind::{self, Build, Lint, Test};
use jev_lens::ledger::Status::{self, Failed, Passed, Unknown};
use jev_lens::ledger::{Check, Ending, Ledger, results};
use jev_lens::shell::Script;

use super::{assert_labels, table};

fn recorded(command: &str, ending: Ending) -> Vec<(Kind, Status)> {
    results(&Script::parse(command), ending)
}

pub fn check(kind: Kind, status: Status) -> Check {
    Check {
        kind,
        status,
        command: String::new().into(),
        edits_since: 0,
        seq: 0,
        at_ms: 0,
    }
}

#[test]
fn checks_are_recognised_across_ecosystems() {
    assert_labels(&table("checks"), |command| {
        let passed = recorded(command, Ending::Succeeded).into_iter();
        let names: Vec<&str> = passed
            .map(|(kind, status)| {
                if status == Passed {
                    kind.name()
                } else {
                    "masked"
                }
            })
            .collect();
        if names.is_empty() {
            "none".into()
        } else {
            names.join(" ")
        }
    });
}

#[test]
fn an_exit_status_counts_only_where_it_is_the_checks_own() {
    for (command, on_success, on_failure) in [
        ("pytest", Passed, Failed),
        ("cd api && pytest -q 2>&1 && echo ok", Passed, Failed),
        ("ls; pytest > log.txt", Passed, Failed),
        ("yes | pytest", Passed, Failed),
        ("set -o pipefail; pytest | tail", Passed, Failed),
        ("bash -o pipefail -c 'pytest | tail'", Passed, Failed),
        ("set -e\npytest\necho done", Passed, Failed),
        ("pytest | tail", Unknown, Unknown),
        ("cd api && pytest 2>&1 | grep FAILED", Unknown, Unknown),
        ("pytest || true", Unknown, Unknown),
        ("pytest && echo ok || echo failed", Unknown, Unknown),
        ("pytest; echo done", Unknown, Unknown),
        ("set -e; pytest && true; echo done", Unknown, Unknown),
        ("pytest &", Unknown, Unknown),
        ("! pytest", Unknown, Unknown),
        ("echo $(pytest)", Unknown, Unknown),
        ("if pytest; then echo ok; fi", Unknown, Unknown),
        ("sh -c 'pytest; true'", Unknown, Unknown),
        ("test -f cached || pytest", Unknown, Failed),
        ("pytest; status=$?; ls; exit $status", Unknown, Failed),
        ("pytest tests/a; pytest tests/b", Unknown, Failed),
    ] {
        assert_eq!(
            recorded(command, Ending::Succeeded),
            [(Test, on_success)],
            "{command}"
        );
        assert_eq!(
            recorded(command, Ending::Failed),
            [(Test, on_failure)],
            "{command}"
        );
    }
}

#[test]
fn a_failed_chain_blames_its_strongest_check() {
    let results = recorded("cargo clippy && cargo test", Ending::Failed);
    assert_eq!(results, [(Test, Failed), (Lint, Unknown)]);
}

#[test]
fn the_host_can_see_through_a_mask() {
    let command = "cargo build | tail; cargo test | tail";
    let unseen = |tests| recorded(command, Ending::FailedUnseen { tests });
    assert_eq!(unseen(true), [(Test, Failed), (Build, Unknown)]);
    assert_eq!(unseen(false), [(Test, Unknown), (Build, Failed)]);
}

#[test]
fn only_a_pass_of_the_same_kind_clears_a_failure() {
    let mut ledger = Ledger::default();
    ledger.record(check(Test, Failed));
    ledger.note_edit();
    ledger.record(check(Lint, Passed));
    ledger.record(check(Test, Unknown));
    ledger.note_edit();
    let rows = ledger.checks().iter();
    let rows: Vec<_> = rows.map(|c| (c.kind, c.status, c.edits_since)).collect();
    assert_eq!(rows, [(Test, Failed, 2), (Lint, Passed, 1)]);

    ledger.record(check(Test, Passed));
    assert_eq!(ledger.checks()[0], check(Test, Passed));
}
