//! A surrogate for the items' trajectories, whose cost does not grow with the people.
//!
//! It is the log likelihood of a subsample, scaled up, plus a linear control variate that makes its gradient right
//! where the posterior lies (as in Quiroz et al. 2019). What is left is an error in the curvature, whose effect goes as
//! the root of the parameters over the subsample's size. One exact pass then accepts or rejects the whole trajectory.

use serde::{Deserialize, Serialize};

use crate::measurement::items::{Arrangement, People};
use crate::options::ItemModels;
use crate::sampler::STAGE;

/// At first a subsample has this many answers to a typical item for each parameter, and at least [`FEWEST_ANSWERS`].
const ANSWERS_PER_PARAMETER: f64 = 7.0;
const FEWEST_ANSWERS: f64 = 300.0;
/// A group keeps at least this many people.
const FEWEST_PEOPLE: usize = 20;
/// A subsample must be this many times cheaper than the whole.
const LEAST_GAIN: f64 = 2.5;
/// It doubles, up to this many times, when the exact pass agrees less often than [`LEAST_ACCEPTANCE`].
pub(super) const LEVELS: usize = 12;
const LEAST_ACCEPTANCE: f64 = 0.7;
/// That is judged at the end of each such span of a stage of warm-up, but for the first and the last.
const SPAN: u64 = 40;
/// Past the first span, the control variate is refreshed once in so many sweeps, and averaged over about as many times.
const REFRESH: u64 = 4;

/// Each group's subsample, and the people that each of its people stands for.
pub(super) struct Subsample(pub Vec<(Arrangement, f64)>);

impl Subsample {
    /// None if it would save too little.
    pub fn new(
        people: &[People],
        whole: &[Arrangement],
        models: &ItemModels,
        parameters: usize,
        level: usize,
    ) -> Option<Self> {
        let answers: f64 = whole.iter().flat_map(|arrangement| arrangement.counts.iter().flatten()).sum();
        let wanted = (ANSWERS_PER_PARAMETER * parameters as f64).max(FEWEST_ANSWERS) * f64::from(1 << level);
        let stride = Some(answers / models.0.len() as f64 / wanted).filter(|&stride| stride > LEAST_GAIN)?;
        let thin = |(people, whole): (&People, &Arrangement)| {
            let mut sorted: Vec<_> = whole.patterns.sorted_units().collect();
            let share = |&person: &usize| {
                let answers = people.responses.person(person);
                1_000 * answers.iter().map(|answer| usize::from(answer.category)).sum::<usize>() / answers.len().max(1)
            };
            sorted.sort_by_cached_key(share);
            let size = ((sorted.len() as f64 / stride) as usize).max(FEWEST_PEOPLE).min(sorted.len());
            let taken: Vec<_> = (0..size).map(|place| sorted[(2 * place + 1) * sorted.len() / (2 * size)]).collect();
            (Arrangement::new(&people.subset(&taken), models, true), sorted.len() as f64 / size as f64)
        };
        let parts: Vec<_> = people.iter().zip(whole).map(thin).collect();
        let cost: usize = parts.iter().map(|(part, _)| part.cost()).sum();
        (LEAST_GAIN * (cost as f64) < whole.iter().map(Arrangement::cost).sum::<usize>() as f64).then_some(Self(parts))
    }
}

/// What a chain has tuned of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Control {
    /// The times that the subsample has doubled.
    pub level: usize,
    /// The exact gradient less the subsample's; none until it has been measured.
    pub variate: Vec<f64>,
    /// The trajectories of this span that reached the exact pass, and the sum of their chances there.
    #[serde(skip)]
    tested: [f64; 2],
}

impl Control {
    /// Whether this sweep of warm-up measures the control variate.
    pub fn is_due(&self, sweep: u64) -> bool {
        self.variate.is_empty() || sweep < SPAN || sweep.is_multiple_of(REFRESH)
    }

    pub fn refresh(&mut self, exact: &[f64], rough: &[f64], sweep: u64) {
        let share = if self.variate.is_empty() || sweep < SPAN { 1.0 } else { 1.0 / REFRESH as f64 };
        self.variate.resize(exact.len(), 0.0);
        for (entry, (exact, rough)) in self.variate.iter_mut().zip(exact.iter().zip(rough)) {
            *entry += share * (exact - rough - *entry);
        }
    }

    /// Notes the chance that the exact pass gave this sweep's trajectory, if it got so far.
    pub fn adapt(&mut self, chance: Option<f64>, sweep: u64) {
        chance.inspect(|chance| self.tested = [self.tested[0] + 1.0, self.tested[1] + chance]);
        let age = sweep % STAGE + 1;
        if age.is_multiple_of(SPAN) {
            let [tried, passed] = std::mem::take(&mut self.tested);
            if age != SPAN && age != STAGE && passed < LEAST_ACCEPTANCE * tried {
                *self = Self { level: self.level + 1, ..Self::default() };
            }
        }
    }
}
