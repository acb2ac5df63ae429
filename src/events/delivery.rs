//! Findings sent back to the agent.
//!
//! A *correction* is a message about findings that goes with a session's next turn. A *failure*
//! is a turn's judgment in which a rule is FAIL, named by that event's number. *Remediation*
//! answers a failure, where the user has opted in, with a proposed *strategy* and perhaps a
//! correction that nobody had to ask for.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::line_notes::Worded;
use super::{Seq, TextRef};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Correction {
    /// By the person. The draft takes in any that was waiting for the session.
    Queued {
        session_id: String,
        draft: TextRef,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        notes: Vec<Worded>,
    },
    /// The person took these notes away on the clipboard.
    Copied {
        notes: Vec<Seq>,
    },
    /// The person took back all that was waiting.
    Cancelled,
    /// A worker took a failure up, so that no other does.
    Taken {
        failure: Seq,
        /// The session whose next turn is to be told of it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tell: Option<String>,
    },
    Proposed {
        failure: Seq,
        strategy: TextRef,
    },
    NotProposed {
        failure: Seq,
        why: NoProposal,
    },
}

/// It holds no text, so that nothing of a task or a patch can reach a log through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoProposal {
    Shadow,
    KeptLocal,
    Vetoed,
    ConfigInProject,
    PatchWithheld,
    Oversized,
    HostMissing,
    HostFailed,
    TimedOut,
    EmptyReply,
}

impl fmt::Display for NoProposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shadow => "jev-lens is not active here",
            Self::KeptLocal => "this repository is kept on this machine",
            Self::Vetoed => ".jev/config.yaml vetoes it, or is invalid",
            Self::ConfigInProject => "your config lies inside this repository, so it cannot opt in",
            Self::PatchWithheld => "the turn changed a file that is secret or cannot be read",
            Self::Oversized => "the turn's patch or task is too large to send whole",
            Self::HostMissing => "the session's host is not on the PATH that its hooks have",
            Self::HostFailed => "the host failed; check its login and `remediation.model`",
            Self::TimedOut => "the host did not answer in time",
            Self::EmptyReply => "the host's answer was empty",
        })
    }
}

/// A hook handed a correction to its host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivered {
    pub session_id: String,
    /// Remediation had a part in it.
    pub automatic: bool,
    pub text: TextRef,
    /// The notes that it carried, and the reverts that it told of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub carried: Vec<Seq>,
}
