//! The responses, rearranged once so that every later pass is short. All chains share it.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::sums::Sums;
use crate::data::{Answer, Responses};
use crate::measurement::Groups;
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

impl Groups {
    /// Groups people who answered the same items.
    pub fn booklets(responses: &Responses) -> Self {
        Self::by(responses.people().len(), |person| Booklet(responses.person(person)))
    }
}

/// Consecutive groups, and the rows at which their likelihood is worked out.
#[derive(Debug, Clone)]
pub(super) struct Segment {
    pub groups: Range<usize>,
    /// One row per group, or fewer: an even lattice of scores between which the groups are interpolated.
    pub rows: Range<usize>,
}

impl Segment {
    pub fn is_lattice(&self) -> bool {
        self.rows.len() < self.groups.len()
    }
}

/// Who answered what, under one model.
#[derive(Debug, Clone)]
pub(crate) struct Design {
    pub model: ItemModel,
    pub groups: Groups,
    /// For each item, the people in each category.
    pub counts: Vec<Vec<f64>>,
    /// Where each item's terms start, and after them their number.
    pub(super) first_term: Vec<usize>,
    /// The same for categories.
    pub(super) first_category: Vec<usize>,
    /// The terms of each form: a booklet where the score is sufficient, and otherwise a pattern of answers.
    pub(super) forms: Sums,
    pub(super) form_of_row: Vec<u32>,
    /// Each group's score where that does not depend on the items.
    pub(super) fixed_scores: Vec<f64>,
    /// Each group's categories where it does.
    pub(super) patterns: Option<Sums>,
    pub(super) segments: Vec<Segment>,
}

fn starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

impl Design {
    /// With `interpolate`, a booklet with very many patterns gets a lattice. Without it, each group is a row.
    pub fn new(responses: &Responses, model: ItemModel, interpolate: bool) -> Self {
        let total = |answers: &[Answer]| answers.iter().map(|answer| u32::from(answer.category)).sum::<u32>();
        let booklets = Groups::booklets(responses);
        let groups = Groups::by(booklets.of_unit.len(), |person| {
            let answers = responses.person(person);
            (booklets.of_unit[person], total(answers), if model.has_slopes() { answers } else { &[] })
        });
        let answers_of =
            |groups: &Groups| groups.examples.iter().map(|&person| responses.person(person)).collect::<Vec<_>>();
        let answers = answers_of(&groups);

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
        let patterns =
            (is_scored && model.has_slopes()).then(|| Sums::plan(&answers, items, choices, 1024.0, category));
        let fixed_scores: Vec<f64> =
            answers.iter().map(|answers| if is_scored { total(answers).into() } else { 0.0 }).collect();

        let form_of_group =
            |group: usize| if is_scored { booklets.of_unit[groups.examples[group]] } else { group as u32 };
        let best_total = |group: usize| {
            answers[group].iter().map(|answer| counts[usize::from(answer.item)].len() - 1).sum::<usize>()
        };
        let (mut segments, mut form_of_row) = (Vec::<Segment>::new(), Vec::new());
        // Zero and perfect scores keep rows of their own: the log likelihood bends too sharply there.
        let keys: Vec<_> = (0..groups.len())
            .map(|group| {
                (form_of_group(group), fixed_scores[group] == 0.0, fixed_scores[group] == best_total(group) as f64)
            })
            .collect();
        for run in keys.chunk_by(|a, b| a == b) {
            let (first_group, first_row) = segments.last().map_or((0, 0), |last| (last.groups.end, last.rows.end));
            let nodes = NODES_PER_POINT * best_total(first_group).max(8);
            let rows = if interpolate && patterns.is_some() && run.len() > 2 * nodes { nodes } else { run.len() };
            form_of_row.extend(std::iter::repeat_n(run[0].0, rows));
            let segment = Segment { groups: first_group..first_group + run.len(), rows: first_row..first_row + rows };
            match segments.last_mut() {
                Some(last) if !last.is_lattice() && !segment.is_lattice() => {
                    (last.groups.end, last.rows.end) = (segment.groups.end, segment.rows.end);
                }
                _ => segments.push(segment),
            }
        }
        Self { model, groups, counts, first_term, first_category, forms, form_of_row, fixed_scores, patterns, segments }
    }

    /// The number of rows in a pass.
    pub fn rows(&self) -> usize {
        self.form_of_row.len()
    }
}
