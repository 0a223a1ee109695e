//! Estimates with 95% confidence intervals.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The quantile that leaves 2.5% on each side.
const UPPER: f64 = 0.975;

/// An estimate with its 95% confidence interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// The mean of independent samples, with Student's interval. It takes at least two.
    pub(crate) fn mean(samples: &[f64]) -> Option<Self> {
        let count = samples.len() as f64;
        let quantile = StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(UPPER);
        let value = samples.iter().sum::<f64>() / count + 0.0;
        let variance = samples.iter().map(|sample| (sample - value).powi(2)).sum::<f64>() / (count - 1.0);
        let margin = quantile * (variance / count).sqrt();
        Some(Self { value, low: value - margin, high: value + margin })
    }

    /// The share of successes, with Wilson's interval. It takes at least one trial.
    pub(crate) fn share(successes: f64, trials: f64) -> Option<Self> {
        let (value, squared) = (successes / trials, Normal::standard().inverse_cdf(UPPER).powi(2));
        let margin = (squared * (trials * value * (1.0 - value) + squared / 4.0)).sqrt();
        let [low, high] =
            [-margin, margin].map(|margin| (successes + squared / 2.0 + margin) / (trials + squared));
        (trials > 0.0).then(|| Self { value, low: low.clamp(0.0, value), high: high.clamp(value, 1.0) })
    }

    /// Whether the interval lies wholly on one side of 0.
    pub fn excludes_zero(&self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }

    /// As in `+0.52 (+0.31 to +0.73)`.
    pub(crate) fn signed(&self) -> String {
        let digits = if self.value.abs() >= 100.0 { 0 } else { 2 };
        format!("{:+.digits$} ({:+.digits$} to {:+.digits$})", self.value, self.low, self.high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(estimate: Option<Estimate>) -> Option<[f64; 3]> {
        estimate.map(|it| [it.value, it.low, it.high].map(|number| (number * 1000.0).round() / 1000.0))
    }

    #[test]
    fn intervals_are_those_of_the_textbook() {
        // With two degrees of freedom the quantile is 4.303.
        assert_eq!(rounded(Estimate::mean(&[1.0, 2.0, 3.0])), Some([2.0, -0.484, 4.484]));
        assert_eq!(rounded(Estimate::share(8.0, 10.0)), Some([0.8, 0.49, 0.943]));
        assert_eq!(rounded(Estimate::share(0.0, 10.0)), Some([0.0, 0.0, 0.278]));
        assert_eq!([Estimate::mean(&[1.0]), Estimate::mean(&[]), Estimate::share(0.0, 0.0)], [None; 3]);
    }
}
