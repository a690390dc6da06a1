//! What a fit expects of its own data: fitted values, residuals, replicates, and a density at any points.
//!
//! Each result is a table with a row for each row of the table `rows`, and a column for each item or else just one.

use rand_distr::{Distribution, Poisson};
use serde_json::json;
use stickbreak::{
    Fit,
    data::{Observations, Responses},
    measurement::{Draw, Item, Scorer},
    numerics::{
        normal,
        random::{self, Random},
    },
    options::UnitOptions,
    population::law,
    posterior::shape::Interval,
    require,
    table::Table,
};

use crate::{Context, Outcome, Result};

/// The most draws that a density is averaged over, or that replicates are picked from.
const DRAWS: usize = 1_000;
/// The most numbers in all the replicates of one call.
const MOST_VALUES: usize = 500_000_000;

/// The tables `observed`, `fitted` and `residuals`, at the posterior means of the latent values and the items.
///
/// A plain value is its own latent value, so it gets the density there, and a quantile residual (Dunn and Smyth, 1996).
pub(super) fn fitted(fit: &Fit, context: &Context) -> Result<Outcome> {
    let means = || -> Result<_> {
        let units = fit.units(&UnitOptions::default(), &context.sampling())?.table;
        Ok(units.numbers("pm").unwrap_or_default().to_vec())
    };
    let expect = |pairs: &[[f64; 2]], mean: fn(f64, f64) -> f64| -> Result<_> {
        let fitted = pairs.iter().zip(means()?).map(|(pair, theta)| mean(theta, pair[1]));
        Ok((vec![pairs.iter().map(|pair| pair[0]).collect()], vec![fitted.collect()]))
    };
    let (observed, fitted): (Vec<Vec<f64>>, Vec<Vec<f64>>) = match &fit.data.observations {
        Observations::Responses(responses) => {
            let expected = |codes: &[i64], chances: &mut dyn Iterator<Item = f64>| {
                codes.iter().zip(chances).map(|(&code, chance)| code as f64 * chance).sum()
            };
            let observed = observed_codes(responses);
            let fitted = by_answer(fit, responses, &observed, &fit.mean_items(), &means()?, expected);
            (observed, fitted)
        }
        Observations::Estimates(pairs) => expect(pairs, |theta, _| theta)?,
        Observations::Binomial(pairs) => expect(pairs, |theta, trials| trials * logistic(theta))?,
        Observations::Poisson(pairs) => expect(pairs, |theta, exposure| exposure * theta.exp())?,
        Observations::Values(values) => {
            let draws = fit.thinned(DRAWS);
            let mean = |x: f64, of: fn(&_, f64) -> f64| {
                draws.iter().map(|draw| of(draw.atoms, x)).sum::<f64>() / draws.len() as f64
            };
            let at = |value: &f64| context.check().map(|()| (mean(*value, law::density), mean(*value, law::cdf)));
            let (densities, levels): (Vec<_>, Vec<_>) = values.iter().map(at).collect::<Result<_>>()?;
            let residuals = levels.into_iter().map(normal::quantile).collect();
            return Ok(outcome(
                fit,
                [("observed", vec![values.clone()]), ("fitted", vec![densities]), ("residuals", vec![residuals])],
            ));
        }
    };
    let difference =
        |(observed, fitted): (&Vec<f64>, &Vec<f64>)| observed.iter().zip(fitted).map(|(y, f)| y - f).collect();
    let residuals = observed.iter().zip(&fitted).map(difference).collect();
    Ok(outcome(fit, [("observed", observed), ("fitted", fitted), ("residuals", residuals)]))
}

/// The tables `sim_1`, `sim_2` and so on: the same units observed again, each time under one draw from the posterior.
/// Plain values are drawn afresh from the population.
pub(super) fn replicates(fit: &Fit, count: usize, seed: u64, context: &Context) -> Result<Outcome> {
    let values = count.saturating_mul(fit.data.units() * column_names(fit).len());
    require!(values <= MOST_VALUES, "these replicates would hold {values} numbers; the limit is {MOST_VALUES}");
    let (draws, scorer) = (fit.thinned(DRAWS), fit.scorer(&fit.data.observations)?);
    let table = |index: usize| {
        context.check()?;
        let random = &mut random::stream(seed, &[index as u64]);
        let draw = &draws[(random::uniform(random) * draws.len() as f64) as usize];
        Ok((format!("sim_{}", index + 1), replicate(fit, &*scorer, draw, random)))
    };
    Ok(outcome(fit, (0..count).map(table).collect::<Result<Vec<_>>>()?))
}

/// The table `density`: the population's density at these points, with its 95% interval.
pub(super) fn density(fit: &Fit, points: &[f64], context: &Context) -> Result<Outcome> {
    let draws = fit.thinned(DRAWS);
    let at = |&x: &f64| {
        context.check()?;
        Ok((!x.is_nan()).then(|| {
            Interval::of(draws.iter().map(|draw| if x.is_finite() { law::density(draw.atoms, x) } else { 0.0 }))
        }))
    };
    let found = points.iter().map(at).collect::<Result<Vec<_>>>()?;
    let column = |part: fn(&Interval) -> f64| found.iter().map(move |found| found.as_ref().map_or(f64::NAN, part));
    let table = Table::default()
        .with_numbers("value", points.iter().copied())
        .with_numbers("density", column(|interval| interval.mean))
        .with_numbers("lower", column(|interval| interval.lower))
        .with_numbers("upper", column(|interval| interval.upper));
    Ok(Outcome::new("", json!({})).with_table("density", table))
}

fn replicate(fit: &Fit, scorer: &dyn Scorer, draw: &Draw, random: &mut Random) -> Vec<Vec<f64>> {
    let observe = |pairs: &[[f64; 2]], random: &mut Random, law: fn(&mut Random, f64, f64) -> f64| {
        let thetas = latent_values(scorer, draw, random);
        vec![pairs.iter().zip(thetas).map(|(pair, theta)| law(random, theta, pair[1])).collect()]
    };
    match &fit.data.observations {
        Observations::Responses(responses) => {
            let thetas = latent_values(scorer, draw, random);
            let answer = |codes: &[i64], chances: &mut dyn Iterator<Item = f64>| codes[pick(chances, random)] as f64;
            by_answer(fit, responses, &observed_codes(responses), &draw.items, &thetas, answer)
        }
        Observations::Estimates(pairs) => {
            observe(pairs, random, |random, theta, variance| theta + variance.sqrt() * random::normal(random))
        }
        Observations::Binomial(pairs) => observe(pairs, random, |random, theta, trials| {
            random::binomial(random, trials as u64, logistic(theta)) as f64
        }),
        Observations::Poisson(pairs) => observe(pairs, random, |random, theta, exposure| {
            Poisson::new((exposure * theta.exp()).min(1e15)).map_or(0.0, |law| law.sample(random))
        }),
        Observations::Values(values) => {
            let value = |_| {
                let atom = &draw.atoms[pick(&mut draw.atoms.iter().map(|atom| atom.weight), random)];
                atom.mean + atom.variance.sqrt() * random::normal(random)
            };
            vec![values.iter().map(value).collect()]
        }
    }
}

/// Each unit's latent value, drawn given its data.
fn latent_values(scorer: &dyn Scorer, draw: &Draw, random: &mut Random) -> Vec<f64> {
    let of_unit = &scorer.groups().of_unit;
    let mut values: Vec<f64> = of_unit.iter().map(|_| random::uniform(random)).collect();
    let mut members = vec![Vec::new(); scorer.groups().len()];
    of_unit.iter().enumerate().for_each(|(unit, &group)| members[group as usize].push(unit));
    scorer.conditionals(draw, &mut |group, conditional| {
        members[group].iter().for_each(|&unit| conditional.sample(&mut values[unit..=unit]));
    });
    values
}

/// The user's own code for each answer, item by item, and NaN where there is none.
fn observed_codes(responses: &Responses) -> Vec<Vec<f64>> {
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
    observed: &[Vec<f64>],
    items: &[Item],
    thetas: &[f64],
    mut value: impl FnMut(&[i64], &mut dyn Iterator<Item = f64>) -> f64,
) -> Vec<Vec<f64>> {
    let mut columns = observed.to_vec();
    for ((column, item), label) in columns.iter_mut().zip(items).zip(responses.items()) {
        let chances = item.probabilities(fit.options.items.model, thetas);
        for (person, cell) in column.iter_mut().enumerate().filter(|(_, cell)| !cell.is_nan()) {
            *cell = value(&label.codes, &mut chances.iter().map(|category| category[person]));
        }
    }
    columns
}

/// A position, by its chance. The last takes whatever rounding leaves.
fn pick(chances: &mut dyn Iterator<Item = f64>, random: &mut Random) -> usize {
    let (mut left, mut picked) = (random::uniform(random), 0);
    for (position, chance) in chances.enumerate() {
        (left, picked) = (left - chance, position);
        if left < 0.0 {
            break;
        }
    }
    picked
}

fn logistic(theta: f64) -> f64 {
    1.0 / (1.0 + (-theta).exp())
}

fn column_names(fit: &Fit) -> Vec<&str> {
    let items = fit.data.observations.responses().map(Responses::items);
    items.map_or(vec!["value"], |items| items.iter().map(|item| &*item.name).collect())
}

fn outcome(fit: &Fit, tables: impl IntoIterator<Item = (impl Into<String>, Vec<Vec<f64>>)>) -> Outcome {
    let rows = match &fit.data.ids {
        Some(ids) => Table::default().with_text("id", ids),
        None => Table::default().with_counts("id", 1..=fit.data.units()),
    };
    tables.into_iter().fold(Outcome::new("", json!({})).with_table("rows", rows), |outcome, (name, columns)| {
        let named = column_names(fit).into_iter().zip(columns);
        outcome.with_table(name, named.fold(Table::default(), |table, (name, column)| table.with_numbers(name, column)))
    })
}
