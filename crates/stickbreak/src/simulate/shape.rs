//! The populations that data are simulated from.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::gamma::gamma_lr;

use crate::numerics::random::{self, Random};
use crate::numerics::solve::Search;
use crate::population::{Atom, law};
use crate::{Error, Result, message, require};

/// The shape of the Gamma behind the skewed populations. Their skewness is 1.
const GAMMA_SHAPE: f64 = 4.0;
/// The degrees of freedom of the heavy-tailed population.
const DEGREES: f64 = 5.0;
/// Expectations leave out this much of the population at each end.
const LEFT_OUT: f64 = 0.0005;

#[derive(Debug, Clone, PartialEq)]
enum Law {
    Mixture(Vec<Atom>),
    /// With the longer tail on the side of this sign.
    Skewed(f64),
    HeavyTailed,
    Uniform,
}

/// A population. Those that have names have mean 0 and variance 1; a given mixture is used as it is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shape {
    name: String,
    law: Law,
}

fn mixture(parts: &[[f64; 3]]) -> Law {
    let total: f64 = parts.iter().map(|part| part[0]).sum();
    Law::Mixture(
        parts.iter().map(|&[weight, mean, variance]| Atom { weight: weight / total, mean, variance }).collect(),
    )
}

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase();
        let piled = |side: f64| mixture(&[[0.3, 1.19 * side, 0.027], [0.7, -0.51 * side, 0.55]]);
        let law = match name.as_str() {
            "normal" => mixture(&[[1.0, 0.0, 1.0]]),
            "skewed" | "skewed-right" => Law::Skewed(1.0),
            "skewed-left" => Law::Skewed(-1.0),
            "bimodal" => mixture(&[[1.0, -0.9, 0.19], [1.0, 0.9, 0.19]]),
            "trimodal" => mixture(&[[1.0, -1.17, 0.0874], [1.0, 0.0, 0.0874], [1.0, 1.17, 0.0874]]),
            "heavy-tailed" => Law::HeavyTailed,
            "uniform" => Law::Uniform,
            "floor" => piled(-1.0),
            "ceiling" => piled(1.0),
            _ => {
                let parts = name
                    .strip_prefix("mixture:")
                    .and_then(|list| list.split('/').map(|part| crate::options::numbers(part).ok()).collect());
                let parts: Vec<[f64; 3]> = parts.ok_or_else(|| {
                    Error::Invalid(message!(
                        "{text} is no shape; use normal, skewed, skewed-left, bimodal, trimodal, heavy-tailed, uniform, floor, \
                         ceiling or mixture:WEIGHT,MEAN,VARIANCE/WEIGHT,MEAN,VARIANCE"
                    ))
                })?;
                let is_sound = |&[weight, mean, variance]: &[f64; 3]| {
                    weight > 0.0 && weight <= 1e6 && mean.abs() <= 1e6 && (1e-12..=1e12).contains(&variance)
                };
                require!(
                    parts.len() <= 100 && parts.iter().all(is_sound),
                    "a mixture has up to 100 parts, each with a positive weight, a mean of at most 1e6 in size and a variance from 1e-12 to 1e12"
                );
                mixture(&parts)
            }
        };
        Ok(Self { name, law })
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self { name: "normal".into(), law: mixture(&[[1.0, 0.0, 1.0]]) }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)
    }
}

impl From<Shape> for String {
    fn from(shape: Shape) -> Self {
        shape.name
    }
}

impl TryFrom<String> for Shape {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl Shape {
    /// Whether it is one normal.
    pub fn is_normal(&self) -> bool {
        matches!(&self.law, Law::Mixture(atoms) if atoms.len() == 1)
    }

    /// Whether the user gave its parts.
    pub fn is_given(&self) -> bool {
        self.name.starts_with("mixture:")
    }

    /// The mean and the variance.
    pub fn moments(&self) -> (f64, f64) {
        match &self.law {
            Law::Mixture(atoms) if self.is_given() => law::moments(atoms),
            _ => (0.0, 1.0),
        }
    }

    /// One latent value.
    pub fn draw(&self, random: &mut Random) -> f64 {
        match &self.law {
            Law::Mixture(atoms) => {
                let mut left = random::uniform(random);
                let chosen = atoms.iter().position(|atom| {
                    left -= atom.weight;
                    left < 0.0
                });
                let atom = atoms[chosen.unwrap_or(0)];
                atom.mean + atom.variance.sqrt() * random::normal(random)
            }
            Law::Skewed(side) => side * (random::gamma(random, GAMMA_SHAPE) - GAMMA_SHAPE) / GAMMA_SHAPE.sqrt(),
            Law::HeavyTailed => {
                random::normal(random) * ((0.5 * DEGREES - 1.0) / random::gamma(random, 0.5 * DEGREES)).sqrt()
            }
            Law::Uniform => 12_f64.sqrt() * (random::uniform(random) - 0.5),
        }
    }

    /// The share of the population at or below `x`.
    pub fn cdf(&self, x: f64) -> f64 {
        match &self.law {
            Law::Mixture(atoms) => law::cdf(atoms, x),
            Law::Skewed(side) => {
                let below = gamma_lr(GAMMA_SHAPE, (GAMMA_SHAPE + side * x * GAMMA_SHAPE.sqrt()).clamp(1e-9, 1e9));
                if *side > 0.0 { below } else { 1.0 - below }
            }
            Law::HeavyTailed => {
                StudentsT::new(0.0, (1.0 - 2.0 / DEGREES).sqrt(), DEGREES).map_or(f64::NAN, |law| law.cdf(x))
            }
            Law::Uniform => (0.5 + x / 12_f64.sqrt()).clamp(0.0, 1.0),
        }
    }

    /// The middles and the masses of narrow cells that cover the central 99.9%. The masses sum to one.
    pub(super) fn central_cells(&self) -> (Vec<f64>, Vec<f64>) {
        let (mean, variance) = self.moments();
        let search =
            Search { start: mean, step: variance.sqrt(), within: -1e9..=1e9, tolerance: 1e-9 * variance.sqrt() };
        let [low, high] =
            [LEFT_OUT, 1.0 - LEFT_OUT].map(|level| search.root(|x| self.cdf(x) - level).unwrap_or_else(|end| end));
        let cells = (((high - low) / 0.025) as usize).clamp(256, 4_096);
        let at = |place: f64| low + (high - low) * place / cells as f64;
        let edges: Vec<f64> = (0..=cells).map(|edge| self.cdf(at(edge as f64))).collect();
        let cell = |index: usize| (at(index as f64 + 0.5), (edges[index + 1] - edges[index]) / (1.0 - 2.0 * LEFT_OUT));
        (0..cells).map(cell).filter(|&(_, mass)| mass > 0.0).unzip()
    }
}
