//! Workflow commands of GitHub Actions.

use crate::projections::verdict::{Finding, Severity};

pub fn annotation(finding: &Finding) -> String {
    let lines = finding
        .lines
        .map(|(first, last)| [first.to_string(), last.to_string()]);
    let mut properties = Vec::from_iter(finding.path.iter().map(|path| ("file", path.as_str())));
    properties.extend(
        lines
            .iter()
            .flat_map(|[first, last]| [("line", &**first), ("endLine", last)]),
    );
    properties.push(("title", &finding.code));
    let level = match finding.severity {
        Severity::Note => "notice",
        graver => graver.name(),
    };
    command(level, &properties, &finding.text)
}

pub fn command(level: &str, properties: &[(&str, &str)], message: &str) -> String {
    let escape = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |(name, value): &(&str, &str)| {
        format!(
            "{name}={}",
            escape(value).replace(':', "%3A").replace(',', "%2C")
        )
    };
    let properties: Vec<String> = properties.iter().map(property).collect();
    format!("::{level} {}::{}", properties.join(","), escape(message))
}
