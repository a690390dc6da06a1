//! Each unit's estimates, interval and rank, from the saved draws of the items and the population.
//!
//! Given a draw the units are independent. Means and variances are exact given each draw, and are averaged. All else
//! comes from stratified samples of the latent values, which pass through one draw at a time and are not kept.

pub mod draws;
mod ensemble;
pub(super) mod plausible;
mod tally;

use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::data::Dataset;
use crate::data::Patterns;
use crate::measurement::Scorer;
use crate::numerics::random::stream;
use crate::numerics::threads::in_pool;
use crate::options::UnitOptions;
use crate::population::law;
use crate::sampler::Monitor;
use crate::table::Table;
use crate::{
    Error, Record, Result,
    flag::{CUT, PLAUSIBLE_VALUES, TOP, TRAIT},
    limits, require,
};
use ensemble::Scheme;
use tally::Running;

const MOST_CUTS: usize = 20;
/// Keys of random streams, apart from the chains' own.
const ENSEMBLE: u64 = u64::MAX;
const TIES: u64 = u64::MAX - 1;
const PLAUSIBLE: u64 = u64::MAX - 2;

/// The estimates of a set of units.
#[derive(Debug, Clone, PartialEq)]
pub struct UnitEstimates {
    /// One row per unit, in input order: `id, pm, sd, lower, upper, cb, gr, rank, rank_lower, rank_upper, p_above,
    /// p_top`; then `answered, score, wle, wle_se, person_fit` for a test, or `estimate, se, shrinkage, p_bottom` for effects; then
    /// `natural_pm, natural_lower, natural_upper` if there is a transform; then `pv1` and so on.
    pub table: Table,
    /// var(pm) / (var(pm) + mean(sd^2)), or NaN for one unit.
    pub reliability: f64,
}

impl UnitOptions {
    /// The cuts that were given, or else one at 0, or at the population's mean where the scale fixes that.
    pub fn cuts(&self, fit: &Record) -> Vec<f64> {
        let centre = fit.model().fixed_moments().map_or(0.0, |[mean, _]| mean);
        if self.cut.is_empty() { vec![centre] } else { self.cut.clone() }
    }

    /// Refuses options that make no sense, which is better done before a fit than after it.
    pub fn check(&self) -> Result<()> {
        require!(self.cut.iter().all(|cut| cut.is_finite()), "{CUT} must be a finite number");
        require!(self.cut.len() <= MOST_CUTS, "{CUT} is limited to {MOST_CUTS} values");
        for pair in self.cut.windows(2) {
            require!(pair[0] < pair[1], "{CUT} must increase, but {} comes after {}", pair[1], pair[0]);
        }
        let is_name =
            |name: &String| (1..=60).contains(&name.trim().chars().count()) && !name.contains(char::is_control);
        require!(self.trait_name.as_ref().is_none_or(is_name), "{TRAIT} needs a name of 1 to 60 characters");
        require!(self.top.is_none_or(|top| top > 0.0 && top < 100.0), "{TOP} is a percentage, above 0 and below 100");
        let limit = limits::PLAUSIBLE_VALUES;
        require!(self.plausible_values.unwrap_or(0) <= limit, "{PLAUSIBLE_VALUES} is limited to {limit}");
        Ok(())
    }
}

/// What the pass over the draws leaves.
struct Pass {
    running: Vec<Running>,
    /// An even sample of all units' values in all draws, sorted.
    pooled: Vec<f64>,
    /// The posterior variance of the units' mean.
    variance_of_mean: f64,
}

/// The estimates of any units under this posterior, which they do not change. Ranks, `cb` and `gr` are among them.
pub fn score(fit: &Record, data: &Dataset, options: &UnitOptions, monitor: &dyn Monitor) -> Result<UnitEstimates> {
    options.check()?;
    data.check()?;
    let (scorer, options) = (fit.scorer(data)?, &UnitOptions { cut: options.cuts(fit), ..options.clone() });
    in_pool(fit.options().effort.threads, || {
        let scheme = Scheme::new(scorer.patterns(), data.is_observed(), options, stream(fit.seed(), &[ENSEMBLE]));
        let pass = pass(fit, scorer.as_ref(), &scheme, monitor)?;
        let mut estimates = estimates(fit, data, scorer.patterns(), &scheme, pass);
        for (number, values) in (1..).zip(plausible_values(fit, scorer.as_ref(), options.plausible_values.unwrap_or(0)))
        {
            estimates.table = estimates.table.with_numbers(format!("pv{number}"), values);
        }
        Ok(estimates)
    })
}

/// So many plausible values of each unit, one set after another.
pub fn plausible_values(fit: &Record, scorer: &dyn Scorer, count: usize) -> Vec<Vec<f64>> {
    let draws = fit.thinned(count);
    let set = |index: usize| {
        plausible::values(scorer, &draws[index % draws.len()], &mut stream(fit.seed(), &[PLAUSIBLE, index as u64]))
    };
    (0..count).map(set).collect()
}

fn pass(fit: &Record, scorer: &dyn Scorer, scheme: &Scheme, monitor: &dyn Monitor) -> Result<Pass> {
    let (draws, [tail, _]) = (fit.thinned(scheme.rounds), fit.level().ends());
    let mut running: Vec<_> = (0..scorer.patterns().len())
        .map(|pattern| Running::new(scheme.rounds * scheme.slots(pattern).len(), tail, scheme.cuts.len()))
        .collect();
    let (mut pooled, mut means, mut within) = (Vec::new(), Vec::new(), 0.0);
    let batch = (100_000 / scheme.size()).max(rayon::current_num_threads().min(8));
    for rounds in (0..scheme.rounds).collect::<Vec<_>>().chunks(batch) {
        if monitor.interrupted() {
            return Err(Error::Interrupted);
        }
        let ensembles: Vec<_> = rounds
            .par_iter()
            .map(|&round| scheme.sample(scorer, &draws[round * draws.len() / scheme.rounds], round))
            .collect();
        running.par_iter_mut().enumerate().for_each(|(pattern, tally)| {
            ensembles.iter().for_each(|ensemble| {
                tally.add(ensemble.moments[pattern], &ensemble.samples[scheme.slots(pattern)], &scheme.cuts)
            });
        });
        for ensemble in ensembles {
            pooled.extend(ensemble.pooled);
            means.push(ensemble.mean);
            within += ensemble.variance_of_mean / scheme.rounds as f64;
        }
    }
    pooled.sort_unstable_by(f64::total_cmp);
    let mean = means.iter().sum::<f64>() / means.len() as f64;
    let between = means.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / means.len() as f64;
    Ok(Pass { running, pooled, variance_of_mean: within + between })
}

fn estimates(fit: &Record, data: &Dataset, patterns: &Patterns, scheme: &Scheme, pass: Pass) -> UnitEstimates {
    let summaries: Vec<_> = pass.running.into_par_iter().map(|tally| tally.finish(scheme.rounds)).collect();
    let units = data.units() as f64;
    let total = |value: &dyn Fn(&tally::Summary) -> f64| {
        summaries.iter().zip(&patterns.counts).map(|(summary, &count)| f64::from(count) * value(summary)).sum::<f64>()
    };
    let centre = total(&|summary| summary.mean) / units;
    let (squares, variances) = (total(&|summary| (summary.mean - centre).powi(2)), total(&|summary| summary.variance));
    let centred_variances = (variances - units * pass.variance_of_mean).max(0.0);
    let stretch = if squares > 0.0 && summaries.len() > 1 { (1.0 + centred_variances / squares).sqrt() } else { 1.0 };
    let column = |value: &dyn Fn(&tally::Summary) -> f64| {
        patterns.of_unit.iter().map(|&pattern| value(&summaries[pattern as usize])).collect::<Vec<_>>()
    };
    let ranks = column(&|summary| summary.rank);
    let table = data
        .id_table()
        .with_numbers("pm", column(&|summary| summary.mean))
        .with_numbers("sd", column(&|summary| summary.variance.sqrt()))
        .with_numbers("lower", column(&|summary| summary.interval[0]))
        .with_numbers("upper", column(&|summary| summary.interval[1]))
        .with_numbers("cb", column(&|summary| summary.mean + (stretch - 1.0) * (summary.mean - centre)))
        .with_numbers("gr", triple_goal(fit, data, &ranks, &pass.pooled))
        .with_numbers("rank", ranks)
        .with_numbers("rank_lower", column(&|summary| summary.rank_interval[0]))
        .with_numbers("rank_upper", column(&|summary| summary.rank_interval[1]))
        .with_numbers("p_above", column(&|summary| summary.above[0]))
        .with_numbers("p_top", column(&|summary| summary.top));
    let mut table = with_observations(fit, table, data, patterns);
    if data.is_effects() {
        table = table.with_numbers("p_bottom", column(&|summary| summary.bottom));
    }
    let table = table.with_natural(fit.transform(), &["pm", "lower", "upper"]);
    let above: Vec<_> = (0..scheme.cuts.len()).map(|cut| column(&|summary| summary.above[cut])).collect();
    let table = super::bands::with_chances(table, &scheme.cuts, &above);
    let variance = squares / (units - 1.0);
    UnitEstimates { table, reliability: variance / (variance + variances / units) }
}

/// Gives the unit whose expected rank is Rth the (2R - 1) / 2J quantile of all the posteriors pooled.
///
/// Ties are shuffled by the seed. Units with identifiers are first put in the order of those, so that each gets
/// the same value wherever its row is.
fn triple_goal(fit: &Record, data: &Dataset, ranks: &[f64], pooled: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..ranks.len()).collect();
    if let Some(ids) = &data.ids {
        order.par_sort_by_key(|&unit| &ids[unit]);
    }
    order.shuffle(&mut stream(fit.seed(), &[TIES]));
    let mut order: Vec<_> = order.into_iter().map(|unit| (ranks[unit], unit)).collect();
    order.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut values = vec![0.0; ranks.len()];
    for (place, (_, unit)) in order.into_iter().enumerate() {
        let position = ((place as f64 + 0.5) * pooled.len() as f64 / ranks.len() as f64 - 0.5).max(0.0);
        let (below, above) = (pooled[position as usize], pooled[(position as usize + 1).min(pooled.len() - 1)]);
        values[unit] = below + position.fract() * (above - below);
    }
    values
}

/// Adds what each unit's own data say. Shrinkage is the posterior mean of the sampling variance over itself plus
/// the population's variance: 0 for a unit that keeps its own estimate and 1 for one that is given the centre.
fn with_observations(fit: &Record, table: Table, data: &Dataset, patterns: &Patterns) -> Table {
    if data.observations.responses().is_some() {
        return super::bank::with_own_estimates(table, fit, data);
    }
    if data.is_observed() {
        return table;
    }
    let (own, draws) = (super::own::estimates(fit, data), fit.thinned((4_000_000 / patterns.len()).clamp(64, 4_000)));
    let of_group = |group: usize| draws.iter().map(|draw| law::moments(draw.populations[group]).1).collect();
    let variances: Vec<Vec<f64>> = (0..fit.weight_laws().len()).map(of_group).collect();
    let shrinkage = |&unit: &usize| {
        let (noise, variances) = (own[unit].noise, &variances[data.group_of(unit)]);
        variances.iter().map(|variance| noise / (noise + variance)).sum::<f64>() / variances.len() as f64
    };
    let shrinkages: Vec<_> = patterns.examples.iter().map(shrinkage).collect();
    table
        .with_numbers(
            "estimate",
            own.iter().map(|own| if own.is_informed() { own.residual + own.offset } else { f64::NAN }),
        )
        .with_numbers("se", own.iter().map(|own| if own.is_informed() { own.noise.sqrt() } else { f64::NAN }))
        .with_numbers("shrinkage", patterns.spread(&shrinkages))
}
