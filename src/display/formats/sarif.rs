//! SARIF 2.1.0, as code scanning services and editors read it.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::projections::verdict::Finding;
use crate::repo_path::RepoPath;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn log(findings: &[Finding]) -> Value {
    // Code scanning refuses a result that has no place.
    let (placed, general): (Vec<&Finding>, Vec<&Finding>) =
        findings.iter().partition(|it| it.path.is_some());
    let codes: BTreeSet<&str> = placed.iter().map(|it| &*it.code).collect();
    let notification = |it: &&Finding| json!({ "descriptor": { "id": it.code }, "level": it.severity.name(), "message": message(it) });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "jev-lens",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(codes.iter().map(|id| json!({ "id": id }))),
            } },
            "invocations": [{
                "executionSuccessful": !general.iter().any(|it| it.code == "fault"),
                "toolExecutionNotifications": Vec::from_iter(general.iter().map(notification)),
            }],
            "results": Vec::from_iter(placed.into_iter().map(result)),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let own = finding
        .path
        .iter()
        .map(|path| location(path, finding.lines.unwrap_or((1, 1))));
    let other = finding
        .other
        .iter()
        .map(|it| location(&it.path, (it.line, it.line)));
    json!({
        "ruleId": finding.code,
        "level": finding.severity.name(),
        "message": message(finding),
        "locations": Vec::from_iter(own),
        "relatedLocations": Vec::from_iter(other),
    })
}

/// In a message, braces make a placeholder and square brackets a link.
fn message(finding: &Finding) -> Value {
    let text = finding
        .text
        .replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn location(path: &RepoPath, (first, last): (u32, u32)) -> Value {
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": percent_encode(&path.bytes(), ESCAPED).to_string(), "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": first, "endLine": last },
    } })
}
