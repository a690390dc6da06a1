//! Numbers as they stand in a sentence or a table.

pub use crate::prior::words::percent;

/// A number to three significant figures, or to the nearest whole number if that is finer.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => "NA".to_owned(),
        0.0 => "0".to_owned(),
        size if !(1e-4..1e9).contains(&size) => format!("{value:.2e}"),
        size => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
    }
}

/// A number to the decimals that show two figures of `spread`, such as its standard deviation.
pub fn rounded(value: f64, spread: f64) -> String {
    if !(1e-7..1e9).contains(&spread) || !value.is_finite() {
        return number(value);
    }
    let digits = format!("{value:.*}", (1.0 - spread.log10().floor()).max(0.0) as usize);
    if digits.bytes().any(|digit| (b'1'..=b'9').contains(&digit)) { digits } else { digits.replace('-', "") }
}

/// An estimate with its 95% interval, all to the same decimals.
pub fn estimate(value: f64, lower: f64, upper: f64) -> String {
    let [value, lower, upper] = [value, lower, upper].map(|each| rounded(each, (upper - lower) / 2.0));
    format!("{value} (95% interval {lower} to {upper})")
}

/// A count with commas between the thousands.
pub fn count(value: usize) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// Text with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
