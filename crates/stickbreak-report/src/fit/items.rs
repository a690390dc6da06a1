//! A test's item curves, its information and its Wright map, all at the items' posterior means.

use stickbreak::data::ItemLabel;
use stickbreak::measurement::Item;
use stickbreak::options::ItemModels;
use stickbreak::posterior::{self, bank::analysis::needing_attention};
use stickbreak::table::Table;
use stickbreak::words::{count, number};

use super::population::{visible, window};
use super::{FitReport, column, thinned};
use crate::figure::{colour, evenly};
use crate::{Axis, Block, Figure, Layer};

const CURVE_POINTS: usize = 49;
/// Items that the figure of all curves and the Wright map show.
const MOST_DRAWN: usize = 300;
/// Items that can each have a colour.
const MOST_COLOURED: usize = 8;
/// Items that get a panel of category curves.
const MOST_PANELS: usize = 30;
/// Items that a Wright map names.
const MOST_NAMED: usize = 50;

struct Test<'a> {
    report: &'a FitReport<'a>,
    model: &'a ItemModels,
    labels: &'a [ItemLabel],
    items: Vec<Item>,
    table: Table,
    thetas: Vec<f64>,
}

pub(super) fn blocks(report: &FitReport) -> Vec<Block> {
    let Some(test) = Test::new(report) else { return Vec::new() };
    let (mut shown, note) = test.by_difficulty(MOST_PANELS);
    shown.sort_unstable();
    let categories = test.labels.iter().any(|label| label.codes.len() > 2).then(|| test.category_curves(&shown, &note));
    let figures = [test.wright_map(), test.curves()].into_iter().chain(categories).chain([test.information()]);
    let attention = needing_attention(&test.table, report.checks);
    let attention = attention.map(|table| Block::Table("The items that need attention, the worst first".into(), table));
    attention.into_iter().chain(figures.map(Block::from)).chain([parameters(&test.table)]).collect()
}

/// The curves, the information and the parameters of a few items.
pub(super) fn alone(report: &FitReport, chosen: &[usize]) -> Vec<Block> {
    let Some(test) = Test::new(report) else { return Vec::new() };
    let information = chosen.iter().flat_map(|&item| test.items[item].information(test.model[item], &test.thetas));
    let information = Figure::new(
        "item_information",
        "Item information",
        test.long_table(chosen).with_numbers("information", information),
    )
    .caption("What each item adds to the precision of a score.")
    .axes(Axis::new(report.theta_label()), Axis::new("Information").rule(0.0))
    .layer(Layer::line("theta", "information"))
    .panels("item");
    vec![test.category_curves(chosen, "").into(), information.into(), parameters(&test.table.at_rows(chosen))]
}

fn parameters(table: &Table) -> Block {
    let caption = "The items: each parameter's posterior mean, with its standard deviation in brackets".into();
    Block::Table(caption, with_errors_in_brackets(table).with_columns_of(table, ["item_rest", "infit", "outfit"]))
}

fn with_errors_in_brackets(table: &Table) -> Table {
    let parameters = table.columns().iter().filter_map(|(name, _)| name.strip_suffix("_sd"));
    parameters.fold(table.select(["item", "model", "answered", "mean_response", "categories"]), |shown, name| {
        let cell = |(mean, sd): (f64, f64)| match mean.is_nan() {
            true => String::new(),
            false => format!("{mean:.2} ({sd:.2})").replace('-', "−"),
        };
        shown.with_text(name, column(table, name).into_iter().zip(column(table, &format!("{name}_sd"))).map(cell))
    })
}

impl<'a> Test<'a> {
    fn new(report: &'a FitReport<'a>) -> Option<Self> {
        let (labels, model) = (report.fit.data().observations.responses()?.items(), report.item_model()?);
        let table = report.table("items").cloned().or_else(|| posterior::tables::items(report.fit))?;
        let [low, high] = window(report.density);
        let thetas = evenly(low - 0.1 * (high - low), high + 0.1 * (high - low), CURVE_POINTS).collect();
        Some(Self { report, model, labels, items: posterior::tables::mean_items(report.fit), table, thetas })
    }

    /// Up to `most` items from the easiest to the hardest, and a sentence if some are left out.
    fn by_difficulty(&self, most: usize) -> (Vec<usize>, String) {
        let location =
            |&item: &usize| self.items[item].thresholds.iter().sum::<f64>() / self.items[item].thresholds.len() as f64;
        let mut order: Vec<usize> = (0..self.items.len()).collect();
        order.sort_by(|a, b| location(a).total_cmp(&location(b)));
        let note = format!(" Of the {} items, {most} are shown, evenly spaced in difficulty.", count(order.len()));
        (
            thinned(order.len(), most).map(|place| order[place]).collect(),
            if order.len() > most { note } else { String::new() },
        )
    }

    /// One row for each of these items at each ability.
    fn long_table(&self, items: &[usize]) -> Table {
        Table::default()
            .with_text(
                "item",
                items.iter().flat_map(|&item| std::iter::repeat_n(&self.labels[item].name, CURVE_POINTS)),
            )
            .with_numbers("theta", self.thetas.repeat(items.len()))
    }

    fn curves(&self) -> Figure {
        let (shown, note) = self.by_difficulty(MOST_DRAWN);
        let flags = self.report.checks.table("check_items").map(|table| column(table, "flagged"));
        let misfits = |item: usize| flags.as_ref().is_some_and(|flags| flags[item] > 0.0);
        let curve = |&item: &usize| {
            let chances = self.items[item].probabilities(self.model[item], &self.thetas);
            let best = (chances.len() - 1) as f64;
            (0..CURVE_POINTS)
                .map(move |at| (0..).zip(&chances).map(|(k, chances)| f64::from(k) * chances[at]).sum::<f64>() / best)
        };
        let expected: Vec<f64> = shown.iter().flat_map(curve).collect();
        let only = |keep: &dyn Fn(usize) -> bool| -> Vec<f64> {
            let rows = expected.iter().enumerate();
            rows.map(|(row, &value)| if keep(shown[row / CURVE_POINTS]) { value } else { f64::NAN }).collect()
        };
        let (mut data, mut layers) = (self.long_table(&shown).with_numbers("expected", only(&|_| true)), Vec::new());
        if shown.len() <= MOST_COLOURED {
            for (item, label) in self.labels.iter().enumerate() {
                let name = format!("item_{}", item + 1);
                data = data.with_numbers(&name, only(&|drawn| drawn == item));
                layers.push(Layer::line("theta", &name).colour(colour::series(item)).size(1.6).label(&label.name));
            }
        } else {
            let line = |name| Layer::line("theta", name).group("item").size(1.2);
            data = data.with_numbers("flagged", only(&misfits));
            layers.push(line("expected").opacity(if shown.len() > 60 { 0.3 } else { 0.6 }));
            if shown.iter().any(|&item| misfits(item)) {
                layers.push(line("flagged").colour(colour::CONTRAST).label("Flagged for misfit"));
            }
        }
        let is_binary = self.labels.iter().all(|label| label.codes.len() == 2);
        let height = if is_binary { "Chance of a right answer" } else { "Expected share of the top score" };
        Figure::new("item_curves", "Item curves", data)
            .caption(format!(
                "One curve per item, at the posterior means of its parameters. Harder items lie to the right, and \
                 steeper ones separate people better.{note}"
            ))
            .axes(Axis::new(self.report.theta_label()), Axis::new(height).rule(0.0).rule(1.0))
            .layers(layers)
    }

    fn category_curves(&self, shown: &[usize], note: &str) -> Figure {
        let chances: Vec<_> =
            shown.iter().map(|&item| self.items[item].probabilities(self.model[item], &self.thetas)).collect();
        let mut codes: Vec<i64> = shown.iter().flat_map(|&item| self.labels[item].codes.iter().copied()).collect();
        codes.sort_unstable();
        codes.dedup();
        let (mut data, mut layers) = (self.long_table(shown), Vec::new());
        for (position, code) in codes.iter().enumerate() {
            let of_item = |(&item, chances): (&usize, &Vec<Vec<f64>>)| {
                let category = self.labels[item].codes.iter().position(|own| own == code);
                category.map_or(vec![f64::NAN; CURVE_POINTS], |category| chances[category].clone())
            };
            let name = format!("code_{code}");
            data = data.with_numbers(&name, shown.iter().zip(&chances).flat_map(of_item));
            layers.push(Layer::line("theta", &name).colour(colour::series(position)).size(1.5).label(code.to_string()));
        }
        Figure::new("category_curves", "Category curves", data)
            .caption(format!(
                "The chance of each answer, by its code in the data. A category whose curve is nowhere the highest is \
                 never the likeliest answer.{note}"
            ))
            .axes(Axis::new(self.report.theta_label()), Axis::new("Probability").rule(0.0).rule(1.0))
            .layers(layers)
            .panels("item")
    }

    fn information(&self) -> Figure {
        let thetas: Vec<f64> = evenly(self.thetas[0], self.thetas[CURVE_POINTS - 1], 2 * CURVE_POINTS).collect();
        let people = self.report.fit.data().units() as f64;
        let shares: Vec<f64> = column(&self.table, "answered").iter().map(|answered| answered / people).collect();
        let mut total = vec![0.0; thetas.len()];
        for ((item, share), &model) in self.items.iter().zip(&shares).zip(&self.model.0) {
            total.iter_mut().zip(item.information(model, &thetas)).for_each(|(total, own)| *total += share * own);
        }
        let peak = (0..total.len()).max_by(|&a, &b| total[a].total_cmp(&total[b])).unwrap_or(0);
        let weighting = if shares.iter().all(|&share| share == 1.0) {
            ""
        } else {
            " Each item counts by the share of people who answered it."
        };
        let caption = format!(
            "The test is most precise near {:.1}, where the standard error of a score is {}. The upright lines \
             enclose 95% of the population.{weighting}",
            thetas[peak],
            number(total[peak].sqrt().recip())
        );
        let [lower, upper] = self.report.population.prediction;
        Figure::new(
            "information",
            "Test information",
            Table::default().with_numbers("theta", thetas).with_numbers("information", total),
        )
        .caption(caption)
        .axes(Axis::new(self.report.theta_label()).rule(lower).rule(upper), Axis::new("Information").rule(0.0))
        .layer(Layer::line("theta", "information"))
    }

    fn wright_map(&self) -> Figure {
        const PEOPLE_ROWS: usize = 5;
        const UNNAMED_ROWS: usize = 14;
        let (shown, mut note) = self.by_difficulty(MOST_DRAWN);
        let is_named = shown.len() <= MOST_NAMED;
        let mut names: Vec<&str> = match is_named {
            true => shown.iter().map(|&item| self.labels[item].name.as_str()).collect(),
            false => ["Easiest item"].into_iter().chain([""; UNNAMED_ROWS - 2]).chain(["Hardest item"]).collect(),
        };
        let heights: Vec<f64> = evenly(1.0, names.len() as f64, shown.len()).collect();
        let floor = names.len() as f64 + 1.0;
        names.extend(["", "", "People"].into_iter().chain([""; PEOPLE_ROWS - 3]));

        // An item with almost no slope can have a difficulty so far out that it would squeeze all else into a sliver.
        let [low, high] = window(self.report.density);
        let (left, right) = (low - 0.5 * (high - low).max(6.0), high + 0.5 * (high - low).max(6.0));
        let steps = self.items.iter().map(|item| item.thresholds.len()).max().unwrap_or(0);
        let (mut parts, mut layers, mut is_cut) = (Vec::new(), Vec::new(), false);
        for step in 1..=steps {
            let names = [format!("thurstonian_{step}"), format!("threshold_{step}")];
            let source =
                names.iter().find(|name| self.table.column(name).is_some()).map_or("difficulty", String::as_str);
            let name = if self.model.is_ordinal() { format!("threshold_{step}") } else { "difficulty".into() };
            let [mean, lower, upper] = ["", "_lower", "_upper"].map(|suffix| {
                let values = column(&self.table, &format!("{source}{suffix}"));
                is_cut |= shown.iter().any(|&item| values[item] < left || values[item] > right);
                shown.iter().map(|&item| values[item].clamp(left, right)).collect::<Vec<_>>()
            });
            let part = Table::default()
                .with_text("item", shown.iter().map(|&item| &self.labels[item].name))
                .with_numbers("row", heights.clone());
            parts.push(part.with_numbers(&name, mean).with_numbers("lower", lower).with_numbers("upper", upper));
            let points = Layer::points(&name, "row").size(if is_named { 6.0 } else { 3.0 });
            layers.push(if steps > 1 {
                points.colour(colour::series(step - 1)).label(format!("Step {step}"))
            } else {
                points.colour(colour::DATA)
            });
        }
        if self.table.column("thurstonian_1").is_some() {
            note += " The thresholds are Thurstonian: at each, that category or a higher one has even odds.";
        }
        if is_cut {
            note += " Values far outside the population are drawn at the edge.";
        }

        let (rows, [thetas, density]) =
            (visible(self.report.density), ["theta", "mean"].map(|name| column(self.report.density, name)));
        let scale = (PEOPLE_ROWS as f64 - 0.7) / density.iter().copied().fold(0.0, f64::max);
        parts.push(
            Table::default()
                .with_numbers("theta", rows.iter().map(|&row| thetas[row]))
                .with_numbers("floor", vec![floor; rows.len()])
                .with_numbers("people", rows.iter().map(|&row| floor + scale * density[row])),
        );
        let what = if steps > 1 { "thresholds" } else { "difficulty" };
        Figure::new("wright_map", "Wright map", Table::stack(&parts))
            .caption(format!(
                "The population and the items on one scale: each item's {what}, with 95% intervals. The test measures \
                 best where many items lie.{note}"
            ))
            .axes(
                Axis::new(format!("{} and {what}", self.report.theta_label()))
                    .rule(self.report.population.centre.median),
                Axis::named(names),
            )
            .layers([Layer::band("theta", "floor", "people").opacity(0.3), Layer::line("theta", "people").size(1.5)])
            .layer(Layer::intervals(["lower", "row"], ["upper", "row"]).colour(colour::MUTED).size(if is_named {
                2.0
            } else {
                1.0
            }))
            .layers(layers)
    }
}
