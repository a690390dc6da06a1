//! The priors on items and coefficients, as the working scale sees them.
//!
//! The population's `hyper` is the shift and the log scale that take the model's scale to the working one. Under
//! `draws` they are unknowns, and under `items` they follow from the items. Otherwise the two scales are one.

use super::scales::sum_to_zero;
use crate::limits;
use crate::measurement::{Item, Parameters};
use crate::model::{Coefficient, SlopePrior, TestModel, ThresholdPrior};
use crate::options::Identify;
use crate::population::{Affine, AtomMoments, Base, BasePrior, Hyper, Population};

/// The map with this shift and log scale.
fn affine(hyper: &Hyper) -> Affine {
    Affine { shift: hyper[0], scale: hyper[1].exp() }
}

/// The sums from which the items' prior density follows under any `hyper`.
#[derive(Debug, Clone, Copy, Default)]
struct ItemSums {
    thresholds: f64,
    /// The thresholds' weighted mean, and the weighted sums of the powers 0 to 4 of their distances from it.
    centre: f64,
    powers: [f64; 5],
    /// The sum of the log slopes, once for each threshold.
    ln_jacobian: f64,
    /// The items, and the sums of their slopes, of the logs and of the squares of those.
    slopes: [f64; 4],
    /// Over their prior variances: the sums of the coefficients' squares, and of their products with their prior means.
    coefficients: [f64; 2],
}

#[derive(Debug, Clone)]
pub(super) struct ItemPrior<'a> {
    pub test: &'a TestModel,
    pub coefficients: &'a [Coefficient],
    /// On the model's scale; none if the population is known.
    pub base: Option<Base>,
}

/// What stands still while the items move.
pub(super) struct Given {
    pub hyper: Hyper,
    pub atoms: AtomMoments,
}

impl Given {
    pub fn of(populations: &[Population]) -> Self {
        let atoms: Vec<_> = populations.iter().flat_map(|population| &population.atoms).copied().collect();
        Self { hyper: populations[0].hyper, atoms: AtomMoments::of(&atoms) }
    }
}

impl<'a> ItemPrior<'a> {
    fn is_centred(&self) -> bool {
        self.test.identify == Some(Identify::Items)
    }

    /// Under `items`, makes `hyper` follow the items.
    pub fn follow(&self, items: &[Item], hyper: &mut Hyper) {
        if self.is_centred() {
            *hyper = sum_to_zero(items);
        }
    }

    fn sums<'i>(&self, items: impl Iterator<Item = &'i Item> + Clone, coefficients: &[f64]) -> ItemSums {
        let weight = |item: &Item| match self.test.thresholds {
            ThresholdPrior::Normal(_) => 1.0,
            ThresholdPrior::FlatTop(_) => item.discrimination.powi(4),
        };
        let weighted =
            || items.clone().flat_map(|item| item.thresholds.iter().map(move |&place| (weight(item), place)));
        let (total, moment) =
            weighted().fold((0.0, 0.0), |sums, (weight, place)| (sums.0 + weight, sums.1 + weight * place));
        let mut sums = ItemSums { centre: moment / f64::max(total, f64::MIN_POSITIVE), ..ItemSums::default() };
        for (mut term, place) in weighted() {
            sums.thresholds += 1.0;
            for power in &mut sums.powers {
                *power += term;
                term *= place - sums.centre;
            }
        }
        for item in items.clone().filter(|_| self.test.slopes.is_some()) {
            let ln_slope = item.discrimination.ln();
            sums.ln_jacobian += item.thresholds.len() as f64 * ln_slope;
            let terms = [1.0, item.discrimination, ln_slope, ln_slope * ln_slope];
            sums.slopes.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        for (value, Coefficient { mean, variance, .. }) in coefficients.iter().zip(self.coefficients) {
            sums.coefficients =
                [sums.coefficients[0] + value * value / variance, sums.coefficients[1] + value * mean / variance];
        }
        sums
    }

    /// The numbers that stretch with the scale.
    fn lengths(&self, sums: &ItemSums) -> f64 {
        sums.thresholds + self.coefficients.len() as f64
    }

    /// The log density of the thresholds and log slopes on the model's scale.
    fn on_model_scale(&self, sums: &ItemSums, &[shift, ln_scale, _]: &Hyper) -> f64 {
        let (scale, [total, _, second, third, fourth]) = (ln_scale.exp(), sums.powers);
        let (distance, [items, slopes, logs, squares]) = (sums.centre - shift, sums.slopes);
        let of_thresholds = match self.test.thresholds {
            ThresholdPrior::Normal([mean, variance]) => {
                -0.5 * (second / (scale * scale) + total * (distance / scale - mean).powi(2)) / variance
            }
            ThresholdPrior::FlatTop(reach) => {
                let quartic =
                    fourth + distance * (4.0 * third + distance * (6.0 * second + distance * distance * total));
                sums.ln_jacobian + sums.thresholds * ln_scale - quartic.abs() / reach.powi(4)
            }
        };
        let of_slopes = self.test.slopes.map_or(0.0, |prior| match prior {
            SlopePrior::LogNormal([mean, variance]) => {
                -0.5 * (squares + (ln_scale - mean) * (2.0 * logs + items * (ln_scale - mean))) / variance
            }
            SlopePrior::Gamma([shape, rate]) => shape * (logs + items * ln_scale) - rate * scale * slopes,
        });
        of_thresholds + of_slopes + (sums.coefficients[1] - 0.5 * sums.coefficients[0] / scale) / scale
    }

    /// Adds one item's gradient of that, and returns the gradient in `hyper`.
    fn add_gradient(&self, item: &Item, map: Affine, gradient: &mut Item) -> [f64; 2] {
        let (slope, mut in_hyper) = (item.discrimination * map.scale, [0.0; 2]);
        let mut in_ln_slope = self.test.slopes.map_or(0.0, |prior| match prior {
            SlopePrior::LogNormal([mean, variance]) => (mean - slope.ln()) / variance,
            SlopePrior::Gamma([shape, rate]) => shape - rate * slope,
        });
        for (threshold, entry) in item.thresholds.iter().zip(&mut gradient.thresholds) {
            let place = (threshold - map.shift) / map.scale;
            let in_place = match self.test.thresholds {
                ThresholdPrior::Normal([mean, variance]) => (mean - place) / variance,
                ThresholdPrior::FlatTop(reach) => {
                    let pull = -4.0 * (slope * place / reach).powi(3) * slope / reach;
                    in_ln_slope += 1.0 + pull * place;
                    pull
                }
            };
            *entry += in_place / map.scale;
            in_hyper = [in_hyper[0] - in_place / map.scale, in_hyper[1] - in_place * place];
        }
        gradient.discrimination += in_ln_slope;
        [in_hyper[0], in_hyper[1] + in_ln_slope]
    }

    /// The log prior of the free items on the working scale, whose gradient is added to `gradient`.
    pub fn ln_density(&self, parameters: &Parameters, free: &[usize], given: &Given, gradient: &mut Parameters) -> f64 {
        let Parameters { items, coefficients, .. } = parameters;
        if items.iter().any(|item| item.discrimination > limits::SLOPE) {
            return f64::NEG_INFINITY;
        }
        let (sums, mut hyper) = (self.sums(free.iter().map(|&index| &items[index]), coefficients), given.hyper);
        self.follow(items, &mut hyper);
        let (mut ln_density, mut in_hyper, map) = (self.on_model_scale(&sums, &hyper), [0.0; 2], affine(&hyper));
        for &index in free {
            let (item, gradient) = (&items[index], &mut gradient.items[index]);
            let own = self.add_gradient(item, map, gradient);
            in_hyper = [in_hyper[0] + own[0], in_hyper[1] + own[1]];
            if let Some([lucky, unlucky]) =
                self.test.guessing.filter(|_| item.guessing > 0.0).map(|shapes| shapes.map(|shape| shape - 1.0))
            {
                ln_density += lucky * item.guessing.ln() + unlucky * (1.0 - item.guessing).ln();
                gradient.guessing += lucky / item.guessing - unlucky / (1.0 - item.guessing);
            }
        }
        for ((value, prior), entry) in coefficients.iter().zip(self.coefficients).zip(&mut gradient.coefficients) {
            let pull = (prior.mean - value / map.scale) / prior.variance / map.scale;
            *entry += pull;
            in_hyper[1] -= pull * value;
        }
        // Where `hyper` follows the items, they also carry the base measure with them.
        if let Some(base) = self.base.filter(|_| self.is_centred()) {
            let (base, stretched) = (base.mapped(map), self.lengths(&sums) - 1.0);
            let of_atoms = given.atoms.gradient(&base, hyper[0]);
            ln_density += given.atoms.ln_likelihood(&base) - stretched * hyper[1];
            for gradient in &mut gradient.items {
                gradient
                    .thresholds
                    .iter_mut()
                    .for_each(|entry| *entry += (in_hyper[0] + of_atoms[0]) / sums.thresholds);
                gradient.discrimination -= (in_hyper[1] + of_atoms[1] - stretched) / items.len() as f64;
            }
        }
        ln_density
    }

    /// The base measure on the working scale, as the population sees it while these items stand still.
    pub fn base_prior(&self, parameters: &Parameters) -> Option<WorkingBase<'a>> {
        self.base.map(|base| WorkingBase {
            prior: self.clone(),
            base,
            sums: self.sums(parameters.items.iter(), &parameters.coefficients),
        })
    }
}

pub(super) struct WorkingBase<'a> {
    prior: ItemPrior<'a>,
    base: Base,
    sums: ItemSums,
}

impl BasePrior for WorkingBase<'_> {
    fn base(&self, hyper: &Hyper) -> Base {
        self.base.mapped(affine(hyper))
    }

    fn unknowns(&self) -> usize {
        let test = self.prior.test;
        if test.identify == Some(Identify::Draws) { 1 + usize::from(test.slopes.is_some()) } else { 0 }
    }

    fn ln_density(&self, hyper: &Hyper) -> f64 {
        self.prior.on_model_scale(&self.sums, hyper) - self.prior.lengths(&self.sums) * hyper[1]
    }
}
