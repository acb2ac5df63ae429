//! Words by which a comment speaks to a tool or a lawyer, and not to the next developer.
//!
//! No list can name every tool, so directives are also known by their form. Taking prose for a
//! directive costs little: the comment is kept, and its deletion is judged.

use crate::privacy::pattern::Pattern;

/// A linter is told to overlook something. The program builds and runs the same without it.
static SUPPRESSION: Pattern = Pattern::new(
    r"(?x) ^(
            (eslint|oxlint|stylelint)-disable | biome-ignore | deno-lint-ignore | tslint:disable
          | noqa | nosec | nolint | NOLINT(NEXTLINE)? | NOSONAR | nosemgrep | noinspection
          | pylint:\ *disable | rubocop:\ *(disable|todo) | swiftlint:disable | shellcheck\ disable
          | phpcs:(ignore|disable) | luacheck:\ *ignore | lint:ignore | cppcheck-suppress
        )\b",
);

static DIRECTIVE: Pattern = Pattern::new(
    r"(?x)
        # Sigils: @ts-ignore, +build, <reference>, %%, $FlowFixMe, ~ ERROR, ^?, [START x], :nodoc:.
          ^( [@+$!\#:][A-Za-z_/\[!] | <[A-Za-z/] | %% | ~ | \^ | \[(START|END|\[) | \{\{\{ | \}\}\} | >>>\ \w+\ *\( | =\ *require )
        # name: value, name=value and name-with-dashes, as tools spell their settings.
        | ^[a-z][\w.-]*:
        | ^[a-z][\w.-]*=[^=\ ]
        | ^[a-z][a-z0-9]*([-_][a-z0-9]+)+ (\ *$|\ +[\w./@-]+(,\ *[\w./@-]+)*\ *$)
        | ^[a-z][\w-]*\ (ignore|disable|enable|off|on|once)(\ (next|start|stop|end|file|if|else|once|all)\b|\ *$)
        | ^[A-Z][A-Z0-9]*([-_][A-Z0-9]+)+(:|\ *$)
        # Tools by name.
        | ^( eslint | jshint | jslint | globals?\ [\w$]+(,|:|\ *$) | exported\ \w+\ *$ | prettier- | biome- | deno- | oxlint
           | istanbul | [cv]8\ | webpack[A-Z] | clang-format | IWYU | NOLINT | LCOV_ | GCOV | shellcheck
           | ReSharper | CHECKSTYLE | NOPMD | ktlint | pragma | (end)?region\b | (export|extern)\ \w+\ *$
           | line\ \S+:\d | sys(nb)?\s+\w+\( | want\ [\x22`] | cgo | SBATCH | PBS\  | BSUB | compdef | autoload
           | (RUN|CHECK|REQUIRES|XFAIL|UNSUPPORTED|ERROR|MARK|SAFETY|Safety|Output|Unordered\ output|Deprecated|TRANSLATORS|Translators)(:|\ *$)
           | In\[ | COMMAND\ - | MAGIC\  | Databricks | (BEGIN|END)\ [A-Z] | (GraphQL|HTML|SQL|CSS|html|sql|css|glsl)\ *$
           | Plugin\ Name: | Template\ Name: | ANCHOR | (tag|end):: )
        | -\*- | \bvim?:\ | coding[:=] | source(Mapping)?URL | __PURE__ | __NO_SIDE_EFFECTS__ | --8<--
        | \b(noqa|nosec|nolint|NOSONAR)\b | \B@[a-z]+-[a-z] | \B@(jsx|flow|generated|preserve|license|type)
        | (?i: \bfalls?[\ -]?thr(ough|u)\W*$ | ^falls?[\ -]?thr(ough|u) | ^no\ (default|break)\W*$ | ^notreached
             | do\ not\ (edit|modify|remove|delete) | auto-?generated\ (file|code|by) | code\ generated | keep[-\ ]sorted )",
);

static LICENCE: Pattern = Pattern::new(
    r"(?xi) copyright | \(c\)\ *\d | SPDX- | \blicen[sc](e|ed|es|ing)\b | all\ rights\ reserved
        | permission\ is\ hereby | without\ (any\ )?warrant | public\ domain | redistribution",
);

static TODO: Pattern = Pattern::new(r"\b(TODO|FIXME|XXX|HACK)\b|^(?i:todo|fixme)\b");

// Each takes one line of a comment, without its delimiters.

pub(super) fn is_suppression(line: &str) -> bool {
    SUPPRESSION.is_match(line)
}

pub(super) fn is_directive(line: &str) -> bool {
    let is_label = [
        "todo:", "fixme:", "note:", "debug:", "http:", "https:", "e.g.:",
    ]
    .iter()
    .any(|label| line.starts_with(label));
    !is_label && DIRECTIVE.is_match(line)
}

pub(super) fn is_licence(line: &str) -> bool {
    line.contains('©') || LICENCE.is_match(line)
}

pub(super) fn is_todo(line: &str) -> bool {
    TODO.is_match(line)
}
