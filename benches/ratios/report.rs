//! Prints each ratio beside its bound, as a Markdown table, and remembers any miss.

use std::process::ExitCode;

use crate::measure::Sample;

/// What a row must stay within.
#[derive(Clone, Copy)]
pub struct Bound {
    pub ratio: f64,
    pub mib: Option<f64>,
}

impl Bound {
    pub const fn ratio(ratio: f64) -> Self {
        Self { ratio, mib: None }
    }

    pub const fn and_mib(self, mib: f64) -> Self {
        Self {
            mib: Some(mib),
            ..self
        }
    }
}

pub struct Report {
    misses: usize,
}

impl Report {
    pub fn begin() -> Self {
        println!(
            "| Measure | Ratio | Peak MiB | Required | Holds | Sides |\n|---|---|---|---|---|---|"
        );
        Self { misses: 0 }
    }

    /// A row for the wall time of `ours` against that of `yardstick`.
    pub fn time(&mut self, measure: &str, ours: Sample, yardstick: Sample, bound: Bound) {
        let sides = [ours, yardstick].map(|side| side.wall.as_secs_f64() * 1000.0);
        self.row(measure, sides, "ms", ours.peak_mib, bound);
    }

    /// A row for any two amounts of `unit`.
    pub fn row(
        &mut self,
        measure: &str,
        [ours, yardstick]: [f64; 2],
        unit: &str,
        peak_mib: f64,
        bound: Bound,
    ) {
        let ratio = ours / yardstick;
        let holds = ratio <= bound.ratio && bound.mib.is_none_or(|mib| peak_mib <= mib);
        self.misses += usize::from(!holds);
        let memory = bound
            .mib
            .map_or(String::new(), |mib| format!(", {mib} MiB"));
        println!(
            "| {measure} | {ratio:.2}× | {peak_mib:.1} | {}×{memory} | {} | {ours:.1} / {yardstick:.1} {unit} |",
            bound.ratio,
            if holds { "yes" } else { "NO" },
        );
    }

    pub fn finish(self) -> ExitCode {
        if self.misses == 0 {
            return ExitCode::SUCCESS;
        }
        eprintln!("Requirements missed: {}.", self.misses);
        ExitCode::FAILURE
    }
}
