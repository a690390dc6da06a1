//! The tables of a run, and its folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use stickbreak::{options::Family, posterior::shape::PopulationFindings, table::Table};
use stickbreak_io::{
    phrase,
    run::{Destination, Run},
};

use crate::{Context, Error, Outcome, Result, Status, summary};

/// All that is worked out from a finished run.
pub(crate) struct Results {
    /// Each is saved under its name as CSV. The draws are not among them.
    pub tables: Vec<(&'static str, Table)>,
    pub population: PopulationFindings,
    pub reliability: f64,
}

impl Results {
    pub(crate) fn of(run: &Run, context: &Context) -> Result<Self> {
        let fit = &run.fit;
        let mut units = fit.units(&run.unit_options, &context.sampling())?;
        let has_clusters = fit.options.population.population != Family::Normal;
        let together = (run.co_clustering && has_clusters).then(|| fit.co_clustering()).transpose()?;
        if let Some(together) = &together {
            units.table = units.table.with_counts("cluster", together.partition.iter().copied());
        }
        let tables = [
            ("summary", Some(fit.summary_table())),
            ("units", Some(units.table)),
            ("items", fit.items_table()),
            ("density", Some(fit.density_table())),
            ("clusters", Some(fit.clusters_table())),
            ("functionals", fit.rasch_functionals()?),
            ("co_clustering", together.map(|together| together.table(fit.data.ids.as_deref()))),
        ];
        Ok(Self {
            tables: tables.into_iter().filter_map(|(name, table)| Some((name, table?))).collect(),
            population: fit.population_findings(&run.unit_options),
            reliability: units.reliability,
        })
    }

    pub(crate) fn table(&self, wanted: &str) -> Option<&Table> {
        self.tables.iter().find(|(name, _)| *name == wanted).map(|(_, table)| table)
    }

    pub(crate) fn save(&self, run: &Run, destination: &Destination, context: &Context) -> Result<PathBuf> {
        let mut folder = destination.stage(run)?;
        for (name, table) in &self.tables {
            context.check()?;
            folder.table(&format!("{name}.csv"), table)?;
        }
        folder.commit(run)
    }

    pub(crate) fn into_outcome(self, run: Arc<Run>, folder: Option<&Path>) -> Outcome {
        let mut outcome = Outcome::new(summary::text(&run, &self, folder), summary::json(&run, &self, folder));
        outcome.notes.extend(run.account.cautions.iter().cloned());
        outcome.tables.extend(self.tables.into_iter().map(|(name, table)| (name.to_owned(), table)));
        outcome.tables_in_json = vec!["summary", "items", "units"];
        outcome.run = Some(run.clone());
        outcome.resting_on(&run)
    }
}

/// Works out the results of a run that has just been sampled, and saves it. If the user stops either, the draws are
/// still saved.
pub(crate) fn conclude(mut run: Run, destination: Option<&Destination>, context: &Context) -> Result<Outcome> {
    let finish = || {
        if !run.is_finished {
            return Err(Error::Interrupted);
        }
        let results = Results::of(&run, context)?;
        let folder = destination.map(|destination| results.save(&run, destination, context)).transpose()?;
        Ok((results, folder))
    };
    match finish() {
        Ok((results, folder)) => Ok(results.into_outcome(Arc::new(run), folder.as_deref())),
        Err(Error::Interrupted) => {
            run.is_finished = false;
            unfinished(Arc::new(run), destination)
        }
        Err(error) => Err(error),
    }
}

pub(crate) fn unfinished(run: Arc<Run>, destination: Option<&Destination>) -> Result<Outcome> {
    let folder = destination.map(|destination| destination.stage(&run)?.commit(&run)).transpose()?;
    let folder = folder.map(|folder| folder.display().to_string());
    let draws = run.fit.draws_per_chain();
    let text = format!(
        "Interrupted after {} per chain. {}",
        phrase::count(draws, "draw"),
        folder.as_ref().map_or("It can be resumed.".to_owned(), |folder| {
            format!("To go on: stickbreak resume {}", phrase::shell_word(folder))
        })
    );
    let json = serde_json::json!({"out": folder, "finished": false, "converged": false, "draws_per_chain": draws});
    Ok(Outcome { status: Status::Interrupted, run: Some(run), ..Outcome::new(text, json) })
}
