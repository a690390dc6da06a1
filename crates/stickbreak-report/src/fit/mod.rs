//! The report on a fit of any kind.

mod checks;
mod convergence;
mod effects;
mod findings;
mod forest;
mod groups;
mod items;
mod methods;
mod mixed;
mod natural;
mod population;
mod regression;
mod scores;
mod units;

use stickbreak::Record;
use stickbreak::data::laws::Words;
use stickbreak::options::{Family, ItemModels, UnitOptions};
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
    pub fit: &'a Record,
    /// What to call the data, such as the name of their file. It may be empty.
    pub source: &'a str,
    /// What was done to the data on the way in, as sentences for the methods.
    pub notes: &'a [String],
    /// The options of `units` and `population`.
    pub options: &'a UnitOptions,
    /// From [`stickbreak::Fit::units`].
    pub units: &'a UnitEstimates,
    /// From [`stickbreak::posterior::shape::population_findings`].
    pub population: &'a PopulationFindings,
    /// From [`stickbreak::posterior::density::table`].
    pub density: &'a Table,
    /// From [`Checks::new`].
    pub checks: &'a Checks,
    /// Further tables under the names of their files: `coefficients`, `groups`, `contrasts`, `group_densities` and
    /// `influence`. The part of the report that needs one is left out without it.
    pub tables: &'a [(&'static str, Table)],
}

/// What a report calls things.
#[derive(Debug, Clone, Copy)]
struct Terms<'a> {
    unit: &'static str,
    units: &'static str,
    /// The latent value.
    theta: &'a str,
    /// The same, for all of the units.
    thetas: &'a str,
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
        .section("The covariates", regression::blocks(self))
        .section("The groups", groups::blocks(self))
        .section(format!("The {}", self.terms().units), units::blocks(self))
        .section(if self.item_model().is_some() { "The scores" } else { "The bands" }, scores::blocks(self))
        .section("The items", items::blocks(self))
        .section("Model checks", checks::blocks(self))
        .section("Convergence", convergence::blocks(self.fit))
        .section("Methods", self.methods().into_iter().map(Block::Text))
    }

    /// A page of a few items of a test alone, given by their positions.
    pub fn item_page(&self, chosen: &[usize]) -> Page {
        let warnings = convergence::warning(self.fit).into_iter().collect();
        Page { title: self.title(), subtitle: self.subtitle(), warnings, findings: Vec::new(), sections: Vec::new() }
            .section("The items", items::alone(self, chosen).into_iter().chain(checks::of_items(self, chosen)))
    }

    fn terms(&self) -> Terms<'_> {
        let (data, Words { theta, thetas, .. }) = (self.fit.data(), self.fit.words());
        let [unit, units] = match data.is_effects() {
            true => ["unit", "units"],
            false if data.is_observed() => ["observation", "observations"],
            false => ["person", "people"],
        };
        let [theta, thetas] = [theta, thetas].map(|usual| self.options.trait_name.as_deref().unwrap_or(usual));
        Terms { unit, units, theta, thetas }
    }

    fn theta_label(&self) -> String {
        capitalised(self.terms().theta)
    }

    /// Such as "1,000 people".
    fn counted_units(&self) -> String {
        counted(self.fit.data().units(), self.terms().unit)
    }

    fn family(&self) -> Family {
        self.fit.model().family
    }

    fn is_sample(&self) -> bool {
        self.fit.data().is_observed()
    }

    fn item_model(&self) -> Option<&ItemModels> {
        self.fit.model().test.as_ref().map(|test| &test.model)
    }

    fn title(&self) -> String {
        let of_test = |model: &ItemModels| capitalised(&format!("{} model", model.name(|traits| traits.name)));
        let measure = self.fit.options().presentation.measure;
        let of_rows = || capitalised(measure.map_or(self.fit.words().title, |measure| measure.names()[0][1]));
        let subject = self.item_model().map_or_else(of_rows, of_test);
        format!("{subject} with a {} population", self.family().name())
    }

    fn subtitle(&self) -> String {
        let mut text = if self.source.is_empty() { String::new() } else { format!("{}: ", self.source) };
        text += &self.counted_units();
        if let Some(test) = self.fit.data().observations.responses() {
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
