//! The update of the coefficients and the residual spread, given each unit's atom.
//!
//! The population holds the intercept, so it shifts in the same step. The proposal is the normal that one Newton step
//! gives (Gamerman 1997). For estimates and values that is the full conditional.

use nalgebra::{Cholesky, DVector, Dyn};
use rand::RngExt;

use crate::defaults::DataScale;
use crate::measurement::Parameters;
use crate::measurement::direct::{Evidence, Kernel, UnitRows};
use crate::model::{BaseModel, Model};
use crate::numerics::random::{Random, accept, normal, slice};
use crate::population::{BasePrior, Followers, Population};
use crate::sampler::parts::ChainState;
use crate::sampler::tuning::Tuning;

/// A proposal keeps one of these shares of its distance from the Newton point (Cotter et al. 2013). The cautious ones
/// pass where the posterior is far from normal.
const PERSISTENCES: [f64; 6] = [0.0, 0.0, 0.0, 0.0, 0.7, 0.95];

/// The coefficients' conditional posterior. A position is the coefficients, and then the shift.
struct Conditional<'a> {
    rows: &'a [UnitRows],
    model: &'a Model,
    kernels: Vec<Vec<Kernel>>,
    residual_sd: f64,
    /// The prior mean and variance of the shift.
    shift: [f64; 2],
}

/// The normal approximation at one position.
struct Local {
    position: DVector<f64>,
    ln_density: f64,
    newton: DVector<f64>,
    factor: Cholesky<f64, Dyn>,
}

impl Local {
    fn centre(&self, persistence: f64) -> DVector<f64> {
        self.newton.lerp(&self.position, persistence)
    }

    fn propose(&self, persistence: f64, random: &mut Random) -> DVector<f64> {
        let noise =
            DVector::from_fn(self.position.len(), |_, _| (1.0 - persistence * persistence).sqrt() * normal(random));
        self.centre(persistence) + self.factor.l_dirty().tr_solve_lower_triangular_unchecked(&noise)
    }

    /// The log density here, plus that of proposing `other` from here.
    fn ln_flow(&self, other: &Self, persistence: f64) -> f64 {
        let standard = self.factor.l().tr_mul(&(&other.position - self.centre(persistence)));
        self.ln_density
            + 0.5 * (self.factor.ln_determinant() - standard.norm_squared() / (1.0 - persistence * persistence))
    }
}

impl Conditional<'_> {
    fn parameters(&self, position: &DVector<f64>) -> Parameters {
        let coefficients = position.as_slice()[..position.len() - 1].to_vec();
        Parameters { coefficients, residual_sd: self.residual_sd, ..Parameters::default() }
    }

    fn shifted(&self, group: usize, shift: f64) -> Vec<Kernel> {
        let moved = |kernel: &Kernel| Kernel { mean: kernel.mean + f64::from(kernel.is_shifted) * shift, ..*kernel };
        self.kernels[group].iter().map(moved).collect()
    }

    fn at(&self, position: DVector<f64>) -> Option<Local> {
        let (parameters, last) = (self.parameters(&position), position.len() - 1);
        let mut evidence = Evidence::none(last);
        for (group, rows) in self.rows.iter().enumerate() {
            rows.add_evidence(&parameters, &self.shifted(group, position[last]), &mut evidence);
        }
        let Evidence { ln_likelihood: mut ln_density, mut gradient, mut information } = evidence;
        let priors = self.model.coefficients.iter().map(|prior| [prior.mean, prior.variance]).chain([self.shift]);
        for (place, [mean, variance]) in priors.enumerate() {
            ln_density -= 0.5 * (position[place] - mean).powi(2) / variance;
            gradient[place] -= (position[place] - mean) / variance;
            information[(place, place)] += variance.recip();
        }
        let factor = information.cholesky().filter(|_| ln_density.is_finite())?;
        Some(Local { newton: &position + factor.solve(&gradient), position, ln_density, factor })
    }

    /// A Newton step, shortened until it gains.
    fn climb(&self, from: Local) -> Local {
        let mut trials =
            [0.0, 0.7, 0.95, 0.995].into_iter().filter_map(|persistence| self.at(from.centre(persistence)));
        trials.find(|trial| trial.ln_density > from.ln_density).unwrap_or(from)
    }

    fn step(&self, start: DVector<f64>, is_climbing: bool, random: &mut Random) -> Option<DVector<f64>> {
        let mut from = self.at(start)?;
        if self.rows[0].rows().has_closed_form() {
            return Some(from.propose(0.0, random));
        }
        if is_climbing {
            from = self.climb(from);
        }
        let persistence = PERSISTENCES[random.random_range(0..PERSISTENCES.len())];
        let to = self.at(from.propose(persistence, random));
        let to = to.filter(|to| accept(random, to.ln_flow(&from, persistence) - from.ln_flow(to, persistence)));
        Some(to.unwrap_or(from).position)
    }

    /// The density is even in the spread, so the slice runs over both signs and has no edge to stick at.
    fn draw_residual(&self, parameters: &mut Parameters, shift: f64, [scale, width]: [f64; 2], random: &mut Random) {
        let kernels: Vec<_> = (0..self.rows.len()).map(|group| self.shifted(group, shift)).collect();
        let drawn = slice(random, self.residual_sd, width, |spread| {
            parameters.residual_sd = spread.abs();
            let of_group = |(rows, kernels): (&UnitRows, &Vec<Kernel>)| rows.ln_likelihood(parameters, kernels);
            self.rows.iter().zip(&kernels).map(of_group).sum::<f64>() - 0.5 * (spread / scale).powi(2)
        });
        parameters.residual_sd = drawn.abs();
    }
}

fn position_of(coefficients: &[f64]) -> DVector<f64> {
    DVector::from_iterator(coefficients.len() + 1, coefficients.iter().copied().chain([0.0]))
}

/// The mode of the coefficients under one wide normal for each group.
pub(super) fn quick_fit(rows: &[UnitRows], model: &Model) -> Parameters {
    let (coefficients, residual_sd) = (vec![0.0; model.coefficients.len()], model.residual_scale.unwrap_or(0.0) / 3.0);
    let start = Parameters { coefficients, residual_sd, ..Parameters::default() };
    if model.coefficients.is_empty() {
        return start;
    }
    let wide = |rows: &UnitRows| {
        let [mean, spread] = DataScale::of(rows.reduced(&start).rough().collect()).whole;
        vec![Kernel { mean, variance: (spread * spread).max(1e-200), is_shifted: true }; rows.len()]
    };
    let kernels: Vec<_> = rows.iter().map(wide).collect();
    let conditional = Conditional { rows, model, residual_sd, shift: [0.0, kernels[0][0].variance], kernels };
    let mode = conditional
        .at(position_of(&start.coefficients))
        .map(|from| (0..5).fold(from, |from, _| conditional.climb(from)));
    mode.map_or(start, |mode| conditional.parameters(&mode.position))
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
    rows: &[UnitRows],
    model: &Model,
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
    let conditional = Conditional { rows, model, kernels, residual_sd: state.own.residual_sd, shift };
    let mut position = position_of(&state.own.coefficients);
    if !model.coefficients.is_empty() {
        position = conditional.step(position.clone(), tuning.is_climbing(4 * state.sweeps), random).unwrap_or(position);
    }
    let shift = position[position.len() - 1];
    state.own = conditional.parameters(&position);
    if let Some(scale) = model.residual_scale {
        let count: usize = rows.iter().map(|rows| rows.rows().len()).sum();
        let typical = tuning.parameters.as_ref().map_or(scale, |(_, spread)| spread.hypot(0.3 * scale));
        conditional.draw_residual(&mut state.own, shift, [scale, 4.0 * typical / (count as f64).sqrt()], random);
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
