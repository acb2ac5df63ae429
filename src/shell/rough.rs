//! A guess at the steps of a command that could not be parsed.
//!
//! It cuts at every operator and bracket, quoted or not, so it has no depth to run out of. Nobody
//! knows which quotes and escapes were meant, so the text is read twice: as if they were absent,
//! and as if each began a script.

use super::{Form, Joint, Redirect, Step, Word, is_among, wrappers};

const QUOTING: [char; 3] = ['\'', '"', '\\'];
const KEYWORDS: &str = "! { if then elif else while until do eval";

/// Of a longer text, only the two ends are read.
const MAX_BYTES: usize = 2 * super::MAX_BYTES;

pub(super) fn steps(source: &str) -> Vec<Step> {
    let source = &super::ends(source, MAX_BYTES);
    let mut steps = cut(&source.replace("\\\n", "").replace(QUOTING, ""));
    if source.contains(QUOTING) {
        steps.extend(cut(&source.replace(QUOTING, ";")));
    }
    wrappers::unwrap_all(&mut steps);
    steps
}

fn cut(text: &str) -> Vec<Step> {
    let text = text.replace("()", "\0").replace('>', " > ");
    let is_cut = |c| ";&|()`\n\0".contains(c);
    let pieces = text.split_inclusive(is_cut);
    let steps = pieces.map(|piece| {
        let mut step = step(piece.trim_end_matches(is_cut));
        if piece.ends_with('\0') {
            step.form = Form::Function(step.program().to_owned());
        } else if piece.ends_with('|') {
            step.then = Joint::Pipe;
        }
        step
    });
    steps
        .filter(|step| !step.words.is_empty() || !step.redirects.is_empty())
        .collect()
}

fn step(piece: &str) -> Step {
    let mut step = Step::default();
    let mut redirected = false;
    for word in piece.split_whitespace() {
        if word == ">" {
            redirected = true;
        } else if std::mem::take(&mut redirected) {
            step.redirects.push(Redirect {
                writes: true,
                target: Word::unquote(word),
            });
        } else if step.words.is_empty() && wrappers::is_assignment(word) {
            step.assignments.push(Word::unquote(word));
        } else if !(step.words.is_empty() && is_among(word, KEYWORDS)) {
            step.words.push(Word::unquote(word));
        }
    }
    step
}
