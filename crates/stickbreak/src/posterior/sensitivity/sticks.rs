//! Other densities of a stick's breaks (Giordano, Liu, Jordan and Broderick 2023), by exact reweighting.
//!
//! Under a Dirichlet process the breaks come from a size-biased ordering of a draw's weights. A break is given here by
//! its quantile under Beta(1, alpha), which is uniform whatever alpha is. Another density is that times e^phi(quantile).

use super::{laws, weights::Weights};
use crate::Record;
use crate::numerics::random::{exponential, stream};
use crate::table::Table;

/// The worst perturbation is constant on each of this many equal parts of the quantiles.
const BINS: usize = 10;
/// The key of the random stream, apart from those of the chains and the units.
const ORDERING: u64 = u64::MAX - 101;

/// For each draw, the quantiles of its breaks up to the last that holds a unit.
pub struct Sticks<'a> {
    fit: &'a Record,
    quantiles: Vec<Vec<f64>>,
}

impl<'a> Sticks<'a> {
    /// None unless the fit has a Dirichlet process.
    pub fn of(fit: &'a Record) -> Option<Self> {
        let (alphas, random) =
            (Some(laws::alphas(fit)).filter(|alphas| !alphas.is_empty())?, &mut stream(fit.seed(), &[ORDERING]));
        let mut quantiles = Vec::new();
        for (index, (_, populations)) in fit.all_draws().enumerate() {
            let mut own = Vec::new();
            for (draw, alphas) in populations.iter().zip(&alphas) {
                let mut order: Vec<_> = draw
                    .atoms
                    .iter()
                    .enumerate()
                    .map(|(place, atom)| (exponential(random) / atom.weight, place))
                    .collect();
                order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
                let (mut left, mut is_needed) =
                    ((1.0 - draw.atoms.iter().map(|atom| atom.weight).sum::<f64>()).max(0.0), false);
                for (_, place) in order {
                    let (weight, alpha) = (draw.atoms[place].weight, alphas[index]);
                    is_needed |= place < draw.sizes.len();
                    // A remainder that is lost to rounding lies evenly among the breaks that could have left so little.
                    let beyond = if left < 1e-13 {
                        (1e-13 / weight).min(1.0).powf(alpha) * (-exponential(random)).exp()
                    } else {
                        (left / (left + weight)).powf(alpha)
                    };
                    own.extend(is_needed.then_some(1.0 - beyond));
                    left += weight;
                }
            }
            quantiles.push(own);
        }
        Some(Self { fit, quantiles })
    }

    fn sums(&self, phi: &dyn Fn(f64) -> f64, less: f64) -> impl Iterator<Item = f64> {
        self.quantiles.iter().map(move |own| own.iter().map(|&quantile| phi(quantile) - less).sum())
    }

    fn weights(&self, phi: &dyn Fn(f64) -> f64) -> Weights {
        Weights::new(self.sums(phi, average(&|quantile| phi(quantile).exp()).ln()).collect())
    }

    /// The posterior mean of some values, one for each draw, under a perturbation.
    pub fn mean_under(&self, phi: &dyn Fn(f64) -> f64, values: &[f64]) -> f64 {
        self.weights(phi).mean(values)
    }

    /// Its derivative as the perturbation grows from nothing: a posterior covariance.
    pub fn derivative(&self, phi: &dyn Fn(f64) -> f64, values: &[f64]) -> f64 {
        let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
        self.sums(phi, average(phi)).zip(values).map(|(sum, value)| sum * (value - mean) / count).sum()
    }

    /// The worst cases among densities whose logs differ from ours by at most `distance`, before they are normalised.
    ///
    /// The first table has `variable, mean, lowest, highest, effective_size`. The second has `variable, quantile,
    /// influence`: the derivative of the mean, in posterior standard deviations, for more density at that quantile.
    pub fn worst_cases(&self, variables: &[&str], distance: f64) -> [Table; 2] {
        let bin = |quantile: f64| ((quantile * BINS as f64) as usize).min(BINS - 1);
        let (mut cases, mut influences) = (Vec::new(), Vec::new());
        for (&variable, summary) in
            variables.iter().filter_map(|name| Some((name, self.fit.summary(name).filter(|own| own.sd > 0.0)?)))
        {
            let values = self.fit.draws_of(variable).unwrap_or_default();
            let pulls: [f64; BINS] =
                std::array::from_fn(|own| self.derivative(&|quantile| f64::from(bin(quantile) == own), &values));
            let [low, high] =
                [-distance, distance].map(|size| self.weights(&|quantile| size * pulls[bin(quantile)].signum()));
            cases.push(
                Table::default()
                    .with_text("variable", [variable])
                    .with_numbers("mean", [summary.mean])
                    .with_numbers("lowest", [low.mean(&values)])
                    .with_numbers("highest", [high.mean(&values)])
                    .with_numbers("effective_size", [low.effective_size(self.fit).min(high.effective_size(self.fit))]),
            );
            influences.push(
                Table::default()
                    .with_text("variable", [variable; BINS])
                    .with_numbers("quantile", (0..BINS).map(|bin| (bin as f64 + 0.5) / BINS as f64))
                    .with_numbers("influence", pulls.map(|pull| pull * BINS as f64 / summary.sd)),
            );
        }
        [Table::stack(&cases), Table::stack(&influences)]
    }
}

/// The mean of a function over the quantiles.
fn average(function: &dyn Fn(f64) -> f64) -> f64 {
    const POINTS: usize = 1_000 * BINS;
    (0..POINTS).map(|point| function((point as f64 + 0.5) / POINTS as f64)).sum::<f64>() / POINTS as f64
}
