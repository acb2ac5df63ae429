//! A *wire module* reads one host's payloads and writes its replies.

use anyhow::Result;
use serde_json::Value;

use super::input::{Input, Reply};
use super::{claude_code, codex, copilot, cursor, gemini, opencode, pi, unknown};
use crate::hosts::Host;

const WIRES: [Wire; Host::ALL.len()] = [
    claude_code::WIRE,
    codex::WIRE,
    opencode::WIRE,
    copilot::WIRE,
    gemini::WIRE,
    pi::WIRE,
    cursor::WIRE,
];

pub struct Wire {
    pub host: Host,
    /// Gives `None` for an event that we know and have no use for.
    pub parse: fn(&Value) -> Result<Option<Input>>,
    pub render: fn(&Value, Reply) -> Option<Value>,
    /// The key of a reply whose text the person sees and the model does not.
    pub person_key: Option<&'static str>,
    pub print: fn(Value) -> String,
}

/// How nearly every host takes a reply.
pub fn one_line(output: Value) -> String {
    output.to_string()
}

impl Wire {
    pub fn of(host: Host) -> Self {
        let wire = WIRES.into_iter().find(|wire| wire.host == host);
        wire.unwrap_or(unknown::WIRE)
    }

    /// Puts `line` before whatever else `output` tells the person.
    pub fn tell(&self, output: &mut Option<Value>, line: &str) {
        if let Some(key) = self.person_key {
            let told = &mut output.get_or_insert_default()[key];
            let lines: Vec<&str> = [line].into_iter().chain(told.as_str()).collect();
            *told = lines.join("\n").into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_host_has_its_own_wire_module() {
        for &host in Host::ALL {
            assert_eq!(Wire::of(host).host, host);
        }
    }
}
