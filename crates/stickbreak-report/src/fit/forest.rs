//! The forest plot: each unit alone and with the help of the others, each group, the centre and a new unit.

use stickbreak::data::Kind;
use stickbreak::presentation::{Order, Transform};
use stickbreak::table::{Column, Table};
use stickbreak::words::{capitalised, rounded};

use super::{FitReport, column};
use crate::figure::{Side, TextColumn, colour};
use crate::{Axis, Figure, Layer};

/// Half the height of a diamond, in rows.
const DIAMOND: f64 = 0.36;

/// One line of the plot.
enum Line {
    Gap,
    Heading(String),
    Unit(usize),
    /// A label, and a centre with its interval.
    Centre(String, [f64; 3]),
    /// A label, and the interval for something new.
    New(&'static str, [f64; 2]),
}

/// Each unit's name.
pub(super) fn names(table: &Table) -> Vec<String> {
    match table.column("id") {
        Some(Column::Text(ids)) => ids.clone(),
        _ => column(table, "id").iter().map(|row| format!("Unit {row}")).collect(),
    }
}

/// The lines, from the top.
fn lines(report: &FitReport) -> Vec<Line> {
    let (data, table) = (report.fit.data(), &report.units.table);
    let keys = match report.fit.options().presentation.order {
        None | Some(Order::Input) => vec![0.0; table.rows()],
        Some(Order::Effect) => column(table, "pm"),
        Some(Order::Precision) => column(table, "se"),
    };
    let mut lines = Vec::new();
    for (group, mut members) in data.group_members().into_iter().enumerate() {
        members.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        let own = data.structure.groups.as_ref().zip(report.table("groups"));
        lines.extend(own.map(|(groups, _)| Line::Heading(format!("{}: {}", groups.column, groups.levels[group]))));
        lines.extend(members.into_iter().map(Line::Unit));
        let centre = |groups: &Table| ["mean", "mean_lower", "mean_upper"].map(|name| column(groups, name)[group]);
        lines.extend(own.map(|(_, groups)| Line::Centre("Centre of the group".into(), centre(groups))));
        lines.push(Line::Gap);
    }
    let label = match (&data.structure.covariates, &data.structure.groups) {
        (Some(_), _) => "Centre at average covariates",
        (None, Some(_)) => "Centre of all",
        (None, None) => "Centre",
    };
    lines.extend([
        Line::Centre(label.into(), report.population.centre.points()),
        Line::New("A new unit", report.population.prediction),
    ]);
    let new_row = report.population.heterogeneity.and_then(|found| found.new_row);
    lines.extend(new_row.map(|ends| Line::New("A row of a new unit", ends)));
    lines
}

/// The headings of the data that are worth printing, and each unit's cells under them.
fn observed(report: &FitReport) -> Vec<(&'static str, Vec<String>)> {
    let data = report.fit.data();
    let each =
        |cell: &dyn Fn(&[f64]) -> String| (0..data.units()).map(|row| cell(data.observations.row(row))).collect();
    match (&data.structure.nesting, data.kind()) {
        (Some(nesting), _) => {
            vec![("Rows", (0..data.units()).map(|unit| nesting.rows_of(unit).len().to_string()).collect())]
        }
        (None, Kind::Tables) => vec![
            ("Treated", each(&|row| format!("{}/{}", row[0], row[0] + row[1]))),
            ("Control", each(&|row| format!("{}/{}", row[2], row[2] + row[3]))),
        ],
        (None, Kind::Binomial) if report.is_rate_ratio_of_arms() => {
            vec![("Events", each(&|row| format!("{} v {}", row[0], row[1] - row[0])))]
        }
        (None, Kind::Binomial) => vec![("Events", each(&|row| format!("{}/{}", row[0], row[1])))],
        (None, Kind::Poisson) => vec![("Events", each(&|row| row[0].to_string()))],
        (None, Kind::Estimates | Kind::Values | Kind::Responses) => Vec::new(),
    }
}

pub(super) fn figure(report: &FitReport) -> Figure {
    let (table, lines, level, transform) =
        (&report.units.table, lines(report), report.fit.level(), report.fit.transform());
    let (names, [estimates, errors, means, lower, upper]) =
        (names(table), ["estimate", "se", "pm", "lower", "upper"].map(|name| column(table, name)));
    let own = |unit: usize| [0.0, -1.0, 1.0].map(|side| estimates[unit] + side * level.half_width() * errors[unit]);
    let part = |(place, line): (usize, &Line)| {
        let (row, numbers) = ((lines.len() - place) as f64, Table::default());
        match line {
            Line::Gap | Line::Heading(_) => numbers,
            Line::Unit(unit) => table
                .select(["estimate", "pm", "lower", "upper"])
                .at_rows(&[*unit])
                .with_text("id", [&names[*unit]])
                .with_numbers("estimate_lower", [own(*unit)[1]])
                .with_numbers("estimate_upper", [own(*unit)[2]])
                .with_numbers("estimate_row", [row + 0.17])
                .with_numbers("row", [row - 0.17]),
            Line::Centre(label, [centre, lower, upper]) => numbers
                .with_text("id", [label; 3])
                .with_numbers("diamond", [row; 3])
                .with_numbers("centre", [*lower, *centre, *upper])
                .with_numbers("diamond_bottom", [row, row - DIAMOND, row])
                .with_numbers("diamond_top", [row, row + DIAMOND, row]),
            Line::New(label, [lower, upper]) => numbers
                .with_text("id", [*label])
                .with_numbers("row", [row])
                .with_numbers("prediction_lower", [*lower])
                .with_numbers("prediction_upper", [*upper]),
        }
    };
    let data = Table::stack(&lines.iter().enumerate().map(part).collect::<Vec<_>>());
    let data = data
        .select(["id"])
        .with_columns_of(&data, data.columns().iter().map(|(name, _)| &**name).filter(|&name| name != "id"));

    // All rows have the decimals that suit a typical one, but a small ratio keeps a figure.
    let mut widths: Vec<f64> =
        lower.iter().zip(&upper).map(|(&low, &high)| transform.apply(high) - transform.apply(low)).collect();
    widths.sort_unstable_by(f64::total_cmp);
    let typical = widths[widths.len() / 2] / 2.0;
    let shown = |value: f64| match transform.apply(value) {
        ratio if transform == Transform::Exp => {
            rounded(ratio, typical.min(5.0 * ratio).min(if typical < 10.0 { 0.5 } else { typical }))
        }
        other => rounded(other, typical),
    };
    let bracketed =
        |[estimate, lower, upper]: [f64; 3]| format!("{} ({} to {})", shown(estimate), shown(lower), shown(upper));
    // The positions of an axis run upwards.
    let cells = |cell: &dyn Fn(&Line) -> Option<String>| {
        lines.iter().rev().map(|line| cell(line).unwrap_or_default()).collect()
    };
    let of_units = |cell: &dyn Fn(usize) -> String| {
        cells(&|line| if let Line::Unit(unit) = line { Some(cell(*unit)) } else { None })
    };
    let mut columns: Vec<_> = observed(report)
        .into_iter()
        .map(|(heading, values)| TextColumn { heading: heading.into(), cells: of_units(&|unit| values[unit].clone()) })
        .collect();
    columns.push(TextColumn {
        heading: format!("Own estimate ({level})"),
        cells: of_units(&|unit| if errors[unit].is_nan() { String::new() } else { bracketed(own(unit)) }),
    });
    let posterior = cells(&|line| match line {
        Line::Gap | Line::Heading(_) => None,
        Line::Unit(unit) => Some(bracketed([means[*unit], lower[*unit], upper[*unit]])),
        Line::Centre(_, values) => Some(bracketed(*values)),
        Line::New(_, ends) => Some(format!("({})", ends.map(shown).join(" to "))),
    });
    columns.push(TextColumn { heading: format!("Posterior ({level})"), cells: posterior });
    let labels: Vec<String> = cells(&|line| match line {
        Line::Gap => None,
        Line::Heading(label) | Line::Centre(label, _) => Some(label.clone()),
        Line::Unit(unit) => Some(names[*unit].clone()),
        Line::New(label, _) => Some((*label).into()),
    });
    let is_strong = |(_, line): &(usize, &Line)| matches!(line, Line::Heading(_) | Line::Centre(..));
    let strong = (1..).zip(lines.iter().rev()).filter(is_strong).map(|(position, _)| position).collect();

    let mut caption = format!(
        "Black is each unit's own estimate with its {level} confidence interval, and blue its posterior mean and \
         interval. A diamond spans the interval of a centre, and the bar shows where a new unit's {} would fall.",
        report.fit.natural_name()
    );
    caption += if report.fit.has_null() { " The upright line marks no effect." } else { "" };
    if !matches!(report.fit.data().kind(), Kind::Estimates | Kind::Values) {
        caption +=
            " The own estimates of counts are approximate, above all where a count is zero. The fit does not use them.";
    }
    let figure = Figure::new("forest", format!("{} of each unit", capitalised(report.fit.natural_name())), data)
        .caption(caption)
        .axes(report.natural_axis(), Axis { columns, strong, ..Axis::named(labels) })
        .layer(
            Layer::intervals(["estimate_lower", "estimate_row"], ["estimate_upper", "estimate_row"])
                .colour(colour::DATA)
                .size(1.0),
        )
        .layer(Layer::points("estimate", "estimate_row").colour(colour::DATA).size(5.0).label("Own estimate"))
        .layer(Layer::intervals(["lower", "row"], ["upper", "row"]).size(1.8))
        .layer(Layer::points("pm", "row").size(5.5).label("Posterior"))
        .layer(Layer::band("centre", "diamond_bottom", "diamond_top").group("diamond").opacity(1.0))
        .layer(
            Layer::intervals(["prediction_lower", "row"], ["prediction_upper", "row"])
                .colour(colour::CONTRAST)
                .size(5.0),
        );
    report.natural(figure, Side::X)
}
