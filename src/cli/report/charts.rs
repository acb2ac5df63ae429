//! The page's SVG figures. They hold only numbers and our own words, and `style.css` colours them.

use super::sections::with_interval;
use crate::insights::Share;
use crate::insights::calibration::{Curve, Point};
use crate::insights::summary::Totals;

const DAYS: i64 = 60;

/// Room around a plot for its labels.
const LEFT: f64 = 44.0;
const RIGHT: f64 = 16.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 40.0;

/// A drawing whose points are given from 0 to 1, rightwards and upwards.
struct Plot {
    width: f64,
    height: f64,
    shapes: Vec<String>,
}

impl Plot {
    fn new(width: f64, height: f64) -> Self {
        Self {
            width,
            height,
            shapes: Vec::new(),
        }
    }

    /// With a scale of percentages at the side.
    fn of_shares() -> Self {
        let mut plot = Self::new(420.0, 280.0);
        for percent in [0, 25, 50, 75, 100] {
            plot.level(f64::from(percent) / 100.0, &format!("{percent}%"));
        }
        plot
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            LEFT + x * (self.width - LEFT - RIGHT),
            TOP + (1.0 - y) * (self.height - TOP - BOTTOM),
        )
    }

    /// `element` is `polyline` or `polygon`.
    fn shape(&mut self, element: &str, class: &str, points: &[(f64, f64)]) {
        let placed = points.iter().map(|&point| self.place(point));
        let points: Vec<String> = placed.map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        let points = points.join(" ");
        self.shapes
            .push(format!(r#"<{element} class="{class}" points="{points}"/>"#));
    }

    fn text(&mut self, at: (f64, f64), (dx, dy): (f64, f64), anchor: &str, words: &str) {
        let (x, y) = self.place(at);
        let (x, y) = (x + dx, y + dy);
        self.shapes.push(format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{words}</text>"#
        ));
    }

    fn level(&mut self, y: f64, label: &str) {
        self.shape("polyline", "grid", &[(0.0, y), (1.0, y)]);
        self.text((0.0, y), (-6.0, 4.0), "end", label);
    }

    fn tick(&mut self, x: f64, label: &str) {
        self.text((x, 0.0), (0.0, 16.0), "middle", label);
    }

    /// Each entry of `legend` is a class and its meaning.
    fn figure(mut self, title: &str, x_axis: &str, legend: &[(&str, &str)]) -> String {
        self.text((0.5, 0.0), (0.0, 34.0), "middle", x_axis);
        let keys = legend.iter();
        let keys = keys.map(|(class, name)| format!(r#" <span class="key {class}">{name}</span>"#));
        format!(
            r#"<figure><figcaption><b>{title}</b>{}</figcaption><svg role="img" aria-label="{title}" viewBox="0 0 {} {}">{}</svg></figure>"#,
            keys.collect::<String>(),
            self.width,
            self.height,
            self.shapes.join("\n"),
        )
    }
}

pub fn days(totals: &Totals) -> String {
    let days = totals.last_days(DAYS);
    let Some(most) = days.iter().map(|(_, levels)| levels.total()).max() else {
        return String::new();
    };
    let (mut plot, top) = (Plot::new(860.0, 200.0), most.next_multiple_of(2));
    for count in [0, top / 2, top] {
        plot.level(count as f64 / top as f64, &count.to_string());
    }
    let slot = 1.0 / days.len() as f64;
    for (index, (date, levels)) in days.iter().enumerate() {
        let (left, right) = ((index as f64 + 0.1) * slot, (index as f64 + 0.9) * slot);
        let mut low = 0.0;
        for (level, count) in levels.each().into_iter().filter(|&(_, count)| count > 0) {
            let high = low + count as f64 / top as f64;
            let corners = [(left, low), (left, high), (right, high), (right, low)];
            plot.shape("polygon", level.name(), &corners);
            low = high;
        }
        if (days.len() - 1 - index).is_multiple_of(7) {
            plot.tick((left + right) / 2.0, &date["YYYY-".len()..]);
        }
    }
    let legend = [("ok", "ok"), ("unsure", "unsure"), ("look", "look")];
    plot.figure("Verdicts a day", "month and day, UTC", &legend)
}

pub fn reliability(curve: &Curve) -> String {
    let mut plot = Plot::of_shares();
    for x in [0.0, 0.25, 0.5, 0.75, 1.0] {
        plot.tick(x, &x.to_string());
    }
    plot.shape("polyline", "guide", &[(0.0, 0.0), (1.0, 1.0)]);
    for bin in &curve.reliability {
        let (low, high) = bin.real.interval();
        let range = [(bin.predicted, low), (bin.predicted, high)];
        plot.shape("polyline", "precision range", &range);
        let (x, y) = plot.place((bin.predicted, bin.real.value().unwrap_or_default()));
        plot.shapes.push(format!(
            r#"<circle class="precision" cx="{x:.1}" cy="{y:.1}" r="4"><title>{} of {}: {}</title></circle>"#,
            bin.real.count,
            bin.real.of,
            with_interval(bin.real),
        ));
    }
    let legend = [("precision", "were real"), ("guide", "ideal")];
    plot.figure(
        "Reliability",
        "the judge's probability of a concern",
        &legend,
    )
}

pub fn trade_off(curve: &Curve) -> String {
    let mut plot = Plot::of_shares();
    let lowest = curve.thresholds.first().map_or(0.0, |it| it.threshold);
    let start = if lowest >= 0.5 { 0.5 } else { 0.0 };
    let across = |threshold: f64| (threshold - start) / (1.0 - start);
    for x in [0.0, 0.2, 0.4, 0.6, 0.8, 1.0] {
        plot.tick(x, &format!("{:.1}", start + x * (1.0 - start)));
    }
    let mut series = |class: &str, share: fn(&Point) -> Share| {
        let (mut line, mut lower, mut upper) = (Vec::new(), Vec::new(), Vec::new());
        for point in &curve.thresholds {
            if let Some(value) = share(point).value() {
                let (x, (low, high)) = (across(point.threshold), share(point).interval());
                line.push((x, value));
                lower.push((x, low));
                upper.push((x, high));
            }
        }
        upper.reverse();
        plot.shape(
            "polygon",
            &format!("{class} band"),
            &[lower, upper].concat(),
        );
        plot.shape("polyline", class, &line);
    };
    series("interruptions", |point| point.interruptions);
    series("misses", |point| point.misses);
    series("precision", |point| point.precision);

    let mut mark = |threshold: f64, other: f64, label: &str| {
        let x = across(threshold);
        plot.shape("polyline", "guide", &[(x, 0.0), (x, 1.0)]);
        // The two labels lean away from each other.
        let anchor = if threshold > other { "start" } else { "end" };
        plot.text((x, 1.0), (0.0, -6.0), anchor, label);
    };
    let best = curve.recommended;
    mark(curve.threshold, best.unwrap_or(curve.threshold), "now");
    if let Some(best) = best {
        mark(best, curve.threshold, "best");
    }
    let legend = ["precision", "misses", "interruptions"].map(|name| (name, name));
    plot.figure("Trade-off", curve.setting, &legend)
}
