//! The sweep for effects and densities, where the population is all there is to sample.

use rand::RngExt;

use super::WARM_UP;
use super::chain::{ChainState, Sampler, Sweep, Sweeper};
use super::population_step::{self, Pace, StandIn, WINDOW};
use crate::data::Observations;
use crate::measurement::direct::Direct;
use crate::numerics::random::{Random, normal};
use crate::options::{Family, FitOptions};
use crate::population::{Atom, Base, BasePrior, LearnedBase, Mixture, PopulationDraw, Rules};
use crate::prior::FitPrior;

/// The few facts about the data on which the default base measure rests. Each changes with the units of measurement.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DataScale {
    /// The middle of the estimates.
    pub centre: f64,
    /// The root of their variance plus `noise`.
    pub spread: f64,
    /// The geometric mean of their sampling variances.
    pub noise: f64,
    /// For plain values, the least variance of a kernel: the square of half the median gap between distinct values.
    pub blur: f64,
}

impl DataScale {
    /// The scale of anything but a test.
    pub fn of(observations: &Observations) -> Option<Self> {
        Direct::of(observations, 0.0).map(|(direct, _)| Self::measure(&direct))
    }

    fn measure(direct: &Direct) -> Self {
        let average = |weight: &dyn Fn(f64) -> f64, value: &dyn Fn(f64, f64) -> f64| {
            let weights = direct.rough().map(|[_, noise, count]| count * weight(noise));
            let values = direct.rough().map(|[estimate, noise, _]| value(estimate, noise));
            weights.clone().zip(values).map(|(weight, value)| weight * value).sum::<f64>() / weights.sum::<f64>()
        };
        let noise = average(&|_| 1.0, &|_, noise| noise.ln()).exp();
        // Weighting as a random-effects mean does keeps one hopeless estimate from setting the scale.
        let (mut centre, mut variance) = (0.0, f64::INFINITY);
        for _ in 0..6 {
            let weight = move |noise: f64| if noise == 0.0 { 1.0 } else { 1.0 / (1.0 + noise / variance) };
            centre = average(&weight, &|estimate, _| estimate);
            variance = average(&weight, &|estimate, _| (estimate - centre).powi(2)) + noise;
        }
        let mut gaps: Vec<_> =
            direct.rough().zip(direct.rough().skip(1)).map(|(lower, upper)| upper[0] - lower[0]).collect();
        let middle = gaps.len().saturating_sub(1) / 2;
        let gap =
            if noise > 0.0 || gaps.is_empty() { 0.0 } else { *gaps.select_nth_unstable_by(middle, f64::total_cmp).1 };
        Self { centre, spread: variance.sqrt(), noise, blur: (0.5 * gap).powi(2) }
    }
}

pub(super) struct DirectModel<'a> {
    direct: Direct,
    ln_constant: f64,
    units: f64,
    scale: DataScale,
    alpha: Option<&'a FitPrior>,
    base: Box<dyn BasePrior + Sync>,
}

impl<'a> DirectModel<'a> {
    pub fn new(observations: &Observations, options: &FitOptions, prior: &'a FitPrior) -> Self {
        let family = options.population.population;
        let arrange = |blur| Direct::of(observations, blur).expect("a test has its own sampler").0;
        let mut direct = arrange(0.0);
        let mut scale = DataScale::measure(&direct);
        let point_masses = family == Family::Dp;
        let fixed = options.population.base.and_then(|base| Base::checked(base, point_masses).ok());
        if fixed.is_some() || family == Family::Normal {
            scale.blur = 0.0;
        } else if scale.blur > 0.0 {
            direct = arrange(scale.blur);
        }
        let base: Box<dyn BasePrior + Sync> = match fixed {
            Some(base) => Box::new(base),
            None => Box::new(LearnedBase { centre: scale.centre, spread: scale.spread, point_masses }),
        };
        let (ln_constant, units) = (direct.total_ln_constant(), observations.units() as f64);
        Self { direct, ln_constant, units, scale, alpha: (family != Family::Normal).then_some(prior), base }
    }

    fn rules(&self) -> Rules<'_> {
        Rules {
            units: self.units,
            noise: self.scale.noise + self.scale.blur,
            alpha: self.alpha,
            base: self.base.as_ref(),
        }
    }

    /// The exact log likelihood, and an allocation of the units.
    fn judge(&self, atoms: &[Atom], random: &mut Random) -> (f64, Vec<u32>) {
        let (mut ln_likelihood, mut sizes) = (self.ln_constant, vec![0; atoms.len()]);
        for slice in self.direct.slices(atoms) {
            let mixture = Mixture::new(&slice, atoms);
            ln_likelihood += mixture.ln_likelihood() + slice.total_ln_scale();
            mixture.allocate(&mut sizes, random);
        }
        (ln_likelihood, sizes)
    }
}

impl Sampler for DirectModel<'_> {
    fn start(&self, chain: usize, random: &mut Random) -> ChainState {
        let DataScale { centre, spread, .. } = self.scale;
        let hyper = [centre + 0.5 * spread * normal(random), spread.ln() + 0.5 * normal(random), normal(random)];
        let hyper = if self.base.unknowns() == 0 { [0.0; 3] } else { hyper };
        let base = self.base.base(&hyper);
        let place = |weight, random: &mut Random| {
            let unit = self.direct.rough().nth(random.random_range(0..self.direct.len()));
            let variance = if base.has_point_masses() { 0.0 } else { base.scale + spread * spread * weight };
            Atom { weight, mean: unit.map_or(centre, |[estimate, ..]| 0.8 * estimate + 0.2 * centre), variance }
        };
        let population = population_step::start(&self.rules(), chain, hyper, random, place);
        let groups = (self.units.sqrt() as usize).clamp(128, 512);
        ChainState { sweeps: 0, population, stand_in: StandIn::new(groups), items: None }
    }

    fn accepts(&self, state: &ChainState) -> bool {
        state.items.is_none() && state.stand_in.groups >= 4
    }

    fn sweeper(&self, _: &ChainState) -> Box<dyn Sweeper + '_> {
        Box::new(DirectSweeper { model: self, compressed: None, ln_likelihood: None })
    }

    fn is_cheap(&self) -> bool {
        self.direct.has_closed_form() && self.units <= 300.0
    }
}

struct DirectSweeper<'a> {
    model: &'a DirectModel<'a>,
    /// The stand-in before its counts are calibrated, with the size that was asked of it.
    compressed: Option<(usize, Direct)>,
    ln_likelihood: Option<f64>,
}

impl DirectSweeper<'_> {
    fn sweep_by_stand_in(&mut self, pace: Pace, state: &mut ChainState, random: &mut Random) -> (Vec<u32>, f64) {
        let (model, groups) = (self.model, state.stand_in.groups);
        let current = &state.population;
        self.compressed.take_if(|(size, _)| *size != groups);
        let compress = || (groups, model.direct.compressed(groups, (0.7 * model.scale.spread).powi(2)));
        let (_, compressed) = self.compressed.get_or_insert_with(compress);
        // Plain values lie on a line, where the stand-in is accurate as it is.
        if state.stand_in.counts.is_empty() && (WINDOW..=WARM_UP).contains(&state.sweeps) && model.scale.noise > 0.0 {
            state.stand_in.counts = compressed.calibrated_counts(&model.direct, &current.atoms, model.scale.noise);
        }
        let stand_in = compressed.recounted(&state.stand_in.counts);
        // The stream is copied so that a resumed chain, which has to work this out, draws as an unbroken one does.
        let before = self.ln_likelihood.unwrap_or_else(|| model.judge(&current.atoms, &mut random.clone()).0);
        let (proposal, stand_in_gain) = pace.propose(model.rules(), &stand_in.columns(&current.atoms), current, random);
        let (mut ln_likelihood, mut sizes) = model.judge(&proposal.atoms, random);
        if state.stand_in.accepts(ln_likelihood - before, stand_in_gain, state.sweeps, random) {
            state.population = proposal;
        } else {
            (ln_likelihood, sizes) = model.judge(&current.atoms, random);
        }
        self.ln_likelihood = Some(ln_likelihood);
        (sizes, ln_likelihood)
    }
}

impl Sweeper for DirectSweeper<'_> {
    fn sweep(&mut self, state: &mut ChainState, random: &mut Random) -> Sweep {
        let model = self.model;
        let pace = Pace::new(&model.rules(), 4.0);
        let (sizes, ln_likelihood) = if state.stand_in.is_worthwhile(model.direct.len()) {
            self.sweep_by_stand_in(pace, state, random)
        } else {
            let columns = model.direct.columns(&state.population.atoms);
            let (sizes, ln_likelihood) = pace.run_exactly(model.rules(), &columns, state, random);
            (sizes, ln_likelihood + columns.total_ln_scale() + model.ln_constant)
        };
        let blur = model.scale.blur;
        let atoms =
            state.population.atoms.iter().map(|atom| Atom { variance: atom.variance + blur, ..*atom }).collect();
        let base = Base { blur, ..model.base.base(&state.population.hyper) };
        Sweep { population: PopulationDraw::arranged(atoms, sizes, base), ln_likelihood, items: Vec::new() }
    }
}
