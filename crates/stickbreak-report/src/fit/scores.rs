//! What a test's scores mean: their standard error, the score table and the bands.

use stickbreak::posterior::bands::{self, Classification};
use stickbreak::table::Table;
use stickbreak::words::{counted, percent};

use super::{FitReport, column};
use crate::{Axis, Block, Figure, Layer};

/// A standard error is drawn up to this many times its least value.
const TALLEST: f64 = 4.0;
/// The rows of a score table that a page shows.
const MOST_SCORES: usize = 101;

pub(super) fn blocks(report: &FitReport) -> Vec<Block> {
    let error = report.table("information").map(|table| standard_error(report, table).into());
    let scores = report.table("score_table").map(score_table);
    error.into_iter().chain(scores.flatten()).chain(band_table(report)).collect()
}

fn standard_error(report: &FitReport, table: &Table) -> Figure {
    let (errors, booklets) = (column(table, "se"), column(table, "booklet"));
    let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
    let shown: Vec<usize> = (0..errors.len()).filter(|&row| errors[row] <= TALLEST * least).collect();
    let data = table.select(["theta", "se"]).with_text("booklet", booklets.iter().map(f64::to_string)).at_rows(&shown);
    let each = if booklets.last() > Some(&1.0) { " Each line is one common booklet." } else { "" };
    let [lower, upper] = report.population.prediction;
    Figure::new("standard_error", "Standard error of a score", data)
        .caption(format!("One over the root of the information, at each level of {}.{each}", report.terms().theta))
        .axes(Axis::new(report.theta_label()).rule(lower).rule(upper), Axis::new("Standard error").rule(0.0))
        .layer(Layer::line("theta", "se").group("booklet"))
}

fn score_table(table: &Table) -> Option<Block> {
    let first = column(table, "booklet").iter().take_while(|&&booklet| booklet == 1.0).count();
    let which = if first < table.rows() { " in the most common booklet" } else { "" };
    let shown = table.keeping(|name| name != "booklet").at_rows(&Vec::from_iter(0..first));
    let caption = format!("From total score to scale score{which}: pm uses the population, and wle does not");
    (first <= MOST_SCORES).then_some(Block::Table(caption, shown))
}

fn band_table(report: &FitReport) -> Option<Block> {
    let (table, found) = (report.table("bands")?, Classification::of(&report.units.table, &report.options.cut)?);
    let mut shown = bands::in_words(table)?;
    let mut caption = format!("Each band's share of the population, with a {} interval", report.fit.level());
    if !report.is_sample() {
        let placed = column(table, "units").into_iter().map(|units| counted(units as usize, report.terms().unit));
        let rightly = column(table, "accuracy")
            .into_iter()
            .map(|share| if share.is_nan() { String::new() } else { percent(share) });
        shown = shown.with_text("placed", placed).with_text("rightly", rightly);
        caption += &format!(". Placing by pm is right for {}", percent(found.accuracy));
    }
    Some(Block::Table(caption, shown))
}
