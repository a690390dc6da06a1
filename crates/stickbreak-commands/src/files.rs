//! Sets of result files that go into one folder.

use std::path::Path;

use stickbreak::table::Table;
use stickbreak_io::write;

use crate::Result;

pub fn csv_name(table: &str) -> String {
    format!("{table}.csv")
}

/// Refuses a folder in which any of these names is taken, unless `force` allows replacing.
pub fn check_free(folder: &Path, names: impl IntoIterator<Item = String>, force: bool) -> Result<()> {
    stickbreak::require!(!folder.exists() || folder.is_dir(), "{} is a file; name a folder", folder.display());
    names.into_iter().try_for_each(|name| write::check_free(&folder.join(name), force))
}

/// Writes each text under its name and each table as CSV. Nothing is written if any name is taken.
pub fn save(folder: &Path, texts: &[(&str, String)], tables: &[(String, Table)], force: bool) -> Result<()> {
    let names = texts.iter().map(|(name, _)| name.to_string()).chain(tables.iter().map(|(name, _)| csv_name(name)));
    check_free(folder, names, force)?;
    for (name, text) in texts {
        write::file(&folder.join(name), force, |out| writeln!(out, "{text}"))?;
    }
    tables
        .iter()
        .try_for_each(|(name, table)| write::file(&folder.join(csv_name(name)), force, |out| write::csv(table, out)))
}
