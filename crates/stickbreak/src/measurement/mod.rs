//! The likelihood of each unit's latent value.
