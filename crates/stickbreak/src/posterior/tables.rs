//! The tables that follow from the variables alone.

use rayon::prelude::*;

use super::bank::forms::thurstonian;
use super::interval::Interval;
use crate::Record;
use crate::diagnostics::Summary;
use crate::measurement::Item;
use crate::options::{ItemModel, ItemModels};
use crate::table::Table;

/// A table of cluster counts ends where the prior and the posterior both have less than this left.
const COUNT_TAIL: f64 = 1e-6;
/// About this many thresholds, over all draws, are behind the intervals of what is derived from them.
const DERIVED_THRESHOLDS: usize = 20_000;

type Statistic = fn(&Summary) -> f64;

/// One row per variable, with its diagnostics.
pub fn summary(fit: &Record) -> Table {
    let statistics: [(&str, Statistic); 9] = [
        ("mean", |summary| summary.mean),
        ("sd", |summary| summary.sd),
        ("q2.5", |summary| summary.lower),
        ("median", |summary| summary.median),
        ("q97.5", |summary| summary.upper),
        ("mcse_mean", |summary| summary.mcse_mean),
        ("ess_bulk", |summary| summary.ess_bulk),
        ("ess_tail", |summary| summary.ess_tail),
        ("rhat", |summary| summary.rhat),
    ];
    let table = Table::default().with_text("variable", &fit.variables()[..fit.summaries().len()]);
    statistics
        .into_iter()
        .fold(table, |table, (name, value)| table.with_numbers(name, fit.summaries().iter().map(value)))
}

/// One row per draw, as R's posterior package reads it.
pub fn draws(fit: &Record) -> Table {
    let lengths = || fit.lengths();
    let table = Table::default()
        .with_counts(".chain", (1..).zip(lengths()).flat_map(|(chain, length)| std::iter::repeat_n(chain, length)))
        .with_counts(".iteration", lengths().flat_map(|length| 1..=length))
        .with_counts(".draw", 1..=lengths().sum());
    let column = |index: usize| fit.all_draws().map(move |(values, _)| values[index]);
    fit.variables().iter().enumerate().fold(table, |table, (index, name)| table.with_numbers(name, column(index)))
}

/// The items at their posterior means; none unless the fit is of a test, and finished.
pub fn mean_items(fit: &Record) -> Vec<Item> {
    items_at(fit, |summary| summary.mean)
}

fn items_at(fit: &Record, statistic: Statistic) -> Vec<Item> {
    if fit.is_finished() { fit.parameters_at(statistic).items } else { Vec::new() }
}

/// For a test, one row per item: each parameter's mean, standard deviation and 95% interval.
pub fn items(fit: &Record) -> Option<Table> {
    let responses = fit.data().observations.responses().filter(|_| fit.is_finished())?;
    let (labels, counts, test) = (responses.items(), responses.category_counts(), fit.model().test.as_ref()?);
    let model = &test.model;
    let answered = |counts: &Vec<usize>| counts.iter().sum::<usize>();
    let mean_code = |(label, counts): (&crate::data::ItemLabel, &Vec<usize>)| {
        label.codes.iter().zip(counts).map(|(&code, &count)| code as f64 * count as f64).sum::<f64>()
            / answered(counts) as f64
    };
    let mut table = Table::default().with_text("item", labels.iter().map(|label| &label.name));
    if model.only().is_none() {
        table = table.with_text("model", model.0.iter().map(|model| typed_name(*model)));
    }
    table = table
        .with_counts("answered", counts.iter().map(answered))
        .with_numbers("mean_response", labels.iter().zip(&counts).map(mean_code));
    if model.is_ordinal() {
        let codes = labels.iter().map(|label| label.codes.iter().map(i64::to_string).collect::<Vec<_>>().join(" "));
        table = table.with_text("categories", codes);
    }
    let statistics: [(&str, Statistic); 4] = [
        ("", |summary| summary.mean),
        ("_sd", |summary| summary.sd),
        ("_lower", |summary| summary.lower),
        ("_upper", |summary| summary.upper),
    ];
    let statistics = statistics.map(|(suffix, statistic)| (suffix, items_at(fit, statistic)));
    let with = |table: Table, name: &str, value: &dyn Fn(&Item) -> f64| {
        statistics.iter().fold(table, |table, (suffix, items)| {
            table.with_numbers(format!("{name}{suffix}"), items.iter().map(value))
        })
    };
    for step in 1..labels.iter().map(|label| label.codes.len()).max().unwrap_or(0) {
        let name = if model.is_ordinal() { format!("threshold_{step}") } else { "difficulty".into() };
        table = with(table, &name, &|item| item.thresholds.get(step - 1).copied().unwrap_or(f64::NAN));
    }
    if model.has_slopes() || test.has_common_slope {
        table = with(table, "discrimination", &|item| item.discrimination);
    }
    if model.has_guessing() {
        for (suffix, items) in &statistics {
            let own = items
                .iter()
                .zip(&model.0)
                .map(|(item, model)| if model.has_guessing() { item.guessing } else { f64::NAN });
            table = table.with_numbers(format!("guessing{suffix}"), own);
        }
    }
    Some(with_derived(table, fit, model))
}

/// A model's name as a user types it.
fn typed_name(model: ItemModel) -> String {
    match model {
        ItemModel::TwoPl | ItemModel::ThreePl => model.traits().short_name.to_lowercase(),
        _ => format!("{model:?}").to_lowercase(),
    }
}

/// Appends a rating scale's `location` and `step_k`, and `thurstonian_k` where steps of partial credit need not rise.
fn with_derived(mut table: Table, fit: &Record, models: &ItemModels) -> Table {
    let means = mean_items(fit);
    let has_steps = |(item, model): (&Item, &ItemModel)| item.thresholds.len() > 1 && !model.has_ordered_thresholds();
    if !means.iter().zip(&models.0).any(has_steps) {
        return table;
    }
    let steps = means.iter().map(|item| item.thresholds.len()).max().unwrap_or(0);
    let draws = fit.thinned((DERIVED_THRESHOLDS / (steps * means.len())).clamp(100, 1_000));
    // `of_item` gives up to one value for each name. The estimate is that of the item's posterior means.
    let with = |table: Table, names: Vec<String>, of_item: &(dyn Fn(&Item, ItemModel) -> Vec<f64> + Sync)| {
        let summarise = |item: usize| -> Vec<[f64; 3]> {
            let drawn: Vec<_> = draws.iter().map(|draw| of_item(&draw.parameters.items[item], models[item])).collect();
            let summary = |(place, estimate)| {
                let Interval { lower, upper, .. } = Interval::of(drawn.iter().map(|values: &Vec<f64>| values[place]));
                [estimate, lower, upper]
            };
            of_item(&means[item], models[item]).into_iter().enumerate().map(summary).collect()
        };
        let rows: Vec<_> = (0..means.len()).into_par_iter().map(summarise).collect();
        let columns = names
            .iter()
            .enumerate()
            .flat_map(|name| ["", "_lower", "_upper"].into_iter().enumerate().map(move |end| (name, end)));
        columns.fold(table, |table, ((place, name), (end, suffix))| {
            table.with_numbers(
                format!("{name}{suffix}"),
                rows.iter().map(|row| row.get(place).map_or(f64::NAN, |own| own[end])),
            )
        })
    };
    let numbered = |stem: &'static str| (1..=steps).map(move |step| format!("{stem}_{step}"));
    if models.0.contains(&ItemModel::Rsm) {
        table = with(table, ["location".into()].into_iter().chain(numbered("step")).collect(), &|item, model| {
            let location = item.thresholds.iter().sum::<f64>() / item.thresholds.len() as f64;
            let steps = item.thresholds.iter().map(|threshold| threshold - location);
            [location].into_iter().chain(steps).filter(|_| model == ItemModel::Rsm).collect()
        });
    }
    with(table, numbered("thurstonian").collect(), &thurstonian)
}

/// The prior and the posterior chance of each cluster count from 1, until both tails are negligible.
fn cluster_laws(fit: &Record, group: usize) -> [Vec<f64>; 2] {
    let counts = || fit.all_draws().map(|(_, populations)| populations[group].sizes.len().max(1));
    let mut prior = fit.weight_laws()[group].cluster_pmf();
    let tails = prior.iter().scan(1.0, |tail, chance| {
        *tail -= chance;
        Some(*tail)
    });
    let length =
        (tails.take_while(|&tail| tail >= COUNT_TAIL).count() + 1).min(prior.len()).max(counts().max().unwrap_or(1));
    prior.resize(length, 0.0);
    let mut tally = vec![0.0; length];
    counts().for_each(|count| tally[count - 1] += 1.0);
    let draws = counts().count() as f64;
    [prior, tally.into_iter().map(|hits| hits / draws).collect()]
}

/// The prior of the cluster count, with alpha integrated out, beside its posterior: for each group, if there are any.
pub fn clusters(fit: &Record) -> Table {
    super::groups::stacked(fit, |group| {
        let [prior, posterior] = cluster_laws(fit, group);
        Table::default()
            .with_counts("k", 1..=prior.len())
            .with_numbers("prior", prior)
            .with_numbers("posterior", posterior)
    })
}

/// The total variation distance between those two: how much the data changed the law of a group's cluster count.
pub fn cluster_total_variation(fit: &Record, group: usize) -> f64 {
    let [prior, posterior] = cluster_laws(fit, group);
    prior.iter().zip(posterior).map(|(prior, posterior)| (posterior - prior).max(0.0)).sum()
}
