//! What our bridges share. A *bridge* is JavaScript that runs inside a host which has no command
//! hooks, and calls ours through `integrations/bridge`.
//!
//! Its payload wraps the host's own object, as `data`, in what only the bridge can know.

use anyhow::Result;
use serde_json::{Value, json};

use super::input::{Happening, Input, Reply, cwd_of, string_at};
use super::wire::{self, Wire};
use crate::events::Session;
use crate::hosts::Host;
use crate::privacy::Redacted;

pub const fn wire(host: Host, parse: fn(&Value) -> Result<Option<Input>>) -> Wire {
    Wire {
        host,
        parse,
        render,
        person_key: Some("tell"),
        print: wire::one_line,
    }
}

pub fn input(host: Host, payload: &Value, happening: Happening) -> Input {
    let field = |pointer| string_at(payload, pointer);
    let session = Session {
        id: field("/session/id").unwrap_or_default(),
        host: host.id().into(),
        name: field("/session/title").map(Redacted::from),
        pid: payload["pid"].as_u64().and_then(|pid| pid.try_into().ok()),
        tmux: None,
    };
    Input::new(session, cwd_of(payload), happening)
}

fn render(_payload: &Value, reply: Reply) -> Option<Value> {
    Some(match reply {
        Reply::Nothing => return None,
        Reply::Tell(line) | Reply::Answer(line) => json!({ "tell": line }),
        Reply::Inform { agent, person } => json!({ "inform": agent, "tell": person }),
        Reply::Watch(path) => json!({ "watch": path.to_string_lossy() }),
        Reply::Ask(reason) => json!({ "ask": reason }),
        Reply::Deny(reason) => json!({ "deny": reason }),
        Reply::Block(reason) => json!({ "block": reason }),
    })
}
