//! `sensitivity`: a run's main results under other priors on alpha.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stickbreak::numerics::threads::in_pool;
use stickbreak::options::UnitOptions;
use stickbreak::posterior;
use stickbreak::posterior::sensitivity::{Alternative, EMPIRICAL_RANGE, Refit};
use stickbreak::prior::{AlphaPrior, FitPrior, PriorOptions, WeightPrior};
use stickbreak::table::Table;
use stickbreak::words::number;
use stickbreak::{Message, Record, flag, message};

use crate::{Context, Outcome, Result, Status, files, table_json, text};

/// The shapes and rates that are tried when no prior is named. Their means run from 0.1 to 2.
const USUAL: [[f64; 2]; 4] = [[1.0, 10.0], [1.0, 3.0], [1.0, 1.0], [2.0, 1.0]];
/// The variables whose means stand side by side, with their headings.
const MAIN: [(&str, &str); 7] = [
    ("clusters", "clusters"),
    ("alpha", "alpha"),
    ("largest_weight", "largest_weight"),
    ("population_sd", "sd"),
    ("population_q10", "q10"),
    ("population_q50", "q50"),
    ("population_q90", "q90"),
];

/// A run's main results under other priors on alpha.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct SensitivityRequest {
    /// The run's folder
    pub run: PathBuf,
    /// A prior to try, written as for --alpha-prior or as fixed:ALPHA. May be repeated (default: 1,10 1,3 1,1 and 2,1)
    #[cfg_attr(feature = "clap", arg(long, value_name = "PRIOR"))]
    #[serde(default)]
    pub versus: Vec<AlphaPrior>,
    /// When to run the sampler again
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    #[serde(default)]
    pub refit: Refit,
    /// Threads (default: one per core)
    #[cfg_attr(feature = "clap", arg(long))]
    pub threads: Option<usize>,
    /// Write the tables into this folder
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,
    /// Replace those files if they exist
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub force: bool,
    /// One more prior to try, or a belief
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub prior: PriorOptions,
}

/// What is kept of the posterior under one prior.
struct Entry {
    prior: Option<AlphaPrior>,
    /// Its row of the overview, and its rows of the variables, the counts and the units.
    tables: [Table; 4],
    caution: Option<Message>,
}

impl Entry {
    fn new(name: &str, fit: &Record, other: Option<&Alternative>, context: &Context) -> stickbreak::Result<Self> {
        let how = match other {
            None => "this run",
            Some(other) if other.is_refit => "refit",
            Some(other) if other.trust.is_enough() => "reweighted",
            Some(_) => "unreliable",
        };
        let caution = match how {
            "unreliable" => {
                Some(message!("the weights for {name} cannot be trusted; leave out {}", flag::REFIT.text("never")))
            }
            "refit" | "this run" if !fit.converged() => Some(message!("the chains under {name} have not converged")),
            _ => None,
        };
        let labelled = |rows: usize| Table::default().with_text("prior", std::iter::repeat_n(name, rows));
        let picked =
            |table: &Table, names: &[&str]| labelled(table.rows()).with_columns_of(table, names.iter().copied());
        let size = other.map_or(f64::NAN, |other| other.trust.effective_size);
        let overview = MAIN.iter().fold(
            labelled(1).with_text("how", [how]).with_numbers("effective_size", [size]),
            |table, (variable, heading)| {
                table.with_numbers(*heading, fit.summary(variable).map(|summary| summary.mean))
            },
        );
        let kept: Vec<usize> =
            (0..fit.variables().len()).filter(|&row| fit.variables()[row] != "log_likelihood").collect();
        let summary = posterior::tables::summary(fit).at_rows(&kept);
        let counts = posterior::tables::clusters(fit);
        let counts = picked(&counts, &["k", "posterior"])
            .with_numbers("prior_chance", counts.numbers("prior").into_iter().flatten().copied());
        let units = posterior::units::score(fit, fit.data(), &UnitOptions::default(), &context.sampling())?.table;
        let variables = picked(&summary, &["variable", "mean", "sd", "q2.5", "median", "q97.5"]);
        let units = picked(&units, &["id", "pm", "sd", "lower", "upper", "cb", "gr", "rank"]);
        Ok(Self {
            prior: fit.weight_laws()[0].process().map(FitPrior::prior),
            tables: [overview, variables, counts, units],
            caution,
        })
    }

    /// The mean and the largest change in the units' posterior means.
    fn shifts(&self, from: &Self) -> [f64; 2] {
        let [own, original] = [self, from].map(|entry| entry.tables[3].numbers("pm").unwrap_or_default());
        let changes = own.iter().zip(original).map(|(a, b)| (a - b).abs());
        [changes.clone().sum::<f64>() / own.len() as f64, changes.fold(0.0, f64::max)]
    }
}

impl SensitivityRequest {
    fn priors(&self, fit: &Record) -> Result<Vec<AlphaPrior>> {
        let (units, mut priors) = (fit.data().units(), self.versus.clone());
        if self.prior != PriorOptions::default() {
            priors.insert(0, self.prior.resolve(units)?);
        }
        if priors.is_empty() {
            priors.extend(
                USUAL
                    .map(|[shape, rate]| AlphaPrior::Gamma { shape, rate })
                    .iter()
                    .filter(|&&prior| WeightPrior::Process(prior) != fit.model().weights),
            );
        }
        priors.into_iter().map(|prior| Ok(FitPrior::new(prior, units)?.prior())).collect()
    }
}

/// Gives the run's results under each prior, and at the empirical-Bayes alpha.
pub fn run(request: SensitivityRequest, context: &Context) -> Result<Outcome> {
    const TABLES: [&str; 4] = ["sensitivity", "sensitivity_variables", "sensitivity_clusters", "sensitivity_units"];
    let run = context.run(&request.run)?;
    let (fit, priors) = (&run.fit, request.priors(&run.fit)?);
    if let Some(folder) = &request.out {
        files::check_free(folder, TABLES.map(files::csv_name), request.force)?;
    }
    let (entries, alpha, is_settled) = in_pool(request.threads, || {
        let monitor = context.sampling();
        let best = posterior::sensitivity::empirical_bayes(fit, request.refit, &monitor)?;
        let mut entries = vec![Entry::new(&fit.model().weights.to_string(), fit, None, context)?];
        for &prior in &priors {
            let other = posterior::sensitivity::under_prior(fit, prior, request.refit, &monitor)?;
            entries.push(Entry::new(&prior.to_string(), &other.fit, Some(&other), context)?);
        }
        entries.push(Entry::new("empirical Bayes", &best.posterior.fit, Some(&best.posterior), context)?);
        Ok((entries, best.alpha, best.is_settled))
    })?;
    let shifts: Vec<_> = entries.iter().map(|entry| entry.shifts(&entries[0])).collect();
    let [overview, variables, counts, units] = [0, 1, 2, 3]
        .map(|part| Table::stack(&entries.iter().map(|entry| entry.tables[part].clone()).collect::<Vec<_>>()));
    let overview = overview
        .with_numbers("mean_pm_shift", shifts.iter().map(|shift| shift[0]))
        .with_numbers("max_pm_shift", shifts.iter().map(|shift| shift[1]));
    let at_limit = EMPIRICAL_RANGE.contains(&alpha);
    let text = format!(
        "Posterior means under each prior on alpha:\n{}\n{}",
        text::table(&overview),
        findings(&overview, alpha, at_limit)
    );
    let mut json = json!({
        "priors": table_json(&overview),
        "empirical_bayes": {"alpha": alpha, "at_limit": at_limit, "settled": is_settled},
        "variables": table_json(&variables),
        "clusters": table_json(&counts),
    });
    entries.iter().enumerate().for_each(|(row, entry)| json["priors"][row]["alpha_prior"] = json!(entry.prior));
    let mut outcome = Outcome::new(text, json).with_notes(entries.into_iter().filter_map(|entry| entry.caution));
    if !outcome.notes.is_empty() {
        outcome.status = Status::NotConverged;
    }
    outcome
        .notes
        .extend((!is_settled).then(|| "the empirical-Bayes alpha is rough: its weights cannot be trusted".into()));
    outcome.tables = TABLES.map(String::from).into_iter().zip([overview, variables, counts, units]).collect();
    if let Some(folder) = &request.out {
        files::save(folder, &[], &outcome.tables, request.force)?;
    }
    Ok(outcome)
}

fn findings(overview: &Table, alpha: f64, at_limit: bool) -> String {
    let [[fewest, most], [_, shift]] = ["clusters", "max_pm_shift"].map(|name| {
        let values = || overview.numbers(name).into_iter().flatten().copied();
        [values().fold(f64::INFINITY, f64::min), values().fold(0.0, f64::max)].map(number)
    });
    let limit = if at_limit { ", the end of the range searched: the likelihood is still rising there" } else { "" };
    format!(
        "The mean number of clusters runs from {fewest} to {most}, and no unit's posterior mean moves by more than {shift}.\n\
         The empirical-Bayes alpha is {}{limit}.\n",
        number(alpha)
    )
}
