//! The programs that are known to be harmless, and the forms in which they are.

use super::sed;
use crate::ledger::verification::{self, kinds};
use crate::shell::arguments::{Args, name};
use crate::shell::{Step, Word, is_among};

/// What a program does, leaving aside its redirections and which files it is pointed at.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Effect<'a> {
    Reads,
    /// Runs the project's own tests, build or linters.
    Checks,
    /// Changes these files, as a file tool could.
    Edits(Vec<&'a Word>),
    Unknown,
}

/// No argument makes these write a file or run a program.
const READERS: &str = "ls cat head tail wc grep egrep fgrep diff cmp comm stat du df echo pwd cd \
                       which type whoami id uname nproc uptime free basename dirname realpath \
                       readlink cut tr paste nl tac rev fold column seq expr true false : sleep \
                       od hexdump strings md5sum sha1sum sha256sum shasum cksum pgrep lsof";
/// Options that make an otherwise harmless tool write where it is told, or run what it is told.
const ACTIVE_OPTIONS: &str = "--pager --pre --hostname-bin --exec -exec -toolexec -vettool \
                              --exec-batch --output --output-file --outFile --outputFile \
                              --ext-diff --open-files-in-pager --upload-pack --config \
                              --compress-program --eval --script-shell --node-options --require \
                              --import --loader --basetemp --init-script --toolexec --vettool";
const FIXING_OPTIONS: &str = "--fix --fix-only --write --apply --apply-unsafe --autocorrect \
                              --autocorrect-all --auto-correct --add-noqa --update-snapshots \
                              --updateSnapshot --snapshot-update --install-types";
const VERSIONED: &str = "node npm pnpm yarn bun deno python python3 pip pip3 uv cargo rustc \
                         rustup go java javac ruby php git docker gcc clang make cmake tsc pytest";

pub(super) fn effect(step: &Step) -> Effect<'_> {
    let args = step.args();
    let (program, args) = (step.program(), Args(&args));
    let files = || step.arguments().iter().filter(|w| !w.text.starts_with('-'));
    match program {
        "sed" => sed::effect(step.arguments()),
        "tee" if args.has_only("-a --append") => Effect::Edits(files().collect()),
        "mkdir" | "touch" if args.has_only("-p --parents") => Effect::Edits(files().collect()),
        _ if is_among(program, READERS) => Effect::Reads,
        _ if args.has(ACTIVE_OPTIONS) => Effect::Unknown,
        _ if only_reads(program, args) => Effect::Reads,
        _ if only_checks(step, args) => Effect::Checks,
        _ => Effect::Unknown,
    }
}

fn only_reads(program: &str, args: Args) -> bool {
    if matches!(args.0, ["--version" | "--help"]) && is_among(program, VERSIONED) {
        return true;
    }
    let (subcommand, rest) = args.subcommand("");
    let is_first = args.0.first() == Some(&subcommand);
    let listing = |verbs| is_first && is_among(subcommand, verbs);
    match program {
        "rg" => true,
        "find" => !args.has("-delete -execdir -ok -okdir -fprint -fprint0 -fprintf -fls"),
        "fd" => !args.has_short("xX"),
        "sort" => !args.has_short("o") && !args.has_abbreviated("--output --compress-program"),
        "tree" => !args.has_short("oR"),
        "file" => !args.has_short("C") && !args.has_abbreviated("--compile"),
        // A second operand is an output file, and `-` is an operand too.
        "uniq" | "xxd" => args.operands().count() <= 1 && !args.has("- --"),
        "jq" => !args.0.iter().any(|a| a.contains("$ENV") || mentions_env(a)),
        "awk" => args.0.iter().all(|arg| is_plain_awk(arg)),
        // `-v` names a variable, and bash runs a command found in its subscript.
        "printf" | "test" => !args.has_short("vR"),
        "date" => args.has_only("-u -I -R") && args.operands().all(|a| a.starts_with('+')),
        "hostname" => args.0.is_empty(),
        // The BSD option `e` prints every process's environment.
        "ps" => !args.has_short("E") && !args.0.first().is_some_and(|a| is_bsd_option_e(a)),
        "command" => args.has("-v -V"),
        "set" => !args.0.is_empty() && args.0.iter().all(|arg| is_safe_shell_option(arg)),
        "export" => !args.0.is_empty() && args.0.iter().all(|arg| is_cosmetic(arg)),
        "git" => git_only_reads(args),
        "gh" => {
            listing("pr issue run repo release workflow")
                && is_among(
                    rest.0.first().unwrap_or(&""),
                    "list view diff status checks",
                )
        }
        "docker" | "podman" => {
            listing("ps images logs version info")
                || (listing("compose image container volume network")
                    && is_among(rest.0.first().unwrap_or(&""), "ps ls logs"))
        }
        "kubectl" => {
            let names_secret = |arg: &&str| arg.to_lowercase().contains("secret");
            listing("get describe logs top version explain")
                && !args.0.iter().any(names_secret)
                && !args.has("--raw --kubeconfig --server -s -f --filename -k")
        }
        "npm" | "pnpm" | "yarn" => listing("ls list outdated why view info explain"),
        "pip" | "pip3" => listing("list show freeze check") && args.has_only("--outdated --format"),
        "cargo" => listing("tree metadata"),
        "go" => listing("version list doc"),
        "jev-lens" => listing("show log why report doctor"),
        _ => false,
    }
}

fn mentions_env(filter: &str) -> bool {
    let mut words = filter.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '_');
    words.any(|word| word == "env" || word.starts_with("env."))
}

/// Has no way to write, start a program or read the environment.
fn is_plain_awk(program: &str) -> bool {
    let ways_out = ["system", "getline", "ENVIRON", "ARG", "|", "@", "\\\n"];
    // After `print`, a `>` may be a redirection; before it, it can only compare.
    let printed = program.split_once("print").map_or("", |(_, rest)| rest);
    let is_other_option = program.starts_with('-') && !program.starts_with("-F");
    !is_other_option && !ways_out.iter().any(|way| program.contains(way)) && !printed.contains('>')
}

fn is_bsd_option_e(arg: &str) -> bool {
    !arg.starts_with('-') && arg.contains('e')
}

fn is_safe_shell_option(arg: &str) -> bool {
    let letters = arg.strip_prefix(['-', '+']);
    arg == "pipefail" || letters.is_some_and(|run| run.chars().all(|c| "euxo".contains(c)))
}

/// Whether an assignment changes only how a program talks, and not what it runs.
pub(super) fn is_cosmetic(assignment: &str) -> bool {
    is_among(
        name(assignment),
        "CI NODE_ENV TZ LANG LC_ALL TERM COLUMNS NO_COLOR FORCE_COLOR CLICOLOR DEBUG RUST_LOG \
         RUST_BACKTRACE CARGO_TERM_COLOR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE CGO_ENABLED",
    ) || is_among(
        assignment,
        "PAGER=cat GIT_PAGER=cat RAILS_ENV=test MIX_ENV=test",
    )
}

fn git_only_reads(args: Args) -> bool {
    let (subcommand, rest) = args.git_subcommand();
    let global = Args(&args.0[..args.0.len() - rest.0.len()]);
    if !global.has_only("-C --no-pager -P --no-optional-locks")
        || rest.has_abbreviated("--output --ext-diff --open-files-in-pager")
    {
        return false;
    }
    let first = rest.operands().next();
    match subcommand {
        "grep" => !rest.has_short("O") && !rest.has_abbreviated("--no-index"),
        "branch" | "tag" => {
            let filters = "--list -l --contains --merged --no-merged --points-at";
            let shapes = "-a -r -v -vv -av -avv -n --all --remotes --show-current --sort --format";
            rest.has_only(&format!("{filters} {shapes}")) && (first.is_none() || rest.has(filters))
        }
        "remote" => first.is_none_or(|verb| is_among(verb, "show get-url")),
        "stash" | "worktree" => rest
            .0
            .first()
            .is_some_and(|verb| is_among(verb, "list show")),
        "submodule" => rest.0.first() == Some(&"status"),
        "reflog" => !rest.has("expire delete drop write"),
        "config" => {
            let is_plain = |key: &str| key.starts_with("user.") || key.starts_with("core.");
            matches!(rest.0, [key] | ["--get" | "get", key] if is_plain(key))
        }
        _ => is_among(
            subcommand,
            "status diff log show blame shortlog describe rev-parse rev-list ls-files ls-tree \
             cat-file merge-base name-rev show-ref for-each-ref check-ignore diff-tree cherry \
             count-objects range-diff",
        ),
    }
}

fn only_checks(step: &Step, args: Args) -> bool {
    let (tool, tool_args) = verification::tool(step.program(), args);
    let is_script = tool.contains('.') && !is_among(tool, "py.test manage.py");
    // One task that is not a check, or a variable such as `CC=…`, makes it any command at all.
    let has_other_task = verification::tasks(tool, tool_args).is_some_and(|tasks| {
        tasks.contains(&None)
            || tool_args.operands().any(|arg| arg.contains('='))
            || tool_args.has("install clean")
            || tool_args.has_short("fE")
    });
    let fixes = args.has(FIXING_OPTIONS)
        || args
            .operands()
            .any(|arg| arg.ends_with(":fix") || arg.ends_with("-fix"))
        || (is_among(tool, "rubocop standardrb") && args.has_short("aA"))
        || (is_among(tool, "jest vitest npm pnpm yarn") && args.has("-u"));
    let runs_text = is_among(tool, "node tsx") && args.has("-e -p -r --print");
    let runs_more = tool == "cmake" && args.has("--target -t");
    let does_more = is_script || has_other_task || fixes || runs_text || runs_more;
    !does_more && !kinds(step).is_empty()
}
