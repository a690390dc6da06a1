//! The one belief about the count that a set of options states.

use super::moments::{alpha_for_mean, closed_form, match_moments};
use super::statements;
use super::target::{self, Interval};
use crate::prior::{AlphaPrior, ClusterPmf, Method, Moments, PriorLaw, PriorOptions, Rule, Weight};
use crate::words::{figure, percent};
use crate::{
    Error, Message, Result,
    flag::{self, ALPHA, ALPHA_PRIOR, BETWEEN, CHI_SQUARE, CLUSTERS, COVERAGE, CV, P_WEIGHT, PMF, UNIFORM},
    message, require,
};

pub(super) enum Belief {
    Moments(Moments),
    Interval(Interval),
    /// A distribution of the count, and its name.
    Distribution(ClusterPmf, String),
    OneAndMany(f64, [f64; 2]),
    SizeIndependent([f64; 2]),
    TwoThresholds(Weight, [f64; 4]),
}

/// The prior for a belief, with what it was matched to.
pub(super) struct Matched {
    pub law: PriorLaw,
    pub asked: Option<Moments>,
    pub divergence: Option<f64>,
}

impl Belief {
    pub fn read(options: &PriorOptions, units: usize) -> Result<Self> {
        let o = options;
        let is_two_statements = o.rule == Some(Rule::TwoStatements) || o.p_one.is_some() || o.p_many.is_some();
        let is_size_independent = o.rule == Some(Rule::SizeIndependent) || o.p_alpha.is_some();
        let is_mean = o.clusters.is_some() && o.between.is_none();
        let stated = named([
            (message!("{ALPHA}"), o.alpha.is_some()),
            (message!("{ALPHA_PRIOR}"), o.alpha_prior.is_some()),
            (message!("{CLUSTERS}"), is_mean),
            (message!("{BETWEEN}"), o.between.is_some()),
            (message!("{PMF}"), o.pmf.is_some()),
            (message!("{CHI_SQUARE}"), o.chi_square.is_some()),
            (message!("{UNIFORM}"), o.uniform.is_some()),
            ("the two-statements rule".into(), is_two_statements),
            ("the size-independent rule".into(), is_size_independent),
            (message!("{P_WEIGHT}"), o.p_weight.is_some()),
        ]);
        require!(stated.len() < 2, "give one prior or one belief, not {}", Message::join(&stated, " and "));
        let spreads = named([
            (flag::VARIANCE, o.variance.is_some()),
            (CV, o.cv.is_some()),
            (flag::CONFIDENCE, o.confidence.is_some()),
        ]);
        require!(spreads.len() < 2, "give one measure of spread, not {}", Message::join(&spreads, " and "));
        require!(spreads.is_empty() || is_mean, "{} goes with {CLUSTERS}, and with no other belief", spreads[0]);
        require!(o.coverage.is_none() || o.between.is_some(), "{COVERAGE} goes with {BETWEEN}");
        Ok(if let Some([low, high]) = o.between {
            let coverage = o.coverage.unwrap_or(0.8);
            require!(coverage > 0.0 && coverage <= 1.0, "{COVERAGE} must be a chance such as 0.8, not {coverage}");
            require!(
                low.fract() == 0.0 && high.fract() == 0.0 && 1.0 <= low && low <= high && high <= units as f64,
                "{BETWEEN} needs two whole numbers in order, from 1 to the {units} units"
            );
            Self::Interval(Interval { low: low as usize, high: high as usize, coverage, mean: o.clusters })
        } else if let Some(mean) = o.clusters {
            require!(o.cv.is_none_or(|cv| cv > 0.0), "{CV} must be above zero");
            let stated = o.variance.or(o.cv.map(|cv| (cv * mean).powi(2)));
            Self::Moments(Moments { mean, variance: stated.unwrap_or(o.confidence.unwrap_or_default().variance(mean)) })
        } else if let Some(chances) = &o.pmf {
            Self::Distribution(target::listed(units, chances)?, "the listed chances of each number of clusters".into())
        } else if let Some(degrees) = o.chi_square {
            let name = format!("a number of clusters like a chi-square with {degrees} degrees of freedom");
            Self::Distribution(target::chi_square(units, degrees)?, name)
        } else if let Some(most) = o.uniform {
            Self::Distribution(target::uniform(units, most)?, format!("equal chances of 1 to {most} clusters"))
        } else if is_two_statements {
            Self::OneAndMany(o.p_one.unwrap_or(0.34), o.p_many.unwrap_or([(2.0 * (units as f64).ln()).ceil(), 0.15]))
        } else if is_size_independent {
            Self::SizeIndependent(o.p_alpha.unwrap_or([1.0 / 3.0; 2]))
        } else if let Some(numbers) = o.p_weight {
            Self::TwoThresholds(o.weight.unwrap_or_default(), numbers)
        } else {
            return Err(Error::Invalid(message!(
                "state a belief about the clusters, such as {} or {}, and no prior beside it",
                CLUSTERS.number(5),
                BETWEEN.numbers([2, 10])
            )));
        })
    }

    /// The methods that can fit this belief. The first is the default.
    pub fn methods(&self) -> &'static [Method] {
        use Method::{ClosedForm, Fixed, Kl, Moments, Statements};
        match self {
            Self::Moments(_) => &[Moments, ClosedForm, Fixed],
            Self::Interval(interval) if interval.coverage < 1.0 => &[Statements, Kl, Moments, ClosedForm, Fixed],
            Self::Interval(_) | Self::Distribution(..) => &[Kl, Moments, ClosedForm, Fixed],
            _ => &[Statements],
        }
    }

    pub fn fit(&self, units: usize, method: Method) -> Result<Matched> {
        require!(
            self.methods().contains(&method),
            "this belief cannot be fitted by {}; it takes {}",
            flag::METHOD.text(method.flag()),
            self.methods().iter().map(|method| method.flag()).collect::<Vec<_>>().join(", ")
        );
        let from_moments = |asked: Moments| match method {
            Method::ClosedForm => closed_form(units, asked),
            Method::Fixed => PriorLaw::new(AlphaPrior::Fixed(alpha_for_mean(units, asked.mean)?), units),
            _ => match_moments(units, asked),
        };
        let from_target = |target: &ClusterPmf| {
            let law =
                if method == Method::Kl { target::nearest(units, target) } else { from_moments(target.moments()) }?;
            Ok(Matched { asked: Some(target.moments()), divergence: Some(target::divergence(target, &law)), law })
        };
        let law = match *self {
            Self::Moments(asked) => {
                return Ok(Matched { law: from_moments(asked)?, asked: Some(asked), divergence: None });
            }
            Self::Distribution(ref target, _) => return from_target(target),
            Self::Interval(interval) if method == Method::Statements => statements::interval(units, interval)?,
            Self::Interval(interval) => return from_target(&target::maximum_entropy(units, interval)?),
            Self::OneAndMany(one, many) => statements::one_and_many(units, one, many)?,
            Self::SizeIndependent(chances) => statements::size_independent(units, chances)?,
            Self::TwoThresholds(weight, numbers) => statements::two_thresholds(units, weight, numbers)?,
        };
        Ok(Matched { law, asked: None, divergence: None })
    }

    /// The belief, to follow "You asked for".
    pub fn words(&self, method: Method) -> String {
        match *self {
            Self::Moments(asked) if method == Method::Fixed => format!("about {} clusters", figure(asked.mean)),
            Self::Moments(asked) => {
                format!("about {} clusters, with variance {}", figure(asked.mean), figure(asked.variance))
            }
            Self::Interval(Interval { low, high, coverage, mean }) => {
                let mean = mean.map(|mean| format!(", and {} on average", figure(mean))).unwrap_or_default();
                format!("{low} to {high} clusters with a chance of {}%{mean}", figure(100.0 * coverage))
            }
            Self::Distribution(_, ref name) => name.clone(),
            Self::OneAndMany(one, [many, chance]) => {
                format!("chances of {} for one cluster and {} for {many} or more", percent(one), percent(chance))
            }
            Self::SizeIndependent([small, middle]) => {
                format!(
                    "chances of {} for an alpha under 1 and {} for one from 1 to 2",
                    percent(small),
                    percent(middle)
                )
            }
            Self::TwoThresholds(weight, [lower, p_lower, upper, p_upper]) => format!(
                "chances of {} that the {} exceeds {lower} and {} that it exceeds {upper}",
                percent(p_lower),
                weight.name(),
                percent(p_upper)
            ),
        }
    }
}

/// The names of the things that are present.
pub(super) fn named<T, const N: usize>(things: [(T, bool); N]) -> Vec<T> {
    things.into_iter().filter_map(|(name, is_present)| is_present.then_some(name)).collect()
}

impl Method {
    /// Whether a second anchor may follow. It would undo the point of an approximation, or of a fixed alpha.
    pub fn takes_anchor(self) -> bool {
        !matches!(self, Self::ClosedForm | Self::Fixed)
    }

    /// The value of `--method`.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Moments => "moments",
            Self::ClosedForm => "closed-form",
            Self::Fixed => "fixed",
            Self::Kl => "kl",
            Self::Statements => "statements",
        }
    }
}
