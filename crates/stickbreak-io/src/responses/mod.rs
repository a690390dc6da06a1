//! Answers to a test, in any layout.
//!
//! A layout finds the candidate items and tallies their cells. Each distinct cell gets a meaning, each item its
//! codes, and whatever fits no code becomes a complaint. Only then does the layout turn rows into answers.

mod cautions;
mod complaints;
mod key;
mod known;
mod long;
pub(crate) mod models;
mod people;
mod scale;
mod scoring;
mod wide;
mod zeros;

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::{Answer, Dataset, ItemLabel, Observations, Responses},
    flag::{self, CATEGORIES, KEY},
    limits,
    message::Flag,
    options::{Anchor, ItemModel},
    require,
};

use crate::{Account, Cell, Cells, CommonColumns, Reading, Result, Sheet, sheet};
pub use key::Key;
pub use known::{read_described_for_scoring, read_for_bank, read_for_scoring};
pub use models::ModelPlan;
pub use people::Repeats;
use scoring::Meaning;
pub use scoring::Scoring;

/// Where the answers are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct ResponseColumns {
    /// The items to use: names, patterns with * and ?, or positions such as @5-9 (default: every column but the identifier)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true))]
    pub items: Vec<String>,
    /// Columns or items to leave out: names, patterns with * and ?, or positions
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true))]
    pub exclude: Vec<String>,
    /// Codes to score as wrong, or as the lowest category
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true))]
    pub wrong: Vec<String>,
    /// The column that says how many people gave each row's answers (default: freq, frequency, count or n)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub frequency: Option<String>,
    /// With one row per answer, the column that names the item (default: item or question)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub item_column: Option<String>,
    /// With one row per answer, the column of answers (default: resp, response, score or answer)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub response_column: Option<String>,
    /// Which to keep of a person's repeated rows, or of repeated answers to an item (default: stop)
    #[cfg_attr(feature = "clap", arg(long, value_name = "WHICH"))]
    pub repeats: Option<Repeats>,
}

/// How the items of a new fit get their categories.
#[derive(Debug, Clone, Copy, Default)]
pub struct NewTest<'a> {
    /// The model, which decides whether items may have more than two categories.
    pub model: ItemModel,
    /// A model for each item, in place of that one.
    pub plan: Option<&'a ModelPlan>,
    /// The right answers, if the sheet holds raw ones.
    pub key: Option<&'a Key>,
    /// Every item's codes or labels from lowest to highest. If there are none, they are found from the data.
    pub categories: &'a [String],
    /// Names or patterns of the items whose codes run the other way.
    pub reverse: &'a [String],
    /// Anchored items, which have as many categories as their thresholds say.
    pub anchors: &'a [Anchor],
    /// The codes of anchored items. They hold unless `categories` or `key` says otherwise.
    pub labels: &'a [ItemLabel],
}

/// A column that describes people, such as a covariate: the flag that asked for it, and its name or a pattern.
pub type Described = (Flag, String);

/// One distinct cell of an item.
struct Tally<'a> {
    cell: Cell<'a>,
    /// Its position among the levels of the item's column.
    level: usize,
    count: usize,
    first_row: usize,
    meaning: Meaning,
}

/// A column, or in a long sheet a name, that may be an item.
struct Candidate<'a> {
    name: String,
    /// The sheet's column that holds its answers.
    column: usize,
    /// Its number in the layout's own terms.
    origin: usize,
    tallies: Vec<Tally<'a>>,
    /// Its codes from lowest category to highest.
    codes: Vec<i64>,
    /// Why it cannot be an item, if that is known without looking at its cells.
    objection: Option<&'static str>,
}

impl Candidate<'_> {
    fn category(&self, meaning: Meaning) -> Option<u8> {
        match meaning {
            Meaning::Wrong => Some(0),
            Meaning::Code(code) => self.codes.iter().position(|&own| own == code).map(|category| category as u8),
            Meaning::Missing | Meaning::Other => None,
        }
    }

    /// The answer that each level of its column stands for, when this is the item at `position`.
    fn answers(&self, position: usize) -> Vec<Option<Answer>> {
        let mut answers = vec![None; self.tallies.iter().map(|tally| tally.level + 1).max().unwrap_or(0)];
        for tally in &self.tallies {
            answers[tally.level] =
                self.category(tally.meaning).map(|category| Answer { item: position as u16, category });
        }
        answers
    }

    /// The cells that are not missing.
    fn answered(&self) -> usize {
        self.tallies.iter().filter(|tally| tally.meaning != Meaning::Missing).map(|tally| tally.count).sum()
    }
}

/// Each person's identifier and answers, as [`Responses::new`] takes them.
struct People {
    ids: Option<Vec<String>>,
    ends: Vec<usize>,
    answers: Vec<Answer>,
}

enum Layout {
    Wide(wide::Wide),
    Long(long::Long),
}

/// A sheet whose candidate items have been found.
struct Survey<'a> {
    sheet: &'a Sheet,
    options: &'a ResponseColumns,
    layout: Layout,
    /// The columns that describe people.
    described: Vec<usize>,
    candidates: Vec<Candidate<'a>>,
    account: Account,
}

impl<'a> Survey<'a> {
    fn new(
        sheet: &'a Sheet,
        common: &CommonColumns,
        options: &'a ResponseColumns,
        described: &[Described],
    ) -> Result<Self> {
        let mut is_described = vec![false; sheet.columns().len()];
        for (flag, name) in described {
            let picked = sheet.select(std::slice::from_ref(name), *flag)?;
            is_described.iter_mut().zip(picked).for_each(|(is, picked)| *is |= picked);
        }
        let described: Vec<usize> = sheet.columns().filter(|&column| is_described[column]).collect();
        let mut account = Account { facts: sheet.facts.clone(), id: common.id.clone(), ..Account::default() };
        account.scoring =
            Scoring { missing: common.missing.clone(), wrong: options.wrong.clone(), ..Scoring::default() };
        let (layout, candidates) = match long::Long::find(sheet, common, options)? {
            Some(long) => {
                long.candidates(sheet, options, &described, &mut account).map(|found| (Layout::Long(long), found))?
            }
            None => wide::Wide::find(sheet, common, options, &described, &mut account)
                .map(|(wide, found)| (Layout::Wide(wide), found))?,
        };
        require!(!candidates.is_empty(), "no items are left among {}", sheet.listing());
        require!(
            candidates.len() <= limits::ITEMS,
            "there are {} items; the limit is {}",
            candidates.len(),
            limits::ITEMS
        );
        Ok(Self { sheet, options, layout, described, candidates, account })
    }

    fn names(&self) -> Vec<&str> {
        self.candidates.iter().map(|candidate| candidate.name.as_str()).collect()
    }

    /// Which candidates the names, patterns and positions pick.
    fn select(&self, patterns: &[String], flag: Flag) -> Result<Vec<bool>> {
        let is_position = |pattern: &String| matches!(self.layout, Layout::Wide(_)) && self.sheet.is_position(pattern);
        let (positions, names): (Vec<String>, Vec<String>) = patterns.iter().cloned().partition(is_position);
        let (columns, named) = (self.sheet.select(&positions, flag)?, sheet::select(&self.names(), &names, flag)?);
        Ok(self.candidates.iter().zip(named).map(|(item, is_named)| is_named || columns[item.column]).collect())
    }

    /// The described columns, with a row for each person.
    fn descriptions(&self) -> Result<Sheet> {
        if self.described.is_empty() {
            return Ok(Sheet::default());
        }
        let (rows, columns): (Vec<usize>, Vec<Cells>) = match &self.layout {
            Layout::Wide(wide) => {
                let rows: Vec<usize> = wide.rows(self.sheet)?.collect();
                let columns = self.described.iter().map(|&column| self.sheet.cells(column).subset(&rows)).collect();
                (rows, columns)
            }
            Layout::Long(long) => long.descriptions(self.sheet, &self.described)?,
        };
        Ok(self.sheet.extract(&rows, self.described.iter().copied().zip(columns)))
    }

    /// `positions` gives each candidate's place among the `items`.
    fn into_reading(mut self, items: Vec<ItemLabel>, positions: &[usize]) -> Result<(Reading, Sheet)> {
        let descriptions = self.descriptions()?;
        let mut placed: Vec<(usize, &Candidate)> = positions.iter().copied().zip(&self.candidates).collect();
        placed.sort_unstable_by_key(|&(position, _)| position);
        let people = match self.layout {
            Layout::Wide(wide) => wide.people(self.sheet, &placed)?,
            Layout::Long(long) => long.people(self.sheet, &placed)?,
        };
        let unused = std::mem::take(&mut self.account.unused);
        self.account.leave_out(unused.iter().map(String::as_str));
        let observations = Observations::Responses(Responses::new(items, people.ends, people.answers)?);
        Ok((Reading { data: Dataset { ids: people.ids, ..observations.into() }, account: self.account }, descriptions))
    }
}

/// Reads the answers for a new fit.
pub fn read(sheet: &Sheet, common: &CommonColumns, options: &ResponseColumns, test: NewTest) -> Result<Reading> {
    read_described(sheet, common, options, test, &[]).map(|(reading, _)| reading)
}

/// Like [`read`], and also gives the `described` columns, which are not items, with a row for each person.
pub fn read_described(
    sheet: &Sheet,
    common: &CommonColumns,
    options: &ResponseColumns,
    test: NewTest,
    described: &[Described],
) -> Result<(Reading, Sheet)> {
    let codes = [test.categories, &test.key.map_or_else(Vec::new, Key::answers)].concat();
    let sheet = people::rows(sheet, common, options, &codes)?;
    let mut survey = Survey::new(&sheet, common, options, described)?;
    require!(test.key.is_none() || test.categories.is_empty(), "give {KEY} or {CATEGORIES}, but not both");
    survey.account.scoring.categories = match (test.categories, test.key) {
        ([], None) => scale::declared(&survey)?,
        (given, _) => given.to_vec(),
    };
    // A column with no model is refused once it is known to be an item.
    let plan = test.plan.cloned().unwrap_or_else(|| test.model.into());
    let models: Vec<_> =
        plan.matching(&survey.names())?.into_iter().map(|model| model.unwrap_or(ItemModel::Gpcm)).collect();
    let widest = models.iter().copied().find(|model| model.is_ordinal()).unwrap_or(models[0]);
    let is_binary: Vec<bool> = models.iter().map(|model| !model.is_ordinal()).collect();
    let is_mixed = widest.is_ordinal() && is_binary.contains(&true);
    let declared = survey.account.scoring.declared_codes(widest)?;
    if let Some(key) = test.key {
        complaints::check_columns(&survey)?;
        let keyed = survey.names().into_iter().zip(&is_binary).filter(|&(_, &is_binary)| is_binary || !is_mixed);
        survey.account.scoring.key =
            key.for_items(&keyed.map(|(name, _)| name).collect::<Vec<_>>(), &survey.account.unused)?;
    }
    survey.account.scoring.interpret(&mut survey.candidates);
    let is_inferred = declared.is_none() && (test.key.is_none() || is_mixed) && widest.is_ordinal();
    if is_inferred {
        scale::infer(&mut survey.candidates, test.anchors);
        scale::share(
            survey
                .candidates
                .iter_mut()
                .zip(&models)
                .filter(|(_, model)| **model == ItemModel::Rsm)
                .map(|(item, _)| item),
        );
        for candidate in &mut survey.candidates {
            if let Some(label) = test.labels.iter().find(|label| label.name == candidate.name) {
                candidate.codes.clone_from(&label.codes);
            }
        }
    } else {
        let codes = declared.unwrap_or(vec![0, 1]);
        survey.candidates.iter_mut().for_each(|candidate| candidate.codes.clone_from(&codes));
    }
    if is_mixed {
        scale::keep_binary(&mut survey, &is_binary)?;
    }
    complaints::check_new(&mut survey, widest)?;
    plan.assign(&survey.names())?;
    if is_inferred {
        survey.account.cautions.extend(scale::doubts(&survey.candidates));
    }

    let reversed = survey.select(test.reverse, flag::REVERSE)?;
    for (candidate, _) in survey.candidates.iter_mut().zip(reversed).filter(|&(_, is_reversed)| is_reversed) {
        // An anchored item may have come reversed already.
        if !is_inferred || candidate.codes.is_sorted() {
            candidate.codes.reverse();
        }
    }
    let label = |candidate: &Candidate| ItemLabel { name: candidate.name.clone(), codes: candidate.codes.clone() };
    let items: Vec<ItemLabel> = survey.candidates.iter().map(label).collect();
    survey.account.facts.extend(survey.account.scoring.describe(&items, test.reverse));
    let positions: Vec<usize> = (0..items.len()).collect();
    let first_zero = complaints::first_zero(&survey).filter(|_| is_inferred && test.anchors.is_empty());
    let (mut reading, descriptions) = survey.into_reading(items, &positions)?;
    if let (Observations::Responses(responses), account) = (&reading.data.observations, &mut reading.account) {
        let counts = responses.category_counts();
        if let Some(first_zero) = first_zero {
            account.cautions.extend(zeros::check(responses, &counts, &account.scoring, &first_zero)?);
        }
        account.cautions.extend(cautions::about(responses, &counts, &account.scoring, test.anchors, &models));
    }
    Ok((reading, descriptions))
}
