//! The methods, with every setting, as paragraphs that can go into a paper.

use stickbreak::data::Observations;
use stickbreak::options::{Family, Identify, ItemModel};
use stickbreak::population::LearnedBase;
use stickbreak::posterior::checks::FALSE_ALARM;
use stickbreak::posterior::diagnostics::{ESS_LIMIT, RHAT_LIMIT};
use stickbreak::prior::{AlphaPrior, Weight};
use stickbreak::sampler::{DEFAULT_MAX_DRAWS, DataScale, WARM_UP};
use stickbreak::words::{count, counted, figure, number, percent, significant};

use super::FitReport;

impl FitReport<'_> {
    /// Paragraphs on the data, the model, and the computation.
    pub fn methods(&self) -> Vec<String> {
        let model = [self.measurement(), self.item_priors(), self.population_model(), self.base(), self.alpha()];
        let paragraphs = [self.notes.to_vec(), model.to_vec(), vec![self.sampling(), self.summaries()]];
        let joined = |sentences: Vec<String>| {
            sentences.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
        };
        paragraphs.into_iter().map(joined).filter(|paragraph| !paragraph.is_empty()).collect()
    }

    fn measurement(&self) -> String {
        let units = self.counted_units();
        match &self.fit.data.observations {
            Observations::Responses(test) => format!(
                "We fitted a {} model to the answers of {units} to {} items, treating unanswered items as missing at random.",
                self.model_name(),
                count(test.items().len())
            ),
            Observations::Estimates(_) => {
                format!(
                    "For each of {units}, the estimate was normal about the unit's effect, with its sampling variance known."
                )
            }
            Observations::Binomial(_) => {
                format!(
                    "For each of {units}, the events were binomial given the trials and the unit's log odds, with no correction for zeros."
                )
            }
            Observations::Poisson(_) => {
                format!("For each of {units}, the events were Poisson given the exposure and the unit's log rate.")
            }
            Observations::Values(_) => format!("We estimated the density of {units}."),
        }
    }

    fn item_priors(&self) -> String {
        let items = &self.fit.options.items;
        let Some([mean, variance]) =
            items.difficulty_prior.filter(|_| self.fit.data.observations.responses().is_some())
        else {
            return String::new();
        };
        let locations = if items.model.is_ordinal() { "thresholds" } else { "difficulties" };
        let order = if items.model == ItemModel::Grm { "ordered " } else { "" };
        let mut text = format!("The priors were N({mean}, variance {variance}) for the {order}{locations}");
        if let Some([mean, variance]) = items.slope_prior {
            text += &format!(
                "{} N({mean}, variance {variance}) for the log slopes",
                if items.model.has_guessing() { "," } else { " and" }
            );
        }
        if let Some([a, b]) = items.guessing_prior {
            text += &format!(" and Beta({a}, {b}) for the chances of guessing");
        }
        let sums = if items.model.has_slopes() {
            format!("the {locations} and the log slopes each")
        } else {
            format!("the {locations}")
        };
        let scale = match items.identify {
            Some(Identify::Items) => format!("constraining {sums} to sum to zero"),
            Some(Identify::Draws) => {
                format!("rescaling every draw of the unconstrained model so that {sums} sum to zero")
            }
            Some(Identify::Ability) => "taking ability to be standard normal".into(),
            None => {
                let names: Vec<_> = items.anchored.iter().map(|anchor| anchor.item.as_str()).collect();
                format!("anchoring these items at known values: {}", names.join(", "))
            }
        };
        format!("{text}. The scale was fixed by {scale}.")
    }

    fn population_model(&self) -> String {
        let law = match self.family() {
            _ if self.fit.options.items.identify == Some(Identify::Ability) => return String::new(),
            Family::Dpm => "a Dirichlet-process mixture of normals",
            Family::Dp => "drawn from a Dirichlet process, so that the units of a cluster shared one value",
            Family::Normal => "normal",
        };
        format!("The distribution of {} was {law}.", self.terms().thetas)
    }

    fn base(&self) -> String {
        let family = self.family();
        if let Some([mean, variance, shape, scale]) = self.fit.options.population.base {
            let (means, variances) =
                (format!("N({mean}, variance {variance})"), format!("InvGamma(shape {shape}, scale {scale})"));
            return match family {
                Family::Dpm => {
                    format!("Its base measure was {means} for a component's mean and {variances} for its variance.")
                }
                Family::Dp => format!("Its base measure was {means}."),
                Family::Normal => format!("Its mean had the prior {means}, and its variance {variances}."),
            };
        }
        let Some(DataScale { centre, spread, blur, .. }) = DataScale::of(&self.fit.data.observations) else {
            return String::new();
        };
        let form = match family {
            Family::Dp => "Its base measure was N(m, variance t²)",
            Family::Dpm => {
                "Its base measure was N(m, variance r t²) for a component's mean and InvGamma(shape 2, scale (1 − r) t²) for its variance"
            }
            Family::Normal => {
                "Its mean had the prior N(m, variance r t²) and its variance InvGamma(shape 2, scale (1 − r) t²)"
            }
        };
        let mut text = format!(
            "{form}, with priors scaled to the data: N({}, standard deviation {}) for m{} half-normal with scale {} for t{}.",
            significant(centre, 6),
            figure(LearnedBase::LOCATION_SD * spread),
            if family == Family::Dp { " and" } else { "," },
            figure(LearnedBase::SCALE_SD * spread),
            if family == Family::Dp { "" } else { ", and uniform for r" }
        );
        if family == Family::Dpm && blur > 0.0 {
            text += &format!(" To allow for rounding, {} was added to every component's variance.", figure(blur));
        }
        text
    }

    fn alpha(&self) -> String {
        if self.family() == Family::Normal {
            return String::new();
        }
        let (options, prior) = (&self.fit.options.population.prior, &self.fit.prior);
        let setting = match prior.prior() {
            AlphaPrior::Fixed(alpha) => format!("The concentration alpha was fixed at {}.", figure(alpha)),
            law => format!("The concentration alpha had the prior {law}."),
        };
        let belief = options.has_belief().then(|| options.elicit(self.fit.data.units()).ok()).flatten();
        let origin = belief.map_or(String::new(), |elicited| format!(" {}", elicited.methods()));
        let clusters = prior.law().cluster_moments();
        format!(
            "{setting}{origin} A priori, the number of clusters then has mean {} and standard deviation {}, and the \
             largest weight exceeds a half with probability {}.",
            number(clusters.mean),
            number(clusters.variance.sqrt()),
            percent(prior.law().weight_tail(Weight::Largest, 0.5))
        )
    }

    fn sampling(&self) -> String {
        let (fit, effort) = (self.fit, &self.fit.options.effort);
        let rule = format!(
            "a rank-normalised R-hat of at most {RHAT_LIMIT} and bulk and tail effective sample sizes of at least {ESS_LIMIT}"
        );
        let ending = match (effort.draws, fit.converged()) {
            (None, true) => format!("Sampling went on until every variable had {rule}."),
            (Some(_), true) => format!("That length was fixed in advance, and every variable had {rule}."),
            (Some(_), false) => format!("That length was fixed in advance, and NOT every variable had {rule}."),
            (None, false) => format!(
                "Sampling stopped at its limit of {} draws, BEFORE every variable had {rule}.",
                count(effort.max_draws.unwrap_or(DEFAULT_MAX_DRAWS).max(fit.draws_per_chain()))
            ),
        };
        format!(
            "We used Stickbreak {} with seed {} to run {}, each of {} draws after {WARM_UP} of warm-up. {ending}",
            env!("CARGO_PKG_VERSION"),
            fit.seed(),
            counted(fit.chains.len(), "Markov chain"),
            count(fit.draws_per_chain())
        )
    }

    fn summaries(&self) -> String {
        let mut text =
            "The population's mean and spread are posterior medians, and all intervals are central.".to_owned();
        if !self.is_sample() {
            let (cut, top) = (self.population.cut, self.options.top.unwrap_or(10.0));
            text += &format!(
                " Each {}'s chances are of exceeding {cut} and of being in the top {top}%.",
                self.terms().unit
            );
        }
        if let Some(values @ 1..) = self.options.plausible_values {
            text += &format!(" We drew {values} plausible values for each.");
        }
        if !self.checks.0.is_empty() {
            text += &format!(
                " Each check compared the data with their posterior predictive distribution at the {}% level, with \
                 Bonferroni's adjustment for the number of {} tested.",
                100.0 * FALSE_ALARM,
                if self.checks.get("items").is_some() { "items or pairs" } else { "units" }
            );
        }
        text
    }
}
