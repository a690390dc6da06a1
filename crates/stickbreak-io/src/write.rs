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

use crate::{Error, Result, access};

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

fn is_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(FORMULA_STARTS)
}

/// Text with a leading apostrophe if a spreadsheet would otherwise run it as a formula. Text that looks defused
/// already gets one more, so that [`restored`] cannot take its own.
fn defused(text: &str) -> Cow<'_, str> {
    let is_number = || text.parse().is_ok_and(f64::is_finite);
    if is_like_formula(text) && !is_number() { format!("'{text}").into() } else { text.into() }
}

/// Text as it was before it was [`defused`].
pub(crate) fn restored(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_like_formula(rest)).unwrap_or(text)
}

/// The writer's own conversion hides the kind of a failure, such as a closed pipe.
fn unwrapped(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Writes a table as CSV. Numbers read back exactly, and one that does not exist is `NA`.
pub fn csv(table: &Table, out: impl Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
    let (mut real, mut whole) = (zmij::Buffer::new(), itoa::Buffer::new());
    writer.write_record(table.columns().iter().map(|(name, _)| defused(name).into_owned())).map_err(unwrapped)?;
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
        writer.write_byte_record(&record).map_err(unwrapped)?;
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
        let earlier = path.metadata().ok();
        let aside = tempfile::Builder::new()
            .prefix(".stickbreak-")
            .make_in(parent(path), |path| access::create(path, earlier.is_some()))?;
        let mut out = BufWriter::new(aside.as_file());
        fill(&mut out)?;
        out.flush()?;
        drop(out);
        earlier.iter().try_for_each(|earlier| access::inherit(aside.path(), earlier))?;
        if force { aside.persist(path) } else { aside.persist_noclobber(path) }?;
        Ok(())
    };
    write().map_err(|cause| Error::writing(path, cause))
}
