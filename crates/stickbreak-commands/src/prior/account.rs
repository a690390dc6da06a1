//! The account of one prior, as text, JSON, tables and a report.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stickbreak::require;
use stickbreak::table::Table;
use stickbreak::words::{figure, significant};
use stickbreak::{
    Message,
    flag::{self, COMPONENTS, DIRICHLET, FINITE_MIXTURE},
    message,
    prior::{AlphaPrior, Clusters, Components, Description, Elicited, Partition, PriorLaw, finite_mixture_pmf},
};

use super::PriorRequest;
use crate::{Outcome, Result, files, table_json, text};

/// The most rows in a table of chances. The `law` command gives any others.
const MOST_ROWS: usize = 10_000;

/// What to show beside the findings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Extras {
    /// Another prior to put beside it, written as for --alpha-prior or as fixed:ALPHA. May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "PRIOR"))]
    pub versus: Vec<AlphaPrior>,
    /// Print a paragraph for a methods section
    #[cfg_attr(feature = "clap", arg(long))]
    pub paragraph: bool,
    /// Print the prior for Stan, NIMBLE, JAGS and PyMC, with a truncation level
    #[cfg_attr(feature = "clap", arg(long))]
    pub code: bool,
    /// The error that the truncation level allows (default: 0.001)
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub truncation_error: Option<f64>,
    /// Describe the clusters' sizes, given that there are this many
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub given_clusters: Option<usize>,
    /// Compare with a mixture of finite mixtures that has this mean number of components
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN"))]
    pub finite_mixture: Option<f64>,
    /// The prior on its number of components (default: geometric)
    #[cfg_attr(feature = "clap", arg(long))]
    pub components: Option<Components>,
    /// The parameter of its symmetric Dirichlet weights (default: 1)
    #[cfg_attr(feature = "clap", arg(long, value_name = "G"))]
    pub dirichlet: Option<f64>,
    /// Write report.html, prior.json and the tables into this folder
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,
    /// Also save each figure there as SVG, and add its layout to the JSON
    #[cfg_attr(feature = "clap", arg(long))]
    pub figures: bool,
    /// Replace those files if they exist
    #[cfg_attr(feature = "clap", arg(long))]
    pub force: bool,
}

pub(super) struct Account<'a> {
    extras: &'a Extras,
    law: PriorLaw,
    /// The priors that stand side by side, with this one first.
    priors: Vec<(String, Description)>,
    findings: Vec<String>,
    methods: String,
    outcome: Outcome,
}

impl<'a> Account<'a> {
    pub fn new(request: &'a PriorRequest, prior: AlphaPrior, elicited: Option<&Elicited>) -> Result<Self> {
        let law = PriorLaw::new(prior, request.units)?;
        let description = Description::new(&law, request.prior.threshold()?);
        let mut findings = elicited.map(Elicited::findings).unwrap_or_default();
        findings.extend(description.findings().into_iter().map(Message::from));
        findings.extend(advice(&description, elicited));
        let methods: Vec<_> = elicited.map(Elicited::methods).into_iter().chain([description.methods()]).collect();
        let methods = methods.join(" ");
        let mut json = json!(description);
        let [q5, median, q95] = [0.05, 0.5, 0.95].map(|level| law.alpha_quantile(level));
        json["alpha"] = json!({"mean": law.alpha_mean(), "q5": q5, "median": median, "q95": q95});
        json["elicitation"] = json!(elicited);
        json["flag"] = json!(prior.flag().to_string());
        json["findings"] = json!(findings);
        json["methods"] = json!(methods);
        let text = message!("Prior: {prior}\nIn a fit: {}\n\n{}\n", prior.flag(), Message::join(&findings, "\n"));
        let findings = findings.iter().map(Message::to_string).collect();
        let priors = vec![(elicited.map_or("given", |elicited| elicited.method.flag()).into(), description)];
        Ok(Self { extras: &request.extras, law, priors, findings, methods, outcome: Outcome::new(text, json) })
    }

    pub fn beside(&mut self, source: &str, prior: AlphaPrior) -> Result<()> {
        let law = PriorLaw::new(prior, self.law.units())?;
        self.priors.push((source.into(), Description::new(&law, self.priors[0].1.weights.threshold)));
        Ok(())
    }

    pub fn note(&mut self, note: Message) {
        self.outcome.notes.push(note);
    }

    pub fn trade_off(&mut self, heading: &str, table: Table) {
        self.show(heading, "trade_off", table);
    }

    fn say(&mut self, paragraph: &str) {
        self.outcome.text += &format!("\n{}\n", paragraph.trim_end());
    }

    fn show(&mut self, heading: &str, name: &str, table: Table) {
        self.say(&format!("{heading}:\n{}", text::table(&table)));
        self.outcome.json[name] = table_json(&table);
        self.outcome.tables.push((name.into(), table));
    }

    /// Lists the chances of 1, 2, ... as a table, and gives them back as JSON.
    fn list(&mut self, name: &str, column: &str, chances: &[f64]) -> serde_json::Value {
        let chances = &chances[..chances.len().min(MOST_ROWS)];
        let table = Table::default().with_counts(column, 1..=chances.len());
        self.outcome.tables.push((name.into(), table.with_numbers("probability", chances.iter().copied())));
        json!(chances)
    }

    pub fn finish(mut self) -> Result<Outcome> {
        let pmf = self.law.cluster_pmf_to(MOST_ROWS, 1e-10);
        self.outcome.json["clusters"]["pmf"] = self.list("clusters", "k", &pmf.0);
        self.outcome.json["clusters"]["p_beyond_pmf"] = json!(1.0 - pmf.cdf(MOST_ROWS));
        self.side_by_side()?;
        self.finite_mixture()?;
        self.partition()?;
        self.code()?;
        if self.extras.paragraph {
            self.say(&self.methods.clone());
        }
        self.report()
    }

    fn side_by_side(&mut self) -> Result<()> {
        self.extras.versus.iter().try_for_each(|&prior| self.beside("versus", prior))?;
        if self.priors.len() > 1 {
            let described = || self.priors.iter().map(|(_, description)| description);
            let table = Table::default()
                .with_text("source", self.priors.iter().map(|(source, _)| source))
                .with_text("prior", described().map(|each| each.prior.to_string()))
                .with_numbers("mean", described().map(|each| each.clusters.mean))
                .with_numbers("variance", described().map(|each| each.clusters.variance))
                .with_counts("q5", described().map(|each| each.clusters.q5))
                .with_counts("q95", described().map(|each| each.clusters.q95))
                .with_numbers("p_one", described().map(|each| each.clusters.p_one))
                .with_numbers("p_largest", described().map(|each| each.weights.p_largest))
                .with_numbers("p_first", described().map(|each| each.weights.p_first));
            self.show("The number of clusters and the chance of a dominant one, side by side", "side_by_side", table);
        }
        Ok(())
    }

    fn finite_mixture(&mut self) -> Result<()> {
        let Extras { finite_mixture, components, dirichlet, .. } = *self.extras;
        let Some(mean) = finite_mixture else {
            require!(
                components.is_none() && dirichlet.is_none(),
                "{COMPONENTS} and {DIRICHLET} go with {FINITE_MIXTURE}"
            );
            return Ok(());
        };
        let chances = components.unwrap_or_default().chances(mean)?;
        let pmf = finite_mixture_pmf(self.law.units(), &chances, dirichlet.unwrap_or(1.0))?;
        let count = Clusters::new(&pmf, pmf.moments());
        self.say(&format!(
            "A finite mixture of {mean} components on average expects {} clusters (sd {}), with a 90% range of {} to {}.",
            figure(count.mean),
            significant(count.variance.sqrt(), 3),
            count.q5,
            count.q95
        ));
        let majority = stickbreak::prior::finite_mixture_majority(&chances, dirichlet.unwrap_or(1.0));
        self.say(&format!(
            "Its largest weight passes a half with probability {}.",
            stickbreak::words::percent(majority)
        ));
        self.outcome.json["finite_mixture"] = json!(count);
        self.outcome.json["finite_mixture"]["largest_weight_over_half"] = json!(majority);
        self.outcome.json["finite_mixture"]["pmf"] = self.list("finite_mixture", "k", &pmf.0);
        Ok(())
    }

    fn partition(&mut self) -> Result<()> {
        let Some(clusters) = self.extras.given_clusters else { return Ok(()) };
        let partition = Partition::given(self.law.units(), clusters)?;
        let [entropy, singletons] = [partition.entropy, partition.singletons]
            .map(|law| format!("{} (sd {})", significant(law.mean, 3), significant(law.variance.sqrt(), 3)));
        self.say(&format!(
            "Given {clusters} clusters, whatever alpha is, their sizes have a relative entropy of {entropy}, where 1 is equal \
             sizes.\nThe number that hold a single unit is {singletons}."
        ));
        self.outcome.json["partition"] = json!(partition);
        self.outcome.json["partition"]["sizes"] = self.list("sizes", "size", &partition.sizes);
        Ok(())
    }

    fn code(&mut self) -> Result<()> {
        let error = self.extras.truncation_error.unwrap_or(1e-3);
        let (lines, sticks) = (self.law.model_lines(), self.law.truncation_level(error)?);
        self.outcome.json["code"] = json!(lines);
        self.outcome.json["truncation"] =
            json!({"error": error, "sticks": sticks.is_finite().then_some(sticks as u64)});
        if self.extras.code || self.extras.truncation_error.is_some() {
            let level = if sticks.is_finite() { format!("{sticks} sticks") } else { "over 1e15 sticks".into() };
            self.say(&format!(
                "Stan:   {}\nNIMBLE: {}\nJAGS:   {}\nPyMC:   {}\nA blocked sampler needs {level} for a truncation error of {error}.",
                lines.stan, lines.nimble, lines.jags, lines.pymc
            ));
        }
        Ok(())
    }

    fn report(mut self) -> Result<Outcome> {
        let Extras { out, figures, force, .. } = self.extras;
        if out.is_none() && !figures {
            return Ok(self.outcome);
        }
        let (Outcome { tables, json, .. }, threshold) = (&self.outcome, self.priors[0].1.weights.threshold);
        let trade_off = tables.iter().find(|(name, _)| name == "trade_off").map(|(_, table)| table);
        let page = stickbreak_report::prior_page(&self.law, threshold, &self.findings, &self.methods, trade_off);
        if let Some(folder) = out {
            let names: Vec<_> =
                page.figures().filter(|_| *figures).map(|figure| format!("{}.svg", figure.name)).collect();
            let mut texts = vec![("report.html", page.html()), ("prior.json", format!("{json:#}"))];
            texts.extend(names.iter().zip(page.figures()).map(|(name, figure)| (name.as_str(), figure.svg())));
            files::save(folder, &texts, tables, *force)?;
            self.say(&format!("The report is {}.", folder.join("report.html").display()));
        }
        Ok(if *figures { self.outcome.with_figures(page) } else { Outcome { page: Some(page), ..self.outcome } })
    }
}

/// The flag that would make a dominant cluster less likely, unless the user has already said what they want.
fn advice(description: &Description, elicited: Option<&Elicited>) -> Option<Message> {
    let Description { units, clusters, weights, .. } = description;
    let bound = if weights.p_largest > 0.35 { "0.25".into() } else { significant(0.5 * weights.p_largest, 1) };
    let threshold = if weights.threshold == 0.5 { None } else { Some(flag::THRESHOLD.number(weights.threshold)) };
    let bound = flag::AT_MOST.number(bound);
    let how = match elicited {
        _ if weights.p_largest < 0.02 => return None,
        Some(elicited) if elicited.anchor.is_some() => return None,
        Some(elicited) if elicited.method.takes_anchor() => message!("add {bound}"),
        _ if *units < 20 || clusters.mean < 1.01 || 4.0 * clusters.mean > *units as f64 => return None,
        _ => {
            let belief = flag::UNITS.number(units).and(flag::CLUSTERS.number(figure(clusters.mean)));
            message!("run: {}", flag::command::ELICIT.with(belief).and(threshold).and(bound))
        }
    };
    Some(message!("To make a dominant cluster less likely, at a cost to the count, {how}"))
}
