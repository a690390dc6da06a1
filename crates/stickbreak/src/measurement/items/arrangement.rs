//! The responses, rearranged once so that every later pass is short. All chains share it.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::sums::Sums;
use crate::data::{Answer, Dataset, Patterns, Responses};
use crate::options::ItemModel;

/// Lattice nodes per score point. The interpolation error falls as the fourth power of this.
const NODES_PER_POINT: usize = 24;

/// The items that a person answered, whatever the answers were.
#[derive(Clone, Copy)]
struct Booklet<'a>(&'a [Answer]);

impl Ord for Booklet<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.iter().map(|answer| answer.item).cmp(other.0.iter().map(|answer| answer.item))
    }
}

impl PartialOrd for Booklet<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Booklet<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Booklet<'_> {}

impl Hash for Booklet<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|answer| answer.item.hash(state));
    }
}

/// Gathers people who answered the same items.
pub fn booklets(responses: &Responses) -> Patterns {
    Patterns::by(responses.people().len(), |person| Booklet(responses.person(person)))
}

/// Consecutive patterns, and the rows at which their likelihood is worked out.
#[derive(Debug, Clone)]
pub(super) struct Segment {
    pub patterns: Range<usize>,
    /// One row per pattern, or fewer: an even lattice of scores between which the patterns are interpolated.
    pub rows: Range<usize>,
}

impl Segment {
    pub fn is_lattice(&self) -> bool {
        self.rows.len() < self.patterns.len()
    }
}

/// Who answered what, under one model.
#[derive(Debug, Clone)]
pub(crate) struct Arrangement {
    pub model: ItemModel,
    pub patterns: Patterns,
    /// For each item, the people in each category.
    pub counts: Vec<Vec<f64>>,
    /// Where each item's terms start, and after them their number.
    pub(super) first_term: Vec<usize>,
    /// The same for categories.
    pub(super) first_category: Vec<usize>,
    /// The terms of each form: a booklet where the score is sufficient, and otherwise a pattern of answers.
    pub(super) forms: Sums,
    pub(super) form_of_row: Vec<u32>,
    /// Each pattern's score where that does not depend on the items.
    pub(super) fixed_scores: Vec<f64>,
    /// Each pattern's categories where it does.
    pub(super) categories: Option<Sums>,
    /// For each row, whether it is a zero score and whether a perfect one.
    pub(super) ends: Vec<[bool; 2]>,
    pub(super) segments: Vec<Segment>,
}

fn starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

impl Arrangement {
    /// With `interpolate`, a booklet with very many patterns gets a lattice. Without it, each pattern is a row.
    pub fn new(responses: &Responses, model: ItemModel, interpolate: bool) -> Self {
        let total = |answers: &[Answer]| answers.iter().map(|answer| u32::from(answer.category)).sum::<u32>();
        let booklets = booklets(responses);
        let patterns = Patterns::by(booklets.of_unit.len(), |person| {
            let answers = responses.person(person);
            (booklets.of_unit[person], total(answers), if model.has_slopes() { answers } else { &[] })
        });
        let answers_of =
            |patterns: &Patterns| patterns.examples.iter().map(|&person| responses.person(person)).collect::<Vec<_>>();
        let answers = answers_of(&patterns);

        let counts: Vec<Vec<f64>> =
            responses.category_counts().iter().map(|item| item.iter().map(|&n| n as f64).collect()).collect();
        let first_term = starts(counts.iter().map(|item| model.terms(item.len() - 1)));
        let first_category = starts(counts.iter().map(Vec::len));
        let items = counts.len();
        let choices = first_category[items] as f64 / items as f64;
        let category =
            |answer: &Answer| Some((first_category[usize::from(answer.item)] + usize::from(answer.category)) as u32);
        let is_scored = model.has_sufficient_score();
        let forms = if is_scored {
            Sums::plan(&answers_of(&booklets), items, 2.0, 128.0, |answer| Some(answer.item.into()))
        } else {
            Sums::plan(&answers, items, choices, 128.0, category)
        };
        let categories =
            (is_scored && model.has_slopes()).then(|| Sums::plan(&answers, items, choices, 1024.0, category));
        let fixed_scores: Vec<f64> =
            answers.iter().map(|answers| if is_scored { total(answers).into() } else { 0.0 }).collect();

        let form_of_pattern =
            |pattern: usize| if is_scored { booklets.of_unit[patterns.examples[pattern]] } else { pattern as u32 };
        let best_total = |pattern: usize| {
            answers[pattern].iter().map(|answer| counts[usize::from(answer.item)].len() - 1).sum::<usize>()
        };
        let (mut segments, mut form_of_row, mut ends) = (Vec::<Segment>::new(), Vec::new(), Vec::new());
        // Zero and perfect scores keep rows of their own: the log likelihood bends too sharply there.
        let keys: Vec<_> = (0..patterns.len())
            .map(|pattern| {
                let total = total(answers[pattern]) as usize;
                (form_of_pattern(pattern), [total == 0, total == best_total(pattern)])
            })
            .collect();
        for run in keys.chunk_by(|a, b| a == b) {
            let (first_pattern, first_row) = segments.last().map_or((0, 0), |last| (last.patterns.end, last.rows.end));
            let nodes = NODES_PER_POINT * best_total(first_pattern).max(8);
            let rows = if interpolate && categories.is_some() && run.len() > 2 * nodes { nodes } else { run.len() };
            form_of_row.extend(std::iter::repeat_n(run[0].0, rows));
            ends.extend(std::iter::repeat_n(run[0].1, rows));
            let segment =
                Segment { patterns: first_pattern..first_pattern + run.len(), rows: first_row..first_row + rows };
            match segments.last_mut() {
                Some(last) if !last.is_lattice() && !segment.is_lattice() => {
                    (last.patterns.end, last.rows.end) = (segment.patterns.end, segment.rows.end);
                }
                _ => segments.push(segment),
            }
        }
        Self {
            model,
            patterns,
            counts,
            first_term,
            first_category,
            forms,
            form_of_row,
            fixed_scores,
            categories,
            ends,
            segments,
        }
    }

    /// One for each group of the data, whose responses these are.
    pub fn by_group(responses: &Responses, data: &Dataset, model: ItemModel, interpolate: bool) -> Vec<Self> {
        if data.structure.groups.is_none() {
            return vec![Self::new(responses, model, interpolate)];
        }
        data.group_members().iter().map(|people| Self::new(&responses.subset(people), model, interpolate)).collect()
    }

    /// The number of rows in a pass.
    pub fn rows(&self) -> usize {
        self.form_of_row.len()
    }
}
