//! Numbers as people write them: with a decimal point or a decimal comma, and perhaps with thousands marked.

use stickbreak::{Message, flag, message};

use serde::{Deserialize, Serialize};

use crate::{Cell, CommonColumns, Result, Sheet, refuse, spelling};

/// What stands between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// 1.5
    Point,
    /// 1,5
    Comma,
}

/// The number that the text spells with this decimal mark. The other mark, or a space, may part thousands.
fn spelled(text: &str, mark: Mark) -> Option<f64> {
    let (decimal, grouping) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    if text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b',' && byte != grouping as u8) {
        return text.parse().ok();
    }
    let text = spelling::canonical(text).replace('\u{2212}', "-").replace(' ', &grouping.to_string());
    let (whole, fraction) = text.split_once(decimal).unwrap_or((&text, ""));
    if let Some((lead, groups)) = whole.trim_start_matches(['-', '+']).split_once(grouping) {
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let is_grouped = groups.split(grouping).all(|group| group.len() == 3 && is_digits(group));
        if !(is_grouped && (1..=3).contains(&lead.len()) && !lead.starts_with('0')) {
            return None;
        }
    }
    if fraction.contains(grouping) {
        return None;
    }
    text.replace(grouping, "").replace(decimal, ".").parse().ok()
}

/// The cell as a number, with a lone mark taken as decimal. Codes are too small to have thousands.
pub(crate) fn lenient(cell: Cell) -> Option<f64> {
    match cell {
        _ if cell.is_missing() => None,
        Cell::Number(value) => Some(value),
        Cell::Text(text) if !text.contains(char::is_numeric) => None,
        Cell::Text(text) if text.contains(',') => spelled(text, Mark::Comma).or_else(|| spelled(text, Mark::Point)),
        Cell::Text(text) => spelled(text, Mark::Point),
        Cell::Empty | Cell::Logical(_) => None,
    }
}

/// Whether the cell is a spreadsheet's error, such as #DIV/0!.
pub(crate) fn is_error(cell: Cell) -> bool {
    matches!(cell, Cell::Text(text) if text.starts_with('#') && text.ends_with('!'))
}

/// Whether the cell starts as 2024-01-31 does.
pub(crate) fn is_date(cell: Cell) -> bool {
    matches!(cell, Cell::Text(text) if matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, b'0'..=b'9', ..]))
}

/// The cell as true or false.
pub(crate) fn logical(cell: Cell) -> Option<bool> {
    match cell {
        Cell::Logical(value) => Some(value),
        Cell::Text(text) if text.eq_ignore_ascii_case("true") => Some(true),
        Cell::Text(text) if text.eq_ignore_ascii_case("false") => Some(false),
        _ => None,
    }
}

/// A single-precision number as the decimal that was stored in it, if that had up to seven digits: 0.1, and not
/// 0.10000000149.
#[cfg(any(feature = "parquet", feature = "stata"))]
pub(crate) fn widened(value: f32) -> f64 {
    let exact = f64::from(value);
    if value == (value as i32) as f32 || !(1e-15..1e6).contains(&exact.abs()) {
        return exact;
    }
    // Powers of ten this small are exact, so one division gives the double that is nearest to the decimal.
    let mut scale = 1.0;
    while exact.abs() * scale < 1e5 {
        scale *= 10.0;
    }
    let rounded = |scale: f64| (exact * scale + 0.5_f64.copysign(exact)) as i64 as f64 / scale;
    [scale, 10.0 * scale].map(rounded).into_iter().find(|&decimal| decimal as f32 == value).unwrap_or(exact)
}

/// Whether a cell is the code that the user typed: the same number, or the same text in any case. A comma would part
/// a list of codes, so `?` stands for one.
pub(crate) fn is_code(cell: Cell, code: &str) -> bool {
    let (cell, code) = (cell.declared_code().map_or(cell, Cell::Text), code.trim());
    match (lenient(cell), lenient(Cell::Text(code))) {
        // A data frame may have held the number in single precision.
        (Some(value), Some(code)) => value == code || code.fract() != 0.0 && value == f64::from(code as f32),
        (None, None) => {
            let (label, code) = (spelling::folded(&cell.label()), spelling::folded(code));
            label == code || label.contains(',') && label.replace(',', "?") == code
        }
        _ => false,
    }
}

/// Reads the numeric columns of a sheet, which settle the decimal mark between them.
pub(crate) struct Numbers<'a> {
    sheet: &'a Sheet,
    decimal: Option<Mark>,
    /// The codes of `--missing`, if it applies to these columns.
    missing: Option<&'a [String]>,
    shows_point: bool,
    shows_comma: bool,
}

impl<'a> Numbers<'a> {
    pub(crate) fn new(sheet: &'a Sheet, columns: &[usize], options: &'a CommonColumns) -> Self {
        Self { missing: Some(&options.missing), ..Self::without_codes(sheet, columns, options.decimal) }
    }

    /// For frequencies and item parameters, where 9 is just 9.
    pub(crate) fn without_codes(sheet: &'a Sheet, columns: &[usize], decimal: Option<Mark>) -> Self {
        let shows = |sign: char, mark, other| {
            columns.iter().flat_map(|&column| sheet.cells(column).levels()).any(|cell| {
                matches!(cell, Cell::Text(text)
                    if text.contains(sign) && spelled(text, other).is_none() && spelled(text, mark).is_some())
            })
        };
        let (shows_point, shows_comma) = (shows('.', Mark::Point, Mark::Comma), shows(',', Mark::Comma, Mark::Point));
        Self { sheet, decimal, missing: None, shows_point, shows_comma }
    }

    /// Each row's number, or NaN where it is missing.
    pub(crate) fn column(&self, column: usize) -> Result<Vec<f64>> {
        let cells = self.sheet.cells(column);
        let mut values = Vec::with_capacity(cells.levels().len());
        for (level, cell) in cells.levels().enumerate() {
            match self.value(cell) {
                Ok(value) => values.push(value),
                Err(fault) => refuse!("{}, {fault}", self.sheet.cite(column, cells.first_row(level))),
            }
        }
        Ok((0..cells.rows()).map(|row| values[cells.level(row)]).collect())
    }

    fn value(&self, cell: Cell) -> Result<f64, Message> {
        if cell.is_missing() || self.missing.unwrap_or_default().iter().any(|code| is_code(cell, code)) {
            return Ok(f64::NAN);
        }
        let text = match cell {
            Cell::Number(value) => return Ok(value),
            other => other.label(),
        };
        let value = match self.decimal {
            Some(mark) => spelled(&text, mark),
            None => match (spelled(&text, Mark::Point), spelled(&text, Mark::Comma)) {
                (Some(point), Some(comma)) if point != comma => Some(self.settle(&text, point, comma)?),
                (point, comma) => point.or(comma),
            },
        };
        value.ok_or_else(|| {
            // Text such as <0.01 or 12% holds a value, which must not be thrown away as missing.
            let Some(codes) = self.missing.filter(|_| is_error(cell) || !text.contains(char::is_numeric)) else {
                return "which is not a number".into();
            };
            let missing = flag::MISSING.texts(codes.iter().map(String::as_str).chain([&*text]));
            message!("which is not a number; correct it, or add {missing} if it means no value")
        })
    }

    /// Takes the one mark in text such as 1,234 as decimal if the other numbers agree. Thousands are never guessed.
    fn settle(&self, text: &str, point: f64, comma: f64) -> Result<f64, Message> {
        if text.contains(',') && self.shows_comma && !self.shows_point {
            Ok(comma)
        } else if text.contains('.') && !self.shows_comma && (self.shows_point || !self.sheet.has_semicolons) {
            Ok(point)
        } else {
            Err(message!(
                "which could be {point} or {comma}; add {} for the first or {}",
                flag::DECIMAL.text("point"),
                flag::DECIMAL.text("comma")
            ))
        }
    }
}

#[cfg(all(test, feature = "parquet"))]
#[test]
fn a_decimal_of_six_digits_comes_back_from_single_precision() {
    for digits in (-999_999..1_000_000).step_by(997) {
        for exponent in -12..=0 {
            let text = format!("{digits}e{exponent}");
            assert_eq!(widened(text.parse().unwrap()), text.parse::<f64>().unwrap(), "{text}");
        }
    }
}
