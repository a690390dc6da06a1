//! What the readers of files with typed columns share.

use stickbreak::{message, require};

use crate::{
    Error, Result, Sheet, phrase,
    sheet::{COLUMNS, ROWS},
};

/// Runs a library's decoder, which may panic on a damaged file or a rare type.
///
/// Empty rows at the end are dropped, as they are from text, since such a file is often a converted spreadsheet.
pub(super) fn guarded(format: &str, read: impl FnOnce() -> Result<Sheet> + std::panic::UnwindSafe) -> Result<Sheet> {
    let sheet = std::panic::catch_unwind(read).unwrap_or_else(|_| Err(unsound(format, "it cannot be decoded")))?;
    let filled = (0..sheet.rows()).rfind(|&row| !sheet.is_blank(row)).map_or(0, |last| last + 1);
    Ok(if filled < sheet.rows() { sheet.subset(&Vec::from_iter(0..filled)) } else { sheet })
}

pub(super) fn unsound(format: &str, cause: impl std::fmt::Display) -> Error {
    Error::Invalid(message!("it is not {format} that can be read here: {cause}"))
}

pub(super) fn check_size(columns: usize, rows: i64) -> Result<()> {
    require!(columns <= COLUMNS, "it has {columns} columns; the limit is {COLUMNS}");
    require!((0..=ROWS as i64).contains(&rows), "it has {rows} rows; the limit is {ROWS}");
    Ok(())
}

/// The time that lies so many ticks after 1970 began, as text. Its count of ticks must not pass for a measurement.
pub(super) fn moment(ticks: i64, per_second: i64) -> String {
    let nanoseconds = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
    let time = chrono::DateTime::from_timestamp(ticks.div_euclid(per_second), nanoseconds as u32);
    let text = time.map_or_else(|| format!("(time {ticks})"), |time| time.naive_utc().to_string());
    text.strip_suffix(" 00:00:00").unwrap_or(&text).to_owned()
}

/// A sentence about some columns, if there are any.
pub(super) fn fact(opening: &str, columns: &[impl std::fmt::Display]) -> Option<String> {
    (!columns.is_empty()).then(|| format!("{opening}: {}.", phrase::list(columns, 10)))
}
