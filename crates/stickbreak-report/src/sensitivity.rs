//! A fit's headline results under other priors, as figures and as one sentence for a paper.

use stickbreak::table::Table;
use stickbreak::words::{count, percent, rounded};

use crate::figure::colour;
use crate::{Axis, Block, Figure, Layer, Page};

/// The quantities that the figure has room for.
const MOST_PANELS: usize = 6;

/// One quantity under every prior whose results can be trusted. The first is the fit's own.
struct Quantity<'a> {
    name: &'a str,
    rows: Vec<usize>,
}

fn quantities(headlines: &Table) -> Vec<Quantity<'_>> {
    let mut found: Vec<Quantity> = Vec::new();
    for (row, name) in headlines.text("quantity").into_iter().flatten().enumerate() {
        match found.iter_mut().find(|quantity| quantity.name == name) {
            Some(quantity) => quantity.rows.push(row),
            None => found.push(Quantity { name, rows: vec![row] }),
        }
    }
    found
}

/// `headlines` has `prior, quantity, estimate, lower, upper`.
pub fn sentence(headlines: &Table) -> String {
    let [estimates, lower, upper] =
        ["estimate", "lower", "upper"].map(|name| headlines.numbers(name).unwrap_or_default());
    let (priors, quantities) = (headlines.text("prior").unwrap_or_default(), quantities(headlines));
    let Some(first) = quantities.first().filter(|first| first.rows.len() > 1) else { return String::new() };
    let width = |row: usize| upper[row] - lower[row];
    let change = |own: usize, row: usize| {
        [estimates, lower, upper].map(|ends| (ends[row] - ends[own]).abs() / width(own)).into_iter().fold(0.0, f64::max)
    };
    let changes = quantities
        .iter()
        .flat_map(|each| each.rows.iter().map(move |&row| (change(each.rows[0], row), each.name, row)));
    let (most, name, row) = changes.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let values = first.rows.iter().map(|&row| estimates[row]);
    let [low, high] = [values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max)]
        .map(|end| rounded(end, 0.25 * width(first.rows[0])));
    format!(
        "Under {} other priors the {} ran from {low} to {high}, and no estimate or end of an interval moved by more than {} of \
         that interval's width (the {name}, under {}).",
        count(first.rows.len() - 1),
        first.name,
        percent(most),
        priors[row]
    )
}

fn overview(headlines: &Table) -> Figure {
    let (priors, quantities) = (headlines.text("prior").unwrap_or_default(), quantities(headlines));
    let shown = || quantities.iter().take(MOST_PANELS);
    let names: Vec<_> =
        shown().take(1).flat_map(|first| first.rows.iter().rev().map(|&row| priors[row].clone())).collect();
    let rows: Vec<usize> = shown().flat_map(|quantity| quantity.rows.clone()).collect();
    let data =
        headlines.at_rows(&rows).with_counts("row", shown().flat_map(|quantity| (1..=quantity.rows.len()).rev()));
    Figure::new("sensitivity_figure", "The main results under each prior", data)
        .caption("Estimates with their intervals, on the model's scale. The top row is the fit's own prior.")
        .axes(Axis::default().free(), Axis::named(names))
        .layer(Layer::intervals(["lower", "row"], ["upper", "row"]).colour(colour::GREY))
        .layer(Layer::points("estimate", "row"))
        .panels("quantity")
}

fn sticks(influence: &Table) -> Figure {
    Figure::new("sensitivity_sticks_figure", "Where the density of a stick's breaks matters", influence.clone())
        .caption(
            "A break at a high quantile gives one atom most of what is left. A bar shows how far the posterior mean moves, in \
             standard deviations, as the log density of the breaks rises there.",
        )
        .axes("Quantile of the break under the fitted prior", Axis::new("Influence").rule(0.0))
        .layer(Layer::bars("quantile", "influence", 0.09))
        .panels("variable")
}

/// The page of a sensitivity analysis. `worst` has the two tables of the worst cases among stick densities.
pub fn page(source: &str, headlines: &Table, worst: Option<&[Table; 2]>) -> Page {
    let of_sticks = |[cases, influence]: &[Table; 2]| {
        [sticks(influence).into(), Block::Table("The worst cases".into(), cases.clone())]
    };
    Page {
        title: "Sensitivity to the priors".into(),
        subtitle: source.into(),
        findings: vec![sentence(headlines)],
        ..Page::default()
    }
    .section(
        "The main results",
        [overview(headlines).into(), Block::Table("Each result under each prior".into(), headlines.clone())],
    )
    .section("The law of the weights", worst.into_iter().flat_map(of_sticks))
}
