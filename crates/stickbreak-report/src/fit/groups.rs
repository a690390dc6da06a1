//! Each group's population, and the differences between groups, in any fit that has them.

use stickbreak::presentation::Transform;
use stickbreak::table::Table;
use stickbreak::words::percent;

use super::natural::bracketed;
use super::population::visible;
use super::{FitReport, column, thinned};
use crate::figure::{Side, colour};
use crate::{Axis, Block, Figure, Layer};

/// With more groups than there are colours, each gets a panel.
const MOST_OVERLAID: usize = 6;
const MOST_PANELS: usize = 24;
const MOST_NAMED: usize = 60;
const CURVE_POINTS: usize = 120;

/// The rows of the contrasts that are of one statistic.
fn of_statistic(contrasts: &Table, wanted: &str) -> Vec<usize> {
    let statistics = contrasts.text("statistic").unwrap_or_default();
    (0..statistics.len()).filter(|&row| statistics[row] == wanted).collect()
}

pub(super) fn findings(report: &FitReport) -> Option<String> {
    let (contrasts, groups) = (report.table("contrasts")?, report.fit.data().structure.groups.as_ref()?);
    let [mean, lower, upper] = ["mean", "lower", "upper"].map(|name| column(contrasts, name));
    let (names, others, means) = (contrasts.text("group")?, contrasts.text("versus")?, of_statistic(contrasts, "mean"));
    let place = (0..means.len()).max_by(|&a, &b| mean[means[a]].abs().total_cmp(&mean[means[b]].abs()))?;
    let (row, chance) = (means[place], mean[of_statistic(contrasts, "outscores")[place]]);
    let opening = match means.len() {
        1 => format!("Each level of {} has a population of its own.", groups.column),
        pairs => format!(
            "Each of the {} levels of {} has a population of its own, and the centres differ clearly in {} of {pairs} \
             pairs. The largest gap is this.",
            groups.levels.len(),
            groups.column,
            means.iter().filter(|&&row| lower[row] > 0.0 || upper[row] < 0.0).count()
        ),
    };
    Some(format!(
        "{opening} The mean {} in {} less that in {} is {}, and one {} from the first lies above one from the second \
         with probability {}.",
        report.terms().theta,
        names[row],
        others[row],
        report.stated_as(Transform::None, [mean[row], lower[row], upper[row]]),
        report.terms().unit,
        percent(chance)
    ))
}

pub(super) fn blocks(report: &FitReport) -> Vec<Block> {
    let Some(groups) = report.table("groups") else { return Vec::new() };
    let (transform, level) = (report.fit.transform(), report.fit.level());
    let with = |table: Table, heading: &str, name: &str, transform| {
        table.with_text(
            heading,
            bracketed(groups, [name, &format!("{name}_lower"), &format!("{name}_upper")], transform),
        )
    };
    let mut table = with(groups.select(["group", "units"]), "centre", "mean", transform);
    table = with(with(table, "median", "q50", transform), "spread (SD)", "sd", Transform::None);
    let shares = groups.columns().iter().map(|(name, _)| name).filter(|name| {
        name.starts_with("share_") && groups.column(&format!("{name}_lower")).is_some() && report.shows_share()
    });
    table = shares.fold(table, |table, name| with(table, &name.replace('_', " "), name, Transform::None));
    let scale = match transform {
        Transform::None => String::new(),
        _ => format!(". The spread is that of the {}", report.terms().theta),
    };
    let mut blocks =
        vec![Block::Table(format!("Each group's {}, with {level} intervals{scale}", report.fit.natural_name()), table)];
    blocks.extend(densities(report).into_iter().chain(centres(report, groups)).map(Block::from));
    if let Some(contrasts) = report.table("contrasts") {
        let mut rows = ["mean", "sd", "q50", "outscores"].map(|statistic| of_statistic(contrasts, statistic)).concat();
        rows.sort_unstable();
        let caption = format!(
            "Each group less another, on the scale of the {}. outscores is the chance that one of its {} lies above one \
             of the other's",
            report.terms().theta,
            report.terms().units
        );
        blocks.push(Block::Table(caption, contrasts.at_rows(&rows)));
    }
    blocks
}

fn densities(report: &FitReport) -> Option<Figure> {
    let (all, names) = (report.table("group_densities")?, report.fit.data().group_names());
    let owners = all.text("group").filter(|_| names.len() <= MOST_PANELS)?;
    let is_overlaid = names.len() <= MOST_OVERLAID;
    let curve = |(group, name): (usize, &String)| {
        let own = all.at_rows(&(0..all.rows()).filter(|&row| owners[row] == *name).collect::<Vec<_>>());
        let shown = visible(&own);
        let own = own.at_rows(&thinned(shown.len(), CURVE_POINTS).map(|place| shown[place]).collect::<Vec<_>>());
        let own = report.natural_heights(&own, &["mean", "lower", "upper"]);
        // A layer draws the rows in which its columns have values.
        let place = column(&own, "theta");
        if is_overlaid { own.with_numbers(format!("theta_{}", group + 1), place) } else { own }
    };
    let layers = |x: &str, colour: &str| {
        [Layer::band(x, "lower", "upper").colour(colour).opacity(0.12), Layer::line(x, "mean").colour(colour)]
    };
    let title = format!("The distribution of {} in each group", report.terms().thetas);
    let figure = Figure::new("groups", title, Table::stack(&names.iter().enumerate().map(curve).collect::<Vec<_>>()))
        .caption("Each group's density, with a band that holds 95% of the draws at each point.")
        .axes(report.natural_axis(), Axis::new("Density").rule(0.0));
    let labelled = |(group, name): (usize, &String)| {
        let [band, line] = layers(&format!("theta_{}", group + 1), colour::series(group));
        [band, line.label(name)]
    };
    let figure = match is_overlaid {
        true => figure.layers(names.iter().enumerate().flat_map(labelled)),
        false => figure.layers(layers("theta", colour::MAIN)).panels("group"),
    };
    Some(report.natural(figure, Side::X))
}

fn centres(report: &FitReport, groups: &Table) -> Option<Figure> {
    let names = groups.text("group").filter(|names| (3..=MOST_NAMED).contains(&names.len()))?;
    let data = groups
        .select(["group", "mean", "mean_lower", "mean_upper", "prediction_lower", "prediction_upper"])
        .with_counts("row", (1..=names.len()).rev());
    let level = report.fit.level();
    let range = Layer::intervals(["prediction_lower", "row"], ["prediction_upper", "row"]).size(7.0).opacity(0.2);
    let figure = Figure::new("group_centres", "The groups side by side", data)
        .caption(format!(
            "Each group's centre with its {level} interval, and where a new {} would fall.",
            report.terms().unit
        ))
        .axes(report.natural_axis(), Axis::named(names.iter().rev()))
        .layer(range.label(format!("{level} of new {}", report.terms().units)))
        .layer(Layer::intervals(["mean_lower", "row"], ["mean_upper", "row"]).size(2.0))
        .layer(Layer::points("mean", "row").label("Centre"));
    Some(report.natural(figure, Side::X))
}
