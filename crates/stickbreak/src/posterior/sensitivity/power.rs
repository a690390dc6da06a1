//! Power scaling (Kallioinen, Paananen, Bürkner and Vehtari 2024). Each prior here, raised to a power, is another of its
//! family, so the scaled model can be fitted as well as reweighted to.

use serde::Serialize;

use crate::Record;
use crate::measurement::Parameters;
use crate::model::{BaseModel, Model, SlopePrior, TestModel, ThresholdPrior};
use crate::numerics::normal;
use crate::population::{Affine, Base, PopulationDraw, Widths};
use crate::words::{number, percent};

/// The check that every fit makes looks at this many draws, under powers of this and of one over it.
const DRAWS: usize = 800;
const NUDGE: f64 = 1.1;
/// A result rests on a prior if doubling its power moves the result by this many posterior standard deviations, or
/// changes the width of its interval by this share. The change must also be three times its Monte Carlo error.
const LEAST_SHIFT: f64 = 0.2;
const LEAST_WIDENING: f64 = 0.1;

/// A set of priors that is scaled together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    /// Where the base measure lies.
    Base,
    /// The spreads of the population, and of a unit's rows.
    Spread,
    /// The thresholds, slopes and chances of guessing.
    Items,
    /// The coefficients.
    Coefficients,
}

impl Block {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Base, Self::Spread, Self::Items, Self::Coefficients];

    /// Its name in options and tables.
    pub fn name(self) -> &'static str {
        ["base", "spread", "items", "coefficients"][self as usize]
    }

    /// The model with these priors raised to a power; none if it has no such priors.
    pub fn scaled(self, model: &Model, power: f64) -> Option<Model> {
        let (mut scaled, root) = (model.clone(), power.sqrt());
        // The shape of a density that goes as x^(shape - 1).
        let raised = |shape: f64| (power * (shape - 1.0) + 1.0).max(0.1);
        match (self, &mut scaled.base, &mut scaled.test) {
            (Self::Base, BaseModel::Learned(base), _) => base.centre_sd /= root,
            (Self::Base, BaseModel::Fixed(base), _) => base.variance /= power,
            (Self::Spread, BaseModel::Learned(base), _) => base.spread_scale /= root,
            (Self::Spread, BaseModel::Fixed(Base { widths: Widths::HalfNormal { mean_square }, .. }), _) => {
                *mean_square /= power
            }
            // The density that is raised is that of the log variance, which stays proper under any power.
            (Self::Spread, BaseModel::Fixed(Base { widths: Widths::InverseGamma { shape, scale }, .. }), _) => {
                (*shape, *scale) = (power * *shape, power * *scale);
            }
            (Self::Items, _, Some(test)) if test.anchors.len() < test.model.0.len() => {
                test.thresholds = match test.thresholds {
                    ThresholdPrior::Normal([mean, variance]) => ThresholdPrior::Normal([mean, variance / power]),
                    ThresholdPrior::FlatTop(reach) => ThresholdPrior::FlatTop(reach / root.sqrt()),
                };
                test.slopes = test.slopes.map(|prior| match prior {
                    SlopePrior::LogNormal([mean, variance]) => SlopePrior::LogNormal([mean, variance / power]),
                    SlopePrior::Gamma([shape, rate]) => SlopePrior::Gamma([raised(shape), power * rate]),
                });
                test.guessing = test.guessing.map(|shapes| shapes.map(raised));
            }
            (Self::Coefficients, ..) => scaled.coefficients.iter_mut().for_each(|prior| prior.variance /= power),
            _ => {}
        }
        scaled.residual_scale =
            model.residual_scale.map(|scale| if self == Self::Spread { scale / root } else { scale });
        (scaled != *model).then_some(scaled)
    }
}

/// The map from the model's scale to the reported one, which in a test shows in a draw's base measure.
pub(super) fn to_reported(model: &Model, drawn: &Base) -> Affine {
    let [mean, variance] = match model.base {
        _ if model.test.is_none() => return Affine::IDENTITY,
        BaseModel::Fixed(base) => [base.mean, base.variance],
        BaseModel::Learned(_) | BaseModel::Standard => [0.0, 1.0],
    };
    let scale = (drawn.variance / variance).sqrt();
    Affine { shift: drawn.mean - scale * mean, scale }
}

fn ln_items(test: &TestModel, free: &[usize], parameters: &Parameters, map: Affine) -> f64 {
    let of_item = |&index: &usize| {
        let (item, mut total) = (&parameters.items[index], 0.0);
        let slope = item.discrimination / map.scale;
        for place in item.thresholds.iter().map(|&threshold| map.apply(threshold)) {
            total -= match test.thresholds {
                ThresholdPrior::Normal([mean, variance]) => 0.5 * (place - mean).powi(2) / variance,
                ThresholdPrior::FlatTop(reach) => (slope * place / reach).powi(4),
            };
        }
        total += test.slopes.map_or(0.0, |prior| match prior {
            SlopePrior::LogNormal([mean, variance]) => -0.5 * (slope.ln() - mean).powi(2) / variance,
            SlopePrior::Gamma([shape, rate]) => shape * slope.ln() - rate * slope,
        });
        let guessing = test.guessing.filter(|_| test.model[index].has_guessing());
        total
            + guessing.map_or(0.0, |[lucky, unlucky]| lucky * item.guessing.ln() + unlucky * (1.0 - item.guessing).ln())
    };
    free.iter().map(of_item).sum()
}

/// The log ratios of some draws' prior densities, under a scaled model and under the fit's own.
pub(super) fn ln_ratios<'a>(
    fit: &Record,
    scaled: &Model,
    draws: impl Iterator<Item = (&'a [f64], &'a [PopulationDraw])>,
) -> Vec<f64> {
    let (own, labels) = (fit.model(), fit.data().observations.responses().map_or(&[][..], |test| test.items()));
    let is_free =
        |&index: &usize| own.test.iter().flat_map(|test| &test.anchors).all(|anchor| anchor.item != labels[index].name);
    let free: Vec<usize> = (0..labels.len()).filter(is_free).collect();
    let has_parameters = Model { base: own.base, ..scaled.clone() } != *own;
    let of_draw = |(values, populations): (&[f64], &[PopulationDraw])| {
        let (drawn, parameters) = (populations[0].base, has_parameters.then(|| fit.layout().parameters(values)));
        let map = to_reported(own, &drawn).inverse();
        let ln_prior = |model: &Model| {
            let of_base = match model.base {
                BaseModel::Learned(base) => {
                    let [mean, between, _, within] = drawn.numbers();
                    -0.5 * (((mean - base.centre) / base.centre_sd).powi(2)
                        + (between + within) / base.spread_scale.powi(2))
                }
                BaseModel::Fixed(base) if scaled.base != own.base => {
                    let occupied = populations.iter().flat_map(|draw| map.atoms(&draw.atoms[..draw.sizes.len()]));
                    occupied.map(|atom| base.ln_kernel(&atom) + base.ln_constant()).sum()
                }
                BaseModel::Fixed(_) | BaseModel::Standard => 0.0,
            };
            let Some(parameters) = &parameters else { return of_base };
            let coefficients = model.coefficients.iter().zip(&parameters.coefficients);
            let squares: f64 =
                coefficients.map(|(prior, value)| (value * map.scale - prior.mean).powi(2) / prior.variance).sum();
            let residual = model
                .residual_scale
                .map_or(0.0, |scale| parameters.residual_sds().iter().map(|sd| (sd / scale).powi(2)).sum());
            let items = model
                .test
                .as_ref()
                .filter(|_| scaled.test != own.test)
                .map_or(0.0, |test| ln_items(test, &free, parameters, map));
            of_base + items - 0.5 * (squares + residual)
        };
        ln_prior(scaled) - ln_prior(own)
    };
    draws.map(of_draw).collect()
}

/// A headline result that moves with a prior.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reliance {
    /// The variable.
    pub variable: String,
    /// The priors.
    pub block: Block,
    /// What doubling their power does, to first order: the shift in posterior standard deviations.
    pub shift: f64,
    /// Likewise, the relative change in the width of the interval.
    pub widening: f64,
}

impl std::fmt::Display for Reliance {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let subject = match self.variable.as_str() {
            "population_mean" => "The centre",
            "population_sd" => "The spread",
            "residual_sd" => "The spread within units",
            other => other,
        };
        let effect = match self.shift.abs() / LEAST_SHIFT > self.widening.abs() / LEAST_WIDENING {
            true => format!("moves it by {} of its standard deviation", number(self.shift.abs())),
            false => format!("changes the width of its interval by {}", percent(self.widening.abs())),
        };
        write!(
            out,
            "{subject} rests in part on the prior on the {}: doubling that prior's weight {effect}.",
            self.block.name()
        )
    }
}

/// The covariance of two series if it is three times its error, and otherwise zero.
fn clear_covariance(first: &[f64], second: impl Iterator<Item = f64> + Clone, effective: f64) -> f64 {
    let count = first.len() as f64;
    let means = [first.iter().sum::<f64>(), second.clone().sum()].map(|sum| sum / count);
    let products = first.iter().zip(second).map(|(a, b)| (a - means[0]) * (b - means[1]));
    let (covariance, square) =
        products.fold((0.0, 0.0), |sums, product| (sums.0 + product / count, sums.1 + product * product / count));
    if covariance.powi(2) * effective > 9.0 * (square - covariance.powi(2)) { covariance } else { 0.0 }
}

/// The centre, the spreads and the coefficients that rest on a prior, each with the one that moves it most.
pub fn reliances(fit: &Record) -> Vec<Reliance> {
    let gradient = |block: Block| {
        let [up, down] = [NUDGE, NUDGE.recip()]
            .map(|power| Some(ln_ratios(fit, &block.scaled(fit.model(), power)?, fit.some_draws(DRAWS))));
        Some((block, up?.iter().zip(down?).map(|(up, down)| (up - down) * 0.5 / NUDGE.log2()).collect::<Vec<_>>()))
    };
    let gradients: Vec<_> = Block::ALL.into_iter().filter_map(gradient).collect();
    let count = fit.some_draws(DRAWS).len();
    let quantiles: Vec<_> = (0..count).map(|rank| normal::quantile((rank as f64 + 0.5) / count as f64)).collect();
    let is_headline = |name: &str| {
        ["population_mean", "population_sd", "residual_sd"].contains(&name) || name.starts_with("coefficient[")
    };
    let of_variable = |(index, (variable, summary)): (usize, (&String, &crate::diagnostics::Summary))| {
        // Normal scores keep a heavy tail from deciding.
        let mut order: Vec<_> = fit.some_draws(DRAWS).map(|(values, _)| values[index]).zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut scores, effective) = (vec![0.0; count], summary.ess_bulk.min(count as f64));
        order.iter().zip(&quantiles).for_each(|(&(_, draw), &score)| scores[draw] = score);
        let of_block = |(block, gradient): &(Block, Vec<f64>)| {
            let [shift, square] =
                [1, 2].map(|power| clear_covariance(gradient, scores.iter().map(|score| score.powi(power)), effective));
            Reliance { variable: variable.clone(), block: *block, shift, widening: 0.5 * square }
        };
        let size = |found: &Reliance| (found.shift.abs() / LEAST_SHIFT).max(found.widening.abs() / LEAST_WIDENING);
        gradients.iter().map(of_block).filter(|found| size(found) > 1.0).max_by(|a, b| size(a).total_cmp(&size(b)))
    };
    let variables = fit.variables().iter().zip(fit.summaries()).enumerate();
    variables
        .filter(|(_, (name, summary))| is_headline(name) && summary.ess_bulk > 0.0)
        .filter_map(of_variable)
        .collect()
}
