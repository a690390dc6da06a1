//! Warm-up: what the chains tune together, and when they have settled.
//!
//! The chains meet a few times in each stage. They share one tuning, so that a surrogate made for one chain's basin
//! cannot keep it there. Once draws are kept, only the effort of a sweep may rise, a few times.

use serde::{Deserialize, Serialize};

use crate::measurement::Parameters;
use crate::numerics::grid::Span;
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
/// The first size of a surrogate that is forced on.
const FORCED_SIZE: usize = 12;
/// The meeting from which joint sweeps are judged.
const JOINT_JUDGED: u64 = CONSULTS[2];
/// Their surrogate is costly, and is kept from then on while they pass this often.
const GOOD_JOINT_ACCEPTANCE: f64 = 0.85;
/// The two halves of this many last sweeps are compared.
const COMPARED: usize = 80;
/// In standard deviations: the most that a settled chain's two halves differ, and the most that two such chains do in
/// the log likelihood and in the clusters, which forget themselves more slowly.
const MOST_DRIFT: f64 = 2.0;
const MOST_DISAGREEMENT: [f64; 2] = [1.8, 3.5];
/// Chains that are unsettled may be in rival basins, between which they seldom pass. So each such stage doubles the
/// effort of a sweep, up to this.
const MOST_EFFORT: usize = 8;
/// After so many draws it rises again if the chains are far from converged. The counts are fixed, so that the draws do not
/// depend on how many were asked for.
const REVIEWS: [usize; 3] = [1_000, 2_000, 4_000];
/// A reference has a wide atom with this weight, so that its tails, by which a surrogate divides, do not vanish.
const WIDE_WEIGHT: f64 = 1e-3;

/// A chain's parameters and grids, on the scale of the references.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub position: Vec<f64>,
    pub spans: Vec<Span>,
    /// Joint sweeps are given up if they pass less often than this, or in one chain half as often.
    pub least_acceptance: f64,
}

/// The state about which a surrogate for joint sweeps is made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Meeting {
    pub position: Vec<f64>,
    pub spans: Vec<Span>,
    pub populations: Vec<Vec<Atom>>,
}

/// What a chain brings of one sweep.
#[derive(Debug, Clone)]
pub(super) struct Brought {
    pub populations: Vec<Vec<Atom>>,
    pub parameters: Parameters,
    pub place: Option<Place>,
}

/// A chain's exact tests since the chains last met: their number, and the sum of their chances.
#[derive(Debug, Clone, Default)]
pub(super) struct Tests([f64; 2]);

impl Tests {
    pub fn add(&mut self, ln_ratio: f64) {
        self.0 = [self.0[0] + 1.0, self.0[1] + if ln_ratio.is_nan() { 0.0 } else { ln_ratio.min(0.0).exp() }];
    }

    /// The chains' mean chance, or twice the lowest if that is less. The tests are then forgotten.
    fn rate<'a>(all: impl Iterator<Item = &'a mut Self>) -> Option<f64> {
        let tried = all.map(|tests| std::mem::take(&mut tests.0)).filter(|[tried, _]| *tried > 0.0);
        let rates: Vec<_> = tried.map(|[tried, passed]| passed / tried).collect();
        rates.iter().copied().reduce(f64::min).map(|lowest| mean(rates.iter().copied()).min(2.0 * lowest))
    }
}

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
    /// There is one while sweeps are joint.
    pub meeting: Option<Meeting>,
    /// How many times the usual rounds a small population gets.
    pub effort: usize,
    reviews: usize,
    /// For each group, the effective number of heavy atoms.
    crowds: Vec<f64>,
}

/// What one chain has seen.
#[derive(Debug, Clone, Default)]
pub(super) struct Trace {
    /// The log likelihood and the clusters, sweep by sweep.
    path: Vec<[f64; 2]>,
    /// Those of runs of one population, and of joint sweeps.
    pub proposals: Tests,
    pub leaps: Tests,
    brought: Vec<Brought>,
}

impl Trace {
    pub fn add(&mut self, step: [f64; 2]) {
        self.path.push(step);
    }

    pub fn keep(&mut self, brought: Brought) {
        self.brought.push(brought);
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
                || halves.iter().any(|other| other[1] - late > MOST_DISAGREEMENT[part] * sd)
        })
    })
}

impl Tuning {
    pub fn new(groups: usize, surrogate_size: usize) -> Self {
        let surrogate_size = if super::forces_surrogates() { FORCED_SIZE } else { surrogate_size };
        Self {
            warm_up: STAGE,
            surrogate_size,
            references: Vec::new(),
            parameters: None,
            meeting: None,
            effort: 1,
            reviews: 0,
            crowds: vec![1.0; groups],
        }
    }

    /// Whether a saved tuning has the shape that so many groups need.
    pub fn fits(&self, groups: usize) -> bool {
        let is_whole = |all: &[Vec<Atom>]| all.len() == groups && all.iter().all(|atoms| !atoms.is_empty());
        let has_references = is_whole(&self.references) && self.meeting.iter().all(|own| is_whole(&own.populations));
        let has_crowds = self.crowds.len() == groups && self.crowds.iter().all(|crowd| *crowd <= 1e5);
        has_references && has_crowds && self.surrogate_size >= 3 && (1..=MOST_EFFORT).contains(&self.effort)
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

    pub fn has_just_met(&self, sweep: u64) -> bool {
        (1..self.warm_up).contains(&sweep) && self.next_consult(sweep - 1) == sweep
    }

    pub fn is_near_consult(&self, sweep: u64) -> bool {
        sweep + BROUGHT >= self.next_consult(sweep)
    }

    /// Whether a surrogate would be enough smaller than a likelihood of so many patterns to be worth its rejections.
    pub fn wants_surrogate(&self, patterns: usize) -> bool {
        patterns > self.surrogate_size.saturating_mul(2)
    }

    /// A group's effective number of heavy atoms.
    pub fn crowd(&self, group: usize) -> f64 {
        self.crowds[group]
    }

    /// The draws in each chain after which [`Self::review`] is next due.
    pub fn next_review(&self) -> usize {
        REVIEWS.get(self.reviews).copied().unwrap_or(usize::MAX)
    }

    /// Takes the factor by which the chains must grow.
    pub fn review(&mut self, shortfall: f64) {
        self.effort = MOST_EFFORT.min(self.effort * ((shortfall + 0.5) as usize).next_power_of_two());
        self.reviews += 1;
    }

    /// Learns from chains that have all made so many sweeps.
    pub fn consult(&mut self, sweeps: u64, traces: &mut [Trace]) {
        let brought: Vec<_> = traces.iter_mut().flat_map(|trace| std::mem::take(&mut trace.brought)).collect();
        self.references.clear();
        for (group, crowd) in self.crowds.iter_mut().enumerate() {
            let populations = || brought.iter().map(|each| each.populations[group].as_slice());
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
        let average = |value: &dyn Fn(&Parameters) -> f64| mean(brought.iter().map(|each| value(&each.parameters)));
        let coefficients =
            (0..brought[0].parameters.coefficients.len()).map(|term| average(&|each| each.coefficients[term]));
        self.parameters = Some((coefficients.collect(), average(&|each| each.residual_sd)));

        let rate = Tests::rate(traces.iter_mut().map(|trace| &mut trace.proposals));
        let is_poor = self.meeting.is_none() && rate.is_some_and(|rate| rate < LEAST_ACCEPTANCE);
        if is_poor && sweeps > CONSULTS[0] {
            self.surrogate_size = self.surrogate_size.saturating_mul(2);
        }
        let joint_rate = Tests::rate(traces.iter_mut().map(|trace| &mut trace.leaps)).unwrap_or(0.0);
        let least = brought[0].place.as_ref().map_or(0.0, |place| place.least_acceptance);
        let is_given_up = self.meeting.is_some() && sweeps >= JOINT_JUDGED && joint_rate < least;
        if sweeps == self.warm_up && sweeps < MOST_STAGES * STAGE && (is_poor || is_given_up || is_unsettled(traces)) {
            self.warm_up += STAGE;
            self.effort = if is_poor || is_given_up { self.effort } else { MOST_EFFORT.min(2 * self.effort) };
        }
        let is_stale = self.meeting.is_some() && (sweeps < JOINT_JUDGED || joint_rate < GOOD_JOINT_ACCEPTANCE);
        if is_given_up && self.is_warming(sweeps) {
            self.meeting = None;
        } else if sweeps == CONSULTS[0] || (is_stale && self.is_warming(sweeps)) {
            self.meeting = self.meet(&brought);
        }
    }

    fn meet(&self, brought: &[Brought]) -> Option<Meeting> {
        let places: Vec<_> = brought.iter().map(|each| each.place.as_ref()).collect::<Option<_>>()?;
        let position = (0..places[0].position.len()).map(|at| mean(places.iter().map(|place| place.position[at])));
        Some(Meeting {
            position: position.collect(),
            spans: places[0].spans.clone(),
            populations: self.references.clone(),
        })
    }
}
