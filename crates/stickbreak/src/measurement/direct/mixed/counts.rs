//! Binomial and Poisson rows.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::centred;
use super::conditional::{LogSum, TwoArms};
use crate::data::laws::{Binomial, Law, Poisson};
use crate::data::{Dataset, Kind};
use crate::measurement::Parameters;
use crate::measurement::direct::integral::Curve;
use crate::measurement::direct::logistic::Logistic;
use crate::measurement::direct::reduction::{Evidence, Kernel, Pull, Reduction};
use crate::measurement::direct::tabulated::Tabulation;
use crate::measurement::direct::{Curves, Direct};
use crate::numerics::slices::dot;
use crate::numerics::vector::{Block, LANES, exp, flat, ln, splat, vectorised};

/// Trials are taken one by one while a row has at most this many on average.
const FEW_TRIALS: f64 = 8.0;
/// A unit's posterior is averaged over this many nodes, so many standard deviations apart.
const NODES: usize = 2 * LANES;
const SPACING: f64 = 0.6;

/// How a unit's rows become one curve.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    /// Poisson rows with one intercept add up to events over an exposure.
    Rate,
    /// Binomial rows with one intercept, trial by trial.
    Trials,
    /// The sum of the rows' log likelihoods is tabulated.
    Sum,
    /// So is the likelihood given the unit's total.
    GivenTotal,
}

pub(in crate::measurement::direct) struct CountUnits {
    form: Form,
    is_binomial: bool,
    /// Events, and trials or exposure. A unit's rows are in increasing order of their loadings.
    rows: Vec<[f64; 2]>,
    offsets: Vec<f64>,
    loadings: Vec<f64>,
    /// The centred covariates, row after row.
    design: Vec<f64>,
    width: usize,
    /// Where each unit's rows start, and after them their number.
    starts: Vec<usize>,
    counts: Vec<u32>,
    /// For each unit: its events, its trials, and the part of its log likelihood that no parameter changes.
    totals: Vec<[f64; 3]>,
}

/// The node of a posterior, in standard deviations from its mean.
fn node(index: usize) -> f64 {
    SPACING * (index as f64 - 0.5 * (NODES - 1) as f64)
}

impl CountUnits {
    pub fn new(data: &Dataset, units: &[usize], counts: &[u32], centres: &[f64]) -> Self {
        let is_binomial = data.kind() == Kind::Binomial;
        let law: &dyn Law = if is_binomial { &Binomial } else { &Poisson };
        let (mut order, mut starts) = (Vec::new(), vec![0]);
        for &unit in units {
            data.each_row(unit, |row| order.push(row));
            order[starts[starts.len() - 1]..].sort_by(|&a, &b| data.loading_of(a).total_cmp(&data.loading_of(b)));
            starts.push(order.len());
        }
        let rows: Vec<[f64; 2]> = order.iter().map(|&row| [0, 1].map(|at| data.observations.row(row)[at])).collect();
        let add = |[events, trials, constant]: [f64; 3], row: &[f64; 2]| {
            [events + row[0], trials + row[1], constant + law.ln_constant(row)]
        };
        let totals: Vec<_> = starts.windows(2).map(|ends| rows[ends[0]..ends[1]].iter().fold([0.0; 3], add)).collect();
        let has_few_trials = totals.iter().map(|total| total[1]).sum::<f64>() <= FEW_TRIALS * rows.len() as f64;
        let form = match data.slope() {
            None if !is_binomial => Form::Rate,
            None if has_few_trials => Form::Trials,
            Some(slope) if slope.has_unit_intercepts => Form::GivenTotal,
            _ => Form::Sum,
        };
        Self {
            form,
            is_binomial,
            offsets: order.iter().map(|&row| data.offset_of(row)).collect(),
            loadings: order.iter().map(|&row| data.loading_of(row)).collect(),
            design: order.iter().flat_map(|&row| centred(data, row, centres)).collect(),
            width: centres.len(),
            counts: counts.to_vec(),
            rows,
            starts,
            totals,
        }
    }

    fn rows_of(&self, unit: usize) -> Range<usize> {
        self.starts[unit]..self.starts[unit + 1]
    }

    /// The part of each row's predictor that is not its unit's.
    fn known(&self, parameters: &Parameters) -> Vec<f64> {
        let mut known = self.offsets.clone();
        for (known, row) in known.iter_mut().zip(self.design.chunks_exact(self.width.max(1))) {
            *known += row.iter().zip(&parameters.coefficients).map(|(value, b)| value * b).sum::<f64>();
        }
        known
    }

    /// The part of a unit's log likelihood that is linear in the known parts, with its constant.
    fn linear_part(&self, unit: usize, known: &[f64]) -> f64 {
        self.totals[unit][2] + self.rows_of(unit).map(|row| self.rows[row][0] * known[row]).sum::<f64>()
    }

    /// A Poisson row's mean at a latent value of zero.
    fn exposure(&self, row: usize, known: &[f64]) -> f64 {
        self.rows[row][1] * known[row].clamp(-300.0, 300.0).exp()
    }

    fn curves(&self, known: &[f64]) -> Direct {
        let units = 0..self.len();
        match self.form {
            Form::Rate => {
                let exposure = |unit: usize| self.rows_of(unit).map(|row| self.exposure(row, known)).sum();
                let pairs: Vec<_> = units.map(|unit| [self.totals[unit][0], exposure(unit)]).collect();
                Direct::of_counts(&Poisson, &pairs, |unit| self.linear_part(unit, known), &self.counts)
            }
            Form::Trials => self.trial_by_trial(known),
            Form::Sum => Direct::of_tables(units.map(|unit| self.summed(unit, known)), &self.counts),
            Form::GivenTotal => Direct::of_tables(units.map(|unit| self.given_total(unit, known)), &self.counts),
        }
    }

    fn trial_by_trial(&self, known: &[f64]) -> Direct {
        let (mut blocks, mut rough, mut constants, mut logits) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for first in (0..self.len()).step_by(LANES) {
            let units: [usize; LANES] = std::array::from_fn(|lane| (first + lane).min(self.len() - 1));
            let [events, trials] = [0, 1].map(|part| Block(units.map(|unit| self.totals[unit][part])));
            logits.clear();
            logits.resize(trials.0.into_iter().fold(0.0, f64::max) as usize, Block([f64::NEG_INFINITY; LANES]));
            for (lane, &unit) in units.iter().enumerate() {
                let mut slots = logits.iter_mut();
                for row in self.rows_of(unit) {
                    slots.by_ref().take(self.rows[row][1] as usize).for_each(|slot| slot.0[lane] = known[row]);
                }
            }
            let (curves, found) = vectorised!(simd => Logistic::new(simd, events, trials, &logits));
            blocks.push(curves);
            for (lane, unit) in (first..self.len()).take(LANES).enumerate() {
                rough.push([found[0].0[lane], found[1].0[lane]]);
                constants.push(found[2].0[lane] + self.linear_part(unit, known));
            }
        }
        Direct::new(Curves::Logistic(blocks), &rough, constants, &self.counts)
    }

    /// What a unit's latent value is multiplied by, to put its curve on the scale of a logit.
    fn stretch(&self, unit: usize) -> f64 {
        let (low, high) = (self.loadings[self.starts[unit]], self.loadings[self.starts[unit + 1] - 1]);
        if self.form == Form::GivenTotal { high - low } else { high.max(-low) }
    }

    /// A row's log likelihood but for its constant, its gradient and its information, at eight latent values.
    fn row_at(&self, row: usize, known: f64, loading: f64, values: &Block) -> [Block; 3] {
        #[inline(always)]
        fn kernel<S: Simd>(simd: S, is_binomial: bool, row: [f64; 2], line: [f64; 2], values: &Block) -> [Block; 3] {
            let predictor = values.load(simd) * line[1] + line[0];
            let odds = exp(predictor);
            let (cumulant, mean, variance) = if is_binomial {
                let none = splat(simd, 1.0) / (odds + 1.0);
                (ln(odds + 1.0).max(predictor), odds * none, odds * none * none)
            } else {
                (odds, odds, odds)
            };
            let (value, gradient) = (predictor * row[0] - cumulant * row[1], mean * -row[1] + row[0]);
            [Block(value.to_array()), Block(gradient.to_array()), Block((variance * row[1]).to_array())]
        }
        vectorised!(simd => kernel(simd, self.is_binomial, self.rows[row], [known, loading], values))
    }

    fn summed(&self, unit: usize, known: &[f64]) -> Tabulation {
        let (stretch, law): (_, &dyn Law) = (self.stretch(unit), if self.is_binomial { &Binomial } else { &Poisson });
        if stretch == 0.0 {
            let constant: f64 = self.rows_of(unit).map(|row| law.curve(&self.rows[row], known[row])[0]).sum();
            return Tabulation::blank(constant + self.totals[unit][2]);
        }
        let (mut bends, mut information) = ([f64::MAX, f64::MIN], 0.0);
        for row in self.rows_of(unit) {
            let ([estimate, noise], loading) = (law.rough(&self.rows[row]), self.loadings[row] / stretch);
            information += loading * loading / noise;
            if loading.abs() >= 0.5 {
                let place = (estimate - known[row]) / loading;
                bends = [bends[0].min(place), bends[1].max(place)];
            }
        }
        let table = Tabulation::new(bends, information, |values| {
            let mut totals = [Block::ZERO; 3];
            for row in self.rows_of(unit) {
                let loading = self.loadings[row] / stretch;
                let parts =
                    self.row_at(row, known[row], loading, values).into_iter().zip([1.0, loading, loading * loading]);
                for (total, (part, factor)) in totals.iter_mut().zip(parts) {
                    total.0.iter_mut().zip(part.0).for_each(|(total, part)| *total += factor * part);
                }
            }
            totals
        });
        table.stretched(stretch, self.totals[unit][2])
    }

    /// The first row of a binomial unit's second arm, counted from its own first.
    fn border(&self, unit: usize) -> usize {
        let loadings = &self.loadings[self.rows_of(unit)];
        loadings.partition_point(|&loading| loading == loadings[0])
    }

    /// Binomial rows given their total.
    fn two_arms(&self, unit: usize, known: &[f64]) -> TwoArms {
        TwoArms::new(&self.rows[self.rows_of(unit)], &known[self.rows_of(unit)], self.border(unit))
    }

    /// Poisson rows given their total are multinomial. There is a term for each row.
    fn multinomial(&self, unit: usize, known: &[f64]) -> LogSum {
        let (events, stretch) = (self.totals[unit][0], self.stretch(unit));
        let per_stretch = if stretch > 0.0 { stretch.recip() } else { 0.0 };
        let mean = self.rows_of(unit).map(|row| self.rows[row][0] * self.loadings[row]).sum::<f64>() / events.max(1.0);
        let term = |row: usize| [known[row] + self.rows[row][1].ln(), (self.loadings[row] - mean) * per_stretch];
        LogSum { times: events, terms: self.rows_of(unit).map(term).collect() }
    }

    fn given_total(&self, unit: usize, known: &[f64]) -> Tabulation {
        let ([events, trials, constant], stretch) = (self.totals[unit], self.stretch(unit));
        if events == 0.0 || (self.is_binomial && events == trials) {
            return Tabulation::blank(0.0);
        }
        let (curve, middle, constant) = if self.is_binomial {
            let arms = self.two_arms(unit, known);
            let middle = arms.middle();
            (arms.curve, middle, constant + arms.ln_constant)
        } else {
            let curve = self.multinomial(unit, known).merged();
            let middle = curve.terms[0][0] - curve.terms[curve.terms.len() - 1][0];
            (curve, middle, self.linear_part(unit, known) + libm::lgamma(events + 1.0))
        };
        let mut shares = Vec::new();
        if stretch == 0.0 {
            return Tabulation::blank(constant + curve.at(&Block::ZERO, &mut shares)[0].0[0]);
        }
        let information = 0.25 * if self.is_binomial { events.min(trials - events) } else { events };
        Tabulation::new([middle; 2], information, |values| curve.at(values, &mut shares)).stretched(stretch, constant)
    }

    /// Stretched nodes across a unit's posterior, and their weights.
    fn posterior(&self, curves: &Direct, unit: usize, kernel: &Kernel, moments: [f64; 2]) -> [[Block; 2]; 2] {
        let places: [_; NODES] = std::array::from_fn(|index| moments[0] + moments[1].sqrt() * node(index));
        let mut nodes = [0, 1].map(|half| Block(places.as_chunks().0[half]));
        let mut weights = nodes.map(|nodes| curves.one_at(unit, &nodes, 0.0)[0]);
        let logs: &mut [f64] = bytemuck::cast_slice_mut(&mut weights);
        for (log, place) in logs.iter_mut().zip(places) {
            *log -= 0.5 * (place - kernel.mean).powi(2) / kernel.variance.max(f64::MIN_POSITIVE);
        }
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        logs.iter_mut().for_each(|log| *log = (*log - top).exp());
        let total: f64 = logs.iter().sum();
        logs.iter_mut().for_each(|weight| *weight /= total);
        nodes.iter_mut().flat_map(|nodes| &mut nodes.0).for_each(|node| *node *= self.stretch(unit));
        [0, 1].map(|half| [nodes[half], weights[half]])
    }

    /// Appends each row's expected events and information, averaged over its unit's posterior.
    fn expect_by_nodes(&self, unit: usize, known: &[f64], nodes: [[Block; 2]; 2], found: &mut Vec<[f64; 2]>) {
        let ([events, trials, _], rows) = (self.totals[unit], self.rows_of(unit));
        let shares_of = |curve: &LogSum| {
            let (mut total, mut shares) = (vec![0.0; curve.terms.len()], Vec::new());
            for [places, weights] in &nodes {
                curve.at(places, &mut shares);
                total.iter_mut().zip(&shares).for_each(|(total, share)| *total += dot(&share.0, &weights.0));
            }
            total
        };
        if self.form == Form::Sum {
            let stretch = self.stretch(unit).max(f64::MIN_POSITIVE);
            found.extend(rows.map(|row| {
                let parts =
                    nodes.map(|[places, _]| self.row_at(row, known[row], self.loadings[row] / stretch, &places));
                let average =
                    |part: usize| (0..2).map(|half| dot(&parts[half][part].0, &nodes[half][1].0)).sum::<f64>();
                [self.rows[row][0] - average(1), average(2)]
            }));
        } else if !self.is_binomial {
            found.extend(shares_of(&self.multinomial(unit, known)).into_iter().map(|share| [events * share; 2]));
        } else if events == 0.0 || events == trials {
            found.extend(rows.map(|row| [self.rows[row][0], 0.0]));
        } else {
            let (arms, mut chances) = (self.two_arms(unit, known), Vec::new());
            arms.chances(&shares_of(&arms.curve), &mut chances);
            // Hájek's (1964) correction: the trials of a fixed total are not independent.
            let of_row = |(row, chance): (usize, f64)| {
                [1.0, (1.0 - chance) * trials / (trials - 1.0)].map(|factor| self.rows[row][1] * chance * factor)
            };
            found.extend(rows.zip(chances).map(of_row));
        }
    }

    /// The same for all units, given the gradient and information of each one's integral.
    fn expected(&self, known: &[f64], curves: &Direct, kernels: &[Kernel], under: &[Vec<Block>; 3]) -> Vec<[f64; 2]> {
        let mut found = Vec::with_capacity(self.rows.len());
        let moments = |unit: usize| kernels[unit].posterior(flat(&under[1])[unit], flat(&under[2])[unit]);
        if let Curves::Logistic(blocks) = &*curves.curves {
            let mut averages = Vec::new();
            for (first, block) in (0..).step_by(LANES).zip(blocks) {
                let units: [usize; LANES] = std::array::from_fn(|lane| (first + lane).min(self.len() - 1));
                let posteriors = units.map(|unit| {
                    let ([mean, variance], Kernel { mean: centre, variance: width, .. }) =
                        (moments(unit), kernels[unit]);
                    [mean - curves.rough_at(unit)[0], variance.sqrt(), mean - centre, -0.5 / width.max(1e-300)]
                });
                let posteriors = [0, 1, 2, 3].map(|part| Block(posteriors.map(|own| own[part])));
                vectorised!(simd => average_trials(simd, block, &posteriors, &mut averages));
                for (lane, unit) in (first..self.len()).take(LANES).enumerate() {
                    let mut trial = 0;
                    for &[_, trials] in &self.rows[self.rows_of(unit)] {
                        found.push([0, 1].map(|part| trials * averages[trial][part].0[lane]));
                        trial += trials as usize;
                    }
                }
            }
            return found;
        }
        for (unit, kernel) in kernels.iter().enumerate() {
            if self.form == Form::Rate {
                found.extend(self.rows_of(unit).map(|row| [self.exposure(row, known); 2]));
                let own = &mut found[self.starts[unit]..];
                let rate = (self.totals[unit][0] - flat(&under[1])[unit]) / own.iter().map(|row| row[0]).sum::<f64>();
                own.as_flattened_mut().iter_mut().for_each(|value| *value *= rate.max(0.0));
            } else {
                self.expect_by_nodes(unit, known, self.posterior(curves, unit, kernel, moments(unit)), &mut found);
            }
        }
        found
    }
}

/// Averages each trial over its unit's posterior. `posteriors` holds the mean less the rough estimate, the standard
/// deviation, the mean less the kernel's, and the kernel's curvature.
#[inline(always)]
fn average_trials<S: Simd>(simd: S, curves: &Logistic, posteriors: &[Block; 4], found: &mut Vec<[Block; 2]>) {
    let (mut nodes, mut top, mut total) = ([[Block::ZERO; 2]; NODES], splat(simd, f64::MIN), splat(simd, 0.0));
    for (index, [growth, weight]) in nodes.iter_mut().enumerate() {
        let step = posteriors[1].load(simd) * node(index);
        let (offset, distance) = (posteriors[0].load(simd) + step, posteriors[2].load(simd) + step);
        growth.store(exp(offset));
        let ln_kernel = distance * distance * posteriors[3].load(simd);
        weight.store((curves, None).ln_likelihood(offset, growth.load(simd)) + ln_kernel);
        top = top.max(weight.load(simd));
    }
    for [_, weight] in &mut nodes {
        weight.store(exp(weight.load(simd) - top));
        total += weight.load(simd);
    }
    for [_, weight] in &mut nodes {
        weight.store(weight.load(simd) / total);
    }
    curves.averages(simd, &nodes, found);
}

impl Reduction for CountUnits {
    fn len(&self) -> usize {
        self.counts.len()
    }

    fn has_closed_form(&self) -> bool {
        false
    }

    fn reduced(&self, parameters: &Parameters) -> Cow<'_, Direct> {
        Cow::Owned(self.curves(&self.known(parameters)))
    }

    fn add_evidence(&self, parameters: &Parameters, kernels: &[Kernel], evidence: &mut Evidence) {
        let (known, fixed, mut pulls) = (self.known(parameters), f64::from(self.form == Form::GivenTotal), Vec::new());
        let curves = self.curves(&known);
        let under = curves.under(kernels);
        let expected = self.expected(&known, &curves, kernels, &under);
        evidence.ln_likelihood += curves.ln_constants.1;
        for (unit, kernel) in kernels.iter().enumerate() {
            let origin = fixed * self.loadings[self.starts[unit]];
            pulls.clear();
            pulls.extend(self.rows_of(unit).map(|row| Pull {
                gradient: self.rows[row][0] - expected[row][0],
                information: expected[row][1],
                loadings: [fixed, self.loadings[row] - origin],
            }));
            let integral = [0, 1, 2].map(|part| flat(&under[part])[unit]);
            evidence.add_unit(&self.design[self.starts[unit] * self.width..], &pulls, integral, kernel.is_shifted);
        }
    }
}
