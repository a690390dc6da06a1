//! Observed totals beside their predictive means, and the tests of them.

/// An observed total beside its predictive mean and variance.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cell {
    pub people: f64,
    pub observed: f64,
    pub expected: f64,
    pub variance: f64,
    /// The variance from sampling alone, without the simulation's own error.
    pub information: f64,
}

impl std::ops::AddAssign for Cell {
    fn add_assign(&mut self, other: Self) {
        self.people += other.people;
        self.observed += other.observed;
        self.expected += other.expected;
        self.variance += other.variance;
        self.information += other.information;
    }
}

/// Joins neighbours until each cell's total is near enough to normal for a chi-square test.
pub(super) fn pooled(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    const LEAST_INFORMATION: f64 = 5.0;
    let (mut full, mut open) = (Vec::new(), Cell::default());
    for cell in cells {
        open += cell;
        if open.information >= LEAST_INFORMATION {
            full.push(std::mem::take(&mut open));
        }
    }
    if let Some(last) = full.last_mut() {
        *last += open;
    }
    full
}

/// Pearson's statistic and its p-value, which is NaN without cells.
///
/// No degree of freedom is taken off for what was fitted, since anchored items fit nothing. That errs towards silence.
pub(super) fn chi_square(cells: &[Cell]) -> (f64, f64) {
    let statistic: f64 = cells.iter().map(|cell| (cell.observed - cell.expected).powi(2) / cell.variance).sum();
    let tail = statrs::function::gamma::checked_gamma_ur(cells.len() as f64 / 2.0, statistic.max(1e-300) / 2.0);
    (statistic, tail.unwrap_or(f64::NAN))
}
