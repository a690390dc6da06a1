//! `mixed`: a mixed model from person-level rows, and predictions under one.

use serde::{Deserialize, Serialize};
use stickbreak::{message, options::EffectPriors, posterior, presentation::Presentation, table::Table, words::counted};
use stickbreak_io::{
    Account, Reading, Sheet,
    mixed::{self, MixedColumns},
    run::Run,
};

use crate::{
    Context, Outcome, Result,
    fit::{Input, Job, Settings},
};

/// A fit of a mixed model.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct MixedRequest {
    /// The model
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub columns: MixedColumns,
    /// The rows
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub input: Input,
    /// The priors of the coefficients and the population's spread
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Population, prior and sampling"))]
    #[serde(flatten)]
    pub priors: EffectPriors,
    /// The rest
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub settings: Settings,
    /// How to show the results
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub presentation: Presentation,
    /// Work out which units cluster together
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub co_clustering: bool,
}

pub(crate) fn fit(request: MixedRequest, context: &Context) -> Result<Outcome> {
    let job = Job::new(&request.input, request.settings, context)?;
    let reading = job.read(|sheet, common| mixed::read(sheet, common, &request.columns))?;
    job.of_effects(request.priors, request.presentation, &reading)?.fit(reading, request.co_clustering)
}

/// The expected outcome of each row of a sheet.
pub(crate) fn predict(run: &Run, sheet: &Sheet, input: &Input, context: &Context) -> Result<(Table, Account)> {
    let Reading { data, mut account } = mixed::read_for_prediction(sheet, &input.columns, run.fit.data())?;
    let table = posterior::mixed::predictions(&run.fit, &data, &context.sampling())?;
    let unknown = table.numbers("mean").unwrap_or_default().iter().filter(|mean| mean.is_nan()).count();
    account.cautions.extend((unknown > 0).then(|| {
        message!(
            "There is no prediction for {} in new units: each unit has an intercept of its own, and theirs is unknown.",
            counted(unknown, "row")
        )
    }));
    Ok((table, account))
}
