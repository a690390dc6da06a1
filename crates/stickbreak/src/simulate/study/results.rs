//! A finished study as tables.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::task::measure_names;
use super::{Finished, Plan, Status};
use crate::simulate::{ESTIMATORS, LOSSES};
use crate::table::Table;

/// Every task of a plan, finished.
#[derive(Debug, Clone)]
pub struct Results<'a> {
    plan: &'a Plan,
    /// In the plan's order.
    rows: Vec<&'a Finished>,
    /// Each design's settings by name.
    settings: Vec<Value>,
}

/// The mean and its Monte Carlo error, which is NaN for fewer than two values.
fn mean_and_error(values: &[f64]) -> [f64; 2] {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    [mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count * (count - 1.0))).sqrt()]
}

fn label(level: &Value) -> String {
    match level {
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

impl<'a> Results<'a> {
    /// Puts finished tasks in the plan's order, if none is missing.
    pub fn new(plan: &'a Plan, finished: &'a HashMap<String, Finished>) -> Option<Self> {
        let rows = (0..plan.fits()).map(|position| finished.get(&plan.task(position).id)).collect::<Option<_>>()?;
        Some(Self { plan, rows, settings: plan.designs.iter().map(|design| json!(design)).collect() })
    }

    /// The plan.
    pub fn plan(&self) -> &Plan {
        self.plan
    }

    /// The tasks that ended in this way.
    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Finished> {
        self.rows.iter().copied().filter(move |row| row.status == status)
    }

    /// The columns that say which design and prior each row is of.
    fn identities(&self, places: &[[usize; 2]]) -> Table {
        let table = self.plan.factors.iter().fold(Table::default(), |table, factor| {
            let levels = places.iter().map(|&[design, _]| &self.settings[design][factor]);
            if self.settings.iter().any(|settings| settings[factor].is_string()) {
                table.with_text(factor, levels.map(label))
            } else {
                table.with_numbers(factor, levels.map(|level| level.as_f64().unwrap_or(f64::NAN)))
            }
        });
        table.with_text("prior", places.iter().map(|&[_, prior]| &self.plan.priors[prior].0))
    }

    /// One row per fit.
    pub fn table(&self) -> Table {
        let positions = || 0..self.rows.len();
        let places: Vec<_> = positions().map(|position| self.plan.place(position)).collect();
        let seeds = positions()
            .map(|position| self.plan.task(position))
            .map(|task| (task.data_seed as usize, task.options.seed.unwrap_or_default() as usize));
        let (data_seeds, fit_seeds): (Vec<_>, Vec<_>) = seeds.unzip();
        let table = self
            .identities(&places.iter().map(|&[design, _, prior]| [design, prior]).collect::<Vec<_>>())
            .with_counts("replication", places.iter().map(|place| place[1] + 1))
            .with_text("status", self.rows.iter().map(|row| label(&json!(row.status))));
        let column = |name: &str| {
            self.rows.iter().map(|row| row.measures.get(name).copied().unwrap_or(f64::NAN)).collect::<Vec<_>>()
        };
        measure_names()
            .iter()
            .fold(table, |table, name| table.with_numbers(name, column(name)))
            .with_counts("data_seed", data_seeds)
            .with_counts("fit_seed", fit_seeds)
            .with_text("message", self.rows.iter().map(|row| &row.message))
    }

    fn replications(&self, design: usize, prior: usize) -> impl Iterator<Item = &Finished> {
        let (priors, replications) = (self.plan.priors.len(), self.plan.replications);
        self.rows[design * replications * priors + prior..].iter().copied().step_by(priors).take(replications)
    }

    /// One row per design and prior, with each measure's mean and Monte Carlo error over the fits that gave it.
    pub fn summary(&self) -> Table {
        let priors = self.plan.priors.len();
        let places: Vec<_> = (0..self.plan.designs.len() * priors).map(|row| [row / priors, row % priors]).collect();
        let groups = || places.iter().map(|&[design, prior]| self.replications(design, prior));
        let mut table = self.identities(&places);
        for status in [Status::Converged, Status::NotConverged, Status::Failed] {
            table = table.with_counts(
                label(&json!(status)),
                groups().map(|rows| rows.filter(|row| row.status == status).count()),
            );
        }
        for name in measure_names() {
            let values =
                groups().map(|rows| rows.filter_map(|row| row.measures.get(&name).copied()).collect::<Vec<_>>());
            let (means, errors): (Vec<_>, Vec<_>) = values.map(|values| mean_and_error(&values).into()).unzip();
            table = table.with_numbers(&name, means).with_numbers(format!("{name}_mcse"), errors);
        }
        table
    }

    /// The log ratio of a prior's mean loss to the baseline's on the same data sets, and its error by the delta method.
    fn ln_ratio(&self, design: usize, prior: usize, measure: &str) -> Option<[f64; 2]> {
        let pairs = self.replications(design, prior).zip(self.replications(design, self.plan.baseline));
        let (own, baseline): (Vec<f64>, Vec<f64>) =
            pairs.filter_map(|(a, b)| a.measures.get(measure).zip(b.measures.get(measure))).unzip();
        let [own_mean, baseline_mean] = [&own, &baseline].map(|values| mean_and_error(values)[0]);
        let influences: Vec<f64> = own.iter().zip(&baseline).map(|(a, b)| a / own_mean - b / baseline_mean).collect();
        (own_mean > 0.0 && baseline_mean > 0.0)
            .then(|| [(own_mean / baseline_mean).ln(), mean_and_error(&influences)[1]])
    }

    /// Sets of designs: the normal and the other populations, each whole and at each level of each varying factor.
    fn slices(&self) -> Vec<([String; 3], Vec<usize>)> {
        let mut slices = Vec::<([String; 3], Vec<usize>)>::new();
        let varies =
            |factor: &&String| self.settings.iter().any(|settings| settings[factor] != self.settings[0][factor]);
        for factor in [None].into_iter().chain(self.plan.factors.iter().filter(varies).map(Some)) {
            for (populations, is_normal) in [("normal", true), ("non-normal", false)] {
                for (index, _) in
                    self.plan.designs.iter().enumerate().filter(|(_, design)| design.shape.is_normal() == is_normal)
                {
                    let level = factor.map_or("all".into(), |factor| label(&self.settings[index][factor]));
                    let key = [populations.into(), factor.map_or("all".into(), String::clone), level];
                    match slices.iter_mut().find(|slice| slice.0 == key) {
                        Some(slice) => slice.1.push(index),
                        None => slices.push((key, vec![index])),
                    }
                }
            }
        }
        slices
    }

    /// Each prior's loss over the baseline's, as the geometric mean over a set of designs, with its Monte Carlo error.
    ///
    /// The columns are `populations, factor, level, prior, loss, estimator, designs, ratio, mcse`.
    pub fn ratios(&self) -> Table {
        let (mut names, mut numbers) = (Vec::new(), Vec::new());
        for ([populations, factor, level], designs) in self.slices() {
            for (prior, (name, _)) in
                self.plan.priors.iter().enumerate().filter(|(prior, _)| *prior != self.plan.baseline)
            {
                for (loss, estimator) in LOSSES.iter().flat_map(|loss| ESTIMATORS.map(|estimator| (loss, estimator))) {
                    let measure = format!("{loss}_{estimator}");
                    let parts: Vec<_> =
                        designs.iter().filter_map(|&design| self.ln_ratio(design, prior, &measure)).collect();
                    let count = parts.len() as f64;
                    let ratio = (parts.iter().map(|part| part[0]).sum::<f64>() / count).exp();
                    numbers.push([
                        count,
                        ratio,
                        ratio * parts.iter().map(|part| part[1] * part[1]).sum::<f64>().sqrt() / count,
                    ]);
                    names.push([&*populations, &factor, &level, name, loss, estimator].map(String::from));
                }
            }
        }
        let columns = ["populations", "factor", "level", "prior", "loss", "estimator"].into_iter().enumerate();
        columns
            .fold(Table::default(), |table, (index, column)| {
                table.with_text(column, names.iter().map(|row| &row[index]))
            })
            .with_counts("designs", numbers.iter().map(|row| row[0] as usize))
            .with_numbers("ratio", numbers.iter().map(|row| row[1]))
            .with_numbers("mcse", numbers.iter().map(|row| row[2]))
    }
}
