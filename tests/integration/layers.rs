//! The import layers of `docs/internals/architecture.md`, and what each owner alone may do.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::sandbox::CHECKOUT;

/// Adapters name this one type of `ask`, so that nothing can reach a model without it.
const PERMIT: &str = "ask::Permit";

/// Each file under `src`, with its code less comments and unit tests.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(CHECKOUT).join("src");
    let paths = ignore::Walk::new(&root).map(|entry| entry.unwrap().into_path());
    let is_source =
        |path: &Path| path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs");
    let read = |path: &Path| {
        let text = fs::read_to_string(path).unwrap();
        let code = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines();
        let code: Vec<&str> = code
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        (
            path.strip_prefix(&root).unwrap().display().to_string(),
            code.join("\n"),
        )
    };
    paths
        .filter(|path| is_source(path))
        .map(|path| read(&path))
        .collect()
}

fn module_of(path: &str) -> &str {
    path.split(['/', '.']).next().unwrap()
}

/// The modules of the table in the docs, highest first.
fn layers() -> Vec<String> {
    let page =
        fs::read_to_string(Path::new(CHECKOUT).join("docs/internals/architecture.md")).unwrap();
    let section = page
        .split("## Modules")
        .nth(1)
        .unwrap()
        .split("\n## ")
        .next()
        .unwrap();
    let cells = section
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').nth(1).unwrap());
    cells
        .flat_map(|cell| cell.split(','))
        .map(|name| name.trim().trim_matches('`').to_owned())
        .collect()
}

/// The top-level modules that `code` names through `crate`.
fn imports(code: &str) -> BTreeSet<String> {
    let paths = Regex::new(r"\bcrate::(?:(\w+)|\{([^;]*)\};)").unwrap();
    let first_names = Regex::new(r"(?:^|,)\s*(\w+)(?:::(?:\w+::)*\{[^}]*\})?").unwrap();
    let mut found = BTreeSet::new();
    for path in paths.captures_iter(code) {
        let list = path.get(1).or(path.get(2)).unwrap().as_str();
        found.extend(
            first_names
                .captures_iter(list)
                .map(|name| name[1].to_owned()),
        );
    }
    found
}

#[test]
fn an_import_is_found_however_it_is_written() {
    let code = "use crate::{a, b::{c, d}, e::F};\nuse crate::g::{H, i};\nlet x = crate::j::k();";
    assert_eq!(Vec::from_iter(imports(code)), ["a", "b", "e", "g", "j"]);
}

#[test]
fn each_module_imports_only_from_those_below_it() {
    let (layers, sources) = (layers(), sources());
    let mut modules: BTreeSet<&str> = sources.iter().map(|(path, _)| module_of(path)).collect();
    modules.retain(|name| !["lib", "main"].contains(name));
    assert_eq!(modules, layers.iter().map(String::as_str).collect());

    let mut upward = Vec::new();
    for (path, code) in &sources {
        let Some(own) = layers.iter().position(|name| name == module_of(path)) else {
            continue;
        };
        let is_client = ["jev", "chat"].contains(&module_of(path));
        let code = if is_client {
            code.replace(PERMIT, "text")
        } else {
            code.clone()
        };
        let above = imports(&code)
            .into_iter()
            .filter(|name| layers[..own].contains(name));
        upward.extend(above.map(|name| format!("{path} imports {name}")));
        // From the top of a module, `super` is the crate.
        let depth = path.matches('/').count() + usize::from(!path.ends_with("mod.rs"));
        upward.extend(
            code.contains(&"super::".repeat(depth))
                .then(|| format!("{path} leaves by super")),
        );
    }
    assert_eq!(upward, Vec::<String>::new());
}

/// The files under `folder` whose code matches `pattern`.
fn files_with(folder: &str, pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let mut sources = sources();
    sources.retain(|(path, _)| path.starts_with(folder));
    assert!(!sources.is_empty(), "there is no {folder}");
    sources.retain(|(_, code)| pattern.is_match(code));
    sources.into_iter().map(|(path, _)| path).collect()
}

#[test]
fn a_fold_reads_no_clock_environment_file_or_repository() {
    let impure =
        r"::now\(|\b(std::(fs|env|io|process|net)|fs::|env::|platform::|Repo|Journal|Settings)\b";
    assert_eq!(files_with("projections/", impure), Vec::<String>::new());
}

#[test]
fn only_the_journal_vouches_for_text_that_it_did_not_redact() {
    assert_eq!(
        files_with("", r"Redacted::from_journal"),
        ["events/journal.rs"]
    );
}

#[test]
fn no_surface_words_a_score_or_decides_what_is_green() {
    for surface in [
        "display/",
        "viewer/",
        "cli/why/verdict.rs",
        "store/notices.rs",
    ] {
        let derives = r"\.attention\b|\.p_ok\b|\.kind_top\b|\.backend\b|\.notify_only\b|:\.2\}";
        assert_eq!(files_with(surface, derives), Vec::<String>::new());
    }
}
