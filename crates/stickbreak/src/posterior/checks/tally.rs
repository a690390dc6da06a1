//! Counts of total scores, and of each item's categories within score groups, for real or simulated people.

use rand::Rng;

use super::on_grid::OnGrid;
use crate::data::{Answer, Responses};
use crate::numerics::random::{self, Random};

/// Patterns of about equal size, by the share of the possible score.
pub(super) const GROUPS: usize = 8;
/// Shares of the possible score are told apart to one part in this many.
const STEPS: usize = 1000;

#[derive(Clone)]
pub(super) struct Tally {
    /// Where each item's categories start, and after them their number.
    starts: Vec<usize>,
    group_of_step: Vec<usize>,
    /// The people with each total score.
    pub scores: Vec<u32>,
    /// For each score group, the people in each category of each item.
    categories: Vec<u32>,
}

/// The step of a total among the shares of the best possible total.
fn step(total: usize, best: usize) -> usize {
    total * STEPS / best
}

impl Tally {
    pub fn observed(responses: &Responses) -> Self {
        let mut starts = vec![0];
        for item in responses.items() {
            starts.push(starts[starts.len() - 1] + item.codes.len());
        }
        let categories = vec![0; GROUPS * starts[starts.len() - 1]];
        let mut tally = Self { starts, group_of_step: Vec::new(), scores: Vec::new(), categories };
        let people = || responses.people().filter(|answers| !answers.is_empty());
        let totals = people().map(|answers| answers.iter().map(|answer| usize::from(answer.category)).sum());
        let totals: Vec<(usize, usize)> = totals.zip(people().map(|answers| tally.best_total(answers))).collect();

        let mut at_step = vec![0; STEPS + 1];
        totals.iter().for_each(|&(total, best)| at_step[step(total, best)] += 1);
        let middles = at_step.iter().scan(0, |passed, people| {
            *passed += people;
            Some(*passed - people / 2)
        });
        tally.group_of_step = middles.map(|middle| (GROUPS * middle / totals.len()).min(GROUPS - 1)).collect();
        tally.scores = vec![0; totals.iter().map(|(_, best)| best + 1).max().unwrap_or(0)];
        people().zip(totals).for_each(|(answers, (total, best))| tally.add(answers, total, best));
        tally
    }

    /// The same groups, with nobody in them.
    pub fn emptied(&self) -> Self {
        Self { scores: vec![0; self.scores.len()], categories: vec![0; self.categories.len()], ..self.clone() }
    }

    fn best_total(&self, answers: &[Answer]) -> usize {
        answers.iter().map(|answer| usize::from(answer.item)).map(|i| self.starts[i + 1] - self.starts[i] - 1).sum()
    }

    fn add(&mut self, answers: &[Answer], total: usize, best: usize) {
        self.scores[total] += 1;
        let group = &mut self.categories[self.group_of_step[step(total, best)] * self.starts[self.starts.len() - 1]..];
        for answer in answers {
            group[self.starts[usize::from(answer.item)] + usize::from(answer.category)] += 1;
        }
    }

    /// Adds new people from one draw: for each booklet, so many who answer its items.
    pub fn simulate<'a>(
        &mut self,
        draw: &OnGrid,
        booklets: impl Iterator<Item = (&'a [Answer], usize)>,
        random: &mut Random,
    ) {
        // One row per node, laid out like a group's categories, with each chance as a limit on a random integer.
        let width = self.starts[self.starts.len() - 1];
        let mut limits = vec![0; draw.masses.len() * width];
        for (item, start) in draw.at_least.iter().zip(&self.starts) {
            for (place, chances) in (start + 1..).zip(item) {
                let column = limits[place..].iter_mut().step_by(width);
                column.zip(chances).for_each(|(limit, chance)| *limit = (chance * f64::from(u32::MAX)) as u32);
            }
        }
        let mut cumulative = draw.masses.clone();
        (1..cumulative.len()).for_each(|node| cumulative[node] += cumulative[node - 1]);
        let is_binary = width == 2 * draw.at_least.len();

        let mut answers = Vec::new();
        for (booklet, people) in booklets.filter(|booklet| booklet.1 > 0) {
            let best = self.best_total(booklet);
            booklet.clone_into(&mut answers);
            for _ in 0..people {
                let level = random::uniform(random);
                let node = cumulative.partition_point(|&below| below < level).min(cumulative.len() - 1);
                let (limits, mut total) = (&limits[node * width..], 0);
                for answer in &mut answers {
                    let (item, luck) = (usize::from(answer.item), random.next_u32());
                    answer.category = if is_binary {
                        u8::from(luck < limits[2 * item + 1])
                    } else {
                        limits[self.starts[item] + 1..self.starts[item + 1]]
                            .iter()
                            .map(|&limit| u8::from(luck < limit))
                            .sum()
                    };
                    total += usize::from(answer.category);
                }
                self.add(&answers, total, best);
            }
        }
    }

    /// The people of one score group in each category of one item.
    pub fn categories(&self, item: usize, group: usize) -> &[u32] {
        &self.categories[group * self.starts[self.starts.len() - 1]..][self.starts[item]..self.starts[item + 1]]
    }

    /// For each item, the people in each category.
    pub fn category_counts(&self) -> Vec<Vec<u32>> {
        let all = |item, category: usize| (0..GROUPS).map(|group| self.categories(item, group)[category]).sum();
        let of_item = |item| (0..self.categories(item, 0).len()).map(|category| all(item, category)).collect();
        (0..self.starts.len() - 1).map(of_item).collect()
    }
}
