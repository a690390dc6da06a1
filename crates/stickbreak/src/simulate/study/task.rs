//! One fit of one simulated data set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::data::Dataset;
use crate::options::{FitOptions, Identify, Scale, UnitOptions};
use crate::population::Affine;
use crate::sampler::Monitor;
use crate::simulate::{Design, ESTIMATORS, Instrument, LOSSES, losses};
use crate::{Error, Fit, Result};

/// All that is needed to make one row of a study's results.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// Its identity, in hexadecimal digits: a hash of the plan's seed, the design, the replication and the prior.
    pub id: String,
    /// The design.
    pub design: Design,
    /// The seed of the data.
    pub data_seed: u64,
    /// The options of the fit, with its seed.
    pub options: FitOptions,
}

/// How a fit ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It converged.
    Converged,
    /// It has losses, but did not converge.
    NotConverged,
    /// It gave nothing.
    Failed,
}

/// What came of a task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    /// The task's identity.
    pub id: String,
    /// How it ended.
    pub status: Status,
    /// Why it failed, or what did not converge.
    pub message: String,
    /// Those of the measures that exist.
    pub measures: BTreeMap<String, f64>,
}

/// The names of everything that is measured, with the losses as `LOSS_ESTIMATOR`.
pub(super) fn measure_names() -> Vec<String> {
    let facts = ["test_length", "achieved", "draws", "clusters", "coverage", "interval_width"].map(String::from);
    facts
        .into_iter()
        .chain(LOSSES.iter().flat_map(|loss| ESTIMATORS.map(|estimator| format!("{loss}_{estimator}"))))
        .collect()
}

impl Task {
    /// Simulates, fits and scores. Its only error is an interruption: any other trouble is part of the result.
    pub fn run(&self, monitor: &dyn Monitor) -> Result<Finished> {
        let mut measures = BTreeMap::new();
        let (status, message) = match self.measure(monitor, &mut measures) {
            Ok(None) => (Status::Converged, String::new()),
            Ok(Some(failure)) => (Status::NotConverged, failure),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(cause) => (Status::Failed, cause.to_string()),
        };
        measures.retain(|_, value| value.is_finite());
        Ok(Finished { id: self.id.clone(), status, message, measures })
    }

    /// Fills in the measures, and names the first variable that has not converged.
    fn measure(&self, monitor: &dyn Monitor, measures: &mut BTreeMap<String, f64>) -> Result<Option<String>> {
        let mut record = |name: &str, value: f64| measures.insert(name.into(), value);
        let simulation = self.design.simulate(self.data_seed)?;
        let to_truth = match &simulation.instrument {
            Instrument::Trial(trial) => {
                record("achieved", trial.informativeness);
                Affine::IDENTITY
            }
            Instrument::Test(test) => {
                record("test_length", test.items.len() as f64);
                record("achieved", test.reliability(self.design.reliability_by.unwrap_or_default()));
                let (shift, variance) = self.design.shape.moments();
                match self.options.items.identify {
                    Some(Identify::Ability) => Affine { shift, scale: variance.sqrt() },
                    // The true items obey the fit's constraints, but for the common factor on their slopes.
                    _ => Affine { shift: 0.0, scale: 1.0 / test.factor },
                }
            }
        };
        // Identifiers decide how ties are broken, so a fit of the saved file, which has them, gives this same result.
        let ids = Some((1..=simulation.truth.len()).map(|id| id.to_string()).collect());
        let mut options = self.options.clone();
        if matches!(simulation.instrument, Instrument::Test(_)) && options.items.identify != Some(Identify::Ability) {
            // Losses are measured on the true scale, to which only the items lead.
            options.items.scale = Some(Scale::Items);
        }
        let fit = Fit::run(Dataset { ids, ..simulation.data }, &options, monitor)?;
        if !fit.is_finished() {
            return Err(Error::Interrupted);
        }
        record("draws", fit.draws_per_chain() as f64);
        record("clusters", fit.summary("clusters").map_or(1.0, |summary| summary.mean));
        let (units, truth) = (fit.units(&UnitOptions::default(), monitor)?.table, simulation.truth);
        let column =
            |name| units.numbers(name).into_iter().flatten().map(|&value| to_truth.apply(value)).collect::<Vec<_>>();
        for estimator in ESTIMATORS {
            for (loss, value) in LOSSES.iter().zip(losses(&column(estimator), &truth)) {
                record(&format!("{loss}_{estimator}"), value);
            }
        }
        let (lower, upper, count) = (column("lower"), column("upper"), truth.len());
        record(
            "coverage",
            (0..count).filter(|&unit| (lower[unit]..=upper[unit]).contains(&truth[unit])).count() as f64 / count as f64,
        );
        record("interval_width", (0..count).map(|unit| upper[unit] - lower[unit]).sum::<f64>() / count as f64);
        Ok(fit.failures().first().map(|(variable, lack)| format!("{variable}: {lack}")))
    }
}
