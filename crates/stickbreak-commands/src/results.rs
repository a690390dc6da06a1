//! The tables of a run, and its folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::join;
use stickbreak::posterior;
use stickbreak::words::counted;
use stickbreak::{
    Message, flag, message,
    numerics::threads::in_pool,
    posterior::{checks::Checks, shape::PopulationFindings, units::UnitEstimates},
    table::Table,
};
use stickbreak_io::run::{Destination, Run};
use stickbreak_report::{FitReport, Page};

use crate::{Context, Error, Outcome, Result, Status, assessment, bands, items, summary};

/// The name of the page in a run folder.
pub(crate) const REPORT: &str = "report.html";

/// All that is worked out from a finished run.
pub(crate) struct Results {
    pub units: UnitEstimates,
    pub population: PopulationFindings,
    pub checks: Checks,
    /// The headline results that rest on a prior.
    pub reliances: Vec<posterior::sensitivity::Reliance>,
    density: Table,
    others: Vec<(&'static str, Table)>,
}

impl Results {
    pub(crate) fn of(run: &Run, context: &Context) -> Result<Self> {
        let fit = &run.fit;
        let has_clusters = fit.model().has_clusters();
        let of_units = || fit.units(&run.unit_options, &context.sampling());
        let of_clusters = || {
            (run.co_clustering && has_clusters && fit.data().structure.groups.is_none())
                .then(|| posterior::co_clustering::co_clustering(fit))
                .transpose()
        };
        let of_population =
            || (posterior::shape::population_findings(fit, &run.unit_options), posterior::density::table(fit, None));
        let of_model = || {
            (
                Checks::new(fit).with_groupings(fit, &run.account.groupings),
                posterior::functionals::rasch_functionals(fit),
            )
        };
        let ((units, together), ((population, density), (checks, functionals))) =
            in_pool(fit.options().effort.threads, || {
                Ok(join(|| join(of_units, of_clusters), || join(of_population, of_model)))
            })?;
        context.check()?;
        let (mut units, together) = (units?, together?);
        if let Some(together) = &together {
            units.table = units.table.with_counts("cluster", together.partition.iter().copied());
        }
        let cuts = run.unit_options.cuts(fit);
        let others = [
            ("summary", Some(posterior::tables::summary(fit))),
            ("clusters", Some(posterior::tables::clusters(fit))),
            ("coefficients", posterior::regression::coefficients(fit)),
            ("groups", posterior::groups::table(fit, &cuts)),
            ("contrasts", posterior::groups::contrasts(fit, &cuts)),
            (
                "group_densities",
                (!fit.data().group_names().is_empty())
                    .then(|| posterior::groups::stacked(fit, |group| posterior::density::table(fit, Some(group)))),
            ),
            ("influence", posterior::influence::table(fit)?),
            ("unit_draws", posterior::units::draws::joint(fit)?),
            ("functionals", functionals?),
            ("co_clustering", together.map(|together| together.table(fit.data().ids.as_deref()))),
            ("checks", (!checks.0.is_empty()).then(|| checks.summary())),
        ];
        let of_assessment =
            in_pool(fit.options().effort.threads, || Ok(assessment::complete(run, &mut units.table, &cuts, context)))??;
        let others = others.into_iter().filter_map(|(name, table)| Some((name, table?))).chain(of_assessment);
        let of_items = in_pool(fit.options().effort.threads, || Ok(items::tables(fit)))??;
        let others = others.chain(of_items).chain(bands::tables(run, &units.table)?).collect();
        Ok(Self { units, population, checks, reliances: posterior::sensitivity::reliances(fit), density, others })
    }

    /// Every table but the draws. Each is saved under its name as CSV.
    fn tables(&self) -> impl Iterator<Item = (&str, &Table)> {
        let others = self.others.iter().chain(self.checks.tables()).map(|(name, table)| (*name, table));
        [("units", &self.units.table), ("density", &self.density)].into_iter().chain(others)
    }

    pub(crate) fn table(&self, wanted: &str) -> Option<&Table> {
        self.tables().find(|(name, _)| *name == wanted).map(|(_, table)| table)
    }

    pub(crate) fn report<'a>(&'a self, run: &'a Run) -> FitReport<'a> {
        let Self { units, population, checks, density, others: tables, .. } = self;
        let (fit, source, notes, options) = (&run.fit, &run.input, &run.account.facts, &run.unit_options);
        FitReport { fit, source, notes, options, units, population, density, checks, tables }
    }

    pub(crate) fn page(&self, run: &Run) -> Page {
        let mut page = self.report(run).page();
        let theta = run.unit_options.trait_name.as_deref().unwrap_or(run.fit.words().theta);
        stickbreak_report::assessment::add(&mut page, &run.fit, theta, |name| self.table(name));
        page.findings.extend(self.reliances.iter().map(ToString::to_string));
        page.warnings.extend(self.cautions(run).iter().map(Message::to_string));
        page
    }

    /// Those of the reading, and what to do about a column that groups the units.
    pub(crate) fn cautions(&self, run: &Run) -> Vec<Message> {
        run.account.cautions.iter().cloned().chain(self.checks.grouping_advice(&run.account.groupings)).collect()
    }

    pub(crate) fn save(&self, run: &Run, destination: &Destination, context: &Context) -> Result<PathBuf> {
        let write_tables = || -> Result<_> {
            let mut folder = destination.stage(run)?;
            for (name, table) in self.tables() {
                folder.table(&format!("{name}.csv"), table, &|| context.monitor.interrupted())?;
            }
            Ok(folder)
        };
        let (folder, html) =
            in_pool(run.fit.options().effort.threads, || Ok(join(write_tables, || self.page(run).html())))?;
        let mut folder = folder?;
        folder.text(REPORT, &html)?;
        folder.commit(run)
    }

    pub(crate) fn into_outcome(self, run: Arc<Run>, folder: Option<&Path>, context: &Context) -> Outcome {
        let (page, cautions) = (context.keeps_page.then(|| self.page(&run)), self.cautions(&run));
        let outcome = Outcome::new(summary::text(&run, &self, folder), summary::json(&run, &self, folder));
        let checks = self.checks.0.into_iter().flat_map(|check| check.tables);
        let tables =
            [("units", self.units.table), ("density", self.density)].into_iter().chain(self.others).chain(checks);
        let mut outcome = tables.fold(outcome, |outcome, (name, table)| outcome.with_table(name, table));
        outcome.tables_in_json = vec![
            "checks",
            "summary",
            "coefficients",
            "groups",
            "contrasts",
            "dif",
            "weighted",
            "bands",
            "items",
            "units",
        ];
        (outcome.run, outcome.page) = (Some(run.clone()), page);
        outcome.with_notes(cautions).with_notes(assessment::caution(&run)).resting_on(&run)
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
        Ok((results, folder)) => Ok(results.into_outcome(Arc::new(run), folder.as_deref(), context)),
        Err(Error::Interrupted) => {
            run.is_finished = false;
            unfinished(Arc::new(run), destination)
        }
        Err(error) => Err(match destination {
            Some(place) => place.rescue(&run, error),
            None => error,
        }),
    }
}

pub(crate) fn unfinished(run: Arc<Run>, destination: Option<&Destination>) -> Result<Outcome> {
    let folder = destination.map(|destination| destination.stage(&run)?.commit(&run)).transpose()?;
    let folder = folder.map(|folder| folder.display().to_string());
    let draws = run.fit.draws_per_chain();
    let text = message!(
        "Interrupted with up to {} in a chain. {}",
        counted(draws, "draw"),
        folder.as_ref().map_or("It can be resumed.".into(), |folder| {
            message!("To go on: {}", flag::command::RESUME.on(folder))
        })
    );
    let json = serde_json::json!({"out": folder, "finished": false, "converged": false, "draws_per_chain": draws});
    Ok(Outcome { status: Status::Interrupted, run: Some(run), ..Outcome::new(text, json) })
}
