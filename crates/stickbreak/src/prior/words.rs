//! Numbers as they appear in sentences.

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
