//! The other priors that a posterior can be set against.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::power::Block;
use crate::prior::AlphaPrior;
use crate::{Error, Result, message, require};

/// One change to a fit's priors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Versus {
    /// A Dirichlet process with this prior on alpha.
    Alpha(AlphaPrior),
    /// `mfm:MEAN`: a mixture of finite mixtures with a geometric number of components.
    Finite(f64),
    /// `pitman-yor:DISCOUNT`: a Pitman-Yor process with the fit's own prior on alpha.
    PitmanYor(f64),
    /// `BLOCK:POWER`: these priors raised to a power. Below 1 they are wider.
    Power(Block, f64),
}

impl From<AlphaPrior> for Versus {
    fn from(prior: AlphaPrior) -> Self {
        Self::Alpha(prior)
    }
}

impl fmt::Display for Versus {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Alpha(prior) => prior.fmt(out),
            Self::Finite(mean) => write!(out, "mfm:{mean}"),
            Self::PitmanYor(discount) => write!(out, "pitman-yor:{discount}"),
            Self::Power(block, power) => write!(out, "{}:{power}", block.name()),
        }
    }
}

impl FromStr for Versus {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let (name, rest) = lower.split_once(':').unwrap_or_default();
        let within = |low: f64, high: f64| {
            let value = rest.trim().parse().unwrap_or(f64::NAN);
            require!((low..=high).contains(&value), "{name} needs a number from {low} to {high} after its colon");
            Result::<f64>::Ok(value)
        };
        match (name, Block::ALL.into_iter().find(|block| block.name() == name)) {
            ("mfm", _) => within(1.01, 200.0).map(Self::Finite),
            ("pitman-yor", _) => within(0.0, 0.9).map(Self::PitmanYor),
            (_, Some(block)) => within(0.1, 10.0).map(|power| Self::Power(block, power)),
            _ => text.parse().map(Self::Alpha).map_err(|cause| {
                let blocks = Block::ALL.map(Block::name).join(", ");
                Error::Invalid(message!("{cause}; or mfm:MEAN, pitman-yor:DISCOUNT, or one of {blocks} with :POWER"))
            }),
        }
    }
}

impl Serialize for Versus {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Self::Alpha(prior) = self { prior.serialize(serializer) } else { serializer.collect_str(self) }
    }
}

impl<'de> Deserialize<'de> for Versus {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text.parse().map_err(serde::de::Error::custom),
            other => AlphaPrior::deserialize(other).map(Self::Alpha).map_err(serde::de::Error::custom),
        }
    }
}
