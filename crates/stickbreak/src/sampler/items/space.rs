//! All that a trajectory moves, as one position: the items, the coefficients, and the items' departures in groups.

use nalgebra::{DMatrix, DVector};

use super::coordinates::Coordinates;
use crate::measurement::Parameters;
use crate::measurement::items::People;
use crate::model::DifPrior;

#[derive(Debug, Clone)]
pub(super) struct Space {
    pub items: Coordinates,
    /// The root of the covariates' covariance. Times the coefficients, it gives coordinates that the data fix equally well.
    root: DMatrix<f64>,
    /// The group and the item of each departure, and whether it is a ratio of slopes. Its coordinate is the asinh of its
    /// value over the prior's scale, which is near normal both for an item that departs and for one that does not.
    departures: Vec<(usize, usize, bool)>,
    dif: DifPrior,
}

impl Space {
    pub fn new(
        items: Coordinates,
        terms: usize,
        people: &[People],
        departures: Vec<(usize, usize, bool)>,
        dif: Option<DifPrior>,
    ) -> Self {
        let (mut covariance, count) =
            (DMatrix::zeros(terms, terms), people.iter().map(|group| group.design.len()).sum::<usize>());
        let mut rows: Vec<&[f64]> = people.iter().flat_map(|group| group.design.chunks_exact(terms.max(1))).collect();
        // Summed in order, so that not even the rounding depends on the order of the rows.
        rows.sort_unstable_by(|a, b| a.partial_cmp(b).expect("covariates are finite"));
        for row in rows.into_iter().map(DVector::from_column_slice) {
            covariance.syger(terms as f64 / count as f64, &row, &row, 1.0);
        }
        let root = covariance.cholesky().map_or(DMatrix::identity(terms, terms), |factor| factor.l().transpose());
        Self { items, root, departures, dif: dif.unwrap_or(DifPrior { scale: 1.0, reaches: [1.0; 2] }) }
    }

    pub fn dimensions(&self) -> usize {
        self.items.dimensions() + self.root.nrows() + self.departures.len()
    }

    /// The ends of the runs of coordinates that a metric treats together.
    pub fn blocks(&self) -> Vec<usize> {
        self.items.ends.iter().copied().chain(self.items.dimensions() + 1..=self.dimensions()).collect()
    }

    /// A first guess at the spread of each coordinate after those of the items.
    pub fn rough_spreads(&self, people: f64) -> impl Iterator<Item = f64> {
        let of_departure = (1.0 + 0.01 * people).sqrt().recip();
        std::iter::repeat_n(people.sqrt().recip(), self.root.nrows())
            .chain(std::iter::repeat_n(of_departure, self.departures.len()))
    }

    pub fn position(&self, parameters: &Parameters) -> Vec<f64> {
        let mut position = self.items.position(&parameters.items);
        position.extend(&(&self.root * DVector::from_column_slice(&parameters.coefficients)));
        position.extend(self.departures.iter().map(|&(group, item, is_ratio)| {
            let departure = parameters.departures[group][item];
            (if is_ratio { departure.ln_ratio } else { departure.shift } / self.dif.scale).asinh()
        }));
        position
    }

    pub fn write(&self, position: &[f64], parameters: &mut Parameters) {
        let (items, rest) = position.split_at(self.items.dimensions());
        let (coefficients, departures) = rest.split_at(self.root.nrows());
        self.items.write(items, &mut parameters.items);
        if !coefficients.is_empty() {
            parameters.coefficients =
                self.root.solve_upper_triangular_unchecked(&DVector::from_column_slice(coefficients)).data.into();
        }
        for (&(group, item, is_ratio), coordinate) in self.departures.iter().zip(departures) {
            let departure = &mut parameters.departures[group][item];
            *(if is_ratio { &mut departure.ln_ratio } else { &mut departure.shift }) =
                self.dif.scale * coordinate.sinh();
        }
    }

    /// Turns a gradient in the parameters into one in the position. Returns the log Jacobian, with the log prior of
    /// the departures, and includes both in the gradient.
    pub fn pull_back(
        &self,
        position: &[f64],
        parameters: &Parameters,
        of_parameters: &Parameters,
        gradient: &mut [f64],
    ) -> f64 {
        let (items, rest) = gradient.split_at_mut(self.items.dimensions());
        let (coefficients, departures) = rest.split_at_mut(self.root.nrows());
        let mut ln_density = self.items.pull_back(position, &parameters.items, &of_parameters.items, items);
        if !coefficients.is_empty() {
            let whitened =
                self.root.tr_solve_upper_triangular_unchecked(&DVector::from_column_slice(&of_parameters.coefficients));
            coefficients.copy_from_slice(whitened.as_slice());
        }
        let coordinates = &position[position.len() - departures.len()..];
        for ((&(group, item, is_ratio), coordinate), entry) in self.departures.iter().zip(coordinates).zip(departures) {
            let (pull, reach) = (of_parameters.departures[group][item], self.dif.reaches[usize::from(is_ratio)]);
            let (pull, value) = (if is_ratio { pull.ln_ratio } else { pull.shift }, self.dif.scale * coordinate.sinh());
            ln_density -= coordinate.cosh().ln() + 0.5 * (value / reach).powi(2);
            *entry = (pull - value / (reach * reach)) * self.dif.scale * coordinate.cosh() - coordinate.tanh();
        }
        ln_density
    }
}
