//! The speed requirements, each as a ratio between two things measured in the same run.
//!
//! `cargo bench --bench ratios [-- NAME...]`. `docs/internals/performance.md` gives the method.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/integration/support/fake_jev/mod.rs"]
mod fake_jev;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/integration/support/sandbox.rs"]
mod sandbox;

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/integration/support/fake_reviewer.rs"]
mod fake_reviewer;

mod hooks;
mod judge;
mod measure;
mod packages;
mod pile;
mod project;
mod replay;
mod report;
mod rules;
mod status;
mod viewer;

use std::env;
use std::process::ExitCode;

use report::Report;

type Benchmark = fn(&mut Report);

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("hook", hooks::recording),
    ("hosts", hooks::under_every_host),
    ("journal", hooks::long_journal),
    ("output", hooks::long_output),
    ("gate", hooks::skipping_gate),
    ("statusline", hooks::statusline),
    ("events", pile::events),
    ("pile", pile::edit_hook),
    ("packages", packages::stop),
    ("status", status::all),
    ("large", judge::large_repository),
    ("names", judge::names),
    ("bytes", judge::bytes_sent),
    ("reviewer", judge::reviewer_alone),
    ("scaling", judge::scaling),
    ("viewer", viewer::run),
    ("rules", rules::run),
    ("replay", replay::speed),
    ("disk", replay::disk),
];

fn main() -> ExitCode {
    measure::act_as_stopwatch_if_asked();
    // cargo passes flags of its own, such as `--bench`.
    let names: Vec<_> = env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    if cfg!(debug_assertions) && env::var_os(project::BINARY_VARIABLE).is_none() {
        eprintln!(
            "Skipped: use `cargo bench`, or name a release build in {}.",
            project::BINARY_VARIABLE
        );
        return ExitCode::SUCCESS;
    }
    let known: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!(
            "There is no benchmark {name:?}. Choose from: {}.",
            known.join(", ")
        );
        return ExitCode::from(2);
    }
    let mut report = Report::begin();
    for (name, run) in BENCHMARKS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            run(&mut report);
        }
    }
    report.finish()
}
