//! From what a user asked for to a [`Model`]: the checks on the options, and every default prior.

mod anchors;
mod coefficients;
mod effects;
mod items;
mod mixed;
mod scale;

use crate::data::{Dataset, Kind};
use crate::flag::{CHAINS, CLUSTERS, COMPONENTS, DIRICHLET, FINITE_MIXTURE, POPULATION};
use crate::model::Model;
use crate::numerics::random::fresh_seed;
use crate::options::{Family, FitOptions, PopulationOptions};
use crate::prior::{PriorOptions, WeightPrior, finite_mixture_pmf};
use crate::{Result, limits, require};
pub(crate) use anchors::check_anchors;
pub use scale::DataScale;

const DEFAULT_CHAINS: usize = 4;
/// About as many clusters as the default Dirichlet process expects.
const DEFAULT_COMPONENTS: f64 = 3.0;

/// The options with a seed and a number of chains.
pub fn complete(options: &FitOptions) -> Result<FitOptions> {
    let chains = options.chains.unwrap_or(DEFAULT_CHAINS);
    require!((1..=limits::CHAINS).contains(&chains), "{CHAINS} must be from 1 to {}", limits::CHAINS);
    Ok(FitOptions { chains: Some(chains), seed: options.seed.or_else(|| Some(fresh_seed())), ..options.clone() })
}

/// Checks the options against the data, and works out every prior.
pub fn resolve(data: &Dataset, options: &FitOptions) -> Result<Model> {
    data.check()?;
    let family = options.population.population;
    require!(
        family != Family::Dp || data.is_effects(),
        "{} is for effects only; use dpm or normal",
        POPULATION.text("dp")
    );
    if let Some((name, _)) = data.group_names().iter().zip(data.group_sizes()).find(|(_, units)| *units == 0) {
        require!(false, "the group {name} has no units");
    }
    let trials = |unit: usize| data.rows_of(unit).map(|row| data.observations.row(row)[1]).sum::<f64>();
    require!(
        data.kind() != Kind::Binomial || (0..data.units()).any(|unit| trials(unit) > 1.0),
        "every unit has a single trial, so the data cannot tell the units' spread from the rows' noise. A unit needs \
         several trials, in one row or in many"
    );
    let has_several = |row: usize| data.observations.row(row)[1] > 1.0;
    require!(
        data.kind() != Kind::Binomial
            || data.structure.mixed.is_some()
            || (0..data.observations.rows()).any(has_several),
        "every row is a single trial, so the data cannot show how a unit's rows vary about it. Add up each unit's \
         rows, or fit them with the command mixed"
    );
    let weights = weight_prior(&options.population, data.units())?;
    match data.observations.responses() {
        Some(responses) => items::resolve(data, responses, options, weights),
        None if data.structure.mixed.is_some() => mixed::resolve(data, options, weights),
        None => effects::resolve(data, options, weights),
    }
}

fn weight_prior(options: &PopulationOptions, units: usize) -> Result<WeightPrior> {
    let PopulationOptions { population, finite_mixture, components, dirichlet, prior, .. } = options;
    require!(
        *population == Family::Mfm || (finite_mixture.is_none() && components.is_none() && dirichlet.is_none()),
        "{FINITE_MIXTURE}, {COMPONENTS} and {DIRICHLET} need {}",
        POPULATION.text("mfm")
    );
    match population {
        Family::Dpm | Family::Dp => Ok(WeightPrior::Process(prior.resolve(units)?)),
        Family::Normal => prior.resolve(units).map(|_| WeightPrior::OneAtom),
        Family::Mfm => {
            require!(
                PriorOptions { clusters: prior.clusters.filter(|_| finite_mixture.is_some()), ..prior.clone() }
                    == PriorOptions::default(),
                "a finite mixture has no alpha; state its prior with one of {FINITE_MIXTURE} and {CLUSTERS}"
            );
            let (components, dirichlet) = (components.unwrap_or_default(), dirichlet.unwrap_or(1.0));
            let Some(clusters) = prior.clusters else {
                let mean = finite_mixture.unwrap_or(DEFAULT_COMPONENTS);
                return Ok(WeightPrior::Finite { components, mean, dirichlet });
            };
            let occupied = |mean: f64| -> Result<f64> {
                Ok(finite_mixture_pmf(units, &components.chances(mean)?, dirichlet)?.moments().mean)
            };
            // Some components stay empty, so the mean is at least the count, and the count rises with it.
            let mut mean = clusters;
            for _ in 0..200 {
                let step = (clusters - 1.0) / (occupied(mean)? - 1.0);
                mean = 1.0 + (mean - 1.0) * step;
                require!(mean <= 200.0, "no finite mixture gives {clusters} clusters among {units} units");
                if (step - 1.0).abs() < 1e-9 {
                    break;
                }
            }
            Ok(WeightPrior::Finite { components, mean, dirichlet })
        }
    }
}
