//! `score`: new units under a saved posterior.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stickbreak::posterior;
use stickbreak::words::counted;
use stickbreak::{data::Observations, options::UnitOptions};
use stickbreak_io::{
    effects::{self, EffectColumns},
    responses::ResponseColumns,
    values, write,
};

use crate::{Context, Outcome, Result, assessment, fit::Input, saved};

/// Estimates for new units, which do not change the posterior.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ScoreRequest {
    /// The run folder
    pub run: PathBuf,
    /// The new units
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub input: Input,
    /// Where their answers are
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Columns, for a run of irt"))]
    #[serde(flatten)]
    pub responses: ResponseColumns,
    /// Score people given their group and covariates, as a survey would (default: from their answers alone)
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub conditioned: bool,
    /// Where their estimates or counts are
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Columns, for a run of effects or density"))]
    #[serde(flatten)]
    pub effects: EffectColumns,
    /// The column of values
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub column: Option<String>,
    /// What to work out for each unit, where it is to differ from the run
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Output"))]
    #[serde(flatten)]
    pub units: UnitOptions,
    /// The CSV file to write (default: standard output)
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub out: Option<PathBuf>,
    /// Replace that file if it exists
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub force: bool,
}

pub(crate) fn run(request: ScoreRequest, context: &Context) -> Result<Outcome> {
    request.out.iter().try_for_each(|path| write::check_free(path, request.force))?;
    let run = context.run(&request.run)?;
    stickbreak::require!(
        !request.conditioned || assessment::is_conditioned(&run),
        "{} is for a run of irt with groups or covariates",
        stickbreak::flag::CONDITIONED
    );
    let is_bare = assessment::is_conditioned(&run) && !request.conditioned;
    let bare = is_bare.then(|| posterior::marginal::without_structure(&run.fit, None)).transpose()?;
    let reading = {
        let (sheet, common) = (context.sheet(&request.input.file, &request.input.format)?, &request.input.columns);
        match &run.fit.data().observations {
            Observations::Responses(_) => {
                assessment::read_new(&run, &sheet, (common, &request.responses), request.conditioned)?
            }
            Observations::Values(_) => values::read(&sheet, common, request.column.as_deref())?,
            _ => effects::read(&sheet, common, &request.effects)?,
        }
    };
    let scores = posterior::units::score(
        bare.as_ref().unwrap_or(&run.fit),
        &reading.data,
        &saved::unit_options(request.units, &run),
        &context.sampling(),
    )?;
    let mut text = format!("Scored {}.\n{}", counted(reading.data.units(), "unit"), reading.account.facts.join("\n"));
    if let Some(path) = &request.out {
        write::file(path, request.force, |out| write::csv(&scores.table, out))?;
        text += &format!("\nThe scores are in {}.", path.display());
    }
    let json = serde_json::json!({
        "out": request.out.as_ref().map(|path| path.display().to_string()),
        "converged": run.fit.converged(),
        "reading": reading.account.facts,
        "cautions": reading.account.cautions,
        "reliability": scores.reliability,
    });
    let mut outcome = Outcome::new(text, json).with_table("units", scores.table).with_notes(reading.account.cautions);
    outcome.tables_in_json = vec!["units"];
    outcome.printed_table = request.out.is_none().then_some("units");
    Ok(outcome.resting_on(&run))
}
