//! Latent values as the reader is to see them: on their natural scale, and at the chosen level.

use stickbreak::posterior::interval::Interval;
use stickbreak::presentation::Transform;
use stickbreak::table::Table;
use stickbreak::words::capitalised;

use super::{FitReport, column};
use crate::figure::Side;
use crate::{Axis, Figure};

impl FitReport<'_> {
    /// One of the run's other tables.
    pub(super) fn table(&self, wanted: &str) -> Option<&Table> {
        self.tables.iter().find(|(name, _)| *name == wanted).map(|(_, table)| table)
    }

    /// An estimate and the ends of its interval, for a sentence.
    pub(super) fn stated_as(&self, transform: Transform, values: [f64; 3]) -> String {
        let [estimate, lower, upper] = transform.rounded(values);
        format!("{estimate} ({} interval {lower} to {upper})", self.fit.level())
    }

    /// The same for a posterior on the scale that is modelled.
    pub(super) fn stated(&self, interval: Interval) -> String {
        self.stated_as(Transform::None, interval.points())
    }

    /// The axis of latent values, for a figure that goes through [`Self::natural`]. A line marks no effect.
    pub(super) fn natural_axis(&self) -> Axis {
        let axis = Axis::new(capitalised(self.fit.natural_name()));
        if self.fit.has_null() { axis.rule(0.0) } else { axis }
    }

    /// The figure with the latent values on one side of it on their natural scale.
    pub(super) fn natural(&self, figure: Figure, side: Side) -> Figure {
        let transform = self.fit.transform();
        figure.mapped(side, |value| transform.apply(value), transform == Transform::Exp)
    }

    /// Densities that are to be drawn against the natural scale. A log axis needs no change in their heights.
    pub(super) fn natural_heights(&self, density: &Table, heights: &[&str]) -> Table {
        let (transform, thetas) = (self.fit.transform(), column(density, "theta"));
        heights.iter().filter(|_| transform != Transform::Exp).fold(density.clone(), |table, &name| {
            let values = column(density, name).into_iter().zip(&thetas);
            crate::figure::replaced(table, name, values.map(|(height, &theta)| height / transform.gradient(theta)))
        })
    }
}

/// Each row of three columns as "0.47 (0.31 to 0.70)".
pub(super) fn bracketed(table: &Table, names: [&str; 3], transform: Transform) -> Vec<String> {
    let [estimates, lower, upper] = names.map(|name| column(table, name));
    (0..table.rows()).map(|row| transform.bracketed([estimates[row], lower[row], upper[row]])).collect()
}
