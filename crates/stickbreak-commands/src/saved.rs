//! `summary` and `resume`: a run that exists already.

use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};
use stickbreak::{
    limits,
    options::{Effort, UnitOptions},
};
use stickbreak_io::run::{Destination, Run};

use crate::{
    Context, Outcome, Result,
    results::{self, Results},
};

/// The results of a run, perhaps with other options for its units, and perhaps saved under another name.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct SummaryRequest {
    /// The run folder
    pub run: PathBuf,
    /// What to work out for each unit, where it is to differ from the run
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub units: UnitOptions,
    /// Save the run with these results in this folder
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,
    /// Replace an earlier run in that folder
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub force: bool,
}

/// More draws. `draws` counts those that the run has already.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ResumeRequest {
    /// The run folder
    pub run: PathBuf,
    /// How long to sample
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub effort: Effort,
    /// Save the longer run in this folder (default: in the place of the run)
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,
    /// Replace an earlier run in that folder
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub force: bool,
}

#[cfg(feature = "clap")]
pub(crate) const RESUME_HELP: &str = "--draws and --max-draws count the draws that the run has already. With neither, an \
    interrupted run finishes, a converged run doubles, and any other goes on until it converges.";

/// The given options, and the run's own for the rest.
pub(crate) fn unit_options(given: UnitOptions, run: &Run) -> UnitOptions {
    let own = &run.unit_options;
    UnitOptions {
        cut: given.cut.or(own.cut),
        top: given.top.or(own.top),
        plausible_values: given.plausible_values.or(own.plausible_values),
    }
}

pub(crate) fn summary(request: SummaryRequest, context: &Context) -> Result<Outcome> {
    let mut run = context.any_run(&request.run)?;
    let destination = request.out.map(|path| Destination::new(&path, request.force)).transpose()?;
    if !run.is_finished {
        return results::unfinished(run, destination.as_ref());
    }
    let options = unit_options(request.units, &run);
    if options != run.unit_options {
        Arc::make_mut(&mut run).unit_options = options;
    }
    let results = Results::of(&run, context)?;
    let folder = destination.map(|destination| results.save(&run, &destination, context)).transpose()?;
    Ok(results.into_outcome(run, folder.as_deref(), context))
}

pub(crate) fn resume(request: ResumeRequest, context: &Context) -> Result<Outcome> {
    let mut run = Arc::unwrap_or_clone(context.any_run(&request.run)?);
    let destination = match &request.out {
        Some(path) => Some(Destination::new(path, request.force)?),
        None if context.lends_run(&request.run) => None,
        None => Some(Destination::new(&request.run, true)?),
    };
    let effort = effort(request.effort, &run);
    run.fit.resume(&effort, &context.sampling())?;
    run.is_finished = run.fit.is_finished();
    results::conclude(run, destination.as_ref(), context)
}

/// Unless told otherwise, an interrupted run does what it set out to do, a converged run doubles, and any other goes
/// on until it converges.
fn effort(given: Effort, run: &Run) -> Effort {
    let doubled = (2 * run.fit.draws_per_chain()).min(limits::DRAWS);
    match given {
        Effort { draws: None, max_draws: None, threads } if !run.is_finished => {
            Effort { threads, ..run.fit.options.effort }
        }
        Effort { draws: None, max_draws: None, .. } if run.fit.converged() => Effort { draws: Some(doubled), ..given },
        _ => given,
    }
}
