//! What tool calls tell that snapshots cannot: which files the agent wrote itself, and that tests
//! failed along the way.
//!
//! Every hook reads [`NewTraces`], so it holds only what no judge has covered. [`Traces`] holds
//! the rest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::State;
use crate::events::checks::{Kind, Status};
use crate::events::{Event, Record, Run, Seq, Signal, ToolCall};
use crate::hosts::Host;
use crate::oid::Oid;
use crate::repo_path::RepoPath;
use crate::{filekind, privacy, signals};

/// A shell command that writes more files than this has generated them.
const MAX_HANDWRITTEN: usize = 3;

/// How many writes in tools' folders are kept for files that are not pending but may be again.
const MAX_DORMANT: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    /// The latest tool call that wrote the file.
    pub seq: Seq,
    pub by_shell: bool,
    pub reviewed: bool,
}

pub type Writes = BTreeMap<RepoPath, Write>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NewTraces {
    pub writes: Writes,
    /// The latest failure of tests, until a judge has seen them stop failing.
    pub test_failure: Option<Seq>,
}

impl NewTraces {
    pub(super) fn apply(&mut self, record: &Record) {
        match &record.event {
            Event::ToolCall(call) => self.on_tool_call(record.seq, call),
            Event::CheckRan(ran) if ran.results.get(&Kind::Test) == Some(&Status::Failed) => {
                self.test_failure = Some(record.seq);
            }
            _ => {}
        }
    }

    fn on_tool_call(&mut self, seq: Seq, call: &ToolCall) {
        let by_shell =
            (Host::ALL.iter()).any(|host| host.shell_tools.contains(&call.tool.as_str()));
        // Commands also write logs and scratch data, which nobody needs to hear of.
        let matters = |path: &&RepoPath| {
            let name = path.name();
            !by_shell
                || privacy::sensitivity(&name).is_some()
                || (filekind::is_source(&name) && call.files.len() <= MAX_HANDWRITTEN)
        };
        for path in call.files.iter().filter(matters) {
            let earlier = self.writes.get(path);
            let write = Write {
                seq,
                by_shell: by_shell && earlier.is_none_or(|it| it.by_shell),
                reviewed: false,
            };
            self.writes.insert(path.clone(), write);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traces {
    writes: Writes,
    /// Expected output and assertions that were rewritten after a failure, each with the baseline of that time.
    pub rewritten: BTreeMap<RepoPath, Oid>,
}

impl Traces {
    /// All that are known, with the `new` ones.
    pub fn writes(&self, new: &NewTraces) -> Writes {
        let mut writes = self.writes.clone();
        add(&mut writes, new.writes.clone());
        writes
    }

    /// A judge has seen the events up to `covers`, and `run` is what it found pending.
    pub(super) fn on_judged(&mut self, state: &mut State, covers: Seq, run: Option<&Run>) {
        let files = run.map_or(&[][..], |run| &run.files);
        let is_pending = |path| files.binary_search_by(|file| file.path.cmp(path)).is_ok();
        let mut dormant: Vec<(Seq, RepoPath)> = Vec::new();
        let mut kept = Writes::new();
        for (path, write) in &self.writes {
            if is_pending(path) {
                kept.insert(path.clone(), *write);
            } else if filekind::is_in_tool_folder(&path.name()) {
                dormant.push((write.seq, path.clone()));
            }
        }
        dormant.sort_unstable();
        for (_, path) in dormant.into_iter().rev().take(MAX_DORMANT) {
            kept.insert(path.clone(), self.writes[&path]);
        }
        // The newest may have come after the snapshot, so the next run has to see them too.
        let covered = state.traces.writes.extract_if(.., |_, it| it.seq <= covers);
        add(&mut kept, covered);
        self.writes = kept;

        let mut failing = state.checks.ledger().open();
        if !failing.any(|check| check.kind == Kind::Test) {
            state.traces.test_failure.take_if(|seq| *seq <= covers);
        }
        for file in files {
            let mut decisive = file.signals.iter().filter(|signal| signal.decisive);
            let is_rewrite = |it: &Signal| {
                [signals::REWRITTEN, signals::EXPECTATION_CHANGED].contains(&&*it.code)
            };
            if let Some(run) = run.filter(|_| decisive.any(is_rewrite)) {
                self.rewritten
                    .insert(file.path.clone(), run.baseline.clone());
            }
        }
    }

    /// Returns what there was of `paths` before.
    pub(super) fn on_reviewed<'a>(
        &mut self,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Self {
        let mut before = Self::default();
        for path in paths {
            before.rewritten.extend(self.rewritten.remove_entry(path));
            if let Some(write) = self.writes.get_mut(path) {
                before.writes.insert(path.clone(), *write);
                write.reviewed = true;
            }
        }
        before
    }

    pub(super) fn restore(&mut self, before: Self) {
        self.rewritten.extend(before.rewritten);
        for (path, write) in before.writes {
            self.writes.entry(path).or_insert(write).reviewed &= write.reviewed;
        }
    }
}

fn add(writes: &mut Writes, newer: impl IntoIterator<Item = (RepoPath, Write)>) {
    for (path, mut write) in newer {
        write.by_shell &= writes
            .get(&path)
            .is_none_or(|it| it.by_shell || it.reviewed);
        writes.insert(path, write);
    }
}
