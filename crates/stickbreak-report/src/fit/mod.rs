//! The report on a fit of any kind.

mod checks;
mod convergence;
mod findings;
mod items;
mod methods;
mod population;
mod units;

use stickbreak::Fit;
use stickbreak::data::Observations;
use stickbreak::options::{Family, ItemModel, UnitOptions};
use stickbreak::posterior::checks::Checks;
use stickbreak::posterior::shape::PopulationFindings;
use stickbreak::posterior::units::UnitEstimates;
use stickbreak::table::Table;
use stickbreak::words::{capitalised, counted};

use crate::{Block, Page};

/// A finished fit, with the results that its run folder also holds, so that none is worked out twice.
#[derive(Debug, Clone, Copy)]
pub struct FitReport<'a> {
    /// The fit.
    pub fit: &'a Fit,
    /// What to call the data, such as the name of their file. It may be empty.
    pub source: &'a str,
    /// What was done to the data on the way in, as sentences for the methods.
    pub notes: &'a [String],
    /// The options of `units` and `population`.
    pub options: &'a UnitOptions,
    /// From [`Fit::units`].
    pub units: &'a UnitEstimates,
    /// From [`Fit::population_findings`].
    pub population: &'a PopulationFindings,
    /// From [`Fit::density_table`].
    pub density: &'a Table,
    /// From [`Checks::new`].
    pub checks: &'a Checks,
}

/// What a report calls things.
#[derive(Debug, Clone, Copy)]
struct Terms {
    unit: &'static str,
    units: &'static str,
    /// The latent value.
    theta: &'static str,
    /// The same, for all of the units.
    thetas: &'static str,
}

impl FitReport<'_> {
    /// The findings, the figures, convergence and the methods.
    pub fn page(&self) -> Page {
        Page {
            title: self.title(),
            subtitle: self.subtitle(),
            warnings: convergence::warning(self.fit).into_iter().collect(),
            findings: self.findings(),
            sections: Vec::new(),
        }
        .section("The population", population::blocks(self))
        .section(format!("The {}", self.terms().units), units::blocks(self))
        .section("The items", items::blocks(self))
        .section("Model checks", checks::blocks(self))
        .section("Convergence", convergence::blocks(self.fit))
        .section("Methods", self.methods().into_iter().map(Block::Text))
    }

    fn terms(&self) -> Terms {
        let [unit, units, theta, thetas] = match self.fit.data.observations {
            Observations::Responses(_) => ["person", "people", "ability", "ability"],
            Observations::Estimates(_) => ["unit", "units", "effect", "effects"],
            Observations::Binomial(_) => ["unit", "units", "log odds", "log odds"],
            Observations::Poisson(_) => ["unit", "units", "log rate", "log rates"],
            Observations::Values(_) => ["observation", "observations", "value", "values"],
        };
        Terms { unit, units, theta, thetas }
    }

    fn theta_label(&self) -> String {
        capitalised(self.terms().theta)
    }

    /// Such as "1,000 people".
    fn counted_units(&self) -> String {
        counted(self.fit.data.units(), self.terms().unit)
    }

    fn family(&self) -> Family {
        self.fit.options.population.population
    }

    fn is_sample(&self) -> bool {
        matches!(self.fit.data.observations, Observations::Values(_))
    }

    fn model_name(&self) -> &'static str {
        match self.fit.options.items.model {
            ItemModel::Rasch => "Rasch",
            ItemModel::TwoPl => "two-parameter logistic",
            ItemModel::ThreePl => "three-parameter logistic",
            ItemModel::Pcm => "partial credit",
            ItemModel::Gpcm => "generalised partial credit",
            ItemModel::Grm => "graded response",
        }
    }

    fn title(&self) -> String {
        let subject = match self.fit.data.observations {
            Observations::Responses(_) => capitalised(&format!("{} model", self.model_name())),
            Observations::Estimates(_) => "Random effects".into(),
            Observations::Binomial(_) => "Proportions".into(),
            Observations::Poisson(_) => "Rates".into(),
            Observations::Values(_) => "Density estimate".into(),
        };
        let family = match self.family() {
            Family::Dpm => "Dirichlet-process mixture",
            Family::Dp => "discrete Dirichlet-process",
            Family::Normal => "normal",
        };
        format!("{subject} with a {family} population")
    }

    fn subtitle(&self) -> String {
        let mut text = if self.source.is_empty() { String::new() } else { format!("{}: ", self.source) };
        text += &self.counted_units();
        if let Some(test) = self.fit.data.observations.responses() {
            let (items, answers) = (test.items().len(), test.people().map(<[_]>::len).sum::<usize>());
            text += &format!(", {}, {}", counted(items, "item"), counted(answers, "answer"));
        }
        text
    }
}

/// A column of one of the library's own tables, as real numbers.
fn column(table: &Table, name: &str) -> Vec<f64> {
    table.column(name).unwrap_or_else(|| panic!("the table has no column {name}")).reals()
}

/// Up to `most` of the positions below `length`, evenly spaced, with the first and the last among them.
fn thinned(length: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let kept = length.min(most);
    (0..kept).map(move |place| place * (length - 1) / (kept - 1).max(1))
}

/// The middles of the bins of this width from `low`, and the density of the values in each.
fn histogram(values: &[f64], low: f64, width: f64, bins: usize) -> Table {
    let mut densities = vec![0.0; bins];
    for value in values.iter().filter(|&&value| value >= low) {
        if let Some(density) = densities.get_mut(((value - low) / width) as usize) {
            *density += 1.0 / (width * values.len() as f64);
        }
    }
    let middles = (0..bins).map(|bin| low + width * (bin as f64 + 0.5));
    Table::default().with_numbers("theta", middles).with_numbers("histogram", densities)
}
