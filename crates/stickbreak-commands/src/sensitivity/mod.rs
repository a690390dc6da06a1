//! `sensitivity`: a run's main results under other priors.

mod entry;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stickbreak::numerics::threads::in_pool;
use stickbreak::posterior::sensitivity::{self, Block, EMPIRICAL_RANGE, LEAST_EFFECTIVE_SIZE, Refit, Sticks, Versus};
use stickbreak::prior::{AlphaPrior, FitPrior, PriorOptions, WeightPrior};
use stickbreak::table::Table;
use stickbreak::words::number;
use stickbreak::{Record, require};

use crate::{Context, Outcome, Result, Status, files, table_json, text};
use entry::Entry;

/// The shapes and rates that are tried when no prior is named. Their means run from 0.1 to 2.
const USUAL: [[f64; 2]; 4] = [[1.0, 10.0], [1.0, 3.0], [1.0, 1.0], [2.0, 1.0]];
/// The other laws of the weights that are tried then, and the powers of every other prior.
const USUAL_LAWS: [Versus; 2] = [Versus::Finite(3.0), Versus::PitmanYor(0.15)];
const USUAL_POWERS: [f64; 2] = [0.5, 2.0];
const USUAL_DISTANCE: f64 = 0.25;
const TABLES: [&str; 7] = [
    "sensitivity",
    "sensitivity_variables",
    "sensitivity_clusters",
    "sensitivity_units",
    "sensitivity_headlines",
    "sensitivity_sticks",
    "sensitivity_influence",
];
const PAGE: &str = "sensitivity.html";
const FIGURE: &str = "sensitivity.svg";
const SHOWN: [&str; 10] = [
    "prior",
    "how",
    "centre",
    "centre_lower",
    "centre_upper",
    "sd",
    "prediction_lower",
    "prediction_upper",
    "clusters",
    "max_pm_shift",
];

/// A run's main results under other priors.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct SensitivityRequest {
    /// The run's folder
    pub run: PathBuf,
    /// A prior to try: as for --alpha-prior, fixed:ALPHA, mfm:MEAN, pitman-yor:DISCOUNT, or base, spread, items or coefficients with :POWER. May be repeated (default: some of each)
    #[cfg_attr(feature = "clap", arg(long, value_name = "PRIOR"))]
    #[serde(default)]
    pub versus: Vec<Versus>,
    /// The most by which the log density of a stick's breaks may differ, in the worst case (default: 0.25)
    #[cfg_attr(feature = "clap", arg(long))]
    pub distance: Option<f64>,
    /// When to run the sampler again
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    #[serde(default)]
    pub refit: Refit,
    /// Threads (default: one per core)
    #[cfg_attr(feature = "clap", arg(long))]
    pub threads: Option<usize>,
    /// Write the tables, a figure and a page into this folder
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

impl SensitivityRequest {
    fn priors(&self, fit: &Record) -> Result<Vec<Versus>> {
        let (model, mut priors) = (fit.model(), self.versus.clone());
        if self.prior != PriorOptions::default() {
            priors.insert(0, self.prior.resolve(fit.data().units())?.into());
        }
        if priors.is_empty() {
            let usual = USUAL.map(|[shape, rate]| AlphaPrior::Gamma { shape, rate }).into_iter();
            priors.extend(
                usual
                    .filter(|&prior| model.has_clusters() && WeightPrior::Process(prior) != model.weights)
                    .map(Versus::from),
            );
            priors.extend(USUAL_LAWS.into_iter().filter(|_| matches!(model.weights, WeightPrior::Process(_))));
            let blocks = Block::ALL.into_iter().filter(|block| block.scaled(model, 2.0).is_some());
            priors.extend(blocks.flat_map(|block| USUAL_POWERS.map(|power| Versus::Power(block, power))));
            require!(
                !priors.is_empty(),
                "the population and the items of this run are known, so it has no prior to vary"
            );
        }
        let checked = |versus| match versus {
            Versus::Alpha(prior) => Ok(FitPrior::new(prior, fit.data().units())?.prior().into()),
            other => Ok(other),
        };
        priors.into_iter().map(checked).collect()
    }
}

/// Gives the run's results under each prior, at the empirical-Bayes alpha, and under the worst density of the sticks.
pub fn run(request: SensitivityRequest, context: &Context) -> Result<Outcome> {
    let run = context.run(&request.run)?;
    let (fit, priors, distance) = (&*run.fit, request.priors(&run.fit)?, request.distance.unwrap_or(USUAL_DISTANCE));
    require!((0.0..=5.0).contains(&distance), "the distance must be from 0 to 5");
    require!(
        request.distance.is_none() || fit.weight_laws()[0].process().is_some(),
        "this run has no sticks, so a distance has no use"
    );
    if let Some(folder) = &request.out {
        files::check_free(
            folder,
            TABLES.map(files::csv_name).into_iter().chain([PAGE, FIGURE].map(String::from)),
            request.force,
        )?;
    }
    let (entries, best, worst) = in_pool(request.threads, || {
        let (monitor, entry) = (context.sampling(), |name: &str, other: Option<(Versus, &_)>| {
            Entry::new(name, (fit, other), &run.unit_options, context)
        });
        let mut entries = vec![entry(&fit.model().weights.to_string(), None)?];
        for &versus in &priors {
            let other = sensitivity::under_prior(fit, versus, request.refit, &monitor)?;
            let mut own = entry(&versus.to_string(), Some((versus, &other)))?;
            // A row that nobody asked for, and that cannot be refitted, is marked but is no failure.
            own.caution.take_if(|_| matches!(versus, Versus::PitmanYor(_)) && !request.versus.contains(&versus));
            entries.push(own);
        }
        let best = fit
            .model()
            .has_clusters()
            .then(|| sensitivity::empirical_bayes(fit, request.refit, &monitor))
            .transpose()?;
        if let Some(best) = &best {
            entries.push(entry("empirical Bayes", Some((AlphaPrior::Fixed(best.alpha).into(), &best.posterior)))?);
        }
        let coefficients =
            fit.variables().iter().map(String::as_str).filter(|name| name.starts_with("coefficient[")).take(3);
        let variables: Vec<_> = ["population_mean", "population_sd", "population_q90", "clusters"]
            .into_iter()
            .chain(coefficients)
            .collect();
        let worst = Sticks::of(fit).map(|sticks| sticks.worst_cases(&variables, distance));
        Ok((entries, best.map(|best| (best.alpha, best.is_settled)), worst))
    })?;
    let shifts: Vec<_> = entries.iter().map(|entry| entry.shifts(&entries[0])).collect();
    let [overview, variables, counts, units, headlines] = [0, 1, 2, 3, 4]
        .map(|part| Table::stack(&entries.iter().map(|entry| entry.tables[part].clone()).collect::<Vec<_>>()));
    let overview = overview
        .with_numbers("mean_pm_shift", shifts.iter().map(|shift| shift[0]))
        .with_numbers("max_pm_shift", shifts.iter().map(|shift| shift[1]));
    let page = stickbreak_report::sensitivity::page(&run.input, &headlines, worst.as_ref());
    let is_known = |name: &str| overview.numbers(name).is_none_or(|values| values.iter().any(|value| !value.is_nan()));
    let mut text =
        format!("The main results under each prior:\n{}\n", text::table(&overview.select(SHOWN).keeping(is_known)));
    if let Some([cases, _]) = &worst {
        text += &format!(
            "Posterior means under the worst stick density within {distance} of ours:\n{}",
            text::table(cases)
        );
        let is_unreliable =
            cases.numbers("effective_size").into_iter().flatten().any(|&size| size < LEAST_EFFECTIVE_SIZE);
        text += if is_unreliable { "Rows with an effective size under 200 are unreliable.\n\n" } else { "\n" };
    }
    text.extend(best.map(|(alpha, _)| {
        let limit = if EMPIRICAL_RANGE.contains(&alpha) {
            ", the end of the range searched: the likelihood is still rising there"
        } else {
            ""
        };
        format!("The empirical-Bayes alpha is {}{limit}.\n", number(alpha))
    }));
    let mut json = json!({
        "priors": table_json(&overview),
        "empirical_bayes": best.map(|(alpha, settled)| json!({"alpha": alpha, "at_limit": EMPIRICAL_RANGE.contains(&alpha), "settled": settled})),
        "variables": table_json(&variables),
        "clusters": table_json(&counts),
        "headlines": table_json(&headlines),
        "sticks": worst.as_ref().map(|[cases, _]| table_json(cases)),
        "sentence": page.findings[0],
    });
    entries.iter().enumerate().for_each(|(row, entry)| json["priors"][row]["alpha_prior"] = json!(entry.prior));
    let mut outcome =
        Outcome::new(text + &page.findings[0], json).with_notes(entries.into_iter().filter_map(|entry| entry.caution));
    if !outcome.notes.is_empty() {
        outcome.status = Status::NotConverged;
    }
    let is_rough = best.is_some_and(|(_, is_settled)| !is_settled);
    outcome.notes.extend(is_rough.then(|| "the empirical-Bayes alpha is rough: its weights cannot be trusted".into()));
    let tables = [overview, variables, counts, units, headlines].into_iter().chain(worst.into_iter().flatten());
    outcome.tables = TABLES.map(String::from).into_iter().zip(tables).collect();
    if let Some(folder) = &request.out {
        let texts =
            [(PAGE, page.html()), (FIGURE, page.figures().next().map(|figure| figure.svg()).unwrap_or_default())];
        files::save(folder, &texts, &outcome.tables, request.force)?;
    }
    Ok(if context.keeps_page { outcome.with_figures(page) } else { outcome })
}
