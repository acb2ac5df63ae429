//! Whatever the events, every way of folding them gives the same state and the same verdicts.

use fastrand::Rng;
use jev_lens::events::rules::RuleJudged;
use jev_lens::events::{Batch, Event, JournalError, Policy, Record, Run, Seq, Time};
use jev_lens::insights::Scope;
use jev_lens::insights::replay::{Rows, replay};
use jev_lens::projections::Fold;
use jev_lens::store::Store;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

const KINDS: [&str; 19] = [
    "session_start",
    "prompt",
    "tool_call",
    "stop",
    "snapshot",
    "tracked",
    "judged",
    "judged",
    "judged",
    "fault",
    "proof",
    "skipped",
    "reviewed",
    "dismissed",
    "rules_judged",
    "check_ran",
    "stop_checked",
    "note",
    "from_the_future",
];
const PATHS: [&str; 3] = ["a.py", "b.py", "c/d.js"];

/// Draws from few values, so that events often refer to each other.
struct Dice(Rng);

impl Dice {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.0.usize(..options.len())]
    }

    fn oid(&mut self) -> String {
        self.pick(&["a", "b", "c"]).repeat(40)
    }

    fn p(&mut self) -> f64 {
        self.0.f64().powi(3)
    }

    fn paths(&mut self) -> Vec<&'static str> {
        PATHS.into_iter().filter(|_| self.0.bool()).collect()
    }

    /// Often the same as before, so that a run has something to carry over.
    fn file(&mut self, path: &str) -> Value {
        let mut dice = Dice(Rng::with_seed(self.0.u64(..3)));
        json!({
            "path": path, "status": "M", "added": dice.0.u8(..9), "removed": 0, "blob": dice.oid(),
            "author": "agent", "local": dice.p(), "jev": { "look": dice.0.f64() },
            "candidates": [{ "line": 1, "end_line": 1, "kind": "comment", "jev": dice.p() }],
        })
    }

    /// An event of type `kind`. It is decoded from the fields of all types at once.
    fn event(&mut self, kind: &str, newest: Seq) -> Event {
        let session = json!({ "id": self.pick(&["s", "t"]), "host": "claude-code" });
        let (recent, id) = (
            newest.saturating_sub(self.0.u64(..2)),
            self.pick(&["v", "w"]),
        );
        let head = json!({ "commit": self.oid(), "branch": self.pick(&["main", "side"]) });
        let seen = json!({ "tree": self.oid(), "head": head, "tips": self.oid() });
        let mut payload = json!({
            "session": session, "session_id": session["id"], "mode": "active", "id": id,
            "verdict_id": id, "after": recent, "covers": recent, "through": recent, "run": recent,
            "tree": self.oid(), "baseline": self.oid(), "before": self.oid(), "tips": self.oid(),
            "head": head, "question_version": 1, "model": "jev", "tool": "Write",
        });
        let own = match kind {
            "prompt" => {
                json!({ "origin": self.pick(&["typed", "follow_up", "machine"]), "text": { "text_ref": id } })
            }
            "tool_call" => json!({ "files": self.paths() }),
            "stop" => json!({ "ending": "finished", "continues": self.0.bool() }),
            "tracked" => json!({
                "position": { "baseline": self.oid(), "marks": self.oid(), "head_tree": self.oid(), "seen": seen },
                "reason": self.0.bool().then_some("commit-clean"), "cleared": self.paths(),
                "turns": [{ "prompts": [recent], "began": self.oid(), "before": self.oid(), "after": self.oid() }],
            }),
            "judged" => json!({
                "trigger": self.pick(&["stop", "manual", "strip"]), "policy": Policy::default(),
                "judge": { "backend": self.pick(&["jev", "jev", "local"]) }, "prompts": [],
                "files": self.paths().into_iter().map(|path| self.file(path)).collect::<Value>(),
                "skipped": self.paths().iter().map(|path| format!("dist/{path}")).collect::<Value>(),
                "overall": { "look": self.p(), "whole": self.0.bool() }, "latency_ms": 1,
                "outcome": { "level": "unsure", "p_ok": 0, "flagged": [], "debris": 0 },
            }),
            "fault" => json!({
                "trigger": "stop", "policy": Policy::default(), "error": "no room",
                "outcome": { "level": "unsure", "p_ok": 0, "flagged": [], "debris": 0 },
            }),
            "proof" => json!({
                "source": { "judged_at": "now" },
                "rows": [{ "file": self.pick(&PATHS), "line": 1, "kind": "branch", "summary": "", "p_risk": 1, "p_evidence": 0 }],
            }),
            "skipped" => json!({ "why": self.pick(&["no-diff", "coalesced"]) }),
            "reviewed" => json!({ "files": self.0.bool().then(|| self.paths()) }),
            "dismissed" => json!({ "files": { self.pick(&PATHS): self.oid() } }),
            "rules_judged" => json!({
                "tasks": [], "thresholds": { "error_warn": 0.4, "error_fail": 0.7, "warning_warn": 0.6 },
                "rules": [{ "id": self.pick(&["A", "B"]), "severity": "error", "outcome": "PASS", "answers": [{ "paths": self.paths(), "p": self.p() }] }],
            }),
            "check_ran" => {
                json!({ "command": "pytest", "results": { "test": self.pick(&["passed", "failed"]) } })
            }
            "stop_checked" => json!({
                "signals": { "admits_unfinished": 0, "asks_user": 0, "claims_verified": { "test": 0.99 } },
                "ledger": [{ "kind": "test", "status": "failed", "command": "pytest", "edits_since": 0, "seq": recent, "at_ms": 0 }],
                "thresholds": { "auto": 0.85, "review": 0.6 }, "decision": "false_claim", "blocked": self.0.bool(),
            }),
            "note" => json!({ "text": id, "forbids_green": self.0.bool() }),
            _ => json!({}),
        };
        for (name, value) in own.as_object().unwrap() {
            payload[name] = value.clone();
        }
        let mut event = Event::decode(kind, 1, &payload.to_string());
        if let Event::RulesJudged(judged) = &mut event {
            for rule in &mut judged.rules {
                *rule = RuleJudged::new(rule.judgment.clone(), None, &judged.thresholds);
            }
        }
        assert_eq!(
            matches!(event, Event::Unknown(_)),
            kind == "from_the_future",
            "{kind}"
        );
        event
    }
}

fn fold(mut fold: Fold, records: &[Record]) -> Fold {
    records.iter().for_each(|record| fold.apply(record));
    fold
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_incremental_fold_a_checkpoint_and_a_full_replay_agree(
        steps in prop::collection::vec((prop::sample::select(&KINDS[..]), any::<u64>(), any::<bool>()), 1..90),
    ) {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::new(dir.path(), "/project".as_ref());
        let (mut locked, mut runs) = (store.lock().unwrap(), 0);
        for (kind, seed, reopens) in steps {
            match Dice(Rng::with_seed(seed)).event(kind, locked.state.seq) {
                Event::Judged(judged) => {
                    runs += 1;
                    let recorded = locked.fold().unwrap().record(judged.new.clone());
                    locked.append(&Batch::of(Box::new(recorded))).unwrap();
                    let whole = locked.last_run().unwrap().run.clone().unwrap();
                    prop_assert_eq!(&whole, &Run { outcome: whole.outcome.clone(), ..judged.new });
                }
                Event::Fault(mut fault) => {
                    runs += 1;
                    fault.outcome = locked.fold().unwrap().preview(fault.clone()).unwrap().outcome();
                    locked.append(&Batch::of(fault)).unwrap();
                }
                event => locked.append(&Batch::of(event)).unwrap(),
            }
            if let Some(verdict) = locked.verdict().unwrap() {
                prop_assert_eq!(verdict.is_green(), verdict.blockers.is_empty());
                let is_calm = verdict.files.iter().all(|file| !file.flagged) && verdict.unverified.is_empty();
                prop_assert!(!verdict.is_green() || (is_calm && !verdict.interrupt && !verdict.stale));
            }
            if reopens {
                let incremental = locked.fold().unwrap();
                drop(locked);
                prop_assert_eq!(&store.read().unwrap().fold().unwrap(), &incremental);
                locked = store.lock().unwrap();
            }
        }

        let mut records = Vec::new();
        let scanned = locked.journal.scan(0, |row| {
            records.push(row.decode());
            Ok::<_, JournalError>(())
        });
        scanned.unwrap();
        let (mut so_far, incremental) = (Fold::default(), locked.fold().unwrap());
        for (index, record) in records.iter().enumerate() {
            let (state, last) = serde_json::from_str(&json!([so_far.state, so_far.last]).to_string()).unwrap();
            prop_assert_eq!(&fold(Fold { state, last }, &records[index..]), &incremental);
            so_far.apply(record);
        }
        let scope = Scope { repos: vec![store.dir.clone()], since: Time(0) };
        let replayed = replay(&scope, &[], Rows::Changed).unwrap();
        prop_assert_eq!(replayed.verdicts, runs);
        prop_assert!(replayed.agrees(), "{:?}", replayed.rows);
    }
}
