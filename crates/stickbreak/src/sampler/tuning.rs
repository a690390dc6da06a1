//! Warm-up: what the chains tune together, and when they have settled.
//!
//! The chains meet a few times in each stage. They share one tuning, so that a surrogate made for one chain's basin
//! cannot keep it there. Nothing is tuned once draws are kept.

use serde::{Deserialize, Serialize};

use crate::measurement::Parameters;
use crate::population::{Atom, law};

/// Sweeps in one stage of warm-up. There are more stages while the chains drift or disagree.
pub const STAGE: u64 = 160;
const MOST_STAGES: u64 = 12;
/// The sweeps of a stage after which the chains meet.
const CONSULTS: [u64; 5] = [16, 40, 72, 112, STAGE];
/// Each chain brings the populations of its last so many sweeps.
const BROUGHT: u64 = 2;
/// Until this sweep, a proposal that raises the exact likelihood is taken without a test. A chain that starts far out
/// could otherwise stay there, since a surrogate's error grows with the distance moved.
const CLIMBING: u64 = 64;
/// A surrogate doubles while the chains pass less than this share of its proposals, or one chain less than half of that.
const LEAST_ACCEPTANCE: f64 = 0.45;
/// The two halves of this many last sweeps are compared.
const COMPARED: usize = 80;
/// In standard deviations: the most that a settled chain's two halves differ, and the most that two such chains do.
const MOST_DRIFT: f64 = 2.0;
const MOST_DISAGREEMENT: f64 = 3.5;
/// Up to this many heavy atoms need no more moves than one does.
const FEW_ATOMS: f64 = 3.0;
/// A reference has a wide atom with this weight, so that its tails, by which a surrogate divides, do not vanish.
const WIDE_WEIGHT: f64 = 1e-3;

/// What all chains share.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Tuning {
    /// The sweeps of warm-up, as far as they are planned.
    pub warm_up: u64,
    /// The patterns in a surrogate.
    pub surrogate_size: usize,
    /// For each group, the population at which its surrogate is exact; none before the chains first meet.
    pub references: Vec<Vec<Atom>>,
    /// The coefficients and the residual spread at which it is, likewise.
    pub parameters: Option<(Vec<f64>, f64)>,
    /// For each group, the effective number of heavy atoms.
    crowds: Vec<f64>,
}

/// What one chain has seen.
#[derive(Debug, Clone, Default)]
pub(super) struct Trace {
    /// The log likelihood and the clusters, sweep by sweep.
    path: Vec<[f64; 2]>,
    /// Since the chains last met: the proposals, and the sum of their chances.
    proposals: [f64; 2],
    brought: Vec<(Vec<Vec<Atom>>, Parameters)>,
}

impl Trace {
    pub fn add(&mut self, step: [f64; 2]) {
        self.path.push(step);
    }

    pub fn add_proposal(&mut self, ln_ratio: f64) {
        self.proposals[0] += 1.0;
        self.proposals[1] += if ln_ratio.is_nan() { 0.0 } else { ln_ratio.min(0.0).exp() };
    }

    pub fn keep(&mut self, populations: Vec<Vec<Atom>>, parameters: Parameters) {
        self.brought.push((populations, parameters));
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Whether the log likelihood or the clusters are still on their way in some chain, or differ between chains.
fn is_unsettled(traces: &[Trace]) -> bool {
    (0..2).any(|part| {
        let halves = |trace: &Trace| {
            let (early, late) = trace.path[trace.path.len() - COMPARED..].split_at(COMPARED / 2);
            let [early_mean, late_mean] = [early, late].map(|half| mean(half.iter().map(|step| step[part])));
            [early_mean, late_mean, mean(late.iter().map(|step| (step[part] - late_mean).powi(2)))]
        };
        let halves: Vec<_> = traces.iter().map(halves).collect();
        // Neither matters to less than about one unit.
        let sd = mean(halves.iter().map(|half| half[2])).sqrt().max(0.7);
        halves.iter().any(|[early, late, _]| {
            (late - early).abs() > MOST_DRIFT * sd
                || halves.iter().any(|other| other[1] - late > MOST_DISAGREEMENT * sd)
        })
    })
}

impl Tuning {
    pub fn new(groups: usize, surrogate_size: usize) -> Self {
        Self { warm_up: STAGE, surrogate_size, references: Vec::new(), parameters: None, crowds: vec![1.0; groups] }
    }

    /// Whether a saved tuning has the shape that so many groups need.
    pub fn fits(&self, groups: usize) -> bool {
        let has_references = self.references.len() == groups && self.references.iter().all(|atoms| !atoms.is_empty());
        let has_crowds = self.crowds.len() == groups && self.crowds.iter().all(|crowd| *crowd <= 1e5);
        has_references && has_crowds && self.surrogate_size >= 3
    }

    pub fn is_warming(&self, sweep: u64) -> bool {
        sweep < self.warm_up
    }

    pub fn is_first_stage(&self, sweep: u64) -> bool {
        sweep < STAGE
    }

    pub fn is_climbing(&self, sweep: u64) -> bool {
        sweep < CLIMBING
    }

    /// The count of sweeps at which chains that have made so many will next meet.
    pub fn next_consult(&self, sweeps: u64) -> u64 {
        sweeps - sweeps % STAGE + CONSULTS.into_iter().find(|&consult| consult > sweeps % STAGE).unwrap_or(STAGE)
    }

    pub fn is_near_consult(&self, sweep: u64) -> bool {
        sweep + BROUGHT >= self.next_consult(sweep)
    }

    /// Whether a surrogate would be enough smaller than a likelihood of so many patterns to be worth its rejections.
    pub fn wants_surrogate(&self, patterns: usize) -> bool {
        patterns > self.surrogate_size.saturating_mul(2)
    }

    /// The factor by which a group has more than a few heavy atoms.
    pub fn crowding(&self, group: usize) -> f64 {
        (self.crowds[group] / FEW_ATOMS).max(1.0)
    }

    /// Learns from chains that have all made so many sweeps.
    pub fn consult(&mut self, sweeps: u64, traces: &mut [Trace]) {
        let brought: Vec<_> = traces.iter_mut().flat_map(|trace| std::mem::take(&mut trace.brought)).collect();
        self.references.clear();
        for (group, crowd) in self.crowds.iter_mut().enumerate() {
            let populations = || brought.iter().map(|(populations, _)| populations[group].as_slice());
            let entropy =
                |atoms: &[Atom]| -atoms.iter().map(|atom| atom.weight * atom.weight.max(1e-300).ln()).sum::<f64>();
            *crowd = mean(populations().map(|atoms| entropy(atoms).exp()));
            let mut pooled =
                law::pooled(populations().map(|atoms| (atoms, (1.0 - WIDE_WEIGHT) / brought.len() as f64)));
            pooled.retain(|atom| atom.weight > 1e-6);
            let (mean, variance) = law::moments(&pooled);
            pooled.push(Atom { weight: WIDE_WEIGHT, mean, variance: 9.0 * variance });
            self.references.push(pooled);
        }
        let average =
            |value: &dyn Fn(&Parameters) -> f64| mean(brought.iter().map(|(_, parameters)| value(parameters)));
        let coefficients = (0..brought[0].1.coefficients.len()).map(|term| average(&|each| each.coefficients[term]));
        self.parameters = Some((coefficients.collect(), average(&|each| each.residual_sd)));

        let proposals = traces.iter_mut().map(|trace| std::mem::take(&mut trace.proposals));
        let rates: Vec<_> = proposals.filter(|[tried, _]| *tried > 0.0).map(|[tried, passed]| passed / tried).collect();
        let is_poor =
            mean(rates.iter().copied()) < LEAST_ACCEPTANCE || rates.iter().any(|&rate| rate < 0.5 * LEAST_ACCEPTANCE);
        if is_poor && sweeps > CONSULTS[0] {
            self.surrogate_size = self.surrogate_size.saturating_mul(2);
        }
        if sweeps == self.warm_up && sweeps < MOST_STAGES * STAGE && (is_poor || is_unsettled(traces)) {
            self.warm_up += STAGE;
        }
    }
}
