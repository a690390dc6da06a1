//! Local dependence: each pair of items' odds ratio, beside the one that the curves and the population imply.

use std::cmp::Reverse;

use super::adaptive::Placed;
use super::on_grid::OnGrid;
use super::verdict::{Check, FALSE_ALARM, adjusted, list, two_sided};
use crate::data::{Answer, ItemLabel, Responses};
use crate::numerics::slices::dot;
use crate::numerics::vector::vectorised;
use crate::table::Table;
use crate::words::{count, number};

/// Pairs grow as the square of the items, so only those among this many, the most answered, are checked.
const MOST_ITEMS: usize = 500;
/// People who must have answered both items.
const FEWEST_PEOPLE: u32 = 20;
/// The factor between two odds ratios under which they count as equal, however certain the difference is.
const LEAST_FACTOR: f64 = 1.2;
/// People are counted in batches of this many 64-bit words, one bit each.
const WORDS: usize = 16;

/// For one item and one batch: who answered it, and who passed it.
type Bits = [[u64; WORDS]; 2];

/// An ordered item is passed from the category that best halves its answers.
struct Split {
    item: usize,
    category: u8,
}

struct Pair {
    /// Positions among the splits.
    members: [usize; 2],
    /// The people who answered both items, and of them those who passed the first, the second and both.
    counts: [u32; 4],
    /// The model's chance of passing both.
    both: f64,
}

pub(super) struct Pairs {
    splits: Vec<Split>,
    pairs: Vec<Pair>,
    /// The model's chance of passing each item.
    chances: Vec<f64>,
}

#[inline(always)]
fn add_batch([answered, passed]: &Bits, [also_answered, also_passed]: &Bits, counts: &mut [u32; 4]) {
    let sides = [(answered, also_answered), (passed, also_answered), (answered, also_passed), (passed, also_passed)];
    for (count, (first, second)) in counts.iter_mut().zip(sides) {
        *count += first.iter().zip(second).map(|(a, b)| (a & b).count_ones()).sum::<u32>();
    }
}

impl Pairs {
    /// Takes the people in each category of each item.
    pub fn count(responses: &Responses, categories: &[Vec<u32>]) -> Self {
        let answers = |item: usize| categories[item].iter().sum::<u32>();
        let mut items: Vec<usize> = (0..categories.len()).collect();
        items.sort_by_key(|&item| Reverse(answers(item)));
        items.truncate(MOST_ITEMS);
        items.sort_unstable();
        let split = |item: usize| {
            let imbalance =
                |&category: &usize| answers(item).abs_diff(2 * categories[item][category..].iter().sum::<u32>());
            Split { item, category: (1..categories[item].len()).min_by_key(imbalance).unwrap_or(1) as u8 }
        };
        let splits: Vec<Split> = items.into_iter().map(split).collect();
        // The items that are left out all write to one spare place.
        let mut places = vec![(splits.len(), 0); categories.len()];
        splits.iter().enumerate().for_each(|(place, split)| places[split.item] = (place, split.category));

        let members = (0..splits.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let mut pairs: Vec<Pair> = members.map(|members| Pair { members, counts: [0; 4], both: 0.0 }).collect();
        let mut people = responses.people();
        while people.len() > 0 {
            let mut batch = vec![Bits::default(); splits.len() + 1];
            for (person, answers) in people.by_ref().take(64 * WORDS).enumerate() {
                for answer in answers {
                    let (place, category) = places[usize::from(answer.item)];
                    batch[place][0][person / 64] |= 1 << (person % 64);
                    batch[place][1][person / 64] |= u64::from(answer.category >= category) << (person % 64);
                }
            }
            vectorised!(_ => for Pair { members, counts, .. } in &mut pairs {
                add_batch(&batch[members[0]], &batch[members[1]], counts);
            });
        }
        pairs.retain(|pair| pair.counts[0] >= FEWEST_PEOPLE);
        Self { chances: vec![0.0; splits.len()], splits, pairs }
    }

    /// Adds one draw's chances, with this weight.
    pub fn expect(&mut self, draw: &OnGrid, weight: f64) {
        let curves: Vec<_> =
            self.splits.iter().map(|split| &draw.at_least[split.item][usize::from(split.category) - 1]).collect();
        let weighted =
            |curve: &&Vec<f64>| curve.iter().zip(&draw.masses).map(|(chance, mass)| weight * mass * chance).collect();
        let passers: Vec<Vec<f64>> = curves.iter().map(weighted).collect();
        self.chances.iter_mut().zip(&passers).for_each(|(chance, passers)| *chance += passers.iter().sum::<f64>());
        for Pair { members, both, .. } in &mut self.pairs {
            *both += dot(&passers[members[0]], curves[members[1]]);
        }
    }

    /// There is no check if no two items were answered together often enough.
    pub fn check(&self, labels: &[ItemLabel]) -> Option<Check> {
        self.judge(self.pairs.iter().map(|pair| self.row(pair, labels)).collect(), labels)
    }

    /// The same from the products of two items' residuals, among people at drawn abilities. Each has mean zero even if
    /// one answer decided that the other item was given.
    pub fn check_at(&self, placed: &Placed, labels: &[ItemLabel]) -> Option<Check> {
        let mut places = vec![None; labels.len()];
        self.splits.iter().enumerate().for_each(|(place, split)| places[split.item] = Some(place));
        // For each pair: the people, the sum of products, its variance under the model, and the sum of their squares.
        let mut sums = vec![[0.0; 4]; self.splits.len().pow(2)];
        for &(answers, node) in &placed.people {
            let residual = |answer: &Answer| {
                let place = places[usize::from(answer.item)]?;
                let Split { item, category } = self.splits[place];
                let chance = placed.at_least(item, category, node);
                Some((place, f64::from(answer.category >= category) - chance, chance * (1.0 - chance)))
            };
            let residuals: Vec<_> = answers.iter().filter_map(residual).collect();
            for (count, second) in residuals.iter().enumerate() {
                for first in &residuals[..count] {
                    let terms = [1.0, first.1 * second.1, first.2 * second.2, (first.1 * second.1).powi(2)];
                    let sums = &mut sums[second.0 * self.splits.len() + first.0];
                    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                }
            }
        }
        let row = |pair: &Pair| {
            let [people, products, variance, squares] = sums[pair.members[1] * self.splits.len() + pair.members[0]];
            let [all, first, second, both] = pair.counts.map(f64::from);
            let expected = cells([all, first, second, both - products * all / people.max(1.0)]);
            Row {
                expected: odds_ratio(expected.map(|people| people.max(0.0) + 0.5)),
                // The larger variance keeps one surprising pair of answers from counting for much.
                z: products / variance.max(squares).max(1e-12).sqrt(),
                ..self.row(pair, labels)
            }
        };
        self.judge(self.pairs.iter().map(row).collect(), labels)
    }

    fn judge(&self, mut rows: Vec<Row>, labels: &[ItemLabel]) -> Option<Check> {
        let tests = rows.len();
        rows.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs()));
        let p = |row: &Row| adjusted(two_sided(row.z), tests);
        let is_flagged =
            |row: &Row| p(row) < FALSE_ALARM && (row.observed / row.expected).ln().abs() >= LEAST_FACTOR.ln();
        let flagged: Vec<_> = rows.iter().filter(|row| is_flagged(row)).collect();
        let named = flagged.iter().map(|Row { names: [first, second], observed, expected, .. }| {
            format!("{first} with {second}, odds ratio {} against {}", number(*observed), number(*expected))
        });
        let pairs = match self.splits.len() < labels.len() {
            true => format!("{} pairs among the {MOST_ITEMS} most answered items", count(tests)),
            false => format!("{} pairs of items", count(tests)),
        };
        let finding = match flagged.len() {
            0 => format!("None of the {pairs} is more or less closely related than the model expects."),
            1 => format!("One of the {pairs} is not related as the model expects: {}.", list(named)),
            some => format!("{} of the {pairs} are not related as the model expects: {}.", count(some), list(named)),
        };
        let table = Table::default()
            .with_text("first", rows.iter().map(|row| row.names[0]))
            .with_text("second", rows.iter().map(|row| row.names[1]))
            .with_counts("people", rows.iter().map(|row| row.people))
            .with_numbers("observed", rows.iter().map(|row| row.observed))
            .with_numbers("expected", rows.iter().map(|row| row.expected))
            .with_numbers("z", rows.iter().map(|row| row.z))
            .with_numbers("p_adjusted", rows.iter().map(p))
            .with_counts("flagged", rows.iter().map(|row| is_flagged(row).into()));
        (tests > 0).then(|| Check {
            name: "pairs",
            flagged: flagged.len(),
            finding,
            tables: vec![("check_pairs", table)],
        })
    }

    fn row<'a>(&self, pair: &Pair, labels: &'a [ItemLabel]) -> Row<'a> {
        let margins = pair.counts.map(f64::from);
        let [first, second] = pair.members.map(|member| self.chances[member]);
        let expected = odds_ratio(cells([1.0, first, second, pair.both]).map(|chance| chance.max(1e-14)));
        Row {
            names: pair.members.map(|member| labels[self.splits[member].item].name.as_str()),
            people: pair.counts[0] as usize,
            observed: odds_ratio(cells(margins).map(|people| people + 0.5)),
            expected,
            z: root_deviance(margins, expected),
        }
    }
}

struct Row<'a> {
    names: [&'a str; 2],
    people: usize,
    observed: f64,
    expected: f64,
    z: f64,
}

/// Both, the first alone, the second alone and neither, from all, the first, the second and both.
fn cells([all, first, second, both]: [f64; 4]) -> [f64; 4] {
    [both, first - both, second - both, all - first - second + both]
}

fn odds_ratio([both, first, second, neither]: [f64; 4]) -> f64 {
    both * neither / (first * second)
}

/// A normal score for a table against the one with the same margins and this odds ratio.
///
/// With its continuity correction it follows Fisher's exact test far into the tails, even for small counts.
pub(super) fn root_deviance([all, first, second, both]: [f64; 4], odds_ratio: f64) -> f64 {
    let (middle, product) = (all + (odds_ratio - 1.0) * (first + second), odds_ratio * first * second);
    let fitted = 2.0 * product / (middle + (middle * middle - 4.0 * (odds_ratio - 1.0) * product).max(0.0).sqrt());
    let excess = both - fitted;
    if excess.is_nan() || excess.abs() <= 0.5 {
        return 0.0;
    }
    let [observed, fitted] = [both - 0.5f64.copysign(excess), fitted].map(|both| cells([all, first, second, both]));
    let deviance: f64 = observed
        .iter()
        .zip(fitted)
        .map(|(observed, fitted)| 2.0 * observed * (observed / fitted.max(1e-300)).ln())
        .sum();
    deviance.max(0.0).sqrt().copysign(excess)
}
