//! The variables of a draw: their names, their order and their values. None depends on cluster labels.

use crate::data::Dataset;
use crate::measurement::{Departure, Item, Parameters};
use crate::model::Model;
use crate::population::{Atom, PopulationDraw, law};
use crate::prior::WeightPrior;

/// The quantiles of a population that are variables.
pub const PERCENTILES: [u8; 5] = [10, 25, 50, 75, 90];

/// A variable's name in one group, or in a fit that has none.
pub fn in_group(variable: &str, group: Option<&str>) -> String {
    group.map_or_else(|| variable.to_owned(), |group| format!("{variable}[{group}]"))
}

/// The name of an item's `shift` or `slope_ratio` in one group, or in a fit that has none.
pub fn departure_name(kind: &str, item: &str, group: Option<&str>) -> String {
    group.map_or_else(|| format!("{kind}[{item}]"), |group| format!("{kind}[{item},{group}]"))
}

/// The items' part of a draw.
#[derive(Debug, Clone, Default, PartialEq)]
struct ItemLayout {
    thresholds: Vec<usize>,
    /// One for each item, one for all, or none.
    slopes: usize,
    /// For each item: its chance of guessing, or none if that is a variable.
    guessing: Vec<Option<f64>>,
    /// The group and the item of each departure.
    departures: Vec<(usize, usize)>,
    has_ratios: bool,
}

/// Where each variable lies in a draw: the partitions, the log likelihood, the populations, and then the parameters.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Layout {
    pub names: Vec<String>,
    weights: WeightPrior,
    fixed_moments: Option<[f64; 2]>,
    /// Each group's share of the units.
    pub shares: Vec<f64>,
    has_groups: bool,
    first_parameter: usize,
    coefficients: usize,
    has_residual: bool,
    arms: usize,
    items: ItemLayout,
}

impl Layout {
    pub fn new(data: &Dataset, model: &Model) -> Self {
        let groups: Vec<_> = data.group_names().iter().map(|name| Some(name.as_str())).collect();
        let partition: &[&str] = match model.weights {
            WeightPrior::Process(_) => &["clusters", "alpha", "largest_share", "largest_weight"],
            WeightPrior::Finite { .. } => &["clusters", "components", "largest_share", "largest_weight"],
            WeightPrior::OneAtom => &[],
        };
        let mut names = Vec::new();
        for &group in if groups.is_empty() { &[None][..] } else { &groups } {
            names.extend(partition.iter().map(|name| in_group(name, group)));
        }
        names.push("log_likelihood".into());
        for &group in [None].iter().chain(&groups) {
            names.extend(["population_mean", "population_sd"].map(|name| in_group(name, group)));
            names.extend(PERCENTILES.map(|percent| in_group(&format!("population_q{percent}"), group)));
        }
        let first_parameter = names.len();
        let terms = data.structure.covariates.iter().flat_map(|covariates| covariates.names());
        names.extend(terms.map(|term| format!("coefficient[{term}]")));
        let arms = data.arms().map_or(&[][..], |arms| &arms.levels);
        let has_residual = model.residual_scale.is_some() && arms.is_empty();
        names.extend(has_residual.then(|| "residual_sd".into()));
        names.extend(arms.iter().map(|arm| in_group("residual_sd", Some(arm))));
        let mut items = ItemLayout::default();
        if let (Some(responses), Some(test)) = (data.observations.responses(), &model.test) {
            for (item, model) in responses.items().iter().zip(&test.model.0) {
                let name = |step| match model.is_ordinal() {
                    true => format!("threshold[{},{step}]", item.name),
                    false => format!("difficulty[{}]", item.name),
                };
                names.extend((1..item.codes.len()).map(name));
                items.thresholds.push(item.codes.len() - 1);
            }
            let of_each =
                |kind: &'static str| responses.items().iter().map(move |item| format!("{kind}[{}]", item.name));
            let before = names.len();
            names.extend(of_each("discrimination").filter(|_| test.model.has_slopes()));
            names.extend(test.has_common_slope.then(|| "discrimination".into()));
            items.slopes = names.len() - before;
            for ((name, label), model) in of_each("guessing").zip(responses.items()).zip(&test.model.0) {
                let anchored =
                    test.anchors.iter().find(|anchor| anchor.item == label.name).and_then(|anchor| anchor.guessing);
                let known = if model.has_guessing() {
                    test.fixed_guessing.map(|fixed| anchored.unwrap_or(fixed))
                } else {
                    Some(0.0)
                };
                names.extend(known.is_none().then_some(name));
                items.guessing.push(known);
            }
            let cells =
                (0..groups.len().max(1)).flat_map(|group| (0..responses.items().len()).map(move |item| (group, item)));
            items.departures =
                cells.filter(|&(group, item)| test.may_depart(&responses.items()[item].name, group)).collect();
            items.has_ratios = test.model.has_slopes();
            for kind in ["shift", "slope_ratio"].into_iter().take(1 + usize::from(items.has_ratios)) {
                let name = |&(group, item): &(usize, usize)| {
                    departure_name(kind, &responses.items()[item].name, groups.get(group).copied().flatten())
                };
                names.extend(items.departures.iter().map(name));
            }
        }
        Self {
            names,
            weights: model.weights,
            fixed_moments: model.fixed_moments(),
            shares: data.group_sizes().iter().map(|&size| size as f64 / data.units() as f64).collect(),
            has_groups: !groups.is_empty(),
            first_parameter,
            coefficients: model.coefficients.len(),
            has_residual,
            arms: arms.len(),
            items,
        }
    }

    /// Appends one draw, which has a population and an alpha for each group.
    pub fn write(
        &self,
        (populations, alphas): (&[PopulationDraw], &[f64]),
        ln_likelihood: f64,
        parameters: &Parameters,
        values: &mut Vec<f64>,
    ) {
        for (PopulationDraw { atoms, sizes, .. }, &alpha) in populations.iter().zip(alphas) {
            let second = match self.weights {
                WeightPrior::Process(_) => alpha,
                WeightPrior::Finite { .. } => atoms.len() as f64,
                WeightPrior::OneAtom => break,
            };
            let share = f64::from(sizes.iter().copied().max().unwrap_or(0)) / f64::from(sizes.iter().sum::<u32>());
            values.extend([sizes.len() as f64, second, share, law::largest_weight(atoms)]);
        }
        values.push(ln_likelihood);
        let mut describe = |atoms: &[Atom], fixed: Option<[f64; 2]>| {
            let (mean, variance) = law::moments(atoms);
            values.extend(fixed.unwrap_or([mean, variance.sqrt()]));
            values.extend(law::quantiles(atoms, PERCENTILES.map(|percent| f64::from(percent) / 100.0)));
        };
        if self.has_groups {
            let each = populations.iter().map(|draw| &draw.atoms[..]);
            describe(&law::pooled(each.clone().zip(self.shares.iter().copied())), self.fixed_moments);
            each.for_each(|atoms| describe(atoms, None));
        } else {
            describe(&populations[0].atoms, self.fixed_moments);
        }
        let Parameters { items, coefficients, residual_sd, arm_sds, departures } = parameters;
        values.extend(coefficients.iter().chain(self.has_residual.then_some(residual_sd)).chain(arm_sds));
        values.extend(items.iter().flat_map(|item| &item.thresholds));
        values.extend(items[..self.items.slopes].iter().map(|item| item.discrimination));
        values.extend(
            items.iter().zip(&self.items.guessing).filter(|(_, known)| known.is_none()).map(|(item, _)| item.guessing),
        );
        let departures = self.items.departures.iter().map(|&(group, item)| departures[group][item]);
        values.extend(departures.clone().map(|departure| departure.shift));
        values.extend(departures.filter(|_| self.items.has_ratios).map(|departure| departure.ln_ratio.exp()));
    }

    /// The parameters in one value per variable, such as a draw.
    pub fn parameters(&self, values: &[f64]) -> Parameters {
        let mut rest = &values[self.first_parameter..];
        let mut take = |count: usize| rest.split_off(..count).unwrap_or_default();
        let (coefficients, residual) = (take(self.coefficients).to_vec(), take(self.has_residual.into()));
        let arm_sds = take(self.arms).to_vec();
        let thresholds: Vec<_> = self.items.thresholds.iter().map(|&count| take(count).to_vec()).collect();
        let slopes = take(self.items.slopes);
        let item = |(index, thresholds): (usize, Vec<f64>)| Item {
            thresholds,
            discrimination: slopes.get(index).or(slopes.first()).copied().unwrap_or(1.0),
            guessing: self.items.guessing[index].unwrap_or_else(|| take(1)[0]),
        };
        let items: Vec<_> = thresholds.into_iter().enumerate().map(item).collect();
        let cells = &self.items.departures;
        let (shifts, ratios) = (take(cells.len()), take(cells.len()));
        let mut departures =
            vec![vec![Departure::default(); items.len()]; if cells.is_empty() { 0 } else { self.shares.len() }];
        for (index, &(group, item)) in cells.iter().enumerate() {
            departures[group][item] =
                Departure { shift: shifts[index], ln_ratio: ratios.get(index).map_or(0.0, |ratio| ratio.ln()) };
        }
        Parameters { items, coefficients, residual_sd: residual.first().copied().unwrap_or(0.0), arm_sds, departures }
    }
}
