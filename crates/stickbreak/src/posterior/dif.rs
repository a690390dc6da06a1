//! Differential item functioning: which items depart in which group, by how much, and what that does to total scores.

use super::interval::Interval;
use super::{marginal, shape};
use crate::measurement::Item;
use crate::options::ItemModel;
use crate::population::law;
use crate::record::departure_name;
use crate::table::Table;
use crate::{Record, Result};

/// An item is flagged when it departs in one direction, by more than [`NEGLIGIBLE`], with this chance.
pub const SURE: f64 = 0.95;
/// In logits for a shift, and in the log for a ratio of slopes.
pub const NEGLIGIBLE: f64 = 0.1;
/// The units of the ETS delta scale in one logit (Holland and Thayer 1988).
const DELTAS: f64 = 2.35;
/// The draws behind the effects on scores.
const DRAWS: usize = 200;

/// The tables of a fit whose items may depart.
#[derive(Debug, Clone, PartialEq)]
pub struct Dif {
    /// One row per item and group: `item, group, shift, lower, upper, flagged, ets_class, score_effect`, and with free
    /// slopes `slope_ratio` with `_lower` and `_upper`. A positive shift makes the item harder in the group.
    pub items: Table,
    /// One row per group: the change in its mean total score, as `group, mean, sd, lower, upper, p_positive`.
    pub totals: Table,
}

struct Row {
    item: usize,
    group: usize,
    shift: Interval,
    ratio: Option<Interval>,
    is_flagged: bool,
    score_effect: f64,
}

impl Row {
    /// A for negligible, B for moderate and C for large (Zieky 1993).
    fn ets_class(&self) -> &'static str {
        let (size, least) = (DELTAS * self.shift.median.abs(), DELTAS * self.shift.lower.max(-self.shift.upper));
        match () {
            () if size < 1.0 || least <= 0.0 => "A",
            () if size >= 1.5 && least > 1.0 => "C",
            () => "B",
        }
    }
}

fn is_sure(values: impl Iterator<Item = f64> + Clone) -> bool {
    let beyond = |side: f64| values.clone().filter(|value| side * value > NEGLIGIBLE).count() as f64;
    beyond(1.0).max(beyond(-1.0)) >= SURE * values.clone().count() as f64
}

fn mean_score(item: &Item, model: ItemModel, abilities: &[f64]) -> f64 {
    let chances = item.probabilities(model, abilities);
    (0..).zip(chances).map(|(category, chances)| f64::from(category) * chances.iter().sum::<f64>()).sum::<f64>()
        / abilities.len() as f64
}

/// None unless the fit has departures.
pub fn dif(fit: &Record) -> Result<Option<Dif>> {
    let test = fit.model().test.as_ref().filter(|test| test.dif.is_some());
    let Some((test, responses)) = test.zip(fit.data().observations.responses()) else { return Ok(None) };
    let (labels, draws, names) = (responses.items(), fit.thinned(DRAWS), Vec::from_iter(fit.groups()));
    let (mut rows, mut totals) = (Vec::new(), Vec::new());
    for (group, &level) in names.iter().enumerate() {
        let population = shape::predictive(&marginal::without_structure(fit, Some(group))?, None, 50);
        let eighths = |offset: f64| {
            law::quantiles(&population, std::array::from_fn::<_, 8, _>(|step| (step as f64 + offset) / 8.0))
        };
        let (abilities, mut total, first) = ([0.25, 0.75].map(eighths).concat(), vec![0.0; draws.len()], rows.len());
        for (item, label) in labels.iter().enumerate() {
            let Some(shifts) = fit.draws_of(&departure_name("shift", &label.name, level)) else { continue };
            let (ratios, mut score_effect) = (fit.draws_of(&departure_name("slope_ratio", &label.name, level)), 0.0);
            for (draw, total) in draws.iter().zip(&mut total) {
                let common = &draw.parameters.items[item];
                let own = draw.parameters.departures[group][item].apply(common);
                let change =
                    mean_score(&own, test.model[item], &abilities) - mean_score(common, test.model[item], &abilities);
                *total += change;
                score_effect += change / draws.len() as f64;
            }
            let is_flagged = is_sure(shifts.iter().copied())
                || ratios.iter().any(|ratios| is_sure(ratios.iter().map(|ratio| ratio.ln())));
            rows.push(Row {
                item,
                group,
                shift: Interval::of(shifts),
                ratio: ratios.map(Interval::of),
                is_flagged,
                score_effect,
            });
        }
        totals.extend((rows.len() > first).then_some((group, total)));
    }
    let name = |group: usize| names[group].unwrap_or("all");
    let mut items = Table::default()
        .with_text("item", rows.iter().map(|row| &labels[row.item].name))
        .with_text("group", rows.iter().map(|row| name(row.group)))
        .with_numbers("shift", rows.iter().map(|row| row.shift.median))
        .with_numbers("lower", rows.iter().map(|row| row.shift.lower))
        .with_numbers("upper", rows.iter().map(|row| row.shift.upper))
        .with_counts("flagged", rows.iter().map(|row| row.is_flagged.into()))
        .with_text("ets_class", rows.iter().map(Row::ets_class))
        .with_numbers("score_effect", rows.iter().map(|row| row.score_effect));
    if test.model.has_slopes() {
        let ratios = || rows.iter().filter_map(|row| row.ratio);
        items = items
            .with_numbers("slope_ratio", ratios().map(|ratio| ratio.median))
            .with_numbers("slope_ratio_lower", ratios().map(|ratio| ratio.lower))
            .with_numbers("slope_ratio_upper", ratios().map(|ratio| ratio.upper));
    }
    let (groups, totals): (Vec<_>, Vec<_>) = totals.into_iter().unzip();
    Ok(Some(Dif {
        items,
        totals: Table::default().with_text("group", groups.into_iter().map(name)).with_posteriors(&totals),
    }))
}
