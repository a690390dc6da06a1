//! The parts of a summary that only some fits have: heterogeneity, coefficients and groups.

use stickbreak::{
    Record,
    posterior::shape::PopulationFindings,
    presentation::Transform,
    table::Table,
    words::{counted, number, p_value, percent},
};

use crate::{results::Results, text};

/// The longest of these tables that is worth printing.
const ROWS_SHOWN: usize = 24;

/// Labelled lines on the spread within units, the share explained, the sign of the centre, I-squared and Q.
pub(crate) fn lines(fit: &Record, found: &PopulationFindings) -> Vec<(String, String)> {
    let share = |points: [f64; 3]| {
        let [median, lower, upper] = points.map(percent);
        format!("{median} ({lower} to {upper})")
    };
    let above =
        || (format!("centre above {}", fit.transform().cut(0.0)), format!("chance {}", percent(found.p_positive)));
    let mut lines = Vec::from_iter(fit.has_null().then(above));
    lines.extend(found.share_explained.map(|explained| ("share explained".into(), share(explained.points()))));
    if let Some(found) = found.heterogeneity {
        lines.extend(found.new_row.map(|ends| ("a new row".into(), fit.transform().rounded(ends).join(" to "))));
        lines.push(("I-squared".into(), share(found.i_squared.points())));
        lines.push((
            "Q".into(),
            format!("{} on {} of freedom, {}", number(found.q), counted(found.df, "degree"), p_value(found.p)),
        ));
    }
    lines
}

fn bracketed(table: &Table, names: [&str; 3], transform: Transform) -> Vec<String> {
    let [estimates, lower, upper] = names.map(|name| table.numbers(name).unwrap_or_default());
    (0..table.rows()).map(|row| transform.bracketed([estimates[row], lower[row], upper[row]])).collect()
}

/// Differences on the modelled scale, and where those are logs, as ratios too.
fn differences(fit: &Record, table: &Table, labels: &[&str]) -> Table {
    let (posterior, is_log) =
        (["mean", "lower", "upper"], matches!(fit.transform(), Transform::Exp | Transform::Logistic));
    let mut shown =
        table.select(labels.iter().copied()).with_text("estimate", bracketed(table, posterior, Transform::None));
    if is_log {
        let heading = if fit.transform() == Transform::Exp { "as a ratio" } else { "as an odds ratio" };
        shown = shown.with_text(heading, bracketed(table, posterior, Transform::Exp));
    }
    shown.with_text(
        "chance above 0",
        table.numbers("p_positive").unwrap_or_default().iter().map(|&chance| percent(chance)),
    )
}

fn titled(title: String, table: &Table, file: &str) -> String {
    let shown = table.at_rows(&Vec::from_iter(0..table.rows().min(ROWS_SHOWN)));
    let rest = table.rows() - shown.rows();
    let more = if rest > 0 { format!("  and {rest} more in the table {file}\n") } else { String::new() };
    format!("\n{title}\n{}{more}", text::table(&shown))
}

/// The tables of coefficients, groups and contrasts, each after a blank line.
pub(crate) fn tables(fit: &Record, results: &Results) -> String {
    let (theta, level, mut out) = (fit.words().theta, fit.level(), String::new());
    if let Some(table) = results.table("coefficients") {
        let theta = if fit.data().structure.mixed.is_some() { fit.data().kind().words().scale } else { theta };
        let title = format!("Coefficients ({theta}), with {level} intervals");
        out += &titled(title, &differences(fit, table, &["term"]), "coefficients");
    }
    if let Some(table) = results.table("groups") {
        let shown = table
            .select(["group", "units"])
            .with_text("centre", bracketed(table, ["mean", "mean_lower", "mean_upper"], fit.transform()))
            .with_text("spread (SD)", bracketed(table, ["sd", "sd_lower", "sd_upper"], Transform::None));
        out += &titled(format!("Groups ({}), with {level} intervals", fit.natural_name()), &shown, "groups");
    }
    if let Some(table) = results.table("contrasts") {
        let statistics = table.text("statistic").unwrap_or_default();
        let means = table.at_rows(&(0..table.rows()).filter(|&row| statistics[row] == "mean").collect::<Vec<_>>());
        let title = format!("Differences between the groups' centres ({theta})");
        out += &titled(title, &differences(fit, &means, &["group", "versus"]), "contrasts");
    }
    out
}
