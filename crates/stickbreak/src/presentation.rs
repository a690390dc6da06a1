//! How a fit of effects is shown: on which scale, and with how wide an interval. None of it changes the draws.

use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Kind, laws::Words, measure::Measure};
use crate::flag::{CUT, LEVEL, TRANSFORM, UNIT_DRAWS};
use crate::numerics::special::logistic;
use crate::table::Table;
use crate::words::{figure, rounded, significant};
use crate::{Result, require};

/// The most draws of the units' effects that may be asked for, and the most numbers in all of them.
const MOST_UNIT_DRAWS: [usize; 2] = [20_000, 50_000_000];

/// The map from the scale that is modelled to the one that people read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Transform {
    /// From logs to ratios or rates
    Exp,
    /// From log odds to proportions
    Logistic,
    /// From Fisher's z to correlations
    Tanh,
    /// The scale that is modelled
    None,
}

impl Transform {
    /// A modelled value on the natural scale.
    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::Exp => value.exp(),
            Self::Logistic => logistic(value),
            Self::Tanh => value.tanh(),
            Self::None => value,
        }
    }

    /// The derivative of that.
    pub fn gradient(self, value: f64) -> f64 {
        match self {
            Self::Exp => value.exp(),
            Self::Logistic => logistic(value) * logistic(-value),
            Self::Tanh => value.cosh().powi(-2),
            Self::None => 1.0,
        }
    }

    /// A cut that the user gave on the natural scale, on the modelled one.
    pub fn modelled_cut(self, cut: f64) -> Result<f64> {
        let (value, range) = match self {
            Self::Exp => (cut.ln(), "a ratio or a rate, so it must be above 0"),
            Self::Logistic => ((cut / (1.0 - cut)).ln(), "a proportion, so it must lie between 0 and 1"),
            Self::Tanh => (cut.atanh(), "a correlation, so it must lie between -1 and 1"),
            Self::None => return Ok(cut),
        };
        require!(value.is_finite(), "here {CUT} is {range}; for the modelled scale, add {}", TRANSFORM.text("none"));
        Ok(value)
    }

    /// A modelled cut as the user gave it.
    pub fn cut(self, cut: f64) -> String {
        if self == Self::None { cut.to_string() } else { significant(self.apply(cut), 6) }
    }

    /// Modelled values on the natural scale, rounded to suit the distance between them.
    pub fn rounded<const N: usize>(self, values: [f64; N]) -> [String; N] {
        let values = values.map(|value| self.apply(value));
        let [low, high] = [f64::min, f64::max].map(|pick| values.into_iter().reduce(pick).unwrap_or_default());
        let spread = (high - low) / 2.0;
        values.map(|value| match self {
            Self::Exp => rounded(value, spread.min(5.0 * value).min(if spread < 10.0 { 0.5 } else { spread })),
            Self::Logistic => rounded(value, spread.min((5.0 * value.min(1.0 - value)).max(0.1 * spread))),
            Self::Tanh | Self::None => rounded(value, spread),
        })
    }

    /// Such as "0.47 (0.31 to 0.70)", from a modelled estimate and the ends of its interval.
    pub fn bracketed(self, values: [f64; 3]) -> String {
        let [estimate, lower, upper] = self.rounded(values);
        format!("{estimate} ({lower} to {upper})")
    }
}

impl Table {
    /// Appends these columns on the natural scale, each with `natural_` before its name, if there is a transform.
    pub fn with_natural(self, transform: Transform, names: &[&str]) -> Self {
        names.iter().filter(|_| transform != Transform::None).fold(self, |table, name| {
            let values: Vec<_> =
                table.numbers(name).unwrap_or_default().iter().map(|&at| transform.apply(at)).collect();
            table.with_numbers(format!("natural_{name}"), values)
        })
    }
}

/// The order of the units in a forest plot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// As in the table
    Input,
    /// From the lowest posterior mean
    Effect,
    /// From the most precise
    Precision,
}

/// How to show a fit of effects.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Presentation {
    /// The scale of the summary, the figures and the cut (default: the natural one, where the measure is known)
    #[cfg_attr(feature = "clap", arg(long))]
    pub transform: Option<Transform>,
    /// The level of the intervals (default: 95)
    #[cfg_attr(feature = "clap", arg(long, value_name = "PERCENT"))]
    pub level: Option<f64>,
    /// The order of the forest plot (default: input)
    #[cfg_attr(feature = "clap", arg(long))]
    pub order: Option<Order>,
    /// Joint draws of every unit's effect to keep in the table unit_draws (default: 0)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub unit_draws: Option<usize>,
    /// What the effects measure, where the kind of data does not say.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub measure: Option<Measure>,
}

impl Presentation {
    /// These choices, and `others` for the rest.
    pub fn or(self, others: &Self) -> Self {
        Self {
            transform: self.transform.or(others.transform),
            level: self.level.or(others.level),
            order: self.order.or(others.order),
            unit_draws: self.unit_draws.or(others.unit_draws),
            measure: self.measure.or(others.measure),
        }
    }

    /// Refuses choices that make no sense for these data.
    pub fn check(&self, data: &Dataset) -> Result<()> {
        require!(
            self.level.is_none_or(|level| (50.0..=99.9).contains(&level)),
            "{LEVEL} is a percentage, from 50 to 99.9"
        );
        let (draws, units, [most, numbers]) = (self.unit_draws.unwrap_or(0), data.units(), MOST_UNIT_DRAWS);
        require!(
            draws == 0 || draws.max(units) <= most && draws * units <= numbers,
            "{UNIT_DRAWS} is limited to {most} draws, {most} units and {numbers} numbers in all"
        );
        let (own, given) = (self.own_transform(data), self.transform(data));
        let is_sound = [None, Some(given)].contains(&own)
            || given == Transform::None
            || (own, given) == (Some(Transform::Logistic), Transform::Exp);
        require!(is_sound, "{TRANSFORM} does not suit these {}; leave it out", self.words(data).thetas);
        Ok(())
    }

    /// The measure that was stated, or that a slope of counts is.
    fn measure_of(&self, data: &Dataset) -> Option<Measure> {
        match (data.slope(), data.kind()) {
            (Some(_), Kind::Binomial) => Some(Measure::Or),
            (Some(_), Kind::Poisson) => Some(Measure::Irr),
            _ => self.measure,
        }
    }

    /// The transform that the data call for, if their scale is known.
    fn own_transform(&self, data: &Dataset) -> Option<Transform> {
        match (self.measure_of(data), data.kind()) {
            (Some(Measure::Zcor), _) => Some(Transform::Tanh),
            (Some(measure), _) => Some(if measure.is_ratio() { Transform::Exp } else { Transform::None }),
            (None, Kind::Binomial) => Some(Transform::Logistic),
            (None, Kind::Poisson | Kind::Tables) => Some(Transform::Exp),
            (None, Kind::Responses | Kind::Estimates | Kind::Values) => None,
        }
    }

    /// The transform that was asked for, or else the natural one.
    pub fn transform(&self, data: &Dataset) -> Transform {
        self.transform.or(self.own_transform(data)).unwrap_or(Transform::None)
    }

    /// The level of the intervals.
    pub fn level(&self) -> Level {
        self.level.map_or(Level::USUAL, Level)
    }

    /// What to call things on the scale that is modelled.
    pub fn words(&self, data: &Dataset) -> Words {
        self.measure.map_or(data.words(), |measure| measure.named_in(data.words()))
    }

    /// What to call a latent value on the scale that is shown.
    pub fn natural_name(&self, data: &Dataset) -> &'static str {
        match (self.transform(data), self.measure_of(data), data.kind()) {
            (Transform::None, ..) => self.words(data).theta,
            (_, Some(measure), _) => measure.names()[0][0],
            (Transform::Exp, _, Kind::Binomial) => "odds",
            (Transform::Exp, _, Kind::Poisson) => "rate",
            (Transform::Exp, _, Kind::Tables) => "odds ratio",
            (Transform::Exp, _, Kind::Values) => "value",
            (Transform::Exp, ..) => "ratio",
            (Transform::Logistic, ..) => "proportion",
            (Transform::Tanh, ..) => "correlation",
        }
    }

    /// Whether a modelled zero means no effect. For a proportion or a rate it means nothing.
    pub fn has_null(&self, data: &Dataset) -> bool {
        let is_contrast =
            self.measure.is_some() || data.slope().is_some() || matches!(data.kind(), Kind::Estimates | Kind::Tables);
        is_contrast && self.transform(data) != Transform::Logistic
    }
}

/// The level of a central interval, as a percentage. It prints as "95%".
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Level(f64);

impl Level {
    /// 95%
    pub const USUAL: Self = Self(95.0);

    /// The chances below the two ends of the interval.
    pub fn ends(self) -> [f64; 2] {
        [(100.0 - self.0) / 200.0, (100.0 + self.0) / 200.0]
    }

    /// Half the width of that interval for a standard normal.
    pub fn half_width(self) -> f64 {
        crate::numerics::normal::quantile(self.ends()[1])
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}%", figure(self.0))
    }
}
