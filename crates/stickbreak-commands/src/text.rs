//! Numbers and tables as people read them.

use stickbreak::table::{Column, Table};
pub use stickbreak::words::number;

/// A table in aligned columns under their names: text to the left, numbers to the right.
pub fn table(table: &Table) -> String {
    let mut lines = vec![String::new(); table.rows() + 1];
    for (name, column) in table.columns() {
        let mut cells = vec![name.clone()];
        match column {
            Column::Number(values) => cells.extend(values.iter().copied().map(number)),
            Column::Integer(values) => cells.extend(values.iter().map(i64::to_string)),
            Column::Text(values) => cells.extend(values.iter().cloned()),
        }
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0).min(60);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &match column {
                Column::Text(_) => format!("  {cell:<width$}"),
                _ => format!("  {cell:>width$}"),
            };
        }
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// Text that quotes the user's file, without the control characters that could drive a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}
