//! Which journals to read, and an account of what was read.

use anyhow::{Context, Result};
use serde::Serialize;

use crate::events::{Encoded, Event, JournalError, Record, Seq, Time};
use crate::store::RepoDir;
use crate::text;

/// Of each type that cannot be decoded, this many events are named by number.
const MAX_NAMED: usize = 10;

pub struct Scope {
    pub repos: Vec<RepoDir>,
    /// Earlier events are folded, and not reported on.
    pub since: Time,
}

#[derive(Debug, Default, Serialize)]
pub struct Coverage {
    pub repositories: usize,
    pub events: usize,
    pub undecodable: usize,
    pub undecodable_types: Vec<Undecodable>,
}

#[derive(Debug, Serialize)]
pub struct Undecodable {
    #[serde(rename = "type")]
    pub kind: String,
    pub version: u32,
    pub count: usize,
    pub first_seqs: Vec<Seq>,
}

impl Coverage {
    /// Visits every event of `repo` in order. It writes nothing, unless the journal must be migrated.
    pub fn read(
        &mut self,
        repo: &RepoDir,
        since: Time,
        mut visit: impl FnMut(Record),
    ) -> Result<()> {
        let path = repo.journal();
        if !path.exists() {
            return Ok(());
        }
        self.repositories += 1;
        let scanned = repo.open_journal()?.scan(0, |row| {
            let record = row.decode();
            self.events += usize::from(record.ts >= since);
            // An earlier one counts too, since later decisions may have rested on it.
            if let Event::Unknown(Encoded { kind, version, .. }) = &record.event {
                self.note_undecodable(kind, *version, record.seq);
            }
            visit(record);
            Ok::<_, JournalError>(())
        });
        scanned.with_context(|| format!("cannot read {}", path.display()))
    }

    fn note_undecodable(&mut self, kind: &str, version: u32, seq: Seq) {
        self.undecodable += 1;
        let is_alike = |known: &&mut Undecodable| known.kind == kind && known.version == version;
        match self.undecodable_types.iter_mut().find(is_alike) {
            Some(known) => {
                known.count += 1;
                if known.first_seqs.len() < MAX_NAMED {
                    known.first_seqs.push(seq);
                }
            }
            None => self.undecodable_types.push(Undecodable {
                kind: kind.to_owned(),
                version,
                count: 1,
                first_seqs: vec![seq],
            }),
        }
    }

    /// Whether an event that holds a decision could not be read.
    pub fn lost_a_decision(&self) -> bool {
        let decisions = [
            "judged",
            "compared",
            "fault",
            "rules_judged",
            "gate_decided",
            "stop_checked",
        ];
        let mut lost = self.undecodable_types.iter();
        lost.any(|lost| decisions.contains(&lost.kind.as_str()))
    }

    /// A sentence for each type of event that was left out.
    pub fn warnings(&self) -> Vec<String> {
        let describe = |lost: &Undecodable| {
            let mut seqs: Vec<String> = lost.first_seqs.iter().map(|n| format!("#{n}")).collect();
            seqs.extend((lost.count > seqs.len()).then(|| "…".to_owned()));
            format!(
                "Left out {} of type `{}`, version {} ({}): damaged, or from a newer jev-lens.",
                text::count(lost.count, "undecodable event"),
                text::one_line(&lost.kind),
                lost.version,
                seqs.join(", "),
            )
        };
        self.undecodable_types.iter().map(describe).collect()
    }
}
