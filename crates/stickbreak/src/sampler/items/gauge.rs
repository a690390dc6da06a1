//! A proper prior for the working scale's origin and unit, which keeps a chain's items near a reference.
//!
//! No answer depends on that scale, so it may have any prior. Under this one, two linear functions of the position (one,
//! where slopes are fixed) are standard normal. Times its Jacobian, that integrates to one over the scales of any state.

use nalgebra::{DMatrix, DVector, DVectorView};

use super::Test;
use crate::numerics::random::{Random, normal};
use crate::population::Affine;
use crate::sampler::hamiltonian::Point;

/// The size of a finite difference in the scale.
const NUDGE: f64 = 1e-4;

pub(super) struct Gauge {
    origin: DVector<f64>,
    /// One column for each function.
    axes: DMatrix<f64>,
}

fn directions(test: &Test, position: &[f64], count: usize) -> DMatrix<f64> {
    DMatrix::from_iterator(position.len(), count, test.shared_directions(position).into_iter().take(count).flatten())
}

impl Gauge {
    /// `gradient` is that of the likelihood with all abilities known. The scale is held as tightly as they would hold it,
    /// and by the items that say most.
    pub fn new(test: &Test, origin: &[f64], mut gradient: impl FnMut(&[f64]) -> Vec<f64>) -> Option<Self> {
        let directions = directions(test, origin, 1 + usize::from(test.prior.test.model.has_slopes()));
        let (own, origin) = (DVector::from_vec(gradient(origin)), DVector::from_column_slice(origin));
        let resistance = |direction: DVectorView<f64>| {
            (&own - DVector::from_vec(gradient((&origin + direction * NUDGE).as_slice()))) / NUDGE
        };
        let axes = DMatrix::from_columns(&Vec::from_iter(directions.column_iter().map(resistance)));
        let root = axes.tr_mul(&directions).cholesky()?.unpack();
        Some(Self { origin, axes: root.solve_lower_triangular(&axes.transpose())?.transpose() })
    }

    fn offsets(&self, position: &[f64]) -> impl Iterator<Item = f64> {
        let along =
            move |axis: &[f64]| axis.iter().zip(position).zip(&self.origin).map(|((a, x), o)| a * (x - o)).sum();
        self.axes.as_slice().chunks_exact(position.len()).map(along)
    }

    /// Adds its log density to a point, without the Jacobian.
    pub fn add_to(&self, point: &mut Point) {
        for (offset, axis) in self.offsets(&point.position).zip(self.axes.column_iter()) {
            point.ln_density -= 0.5 * offset * offset;
            point.gradient.iter_mut().zip(&axis).for_each(|(entry, axis)| *entry -= offset * axis);
        }
    }

    fn jacobian(&self, test: &Test, position: &[f64]) -> DMatrix<f64> {
        self.axes.tr_mul(&directions(test, position, self.axes.ncols()))
    }

    /// It changes so little that only the exact test needs it.
    pub fn ln_jacobian(&self, test: &Test, position: &[f64]) -> f64 {
        self.jacobian(test, position).determinant().abs().ln()
    }

    /// The map to a working scale that is drawn from this prior, by Newton's method.
    pub fn draw(&self, test: &Test, position: &[f64], random: &mut Random) -> Option<Affine> {
        let (target, mut map) = (DVector::from_fn(self.axes.ncols(), |_, _| normal(random)), Affine::IDENTITY);
        for _ in 0..40 {
            let mut moved = test.parameters(position);
            moved.change_scale(map);
            let moved = test.space.position(&moved);
            let miss = &target - DVector::from_iterator(target.len(), self.offsets(&moved));
            if miss.norm() < 1e-6 {
                return Some(map);
            }
            let step = self.jacobian(test, &moved).lu().solve(&miss)?.map(|step| step.clamp(-0.5, 0.5));
            map = map.then(Affine { shift: step[0], scale: step.get(1).map_or(1.0, |step| step.exp()) });
        }
        None
    }
}
