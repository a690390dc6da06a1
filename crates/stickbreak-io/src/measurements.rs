//! What estimates, counts and plain values share: one row per unit, some numeric columns and an identifier.

use stickbreak::words::counted;
use stickbreak::{
    Message,
    data::{Dataset, Observations},
    flag,
    flag::MISSING,
    limits, message, require,
};

use crate::{Account, CommonColumns, Reading, Result, Sheet, phrase, refuse};

const IDENTIFIERS: [&str; 25] = [
    "id",
    "slab",
    "studyid",
    "study",
    "siteid",
    "site",
    "schoolid",
    "school",
    "unit",
    "unitid",
    "providerid",
    "provider",
    "hospital",
    "clinic",
    "centre",
    "center",
    "cluster",
    "trial",
    "author",
    "authors",
    "label",
    "name",
    "studlab",
    "studyname",
    "sitename",
];

/// The column of identifiers, if there is one apart from the columns that are `taken`.
pub(crate) fn identifier(sheet: &Sheet, options: &CommonColumns, taken: &[usize]) -> Result<Option<usize>> {
    let found = sheet.find(options.id.as_deref(), flag::ID, &IDENTIFIERS)?.or(sheet.row_names());
    Ok(found.filter(|column| options.id.is_some() || !taken.contains(column)))
}

/// Numbers read from a sheet, with NaN where one is missing.
pub(crate) struct Measured<const N: usize> {
    /// The column from which each of a row's numbers came.
    pub columns: [usize; N],
    pub rows: Vec<[f64; N]>,
    /// The sentence that says so.
    pub fact: String,
}

impl<const N: usize> Measured<N> {
    /// Leaves out and lists the rows that lack a number, and checks the rest.
    pub(crate) fn into_reading(
        mut self,
        sheet: &Sheet,
        options: &CommonColumns,
        observe: impl FnOnce(Vec<[f64; N]>) -> Observations,
    ) -> Result<Reading> {
        let id = identifier(sheet, options, &self.columns)?;
        let is_whole = |row: &[f64; N]| !row.iter().any(|value| value.is_nan());
        let (kept, lacking): (Vec<usize>, Vec<usize>) = (0..sheet.rows()).partition(|&row| is_whole(&self.rows[row]));
        let needed = self.columns.map(|column| sheet.name(column)).join(" or ");
        require!(!kept.is_empty(), "every row lacks a value of {needed}");
        require!(kept.len() <= limits::UNITS, "there are {} units; the limit is {}", kept.len(), limits::UNITS);
        self.rows.retain(is_whole);

        let mut account = Account { facts: sheet.facts.clone(), ..Account::default() };
        account.cautions.extend(self.suspected_code(sheet));
        let observations = observe(self.rows);
        for (unit, &row) in kept.iter().enumerate() {
            if let Some((position, reason)) = observations.fault(unit) {
                refuse!("{}, which {reason}", sheet.cite(self.columns[position], row));
            }
        }

        let label = |row: usize| id.map_or_else(|| (row + 1).to_string(), |id| sheet.cells(id).get(row).label().into());
        if !lacking.is_empty() {
            let rows = lacking.iter().map(|&row| match id {
                Some(_) if !label(row).is_empty() => format!("{} in {}", label(row), sheet.place(row)),
                _ => sheet.place(row),
            });
            let count = counted(lacking.len(), "row");
            account.cautions.push(message!("Left out {count} with no {needed}: {}.", phrase::list(rows, 100)));
        }
        account.facts.push(self.fact);
        if let Some(id) = id {
            account.facts.push(format!("Identifier: {}.", sheet.name(id)));
            account.cautions.extend(repeats(sheet, id, &kept));
        }
        let unused = sheet.columns().filter(|column| Some(*column) != id && !self.columns.contains(column));
        account.leave_out(unused.map(|column| sheet.name(column)));
        let ids = (id.is_some() || !lacking.is_empty()).then(|| kept.into_iter().map(label).collect());
        Ok(Reading { data: Dataset { ids, ..observations.into() }, account })
    }

    /// Points out a value that is commonly a code for no value, if it lies far from all the others.
    fn suspected_code(&self, sheet: &Sheet) -> Option<Message> {
        const CODES: [f64; 8] = [-9999.0, -999.0, -99.0, -9.0, 99.0, 999.0, 9999.0, 99999.0];
        let values = || self.rows.iter().map(|row| row[0]);
        let (low, high) = values()
            .filter(|value| !CODES.contains(value))
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
        let is_far = |code: f64| low < high && (low - code).max(code - high) > high - low;
        let code = CODES.into_iter().find(|&code| is_far(code) && values().any(|value| value == code))?;
        Some(message!(
            "Column {} holds {code} in {}, far from its other values. If that means no value, add {}.",
            sheet.name(self.columns[0]),
            counted(values().filter(|&value| value == code).count(), "row"),
            MISSING.texts([code])
        ))
    }
}

fn repeats(sheet: &Sheet, id: usize, rows: &[usize]) -> Option<Message> {
    let cells = sheet.cells(id);
    let mut counts = vec![0_usize; cells.levels().len()];
    rows.iter().for_each(|&row| counts[cells.level(row)] += 1);
    let repeated: Vec<_> = cells.levels().zip(counts).filter(|&(cell, count)| count > 1 && !cell.is_empty()).collect();
    (!repeated.is_empty()).then(|| {
        let labels = phrase::list(repeated.iter().map(|(cell, _)| cell.label()), 5);
        message!("Several rows share the {} {labels}. Each row is taken as an independent unit.", sheet.name(id))
    })
}
