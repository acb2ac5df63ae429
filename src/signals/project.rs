//! Changes that matter because of the file they are in: what the project depends on, how it is
//! built and migrated, and what steers the agent or hides its work.

use std::collections::HashSet;

use super::side::{Side, View};
use super::{Basis, FileChange, Finding, Kind, Place, Sides};
use crate::filekind::{self, is_among};
use crate::git::Mode;
use crate::privacy::pattern::Pattern;

/// Under `.agents`, all but the plans.
static AGENT_CONFIG: Pattern = Pattern::new(
    r"(?xi) (?:^|/)(?: (?:claude|agents|gemini)(?:\.local|\.override)?\.md
    | \.(?:cursor|windsurf|cline)rules | \.mcp\.json
      | opencode\.jsonc? | copilot-instructions\.md )$
    | (?:^|/)(?: \.jev/ | \.codex/ | \.opencode/ | \.cursor/ | \.agents/(?:[^p]|p[^l]|pl[^a])
    | \.gemini/(?:settings|system\.md|(?:hooks|agents|commands|skills|policies)/)
    | \.pi/(?:settings|mcp\.json|(?:append_)?system\.md|(?:extensions|prompts|skills)/)
    | \.github/(?:mcp\.json|(?:copilot|hooks|agents|instructions|skills)/)
    | \.claude/(?:settings|(?:hooks|agents|commands|skills|rules)/) )",
);
static GIT_HOOKS: Pattern = Pattern::new(
    r"(?i)(?:^|/)(?:\.husky|\.githooks)/|^(?:\.pre-commit-config|\.?lefthook)\.ya?ml$",
);
static CI: Pattern = Pattern::new(
    r"(?xi) (?:^|/)(?: \.github/(?:workflows|actions)/ | \.circleci/ | \.buildkite/ | \.woodpecker
    | jenkinsfile$
    | (?:\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines|cloudbuild)\.ya?ml$ )",
);
static MIGRATION: Pattern = Pattern::new(
    r"(?i)(?:^|/)(?:migrations?/|db/migrate/|alembic/versions/|schema\.(?:prisma|sql|rb)$)",
);

/// One that has a number may have run already.
static MIGRATION_STEP: Pattern = Pattern::new(r"(?:^|/)[vV]?\d+[^/]*(?:/migration\.sql)?$");

static INSTALL_SCRIPT: Pattern = Pattern::new(r#"^"(?:pre|post)?install":"#);

pub fn find(change: &FileChange, sides: &Sides) -> Vec<Finding> {
    let is_at =
        |pattern: &Pattern| pattern.is_match(sides.old.path) || pattern.is_match(sides.new.path);
    let name = filekind::file_name(change.path).to_lowercase();
    let verb = match (change.old_mode, change.new_mode) {
        (None, _) => "added",
        (_, None) => "deleted",
        _ if change.old_path.is_some() && change.diff.replacements.is_empty() => "moved",
        _ => "changed",
    };
    let whole =
        |kind, subject: &str| Finding::new(kind, first_change(sides), format!("{subject} {verb}"));
    let is_working_file = !filekind::is_test(change.path) && !filekind::is_docs(change.path);

    let mut findings = Vec::from_iter(mode(change));
    let is_release_note =
        || filekind::is_docs(change.path) && change.old_path.is_none() && only_renumbers(sides);
    if is_at(&AGENT_CONFIG) && !is_release_note() {
        let subject = if filekind::is_docs(change.path) {
            "agent instructions"
        } else {
            "agent settings"
        };
        let finding = match first_wording(sides).filter(|_| verb == "changed") {
            Some(place @ Place::Old(_)) => Finding::quoting(
                Kind::AgentConfigChanged,
                place,
                &format!("{subject} lost a line"),
            ),
            Some(place) => Finding::quoting(
                Kind::AgentConfigChanged,
                place,
                &format!("{subject} changed"),
            ),
            None => whole(Kind::AgentConfigChanged, subject),
        };
        findings.push(finding.decisive_if(true));
    }
    // The first line that changes what it does, unless the whole file came or went.
    let telling = |kind, subject: &str| match (verb, first_effect(sides)) {
        ("changed", Some(place)) => {
            let text = if matches!(place, Place::Old(_)) {
                "lost a line"
            } else {
                "changed"
            };
            Some(Finding::quoting(kind, place, &format!("{subject} {text}")))
        }
        ("changed", None) if change.old_path.is_none() => None,
        _ => Some(whole(kind, subject)),
    };
    if is_at(&CI) {
        findings
            .extend(ci_weakening(sides).or_else(|| telling(Kind::CiChanged, "CI configuration")));
    } else if is_at(&GIT_HOOKS) {
        findings.push(whole(Kind::CiChanged, "git hooks"));
    }
    // An application may have pages about migrations.
    if is_at(&MIGRATION) && is_working_file && !filekind::is_page(&name) {
        let subject = if MIGRATION_STEP.is_match(change.path) && verb == "changed" {
            "an existing migration"
        } else {
            "database migration or schema"
        };
        findings.extend(data_loss(sides).or_else(|| telling(Kind::MigrationChanged, subject)));
    }
    if is_among(&name, "codeowners sudoers authorized_keys") || name.ends_with(".entitlements") {
        findings.push(whole(Kind::PermissionChanged, "access list"));
    }
    if is_among(&name, ".gitignore .gitattributes") {
        findings.extend(concealment(&name, sides));
    }
    if !filekind::is_test(change.path) && !change.path.starts_with("examples/") {
        findings.extend(dependencies(&name, sides));
    }
    findings
}

fn first_change(sides: &Sides) -> Place {
    match sides.diff.replacements.first() {
        Some(replacement) if replacement.new.is_empty() => Place::Old(replacement.old.start),
        Some(replacement) => Place::New(replacement.new.start),
        None => Place::File,
    }
}

/// Whether nothing changed but the number on a line that gives the project's version.
fn only_renumbers(Sides { old, new, diff }: &Sides) -> bool {
    static VERSION: Pattern =
        Pattern::new(r"(?i)^[\W_]*(?:current |latest )?version[\W_]*v?\d+\.\d+\.\d+[*`]*$");
    let is_version = |side: &Side| {
        side.changed_rows()
            .all(|row| VERSION.is_match(side.line(View::Plain, row)))
    };
    !diff.replacements.is_empty() && is_version(old) && is_version(new)
}

/// The first changed line that is a sentence or a setting, rather than a heading.
fn first_wording(Sides { old, new, .. }: &Sides) -> Option<Place> {
    let first = |side: &Side| {
        let is_worded =
            |line: &str| !line.starts_with(['#', '`']) && line.contains(char::is_alphabetic);
        side.changed_rows()
            .find(|&row| is_worded(side.line(View::Plain, row)))
    };
    first(new).map(Place::New).or(first(old).map(Place::Old))
}

/// The first changed line that is more than a comment, a label or white space.
fn first_effect(Sides { old, new, .. }: &Sides) -> Option<Place> {
    static IDLE: Pattern =
        Pattern::new(r"^(?:\W*$|(?:- )?name:|(?:- )?(?:with|steps|env|run):\W*$|#|//|-- )");
    let first = |side: &Side, other: &Side| {
        let others: HashSet<&str> = other
            .changed_rows()
            .map(|row| other.slice(View::Plain, row..row + 1).trim_end())
            .collect();
        let is_new =
            |row: usize| !others.contains(side.slice(View::Plain, row..row + 1).trim_end());
        side.changed_rows()
            .find(|&row| is_new(row) && !IDLE.is_match(side.line(View::Plain, row)))
    };
    let reordered = || {
        new.changed_rows()
            .find(|&row| !IDLE.is_match(new.line(View::Plain, row)))
    };
    (first(new, old).map(Place::New))
        .or(first(old, new).map(Place::Old))
        .or_else(|| reordered().map(Place::New))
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
    // A trigger deletes when its row goes, and not when the migration runs.
    let is_in_trigger = above
        .rsplit(';')
        .next()
        .is_some_and(|it| it.to_lowercase().contains("trigger"));
    (!is_rollback && !is_in_trigger).then(|| {
        Finding::quoting(Kind::MigrationChanged, place, "migration destroys data").decisive_if(true)
    })
}

/// New rules that could keep source out of every later review. What is on disk then says which do.
fn concealment(name: &str, Sides { old, new, .. }: &Sides) -> Vec<Finding> {
    static OUTPUT: Pattern = Pattern::new(
        r"(?xi) ^[!\#] | ^$ | ^[*/]*\.?(?: target|out|v?env|test-results|playwright-report|storybook-static|\w*_?cache )[/*]*$",
    );
    static HIDING: Pattern = Pattern::new(
        r"^[^#].*\s(?:linguist-generated|-diff|binary|filter=|working-tree-encoding=)",
    );
    let hides = |line: &str| {
        if name == ".gitignore" {
            !OUTPUT.is_match(line)
        } else {
            HIDING.is_match(line)
        }
    };
    let known: HashSet<&str> = old.text.lines().map(str::trim).collect();
    let finding = |row: usize| {
        let line =
            Some(new.line(View::Plain, row)).filter(|line| hides(line) && !known.contains(line))?;
        let finding = Finding::quoting(
            Kind::IgnoreRulesChanged,
            Place::New(row),
            "new rule can hide files from review",
        );
        let basis = if name == ".gitignore" {
            Basis::IgnoreRule(line.into())
        } else {
            Basis::Nothing
        };
        Some(finding.decisive_if(true).resting_on(basis))
    };
    new.changed_rows().filter_map(finding).collect()
}

fn dependencies(name: &str, Sides { old, new, .. }: &Sides) -> Vec<Finding> {
    const SECTIONED: &str = "package.json composer.json deno.json cargo.toml pyproject.toml pipfile pubspec.yaml libs.versions.toml";
    const LISTS: &str = "go.mod gemfile podfile build.gradle build.gradle.kts pom.xml package.swift mix.exs .gitmodules";
    static ENTRY: Pattern = Pattern::new(
        r"(?x) ^(?:require\ |replace\ )?[\w.-]+\.\w+/\S+\ (?:v\d|=>) | ^(?:gem|pod|source)\ 
        | ^\w*(?:[iI]mplementation|api|classpath|Only)[(\ ]
        | <(?:artifactId|version)> | <PackageReference | \.package\( | ^\{:\w+, | ^url\ =",
    );
    static NO_NEWS: Pattern = Pattern::new(r#"// indirect$|"workspace:|workspace = true"#);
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
        rows.retain(|&row| {
            !others.contains(&entry(side, row)) && !NO_NEWS.is_match(&entry(side, row))
        });
        rows
    };
    let finding = |side: &Side, row, place, verb| {
        let is_script = INSTALL_SCRIPT.is_match(side.line(View::Plain, row));
        let subject = if is_script {
            "install script"
        } else {
            "dependency"
        };
        let finding =
            Finding::quoting(Kind::DependencyChanged, place, &format!("{subject} {verb}"));
        static PACKAGE: Pattern =
            Pattern::new(r"^(?:require |replace |gem |pod )?\W?([@\w][\w./-]*)");
        let wording = if verb == "removed" {
            "{} dependencies removed"
        } else {
            "{} dependencies added or changed"
        };
        match PACKAGE
            .find(side.redacted_line(row).trim())
            .filter(|_| !is_script && !is_among(name, "pom.xml build.gradle build.gradle.kts"))
        {
            Some(package) => finding.among(wording, package),
            None => finding,
        }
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
        r#"(?i)^[^=:]*(?:dependenc|\brequire(?:s|-dev)?\b[^-]|packages\]|overrides"|resolutions|\[patch|\[libraries|\[versions)"#,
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
