//! `compare`: which run best predicts a unit that it has not seen.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stickbreak::posterior;
use stickbreak::posterior::{compare::compare, loo::Prediction};

use crate::{Context, Outcome, Result, Status, table_json, text};

/// Leave-one-unit-out and WAIC for several runs.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct CompareRequest {
    /// Two or more run folders
    #[cfg_attr(feature = "clap", arg(value_name = "RUN", required = true, num_args = 2..))]
    pub runs: Vec<PathBuf>,
}

const SHOWN: [&str; 8] = ["run", "elpd_diff", "se_diff", "elpd_loo", "se_loo", "p_loo", "elpd_waic", "max_pareto_k"];

pub(crate) fn run(request: CompareRequest, context: &Context) -> Result<Outcome> {
    let runs = request.runs.iter().map(|path| Ok((path.to_string_lossy(), context.run(path)?)));
    let runs = runs.collect::<Result<Vec<_>>>()?;
    let fits: Vec<_> = runs.iter().map(|(name, run)| (&**name, &*run.fit)).collect();
    let comparison = compare(&fits, &context.sampling())?;
    let shown = comparison.table.select(SHOWN);
    let text = format!("{}\n{}", text::table(&shown), comparison.findings.join("\n"));
    let json = serde_json::json!({"comparison": table_json(&comparison.table), "findings": comparison.findings});
    let status = if fits.iter().all(|(_, fit)| fit.converged()) { Status::Done } else { Status::NotConverged };
    Ok(Outcome { status, ..Outcome::new(text, json) }.with_table("comparison", comparison.table))
}

/// Leave-one-unit-out for one run, unit by unit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LooRequest {
    /// The run folder.
    pub run: PathBuf,
}

pub(crate) fn loo(request: LooRequest, context: &Context) -> Result<Outcome> {
    let run = context.run(&request.run)?;
    let loo = posterior::compare::loo(&run.fit, &context.sampling())?;
    let total = |part: fn(&Prediction) -> f64| {
        let total = loo.total(part);
        serde_json::json!({"estimate": total.sum, "se": total.se})
    };
    let json = serde_json::json!({
        "elpd_loo": total(|unit| unit.elpd_loo),
        "p_loo": total(|unit| unit.lpd - unit.elpd_loo),
        "draws": loo.draws,
        "unreliable": loo.unreliable(),
    });
    let text = format!("elpd_loo is {:.1}.", loo.total(|unit| unit.elpd_loo).sum);
    Ok(Outcome::new(text, json).with_table("pointwise", loo.table()).resting_on(&run))
}
