//! What a Rasch test can identify of the population.
//!
//! A test of I items sees G only through the I + 1 integrals of exp(k theta) / prod_i (1 + exp(theta - difficulty_i)),
//! for k from 0 to I (San Martin, Jara, Rolin and Mouchart 2011). The rest of the shape comes from the prior.

use crate::data::{Answer, Observations, Responses, Structure};
use crate::options::ItemModel;
use crate::posterior::interval::Interval;
use crate::table::Table;
use crate::{Record, Result};

/// With scattered missing answers nearly everyone has a booklet of their own, so only the commonest are listed.
const MOST_BOOKLETS: usize = 50;
const DRAWS: usize = 400;

/// For a Rasch fit, the logs of those integrals: one row per booklet and k.
///
/// Booklets are numbered from the commonest, and `example_row` is the first row of the data that has each.
pub fn rasch_functionals(fit: &Record) -> Result<Option<Table>> {
    let is_rasch = fit.model().test.as_ref().is_some_and(|test| test.model.only() == Some(ItemModel::Rasch));
    let Some(responses) =
        fit.data().observations.responses().filter(|_| is_rasch && fit.data().structure == Structure::default())
    else {
        return Ok(None);
    };
    let booklets = crate::measurement::items::booklets(responses);
    let mut order: Vec<_> =
        (0..booklets.len()).filter(|&booklet| !responses.person(booklets.examples[booklet]).is_empty()).collect();
    order.sort_by_key(|&booklet| std::cmp::Reverse(booklets.counts[booklet]));
    // The integral for k is the likelihood of anyone with k right, less the difficulties of those items.
    let (mut rows, mut ends, mut answers) = (Vec::new(), Vec::new(), Vec::new());
    for (number, &booklet) in (1..=MOST_BOOKLETS).zip(&order) {
        let example = responses.person(booklets.examples[booklet]);
        for right in 0..=example.len() {
            answers.extend(
                example
                    .iter()
                    .enumerate()
                    .map(|(place, answer)| Answer { category: u8::from(place < right), ..*answer }),
            );
            ends.push(answers.len());
            rows.push([
                number,
                booklets.counts[booklet] as usize,
                booklets.examples[booklet] + 1,
                example.len(),
                right,
            ]);
        }
    }
    let probes = Responses::new(responses.items().to_vec(), ends, answers)?;
    let observations = Observations::Responses(probes.clone()).into();
    let scorer = fit.scorer(&observations)?;
    let mut logs = vec![Vec::new(); rows.len()];
    for draw in fit.thinned(DRAWS) {
        let difficulty = |answer: &Answer| {
            let item = &draw.parameters.items[usize::from(answer.item)];
            f64::from(answer.category) * item.discrimination * item.thresholds[0]
        };
        for ((logs, ln_likelihood), answers) in logs.iter_mut().zip(scorer.ln_likelihoods(&draw)).zip(probes.people()) {
            logs.push(ln_likelihood + answers.iter().map(difficulty).sum::<f64>());
        }
    }
    let intervals: Vec<_> = logs.into_iter().map(Interval::of).collect();
    let names = ["booklet", "people", "example_row", "items", "k"].into_iter().enumerate();
    let table =
        names.fold(Table::default(), |table, (place, name)| table.with_counts(name, rows.iter().map(|row| row[place])));
    Ok(Some(
        table
            .with_numbers("log_mean", intervals.iter().map(|interval| interval.mean))
            .with_numbers("log_lower", intervals.iter().map(|interval| interval.lower))
            .with_numbers("log_upper", intervals.iter().map(|interval| interval.upper)),
    ))
}
