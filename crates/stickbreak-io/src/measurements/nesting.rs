//! Which rows make one unit: as the user says, or as a study or a site that repeats shows.

use hashbrown::HashMap;
use stickbreak::{
    data::Factor,
    flag::{COVARIATES, INDEPENDENT, UNIT},
    message, require,
    words::counted,
};

use super::Plan;
use crate::{
    Cell, CommonColumns, Result, Sheet, phrase, refuse,
    sheet::plain,
    structure::{Labels, fitted_column},
};

const STUDIES: [&str; 10] =
    ["study", "studyid", "studyname", "studlab", "slab", "trial", "trialid", "article", "paper", "paperid"];
const SITES: [&str; 12] = [
    "site",
    "siteid",
    "sitename",
    "school",
    "schoolid",
    "provider",
    "providerid",
    "hospital",
    "clinic",
    "centre",
    "center",
    "cluster",
];
const AUTHORS: [&str; 2] = ["author", "authors"];

/// Some rows, put into units by the values of some columns.
pub(super) struct Units {
    pub columns: Vec<usize>,
    /// Each unit's name, in order of first appearance.
    pub labels: Vec<String>,
    /// Each row's unit.
    pub codes: Vec<u32>,
    pub is_nested: bool,
    /// The first row in which a column has no value, with that column. Each such row is a unit of its own.
    gap: Option<(usize, usize)>,
}

impl Units {
    fn by(sheet: &Sheet, columns: Vec<usize>, rows: &[usize]) -> Self {
        let parts: Vec<Labels> = columns.iter().map(|&column| Labels::identifiers(sheet, column)).collect();
        let (mut seen, mut labels, mut codes, mut gap) = (HashMap::new(), Vec::new(), Vec::new(), None);
        for &row in rows {
            let key: Vec<&str> = parts.iter().map(|part| part.label(row)).collect();
            let (label, next) = (key.join(" "), labels.len() as u32);
            let lacking = parts.iter().find(|part| part.lacks(row)).map(|part| (row, part.column()));
            let code = if lacking.is_some() { next } else { *seen.entry(key).or_insert(next) };
            labels.extend((code == next).then_some(label));
            codes.push(code);
            gap = gap.or(lacking);
        }
        Self { columns, is_nested: labels.len() < rows.len(), labels, codes, gap }
    }

    fn names(&self, sheet: &Sheet, separator: &str) -> String {
        self.columns.iter().map(|&column| sheet.name(column)).collect::<Vec<_>>().join(separator)
    }

    pub(super) fn fact(&self, sheet: &Sheet) -> String {
        let (names, [rows, units]) =
            (self.names(sheet, " and "), [(self.codes.len(), "row"), (self.labels.len(), "unit")]);
        match self.is_nested {
            true => {
                format!("Units: {names}, which nests {} in {}.", counted(rows.0, rows.1), counted(units.0, units.1))
            }
            false => format!("Identifier: {names}."),
        }
    }

    /// Each unit's group, from that of each of its rows.
    pub(super) fn of_units(&self, mut groups: Factor, sheet: &Sheet, rows: &[usize]) -> Result<Factor> {
        let mut of_unit = vec![None; self.labels.len()];
        for ((&unit, &group), &row) in self.codes.iter().zip(&groups.codes).zip(rows) {
            require!(
                *of_unit[unit as usize].get_or_insert(group) == group,
                "{} changes within the unit {}, in {}, but a unit belongs to one group; use {} instead",
                groups.column,
                self.labels[unit as usize],
                sheet.place(row),
                COVARIATES.text(&groups.column)
            );
        }
        groups.codes = of_unit.into_iter().flatten().collect();
        Ok(groups)
    }

    /// An empty cell may mean the unit above it, or a new one.
    fn whole(self, sheet: &Sheet) -> Result<Option<Self>> {
        match self.gap {
            Some((row, column)) => refuse!(
                "column {} names the units, but has no value in {}; fill it in, or add {} if every row is a unit",
                sheet.name(column),
                sheet.place(row),
                INDEPENDENT.on()
            ),
            None => Ok(Some(self)),
        }
    }
}

/// The units of these rows, unless each is a unit of its own under the identifier. `modelled` columns name no units.
pub(super) fn find(
    sheet: &Sheet,
    options: &CommonColumns,
    plan: Plan,
    id: Option<usize>,
    modelled: &[usize],
    rows: &[usize],
) -> Result<Option<Units>> {
    let design = match plan {
        Plan::New(design) => design,
        Plan::Fitted(fitted, _) if fitted.structure.nesting.is_none() => return Ok(None),
        Plan::Fitted(_, account) => {
            let columns =
                account.unit.iter().map(|name| fitted_column(sheet, name, "units of")).collect::<Result<_>>()?;
            return Units { is_nested: true, ..Units::by(sheet, columns, rows) }.whole(sheet);
        }
    };
    require!(design.unit.is_none() || !design.independent, "give {UNIT} or {INDEPENDENT}, not both");
    if let Some(name) = &design.unit {
        let columns = match sheet.named(name, UNIT) {
            Err(_) if name.contains(',') => {
                name.split(',').map(|part| sheet.named(part, UNIT)).collect::<Result<_>>()?
            }
            whole => vec![whole?],
        };
        let units = Units::by(sheet, columns, rows);
        let is_one = units.labels.len() == 1 && units.is_nested;
        require!(!is_one, "{} is the same in every row, so {UNIT} leaves one unit", units.names(sheet, " and "));
        return units.whole(sheet);
    }
    if design.independent { Ok(None) } else { detect(sheet, options, id, modelled, rows) }
}

fn detect(
    sheet: &Sheet,
    options: &CommonColumns,
    id: Option<usize>,
    modelled: &[usize],
    rows: &[usize],
) -> Result<Option<Units>> {
    let is_named = |column: usize, names: &[&str]| names.contains(&&*plain(sheet.name(column)));
    let tells_apart = |column: &usize| {
        let cells = sheet.cells(*column);
        !modelled.contains(column) && rows.iter().any(|&row| cells.level(row) != cells.level(rows[0]))
    };
    let like =
        |names: &[&str]| Vec::from_iter(sheet.columns().filter(|&column| is_named(column, names)).filter(tells_apart));
    // A site is often a description of a study, or a number within one.
    let mut columns = Some(like(&STUDIES)).filter(|studies| !studies.is_empty()).unwrap_or_else(|| like(&SITES));
    let repeats = |&column: &usize| sheet.cells(column).levels().len() < sheet.rows();
    let own = id.filter(tells_apart).filter(|id| repeats(id) && !columns.contains(id));
    columns.extend(own.filter(|&id| columns.is_empty() || options.id.is_some() || !is_named(id, &SITES)));
    if !columns.iter().any(repeats) {
        return Ok(None);
    }
    let mut found: Vec<Units> = columns.iter().map(|&column| Units::by(sheet, vec![column], rows)).collect();
    let Some(first) = found.iter().position(|units| units.is_nested) else { return Ok(None) };
    let choices = |found: &[Units]| {
        let nested: Vec<_> = found.iter().filter(|units| units.is_nested).collect();
        let choices = phrase::choice(nested.iter().map(|units| UNIT.text(units.names(sheet, ","))));
        message!("Say which rows are one unit with {choices}, or add {} if every row is its own", INDEPENDENT.on())
    };
    if let Some(other) = found.iter().find(|units| units.codes != found[first].codes) {
        let [one, other] = [&found[first], other].map(|units| units.names(sheet, ""));
        refuse!("rows share values of {one}, but {other} divides them differently. {}", choices(&found));
    }
    // Of columns that agree, the identifier gives the names.
    let units = found.swap_remove(columns.iter().position(|&column| Some(column) == id).unwrap_or(first));
    let column = units.columns[0];
    // A study that is called by its author alone may be several. One with a number or a year in its label is not.
    let is_name = |cell: Cell| !cell.label().contains(char::is_numeric);
    let is_bare = is_named(column, &STUDIES) && sheet.cells(column).labelled().levels().any(is_name);
    let year = sheet.recognise(&["year"])?.filter(|_| is_bare || is_named(column, &AUTHORS));
    match year.map(|year| Units::by(sheet, vec![column, year], rows)) {
        Some(cited) if cited.gap.is_none() && cited.codes != units.codes && options.id.is_none() => {
            if is_named(column, &AUTHORS) {
                return Ok(Some(cited));
            }
            let name = sheet.name(column);
            refuse!(
                "rows that share a {name} differ in their year, so they may be one study or several. {}",
                choices(&[units, cited])
            )
        }
        _ => units.whole(sheet),
    }
}
