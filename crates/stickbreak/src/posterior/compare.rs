//! Which of several fits to the same data best predicts a unit that it has not seen.
//!
//! The likelihood of a unit has its latent value integrated out, so leaving it out means predicting a new unit.

use rayon::prelude::*;

use super::loo::{Prediction, Predictor, Total, pareto_limit, refit};
use crate::data::Patterns;
use crate::data::{Dataset, Structure};
use crate::numerics::threads::in_pool;
use crate::sampler::Monitor;
use crate::table::Table;
use crate::words::{count, rounded};
use crate::{Error, Record, Result, message, require};

/// Log likelihoods that one thread holds at a time.
const BLOCK: usize = 2_000_000;
/// Fits with many distinct units are thinned to about this many log likelihoods, within [`DRAWS`].
const LIKELIHOODS: usize = 40_000_000;
const DRAWS: [usize; 2] = [100, 4_000];
/// A unit that moves its own prediction by less than this needs no smoothing, whatever its Pareto k.
const LEAST_INFLUENCE: f64 = 0.01;
/// A unit that moves it by more than this may be alone in its cluster.
const ALONE: f64 = 0.7;
/// Such units are left out by refitting: at most so many, and as many as make this many rows in all.
const MOST_REFITS: usize = 60;
const REFITTED_UNITS: usize = 40_000;
/// Under this difference the standard error is not to be trusted (Sivula, Magnusson, Matamoros and Vehtari 2020).
const LEAST_DIFFERENCE: f64 = 4.0;

/// How well one fit predicts each of its units.
#[derive(Debug, Clone, PartialEq)]
pub struct Loo {
    patterns: Patterns,
    predictions: Vec<Prediction>,
    /// Each unit's pattern, in an order that is the same for all fits to these outcomes.
    by_outcome: Vec<u32>,
    /// The draws that were used.
    pub draws: usize,
}

/// PSIS leave-one-unit-out and WAIC. Units with equal data are worked out once.
pub fn loo(fit: &Record, monitor: &dyn Monitor) -> Result<Loo> {
    let (patterns, chains) = (Patterns::identical(fit.data()), fit.chains().len());
    fit.check_finished()?;
    let draws = fit.thinned((LIKELIHOODS / patterns.len()).clamp(DRAWS[0], DRAWS[1]).next_multiple_of(chains));
    require!(draws.len() > 1, "leaving units out needs more than one draw");
    let predict = |units: &[usize]| {
        let block = fit.data().subset(units);
        let scorer = fit.scorer(&block)?;
        if monitor.interrupted() {
            return Err(Error::Interrupted);
        }
        let by_draw: Vec<_> = draws.iter().map(|draw| scorer.ln_likelihoods(draw)).collect();
        let (mut predictor, mut of_unit) = (Predictor::default(), Vec::new());
        let predictions = (0..units.len()).map(|unit| {
            of_unit.clear();
            of_unit.extend(by_draw.iter().map(|ln_likelihoods| ln_likelihoods[unit]));
            predictor.predict(&of_unit, chains)
        });
        Ok(predictions.collect::<Vec<_>>())
    };
    let blocks = || patterns.examples.par_chunks(BLOCK / draws.len()).map(predict).collect::<Result<Vec<_>>>();
    let mut predictions = in_pool(fit.options().effort.threads, blocks)?.concat();
    let mut swaying = swaying(fit, &patterns, &predictions, draws.len());
    let left = swaying.split_off(swaying.len().min(REFITTED_UNITS / fit.data().observations.rows()).min(MOST_REFITS));
    let refits = || {
        swaying
            .par_iter()
            .map(|&pattern| refit::elpd(fit, patterns.examples[pattern], monitor))
            .collect::<Result<Vec<_>>>()
    };
    for (&pattern, elpd_loo) in swaying.iter().zip(in_pool(fit.options().effort.threads, refits)?) {
        predictions[pattern] = Prediction { elpd_loo, pareto_k: f64::NAN, ..predictions[pattern] };
    }
    left.into_iter().for_each(|pattern| predictions[pattern].pareto_k = f64::INFINITY);
    let by_outcome = outcome_order(fit.data()).into_iter().map(|unit| patterns.of_unit[unit]).collect();
    Ok(Loo { patterns, predictions, by_outcome, draws: draws.len() })
}

/// The patterns whose units must be left out by refitting, with the most swaying first.
fn swaying(fit: &Record, patterns: &Patterns, predictions: &[Prediction], draws: usize) -> Vec<usize> {
    let (data, sizes) = (fit.data(), fit.data().group_sizes());
    let influence = |pattern: usize| predictions[pattern].lpd - predictions[pattern].elpd_loo;
    let sways = |&pattern: &usize| {
        let is_unreliable = predictions[pattern].pareto_k > pareto_limit(draws) && influence(pattern) > LEAST_INFLUENCE;
        (is_unreliable || influence(pattern) > ALONE) && sizes[data.group_of(patterns.examples[pattern])] > 1
    };
    let mut found: Vec<_> = (0..patterns.len()).filter(|_| fit.model().test.is_none()).filter(sways).collect();
    found.sort_by(|&a, &b| influence(b).total_cmp(&influence(a)));
    found
}

impl Loo {
    /// The sum over units of any part of their predictions.
    pub fn total(&self, part: fn(&Prediction) -> f64) -> Total {
        Total::of(self.predictions.iter().map(part).zip(self.counts()))
    }

    fn counts(&self) -> impl Iterator<Item = usize> + Clone {
        self.patterns.counts.iter().map(|&count| count as usize)
    }

    /// This fit's total less that of another on the same data.
    fn less(&self, other: &Self, part: fn(&Prediction) -> f64) -> Total {
        let pairs = self.by_outcome.iter().zip(&other.by_outcome);
        let difference = |(&own, &theirs): (&u32, &u32)| {
            part(&self.predictions[own as usize]) - part(&other.predictions[theirs as usize])
        };
        Total::of(pairs.map(|pair| (difference(pair), 1)))
    }

    /// The units whose estimates cannot be trusted: their Pareto k is too high, and they sway the fit.
    pub fn unreliable(&self) -> usize {
        let is_unreliable =
            |unit: &Prediction| unit.pareto_k > pareto_limit(self.draws) && unit.lpd - unit.elpd_loo > LEAST_INFLUENCE;
        self.predictions.iter().zip(self.counts()).filter(|(unit, _)| is_unreliable(unit)).map(|(_, count)| count).sum()
    }

    /// One row per unit, in input order: `elpd_loo, p_loo, elpd_waic, p_waic, pareto_k`.
    pub fn table(&self) -> Table {
        let column =
            |part: fn(&Prediction) -> f64| self.patterns.spread(&self.predictions).map(move |unit| part(&unit));
        Table::default()
            .with_numbers("elpd_loo", column(|unit| unit.elpd_loo))
            .with_numbers("p_loo", column(|unit| unit.lpd - unit.elpd_loo))
            .with_numbers("elpd_waic", column(|unit| unit.elpd_waic))
            .with_numbers("p_waic", column(|unit| unit.lpd - unit.elpd_waic))
            .with_numbers("pareto_k", column(|unit| unit.pareto_k))
    }
}

/// Several fits, side by side.
#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    /// One row per fit, best first: `run, elpd_diff, se_diff, elpd_loo, se_loo, p_loo, elpd_waic, se_waic, p_waic,
    /// waic_diff, se_waic_diff, max_pareto_k, unreliable`. Differences are from the first row.
    pub table: Table,
    /// The outcome in plain words, with any reason to doubt it.
    pub findings: Vec<String>,
}

/// Compares named fits, which must be of the same units, in any order.
pub fn compare(fits: &[(&str, &Record)], monitor: &dyn Monitor) -> Result<Comparison> {
    require!(fits.len() > 1, "a comparison needs at least two runs");
    let (first_name, first) = fits[0];
    for (name, fit) in &fits[1..] {
        if let Some(reason) = difference(first.data(), fit.data()) {
            return Err(Error::Invalid(message!("{first_name} and {name} are fits to different data: {reason}")));
        }
    }
    let mut runs = fits.iter().map(|&(name, fit)| Ok((name, loo(fit, monitor)?))).collect::<Result<Vec<_>>>()?;
    runs.sort_by(|(_, a), (_, b)| b.less(a, |unit| unit.elpd_loo).sum.total_cmp(&0.0));
    let (best_name, best) = &runs[0];

    let mut findings: Vec<_> =
        runs[1..].iter().map(|(name, loo)| verdict(best_name, name, best.less(loo, |unit| unit.elpd_loo))).collect();
    for (name, loo) in runs.iter().filter(|(_, loo)| loo.unreliable() > 0) {
        findings.push(format!(
            "In {name}, Pareto k is above {:.2} for {} of the {} units. The fit leans heavily on each of these, so its \
             elpd is probably too high.",
            pareto_limit(loo.draws),
            count(loo.unreliable()),
            count(first.data().units())
        ));
    }
    let unconverged = fits.iter().filter(|(_, fit)| !fit.converged());
    findings.extend(unconverged.map(|(name, _)| format!("{name} has not converged, so its figures are provisional.")));

    let with_total = |table: Table, [sum, se]: [&str; 2], total: &dyn Fn(&Loo) -> Total| {
        let totals = runs.iter().map(|(_, loo)| total(loo));
        table.with_numbers(sum, totals.clone().map(|total| total.sum)).with_numbers(se, totals.map(|total| total.se))
    };
    let sums = |part: fn(&Prediction) -> f64| runs.iter().map(move |(_, loo)| loo.total(part).sum);
    let largest_k = |loo: &Loo| loo.predictions.iter().map(|unit| unit.pareto_k).fold(f64::NAN, f64::max);
    let mut table = Table::default().with_text("run", runs.iter().map(|(name, _)| *name));
    table = with_total(table, ["elpd_diff", "se_diff"], &|loo| loo.less(best, |unit| unit.elpd_loo));
    table = with_total(table, ["elpd_loo", "se_loo"], &|loo| loo.total(|unit| unit.elpd_loo))
        .with_numbers("p_loo", sums(|unit| unit.lpd - unit.elpd_loo));
    table = with_total(table, ["elpd_waic", "se_waic"], &|loo| loo.total(|unit| unit.elpd_waic))
        .with_numbers("p_waic", sums(|unit| unit.lpd - unit.elpd_waic));
    table = with_total(table, ["waic_diff", "se_waic_diff"], &|loo| loo.less(best, |unit| unit.elpd_waic))
        .with_numbers("max_pareto_k", runs.iter().map(|(_, loo)| largest_k(loo)))
        .with_counts("unreliable", runs.iter().map(|(_, loo)| loo.unreliable()));
    Ok(Comparison { table, findings })
}

fn verdict(best: &str, other: &str, Total { sum, se }: Total) -> String {
    let [gap, error] = [sum, se].map(|value| rounded(value, se.min(9.9)));
    let figures = format!("(elpd difference {gap}, standard error {error})");
    match sum > 2.0 * se {
        true if sum >= LEAST_DIFFERENCE => format!("{best} predicts new units better than {other} {figures}."),
        true => format!("{best} is ahead of {other}, but by too little to matter {figures}."),
        false => format!("The data do not tell {best} and {other} apart {figures}."),
    }
}

/// The data without the groups, covariates and offsets in which compared fits may differ.
fn outcomes(data: &Dataset) -> Dataset {
    let structure = Structure { nesting: data.structure.nesting.clone(), ..Structure::default() };
    Dataset { ids: None, observations: data.observations.clone(), structure }
}

/// The units in order of their outcomes, and then of their identifiers or rows.
fn outcome_order(data: &Dataset) -> Vec<usize> {
    let (outcomes, mut order) = (Patterns::identical(&outcomes(data)), Vec::from_iter(0..data.units()));
    order.sort_by_key(|&unit| (outcomes.of_unit[unit], data.ids.as_ref().map(|ids| &ids[unit])));
    order
}

/// Why two samples are not the same units, if they are not.
fn difference(first: &Dataset, second: &Dataset) -> Option<String> {
    if first.has_unit_intercepts() != second.has_unit_intercepts() {
        return Some("only one gives each unit an intercept of its own, and so leaves its level unpredicted".into());
    }
    if first.observations == second.observations && first.structure.nesting == second.structure.nesting {
        return None;
    }
    if first.kind() != second.kind() {
        return Some("they are of different kinds".into());
    }
    if first.units() != second.units() {
        return Some(format!("one has {} units and the other {}", count(first.units()), count(second.units())));
    }
    if first.observations.responses().map(|test| test.items())
        != second.observations.responses().map(|test| test.items())
    {
        return Some("their items differ in name, order or coding".into());
    }
    let [own, other] = [first, second].map(|data| outcomes(data).subset(&outcome_order(data)));
    (own != other).then(|| "some of their values differ".into())
}
