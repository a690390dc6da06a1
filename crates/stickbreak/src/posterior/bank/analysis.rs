//! Item analysis: the item-rest correlation, infit and outfit, and the items that need attention.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::Bank;
use super::person::Person;
use super::tabulated::Tabulated;
use crate::Record;
use crate::data::{Answer, Responses};
use crate::numerics::vector::{self, Block, flat, flat_mut, vectorised};
use crate::population::{Atom, law};
use crate::posterior::checks::Checks;
use crate::posterior::shape;
use crate::table::Table;

/// An infit outside this range needs attention, if it is also further from 1 than chance would take it.
const USUAL_INFIT: [f64; 2] = [0.7, 1.3];
/// So does an item-rest correlation under this.
const LEAST_ITEM_REST: f64 = 0.1;
/// Both by this many standard errors.
const CLEARLY: f64 = 2.5;

/// Rounds a value under 2 to a multiple of 2^-26. Sums of these are exact, and so do not depend on the order of the rows.
fn summable(value: f64) -> f64 {
    const SHIFT: f64 = 1.5 * (1u64 << 26) as f64;
    (value + SHIFT) - SHIFT
}

/// Each item's correlation with the rest of the test, and the people behind it.
///
/// The rest is the mean of a person's other answers, each measured from its item's mean. With complete data that is
/// the usual correlation with the total less the item, and otherwise easy and hard booklets are comparable.
pub fn item_rest(responses: &Responses) -> Vec<(f64, usize)> {
    let counts = responses.category_counts();
    let widest = counts.iter().map(Vec::len).max().unwrap_or(2) as f64;
    let deviations = |counts: &Vec<usize>| {
        let sum: usize = counts.iter().enumerate().map(|(category, count)| category * count).sum();
        let mean = sum as f64 / counts.iter().sum::<usize>().max(1) as f64;
        (0..counts.len()).map(|category| (category as f64 - mean) / widest).collect()
    };
    let deviations: Vec<Vec<f64>> = counts.iter().map(deviations).collect();
    let deviation = |answer: &Answer| deviations[usize::from(answer.item)][usize::from(answer.category)];
    let mut sums = vec![[0.0; 6]; counts.len()];
    for answers in responses.people().filter(|answers| answers.len() > 1) {
        let (total, share) = (answers.iter().map(deviation).sum::<f64>(), 1.0 / (answers.len() - 1) as f64);
        for answer in answers {
            let (own, rest) = (deviation(answer), (total - deviation(answer)) * share);
            let terms = [1.0, own, rest, own * own, rest * rest, own * rest];
            sums[usize::from(answer.item)].iter_mut().zip(terms).for_each(|(sum, term)| *sum += summable(term));
        }
    }
    let correlation = |[people, own, rest, owns, rests, product]: [f64; 6]| {
        let squares = [owns - own * own / people, rests - rest * rest / people];
        let varies = squares.iter().all(|&squares| squares > 1e-7 * people);
        let correlation = (product - own * rest / people) / (squares[0] * squares[1]).sqrt();
        (if varies { correlation.clamp(-1.0, 1.0) } else { f64::NAN }, people as usize)
    };
    sums.into_iter().map(correlation).collect()
}

#[inline(always)]
fn add_to_rows<S: Simd>(simd: S, table: &mut [Block], rows: &[usize], values: &[Block]) {
    for row in rows {
        for (total, value) in table[row * values.len()..].iter_mut().zip(values) {
            total.add(value.load(simd));
        }
    }
}

/// Each item's infit and outfit, with each person's squared residual averaged over the posterior of their ability.
pub fn mean_squares(bank: &Bank, responses: &Responses, population: &[Atom]) -> Vec<[f64; 2]> {
    let (mean, variance) = law::winsorised_moments(population);
    let curves = Tabulated::new(bank, [mean, variance.sqrt()]);
    let (ln_masses, width, length) = (curves.ln_masses(population), curves.width(), curves.length());
    let (people, parts) = (responses.people().len(), rayon::current_num_threads().min(8));
    let of_part = |part: usize| {
        let (mut person, mut masses) = (Person::new(&curves), vec![Block::ZERO; curves.logs.len()]);
        let mut posterior = vec![Block::ZERO; width];
        for row in part * people / parts..(part + 1) * people / parts {
            person.read(responses.person(row));
            let own = flat(person.posterior(&ln_masses));
            flat_mut(&mut posterior).iter_mut().zip(own).for_each(|(rounded, &mass)| *rounded = summable(mass));
            vectorised!(simd => add_to_rows(simd, &mut masses, &person.rows, &posterior));
        }
        masses
    };
    let add = |mut total: Vec<Block>, part: Vec<Block>| {
        vector::add_scaled(&mut total, 1.0, &part);
        total
    };
    let masses = (0..parts).into_par_iter().map(of_part).reduce_with(add).unwrap_or_default();
    let of_item = |rows: &[usize]| {
        let [mut answers, mut squares, mut variances, mut standardised] = [0.0; 4];
        for node in 0..length {
            let at = |table: &[Block], category: usize| flat(table)[(rows[0] + category) * length + node];
            let sum = |table: &[Block], of: &dyn Fn(f64) -> f64| {
                (0..rows[1] - rows[0]).map(|category| at(table, category) * of(category as f64)).sum::<f64>()
            };
            let expected = sum(&curves.chances, &|score| score);
            let square = |score: f64| (score - expected).powi(2);
            let (variance, observed, people) =
                (sum(&curves.chances, &square), sum(&masses, &square), sum(&masses, &|_| 1.0));
            answers += people;
            squares += observed;
            variances += people * variance;
            standardised += observed / variance.max(1e-12);
        }
        [squares / variances, standardised / answers]
    };
    curves.starts.windows(2).map(of_item).collect()
}

/// Appends `item_rest, infit, outfit` to the table of a fit's items. The fit must have no groups or covariates.
pub fn with_analysis(items: Table, fit: &Record) -> Table {
    let (Some(bank), Some(responses)) = (Bank::of(fit), fit.data().observations.responses()) else { return items };
    let squares = mean_squares(&bank, responses, &shape::predictive(fit, None, 100));
    items
        .with_numbers("item_rest", item_rest(responses).into_iter().map(|(correlation, _)| correlation))
        .with_numbers("infit", squares.iter().map(|squares| squares[0]))
        .with_numbers("outfit", squares.iter().map(|squares| squares[1]))
}

/// The items that a test's maker should look at, the worst first: `item, reason`. `items` has the analysis.
pub fn needing_attention(items: &Table, checks: &Checks) -> Option<Table> {
    let (names, answered) = (items.text("item")?, items.column("answered")?.reals());
    let (rests, infits, fits) = (items.numbers("item_rest")?, items.numbers("infit")?, checks.table("check_items")?);
    let (sizes, directions, gaps) = (fits.text("misfit")?, fits.text("direction")?, fits.numbers("rmsd")?);
    let mut found = Vec::new();
    for item in 0..names.len() {
        let (error, infit) = (CLEARLY / answered[item].sqrt(), infits[item]);
        let misfit = ["moderate", "large"].contains(&sizes[item].as_str()).then(|| match directions[item].as_str() {
            "" => format!("{} misfit", sizes[item]),
            direction => format!("{} misfit, {direction} than modelled", sizes[item]),
        });
        let is_odd = !(USUAL_INFIT[0]..=USUAL_INFIT[1]).contains(&infit) && (infit - 1.0).abs() > 1.5 * error;
        // Where items are chosen to suit people, all do about equally well, so no item goes with the rest.
        let is_weak =
            !checks.is_adaptive() && rests[item] < LEAST_ITEM_REST && rests[item] + error < 2.0 * LEAST_ITEM_REST;
        let reasons = [
            misfit,
            is_odd.then(|| format!("infit {infit:.2}")),
            is_weak.then(|| format!("item-rest correlation {:.2}", rests[item])),
        ];
        let reasons: Vec<String> = reasons.into_iter().flatten().collect();
        found.extend((!reasons.is_empty()).then_some((item, reasons)));
    }
    found.sort_by(|(a, own), (b, other)| other.len().cmp(&own.len()).then(gaps[*b].total_cmp(&gaps[*a])));
    let table = Table::default().with_text("item", found.iter().map(|(item, _)| &names[*item]));
    (!found.is_empty()).then(|| table.with_text("reason", found.iter().map(|(_, reasons)| reasons.join("; "))))
}
