//! A column whose cells are names: of levels, of groups or of units.

use hashbrown::HashMap;
use stickbreak::{data::Factor, message::Flag};

use crate::{Cell, CommonColumns, Result, Sheet, number, phrase, refuse, spelling};

/// A slip is this many times rarer than the label that was meant.
const SLIP_RARITY: usize = 4;

/// A column of labels, in every row of a sheet.
pub struct Labels<'a> {
    sheet: &'a Sheet,
    column: usize,
    /// In the column's own order if it declares one, and otherwise sorted.
    names: Vec<String>,
    /// The position among them of each row's label.
    codes: Vec<Option<u32>>,
}

pub(super) fn is_missing(cell: Cell, codes: &[String]) -> bool {
    cell.is_missing() || codes.iter().any(|code| number::is_code(cell, code))
}

impl<'a> Labels<'a> {
    /// The groups in the column that was named with `flag`.
    pub fn groups(sheet: &'a Sheet, options: &CommonColumns, name: &str, flag: Flag) -> Result<Self> {
        Ok(Self::levels(sheet, sheet.named(name, flag)?, options))
    }

    /// The groups of new rows, in the column that a fit had.
    pub fn groups_as(sheet: &'a Sheet, options: &CommonColumns, fitted: &Factor) -> Result<Self> {
        Ok(Self::levels(sheet, super::fitted_column(sheet, &fitted.column, "groups of")?, options))
    }

    /// The units in the column that was named with `flag`. They are text: 1.1 is not 1.10, and 99 is no missing code.
    pub fn units(sheet: &'a Sheet, name: &str, flag: Flag) -> Result<Self> {
        Ok(Self::identifiers(sheet, sheet.named(name, flag)?))
    }

    pub(crate) fn identifiers(sheet: &'a Sheet, column: usize) -> Self {
        Self::read(sheet, column, &[], false)
    }

    /// A column in which 1 and 1.0 are one level.
    pub(crate) fn levels(sheet: &'a Sheet, column: usize, options: &CommonColumns) -> Self {
        Self::read(sheet, column, &options.missing, true)
    }

    fn read(sheet: &'a Sheet, column: usize, missing: &[String], joins_numbers: bool) -> Self {
        let (own, cells) = (sheet.cells(column), sheet.cells(column).labelled());
        let is_numeric = cells.levels().all(|cell| is_missing(cell, missing) || number::lenient(cell).is_some());
        let is_logical = cells.levels().all(|cell| is_missing(cell, missing) || number::logical(cell).is_some());
        let label = |cell: Cell| match (number::lenient(cell), number::logical(cell)) {
            _ if is_missing(cell, missing) => None,
            _ if !cells.declared_levels().is_empty() => Some(cell.label().into_owned()),
            (Some(value), _) if is_numeric && joins_numbers => Some((value + 0.0).to_string()),
            (_, Some(value)) if is_logical => Some(Cell::Logical(value).label().into_owned()),
            _ => Some(cell.label().into_owned()),
        };
        let labels: Vec<Option<String>> = cells.levels().map(label).collect();
        let declared: HashMap<&str, usize> = cells.declared_levels().iter().map(String::as_str).zip(0..).collect();
        let mut names: Vec<&str> = labels.iter().flatten().map(String::as_str).collect();
        // R sorts text without regard to case, and then with lower case first.
        names.sort_by_cached_key(|&name| {
            let place = declared.get(name).copied().unwrap_or(usize::MAX);
            (place, spelling::folded(name), std::cmp::Reverse(name))
        });
        if is_numeric && declared.is_empty() {
            let value = |name| number::lenient(Cell::Text(name)).unwrap_or_default();
            names.sort_by(|a, b| value(a).total_cmp(&value(b)));
        }
        names.dedup();
        let positions: HashMap<&str, u32> = names.iter().copied().zip(0..).collect();
        let of_level: Vec<_> = labels.iter().map(|label| Some(positions[label.as_deref()?])).collect();
        // A missing code is typed as the number, even where the file has a word for it.
        let is_coded: Vec<bool> = own.levels().map(|cell| is_missing(cell, missing)).collect();
        let codes = (0..cells.rows()).map(|row| of_level[cells.level(row)].filter(|_| !is_coded[own.level(row)]));
        Self { sheet, column, codes: codes.collect(), names: names.into_iter().map(str::to_owned).collect() }
    }

    /// The sheet's column.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Whether a row has no label.
    pub fn lacks(&self, row: usize) -> bool {
        self.codes[row].is_none()
    }

    /// A row's label, which is empty if it has none.
    pub fn label(&self, row: usize) -> &str {
        self.codes[row].map_or("", |code| &self.names[code as usize])
    }

    fn codes_of(&self, rows: &[usize]) -> Result<Vec<u32>> {
        let code = |&row: &usize| match self.codes[row] {
            Some(code) => Ok(code),
            None => refuse!("column {} has no value in {}", self.sheet.name(self.column), self.sheet.place(row)),
        };
        rows.iter().map(code).collect()
    }

    /// These rows with the levels that `order` lists, which may repeat and must cover them.
    fn recoded(&self, mut codes: Vec<u32>, order: Vec<u32>) -> Factor {
        let (mut places, mut levels) = (vec![None; self.names.len()], Vec::new());
        for code in order {
            places[code as usize].get_or_insert_with(|| {
                levels.push(self.names[code as usize].clone());
                levels.len() as u32 - 1
            });
        }
        codes.iter_mut().for_each(|code| *code = places[*code as usize].unwrap_or_default());
        Factor { column: self.sheet.name(self.column).to_owned(), levels, codes }
    }

    /// Some rows, with the levels that they have: in the column's own order, or else sorted.
    pub fn factor(&self, rows: &[usize]) -> Result<Factor> {
        let codes = self.codes_of(rows)?;
        let mut order = codes.clone();
        order.sort_unstable();
        self.refuse_slips(&order)?;
        Ok(self.recoded(codes, order))
    }

    /// A rare label that differs from a common one by case or a full stop is likelier a slip than a level.
    fn refuse_slips(&self, sorted_codes: &[u32]) -> Result<()> {
        let mut levels: Vec<_> = sorted_codes.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0])).collect();
        levels.sort_unstable_by(|a, b| b.cmp(a));
        let mut commonest = HashMap::new();
        for (rows, code) in levels {
            let name = &self.names[code as usize];
            let (most, usual) = *commonest.entry(name.trim_end_matches('.').to_lowercase()).or_insert((rows, name));
            if SLIP_RARITY * rows < most {
                let column = self.sheet.name(self.column);
                refuse!(
                    "column {column} has {usual:?} in {most} rows and {name:?} in {rows}; spell them alike if they are one \
                     level, and otherwise rename one"
                );
            }
        }
        Ok(())
    }

    /// Some rows, with their levels in order of first appearance, as units are listed.
    pub fn factor_in_order(&self, rows: &[usize]) -> Result<Factor> {
        let codes = self.codes_of(rows)?;
        Ok(self.recoded(codes.clone(), codes))
    }

    /// Some rows, with the levels of a fit. Any other is refused by name.
    pub fn factor_as(&self, rows: &[usize], levels: &[String]) -> Result<Factor> {
        let place = |name: &String| {
            let is_same = |level: &String| spelling::canonical(level) == spelling::canonical(name);
            let value = number::lenient(Cell::Text(name));
            let is_equal = |level: &String| value.is_some() && value == number::lenient(Cell::Text(level));
            levels.iter().position(is_same).or_else(|| levels.iter().position(is_equal))
        };
        let mut places = vec![None; self.names.len()];
        let mut codes = self.codes_of(rows)?;
        for (code, &row) in codes.iter_mut().zip(rows) {
            let Some(place) = *places[*code as usize].get_or_insert_with(|| place(&self.names[*code as usize])) else {
                let known = phrase::list(levels, 30);
                refuse!("{}, which the fit never saw; its levels are {known}", self.sheet.cite(self.column, row))
            };
            *code = place as u32;
        }
        Ok(Factor { column: self.sheet.name(self.column).to_owned(), levels: levels.to_vec(), codes })
    }
}
