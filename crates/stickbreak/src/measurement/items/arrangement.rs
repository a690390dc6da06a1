//! The responses, rearranged once so that every later pass is short. All chains share it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::sums::Sums;
use crate::data::{Answer, Dataset, Patterns, Responses};
use crate::model::Model;
use crate::numerics::slices::sort_key;
use crate::options::ItemModels;

/// Lattice nodes per score point. The interpolation error falls as the fourth power of this.
const NODES_PER_POINT: usize = 24;

/// The items that a person answered, with the categories of only those that are marked.
#[derive(Clone, Copy)]
struct Form<'a>(&'a [Answer], &'a [bool]);

impl Form<'_> {
    fn keys(&self) -> impl Iterator<Item = u32> {
        let key = |answer: &Answer| {
            (u32::from(answer.item) << 8) | (u32::from(answer.category) * u32::from(self.1[usize::from(answer.item)]))
        };
        self.0.iter().map(key)
    }
}

impl Ord for Form<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.keys().cmp(other.keys())
    }
}

impl PartialOrd for Form<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Form<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Form<'_> {}

impl Hash for Form<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.keys().for_each(|key| key.hash(state));
    }
}

/// Gathers people who answered the same items.
pub fn booklets(responses: &Responses) -> Patterns {
    let unmarked = vec![false; responses.items().len()];
    Patterns::by(responses.people().len(), |person| Form(responses.person(person), &unmarked))
}

/// Some people's answers and covariates.
#[derive(Debug, Clone)]
pub(crate) struct People<'a> {
    pub responses: Cow<'a, Responses>,
    /// Their centred covariates, one person after another.
    pub design: Vec<f64>,
}

impl<'a> People<'a> {
    /// Each group of the data, whose responses these are.
    pub fn by_group(responses: Cow<'a, Responses>, data: &Dataset, model: &Model) -> Vec<Self> {
        let centred = |person| {
            data.covariates_of(person).iter().zip(&model.coefficients).map(|(value, prior)| value - prior.centre)
        };
        let all = Self { responses, design: (0..data.units()).flat_map(centred).collect() };
        if data.structure.groups.is_none() {
            vec![all]
        } else {
            data.group_members().iter().map(|people| all.subset(people)).collect()
        }
    }

    fn covariates(&self, person: usize) -> &[f64] {
        let width = self.design.len() / self.responses.people().len();
        &self.design[person * width..][..width]
    }

    pub fn subset(&self, people: &[usize]) -> Self {
        let design = people.iter().flat_map(|&person| self.covariates(person)).copied().collect();
        Self { responses: Cow::Owned(self.responses.subset(people)), design }
    }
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

/// Who answered what, under given models.
#[derive(Debug, Clone)]
pub(crate) struct Arrangement {
    pub model: ItemModels,
    /// The centred covariates of each row, if there are any.
    pub(super) design: Vec<f64>,
    pub patterns: Patterns,
    /// For each item, the people in each category.
    pub counts: Vec<Vec<f64>>,
    /// Where each item's terms start, and after them their number.
    pub(super) first_term: Vec<usize>,
    /// The same for categories.
    pub(super) first_category: Vec<usize>,
    /// The terms of each form: a booklet, with the answers to those items whose score is not sufficient.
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
    pub fn new(people: &People, model: &ItemModels, interpolate: bool) -> Self {
        let (responses, has_covariates) = (&*people.responses, !people.design.is_empty());
        let total = |answers: &[Answer]| answers.iter().map(|answer| u32::from(answer.category)).sum::<u32>();
        let has_own_terms: Vec<bool> = model.0.iter().map(|model| !model.has_sufficient_score()).collect();
        let is_scored = has_own_terms.contains(&false);
        let unmarked = vec![false; has_own_terms.len()];
        // Patterns take their random streams by position, so a saved run keeps its intervals and ranks only while
        // they stand by booklet, then by total, then by answers.
        let booklets = Patterns::by(responses.people().len(), |person| {
            let answers = responses.person(person);
            ((!is_scored).then(|| (Form(answers, &unmarked), total(answers))), Form(answers, &has_own_terms))
        });
        let keys: Vec<u64> = people.design.iter().copied().map(sort_key).collect();
        let width = keys.len() / booklets.of_unit.len();
        let patterns = Patterns::by(booklets.of_unit.len(), |person| {
            let answers = responses.person(person);
            let answers_that_count = if is_scored && model.has_slopes() { answers } else { &[] };
            (booklets.of_unit[person], total(answers), answers_that_count, &keys[person * width..][..width])
        });
        let answers_of =
            |patterns: &Patterns| patterns.examples.iter().map(|&person| responses.person(person)).collect::<Vec<_>>();
        let answers = answers_of(&patterns);

        let counts: Vec<Vec<f64>> =
            responses.category_counts().iter().map(|item| item.iter().map(|&n| n as f64).collect()).collect();
        let first_term = starts(counts.iter().zip(&model.0).map(|(item, model)| model.terms(item.len() - 1)));
        let first_category = starts(counts.iter().map(Vec::len));
        let items = counts.len();
        let choices = first_category[items] as f64 / items as f64;
        let category =
            |answer: &Answer| Some((first_category[usize::from(answer.item)] + usize::from(answer.category)) as u32);
        let term = |answer: &Answer| {
            let item = usize::from(answer.item);
            Some((first_term[item] + usize::from(answer.category) * usize::from(has_own_terms[item])) as u32)
        };
        let forms =
            Sums::plan(&answers_of(&booklets), items, (first_term[items] as f64 / items as f64).max(2.0), 128.0, term);
        let categories =
            (is_scored && model.has_slopes()).then(|| Sums::plan(&answers, items, choices, 1024.0, category));
        let fixed_scores: Vec<f64> =
            answers.iter().map(|answers| if is_scored { total(answers).into() } else { 0.0 }).collect();

        let form_of_pattern = |pattern: usize| booklets.of_unit[patterns.examples[pattern]];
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
            let rows = if interpolate && !has_covariates && categories.is_some() && run.len() > 2 * nodes {
                nodes
            } else {
                run.len()
            };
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
            model: model.clone(),
            design: patterns.examples.iter().flat_map(|&person| people.covariates(person)).copied().collect(),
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

    /// The largest size of each centred covariate, or 1 if it is zero throughout.
    pub(super) fn covariate_sizes(&self) -> Vec<f64> {
        let terms = self.design.len() / self.rows();
        let largest =
            |term: usize| self.design[term..].iter().step_by(terms).fold(0.0, |most, value| value.abs().max(most));
        (0..terms).map(largest).map(|size| if size > 0.0 { size } else { 1.0 }).collect()
    }

    /// About what a pass costs, in rows.
    pub fn cost(&self) -> usize {
        self.rows() + self.patterns.len() / 12
    }

    /// The number of rows in a pass.
    pub fn rows(&self) -> usize {
        self.form_of_row.len()
    }
}
