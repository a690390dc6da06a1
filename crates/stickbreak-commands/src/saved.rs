//! `summary` and `resume`: a run that exists already.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use stickbreak::{
    Fit, limits,
    options::{Effort, FitOptions, Scale, UnitOptions},
    presentation::{Presentation, Transform},
    require,
};
use stickbreak_io::run::{Destination, Run};

use crate::{
    Context, Error, Outcome, Result,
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
    /// For a test, another reported scale: standard, items, or the population's MEAN,SD. Cuts that you give are on it
    #[cfg_attr(feature = "clap", arg(long, value_name = "SCALE", allow_hyphen_values = true))]
    pub scale: Option<Scale>,
    /// What the test measures, for the report
    #[cfg_attr(feature = "clap", arg(long = "trait", value_name = "WORDS"))]
    #[serde(rename = "trait")]
    pub named_trait: Option<String>,
    /// How to show effects, where it is to differ from the run
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub presentation: Presentation,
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

/// The user gives a cut on the scale that is shown, and a run keeps it on the one that is modelled.
pub(crate) fn with_modelled_cuts(given: UnitOptions, transform: Transform) -> Result<UnitOptions> {
    given.check()?;
    Ok(UnitOptions {
        cut: given.cut.iter().map(|&cut| transform.modelled_cut(cut)).collect::<stickbreak::Result<_>>()?,
        ..given
    })
}

/// The given options, and the run's own for the rest.
pub(crate) fn unit_options(given: UnitOptions, run: &Run) -> Result<UnitOptions> {
    let (given, own) = (with_modelled_cuts(given, run.fit.transform())?, &run.unit_options);
    Ok(UnitOptions {
        cut: if given.cut.is_empty() { own.cut.clone() } else { given.cut },
        trait_name: given.trait_name.or(own.trait_name.clone()),
        top: given.top.or(own.top),
        plausible_values: given.plausible_values.or(own.plausible_values),
    })
}

pub(crate) fn summary(request: SummaryRequest, context: &Context) -> Result<Outcome> {
    let mut run = context.any_run(&request.run)?;
    let destination = request.out.map(|path| Destination::new(&path, request.force)).transpose()?;
    if !run.is_finished {
        return results::unfinished(run, destination.as_ref());
    }
    if request.presentation != Presentation::default() {
        require!(
            run.fit.data().is_effects(),
            "this is no run of effects, so its scale and its level cannot be changed"
        );
        let presentation = request.presentation.or(&run.fit.options().presentation);
        Arc::make_mut(&mut run).fit.present(presentation)?;
    }
    require!(
        request.named_trait.is_none() || run.fit.model().test.is_some(),
        "only a test has a {}",
        stickbreak::flag::TRAIT
    );
    crate::bands::rescale(&mut run, request.scale)?;
    let options = unit_options(UnitOptions { trait_name: request.named_trait, ..request.units }, &run)?;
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
    let mut note = None;
    match run.fit.resume(&effort, &context.sampling()) {
        Err(stale @ stickbreak::Error::Stale) => {
            let options = FitOptions { effort, ..run.fit.options().clone() };
            let fresh = Fit::run(run.fit.data().clone(), &options, &context.sampling())?;
            let is_replaced =
                destination.is_some() && request.out.as_ref().is_none_or(|out| is_same(out, &request.run));
            let kept = match is_replaced {
                true => format!(" The earlier run is kept in {}.", keep_beside(&run, &request.run, context)?.display()),
                false => String::new(),
            };
            note = Some(format!("The data were fitted afresh, since {stale}.{kept}"));
            run.fit = fresh;
        }
        other => other?,
    }
    run.is_finished = run.fit.is_finished();
    Ok(results::conclude(run, destination.as_ref(), context)?.with_notes(note))
}

fn is_same(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}

/// Saves a run beside its folder, under a free name and no more openly.
fn keep_beside(run: &Run, folder: &Path, context: &Context) -> Result<PathBuf> {
    let failed = |cause: std::io::Error| Error::Failed(format!("cannot keep a copy of {}: {cause}", folder.display()));
    let folder = folder.canonicalize().map_err(failed)?;
    let named = |number: usize| {
        let mut name = folder.clone().into_os_string();
        name.push(if number == 1 { "-earlier".into() } else { format!("-earlier-{number}") });
        PathBuf::from(name)
    };
    let path = (1..).map(named).find(|path| path.symlink_metadata().is_err()).expect("names never run out");
    std::fs::create_dir(&path)
        .and_then(|()| std::fs::set_permissions(&path, folder.metadata()?.permissions()))
        .map_err(failed)?;
    let destination = Destination::new(&path, false)?;
    match run.is_finished {
        true => Results::of(run, context)?.save(run, &destination, context),
        false => destination.stage(run)?.commit(run),
    }
}

/// Unless told otherwise, an interrupted run does what it set out to do, a converged run doubles, and any other goes
/// on until it converges.
fn effort(given: Effort, run: &Run) -> Effort {
    let doubled = (2 * run.fit.draws_per_chain()).min(limits::DRAWS);
    match given {
        Effort { draws: None, max_draws: None, threads } if !run.is_finished => {
            Effort { threads, ..run.fit.options().effort }
        }
        Effort { draws: None, max_draws: None, .. } if run.fit.converged() => Effort { draws: Some(doubled), ..given },
        _ => given,
    }
}
