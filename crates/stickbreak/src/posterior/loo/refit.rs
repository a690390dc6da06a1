//! Leaving one unit out in earnest, where importance weights cannot.
//!
//! A unit that is alone in its cluster has an atom of its own in every draw. No reweighting takes that atom away, so the
//! unit would seem well predicted.

use crate::data::Dataset;
use crate::measurement::Draw;
use crate::measurement::direct::DirectScorer;
use crate::numerics::normal::ln_density;
use crate::numerics::random::{Random, normal, stream};
use crate::options::{Effort, FitOptions};
use crate::population::{Atom, PopulationDraw};
use crate::sampler::{Monitor, Origin};
use crate::{Error, Fit, Record, Result};

const CHAINS: usize = 2;
const DRAWS: usize = 500;
/// The atoms that stand for the unoccupied part of a draw.
const FRESH: usize = 16;
/// The key of the random stream, apart from those of the chains and the units.
const FRESH_ATOMS: u64 = u64::MAX - 102;

/// A draw whose unoccupied part is an importance sample of the base measure. Half of it lies near an estimate with this
/// noise, where few atoms of its own would.
fn reaching(draw: &PopulationDraw, [estimate, noise]: [f64; 2], random: &mut Random) -> Vec<Atom> {
    let (occupied, empty) = draw.atoms.split_at(draw.sizes.len());
    let (mut atoms, rest) = (occupied.to_vec(), empty.iter().map(|atom| atom.weight).sum::<f64>());
    for index in (0..FRESH).filter(|_| rest > 0.0) {
        let mut atom = draw.base.draw(rest / FRESH as f64, random);
        if index % 2 == 0 {
            atom.mean = estimate + (atom.variance + noise).sqrt() * normal(random);
        }
        let (own, near) = (draw.base.mean_density(&atom), ln_density(atom.mean, estimate, atom.variance + noise).exp());
        atoms.push(Atom { weight: (2.0 * atom.weight * own / (own + near)).max(1e-300), ..atom });
    }
    atoms
}

/// The log density of one unit, under the same model fitted to all the others. It is not for tests.
pub(in crate::posterior) fn elpd(fit: &Record, unit: usize, monitor: &dyn Monitor) -> Result<f64> {
    let (data, group) = (fit.data(), fit.data().group_of(unit));
    let [own, others]: [Dataset; 2] =
        [vec![unit], (0..data.units()).filter(|&other| other != unit).collect()].map(|units| data.subset(&units));
    let effort = Effort { draws: Some(DRAWS), ..fit.options().effort };
    let options = FitOptions { chains: Some(CHAINS), effort, ..fit.options().clone() };
    let rest = Fit::sample(Record::new(others, options, fit.model().clone())?, Origin::Dispersed, monitor)?;
    if !rest.is_finished() {
        return Err(Error::Interrupted);
    }
    let [estimate, noise, _] =
        DirectScorer::new(&own, fit.model()).own_estimates(&rest.parameters_at(|summary| summary.mean))[0];
    let (scorer, random) = (rest.scorer(&own)?, &mut stream(fit.seed(), &[FRESH_ATOMS]));
    let of_draw = |(values, populations): (&[f64], &[PopulationDraw])| {
        let atoms = reaching(&populations[group], [estimate, noise], random);
        scorer.ln_likelihoods(&Draw {
            parameters: rest.layout().parameters(values),
            populations: vec![&atoms; populations.len()],
        })[0]
    };
    let logs: Vec<f64> = rest.all_draws().map(of_draw).collect();
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    Ok(top + (logs.iter().map(|log| (log - top).exp()).sum::<f64>() / logs.len() as f64).ln())
}
