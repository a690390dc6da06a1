//! Each person's scores at known items. Nobody's depend on anyone else's answers.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::person::{Own, Person};
use super::tabulated::Tabulated;
use super::{Bank, body};
use crate::data::{Answer, Dataset, Responses};
use crate::flag::{PLAUSIBLE_VALUES, REFERENCE, TOP};
use crate::numerics::grid;
use crate::numerics::vector::{Block, dot, flat, pack, squares_about};
use crate::options::UnitOptions;
use crate::population::Atom;
use crate::posterior::bands;
use crate::table::Table;
use crate::{Record, Result, require};

/// People whom one thread takes at a time.
const BATCH: usize = 4_096;

/// The weights whose product with masses on the grid is the mass above a cut, by sinc interpolation.
fn weights_above(curves: &Tabulated, cut: f64) -> Vec<Block> {
    let sine_integral = |end: f64| {
        if end.abs() > 100.0 {
            return (PI / 2.0).copysign(end) - end.cos() / end - end.sin() / (end * end);
        }
        let step = end / 2_000.0;
        (0..2_000)
            .map(|place| (f64::from(place) + 0.5) * step)
            .map(|x| if x == 0.0 { 0.0 } else { step * x.sin() / x })
            .sum()
    };
    let weight = |node: &f64| 0.5 + sine_integral(PI * (node - cut) / curves.spacing) / PI;
    pack(&flat(curves.grid.nodes()).iter().map(weight).collect::<Vec<_>>(), 0.0)
}

/// For each of these people, `width` numbers that `fill` writes. They come back as columns.
fn columns<'a>(
    curves: &Tabulated,
    (people, answers): (usize, &(dyn Fn(usize) -> &'a [Answer] + Sync)),
    width: usize,
    fill: impl Fn(&mut Person, &mut [f64]) + Sync,
) -> Vec<Vec<f64>> {
    let mut rows = vec![0.0; people * width];
    rows.par_chunks_mut(BATCH * width).enumerate().for_each(|(batch, rows)| {
        let mut person = Person::new(curves);
        for (place, row) in rows.chunks_exact_mut(width).enumerate() {
            person.read(answers(batch * BATCH + place));
            fill(&mut person, row);
        }
    });
    (0..width).map(|column| rows.iter().skip(column).step_by(width).copied().collect()).collect()
}

const OWN_COLUMNS: [&str; 3] = ["wle", "wle_se", "person_fit"];

fn write_own(person: &mut Person, row: &mut [f64]) {
    let Own { estimate, error, fit } = person.own();
    row.copy_from_slice(&[estimate, error, fit]);
}

fn with_totals(table: Table, responses: &Responses) -> Table {
    let score = |answers: &[Answer]| answers.iter().map(|answer| usize::from(answer.category)).sum();
    table
        .with_counts("answered", responses.people().map(<[_]>::len))
        .with_counts("score", responses.people().map(score))
}

/// Appends `answered, score, wle, wle_se, person_fit`, at the posterior means of the items as each group meets them.
pub(in crate::posterior) fn with_own_estimates(table: Table, fit: &Record, data: &Dataset) -> Table {
    let (Some(bank), Some(responses)) = (Bank::of(fit), data.observations.responses()) else { return table };
    let (parameters, population) = (fit.parameters_at(|summary| summary.mean), body(fit));
    let groups =
        if parameters.departures.is_empty() { vec![(0..data.units()).collect()] } else { data.group_members() };
    let mut all = [(); 3].map(|()| vec![f64::NAN; data.units()]);
    for (group, members) in groups.iter().enumerate() {
        let curves = Tabulated::new(&Bank { items: parameters.items_of(group), ..bank.clone() }, population);
        let found = columns(&curves, (members.len(), &|place| responses.person(members[place])), 3, write_own);
        for (all, found) in all.iter_mut().zip(found) {
            members.iter().zip(found).for_each(|(&person, value)| all[person] = value);
        }
    }
    OWN_COLUMNS
        .into_iter()
        .zip(all)
        .fold(with_totals(table, responses), |table, (name, values)| table.with_numbers(name, values))
}

impl Bank {
    /// One row per person, under a normal reference with this mean and standard deviation: `id, pm, sd, lower, upper,
    /// p_above, answered, score, wle, wle_se, person_fit`, and the bands of several cuts. The cut is otherwise the mean.
    pub fn score(&self, data: &Dataset, [mean, sd]: [f64; 2], options: &UnitOptions) -> Result<Table> {
        options.check()?;
        require!(
            mean.abs() <= 1e9 && (1e-6..=1e9).contains(&sd),
            "{REFERENCE} needs a mean, and a standard deviation above zero"
        );
        require!(options.top.is_none(), "a bank scores each person alone, so there is no {TOP}");
        require!(
            options.plausible_values.unwrap_or(0) == 0,
            "{PLAUSIBLE_VALUES} need these people's own population: fit them with the bank as anchors"
        );
        let responses = data.observations.responses().filter(|responses| responses.items() == self.labels);
        let Some(responses) = responses else {
            return Err(crate::Error::Invalid("these data are not answers to the bank's items".into()));
        };
        let curves = Tabulated::new(self, [mean, sd]);
        let (nodes, ln_masses) =
            (curves.grid.nodes(), curves.ln_masses(&[Atom { weight: 1.0, mean, variance: sd * sd }]));
        let cuts = if options.cut.is_empty() { &[mean][..] } else { &options.cut };
        let weights: Vec<_> = cuts.iter().map(|&cut| weights_above(&curves, cut)).collect();
        let mut found =
            columns(&curves, (data.units(), &|person| responses.person(person)), 7 + cuts.len(), |person, row| {
                write_own(person, &mut row[..3]);
                let masses = &*person.posterior(&ln_masses);
                let (mean, mut ends) = (dot(nodes, masses), [0.025, 0.975]);
                grid::quantiles(flat(nodes), flat(masses), 1.0, &mut ends);
                row[3..7].copy_from_slice(&[mean, squares_about(mean, nodes, masses).sqrt(), ends[0], ends[1]]);
                // The interpolation ripples in the fifth decimal.
                let chance = |weights| ((dot(weights, masses) * 1e4).round() / 1e4).clamp(0.0, 1.0) + 0.0;
                row[7..].iter_mut().zip(&weights).for_each(|(above, weights)| *above = chance(weights));
            });
        let (above, posterior) = (found.split_off(7), found.split_off(3));
        let with = |table: Table, (name, values): (&str, Vec<f64>)| table.with_numbers(name, values);
        let table = ["pm", "sd", "lower", "upper"].into_iter().zip(posterior).fold(data.id_table(), with);
        let table = with_totals(table.with_numbers("p_above", above[0].iter().copied()), responses);
        Ok(bands::with_chances(OWN_COLUMNS.into_iter().zip(found).fold(table, with), cuts, &above))
    }
}
