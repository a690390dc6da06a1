//! Each Stickbreak command as a function, shared by the command line, R and Python.
//!
//! A [`Command`] and a [`Context`] go in, and an [`Outcome`] comes out. Nothing here touches the terminal.

mod assessment;
mod bands;
pub mod bank;
pub mod compare;
mod context;
#[cfg(feature = "clap")]
pub mod embed;
mod files;
pub mod fit;
pub mod items;
pub mod mixed;
mod outcome;
pub mod predict;
pub mod prior;
mod report;
mod results;
pub mod saved;
pub mod score;
pub mod sensitivity;
pub mod simulate;
mod structured;
pub mod study;
mod summary;
pub mod text;

use stickbreak::message;

use serde::{Deserialize, Serialize};

pub use context::{Context, Monitor};
pub use outcome::{Outcome, Status, table_json};
pub use stickbreak_io::{Cell, Cells, Error, Result, Sheet, run::Run};
pub use stickbreak_report::Page;

/// A request. As JSON it is one flat object: `command`, and the flags with `_` for `-`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Subcommand))]
#[serde(tag = "command", rename_all = "lowercase")]
#[allow(clippy::large_enum_variant, reason = "a process holds one request at a time")]
pub enum Command {
    /// Show what a prior on alpha implies for the clusters and their weights
    Prior(prior::PriorRequest),
    /// Turn a belief about the clusters into a prior on alpha
    Elicit(prior::ElicitRequest),
    /// Evaluate the law of alpha, the clusters or a weight under a prior, or draw from it
    Law(prior::LawRequest),
    /// Fit an item response model to the answers to a test
    Irt(fit::IrtRequest),
    /// Fit the effects of sites or studies, from estimates or counts
    Effects(fit::EffectsRequest),
    /// Fit a mixed model or a multisite trial to a row for each person or visit
    Mixed(mixed::MixedRequest),
    /// Estimate the density of one column of values
    Density(fit::DensityRequest),
    /// Estimate new units under the posterior of a run, or score people from a bank of items
    Score(score::ScoreRequest),
    /// Add draws to a run, or finish one that was interrupted
    #[cfg_attr(feature = "clap", command(after_help = saved::RESUME_HELP))]
    Resume(saved::ResumeRequest),
    /// Show the results of a run again, or save it with other options for its units
    Summary(saved::SummaryRequest),
    /// Write the HTML report of a run again, or its figures as SVG
    Report(report::ReportRequest),
    /// Compare runs on the same data by how well they predict a new unit
    Compare(compare::CompareRequest),
    /// Show the results of a run under other priors on alpha
    Sensitivity(sensitivity::SensitivityRequest),
    /// Simulate a test or a multisite trial, with its truth
    Simulate(simulate::SimulateRequest),
    /// Run a simulation study from a plan
    Study(study::StudyRequest),
    /// Show how well one run predicts each of its units when that is left out
    #[cfg_attr(feature = "clap", command(skip))]
    Loo(compare::LooRequest),
    /// List the tasks of a study that remain
    #[cfg_attr(feature = "clap", command(skip))]
    #[serde(rename = "study-tasks")]
    StudyTasks(study::StudyRequest),
    /// Run one of those tasks
    #[cfg_attr(feature = "clap", command(skip))]
    #[serde(rename = "study-task")]
    StudyTask(study::TaskRequest),
    /// Keep its result in the study's folder
    #[cfg_attr(feature = "clap", command(skip))]
    #[serde(rename = "study-keep")]
    StudyKeep(study::KeepRequest),
}

impl Command {
    /// Reads a request from JSON. A null stands for the default, and an unknown option is refused.
    pub fn from_json(json: &str) -> Result<Self> {
        let invalid = |cause: serde_json::Error| Error::Invalid(message!("the request is wrong: {cause}"));
        let mut given: serde_json::Map<_, _> = serde_json::from_str(json).map_err(invalid)?;
        given.retain(|_, value| !value.is_null());
        let command = Self::deserialize(&given).map_err(invalid)?;
        // Serde cannot refuse unknown fields of flattened types, so look for the ones that left no trace.
        let known = serde_json::to_value(&command).map_err(invalid)?;
        let is_empty = |value: &serde_json::Value| value.as_array().is_some_and(Vec::is_empty);
        match given.iter().find(|(name, value)| known.get(name).is_none() && !is_empty(value)) {
            Some((name, _)) => Err(Error::Invalid(message!("there is no option named {name}"))),
            None => Ok(command),
        }
    }

    /// Carries out the request.
    pub fn run(self, context: &Context) -> Result<Outcome> {
        match self {
            Self::Prior(request) => prior::describe(request, context),
            Self::Elicit(request) => prior::elicit(request, context),
            Self::Law(request) => prior::law(request, context),
            Self::Irt(request) => fit::irt(request, context),
            Self::Effects(request) => fit::effects(request, context),
            Self::Mixed(request) => mixed::fit(request, context),
            Self::Density(request) => fit::density(request, context),
            Self::Score(request) => score::run(request, context),
            Self::Resume(request) => saved::resume(request, context),
            Self::Summary(request) => saved::summary(request, context),
            Self::Report(request) => report::run(request, context),
            Self::Compare(request) => compare::run(request, context),
            Self::Loo(request) => compare::loo(request, context),
            Self::Sensitivity(request) => sensitivity::run(request, context),
            Self::Simulate(request) => simulate::run(request, context),
            Self::Study(request) => study::run(request, context),
            Self::StudyTasks(request) => study::tasks(request, context),
            Self::StudyTask(request) => study::task(request, context),
            Self::StudyKeep(request) => study::keep(request, context),
        }
    }
}
