//! Numbers as they stand in a sentence or a table.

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

/// A count with its noun: "1 row", "1,200 rows".
pub fn counted(number: usize, noun: &str) -> String {
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "person") => format!("{} people", count(number)),
        _ => format!("{} {noun}s", count(number)),
    }
}

/// Text with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A number with at most this many significant digits, and no trailing zeros.
pub fn significant(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}

/// A number with four significant digits.
pub fn figure(value: f64) -> String {
    significant(value, 4)
}

/// A chance as a whole percentage, which never claims a certainty that is not there.
pub fn percent(chance: f64) -> String {
    match 100.0 * chance {
        small if small < 0.095 => "under 0.1%".into(),
        large if large > 99.9 => "over 99.9%".into(),
        near_an_end if !(0.95..99.0).contains(&near_an_end) => format!("{near_an_end:.1}%"),
        ordinary => format!("{ordinary:.0}%"),
    }
}

/// A share of the population: "half" or "30% of".
pub fn share(threshold: f64) -> String {
    if threshold == 0.5 { "half".into() } else { format!("{}% of", figure(100.0 * threshold)) }
}

/// A p-value as a journal prints it.
pub fn p_value(p: f64) -> String {
    match p {
        ..0.001 => "p < 0.001".into(),
        ..0.1 => format!("p = {p:.3}"),
        _ => format!("p = {p:.2}"),
    }
}
