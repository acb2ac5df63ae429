//! A proportion, with the range in which the true one probably lies.

use serde::Serialize;
use serde::ser::SerializeStruct;

/// Standard deviations that hold 95% of a normal distribution.
const Z_95: f64 = 1.96;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    pub count: usize,
    pub of: usize,
}

impl Share {
    pub fn value(self) -> Option<f64> {
        (self.of > 0).then(|| self.count as f64 / self.of as f64)
    }

    /// The 95% interval.
    pub fn interval(self) -> (f64, f64) {
        self.interval_at(Z_95)
    }

    /// Wilson's score interval, which stays honest for few trials and for shares near 0 or 1.
    pub fn interval_at(self, z: f64) -> (f64, f64) {
        let Some(p) = self.value() else {
            return (0.0, 1.0);
        };
        let n = self.of as f64;
        let centre = p + z * z / (2.0 * n);
        let reach = z * (p * (1.0 - p) / n + z * z / (4.0 * n * n)).sqrt();
        let bound = |edge: f64| (edge / (1.0 + z * z / n)).clamp(0.0, 1.0);
        (bound(centre - reach), bound(centre + reach))
    }
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(trials: I) -> Self {
        trials.into_iter().fold(Self::default(), |share, hit| Self {
            count: share.count + usize::from(hit),
            of: share.of + 1,
        })
    }
}

impl Serialize for Share {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let round = |p: f64| (p * 1e4).round() / 1e4;
        let (low, high) = self.interval();
        let mut fields = serializer.serialize_struct("Share", 5)?;
        fields.serialize_field("count", &self.count)?;
        fields.serialize_field("of", &self.of)?;
        fields.serialize_field("share", &self.value().map(round))?;
        fields.serialize_field("low", &round(low))?;
        fields.serialize_field("high", &round(high))?;
        fields.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_failure_in_ten_still_allows_more_than_a_quarter() {
        let percent = |count, of| {
            let (low, high) = Share { count, of }.interval();
            ((low * 100.0).round(), (high * 100.0).round())
        };
        assert_eq!(percent(0, 10), (0.0, 28.0));
        assert_eq!(percent(50, 100), (40.0, 60.0));
        assert_eq!(percent(0, 0), (0.0, 100.0));
    }
}
