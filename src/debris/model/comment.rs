//! What the local model sees of a comment: its wording, its place, and how much it adds to the
//! code below it.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

use super::{Features, words};
use crate::debris::prints::is_function;
use crate::filekind;
use crate::privacy::pattern::Pattern;
use crate::syntax::{Item, Run, Source};

/// Lines below a comment in which its words are looked for.
const LINES_BELOW: usize = 8;

const PHRASES: &[(&str, &str)] = &[
    (
        "gives_reason",
        r"(?i)\b(because|since|so|otherwise|why|due to|hence|therefore|thus|as it|as they|in case|in order)\b",
    ),
    (
        "gives_purpose",
        r"(?i)\b(avoids?|prevents?|preserves?|respects?|protects?|guards?|to (ensure|keep|allow|match|make|let|force|trigger|simulate|get|reduce))\b",
    ),
    (
        "says_for",
        r"(?i)\bfor (\w+ )?(\w+ility|\w+ency|\w+icity|safety|security|performance|speed|clarity|compat|better|easier|faster)\b",
    ),
    (
        "contrasts",
        r"(?i)\b(but|instead|rather|unlike|however|though|although|even|still|yet|already|anyway|regardless|except|unless|just)\b",
    ),
    (
        "negates",
        r"(?i)\b(not|no|never|cannot|without|nothing|neither)\b|n't\b",
    ),
    (
        "hedges",
        r"(?i)\b(may|might|can|could|would|will|assumes?|likely|usually|sometimes|some)\b",
    ),
    (
        "constrains",
        r"(?i)\b(must|needs?|needed|requires?|required|only|always|depends?|relies|expects)\b",
    ),
    (
        "warns",
        r"(?i)\b(note|nb|important|warning|careful|critical|intentional(ly)?|deliberate(ly)?|on purpose|workaround|bug|race|deadlock|safe|unsafe|best.effort|fatal|ignored?)\b",
    ),
    (
        "names_a_fallback",
        r"(?i)\b(fall ?back|falls? back|legacy|backwards?|compat\w*|default|defaults)\b",
    ),
    (
        "names_a_platform",
        r"(?i)\b(windows|macos|linux|unix|ios|android|safari|firefox|chrome|posix|ci|browsers?)\b",
    ),
    (
        "compares",
        r"(?i)\b(like|same|mirrors?|matches|similar|mimics?|simulates?|simulating|see)\b",
    ),
    ("gives_example", r"(?i)\b(e\.g|i\.e|etc|such as|example)\b"),
    (
        "cites",
        r"https?://|#\d+|\b[A-Z]{2,}-\d+|\b[a-z]+-[a-z]*\d\w*\)|\b(RFC|[Ss]pec)\b|§",
    ),
    (
        "narrates_history",
        r"^(Removed|Added|Changed|Updated|Renamed|Refactored|Moved|NEW|FIXED)\b|(?i)^(\S+ ){1,4}(removed( -| for|$)|(was |been )?moved to|replaced by|no longer (needed|used))|\bnow (uses?|handled|derived|lives)\b",
    ),
    (
        "states_a_rule",
        r"(?i)\b(wins|means|treat(s|ed)?|counts? as|takes? precedence|idempotent|invariant|as.is|unchanged|untouched|left alone|stays?|remains?|keeps?)\b",
    ),
    ("orders", r"(?i)\b(before|after|first|last|until|once)\b"),
    ("has_condition", r"(?i)\b(if|when|whether)\b"),
    ("says_to", r"(?i)\w to [a-z]+ \w"),
    (
        "stands_in",
        r"(?i)\b(placeholder|for now|in a real|future|can be added|will (be )?implement)",
    ),
    ("expects", r"(?i)\bshould\b"),
    (
        "numbers_a_step",
        r"(?i)^\W*((step|phase|test|case|part) ?\d|\d+[.)]|(first|second|then|now|next|finally|also),? )",
    ),
    ("is_banner", r"[-=*#~_]{3}|──|━━|══"),
    ("has_aside", r" \([^)]*\)"),
    ("has_long_aside", r" \((\S+ ){2,}[^)]*\)"),
    ("has_dash", r"\w\W? (—|–|--?) \W?\w|\w—\w"),
    ("has_semicolon", r"; \w"),
    ("has_colon", r"\w: \S"),
    ("has_comma", r", \w"),
    ("has_sentences", r"[a-z)`]\. +[A-Z`]"),
    ("has_full_stop", r"\.$"),
    ("has_backticks", r"`"),
    ("has_quotes", r#""|(^| )'"#),
    ("has_arrow", r"->|→|=>| = | [<>+*] "),
    ("has_number", r"[ (]\d"),
    ("has_name", r"[a-z][A-Z]|\w_\w|\w\.\w|\w\(\)| --\w"),
    (
        "has_capitals",
        r"\b(NOT|NO|ONLY|ALL|BOTH|MUST|NEVER|BEFORE|AFTER|WITHOUT|SAME)\b",
    ),
    ("starts_small", r"^[a-z]"),
    (
        "states_a_fact",
        r"(?i)^(\S+ ){1,4}(is|are|has|have|was|were|does|uses|returns|means) ",
    ),
];

static PHRASE_SET: LazyLock<RegexSet> = LazyLock::new(|| {
    let mut builder = RegexSetBuilder::new(PHRASES.iter().map(|(_, pattern)| pattern));
    builder
        .unicode(false)
        .build()
        .expect("the patterns are valid")
});

/// A line of code, as opposed to prose that mentions some.
static CODE: Pattern = Pattern::new(
    r"(?x) ^(await\ )?[\w.:$>-]+!?\(.*([)({];?|,)$ | ^[\])}]+[;,]?$ | ^[\w.\[\]$]+\ [-+:]?=\ (\S+|.*[;)])$
    | ^(const|let|var|import|from|return|if|for|def|fn|func)\ .*([;{]|\):|\w\(.*\)|['\x22])(\ *//.*)?$",
);

pub(super) fn features(source: &Source<'_>, run: &Run<'_>) -> Features {
    let mut features = Features::default();
    let lines: Vec<&str> = run.lines().collect();
    // The marks of a careful explanation, such as length and punctuation, mean nothing in code.
    if 2 * lines.iter().filter(|line| CODE.is_match(line)).count() > lines.len() {
        features.flag("is_disabled_code", true);
        return features;
    }
    features.flag("comment", true);
    features.flag("in_test", filekind::is_test(source.path));
    let text = lines.join(" ");
    let words = words::split(&text);
    add_wording(&mut features, &lines, &words);
    for index in PHRASE_SET.matches(text.trim().as_bytes()).iter() {
        features.flag(PHRASES[index].0, true);
    }
    // The delimiter may be all there is of a banner: `#####`.
    features.flag(
        "is_banner",
        lines.first().is_some_and(|line| line.is_empty()) && run.comments.len() > 1,
    );
    add_restating(&mut features, source, run, &words);
    // What is said in brackets or after a dash is usually the reason, if it adds anything.
    if let Some(at) = [" (", " - ", " — ", ", ", "; "]
        .iter()
        .filter_map(|mark| text.find(mark))
        .min()
    {
        features.set(
            "length_of_aside",
            (words::split(&text[at..]).len().min(12) as f64).ln_1p(),
        );
    }
    add_place(&mut features, source, run);
    features
}

fn add_wording(features: &mut Features, lines: &[&str], words: &[String]) {
    let prose_lines = lines
        .iter()
        .filter(|line| line.contains(char::is_alphabetic))
        .count();
    features.flag("several_lines", prose_lines > 1);
    features.flag("paragraph", prose_lines > 2);
    features.flag("few_words", words.len() <= 5);
    // The other features read English, and silence must not pass for having nothing to say.
    let foreign = words.iter().filter(|word| !word.is_ascii()).count();
    features.flag("is_foreign", 3 * foreign > words.len());
    features.set("length", (words.len().clamp(2, 60) as f64 / 6.0).ln());
    let mut opening = words.iter().skip_while(|word| {
        matches!(
            word.as_str(),
            "now" | "then" | "first" | "also" | "step" | "re" | "auto"
        )
    });
    features.flag(
        "opens_with_action",
        opening.next().is_some_and(|word| words::is_action(word)),
    );
    if let Some(first) = words.first() {
        features.flag(format!("first:{first}"), true);
    }
    for word in words {
        features.flag(format!("word:{word}"), true);
    }
}

fn add_restating(features: &mut Features, source: &Source<'_>, run: &Run<'_>, words: &[String]) {
    let below = run.last().last_row() + 1;
    let code_lines = (below..below + LINES_BELOW).map(|row| source.rows.line(row));
    let lines: Vec<Vec<String>> = code_lines
        .map(|line| words::split(&line[..line.floor_char_boundary(300)]))
        .collect();
    let mut content: Vec<&String> = words
        .iter()
        .filter(|word| !words::is_filler(word))
        .collect();
    if content.first().is_some_and(|word| words::is_action(word)) && content.len() > 1 {
        content.remove(0);
    }
    let found_in = |lines: &[Vec<String>]| {
        let stems: HashSet<&str> = lines
            .iter()
            .flatten()
            .map(|word| words::stem(word))
            .collect();
        content
            .iter()
            .filter(|word| stems.contains(words::stem(word)))
            .count() as f64
    };
    let total = content.len().max(1) as f64;
    features.set("restates_next_line", found_in(&lines[..1]) / total);
    features.set("restates_code_below", found_in(&lines) / total);
    features.set("new_words", (total - found_in(&lines)).min(30.0).ln_1p());
}

fn add_place(features: &mut Features, source: &Source<'_>, run: &Run<'_>) {
    let next_line = source.rows.line(run.last().last_row() + 1).trim_start();
    let is_header = run.first().previous_code().is_none()
        && run.first().parent().is_some_and(|p| p.parent().is_none());
    features.flag("heads_file", is_header);
    features.flag("in_function", run.first().ancestors().any(is_function));
    features.flag("in_markup", run.first().kind() == "jsx_expression");
    features.flag("above_blank", next_line.is_empty());
    features.flag("ends_block", run.last().next_code().is_none());
    features.flag(
        "above_assertion",
        ["assert", "expect", "require.", "self.assert"]
            .iter()
            .any(|start| next_line.starts_with(start)),
    );
    let next_words = words::split(&next_line[..next_line.floor_char_boundary(300)]);
    let mentions = |names: &[&str]| next_words.iter().any(|word| names.contains(&word.as_str()));
    features.flag("above_delay", mentions(&["sleep", "timeout", "delay"]));
    features.flag(
        "above_exit",
        ["return", "continue", "break"]
            .iter()
            .any(|start| next_line.starts_with(start)),
    );
    let Some(subject) = run.subject(source) else {
        return;
    };
    let kind = subject.kind();
    let defines = |item: Item<'_>| {
        is_function(item)
            || ["class", "struct", "interface", "enum", "type_alias"]
                .iter()
                .any(|part| item.kind().contains(part))
    };
    features.flag(
        "above_definition",
        defines(subject)
            || matches!(
                kind,
                "export_statement" | "decorated_definition" | "attribute_item"
            ),
    );
    features.flag(
        "above_member",
        ["field", "property", "pair", "keyed", "keyword_argument"]
            .iter()
            .any(|part| kind.contains(part)),
    );
    features.flag("above_branch", next_line.starts_with("if"));
    features.flag(
        "above_loop",
        next_line.starts_with("for") || next_line.starts_with("while"),
    );
}
