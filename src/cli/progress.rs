//! A spinner on the terminal for runs that take a while.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::ask::Progress;

/// A quick run shows nothing.
const QUIET_FOR: Duration = Duration::from_millis(300);

/// Runs `work`, showing its progress on standard error if that is a terminal.
pub fn with_progress<T>(work: impl FnOnce(Progress<'_>) -> T) -> T {
    with_progress_above(|progress, _| work(progress))
}

/// The same, where `work` may also print lines that stay above the spinner.
pub fn with_progress_above<T>(work: impl FnOnce(Progress<'_>, &dyn Fn(&str)) -> T) -> T {
    let line = |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = match state.len().filter(|&total| total > 1) {
            Some(total) => write!(out, "{}/{total}", state.pos()),
            None => Ok(()),
        };
    };
    let style = ProgressStyle::with_template("{spinner} {msg} {steps}")
        .expect("the template is valid")
        .with_key("steps", line);
    let bar = ProgressBar::hidden()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    std::thread::scope(|scope| {
        let (done, is_done) = std::sync::mpsc::channel::<()>();
        let shown = &bar;
        scope.spawn(move || {
            if is_done.recv_timeout(QUIET_FOR) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                shown.set_draw_target(indicatif::ProgressDrawTarget::stderr());
                shown.enable_steady_tick(Duration::from_millis(100));
            }
        });
        let result = work(
            &|doing, step, steps| {
                bar.set_message(doing.to_owned());
                bar.set_length(steps as u64);
                bar.set_position(step as u64);
            },
            &|line| bar.suspend(|| anstream::eprintln!("{line}")),
        );
        drop(done);
        result
    })
}
