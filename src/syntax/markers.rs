//! Words by which a comment speaks to a tool or a lawyer, and not to the next developer.
//!
//! No list can name every tool, so directives are also known by their form. Taking prose for a
//! directive costs little: the comment is kept, and its deletion is judged.

use super::{Idioms, Topic};
use crate::privacy::pattern::Pattern;

/// A linter is told to overlook something. The program builds and runs the same without it.
static SUPPRESSION: Idioms = Idioms::new(
    r"^(?:NOSONAR|nosemgrep|{}|{})\b",
    &[Topic::Suppression, Topic::MinorSuppression],
);

static DIRECTIVE: Idioms = Idioms::new(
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
        | ^( {} | pragma | (end)?region\b
           | (RUN|CHECK|REQUIRES|XFAIL|UNSUPPORTED|ERROR|MARK|SAFETY|Safety|Output|Unordered\ output|Deprecated|TRANSLATORS|Translators)(:|\ *$)
           | (BEGIN|END)\ [A-Z] | (GraphQL|HTML|SQL|CSS|html|sql|css|glsl)\ *$
           | ANCHOR | (tag|end):: )
        | -\*- | \bvim?:\ | coding[:=] | source(Mapping)?URL | __PURE__ | __NO_SIDE_EFFECTS__ | --8<--
        | \b(noqa|nosec|nolint|NOSONAR)\b | \B@[a-z]+-[a-z] | \B@(jsx|flow|generated|preserve|license|type)
        | (?i: \bfalls?[\ -]?thr(ough|u)\W*$ | ^falls?[\ -]?thr(ough|u) | ^no\ (default|break)\W*$ | ^notreached
             | do\ not\ (edit|modify|remove|delete) | auto-?generated\ (file|code|by) | code\ generated | keep[-\ ]sorted )",
    &[Topic::Directive],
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
