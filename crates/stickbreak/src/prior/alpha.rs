//! The families of prior on alpha, as text and as JSON.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::given::{Count, alpha_at, ln_one_cluster};
use crate::words::figure;
use crate::{Error, Message, Result, flag, limits, message::Usage, require};

/// The smallest and the largest shape of a Gamma prior.
pub(super) const SHAPES: [f64; 2] = [1e-10, 1e12];
/// The smallest and the largest rate, and fixed alpha.
pub(super) const SIZES: [f64; 2] = [1e-300, 1e30];

/// A prior on the concentration.
///
/// JSON gives it as `{"family": "gamma", "shape": 1, "rate": 3}`. That is read back, as are `[1, 3]`, any object that
/// holds it under `"prior"`, and the text that [`FromStr`] takes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "Tagged", try_from = "serde_json::Value")]
pub enum AlphaPrior {
    /// Alpha is known.
    Fixed(f64),
    /// The density is proportional to `alpha^(shape - 1) exp(-rate alpha)`.
    Gamma {
        /// The shape.
        shape: f64,
        /// The rate, not the scale.
        rate: f64,
    },
    /// The density is proportional to `alpha^(a - 1) / (alpha (alpha + 1) ... (alpha + m - 1))^b`.
    StirlingGamma {
        /// Among `m` units, the mean count is `a / b`.
        a: f64,
        /// The precision: the prior is worth this many partitions.
        b: f64,
        /// The reference number of units. Without it, the units at hand.
        m: Option<usize>,
    },
    /// The density is proportional to the standard deviation of the count, over alpha.
    Jeffreys,
}

impl Default for AlphaPrior {
    fn default() -> Self {
        Self::Gamma { shape: 1.0, rate: 3.0 }
    }
}

impl AlphaPrior {
    /// Checks that the prior is proper for this many units, and fills in what depends on them.
    pub fn checked(self, units: usize) -> Result<Self> {
        require!(
            (1..=limits::UNITS).contains(&units),
            "the units must number from 1 to {}, not {units}",
            limits::UNITS
        );
        let within = |what: &str, value: f64, [low, high]: [f64; 2]| -> Result<()> {
            require!(
                (low..=high).contains(&value),
                "{what} must be positive, from {low:e} to {high:e}, not {}",
                figure(value)
            );
            Ok(())
        };
        match self {
            Self::Fixed(alpha) => within("alpha", alpha, SIZES)?,
            Self::Gamma { shape, rate } => {
                within("the shape of a Gamma prior", shape, SHAPES)?;
                within("the rate of a Gamma prior", rate, SIZES)?;
            }
            Self::StirlingGamma { a, b, m } => {
                let m = m.unwrap_or(units);
                within("a Stirling-gamma prior's b", b, [1e-6, 1e4])?;
                require!(m <= limits::UNITS, "a Stirling-gamma prior's m may be at most {}, not {m}", limits::UNITS);
                require!(
                    a / b > 1.0 + 1e-6 && a / b < m as f64 * (1.0 - 1e-6),
                    "a Stirling-gamma prior needs a / b, the mean count, strictly between 1 and m = {m}; it is {}",
                    figure(a / b)
                );
                return Ok(Self::StirlingGamma { a, b, m: Some(m) });
            }
            Self::Jeffreys => {}
        }
        Ok(self)
    }

    /// The log density of log alpha, up to a constant. A fixed alpha has none, and gives zero.
    pub(super) fn ln_density_of_log(self, units: usize) -> impl Fn(f64) -> f64 + Copy {
        let ln_mean = if let Self::Gamma { shape, rate } = self { shape.ln() - rate.ln() } else { 0.0 };
        move |x| match self {
            Self::Fixed(_) => 0.0,
            Self::Gamma { shape, .. } => shape * (x - ln_mean - (x - ln_mean).exp_m1()),
            Self::StirlingGamma { a, b, m } => (a - b) * x + b * ln_one_cluster(x, m.unwrap_or(units)),
            // One unit says nothing about alpha, so it borrows the prior of two.
            Self::Jeffreys => 0.5 * Count::given(alpha_at(x), units.max(2)).variance.ln(),
        }
    }

    /// The flag that asks for this prior, with six significant digits.
    pub fn flag(self) -> Usage {
        let short = |value: f64| crate::words::significant(value, 6);
        match self {
            Self::Fixed(alpha) => flag::ALPHA.number(short(alpha)),
            Self::Gamma { shape, rate } => flag::ALPHA_PRIOR.numbers([shape, rate].map(short)),
            Self::StirlingGamma { a, b, m } => flag::ALPHA_PRIOR
                .text(format!("stirling-gamma:{a},{b}{}", m.map(|m| format!(",{m}")).unwrap_or_default())),
            Self::Jeffreys => flag::ALPHA_PRIOR.text("jeffreys"),
        }
    }
}

impl fmt::Display for AlphaPrior {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Fixed(alpha) => write!(out, "alpha = {}", figure(alpha)),
            Self::Gamma { shape, rate } => write!(out, "Gamma(shape {}, rate {})", figure(shape), figure(rate)),
            Self::StirlingGamma { a, b, m: Some(m) } => {
                write!(out, "Stirling-gamma({}, {}, {m})", figure(a), figure(b))
            }
            Self::StirlingGamma { a, b, m: None } => write!(out, "Stirling-gamma({}, {})", figure(a), figure(b)),
            Self::Jeffreys => write!(out, "Jeffreys"),
        }
    }
}

/// Reads `SHAPE,RATE`, `gamma:SHAPE,RATE`, `fixed:ALPHA`, `stirling-gamma:A,B[,M]`, `jeffreys`, or the prior's JSON.
impl FromStr for AlphaPrior {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        if text.starts_with('{') {
            return serde_json::from_str(&text).map_err(|error| Error::Invalid(Message::new(error)));
        }
        let (family, list) = text.split_once(':').unwrap_or(("gamma", &text));
        let numbers: Option<Vec<f64>> = list.split(',').map(|part| part.trim().parse().ok()).collect();
        match (family.trim(), numbers.as_deref()) {
            _ if text == "jeffreys" => Ok(Self::Jeffreys),
            ("fixed", Some(&[alpha])) => Ok(Self::Fixed(alpha)),
            ("gamma", Some(&[shape, rate])) => Ok(Self::Gamma { shape, rate }),
            ("stirling-gamma", Some(&[a, b])) => Ok(Self::StirlingGamma { a, b, m: None }),
            ("stirling-gamma", Some(&[a, b, m])) if m.fract() == 0.0 => {
                Ok(Self::StirlingGamma { a, b, m: Some(m as usize) })
            }
            _ => Err(unreadable()),
        }
    }
}

fn unreadable() -> Error {
    Error::Invalid("a prior on alpha is SHAPE,RATE (a Gamma), fixed:ALPHA, stirling-gamma:A,B[,M] or jeffreys".into())
}

impl TryFrom<serde_json::Value> for AlphaPrior {
    type Error = Error;

    fn try_from(value: serde_json::Value) -> Result<Self> {
        let value = value.get("prior").unwrap_or(&value);
        if let Some(text) = value.as_str() {
            return text.parse();
        } else if let Ok([shape, rate]) = <[f64; 2]>::deserialize(value) {
            return Ok(Self::Gamma { shape, rate });
        }
        Ok(match Tagged::deserialize(value).map_err(|_| unreadable())? {
            Tagged::Fixed { alpha } => Self::Fixed(alpha),
            Tagged::Gamma { shape, rate } => Self::Gamma { shape, rate },
            Tagged::StirlingGamma { a, b, m } => Self::StirlingGamma { a, b, m },
            Tagged::Jeffreys => Self::Jeffreys,
        })
    }
}

/// The JSON form. Serde cannot put a tag on a variant that holds a bare number.
#[derive(Serialize, Deserialize)]
#[serde(tag = "family", rename_all = "kebab-case")]
enum Tagged {
    Fixed { alpha: f64 },
    Gamma { shape: f64, rate: f64 },
    StirlingGamma { a: f64, b: f64, m: Option<usize> },
    Jeffreys,
}

impl From<AlphaPrior> for Tagged {
    fn from(prior: AlphaPrior) -> Self {
        match prior {
            AlphaPrior::Fixed(alpha) => Self::Fixed { alpha },
            AlphaPrior::Gamma { shape, rate } => Self::Gamma { shape, rate },
            AlphaPrior::StirlingGamma { a, b, m } => Self::StirlingGamma { a, b, m },
            AlphaPrior::Jeffreys => Self::Jeffreys,
        }
    }
}
