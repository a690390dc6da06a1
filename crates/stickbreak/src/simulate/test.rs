//! Tests that are aimed at a reliability, and answers to them.

use serde::{Deserialize, Serialize};

use super::{Design, INSTRUMENT, Instrument, NOISE, Simulation, assessment};
use crate::data::{Answer, Dataset, ItemLabel, Observations, Responses};
use crate::measurement::Item;
use crate::numerics::random::{self, stream};
use crate::numerics::solve::Search;
use crate::options::ItemModel;
use crate::table::Table;
use crate::words::figure;
use crate::{
    Result,
    flag::{CATEGORIES, ITEMS, RELIABILITY},
    limits, require,
};

/// The least and the greatest common factor on the slopes.
const FACTORS: [f64; 2] = [0.05, 8.0];
/// The shortest and the longest test that a reliability leads to.
const LENGTHS: [usize; 2] = [3, 1_000];

/// How test information I and population variance s2 make a reliability.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ReliabilityBy {
    /// From the mean error variance: s2 / (s2 + E(1 / I))
    #[default]
    Error,
    /// From the mean information: s2 E(I) / (s2 E(I) + 1)
    Information,
}

/// A test whose difficulties sum to zero, and whose slopes have the geometric mean `factor`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Test {
    /// The item model.
    pub model: ItemModel,
    /// The common factor on the slopes.
    pub factor: f64,
    /// The reliability from the mean error variance.
    pub reliability_by_error: f64,
    /// The reliability from the mean information.
    pub reliability_by_information: f64,
    /// The items, with the factor in their slopes.
    pub items: Vec<Item>,
}

pub(super) fn check(design: &Design) -> Result<()> {
    let model = design.model.unwrap_or_default();
    require!(
        design.items.is_none_or(|items| (1..=limits::ITEMS).contains(&items)),
        "{ITEMS} must lie from 1 to {}",
        limits::ITEMS
    );
    require!(
        design.categories.is_none_or(|count| count == 2) || model.is_ordinal(),
        "{CATEGORIES} is for pcm, gpcm and grm"
    );
    require!(
        design.categories.is_none_or(|count| (2..=limits::CATEGORIES).contains(&count)),
        "{CATEGORIES} must lie from 2 to {}",
        limits::CATEGORIES
    );
    require!(
        design.reliability.is_none_or(|target| target > 0.0 && target < 1.0),
        "{RELIABILITY} must lie strictly between 0 and 1"
    );
    check_size(design.units(), design.items.unwrap_or(1))
}

fn check_size(units: usize, items: usize) -> Result<()> {
    let limit = limits::SIMULATED_ANSWERS;
    require!(units * items <= limit, "{units} people and {items} items make too many answers; the limit is {limit}");
    Ok(())
}

/// Builds tests for one design and seed.
struct Workshop<'a> {
    design: &'a Design,
    model: ItemModel,
    seed: u64,
    abilities: Vec<f64>,
    masses: Vec<f64>,
}

impl Workshop<'_> {
    fn items(&self, length: usize, factor: f64) -> Vec<Item> {
        let random = &mut stream(self.seed, &[INSTRUMENT]);
        let mut draw = || {
            let (lucky, unlucky) = (random::gamma(random, 4.0), random::gamma(random, 16.0));
            [random::normal(random), 0.3 * random::normal(random), lucky / (lucky + unlucky)]
        };
        let drawn: Vec<[f64; 3]> = (0..length).map(|_| draw()).collect();
        let [centre, ln_centre] = [0, 1].map(|part| drawn.iter().map(|item| item[part]).sum::<f64>() / length as f64);
        let steps = if self.model.is_ordinal() { self.design.categories.unwrap_or(4) - 1 } else { 1 };
        let offset = |step: usize| 3.0 * ((step as f64 + 0.5) / steps as f64 - 0.5);
        let item = |[difficulty, ln_slope, guessing]: [f64; 3]| Item {
            discrimination: factor * if self.model.has_slopes() { (ln_slope - ln_centre).exp() } else { 1.0 },
            guessing: if self.model.has_guessing() { guessing } else { 0.0 },
            thresholds: (0..steps).map(|step| difficulty - centre + offset(step)).collect(),
        };
        drawn.into_iter().map(item).collect()
    }

    fn test(&self, length: usize, factor: f64) -> Test {
        let (items, mut information) = (self.items(length, factor), vec![0.0; self.abilities.len()]);
        for item in &items {
            information
                .iter_mut()
                .zip(item.information(self.model, &self.abilities))
                .for_each(|(sum, part)| *sum += part);
        }
        let mean =
            |f: fn(f64) -> f64| information.iter().zip(&self.masses).map(|(&at, mass)| mass * f(at)).sum::<f64>();
        let reliability = |error: f64| 1.0 / (1.0 + error / self.design.shape.moments().1);
        let (reliability_by_error, reliability_by_information) =
            (reliability(mean(f64::recip)), reliability(mean(|at| at).recip()));
        Test { model: self.model, factor, reliability_by_error, reliability_by_information, items }
    }

    fn reliability(&self, length: usize, ln_factor: f64) -> f64 {
        self.test(length, ln_factor.exp()).reliability(self.design.reliability_by.unwrap_or_default())
    }

    /// The least factor that reaches the target, or else the range that this length can reach.
    ///
    /// Steep items leave gaps in the information, so the reliability by error rises and then falls with the factor.
    fn factor_for(&self, length: usize, target: f64) -> Result<f64, [f64; 2]> {
        let [least, most] = FACTORS.map(f64::ln);
        let at = |ln_factor: f64| self.reliability(length, ln_factor);
        let search = |start, end, tolerance| Search { start, step: 0.1, within: least..=end, tolerance };
        let peak = || search(0.0, most, 1e-3).minimum(|x| -at(x)).0;
        let enough = if at(0.3) >= target { 0.3 } else { peak() };
        search(0.0, enough, 1e-7).root(|x| at(x) - target).map(f64::exp).map_err(|_| [at(least), at(peak())])
    }

    fn aimed(&self, target: f64) -> Result<Test> {
        // The odds of either reliability grow in proportion to the length.
        const TRIAL_LENGTH: usize = 40;
        let odds = |reliability: f64| reliability / (1.0 - reliability);
        let natural =
            || (TRIAL_LENGTH as f64 * odds(target) / odds(self.reliability(TRIAL_LENGTH, 0.0))).round() as usize;
        let mut length = self.design.items.unwrap_or_else(|| natural().clamp(LENGTHS[0], LENGTHS[1]));
        loop {
            let [least, most] = match self.factor_for(length, target) {
                Ok(factor) => return Ok(self.test(length, factor)),
                Err(range) => range,
            };
            require!(
                self.design.items.is_none() && most < target && length < LENGTHS[1],
                "a reliability of {target} is out of reach: with {length} items, the reachable range is {} to {}. Change \
                 {RELIABILITY} or {ITEMS}",
                figure(least),
                figure(most)
            );
            length = (length + length.div_ceil(4)).min(LENGTHS[1]);
        }
    }
}

impl Test {
    /// The reliability by one definition.
    pub fn reliability(&self, by: ReliabilityBy) -> f64 {
        match by {
            ReliabilityBy::Error => self.reliability_by_error,
            ReliabilityBy::Information => self.reliability_by_information,
        }
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let digits = self.items.len().to_string().len();
        (1..=self.items.len()).map(move |item| format!("item{item:0digits$}"))
    }

    /// One row per item, with its true parameters.
    pub fn items_table(&self) -> Table {
        let mut table = Table::default().with_text("item", self.names());
        for step in 0..self.items[0].thresholds.len() {
            let name = if self.model.is_ordinal() { format!("threshold_{}", step + 1) } else { "difficulty".into() };
            table = table.with_numbers(name, self.items.iter().map(|item| item.thresholds[step]));
        }
        table = table.with_numbers("discrimination", self.items.iter().map(|item| item.discrimination));
        if self.model.has_guessing() {
            table.with_numbers("guessing", self.items.iter().map(|item| item.guessing))
        } else {
            table
        }
    }

    /// The second half of the people meet the `later` items.
    fn answers(&self, abilities: &[f64], later: &[Item], seed: u64) -> Result<Responses> {
        const BLOCK: usize = 1_024;
        let (length, random) = (self.items.len(), &mut stream(seed, &[NOISE]));
        let mut answers = vec![Answer { item: 0, category: 0 }; abilities.len() * length];
        let split = if later == self.items { 0 } else { abilities.len() / 2 };
        let (first, second) = answers.split_at_mut(split * length);
        let halves = [(&self.items[..], &abilities[..split], first), (later, &abilities[split..], second)];
        let blocks = halves.into_iter().flat_map(|(items, abilities, answers)| {
            abilities.chunks(BLOCK).zip(answers.chunks_mut(BLOCK * length)).zip(std::iter::repeat(items))
        });
        for ((abilities, answers), items) in blocks {
            for (position, item) in items.iter().enumerate() {
                let chances = item.probabilities(self.model, abilities);
                for (person, row) in answers.chunks_mut(length).enumerate() {
                    let mut left = random::uniform(random);
                    let passed = chances[..chances.len() - 1].iter().take_while(|chance| {
                        left -= chance[person];
                        left >= 0.0
                    });
                    row[position] = Answer { item: position as u16, category: passed.count() as u8 };
                }
            }
        }
        let label = |name| ItemLabel { name, codes: (0..=self.items[0].thresholds.len() as i64).collect() };
        Responses::new(
            self.names().map(label).collect(),
            (1..=abilities.len()).map(|row| row * length).collect(),
            answers,
        )
    }
}

pub(super) fn simulate(design: &Design, mut truth: Vec<f64>, seed: u64) -> Result<Simulation> {
    let (abilities, masses) = design.shape.central_cells();
    let workshop = Workshop { design, model: design.model.unwrap_or_default(), seed, abilities, masses };
    let test = match design.reliability {
        Some(target) => workshop.aimed(target)?,
        None => workshop.test(design.items.unwrap_or(25), 1.0),
    };
    check_size(truth.len(), test.items.len())?;
    let structure = assessment::structure(design, &mut truth, &mut stream(seed, &[NOISE, 1]));
    let later = assessment::biased(&test.items, design.shift.unwrap_or(0.0));
    let data = Dataset { structure, ..Observations::Responses(test.answers(&truth, &later, seed)?).into() };
    Ok(Simulation { data, truth, instrument: Instrument::Test(test) })
}
