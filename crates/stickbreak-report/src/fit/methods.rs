//! The methods, with every setting, as paragraphs that can go into a paper.

use stickbreak::diagnostics::{ESS_LIMIT, RHAT_LIMIT};
use stickbreak::model::{BaseModel, SlopePrior, ThresholdPrior};
use stickbreak::options::{Family, Identify, Scale};
use stickbreak::population::{LearnedBase, Widths};
use stickbreak::posterior::checks::FALSE_ALARM;
use stickbreak::prior::{AlphaPrior, Weight, WeightPrior};
use stickbreak::sampler::DEFAULT_MAX_DRAWS;
use stickbreak::words::{count, counted, figure, number, percent, significant};

use super::FitReport;

fn hyperpriors(base: &LearnedBase) -> String {
    let mut text = format!(
        ", with priors scaled to the data: N({}, standard deviation {}) for m, half-normal with scale {} for t{}",
        significant(base.centre, 6),
        figure(base.centre_sd),
        figure(base.spread_scale),
        if base.point_masses { "" } else { ", and uniform for r" }
    );
    if let Some(strays) = base.strays {
        let [centre, spread, reach] = [strays.centre, strays.spread, strays.reach].map(figure);
        text += &format!(
            ". With probability {}, a mean was instead even in asinh((mean − {centre}) / {spread}) within {reach} of {centre}",
            strays.share
        );
        if !base.point_masses {
            let [least, most] = strays.variances.map(figure);
            text += &format!(", and likewise a variance even in its log from {least} to {most}");
        }
    }
    text
}

impl FitReport<'_> {
    /// Paragraphs on the data, the model, and the computation.
    pub fn methods(&self) -> Vec<String> {
        let model = [
            self.measurement(),
            self.mixed_methods(),
            self.effect_methods(),
            self.item_priors(),
            self.population_model(),
            self.base(),
            self.alpha(),
            self.regression(),
        ];
        let paragraphs = [self.notes.to_vec(), model.to_vec(), vec![self.sampling(), self.summaries()]];
        let joined = |sentences: Vec<String>| {
            sentences.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
        };
        paragraphs.into_iter().map(joined).filter(|paragraph| !paragraph.is_empty()).collect()
    }

    fn measurement(&self) -> String {
        let (data, units) = (self.fit.data(), self.counted_units());
        let likelihood = match self.is_rate_ratio_of_arms() {
            true => {
                "the treated arm's events were binomial given those of both arms, with the log ratio of their times as \
                 an offset (Stijnen, Hamza and Özdemir 2010) and no continuity correction"
            }
            false => data.words().likelihood,
        };
        match (data.observations.responses(), self.item_model()) {
            (Some(test), Some(model)) => {
                let (name, items) = (model.name(|traits| traits.name), count(test.items().len()));
                format!("We fitted a {name} model to the answers of {units} to {items} items; {likelihood}.")
            }
            _ if data.is_observed() => format!("We estimated the density of {units}."),
            _ if data.structure.nesting.is_some() => {
                format!("In {} nested in {units}, {likelihood}.", counted(data.observations.rows(), "row"))
            }
            _ => format!("In {units}, {likelihood}."),
        }
    }

    fn item_priors(&self) -> String {
        let Some(test) = &self.fit.model().test else { return String::new() };
        let locations = if test.model.is_ordinal() { "thresholds" } else { "difficulties" };
        let order = if test.model.has_ordered_thresholds() { "ordered " } else { "" };
        let mut priors = vec![match test.thresholds {
            ThresholdPrior::Normal([mean, variance]) => {
                format!("N({}, variance {}) for the {order}{locations}", figure(mean), figure(variance))
            }
            ThresholdPrior::FlatTop(reach) => {
                let scaled = if test.model.has_slopes() { " times their slopes" } else { "" };
                format!("a density proportional to exp(−(x / {reach})⁴) for the {order}{locations}{scaled}")
            }
        }];
        priors.extend(test.slopes.map(|prior| match prior {
            SlopePrior::LogNormal([mean, variance]) => {
                format!("N({}, variance {variance}) for the log slopes", figure(mean))
            }
            SlopePrior::Gamma([shape, rate]) => format!("Gamma(shape {shape}, rate {rate}) for the slopes"),
        }));
        priors.extend(test.guessing.map(|[a, b]| format!("Beta({a}, {b}) for the chances of guessing")));
        let sums = if test.model.has_slopes() {
            format!("the {locations} and the log slopes each")
        } else {
            format!("the {locations}")
        };
        let mut scale = match test.identify {
            Some(Identify::Items) => format!("The model constrained {sums} to sum to zero."),
            Some(Identify::Draws) => "The model was unconstrained.".into(),
            Some(Identify::Ability) => "Ability was taken to be standard normal.".into(),
            None => format!(
                "The scale was fixed by anchoring these items at known values: {}. Priors were on the scale whose 0 is at {} \
                 and whose unit is {} there.",
                test.anchors.iter().map(|anchor| anchor.item.as_str()).collect::<Vec<_>>().join(", "),
                figure(test.to_anchors.shift),
                figure(test.to_anchors.scale)
            ),
        };
        match test.scale {
            Some(Scale::Items) if test.identify != Some(Identify::Items) => {
                scale += &format!(" Every draw was rescaled so that {sums} sum to zero.");
            }
            Some(Scale::Population([mean, sd])) => {
                scale += &format!(
                    " Every draw was rescaled so that the population, with its far tails pulled in, has mean {mean} and \
                     standard deviation {sd}."
                );
            }
            Some(Scale::Items) | None => {}
        }
        scale.extend(test.fixed_guessing.map(|chance| format!(" The chance of guessing was fixed at {chance}.")));
        match test.anchors.len() {
            0 => format!("The priors were {}. {scale}", priors.join("; ")),
            anchored if anchored == test.model.0.len() => scale,
            _ => format!("For the items that were not anchored, the priors were {}. {scale}", priors.join("; ")),
        }
    }

    fn population_model(&self) -> String {
        let law = match self.family() {
            _ if self.fit.model().base == BaseModel::Standard => return String::new(),
            Family::Dpm => "a Dirichlet-process mixture of normals",
            Family::Mfm => "a mixture of finite mixtures of normals (Miller and Harrison 2018)",
            Family::Dp => "drawn from a Dirichlet process, so that the units of a cluster shared one value",
            Family::Normal => "normal",
        };
        let structure = &self.fit.data().structure;
        let groups =
            structure.groups.as_ref().map_or(String::new(), |groups| format!(" at each level of {}", groups.column));
        let given = if structure.covariates.is_some() { ", at the average covariates," } else { "" };
        format!("The distribution of {}{groups}{given} was {law}.", self.terms().thetas)
    }

    fn base(&self) -> String {
        let model = self.fit.model();
        let (means, variances, rest) = match model.base {
            BaseModel::Standard => return String::new(),
            BaseModel::Fixed(base) => {
                let variances = match base.widths {
                    Widths::None => None,
                    Widths::InverseGamma { shape, scale } => {
                        Some(format!("InvGamma(shape {shape}, scale {}) for its variance", figure(scale)))
                    }
                    Widths::HalfNormal { mean_square } => Some(format!(
                        "half-normal with scale {} for its standard deviation",
                        figure(mean_square.sqrt())
                    )),
                };
                (
                    format!("N({}, variance {})", significant(base.mean, 6), figure(base.variance)),
                    variances,
                    String::new(),
                )
            }
            BaseModel::Learned(learned) if learned.point_masses => {
                ("N(m, variance t²)".into(), None, hyperpriors(&learned))
            }
            BaseModel::Learned(learned) => {
                let variances = "InvGamma(shape 2, scale (1 − r) t²) for its variance";
                ("N(m, variance r t²)".into(), Some(variances.into()), hyperpriors(&learned))
            }
        };
        let mut text = match variances {
            None => format!("Its base measure was {means}{rest}."),
            Some(variances) if model.has_clusters() => {
                format!("Its base measure was {means} for a component's mean and {variances}{rest}.")
            }
            Some(variances) => format!("The priors were {means} for its mean and {variances}{rest}."),
        };
        if model.blur > 0.0 {
            text += &format!(" To allow for rounding, {} was added to every component's variance.", figure(model.blur));
        }
        text
    }

    fn regression(&self) -> String {
        let (model, covariates) = (self.fit.model(), &self.fit.data().structure.covariates);
        let terms = covariates.iter().flat_map(|covariates| covariates.names()).zip(&model.coefficients);
        let priors: Vec<_> = terms
            .map(|(term, prior)| {
                format!("N({}, standard deviation {}) for {term}", figure(prior.mean), figure(prior.variance.sqrt()))
            })
            .collect();
        let coefficients =
            (!priors.is_empty()).then(|| format!("The coefficients had the priors {}.", priors.join("; ")));
        let residual = model.residual_scale.map(|scale| {
            format!(
                "A unit's rows varied normally about it, with a half-normal prior of scale {} on that spread.",
                figure(scale)
            )
        });
        coefficients.into_iter().chain(residual).collect::<Vec<_>>().join(" ")
    }

    fn alpha(&self) -> String {
        if let WeightPrior::Finite { components, mean, dirichlet } = self.fit.model().weights {
            return format!(
                "The number of components had a {} prior with mean {}, and their weights a symmetric Dirichlet({dirichlet}).",
                format!("{components:?}").to_lowercase(),
                figure(mean)
            );
        }
        let Some(prior) = self.fit.weight_laws()[0].process() else { return String::new() };
        let options = &self.fit.options().population.prior;
        let setting = match prior.prior() {
            AlphaPrior::Fixed(alpha) => format!("The concentration alpha was fixed at {}.", figure(alpha)),
            law => format!("The concentration alpha had the prior {law}."),
        };
        let belief = options.has_belief().then(|| options.elicit(self.fit.data().units()).ok()).flatten();
        let origin = belief.map_or(String::new(), |elicited| format!(" {}", elicited.methods()));
        if self.fit.weight_laws().len() > 1 {
            return format!("{setting}{origin} Each group had its own alpha, and all shared the base measure.");
        }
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
        let (fit, effort) = (self.fit, &self.fit.options().effort);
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
            "We used Stickbreak {} with seed {} to run {}, each of {} draws after {} of warm-up. {ending}",
            env!("CARGO_PKG_VERSION"),
            fit.seed(),
            counted(fit.chains().len(), "Markov chain"),
            count(fit.draws_per_chain()),
            count(fit.health().warm_up as usize)
        )
    }

    fn summaries(&self) -> String {
        let mut text =
            "The population's mean and spread are posterior medians, and all intervals are central.".to_owned();
        if !self.is_sample() {
            let (cut, top) = (self.fit.transform().cut(self.population.cut), self.options.top.unwrap_or(10.0));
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
