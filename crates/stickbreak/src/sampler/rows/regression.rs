//! The update of the coefficients and the residual spread, given each unit's atom.
//!
//! The population holds the intercept, so it shifts in the same step. The proposal is the normal that one Newton step
//! gives (Gamerman 1997). For estimates and values that is the full conditional.

use nalgebra::DVector;
use rand::RngExt;

use super::Rows;
use crate::measurement::Parameters;
use crate::measurement::direct::{Coefficients, Kernel, Local};
use crate::model::{BaseModel, Model};
use crate::numerics::random::{Random, accept, normal, slice};
use crate::population::{BasePrior, Followers, Population};
use crate::sampler::parts::ChainState;
use crate::sampler::tuning::Tuning;

/// A proposal keeps one of these shares of its distance from the Newton point (Cotter et al. 2013). The cautious ones
/// pass where the posterior is far from normal.
const PERSISTENCES: [f64; 6] = [0.0, 0.0, 0.0, 0.0, 0.7, 0.95];

fn propose(from: &Local, persistence: f64, random: &mut Random) -> DVector<f64> {
    let noise = DVector::from_fn(from.position.len(), |_, _| (1.0 - persistence * persistence).sqrt() * normal(random));
    from.centre(persistence) + from.factor.l_dirty().tr_solve_lower_triangular_unchecked(&noise)
}

/// The log density at one place, plus that of proposing the other from there.
fn ln_flow(from: &Local, to: &Local, persistence: f64) -> f64 {
    let standard = from.factor.l().tr_mul(&(&to.position - from.centre(persistence)));
    from.ln_density + 0.5 * (from.factor.ln_determinant() - standard.norm_squared() / (1.0 - persistence * persistence))
}

fn step(given: &Coefficients, is_climbing: bool, random: &mut Random) -> Option<DVector<f64>> {
    let mut from = given.at(given.start())?;
    if given.rows[0].has_closed_form() {
        return Some(propose(&from, 0.0, random));
    }
    if is_climbing {
        from = given.climb(from);
    }
    let persistence = PERSISTENCES[random.random_range(0..PERSISTENCES.len())];
    let to = given.at(propose(&from, persistence, random));
    let to = to.filter(|to| accept(random, ln_flow(to, &from, persistence) - ln_flow(&from, to, persistence)));
    Some(to.unwrap_or(from).position)
}

/// Draws each residual spread in turn. The density is even in it, so the slice runs over both signs and has no edge to
/// stick at.
fn draw_spreads(given: &Coefficients, own: &mut Parameters, shift: f64, [scale, width]: [f64; 2], random: &mut Random) {
    let kernels: Vec<_> = (0..given.rows.len()).map(|group| given.shifted(group, shift)).collect();
    for arm in 0..own.residual_sds().len() {
        let drawn = slice(random, own.residual_sds()[arm], width, |spread| {
            own.residual_sds_mut()[arm] = spread.abs();
            let groups = given.rows.iter().zip(&kernels).map(|(rows, kernels)| rows.ln_likelihood(own, kernels));
            groups.sum::<f64>() - 0.5 * (spread / scale).powi(2)
        });
        own.residual_sds_mut()[arm] = drawn.abs();
    }
}

/// For each group, which atoms shift; and the mean and variance that their prior gives the shift.
///
/// Under a learned base measure its location shifts with all the atoms that follow it. Under a fixed one the occupied
/// atoms shift against it.
fn shifting(
    model: &Model,
    populations: &[Population],
    labels: &[Vec<u32>],
    random: &mut Random,
) -> (Vec<Vec<bool>>, [f64; 2]) {
    let hyper = populations[0].hyper;
    match model.base {
        BaseModel::Learned(learned) => {
            let mut follows = |population: &Population| {
                Followers::pick(&learned.base(&hyper), &population.atoms, random)
                    .0
                    .iter()
                    .map(|follows| follows[0])
                    .collect()
            };
            (populations.iter().map(&mut follows).collect(), [learned.centre - hyper[0], learned.centre_sd.powi(2)])
        }
        BaseModel::Fixed(base) => {
            let mut occupied: Vec<_> =
                populations.iter().map(|population| vec![false; population.atoms.len()]).collect();
            for (occupied, labels) in occupied.iter_mut().zip(labels) {
                labels.iter().for_each(|&atom| occupied[atom as usize] = true);
            }
            let atoms = populations.iter().flat_map(|population| &population.atoms).zip(occupied.iter().flatten());
            let (sum, count) =
                atoms.filter(|pair| *pair.1).fold((0.0, 0.0), |(sum, count), (atom, _)| (sum + atom.mean, count + 1.0));
            (occupied, [base.mean - sum / count, base.variance / count])
        }
        BaseModel::Standard => (vec![vec![false]; populations.len()], [0.0, 1.0]),
    }
}

pub(super) fn update(
    Rows { record, rows, model, rough, .. }: &Rows,
    labels: &[Vec<u32>],
    state: &mut ChainState<Parameters>,
    tuning: &Tuning,
    random: &mut Random,
) {
    let (shifts, shift) = shifting(model, &state.populations, labels, random);
    let of_group = |((labels, population), shifts): ((&Vec<u32>, &Population), &Vec<bool>)| {
        let kernel = |&label: &u32| {
            let atom = population.atoms[label as usize];
            Kernel { mean: atom.mean, variance: atom.variance, is_shifted: shifts[label as usize] }
        };
        labels.iter().map(kernel).collect()
    };
    let kernels = labels.iter().zip(&state.populations).zip(&shifts).map(of_group).collect();
    let given = Coefficients { rows, priors: &model.coefficients, kernels, others: state.own.clone(), shift };
    let is_climbing = tuning.is_climbing(4 * state.sweeps);
    let drawn = if model.coefficients.is_empty() { None } else { step(&given, is_climbing, random) };
    let position = drawn.unwrap_or_else(|| given.start());
    let shift = position[position.len() - 1];
    state.own = given.parameters(&position);
    if let Some(scale) = model.residual_scale {
        let data = record.data();
        let typical = match data.structure.mixed {
            Some(_) => rough.residual_sds().iter().sum(),
            None => tuning.parameters.as_ref().map_or(scale, |(_, spread)| spread.hypot(0.3 * scale)),
        };
        let width = 4.0 * typical / (data.observations.rows() as f64).sqrt();
        draw_spreads(&given, &mut state.own, shift, [scale, width], random);
    }
    for (population, shifts) in state.populations.iter_mut().zip(shifts) {
        population
            .atoms
            .iter_mut()
            .zip(shifts)
            .for_each(|(atom, is_shifted)| atom.mean += f64::from(is_shifted) * shift);
        population.hyper[0] += f64::from(matches!(model.base, BaseModel::Learned(_))) * shift;
    }
}
