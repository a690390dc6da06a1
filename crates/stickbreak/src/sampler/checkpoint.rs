//! The disposable part of a fit: where its chains stand, in a form that only this sampler understands.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::parts::ChainState;
use super::tuning::Tuning;

/// Raise this with any change to what a sweep does, so that no chain is continued by another sampler.
const VERSION: u32 = 3;

/// The tuning and each chain's position.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    sampler: u32,
    state: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Position<Own> {
    pub tuning: Tuning,
    pub chains: Vec<ChainState<Own>>,
}

impl Checkpoint {
    /// Whether this release's sampler wrote it.
    pub fn is_current(&self) -> bool {
        self.sampler == VERSION
    }

    pub(super) fn of<Own: Serialize>(position: &Position<Own>) -> Option<Self> {
        Some(Self { sampler: VERSION, state: serde_json::to_value(position).ok()? })
    }

    pub(super) fn position<Own: DeserializeOwned>(&self) -> Option<Position<Own>> {
        Position::deserialize(&self.state).ok().filter(|_| self.is_current())
    }
}
