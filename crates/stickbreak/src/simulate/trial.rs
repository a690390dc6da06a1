//! Multisite trials that are aimed at an informativeness index.
//!
//! The outcome has variance 1 and half of each site is treated, so a site of n people has sampling variance 4 / n.
//! So has a count with mean 1, about; and a binary outcome has about 16 / n.

use serde::Serialize;

use super::{Design, INSTRUMENT, Instrument, Kind, NOISE, Simulation, people};
use crate::data::{Observations, OutcomeFamily};
use crate::numerics::random::{self, stream};
use crate::numerics::solve::Search;
use crate::words::figure;
use crate::{
    Result,
    flag::{self, INFORMATIVENESS, SITE_SIZE},
    require,
};

/// The fewest and the most people at a site.
const SIZES: [f64; 2] = [4.0, 1e6];
/// Whole people can miss a target by this much.
const TOLERANCE: f64 = 0.005;

/// The sites of a trial, and the population of their effects.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trial {
    /// The mean effect.
    pub mean: f64,
    /// The standard deviation of the effects.
    pub spread: f64,
    /// The effects' variance over itself plus the geometric mean of the sampling variances.
    pub informativeness: f64,
    /// The people at each site.
    #[serde(skip)]
    pub sizes: Vec<usize>,
}

fn stated_spread(design: &Design) -> Option<f64> {
    design.spread.or(design.shape.is_given().then(|| design.shape.moments().1.sqrt()))
}

pub(super) fn check(design: &Design) -> Result<()> {
    for (flag, value, [least, most]) in [
        (flag::MEAN, design.mean, [-1e6, 1e6]),
        (flag::SPREAD, design.spread, [0.0, 1e6]),
        (SITE_SIZE, design.site_size, SIZES),
        (flag::SIZE_CV, design.size_cv, [0.0, 3.0]),
    ] {
        require!(value.is_none_or(|value| (least..=most).contains(&value)), "{flag} must lie from {least} to {most}");
    }
    let Some(target) = design.informativeness else { return Ok(()) };
    require!(
        (0.0..1.0).contains(&target),
        "{INFORMATIVENESS} is out of reach: the reachable range is 0 to just under 1"
    );
    require!(
        stated_spread(design).is_none() || design.site_size.is_none(),
        "the spread and {SITE_SIZE} together decide the informativeness; leave one of the three out"
    );
    Ok(())
}

pub(super) fn simulate(design: &Design, values: Vec<f64>, seed: u64) -> Result<Simulation> {
    let (random, variation) = (&mut stream(seed, &[INSTRUMENT]), design.size_cv.unwrap_or(0.5).powi(2));
    let mut share = || if variation < 1e-12 { 1.0 } else { variation * random::gamma(random, 1.0 / variation) };
    let shares: Vec<f64> = values.iter().map(|_| share()).collect();
    let sizes = |mean: f64| shares.iter().map(move |share| (share * mean).round().clamp(SIZES[0], SIZES[1]));
    let each = if design.family == Some(OutcomeFamily::Binomial) { 16.0 } else { 4.0 };
    let noise = |mean: f64| (sizes(mean).map(|size| (each / size).ln()).sum::<f64>() / shares.len() as f64).exp();
    let index = |spread: f64, mean: f64| spread * spread / (spread * spread + noise(mean));
    let usual_size = design.site_size.unwrap_or(80.0);
    let (spread, mean_size) = match (design.informativeness, stated_spread(design)) {
        (None, spread) => (spread.unwrap_or(0.25), usual_size),
        (Some(target), None) => ((noise(usual_size) * target / (1.0 - target)).sqrt(), usual_size),
        (Some(target), Some(spread)) => {
            let search = Search { start: usual_size.ln(), step: 1.0, within: 0.0..=SIZES[1].ln(), tolerance: 1e-6 };
            let size = search.root(|x| index(spread, x.exp()) - target).unwrap_or_else(|end| end).exp();
            require!(
                (index(spread, size) - target).abs() <= TOLERANCE,
                "an informativeness of {target} is out of reach: with a spread of {}, the reachable range is {} to {}, and \
                 whole people come no nearer than {}",
                figure(spread),
                figure(index(spread, 1.0)),
                figure(index(spread, SIZES[1])),
                figure(index(spread, size))
            );
            (spread, size)
        }
    };
    let (own_mean, own_variance) = design.shape.moments();
    let mean = design.mean.unwrap_or(own_mean);
    let truth: Vec<f64> = values.iter().map(|value| mean + spread * (value - own_mean) / own_variance.sqrt()).collect();
    let random = &mut stream(seed, &[NOISE]);
    let sizes: Vec<usize> = sizes(mean_size).map(|size| size as usize).collect();
    let data = if design.kind == Kind::Mixed {
        people::simulate(design.family.unwrap_or_default(), &truth, &sizes, random)?
    } else {
        let noises = sizes.iter().map(|&size| 4.0 / size as f64);
        let estimate = |(effect, noise): (&f64, f64)| [effect + noise.sqrt() * random::normal(random), noise];
        Observations::Estimates(truth.iter().zip(noises).map(estimate).collect()).into()
    };
    let trial = Trial { mean, spread, informativeness: index(spread, mean_size), sizes };
    Ok(Simulation { data, truth, instrument: Instrument::Trial(trial) })
}
