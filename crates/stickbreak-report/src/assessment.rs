//! The parts of a test's report that come from covariates, item bias and sampling weights.

use stickbreak::Record;
use stickbreak::posterior::dif::{NEGLIGIBLE, SURE};
use stickbreak::table::Table;
use stickbreak::words::{capitalised, count, estimate, number};

use crate::figure::colour;
use crate::{Axis, Block, Figure, Layer, Page, Section};

/// The rows of the figure of departures: those that are flagged, and then the largest.
const MOST_DRAWN: usize = 60;
const MOST_NAMED: usize = 5;

/// Adds to the page of a test whatever its tables allow: `whole_density`, `dif`, `dif_totals`, `weighted` and
/// `weighted_density`. `theta` names the trait.
pub fn add<'t>(page: &mut Page, fit: &Record, theta: &str, table: impl Fn(&str) -> Option<&'t Table>) {
    let (mut sections, mut methods) = (Vec::new(), Vec::new());
    if let Some(density) = table("whole_density") {
        sections.push(Section { title: "The whole population".into(), blocks: vec![whole(density, theta).into()] });
    }
    if let Some((items, totals)) = table("dif").zip(table("dif_totals")) {
        page.findings.push(dif_finding(items, totals));
        let blocks = vec![
            departures(items).into(),
            Block::Table(
                "Each item's departure in each group. A positive shift, in logits, makes it harder there".into(),
                items.clone(),
            ),
            Block::Table("What all the departures together add to a group's mean total score".into(), totals.clone()),
        ];
        sections.push(Section { title: "Item bias".into(), blocks });
        methods.extend(fit.model().test.as_ref().and_then(|test| test.dif).map(|prior| {
            format!(
                "Items could depart from their common or anchored values by a shift in logits and, where slopes were free, a \
                 log ratio of slopes. Each had a Cauchy prior with scale {}, times a normal with standard deviation {} and {}. \
                 An item was flagged when it departed by over {NEGLIGIBLE} in one direction with probability {SURE}.",
                prior.scale, prior.reaches[0], prior.reaches[1]
            )
        }));
    }
    if let Some((statistics, density)) = table("weighted").zip(table("weighted_density")) {
        if let Some(([mean, ..], [error, ..])) = statistics.numbers("estimate").zip(statistics.numbers("se")) {
            page.findings.push(format!(
                "With the sampling weights, the mean is {}.",
                estimate(*mean, mean - 1.96 * error, mean + 1.96 * error)
            ));
        }
        let blocks = vec![
            weighted(density, theta).into(),
            Block::Table("Weighted statistics, with their standard errors".into(), statistics.clone()),
        ];
        sections.push(Section { title: "The surveyed population".into(), blocks });
        methods.push(
            "Sampling weights stayed out of the likelihood. Weighted statistics were taken from plausible values, and their \
             sampling and measurement errors were joined by Rubin's rules."
                .into(),
        );
    }
    if let Some(last) = page.sections.last_mut() {
        last.blocks.extend(methods.into_iter().map(Block::Text));
    }
    let place = page
        .sections
        .iter()
        .position(|section| section.title == "Model checks")
        .unwrap_or(page.sections.len().saturating_sub(2));
    page.sections.splice(place..place, sections);
}

fn reals(table: &Table, name: &str) -> Vec<f64> {
    table.column(name).map(|column| column.reals()).unwrap_or_default()
}

fn labels(items: &Table) -> Vec<String> {
    let [names, groups] = ["item", "group"].map(|name| items.text(name).unwrap_or_default());
    let has_one_group = groups.iter().all(|group| *group == groups[0]);
    names
        .iter()
        .zip(groups)
        .map(|(item, group)| if has_one_group { item.clone() } else { format!("{item} in {group}") })
        .collect()
}

/// The rows, with the flagged ones first and then by the size of the shift.
fn by_importance(items: &Table) -> Vec<usize> {
    let [flags, shifts] = ["flagged", "shift"].map(|name| reals(items, name));
    let mut rows: Vec<_> = (0..items.rows()).collect();
    rows.sort_by(|&a, &b| flags[b].total_cmp(&flags[a]).then(shifts[b].abs().total_cmp(&shifts[a].abs())));
    rows
}

/// Which items depart, and what that does to total scores.
pub fn dif_finding(items: &Table, totals: &Table) -> String {
    let (flagged, labels, shifts) =
        (reals(items, "flagged").iter().sum::<f64>() as usize, labels(items), reals(items, "shift"));
    if flagged == 0 {
        return format!("None of the {} comparisons of an item shows bias.", count(items.rows()));
    }
    let named: Vec<_> = by_importance(items)
        .into_iter()
        .take(flagged.min(MOST_NAMED))
        .map(|row| format!("{} ({} logits)", labels[row], number(shifts[row])))
        .collect();
    let [means, lower, upper] = ["mean", "lower", "upper"].map(|name| reals(totals, name));
    let most = (0..means.len()).max_by(|&a, &b| means[a].abs().total_cmp(&means[b].abs())).unwrap_or(0);
    format!(
        "Items show bias in {} of {} comparisons{} {}. All departures together change the mean total score of {} by {}.",
        count(flagged),
        count(items.rows()),
        if flagged > MOST_NAMED { ", most of all" } else { ":" },
        named.join(", "),
        totals.text("group").map_or("", |groups| &groups[most]),
        estimate(means[most], lower[most], upper[most])
    )
}

fn departures(items: &Table) -> Figure {
    let mut rows = by_importance(items);
    rows.truncate(MOST_DRAWN);
    rows.sort_unstable_by(|a, b| b.cmp(a));
    let (labels, shown) = (labels(items), items.at_rows(&rows));
    let flagged = reals(&shown, "flagged")
        .into_iter()
        .zip(reals(&shown, "shift"))
        .map(|(flag, shift)| if flag > 0.0 { shift } else { f64::NAN });
    let data = shown
        .select(["item", "group", "shift", "lower", "upper"])
        .with_counts("row", 1..=rows.len())
        .with_numbers("flagged_shift", flagged);
    let part = if rows.len() < items.rows() {
        format!(" The {MOST_DRAWN} that matter most are shown.")
    } else {
        String::new()
    };
    Figure::new("dif", "How much harder each item is than it should be", data)
        .caption(format!(
            "Shifts with 95% intervals, for people who are level on the test. An item may also be flagged for its slope.{part}"
        ))
        .axes(Axis::new("Shift, in logits").rule(0.0), Axis::named(rows.iter().map(|&row| labels[row].clone())))
        .layer(Layer::intervals(["lower", "row"], ["upper", "row"]))
        .layer(Layer::points("shift", "row").label("Shift"))
        .layer(Layer::points("flagged_shift", "row").colour(colour::CONTRAST).size(8.0).label("Flagged"))
}

fn whole(density: &Table, theta: &str) -> Figure {
    Figure::new("whole_density", format!("The distribution of {theta}, covariates included"), density.clone())
        .caption("The first density of this page is that of people with the average covariates. This one is of everyone, and so is wider.")
        .axes(Axis::new(capitalised(theta)), Axis::new("Density").rule(0.0))
        .layer(Layer::line("theta", "mean").label("Estimate"))
        .layer(Layer::band("theta", "lower", "upper").label("95% band"))
}

fn weighted(density: &Table, theta: &str) -> Figure {
    let places = reals(density, "theta");
    Figure::new("weighted_density", format!("The distribution of {theta}, with and without the weights"), density.clone())
        .caption("Both are of the plausible values. The bars describe the surveyed population, and the line the people who were tested.")
        .axes(Axis::new(capitalised(theta)), Axis::new("Density").rule(0.0))
        .layer(Layer::bars("theta", "weighted", 0.94 * (places[1] - places[0])).opacity(0.55).label("Weighted"))
        .layer(Layer::line("theta", "unweighted").colour(colour::CONTRAST).label("Unweighted"))
}
