//! What a fit expects of its own data: fitted values, residuals, replicates, and a density at any points.
//!
//! Each result is a table with a row for each row of the table `rows`, and a column for each item or else just one.

use serde_json::json;
use stickbreak::{
    Fit,
    data::{
        Responses,
        laws::{Law, Shortcut},
    },
    measurement::{Draw, Parameters, Scorer},
    numerics::{
        normal,
        random::{self, Random},
    },
    options::UnitOptions,
    population::{Atom, law},
    posterior::{
        interval::Interval,
        mixed,
        regression::{term_draws, unit_covariates},
    },
    require,
    table::Table,
};

use crate::{Context, Outcome, Result};

/// The most draws that a density is averaged over, or that replicates are picked from.
const DRAWS: usize = 1_000;
/// The most numbers in all the replicates of one call.
const MOST_VALUES: usize = 500_000_000;

type Columns = Vec<Vec<f64>>;

/// The tables `observed`, `fitted` and `residuals`, at the posterior means of the latent values and the parameters.
///
/// A plain value is its own latent value, so it gets the density there, and a quantile residual (Dunn and Smyth, 1996).
pub(super) fn fitted(fit: &Fit, context: &Context) -> Result<Outcome> {
    let data = fit.data();
    if data.is_observed() {
        let values = data.observations.numbers();
        let at = |(unit, &value): (usize, &f64)| {
            context.check()?;
            let mean = |of| Interval::of(over_draws(fit, Some(data.group_of(unit)), value, of)).mean;
            Ok((mean(law::density), normal::quantile(mean(law::cdf))))
        };
        let (densities, residuals) = values.iter().enumerate().map(at).collect::<Result<_>>()?;
        return Ok(beside(fit, vec![values.to_vec()], vec![densities], vec![residuals]));
    }
    let units = fit.units(&UnitOptions::default(), &context.sampling())?.table;
    let (thetas, parameters) = (units.numbers("pm").unwrap_or_default(), fit.parameters_at(|summary| summary.mean));
    let (observed, fitted): (Columns, Columns) = match data.observations.responses() {
        Some(responses) => {
            let mean = |codes: &[i64], chances: &[f64]| codes.iter().zip(chances).map(|(&x, p)| x as f64 * p).sum();
            (observed_codes(responses), by_answer(fit, responses, &parameters, thetas, mean))
        }
        None => (
            vec![(0..data.observations.rows()).map(|row| data.observations.row(row)[0]).collect()],
            by_row(fit, &parameters, thetas, |law, row, predictor| {
                expected(law, data.observations.row(row), predictor)
            }),
        ),
    };
    let less = |(observed, fitted): (&Vec<f64>, &Vec<f64>)| observed.iter().zip(fitted).map(|(y, f)| y - f).collect();
    let residuals = observed.iter().zip(&fitted).map(less).collect();
    Ok(beside(fit, observed, fitted, residuals))
}

/// The mean of a row's first number. Every count has its canonical link, so the gradient is observed less expected.
fn expected(law: &dyn Law, row: &[f64], predictor: f64) -> f64 {
    if law.shortcut() == Some(Shortcut::Normal) { predictor } else { row[0] - law.curve(row, predictor)[1] }
}

/// The tables `sim_1`, `sim_2` and so on: the same units observed again, each time under one draw from the posterior.
/// Plain values are drawn afresh from the population.
pub(super) fn replicates(fit: &Fit, count: usize, seed: u64, context: &Context) -> Result<Outcome> {
    let values = count.saturating_mul(fit.data().observations.rows() * column_names(fit).len());
    require!(values <= MOST_VALUES, "these replicates would hold {values} numbers; the limit is {MOST_VALUES}");
    let (draws, scorer) = (fit.thinned(DRAWS), fit.scorer(fit.data())?);
    let table = |index: usize| {
        context.check()?;
        let random = &mut random::stream(seed, &[index as u64]);
        let draw = &draws[(random::uniform(random) * draws.len() as f64) as usize];
        Ok((format!("sim_{}", index + 1), replicate(fit, &*scorer, draw, random)))
    };
    Ok(outcome(fit, (0..count).map(table).collect::<Result<Vec<_>>>()?))
}

/// The table `density`: the density at these points, with its 95% interval. Where there are groups, each has a row
/// for every point.
pub(super) fn density(fit: &Fit, points: &[f64], context: &Context) -> Result<Outcome> {
    let names = fit.data().group_names();
    let places: Vec<_> = (0..names.len().max(1)).flat_map(|group| points.iter().map(move |&x| (group, x))).collect();
    let at = |&(group, x): &(usize, f64)| {
        context.check()?;
        let height = |atoms: &[Atom], x: f64| if x.is_finite() { law::density(atoms, x) } else { 0.0 };
        Ok((!x.is_nan()).then(|| Interval::of(over_draws(fit, Some(group), x, height))))
    };
    let found = places.iter().map(at).collect::<Result<Vec<_>>>()?;
    let column = |part: fn(&Interval) -> f64| found.iter().map(move |found| found.as_ref().map_or(f64::NAN, part));
    let mut table = Table::default();
    if !names.is_empty() {
        table = table.with_text("group", places.iter().map(|place| &names[place.0]));
    }
    let table = table
        .with_numbers("value", places.iter().map(|place| place.1))
        .with_numbers("density", column(|interval| interval.mean))
        .with_numbers("lower", column(|interval| interval.lower))
        .with_numbers("upper", column(|interval| interval.upper));
    Ok(Outcome::new("", json!({})).with_table("density", table))
}

/// The table `terms`: the draws of each coefficient. The intercept is among them, though it is no variable.
pub(super) fn terms(fit: &Fit) -> Outcome {
    let with_term = |table: Table, (term, draws): (String, Vec<f64>)| table.with_numbers(&term, draws);
    Outcome::new("", json!({})).with_table("terms", term_draws(fit).into_iter().fold(Table::default(), with_term))
}

fn over_draws(fit: &Fit, group: Option<usize>, x: f64, of: fn(&[Atom], f64) -> f64) -> impl Iterator<Item = f64> {
    fit.some_draws(DRAWS).map(move |(_, populations)| of(&fit.atoms_of(populations, group), x))
}

fn replicate(fit: &Fit, scorer: &dyn Scorer, draw: &Draw, random: &mut Random) -> Columns {
    let data = fit.data();
    if data.is_observed() {
        let value = |unit| {
            let atoms = draw.populations[data.group_of(unit)];
            let atom = atoms[random::pick(atoms.iter().map(|atom| atom.weight), 1.0, random).unwrap_or(0)];
            atom.mean + atom.variance.sqrt() * random::normal(random)
        };
        return vec![(0..data.units()).map(value).collect()];
    }
    let thetas = mixed::latent_values(scorer, draw, random);
    match data.observations.responses() {
        Some(responses) => by_answer(fit, responses, &draw.parameters, &thetas, |codes, chances| {
            codes[random::pick(chances.iter().copied(), 1.0, random).unwrap_or(0)] as f64
        }),
        None => by_row(fit, &draw.parameters, &thetas, |law, row, predictor| {
            let predictor = predictor + draw.parameters.residual_sds()[data.arm_of(row)] * random::normal(random);
            let mut again = data.observations.row(row).to_vec();
            law.replicate(&mut again, predictor, random);
            again[0]
        }),
    }
}

/// For each row of anything but a test, a number made from its law, its position and its linear predictor.
fn by_row(
    fit: &Fit,
    parameters: &Parameters,
    thetas: &[f64],
    mut value: impl FnMut(&dyn Law, usize, f64) -> f64,
) -> Columns {
    let law = fit.data().kind().law().expect("only a test has no law of rows");
    let rows = predictors(fit, parameters, thetas).into_iter().enumerate();
    vec![rows.map(|(row, predictor)| value(law, row, predictor)).collect()]
}

fn predictors(fit: &Fit, parameters: &Parameters, thetas: &[f64]) -> Vec<f64> {
    let data = fit.data();
    // Outside a mixed model, a latent value holds the mean of what covariates add to its rows.
    let added = |unit| match data.structure.mixed {
        Some(_) => 0.0,
        None => fit.model().offset(&unit_covariates(data, unit), &parameters.coefficients),
    };
    let own: Vec<f64> = thetas.iter().enumerate().map(|(unit, theta)| theta - added(unit)).collect();
    mixed::predictors(data, fit.model(), parameters, &own)
}

/// The user's own code for each answer, item by item, and NaN where there is none.
fn observed_codes(responses: &Responses) -> Columns {
    let mut columns = vec![vec![f64::NAN; responses.people().len()]; responses.items().len()];
    for (person, answers) in responses.people().enumerate() {
        for answer in answers {
            let item = usize::from(answer.item);
            columns[item][person] = responses.items()[item].codes[usize::from(answer.category)] as f64;
        }
    }
    columns
}

/// For each answered cell, a number made from the item's codes and their chances.
fn by_answer(
    fit: &Fit,
    responses: &Responses,
    parameters: &Parameters,
    thetas: &[f64],
    mut value: impl FnMut(&[i64], &[f64]) -> f64,
) -> Columns {
    let (mut columns, mut own) = (observed_codes(responses), Vec::new());
    let test = fit.model().test.as_ref().expect("responses have a model of items");
    for (group, people) in fit.data().group_members().iter().enumerate() {
        let thetas: Vec<f64> = people.iter().map(|&person| thetas[person]).collect();
        for (index, (item, column)) in parameters.items_of(group).iter().zip(&mut columns).enumerate() {
            let chances = item.probabilities(test.model.0[index], &thetas);
            for (place, &person) in people.iter().enumerate() {
                if !column[person].is_nan() {
                    own.clear();
                    own.extend(chances.iter().map(|category| category[place]));
                    column[person] = value(&responses.items()[index].codes, &own);
                }
            }
        }
    }
    columns
}

fn column_names(fit: &Fit) -> Vec<&str> {
    let items = fit.data().observations.responses().map(Responses::items);
    items.map_or(vec!["value"], |items| items.iter().map(|item| &*item.name).collect())
}

fn beside(fit: &Fit, observed: Columns, fitted: Columns, residuals: Columns) -> Outcome {
    outcome(fit, [("observed", observed), ("fitted", fitted), ("residuals", residuals)])
}

fn outcome(fit: &Fit, tables: impl IntoIterator<Item = (impl Into<String>, Columns)>) -> Outcome {
    let data = fit.data();
    let units = (0..data.observations.rows()).map(|row| data.unit_of(row));
    let rows = match &data.ids {
        Some(ids) => Table::default().with_text("id", units.map(|unit| &ids[unit])),
        None => Table::default().with_counts("id", units.map(|unit| unit + 1)),
    };
    tables.into_iter().fold(Outcome::new("", json!({})).with_table("rows", rows), |outcome, (name, columns)| {
        let named = column_names(fit).into_iter().zip(columns);
        outcome.with_table(name, named.fold(Table::default(), |table, (name, column)| table.with_numbers(name, column)))
    })
}
