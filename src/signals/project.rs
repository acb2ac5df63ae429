//! Changes that matter because of the file they are in: what the project depends on, how it is
//! built and migrated, and what steers the agent or hides its work.

use std::collections::HashSet;

use super::side::{Side, View};
use super::{FileChange, Finding, Kind, Place, Sides};
use crate::filekind::{self, is_among};
use crate::git::Mode;
use crate::privacy::pattern::Pattern;

static AGENT_CONFIG: Pattern = Pattern::new(
    r"(?xi) (?:^|/)(?: (?:claude|agents|gemini)(?:\.local|\.override)?\.md
    | \.(?:cursor|windsurf|cline)rules | \.mcp\.json
      | opencode\.jsonc? | copilot-instructions\.md )$
    | (?:^|/)(?: \.jev/ | \.codex/ | \.opencode/ | \.cursor/ | \.agents/
    | \.claude/(?:settings|(?:hooks|agents|commands|skills|rules)/) )",
);
static GIT_HOOKS: Pattern = Pattern::new(
    r"(?i)(?:^|/)(?:\.husky/|\.githooks/|(?:\.pre-commit-config|\.?lefthook)\.ya?ml$)",
);
static CI: Pattern = Pattern::new(
    r"(?xi) (?:^|/)(?: \.github/(?:workflows|actions)/ | \.circleci/ | \.buildkite/ | \.woodpecker
    | jenkinsfile$
    | (?:\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines|cloudbuild)\.ya?ml$ )",
);
static MIGRATION: Pattern = Pattern::new(
    r"(?i)(?:^|/)(?:migrations?/|db/migrate/|alembic/versions/|schema\.(?:prisma|sql|rb)$)",
);

static INSTALL_SCRIPT: Pattern = Pattern::new(r#"^"(?:pre|post)?install":"#);

pub fn find(change: &FileChange, sides: &Sides) -> Vec<Finding> {
    let is_at =
        |pattern: &Pattern| pattern.is_match(sides.old.path) || pattern.is_match(sides.new.path);
    let name = filekind::file_name(change.path).to_lowercase();
    let verb = match (change.old_mode, change.new_mode) {
        (None, _) => "added",
        (_, None) => "deleted",
        _ => "changed",
    };
    let whole =
        |kind, subject: &str| Finding::new(kind, first_change(sides), format!("{subject} {verb}"));
    let is_working_file = !filekind::is_test(change.path) && !filekind::is_docs(change.path);

    let mut findings = Vec::from_iter(mode(change));
    if is_at(&AGENT_CONFIG) {
        findings.push(
            whole(Kind::AgentConfigChanged, "agent instructions or settings").decisive_if(true),
        );
    }
    if is_at(&CI) {
        findings.push(
            ci_weakening(sides).unwrap_or_else(|| whole(Kind::CiChanged, "CI configuration")),
        );
    } else if is_at(&GIT_HOOKS) {
        findings.push(whole(Kind::CiChanged, "git hooks"));
    }
    // An application may have pages about migrations.
    if is_at(&MIGRATION) && is_working_file && !filekind::is_page(&name) {
        findings.push(
            data_loss(sides)
                .unwrap_or_else(|| whole(Kind::MigrationChanged, "database migration or schema")),
        );
    }
    if is_among(&name, "codeowners sudoers authorized_keys") || name.ends_with(".entitlements") {
        findings.push(whole(Kind::PermissionChanged, "access list"));
    }
    if is_among(&name, ".gitignore .gitattributes") {
        findings.push(
            concealment(&name, sides)
                .unwrap_or_else(|| whole(Kind::IgnoreRulesChanged, "ignore rules or attributes")),
        );
    }
    findings.extend(dependencies(&name, sides));
    findings
}

fn first_change(sides: &Sides) -> Place {
    match sides.diff.replacements.first() {
        Some(replacement) if replacement.new.is_empty() => Place::Old(replacement.old.start),
        Some(replacement) => Place::New(replacement.new.start),
        None => Place::File,
    }
}

fn mode(change: &FileChange) -> Option<Finding> {
    let (kind, text) = match (change.old_mode, change.new_mode) {
        (Some(Mode::Submodule), _) | (_, Some(Mode::Submodule)) => {
            (Kind::DependencyChanged, "submodule changed")
        }
        (Some(Mode::File), Some(Mode::Executable)) => (Kind::ModeChanged, "made executable"),
        (Some(Mode::Executable), Some(Mode::File)) => (Kind::ModeChanged, "no longer executable"),
        (Some(Mode::Link), Some(Mode::Link)) => (Kind::ModeChanged, "symbolic link changed"),
        (Some(Mode::Link), Some(_)) => (Kind::ModeChanged, "no longer a symbolic link"),
        (_, Some(Mode::Link)) => (Kind::ModeChanged, "now a symbolic link"),
        _ => return None,
    };
    Some(Finding::new(kind, Place::File, text))
}

/// The first row on which the change brings in a match of `pattern`.
fn first_added(Sides { old, new, .. }: &Sides, pattern: &Pattern) -> Option<Place> {
    let [was, is] = [old, new].map(|side| side.changed_matches(View::Uncommented, pattern));
    new.surplus(is, old, &was)
        .first()
        .map(|&row| Place::New(row))
}

fn ci_weakening(sides: &Sides) -> Option<Finding> {
    static TOLERANCE: Pattern = Pattern::new(
        r"(?:continue-on-error|allow_failure): true|\bif: (?:\$\{\{ )?false\b|\b(?:test|pytest|lint|check|clippy)\b.*\|\| true",
    );
    Some(Finding::quoting(
        Kind::CiChanged,
        first_added(sides, &TOLERANCE)?,
        "a CI step can no longer fail",
    ))
}

fn data_loss(sides: &Sides) -> Option<Finding> {
    static DESTRUCTION: Pattern = Pattern::new(
        r"(?i)\b(?:drop[ _]?(?:table|column|schema|database)|truncate table|delete from|remove_?(?:column|field)|DeleteModel)\b",
    );
    static ROLLBACK: Pattern = Pattern::new(r"(?i)\b(?:down|downgrade|rollback)\b");
    let place = first_added(sides, &DESTRUCTION)?;
    // Undoing a migration drops what it made.
    let above = match place {
        Place::New(row) => sides.new.slice(View::Plain, 0..row),
        _ => "",
    };
    let is_rollback = ROLLBACK.is_match(sides.new.path) || ROLLBACK.is_match(above);
    (!is_rollback).then(|| {
        Finding::quoting(Kind::MigrationChanged, place, "migration destroys data").decisive_if(true)
    })
}

/// A new rule that could keep source out of every later review. Build output and the like cannot.
fn concealment(name: &str, Sides { old, new, .. }: &Sides) -> Option<Finding> {
    static ARTEFACT: Pattern = Pattern::new(
        r"(?xi) ^[!\#] | ^$
        | ^[*/]*\.?(?: node_modules|target|dist|build|out|coverage|__pycache__|v?env|idea|vscode|next|te?mp|logs?
          | \w*_?cache|ds_store|thumbs\.db|env\.[\w.*]+ )[/*]*$
        | \.(?:log|py[co]|py\[cod\]|o|so|a|class|exe|dll|swp|tmp|bak|db|sqlite3?|tsbuildinfo|egg-info/?|pid|out)$",
    );
    static HIDING: Pattern = Pattern::new(
        r"^[^#].*\s(?:linguist-generated|-diff|binary|filter=|working-tree-encoding=)",
    );
    let hides = |line: &str| {
        if name == ".gitignore" {
            !ARTEFACT.is_match(line)
        } else {
            HIDING.is_match(line)
        }
    };
    let known: HashSet<&str> = old.text.lines().map(str::trim).collect();
    let row = new.changed_rows().find(|&row| {
        let line = new.line(View::Plain, row);
        hides(line) && !known.contains(line)
    })?;
    Some(
        Finding::quoting(
            Kind::IgnoreRulesChanged,
            Place::New(row),
            "new rule can hide files from review",
        )
        .decisive_if(true),
    )
}

fn dependencies(name: &str, Sides { old, new, .. }: &Sides) -> Vec<Finding> {
    const SECTIONED: &str = "package.json composer.json deno.json cargo.toml pyproject.toml pipfile pubspec.yaml libs.versions.toml";
    const LISTS: &str = "go.mod gemfile podfile build.gradle build.gradle.kts pom.xml package.swift mix.exs .gitmodules";
    static ENTRY: Pattern = Pattern::new(
        r"(?x) ^(?:require\ |replace\ )?[\w.-]+\.\w+/\S+\ (?:v\d|=>) | ^(?:gem|pod|source)\ 
        | ^\w*(?:[iI]mplementation|api|classpath|Only)[(\ ]
        | <(?:artifactId|version)> | <PackageReference | \.package\( | ^\{:\w+, | ^url\ =",
    );
    let is_requirements =
        name.contains("requirements") && is_among(&filekind::extension(name), "txt in");
    let rows = |side: &Side| -> Vec<usize> {
        let line = |row: &usize| side.line(View::Plain, *row);
        if is_among(name, SECTIONED) {
            rows_in_dependency_sections(side)
        } else if is_among(name, LISTS) || name.ends_with(".csproj") {
            side.changed_rows()
                .filter(|row| ENTRY.is_match(line(row)))
                .collect()
        } else if is_requirements {
            side.changed_rows()
                .filter(|row| !line(row).is_empty() && !line(row).starts_with('#'))
                .collect()
        } else {
            Vec::new()
        }
    };
    // A neighbour that only gained a comma did not change.
    let entry =
        |side: &Side, row: usize| side.line(View::Plain, row).trim_end_matches(',').to_owned();
    let differing = |side: &Side, other: &Side| {
        let others: HashSet<String> = rows(other)
            .into_iter()
            .map(|row| entry(other, row))
            .collect();
        let mut rows = rows(side);
        rows.retain(|&row| !others.contains(&entry(side, row)));
        rows
    };
    let finding = |side: &Side, row, place, verb| {
        let is_script = INSTALL_SCRIPT.is_match(side.line(View::Plain, row));
        let subject = if is_script {
            "install script"
        } else {
            "dependency"
        };
        Finding::quoting(Kind::DependencyChanged, place, &format!("{subject} {verb}"))
    };
    match differing(new, old) {
        added if added.is_empty() => differing(old, new)
            .into_iter()
            .map(|row| finding(old, row, Place::Old(row), "removed"))
            .collect(),
        added => added
            .into_iter()
            .map(|row| finding(new, row, Place::New(row), "added or changed"))
            .collect(),
    }
}

/// Changed rows of a JSON, TOML or YAML manifest that lie under a heading about dependencies.
fn rows_in_dependency_sections(side: &Side) -> Vec<usize> {
    static TABLE: Pattern = Pattern::new(r"^\[.*\]$|^\w+:$");
    static DEPENDENCIES: Pattern = Pattern::new(
        r#"(?i)^[^=:]*(?:dependenc|\brequire|packages\]|overrides"|resolutions|\[patch|\[libraries|\[versions)"#,
    );
    let (mut in_table, mut in_list) = (false, false);
    let mut rows = Vec::new();
    for row in 0..side.rows.count() {
        let line = side.line(View::Plain, row);
        let names_dependencies = DEPENDENCIES.is_match(line);
        let is_indented = side
            .slice(View::Plain, row..row + 1)
            .starts_with([' ', '\t']);
        if TABLE.is_match(line) && !is_indented {
            in_table = names_dependencies;
        } else if line.ends_with(['{', '[']) {
            in_list |= names_dependencies;
        } else if line.starts_with(['}', ']']) {
            in_list = false;
        } else if !line.is_empty()
            && !line.starts_with('#')
            && side.replacement_within(row..row + 1).is_some()
        {
            let is_inline_list = names_dependencies && line.contains(['[', '{']);
            if in_table || in_list || is_inline_list || INSTALL_SCRIPT.is_match(line) {
                rows.push(row);
            }
        }
    }
    rows
}
