//! A survey's sampling weights and replicate weights.

use stickbreak::{
    data::Structure,
    flag::{REPLICATE_FACTOR, REPLICATE_WEIGHTS},
    message,
    posterior::weighted::Sampling,
    require,
    words::figure,
};

use super::covariates;
use crate::{Account, CommonColumns, Result, Sheet, number::Numbers, refuse};

/// A scheme is recognised when the weights give its factor to within this share, for the middle half of the people.
const TOLERANCE: f64 = 0.15;

/// The factor of a known scheme, and its name.
///
/// Under each of them, the factor is one over the sum of a person's squared relative changes of weight.
fn scheme(weights: &[f64], replicates: usize) -> Option<(f64, String)> {
    let people = weights.chunks_exact(replicates + 1).filter(|own| own[0] > 0.0);
    let mut sums: Vec<f64> =
        people.map(|own| own[1..].iter().map(|weight| (weight / own[0] - 1.0).powi(2)).sum()).collect();
    sums.retain(|&sum| sum > 0.1);
    sums.sort_unstable_by(f64::total_cmp);
    let [low, middle, high] = [sums.get(sums.len() / 4)?, &sums[sums.len() / 2], &sums[3 * sums.len() / 4]];
    let count = replicates as f64;
    let fay =
        |share: f64| (1.0 / (count * (1.0 - share).powi(2)), format!("balanced replicates with Fay's factor {share}"));
    let jackknives =
        [(1.0 - 1.0 / count, "a jackknife"), (1.0, "a paired jackknife"), (0.5, "a paired jackknife with both halves")];
    let known = jackknives.map(|(factor, name)| (factor, name.to_owned())).into_iter().chain([0.0, 0.3, 0.5].map(fay));
    let nearest = known.min_by(|a, b| (a.0 * middle - 1.0).abs().total_cmp(&(b.0 * middle - 1.0).abs()))?;
    [low, high].iter().all(|&sum| (nearest.0 * sum - 1.0).abs() < TOLERANCE).then_some(nearest)
}

/// Reads them, and makes the log weight a covariate, so that shrinkage does not pull towards the unweighted sample.
pub(super) fn read(
    people: &Sheet,
    common: &CommonColumns,
    (column, replicates): (usize, &[usize]),
    factor: Option<f64>,
    structure: &mut Structure,
    account: &mut Account,
) -> Result<Sampling> {
    let (columns, name) = ([&[column], replicates].concat(), people.name(column));
    let (numbers, mut weights) = (Numbers::new(people, &columns, common), vec![0.0; columns.len() * people.rows()]);
    for (place, &column) in columns.iter().enumerate() {
        for (row, weight) in numbers.column(column)?.into_iter().enumerate() {
            require!(
                (0.0..=1e100).contains(&weight),
                "{}, but a sampling weight must be a number, zero or more",
                people.cite(column, row)
            );
            weights[row * columns.len() + place] = weight;
        }
    }
    let full: Vec<f64> = weights.iter().step_by(columns.len()).copied().collect();
    let codes: Vec<usize> =
        (0..full.len()).map(|row| structure.groups.as_ref().map_or(0, |groups| groups.codes[row] as usize)).collect();
    let mut totals = vec![0.0; codes.iter().max().map_or(0, |last| last + 1)];
    codes.iter().zip(&full).for_each(|(&group, weight)| totals[group] += weight);
    require!(
        totals.iter().all(|&total| total > 0.0),
        "every weight in {name} is zero, for all the people or for a whole group"
    );

    let least = full.iter().copied().filter(|&weight| weight > 0.0).fold(f64::MAX, f64::min);
    let mut conditioned = structure.clone();
    covariates::append(
        &mut conditioned,
        name,
        true,
        &full.iter().map(|weight| weight.max(least).ln()).collect::<Vec<_>>(),
    );
    // Weights that the groups or the covariates already fix add nothing.
    let rows = Vec::from_iter(0..full.len());
    let is_new = conditioned.covariates.iter().all(|all| all.scale(&rows, Some(("", &codes))).is_ok());
    account.facts.push(format!("Sampling weights: {name}{}.", if is_new { ", whose log is a covariate" } else { "" }));
    if is_new {
        *structure = conditioned;
    }

    let (factor, scheme) = match (factor, replicates.len()) {
        (_, 0) => {
            account.cautions.push(message!(
                "Without {REPLICATE_WEIGHTS}, the weighted errors treat people as sampled one by one. They leave out schools and \
                 strata, and are too small for a clustered sample."
            ));
            return Ok(Sampling { weights, replicates: 0, factor: 0.0 });
        }
        (Some(factor), _) if (1e-9..=1e9).contains(&factor) => (factor, "the given factor".to_owned()),
        (Some(_), _) => refuse!("{REPLICATE_FACTOR} must be above zero"),
        (None, count) => match scheme(&weights, count) {
            Some(found) => found,
            None => refuse!(
                "the replicate weights follow no jackknife or balanced scheme that is known here. Give the survey's own \
                 multiplier of the sum of squares with {REPLICATE_FACTOR}"
            ),
        },
    };
    account.facts.push(format!(
        "Replicate weights: {} columns, taken with {scheme} (variance factor {}).",
        replicates.len(),
        figure(factor)
    ));
    Ok(Sampling { weights, replicates: replicates.len(), factor })
}
