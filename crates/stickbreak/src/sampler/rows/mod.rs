//! The sweep's view of everything but a test: estimates, counts and values, with any covariates and nesting.

mod regression;
mod start;
mod surrogate;

use std::borrow::Cow;

use rand::RngExt;

use super::Origin;
use super::parts::{ChainState, Costs, Group, Measurement, Worker};
use super::tuning::Tuning;
use crate::data::{Dataset, Patterns};
use crate::measurement::Parameters;
use crate::measurement::direct::{BLANK, Direct, Reduction, arrange, quick_fit};
use crate::model::{BaseModel, Model};
use crate::numerics::random::{Random, stream};
use crate::population::{Affine, Atom, BasePrior, Columns, Population};
use crate::record::Record;
use surrogate::Surrogate;

/// Landmarks at even ranks, and as many again in proportion to the root of the room around a unit.
const LANDMARKS: usize = 128;

/// Sweeps are cheap up to this many rows and atoms, if the likelihood is normal.
const CHEAP_ROWS: usize = 300;
const CHEAP_ATOMS: f64 = 200.0;

/// The counts of a mixed model change shape with the coefficients. Up to this many units, their surrogate is made anew
/// in each sweep.
const REBUILT_UNITS: usize = 3_000;

/// The data are censored where at least this share of the units have no events, or nothing else.
const CENSORED_SHARE: f64 = 0.1;

pub(super) struct Rows<'a> {
    is_censored: bool,
    record: &'a Record,
    model: &'a Model,
    rows: Vec<Box<dyn Reduction>>,
    groups: Vec<Group>,
    /// The parameters of a quick fit, from which chains start.
    rough: Parameters,
    /// For each group, the cluster in which each of its patterns starts, if that was given.
    partition: Option<Vec<Vec<usize>>>,
    surrogates: Vec<Option<Surrogate>>,
}

/// The rough estimates of the units whose rows say anything.
fn estimates(curves: &Direct) -> impl Iterator<Item = [f64; 3]> {
    curves.rough().filter(|row| row[1] < BLANK)
}

fn sorted_estimates(curves: &Direct) -> Vec<[f64; 3]> {
    let mut sorted: Vec<_> = estimates(curves).collect();
    sorted.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    sorted
}

fn describe(curves: &Direct) -> Group {
    let sorted = sorted_estimates(curves);
    let units: f64 = sorted.iter().map(|row| row[2]).sum();
    let noise = (sorted.iter().map(|row| row[2] * row[1].ln()).sum::<f64>() / units).exp();
    let room =
        |place: usize| (sorted[(place + 1).min(sorted.len() - 1)][0] - sorted[place.saturating_sub(1)][0]).sqrt();
    let (step, mut reached) = ((0..sorted.len()).map(room).sum::<f64>() / LANDMARKS as f64, 0.5);
    let mut places = Vec::new();
    for place in (0..sorted.len()).filter(|_| step > 0.0) {
        reached += room(place) / step;
        places.resize(reached as usize, place);
    }
    places.extend((0..LANDMARKS).map(|rank| (2 * rank + 1) * sorted.len() / (2 * LANDMARKS)));
    let landmarks = places.into_iter().map(|place| [sorted[place][0], sorted[place][1]]).collect();
    Group { units: curves.rough().map(|row| row[2]).sum(), patterns: curves.len(), noise, landmarks }
}

fn is_censored(data: &Dataset) -> bool {
    let Some(law) = data.kind().law().filter(|_| data.slope().is_none()) else { return false };
    let is_at_an_end = |unit: &usize| {
        let total = |place: usize| data.rows_of(*unit).map(|row| data.observations.row(row)[place]).sum();
        law.is_at_an_end(&(0..law.width()).map(total).collect::<Vec<f64>>())
    };
    (0..data.units()).filter(is_at_an_end).count() as f64 >= CENSORED_SHARE * data.units() as f64
}

impl<'a> Rows<'a> {
    pub fn new(record: &'a Record, origin: Origin) -> Self {
        let (data, model) = (record.data(), record.model());
        let Patterns { examples, counts, .. } = Patterns::identical(data).split_if(model.has_regression());
        let (mut rows, mut partition, mut counts) = (Vec::new(), Vec::new(), &counts[..]);
        for units in examples.chunk_by(|&a, &b| data.group_of(a) == data.group_of(b)) {
            let counts = counts.split_off(..units.len()).unwrap_or_default();
            rows.push(arrange(data, &model.coefficients, (units, counts), model.blur));
            if let Origin::Partition(clusters) = origin {
                partition.push(units.iter().map(|&unit| clusters[unit]).collect());
            }
        }
        let rough =
            quick_fit(&rows, &model.coefficients, Parameters::first(data, &model.coefficients, model.residual_scale));
        let groups = rows.iter().map(|rows| describe(&rows.reduced(&rough))).collect();
        let partition = Some(partition).filter(|partition: &Vec<_>| !partition.is_empty());
        Self { is_censored: is_censored(data), record, model, rows, groups, rough, partition, surrogates: Vec::new() }
    }

    fn rebuilds(&self) -> bool {
        let data = self.record.data();
        data.structure.mixed.is_some() && !self.rows[0].has_closed_form() && data.units() <= REBUILT_UNITS
    }

    fn base_prior(&self) -> Option<Box<dyn BasePrior>> {
        match self.model.base {
            BaseModel::Fixed(base) => Some(Box::new(base)),
            BaseModel::Learned(learned) => Some(Box::new(learned)),
            BaseModel::Standard => None,
        }
    }
}

impl Measurement for Rows<'_> {
    type Own = Parameters;

    fn groups(&self) -> &[Group] {
        &self.groups
    }

    fn costs(&self) -> Costs {
        let data = self.record.data();
        let has_few_atoms = self.record.weight_laws().iter().all(|law| law.usual_atoms() <= CHEAP_ATOMS);
        let is_cheap = self.rows[0].has_closed_form() && data.observations.rows() <= CHEAP_ROWS && has_few_atoms;
        let surrogate_size =
            if self.is_censored && self.rebuilds() { 16 } else { data.units().isqrt().clamp(128, 512) };
        Costs { rounds: 4.0, surrogate_size, is_cheap }
    }

    fn start(&self, chain: usize, random: &mut Random) -> ChainState<Parameters> {
        self.starting_state(chain, random)
    }

    fn accepts(&self, own: &Parameters, _: &Tuning) -> bool {
        own.coefficients.len() == self.model.coefficients.len() && own.arm_sds.len() == self.rough.arm_sds.len()
    }

    fn adopt(&mut self, tuning: &Tuning) {
        let parameters = tuning.parameters.clone().map_or_else(
            || self.rough.clone(),
            |(coefficients, residual_sd)| Parameters { coefficients, residual_sd, ..self.rough.clone() },
        );
        self.surrogates.clear();
        for (index, (rows, group)) in self.rows.iter().zip(&mut self.groups).enumerate() {
            let curves = rows.reduced(&parameters);
            if self.model.has_regression() {
                *group = describe(&curves);
            }
            let make = || Surrogate::new(&curves, group, tuning, tuning.references.get(index).map(Vec::as_slice));
            self.surrogates.push(tuning.wants_surrogate(group.patterns).then(make));
        }
    }

    fn worker(&self, _: &Parameters) -> Box<dyn Worker<'_, Own = Parameters> + '_> {
        Box::new(RowsWorker { shared: self, curves: Vec::new(), rebuilt: None, labelled: Vec::new() })
    }
}

struct RowsWorker<'a> {
    shared: &'a Rows<'a>,
    /// Each group's likelihoods under the chain's parameters; none while they are due to be worked out.
    curves: Vec<Cow<'a, Direct>>,
    rebuilt: Option<Direct>,
    /// For each group, the atoms among which this sweep last dealt its units, and each unit's atom.
    labelled: Vec<(Vec<Atom>, Vec<u32>)>,
}

impl RowsWorker<'_> {
    /// Draws each unit's atom, and returns the log likelihood.
    fn label(&mut self, group: usize, atoms: &[Atom], random: &mut Random) -> f64 {
        let key = random.random();
        let start = |share: usize| (Vec::new(), stream(key, &[share as u64]));
        let (ln_likelihood, shares) = self.curves[group]
            .pass(atoms, start, |(labels, random), mixture, units| labels.extend(mixture.labels(units, random)));
        self.labelled[group] = (atoms.to_vec(), shares.into_iter().flat_map(|share| share.0).collect());
        ln_likelihood
    }
}

impl<'a> Worker<'a> for RowsWorker<'a> {
    type Own = Parameters;

    fn begin(&mut self, state: &mut ChainState<Parameters>, _: &Tuning) -> Option<Box<dyn BasePrior + 'a>> {
        if self.curves.is_empty() {
            self.curves = self.shared.rows.iter().map(|rows| rows.reduced(&state.own)).collect();
        }
        self.labelled = vec![Default::default(); self.curves.len()];
        self.shared.base_prior()
    }

    fn exact(&mut self, group: usize, atoms: &[Atom]) -> Box<dyn Columns + '_> {
        Box::new(self.curves[group].columns(atoms, 0.0).censored_if(self.shared.is_censored))
    }

    fn surrogate(&mut self, group: usize, atoms: &[Atom], tuning: &Tuning) -> Box<dyn Columns + '_> {
        let Some(surrogate) = &self.shared.surrogates[group] else { return self.exact(group, atoms) };
        if self.shared.rebuilds() {
            let rebuilt =
                self.rebuilt.insert(
                    self.curves[group].compressed(tuning.surrogate_size, surrogate.detail, |_| surrogate.detail),
                );
            return Box::new(rebuilt.columns(atoms, 0.0).censored_if(self.shared.is_censored));
        }
        let has_moved = !self.shared.model.coefficients.is_empty();
        let shift = if has_moved { surrogate.shift_from(&self.curves[group]) } else { 0.0 };
        Box::new(surrogate.curves.columns(atoms, shift).censored_if(self.shared.is_censored))
    }

    fn ln_likelihood(&mut self, group: usize, atoms: &[Atom]) -> f64 {
        self.curves[group].pass(atoms, |_| (), |_, _, _| ()).0
    }

    fn allocate(&mut self, group: usize, atoms: &[Atom], random: &mut Random) -> (f64, Vec<u32>) {
        if self.shared.model.has_regression() {
            let (ln_likelihood, mut sizes) = (self.label(group, atoms, random), vec![0; atoms.len()]);
            self.labelled[group].1.iter().for_each(|&atom| sizes[atom as usize] += 1);
            return (ln_likelihood, sizes);
        }
        let key = random.random();
        let start = |share: usize| (vec![0; atoms.len()], stream(key, &[share as u64]));
        let (ln_likelihood, shares) =
            self.curves[group].pass(atoms, start, |(sizes, random), mixture, _| mixture.allocate(sizes, random));
        (ln_likelihood, (0..atoms.len()).map(|atom| shares.iter().map(|share| share.0[atom]).sum()).collect())
    }

    fn report(&self, state: &ChainState<Parameters>) -> (Affine, Parameters) {
        (Affine::IDENTITY, state.own.clone())
    }

    fn update(&mut self, state: &mut ChainState<Parameters>, tuning: &Tuning, random: &mut Random) -> bool {
        if !self.shared.model.has_regression() {
            return false;
        }
        for (group, Population { atoms, .. }) in state.populations.iter().enumerate() {
            if atoms.len() == 1 {
                self.labelled[group].1 = vec![0; self.curves[group].len()];
            } else if self.labelled[group].0 != *atoms {
                self.label(group, atoms, random);
            }
        }
        let labels: Vec<_> = self.labelled.drain(..).map(|(_, labels)| labels).collect();
        regression::update(self.shared, &labels, state, tuning, random);
        self.curves.clear();
        true
    }
}
