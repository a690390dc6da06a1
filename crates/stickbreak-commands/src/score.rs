//! `score`: new units under a saved posterior.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stickbreak::posterior;
use stickbreak::words::counted;
use stickbreak::{
    data::Observations,
    options::{Scale, UnitOptions},
    table::Table,
};
use stickbreak_io::{
    Account, Places,
    effects::{self, EffectColumns, Plan},
    responses::ResponseColumns,
    values, write,
};

use crate::{
    Context, Outcome, Result, assessment,
    bank::{self, BankOptions},
    fit::Input,
    predict, saved,
};

/// Estimates for new units, which do not change the posterior.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ScoreRequest {
    /// The run folder, or a table of items whose parameters are known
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
    /// Another reported scale: standard, items, or the MEAN,SD of the run's population or of the reference
    #[cfg_attr(feature = "clap", arg(long, value_name = "SCALE", allow_hyphen_values = true))]
    pub scale: Option<Scale>,
    /// How to score from known items
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "For a bank of items"))]
    #[serde(flatten)]
    pub bank: BankOptions,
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
    if context.has_table(&request.run) || request.bank.reference.is_some() {
        return bank::score(&request, context);
    }
    let mut run = context.run(&request.run)?;
    request.bank.check_for_run()?;
    crate::bands::rescale(&mut run, request.scale)?;
    stickbreak::require!(
        !request.conditioned || assessment::is_conditioned(&run),
        "{} is for a run of irt with groups or covariates",
        stickbreak::flag::CONDITIONED
    );
    let is_bare = assessment::is_conditioned(&run) && !request.conditioned;
    let bare = is_bare.then(|| posterior::marginal::without_structure(&run.fit, None)).transpose()?;
    let (data, common) = (run.fit.data(), &request.input.columns);
    let sheet = context.sheet(&request.input.file, &request.input.format)?;
    let (plan, is_described) =
        (Plan::Fitted(data, &run.account), data.structure.covariates.is_some() || data.structure.groups.is_some());
    let reading = match &data.observations {
        _ if data.structure.mixed.is_some() => {
            stickbreak::require!(
                request.effects == EffectColumns::default() && request.column.is_none(),
                "the run's formula names the columns, so no option can"
            );
            if !stickbreak_io::mixed::has_outcome(&sheet, data)? {
                let (table, account) = crate::mixed::predict(&run, &sheet, &request.input, context)?;
                let text =
                    format!("The table has no outcome, so these are predictions for {}.", counted(table.rows(), "row"));
                return conclude(&request, table, text, account, f64::NAN, Some(&run));
            }
            stickbreak_io::mixed::read_for_scoring(&sheet, common, data)?
        }
        Observations::Responses(_) => {
            assessment::read_new(&run, &sheet, (common, &request.responses), request.conditioned)?
        }
        Observations::Values(_) => values::read_with(&sheet, common, request.column.as_deref(), plan)?,
        _ => match effects::read_for_scoring(&sheet, common, &request.effects, (data, &run.account))? {
            Some(reading) => reading,
            None if is_described && request.effects == EffectColumns::default() => {
                let table = predict::table(&run.fit, &Places::read(&sheet, common, data)?);
                let text = format!(
                    "The table has no outcomes, so these are predictions for {}.",
                    counted(table.rows(), "new unit")
                );
                return conclude(&request, table, text, Account::default(), f64::NAN, Some(&run));
            }
            None => effects::read_with(&sheet, common, &request.effects, plan)?,
        },
    };
    drop(sheet);
    let mut options = saved::unit_options(request.units.clone(), &run)?;
    options.cut = options.cuts(&run.fit);
    let scores =
        posterior::units::score(bare.as_ref().unwrap_or(&run.fit), &reading.data, &options, &context.sampling())?;
    let text = format!("Scored {}.\n{}", counted(reading.data.units(), "unit"), reading.account.facts.join("\n"));
    conclude(&request, scores.table, text, reading.account, scores.reliability, Some(&run))
}

pub(crate) fn conclude(
    request: &ScoreRequest,
    table: Table,
    mut text: String,
    account: Account,
    reliability: f64,
    run: Option<&crate::Run>,
) -> Result<Outcome> {
    if let Some(path) = &request.out {
        write::file(path, request.force, |out| write::csv(&table, out))?;
        text += &format!("\nThe scores are in {}.", path.display());
    }
    let json = serde_json::json!({
        "out": request.out.as_ref().map(|path| path.display().to_string()),
        "converged": run.map(|run| run.fit.converged()),
        "reading": account.facts,
        "cautions": account.cautions,
        "reliability": reliability,
    });
    let mut outcome = Outcome::new(text, json).with_table("units", table).with_notes(account.cautions);
    outcome.tables_in_json = vec!["units"];
    outcome.printed_table = request.out.is_none().then_some("units");
    Ok(run.into_iter().fold(outcome, Outcome::resting_on))
}
