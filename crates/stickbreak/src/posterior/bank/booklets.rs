//! The sets of items that many people answered, each with its score table and its precision.

use super::person::Person;
use super::tabulated::{self, Tabulated};
use super::{Bank, body};
use crate::Record;
use crate::data::{Answer, Responses};
use crate::measurement::{Draw, Item, items};
use crate::numerics::vector::{Block, dot, flat, flat_mut, squares_about};
use crate::population::Atom;
use crate::table::Table;

/// A booklet is common if it has this many people and this share of them all, or if it is the whole test.
const COMMON: (usize, f64) = (10, 0.01);
const MOST_BOOKLETS: usize = 40;
/// The draws behind a score table, which are fewer if they would take more than this many products.
const DRAWS: (usize, usize) = (128, 200_000_000);
/// The information is given at this many abilities on each side of the mean, a fifth of a standard deviation apart.
const INFORMATION_STEPS: i32 = 20;

/// One set of items.
struct Booklet {
    items: Vec<usize>,
    /// The people with each total score.
    people: Vec<usize>,
}

/// The common booklets of a test, the largest first.
pub struct Booklets {
    bank: Bank,
    booklets: Vec<Booklet>,
    /// The mean and the standard deviation of the population.
    population: [f64; 2],
}

/// For each total score, its chance at each node, by the recursion of Lord and Wingersky (1984).
fn score_chances(bank: &Bank, items: &[Item], nodes: &[Block]) -> Vec<Block> {
    let (length, mut chances) = (flat(nodes).len(), vec![Block([1.0; 8]); nodes.len()]);
    for (item, &model) in items.iter().zip(&bank.models.0) {
        let mut next = vec![Block::ZERO; chances.len() + item.thresholds.len() * nodes.len()];
        for (category, own) in item.probabilities(model, flat(nodes)).iter().enumerate() {
            let rows = flat_mut(&mut next)[category * length..].chunks_exact_mut(length);
            for (next, before) in rows.zip(flat(&chances).chunks_exact(length)) {
                // The floor keeps products clear of subnormal numbers, which are slow.
                next.iter_mut().zip(before).zip(own).for_each(|((next, before), own)| *next += before * own + 1e-250);
            }
        }
        chances = next;
    }
    chances
}

impl Booklets {
    /// Those of a finished fit of a test.
    pub fn of(fit: &Record) -> Option<Self> {
        Some(Self::new(Bank::of(fit)?, fit.data().observations.responses()?, body(fit), false))
    }

    /// Those of some answers to a bank, under a reference with this mean and standard deviation. However few people
    /// there are, the most common booklet counts.
    pub fn of_bank(bank: Bank, responses: &Responses, reference: [f64; 2]) -> Self {
        Self::new(bank, responses, reference, true)
    }

    fn new(bank: Bank, responses: &Responses, population: [f64; 2], needs_one: bool) -> Self {
        let patterns = items::booklets(responses);
        let answers = |pattern: usize| responses.person(patterns.examples[pattern]);
        let least = COMMON.0.max((COMMON.1 * patterns.of_unit.len() as f64) as usize);
        let mut order: Vec<usize> = (0..patterns.len()).filter(|&pattern| !answers(pattern).is_empty()).collect();
        order.sort_by_key(|&pattern| std::cmp::Reverse((patterns.counts[pattern], answers(pattern).len())));
        let (mut booklets, mut places) = (Vec::new(), vec![None; patterns.len()]);
        for pattern in order {
            let is_common = patterns.counts[pattern] as usize >= least && booklets.len() < MOST_BOOKLETS;
            if is_common || answers(pattern).len() == bank.items.len() || needs_one && booklets.is_empty() {
                let items: Vec<usize> = answers(pattern).iter().map(|answer| answer.item.into()).collect();
                let best: usize = items.iter().map(|&item| bank.items[item].thresholds.len()).sum();
                places[pattern] = Some(booklets.len());
                booklets.push(Booklet { items, people: vec![0; best + 1] });
            }
        }
        for (answers, place) in responses.people().zip(patterns.spread(&places)) {
            let total: usize = answers.iter().map(|answer| usize::from(answer.category)).sum();
            place.into_iter().for_each(|place| booklets[place].people[total] += 1);
        }
        Self { bank, booklets, population }
    }

    /// One table for each booklet, one under another, with its number in front.
    fn stacked(&self, of_booklet: impl Fn(&Booklet) -> Table) -> Option<Table> {
        let parts: Vec<Table> = self.booklets.iter().map(of_booklet).collect();
        let numbers = (1..).zip(&parts).flat_map(|(number, part)| std::iter::repeat_n(number, part.rows()));
        let (table, stacked) = (Table::default().with_counts("booklet", numbers), Table::stack(&parts));
        let with = |table: Table, (name, column): &(String, crate::table::Column)| match (column, stacked.numbers(name))
        {
            (crate::table::Column::Integer(_), Some(values)) => {
                table.with_counts(name, values.iter().map(|&value| value as usize))
            }
            _ => table.with_columns_of(&stacked, [name.as_str()]),
        };
        Some(parts.first()?.columns().iter().fold(table, with))
    }

    /// `booklet, item`, unless the only booklet is the whole test.
    pub fn contents(&self) -> Option<Table> {
        let is_whole = matches!(&self.booklets[..], [only] if only.items.len() == self.bank.items.len());
        let names = |booklet: &Booklet| {
            Table::default().with_text("item", booklet.items.iter().map(|&item| &self.bank.labels[item].name))
        };
        self.stacked(names).filter(|_| !is_whole)
    }

    /// `booklet, score, people, pm, sd, wle, wle_se`: what a total score alone says, averaged over a fit's draws.
    pub fn score_table(&self, fit: &Record) -> Option<Table> {
        let size = |booklet: &Booklet| 100 * booklet.people.len() * (booklet.people.len() + booklet.items.len()) / 2;
        let work: usize = self.booklets.iter().map(size).sum();
        self.score_table_over(&fit.thinned((DRAWS.1 / work.max(1)).clamp(8, DRAWS.0)))
    }

    /// The same under the reference, with the items known.
    pub fn reference_score_table(&self) -> Option<Table> {
        let [mean, sd] = self.population;
        self.score_table_over(&[Draw::of(self.bank.items.clone(), &[Atom { weight: 1.0, mean, variance: sd * sd }])])
    }

    fn score_table_over(&self, draws: &[Draw]) -> Option<Table> {
        self.stacked(|booklet| {
            let bank = self.bank.subset(&booklet.items);
            let curves = Tabulated::new(&bank, self.population);
            let (nodes, [centre, _]) = (curves.grid.nodes(), self.population);
            let mut sums = vec![[0.0; 2]; booklet.people.len()];
            for draw in draws {
                let items: Vec<Item> = booklet.items.iter().map(|&item| draw.parameters.items[item].clone()).collect();
                let masses = tabulated::masses(&curves.grid, draw.populations[0]);
                for (row, sums) in score_chances(&bank, &items, nodes).chunks_exact_mut(nodes.len()).zip(&mut sums) {
                    flat_mut(row).iter_mut().zip(flat(&masses)).for_each(|(chance, mass)| *chance *= mass.max(1e-40));
                    let total = flat(row).iter().sum::<f64>() * draws.len() as f64;
                    sums[0] += dot(nodes, row) / total;
                    sums[1] += squares_about(centre, nodes, row) / total;
                }
            }
            let mut person = Person::new(&curves);
            person.read(&Vec::from_iter((0..bank.items.len()).map(|item| Answer { item: item as u16, category: 0 })));
            let own_of = |row: &[Block]| {
                flat_mut(&mut person.ln_likelihood)
                    .iter_mut()
                    .zip(flat(row))
                    .for_each(|(log, chance)| *log = chance.ln());
                person.own()
            };
            let own: Vec<_> = score_chances(&bank, &bank.items, nodes).chunks_exact(nodes.len()).map(own_of).collect();
            Table::default()
                .with_counts("score", 0..sums.len())
                .with_counts("people", booklet.people.iter().copied())
                .with_numbers("pm", sums.iter().map(|sums| sums[0]))
                .with_numbers(
                    "sd",
                    sums.iter().map(|[mean, squares]| (squares - (mean - centre).powi(2)).max(0.0).sqrt()),
                )
                .with_numbers("wle", own.iter().map(|own| own.estimate))
                .with_numbers("wle_se", own.iter().map(|own| own.error))
        })
    }

    fn abilities(&self) -> Vec<f64> {
        let [mean, sd] = self.population;
        let unit = 10f64.powf(2.0 - sd.log10().floor());
        let [mean, step] = [mean, sd / 5.0].map(|value| (value * unit / 5.0).round() * 5.0);
        (-INFORMATION_STEPS..=INFORMATION_STEPS).map(|place| (mean + step * f64::from(place)) / unit).collect()
    }

    /// `booklet, theta, information, se`: the conditional standard error of each booklet.
    pub fn information(&self) -> Option<Table> {
        let abilities = self.abilities();
        self.stacked(|booklet| {
            let information = self.bank.subset(&booklet.items).information(&abilities);
            Table::default()
                .with_numbers("theta", abilities.clone())
                .with_numbers("information", information.clone())
                .with_numbers("se", information.iter().map(|information| information.sqrt().recip()))
        })
    }

    /// `item, theta, information`, for every item.
    pub fn item_information(&self) -> Table {
        let (abilities, Bank { labels, models, items }) = (self.abilities(), &self.bank);
        let information = items.iter().zip(&models.0).flat_map(|(item, &model)| item.information(model, &abilities));
        Table::default()
            .with_text("item", labels.iter().flat_map(|label| std::iter::repeat_n(&label.name, abilities.len())))
            .with_numbers("theta", abilities.repeat(items.len()))
            .with_numbers("information", information)
    }
}
