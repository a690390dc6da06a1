//! `simulate`: a test or a trial, with its truth.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stickbreak::simulate::{Design, Instrument};
use stickbreak::words::number;
use stickbreak::{flag, message, message::Usage, numerics::random::fresh_seed};

use crate::{Context, Outcome, Result, files};

/// A test or a trial, with its truth.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct SimulateRequest {
    /// The design
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub design: Design,
    /// The seed (default: fresh, and recorded)
    #[cfg_attr(feature = "clap", arg(long))]
    pub seed: Option<u64>,
    /// The folder for data.csv, truth.csv, true_items.csv and simulation.json (default: simulated)
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,
    /// Replace those files if they exist
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub force: bool,
}

/// Simulates. The tables are `data`, `truth` and, for a test, `true_items`.
pub fn run(SimulateRequest { design, seed, out, force }: SimulateRequest, context: &Context) -> Result<Outcome> {
    let seed = seed.unwrap_or_else(fresh_seed);
    let simulation = design.simulate(seed)?;
    let (units, shape, (mean, variance)) = (design.units(), &design.shape, design.shape.moments());
    let mut json = json!({"simulated": true, "seed": seed, "design": design, "version": env!("CARGO_PKG_VERSION")});
    let mut tables = vec![("data".into(), simulation.data_table()), ("truth".into(), simulation.truth_table())];
    let (text, command) = match &simulation.instrument {
        Instrument::Test(test) => {
            json["population"] = json!({"mean": mean, "variance": variance});
            json["test"] = json!(test);
            tables.push(("true_items".into(), test.items_table()));
            let text = format!(
                "Simulated {units} people from a {shape} population, on {} items with a common factor of {} on the slopes.\n\
                 The reliability is {:.3} by the mean error variance, and {:.3} by the mean information.\n",
                test.items.len(),
                number(test.factor),
                test.reliability_by_error,
                test.reliability_by_information
            );
            (text, flag::command::IRT.with(flag::MODEL.text(json["test"]["model"].as_str().unwrap_or_default())))
        }
        Instrument::Trial(trial) => {
            json["trial"] = json!(trial);
            let text = format!(
                "Simulated {units} sites from a {shape} population of effects with mean {} and standard deviation {}.\n\
                 The informativeness index is {:.3}.\n",
                number(trial.mean),
                number(trial.spread),
                trial.informativeness
            );
            let family = json["design"]["family"].as_str().map(|family| flag::FAMILY.text(family));
            match &simulation.data.structure.mixed {
                Some(mixed) => (text, flag::command::MIXED.with(flag::FORMULA.text(&mixed.formula).and(family))),
                None => (text, flag::command::EFFECTS.with(Usage::default())),
            }
        }
    };
    let mut text = message!("{text}The seed is {seed}.\n");
    if let Some(folder) = out.or(context.saves_by_default.then(|| "simulated".into())) {
        files::save(&folder, &[("simulation.json", format!("{json:#}"))], &tables, force)?;
        let command = Usage { input: Some(folder.join("data.csv").display().to_string()), ..command };
        text += message!("The truth is beside the data. To fit them: {command}\n");
    }
    Ok(Outcome { tables, ..Outcome::new(text, json) })
}
