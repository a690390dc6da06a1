//! Tables as CSV, and files that appear whole or not at all.

use std::{
    borrow::Cow,
    io::{self, BufWriter, Write},
    path::Path,
};

use stickbreak::{
    flag,
    table::{Column, Table},
};

use crate::{Error, Result};

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// Text with a leading apostrophe if a spreadsheet would otherwise run it as a formula.
fn defused(text: &str) -> Cow<'_, str> {
    let is_number = || text.parse().is_ok_and(f64::is_finite);
    if text.starts_with(FORMULA_STARTS) && !is_number() { format!("'{text}").into() } else { text.into() }
}

/// Text as it was before it was [`defused`].
pub(crate) fn restored(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(text)
}

/// Writes a table as CSV. Numbers read back exactly, and one that does not exist is `NA`.
pub fn csv(table: &Table, out: impl Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
    let (mut real, mut whole) = (zmij::Buffer::new(), itoa::Buffer::new());
    writer.write_record(table.columns().iter().map(|(name, _)| defused(name).into_owned()))?;
    let mut record = csv::ByteRecord::new();
    for row in 0..table.rows() {
        record.clear();
        for (_, column) in table.columns() {
            match column {
                Column::Number(values) => record.push_field(match values[row] {
                    value if value.is_nan() => b"NA",
                    f64::INFINITY => b"Inf",
                    f64::NEG_INFINITY => b"-Inf",
                    value => {
                        let text = real.format_finite(value);
                        text.strip_suffix(".0").unwrap_or(text).as_bytes()
                    }
                }),
                Column::Integer(values) => record.push_field(whole.format(values[row]).as_bytes()),
                Column::Text(values) => record.push_field(defused(&values[row]).as_bytes()),
            }
        }
        writer.write_byte_record(&record)?;
    }
    writer.flush()
}

/// The folder that holds a path.
pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses a path that is taken, unless `force` allows a file there to be replaced.
pub fn check_free(path: &Path, force: bool) -> Result<()> {
    stickbreak::require!(!path.is_dir(), "{} is a folder; name a file", path.display());
    stickbreak::require!(
        force || !path.exists(),
        "{} already exists; add {} to replace it",
        path.display(),
        flag::FORCE.on()
    );
    stickbreak::require!(!path.exists() || path.is_file(), "{} is not an ordinary file", path.display());
    Ok(())
}

/// Writes a file that appears whole or not at all. One that exists is replaced only with `force`.
pub fn file(path: &Path, force: bool, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    check_free(path, force)?;
    let write = || {
        std::fs::create_dir_all(parent(path))?;
        // A plain `File` gets the user's usual permissions, where a temporary file would be private.
        let aside = tempfile::Builder::new()
            .prefix(".stickbreak-")
            .make_in(parent(path), |path| std::fs::File::create_new(path))?;
        let mut out = BufWriter::new(aside.as_file());
        fill(&mut out)?;
        out.flush()?;
        drop(out);
        if force { aside.persist(path) } else { aside.persist_noclobber(path) }?;
        Ok(())
    };
    write().map_err(|cause| Error::writing(path, cause))
}
