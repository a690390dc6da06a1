//! The figures and tables of the predictive checks.

use stickbreak::numerics::normal;
use stickbreak::table::Table;

use super::{FitReport, column, thinned};
use crate::figure::colour;
use crate::{Axis, Block, Figure, Layer};

const ITEM_PANELS: usize = 6;
/// Points in a scatter. The most extreme are always among them.
const MOST_POINTS: usize = 1_200;
const LISTED_PAIRS: usize = 10;

pub(super) fn blocks(report: &FitReport) -> Vec<Block> {
    let table = |name| report.checks.table(name);
    let mut blocks = Vec::from_iter(table("check_scores").map(|table| scores(table).into()));
    if let (Some(items), Some(groups)) = (table("check_items"), table("check_item_groups")) {
        blocks.extend(item_fit(report, items, groups).map(Block::from));
        let caption = "Item fit. rmsd is the typical gap between observed and expected, as a share of the top score";
        blocks.push(Block::Table(caption.into(), items.clone()));
    }
    if let Some(table) = table("check_pairs") {
        let worst = table.at_rows(&(0..table.rows().min(LISTED_PAIRS)).collect::<Vec<_>>());
        blocks.extend([
            pairs(table).into(),
            Block::Table("The pairs whose odds ratios are least as expected".into(), worst),
        ]);
    }
    blocks.extend(table("check_units").map(|table| outliers(table, report.terms().unit).into()));
    let caption =
        "The spread of the observed values, beside the median and the middle 95% of replicates from the model";
    blocks.extend(table("check_spread").map(|table| Block::Table(caption.into(), table.clone())));
    for (name, subject) in [("check_within", "The residuals within units"), ("check_between", "The units' own levels")]
    {
        let caption = format!("{subject}, beside the median and the middle 95% of replicates from the model");
        blocks.extend(table(name).map(|table| Block::Table(caption, table.clone())));
    }
    let caption = "Unused columns, each with the share of the units' variation that lies between its levels";
    blocks.extend(table("check_groupings").map(|table| Block::Table(caption.into(), table.clone())));
    blocks
}

/// The fit of these items alone.
pub(super) fn of_items(report: &FitReport, chosen: &[usize]) -> Option<Block> {
    let items = report.checks.table("check_items")?.at_rows(chosen);
    item_fit(report, &items, report.checks.table("check_item_groups")?).map(Block::from)
}

/// Adds a copy of a column that is NaN in the rows that are not flagged, and says whether any is.
fn with_flagged(table: Table, name: &str) -> (Table, bool) {
    let (values, flags) = (column(&table, name), column(&table, "flagged"));
    let marked = values.into_iter().zip(&flags).map(|(value, &flag)| if flag > 0.0 { value } else { f64::NAN });
    (table.with_numbers(format!("{name}_flagged"), marked), flags.iter().any(|&flag| flag > 0.0))
}

fn scores(table: &Table) -> Figure {
    let [observed, expected] = ["observed", "expected"].map(|name| column(table, name));
    let occurs = |&score: &usize| observed[score] > 0.0 || expected[score] > 0.05;
    let (first, last) = ((0..table.rows()).find(occurs).unwrap_or(0), (0..table.rows()).rfind(occurs).unwrap_or(0));
    let shown: Vec<usize> = thinned(last + 1 - first, MOST_POINTS).map(|place| first + place).collect();
    Figure::new("check_scores", "Total scores, observed and expected", table.at_rows(&shown))
        .caption(
            "The number of people with each total score, beside the number that the model expects of people who meet \
             the same items. About one bar in twenty may end outside the band by chance.",
        )
        .axes(Axis::new("Total score").whole(), "People")
        .layer(Layer::bars("score", "observed", 0.8).colour(colour::MUTED).label("Observed"))
        .layer(Layer::line("score", "expected").label("Expected"))
        .layer(Layer::band("score", "lower", "upper").label("95% range"))
}

fn item_fit(report: &FitReport, items: &Table, groups: &Table) -> Option<Figure> {
    let [statistics, degrees, gaps, flags] = ["chi_square", "df", "rmsd", "flagged"].map(|name| column(items, name));
    // Flagged items come first, by the size of their misfit; the others follow by the evidence for any.
    let excess = |item: usize| {
        if flags[item] > 0.0 { gaps[item] } else { (statistics[item] - degrees[item]) / degrees[item].sqrt() }
    };
    let mut worst: Vec<usize> = (0..items.rows()).filter(|&item| degrees[item] > 0.0).collect();
    worst.sort_by(|&a, &b| flags[b].total_cmp(&flags[a]).then(excess(b).total_cmp(&excess(a))));
    let which =
        if worst.len() > ITEM_PANELS { "the six items that fit worst" } else { "each item, from the worst fitting" };
    worst.truncate(ITEM_PANELS);
    let (names, owners) = (items.text("item")?, groups.text("item")?);
    let cells = worst
        .iter()
        .flat_map(|&item| (0..owners.len()).filter(move |&row| owners[row] == names[item]).map(move |row| (item, row)));
    let (of_item, of_group): (Vec<usize>, Vec<usize>) = cells.unzip();
    let data = groups.at_rows(&of_group).with_counts("flagged", of_item.iter().map(|&item| flags[item] as usize));
    let (data, is_any_flagged) = with_flagged(data, "observed");
    let order = if report.checks.is_adaptive() { "levels of the trait" } else { "total scores" };
    let figure = Figure::new("check_items", "Item fit", data)
        .caption(format!(
            "The mean score on {which}, in groups of people from the lowest {order} to the highest. An item is \
             flagged only if its misfit is more than chance would give in a test of this length."
        ))
        .axes(Axis::new("Score group").whole(), Axis::new("Mean item score, from 0 to 1").rule(0.0).rule(1.0))
        .layer(Layer::line("group", "expected").size(1.5).label("Expected"))
        .layer(Layer::band("group", "lower", "upper").label("95% range"))
        .layer(Layer::points("group", "observed").colour(colour::DATA).size(5.0).label("Observed"))
        .layers(
            is_any_flagged
                .then(|| Layer::points("group", "observed_flagged").colour(colour::CONTRAST).label("Flagged item")),
        )
        .panels("item");
    (!worst.is_empty()).then_some(figure)
}

fn pairs(table: &Table) -> Figure {
    // The table is sorted from the least expected pair, so its head is kept whole and the rest is thinned.
    let head = table.rows().min(MOST_POINTS / 6);
    let shown: Vec<usize> =
        (0..head).chain(thinned(table.rows() - head, MOST_POINTS - head).map(|row| head + row)).collect();
    let note = if shown.len() < table.rows() {
        " The least expected pairs are all shown, with a sample of the others."
    } else {
        ""
    };
    let (data, is_any_flagged) = with_flagged(table.at_rows(&shown), "observed");
    let (expected, ends) = (column(&data, "expected"), data.rows() - 1);
    let [least, most] = [f64::min, f64::max].map(|pick| expected.iter().copied().reduce(pick).unwrap_or(1.0));
    let diagonal = (0..=ends).map(|row| [least, most].get(row).copied().unwrap_or(f64::NAN));
    Figure::new("check_pairs", "Pairs of items", data.with_numbers("diagonal", diagonal))
        .caption(format!(
            "Each point is the odds ratio of one pair. A pair far above the line shares more than the trait, such as a \
             passage or a copied answer.{note}"
        ))
        .axes(Axis::new("Expected odds ratio").log(), Axis::new("Observed odds ratio").log())
        .layer(Layer::line("diagonal", "diagonal").colour(colour::GREY).size(1.2))
        .layer(Layer::points("expected", "observed").size(if ends > 100 { 4.0 } else { 6.0 }).opacity(if ends > 100 {
            0.45
        } else {
            0.9
        }))
        .layers(
            is_any_flagged
                .then(|| Layer::points("expected", "observed_flagged").colour(colour::CONTRAST).label("Flagged")),
        )
}

fn outliers(table: &Table, unit: &str) -> Figure {
    const ENDS: usize = 50;
    let mut order: Vec<(f64, usize)> = column(table, "z").into_iter().zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (units, ends) = (order.len(), ENDS.min(order.len()));
    let mut places: Vec<usize> = thinned(units, MOST_POINTS / 2).chain(0..ends).chain(units - ends..units).collect();
    places.sort_unstable();
    places.dedup();
    let expected = places.iter().map(|&place| normal::quantile((place as f64 + 0.5) / units as f64));
    let sorted = table.at_rows(&places.iter().map(|&place| order[place].1).collect::<Vec<_>>());
    let (data, is_any_flagged) =
        with_flagged(sorted.select(["id", "z", "flagged"]).with_numbers("expected", expected), "z");
    Figure::new("check_outliers", "Outliers", data)
        .caption(format!(
            "How far out each {unit} lies in the population that the others form, as a normal score. If the model fits, \
             the points follow the line."
        ))
        .axes("Expected normal score", "Observed normal score")
        .layer(Layer::line("expected", "expected").colour(colour::GREY).size(1.2))
        .layer(Layer::points("expected", "z").size(if units > 100 { 4.0 } else { 6.0 }).opacity(0.8))
        .layers(is_any_flagged.then(|| Layer::points("expected", "z_flagged").colour(colour::CONTRAST).size(7.0).label("Flagged")))
}
