//! A posterior in four numbers.

use serde::Serialize;

use crate::diagnostics::quantile;
use crate::presentation::Level;
use crate::table::Table;

/// A posterior mean, median and central interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The mean.
    pub mean: f64,
    /// The median.
    pub median: f64,
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

impl Interval {
    /// Summarises draws, of which there must be at least one, with a 95% interval.
    pub fn of(draws: impl IntoIterator<Item = f64>) -> Self {
        Self::at(Level::USUAL, draws)
    }

    /// The median and the two ends.
    pub fn points(self) -> [f64; 3] {
        [self.median, self.lower, self.upper]
    }

    /// The same as [`Self::of`] at any level.
    pub fn at(level: Level, draws: impl IntoIterator<Item = f64>) -> Self {
        let mut draws: Vec<_> = draws.into_iter().collect();
        let levels = [level.ends()[0], 0.5, level.ends()[1]];
        // Only the two draws around each level need to be in their sorted places.
        let places = levels.map(|level| ((draws.len() - 1) as f64 * level) as usize);
        let mut placed = 0;
        for place in places.into_iter().flat_map(|place| [place, place + 1]) {
            if (placed..draws.len()).contains(&place) {
                draws[placed..].select_nth_unstable_by(place - placed, f64::total_cmp);
                placed = place + 1;
            }
        }
        let [lower, median, upper] = levels.map(|level| quantile(&draws, level));
        Self { mean: draws.iter().sum::<f64>() / draws.len() as f64, median, lower, upper }
    }
}

impl Table {
    /// Appends `mean, sd, lower, upper, p_positive`, with a row for each set of draws.
    pub fn with_posteriors(self, rows: &[Vec<f64>]) -> Self {
        self.with_posteriors_at(Level::USUAL, rows)
    }

    /// The same at any level.
    pub fn with_posteriors_at(self, level: Level, rows: &[Vec<f64>]) -> Self {
        let intervals: Vec<_> = rows.iter().map(|draws| Interval::at(level, draws.iter().copied())).collect();
        let average = |draws: &[f64], value: &dyn Fn(f64) -> f64| {
            draws.iter().map(|&draw| value(draw)).sum::<f64>() / draws.len() as f64
        };
        let sd =
            |(draws, interval): (&Vec<f64>, &Interval)| average(draws, &|draw| (draw - interval.mean).powi(2)).sqrt();
        self.with_numbers("mean", intervals.iter().map(|interval| interval.mean))
            .with_numbers("sd", rows.iter().zip(&intervals).map(sd))
            .with_numbers("lower", intervals.iter().map(|interval| interval.lower))
            .with_numbers("upper", intervals.iter().map(|interval| interval.upper))
            .with_numbers("p_positive", rows.iter().map(|draws| average(draws, &|draw| f64::from(draw > 0.0))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_has_the_quantiles_of_the_sorted_draws() {
        for length in 1..130 {
            let mut draws: Vec<_> = (0..length).map(|draw| f64::from(draw * draw).sin()).collect();
            let found = Interval::of(draws.clone());
            draws.sort_by(f64::total_cmp);
            assert_eq!([found.lower, found.median, found.upper], [0.025, 0.5, 0.975].map(|p| quantile(&draws, p)));
        }
    }
}
