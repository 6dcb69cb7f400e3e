//! Averages and confidence intervals for series of frames.

use serde::Serialize;

/// The shortest stretch of frames that counts as one observation.
pub const RUN_FRAMES: usize = 5;

/// Student's t at 97.5%, for 1 to 11 degrees of freedom.
const STUDENT_T: [f64; 11] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201];

/// Zero for no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

pub fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// The middle and the tail of a series.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub median: f64,
    pub p99: f64,
}

impl Spread {
    /// Percentiles interpolate between neighbouring values, as NumPy's do for the other renderers.
    pub fn of(values: &[f64]) -> Self {
        let sorted = sorted(values);
        let percentile = |fraction: f64| {
            let rank = fraction * sorted.len().saturating_sub(1) as f64;
            let [low, high] = [rank.floor(), rank.ceil()].map(|rank| sorted.get(rank as usize).map_or(0.0, |&v| v));
            low + (high - low) * rank.fract()
        };
        Self { mean: mean(values), median: percentile(0.5), p99: percentile(0.99) }
    }
}

/// A mean with its 95% confidence interval, if there are enough frames for one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    pub ci95: Option<[f64; 2]>,
}

impl Estimate {
    /// Neighbouring frames share a view and the machine's mood, so they are not independent observations.
    /// This uses batch means: the observations are at most twelve long stretches of the series.
    pub fn of(series: &[f64]) -> Self {
        let batches = (series.len() / RUN_FRAMES).min(STUDENT_T.len() + 1);
        let batch_means: Vec<f64> =
            (0..batches).map(|i| mean(&series[i * series.len() / batches..(i + 1) * series.len() / batches])).collect();
        let mean = mean(series);
        let ci95 = batches.checked_sub(2).map(|row| {
            let variance = batch_means.iter().map(|batch| (batch - mean).powi(2)).sum::<f64>() / (batches - 1) as f64;
            let margin = STUDENT_T[row] * (variance / batches as f64).sqrt();
            [mean - margin, mean + margin]
        });
        Self { mean, ci95 }
    }

    /// How much lower `ours` is than `theirs`. Pairing the frames of one pose cancels what the view costs both.
    pub fn saving(ours: &[f64], theirs: &[f64]) -> Self {
        Self::of(&ours.iter().zip(theirs).map(|(ours, theirs)| theirs - ours).collect::<Vec<_>>())
    }

    /// Whether the interval leaves out zero.
    pub fn is_measurable(self) -> bool {
        self.ci95.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }

    pub fn negated(self) -> Self {
        Self { mean: -self.mean, ci95: self.ci95.map(|[low, high]| [-high, -low]) }
    }

    /// A time in milliseconds for people, such as `1.20 ms (95% CI 1.10 to 1.30)`.
    pub fn describe_ms(self) -> String {
        let largest = self.ci95.map_or(self.mean, |[low, high]| high.max(-low)).abs();
        let (scale, unit, digits) = if largest < 0.1 { (1e3, "µs", 1) } else { (1.0, "ms", 2) };
        let interval = self.ci95.map_or("too few frames for an interval".into(), |[low, high]| {
            format!("95% CI {:.digits$} to {:.digits$}", low * scale, high * scale)
        });
        format!("{:.digits$} {unit} ({interval})", self.mean * scale)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::test_runner::TestRunner;

    use super::*;

    #[test]
    fn percentiles_interpolate() {
        let Spread { mean, median, p99 } = Spread::of(&[10.0, 1.0, 3.0, 2.0]);
        assert_eq!((mean, median), (4.0, 2.5));
        assert!((p99 - 9.79).abs() < 1e-9);
        assert_eq!(Spread::of(&[]), Spread { mean: 0.0, median: 0.0, p99: 0.0 });
    }

    #[test]
    fn three_batches_give_students_interval() {
        let estimate = Estimate::of([[1.0; RUN_FRAMES], [2.0; RUN_FRAMES], [3.0; RUN_FRAMES]].as_flattened());
        assert_eq!(estimate.describe_ms(), "2.00 ms (95% CI -0.48 to 4.48)");
        assert!(!estimate.is_measurable());
    }

    #[test]
    fn one_run_gives_no_interval() {
        assert_eq!(Estimate::of(&[1.0; RUN_FRAMES]), Estimate { mean: 1.0, ci95: None });
    }

    /// Taking these frames as independent would find a difference in half of the trials.
    #[test]
    fn correlated_noise_seldom_passes_for_a_difference() {
        let mut runner = TestRunner::deterministic();
        let false_alarms = (0..1000).filter(|_| {
            let shocks = prop::collection::vec(-1.0..1.0, 240).new_tree(&mut runner).unwrap().current();
            let drift = |level: &mut f64, shock: f64| {
                *level = 0.8 * *level + shock;
                Some(*level)
            };
            Estimate::of(&shocks.into_iter().scan(0.0, drift).collect::<Vec<_>>()).is_measurable()
        });
        let false_alarms = false_alarms.count();
        assert!((25..100).contains(&false_alarms), "{false_alarms} in 1000");
    }
}
