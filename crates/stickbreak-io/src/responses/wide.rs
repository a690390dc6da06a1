//! One row per person, or per pattern of answers with its frequency, and one column per item.

use hashbrown::{HashMap, HashSet};
use stickbreak::{
    flag::{self, EXCLUDE, ID, ITEMS},
    limits, require,
};

use super::{Candidate, People, ResponseColumns, Tally, people, scoring::Meaning};
use crate::{
    Account, Cell, Cells, CommonColumns, Result, Sheet, identity,
    number::{self, Numbers},
    refuse,
    sheet::{ROWS, plain},
};

/// Names of columns that describe people. Their codes can pass for answers, so they are items only under `--items`.
const BACKGROUND: [&str; 27] = [
    "female",
    "male",
    "sex",
    "gender",
    "age",
    "grade",
    "group",
    "treat",
    "treatment",
    "condition",
    "wave",
    "booklet",
    "idbook",
    "form",
    "weight",
    "total",
    "totalscore",
    "score",
    "rawscore",
    "sumscore",
    "sum",
    "schoolid",
    "classid",
    "cluster",
    "status",
    "finished",
    "attempt",
];

pub(super) struct Wide {
    id: Option<usize>,
    /// How many people each row stands for.
    frequencies: Option<Vec<usize>>,
}

/// The columns that may have a role. One that is excluded, or named as an item, is not recognised as anything else.
fn free(sheet: &Sheet, options: &ResponseColumns) -> Result<Vec<bool>> {
    let excluded = sheet.select(&options.exclude, EXCLUDE)?;
    let is_item = |column| options.items.iter().any(|item| item == sheet.name(column));
    Ok(sheet.columns().map(|column| !excluded[column] && !is_item(column)).collect())
}

/// The column of identifiers, apart from row names.
pub(super) fn identifier(sheet: &Sheet, common: &CommonColumns, options: &ResponseColumns) -> Result<Option<usize>> {
    if let Some(name) = &common.id {
        return sheet.named(name, ID).map(Some);
    }
    let is_free = free(sheet, options)?;
    let is_personal = |column| people::is_personal(sheet.cells(column));
    let mut found = people::identifiers(sheet);
    found.retain(|&column| is_free[column] && (identity::is_person(sheet.name(column)) || is_personal(column)));
    // A serial number for each row must not hide that the people repeat.
    let hides_repeats = |&&column: &&usize| {
        let name = sheet.name(column);
        identity::is_person(name)
            && plain(name).ends_with("id")
            && is_personal(column)
            && !people::repeated(sheet.cells(column)).is_empty()
    };
    Ok(found.iter().skip(1).find(hides_repeats).or(found.first()).copied())
}

impl Wide {
    pub(super) fn find<'a>(
        sheet: &'a Sheet,
        common: &CommonColumns,
        options: &ResponseColumns,
        described: &[usize],
        account: &mut Account,
    ) -> Result<(Self, Vec<Candidate<'a>>)> {
        let names: Vec<&str> = sheet.columns().map(|column| sheet.name(column)).collect();
        let (wanted, excluded) = (sheet.select(&options.items, ITEMS)?, sheet.select(&options.exclude, EXCLUDE)?);
        let is_free = free(sheet, options)?;
        let is_free = |column: &usize| is_free[*column] && !described.contains(column);
        let recognise = |wanted: &[&str]| {
            let named = |wanted: &&str| sheet.columns().filter(is_free).find(|&at| plain(names[at]) == *wanted);
            wanted.iter().find_map(named)
        };
        let has_lettered_items = names.iter().filter(|name| name.len() == 1).count() > 5 && recognise(&["m"]).is_some();
        let counts = ["freq", "frequency", "count", "counts", "n"];
        let frequency = match &options.frequency {
            Some(name) => Some(sheet.named(name, flag::FREQUENCY)?),
            None => recognise(&counts[..counts.len() - usize::from(has_lettered_items)]),
        };
        let row_names = sheet.row_names().filter(is_free);
        let id = identifier(sheet, common, options)?.filter(|id| common.id.is_some() || is_free(id));
        let id = id.or(row_names.filter(|_| frequency.is_none()));
        if let Some(id) = id {
            people::check_once(sheet, id, common.id.is_some())?;
            let is_unnamed = Some(id) == row_names && sheet.index != Some(id);
            account.facts.push(format!("Identifier: {}.", if is_unnamed { "row names" } else { names[id] }));
        }

        let has_role = |column: &usize| {
            [id, frequency].contains(&Some(*column)) || sheet.id_parts.contains(column) || described.contains(column)
        };
        let is_item = |&column: &usize| {
            (wanted[column] || options.items.is_empty()) && !excluded[column] && Some(column) != row_names
        };
        let (items, unused): (Vec<usize>, Vec<usize>) =
            sheet.columns().filter(|column| !has_role(column)).partition(is_item);
        account.unused.extend(unused.into_iter().map(|column| names[column].to_owned()));
        let candidate = |(&column, name): (&usize, String)| {
            let objection = options.items.is_empty().then(|| objection(&name)).flatten();
            Candidate {
                name,
                column,
                origin: column,
                tallies: tallies(sheet.cells(column)),
                codes: Vec::new(),
                objection,
            }
        };
        let candidates = items.iter().zip(item_names(sheet, &items, options)?).map(candidate).collect();

        let frequencies = frequency.map(|column| read_frequencies(sheet, column, common)).transpose()?;
        if let Some(column) = frequency {
            if options.frequency.is_none() {
                check_patterns(sheet, column)?;
            }
            account.facts.push(format!("Each row is a pattern of answers, with its frequency in {}.", names[column]));
        }
        Ok((Self { id, frequencies }, candidates))
    }

    pub(super) fn has_identifier(&self) -> bool {
        self.id.is_some()
    }

    fn times(&self, row: usize) -> usize {
        self.frequencies.as_ref().map_or(1, |frequencies| frequencies[row])
    }

    /// Each person's row.
    pub(super) fn rows(&self, sheet: &Sheet) -> Result<impl Iterator<Item = usize> + Clone> {
        let people: usize = (0..sheet.rows()).map(|row| self.times(row)).sum();
        require!(people <= limits::UNITS, "there are {people} people; the limit is {}", limits::UNITS);
        require!(people > 0, "every frequency is zero");
        Ok((0..sheet.rows()).flat_map(|row| std::iter::repeat_n(row, self.times(row))))
    }

    pub(super) fn people(&self, sheet: &Sheet, items: &[(usize, &Candidate)]) -> Result<People> {
        let columns: Vec<_> = items.iter().map(|(at, item)| (sheet.cells(item.column), item.answers(*at))).collect();
        let row_answers = |row| columns.iter().filter_map(move |(cells, answers)| answers[cells.level(row)]);
        let rows = self.rows(sheet)?;
        let people = rows.clone().count();
        let answered: usize = match self.frequencies {
            Some(_) => (0..sheet.rows()).map(|row| self.times(row) * row_answers(row).count()).sum(),
            None => items.iter().map(|(_, item)| item.answered()).sum(),
        };
        require!(answered <= ROWS, "there are {answered} answers; the limit is {ROWS}");

        let (mut ends, mut answers) = (Vec::with_capacity(people), Vec::with_capacity(answered));
        let mut ids = self.id.map(|_| Vec::with_capacity(people));
        for row in rows {
            row_answers(row).for_each(|answer| answers.push(answer));
            ends.push(answers.len());
            if let (Some(ids), Some(id)) = (&mut ids, self.id) {
                ids.push(sheet.cells(id).get(row).label().into_owned());
            }
        }
        Ok(People { ids, ends, answers })
    }
}

/// A name of its own for each item. Columns that share one are told apart only if they were picked by position.
fn item_names(sheet: &Sheet, items: &[usize], options: &ResponseColumns) -> Result<Vec<String>> {
    let mut seen = HashMap::new();
    let twins: Vec<[usize; 2]> = items.iter().filter_map(|&at| Some([seen.insert(sheet.name(at), at)?, at])).collect();
    let Some(&[first, second]) = twins.first() else {
        return Ok(items.iter().map(|&column| sheet.name(column).to_owned()).collect());
    };
    // A quiz's export may follow each question with a column of scores, which is headed by the points at stake.
    let is_points = |column: usize| number::lenient(Cell::Text(sheet.name(column))).is_some();
    let is_score = |column: usize| column > 0 && is_points(column) && !is_points(column - 1);
    if !options.items.iter().any(|pattern| sheet.is_position(pattern)) {
        let shared = format!(
            "columns {} and {} are both named {}",
            sheet.position(first),
            sheet.position(second),
            sheet.name(first)
        );
        let scores =
            sheet.columns().filter(|&column| is_score(column)).map(|column| format!("@{}", sheet.position(column)));
        require!(!is_score(first), "{shared}. If these are the scores, pick them by position: {}", ITEMS.texts(scores));
        refuse!(
            "{shared}. Rename one, or pick columns by position, as @{}, in {ITEMS} or {EXCLUDE}",
            sheet.position(second)
        );
    }
    let questions: HashSet<&str> = items.iter().filter(|&&at| is_score(at)).map(|&at| sheet.name(at - 1)).collect();
    let name = |&column: &usize| match () {
        () if questions.len() == items.len() => sheet.name(column - 1).to_owned(),
        () if twins.iter().any(|pair| pair.contains(&column)) => {
            format!("{}@{}", sheet.name(column), sheet.position(column))
        }
        () => sheet.name(column).to_owned(),
    };
    Ok(items.iter().map(name).collect())
}

fn objection(name: &str) -> Option<&'static str> {
    if name.starts_with("...") {
        Some("has no name")
    } else if BACKGROUND.contains(&plain(name).as_str()) || name.starts_with("cov_") || name.ends_with("_complete") {
        Some("is named like a description of the person")
    } else {
        identity::is_person(name).then_some("is named like an identifier")
    }
}

fn tallies(cells: &Cells) -> Vec<Tally<'_>> {
    let mut first_row = 0;
    let levels = cells.levels().zip(cells.counts()).enumerate();
    levels
        .map(|(level, (cell, count))| {
            // Levels are in order of first appearance, so one pass finds every first row.
            first_row = (first_row..cells.rows()).find(|&row| cells.level(row) == level).unwrap_or(0);
            Tally { cell, level, count, first_row, meaning: Meaning::Other }
        })
        .collect()
}

fn read_frequencies(sheet: &Sheet, column: usize, common: &CommonColumns) -> Result<Vec<usize>> {
    let values = Numbers::without_codes(sheet, &[column], common.decimal).column(column)?;
    let frequency = |(row, value): (usize, f64)| match value {
        _ if sheet.cells(column).get(row) == Cell::Empty && sheet.is_blank(row) => Ok(0),
        _ if value > limits::UNITS as f64 => {
            refuse!("{}, which is past the limit of {} people", sheet.cite(column, row), limits::UNITS)
        }
        _ if value >= 0.0 && value.fract() == 0.0 => Ok(value as usize),
        _ => refuse!("{}, but a frequency is a whole number, zero or more", sheet.cite(column, row)),
    };
    values.into_iter().enumerate().map(frequency).collect()
}

/// A table of patterns has each of them once. Where they repeat, a column named Frequency may well be an item.
fn check_patterns(sheet: &Sheet, frequency: usize) -> Result<()> {
    let mut seen = HashSet::new();
    let pattern = |row| -> Vec<u32> {
        sheet.columns().filter(|&column| column != frequency).map(|at| sheet.cells(at).level(row) as u32).collect()
    };
    let is_small = |cell| number::lenient(cell).is_none_or(|value| value <= 10.0);
    let could_be_item = sheet.cells(frequency).levels().all(is_small);
    let has_identifier = sheet.recognise(identity::PEOPLE)?.is_some() || sheet.row_names().is_some();
    let name = sheet.name(frequency);
    require!(
        !could_be_item
            || !has_identifier && (0..sheet.rows()).all(|row| sheet.is_blank(row) || seen.insert(pattern(row))),
        "column {name} could be an item or the frequency of each row. Add {}, or name it among the items, as in {}",
        flag::FREQUENCY.texts([name]),
        flag::ITEMS.texts(["*", name])
    );
    Ok(())
}
