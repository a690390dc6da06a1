//! A small surrogate for many observations, on which the population moves cheaply before the real ones judge the result.
//!
//! The observations are cut into cells, finest where many units lie far apart. Each cell is replaced by up to four
//! points that keep its means and variances, so the error is of the third order in the size of a cell. Where a
//! curve is not normal, each point borrows that of the unit nearest to it.
//!
//! A point stands for many values, and a narrow atom must not mistake it for a spike. So to a normal curve no atom is
//! narrower than its cell, unless that holds only a few units.

use super::Direct;
use crate::numerics::vector::pack;

/// So many units can make a spike of their own.
const FEW_UNITS: f64 = 8.0;

#[derive(Clone, Copy)]
struct Point {
    /// The curve that it has.
    curve: usize,
    /// The rough estimate, and the log of its variance.
    place: [f64; 2],
    /// The log of that variance once a typical atom's is added.
    ln_total: f64,
    count: f64,
}

/// The number of units, and their mean and variance in each direction.
fn moments(points: &[Point], coordinates: impl Fn(&Point) -> [f64; 2]) -> (f64, [f64; 2], [f64; 2]) {
    let count: f64 = points.iter().map(|point| point.count).sum();
    let average =
        |value: &dyn Fn(&Point) -> f64| points.iter().map(|point| point.count * value(point)).sum::<f64>() / count;
    let mean = [0, 1].map(|side| average(&|point| coordinates(point)[side]));
    (count, mean, [0, 1].map(|side| average(&|point| (coordinates(point)[side] - mean[side]).powi(2))))
}

/// A cell, with its mean and its variance in each direction, in units in which the log likelihood bends about equally.
struct Cell {
    points: Vec<Point>,
    mean: [f64; 2],
    variance: [f64; 2],
    /// How much cutting it would gain. The posterior lets the density there vary by the root of its count.
    gain: f64,
}

impl Cell {
    fn new(points: Vec<Point>, detail: &impl Fn(f64) -> f64) -> Self {
        let (count, mean, mut variance) = moments(&points, Point::coordinates);
        let finest = [-1.0, 0.0, 1.0]
            .map(|side| detail(mean[0] + side * variance[0].sqrt()))
            .into_iter()
            .fold(f64::MAX, f64::min);
        variance[0] /= finest;
        let gain = if points.len() > 1 { count.sqrt() * (variance[0] + variance[1]).powi(2) } else { 0.0 };
        Self { points, mean, variance, gain }
    }
}

impl Point {
    fn coordinates(&self) -> [f64; 2] {
        [self.place[0], self.ln_total]
    }
}

/// For points on a line: Gauss's two, which keep the skewness too, as nearly as whole counts allow.
fn gauss_pair(cell: &[Point]) -> Vec<Point> {
    let (count, [mean, _], [variance, _]) = moments(cell, |point| point.place);
    if cell.len() <= 2 || variance == 0.0 {
        return cell.to_vec();
    }
    let cube = |point: &Point| point.count * ((point.place[0] - mean) / variance.sqrt()).powi(3);
    let skewness = cell.iter().map(cube).sum::<f64>() / count;
    let below = (0.5 * count * (1.0 + skewness / skewness.hypot(2.0))).round().clamp(1.0, count - 1.0);
    let point = |(side, own): (f64, f64)| Point {
        place: [mean + side * (variance * (count - own) / own).sqrt(), cell[0].place[1]],
        count: own,
        ..cell[0]
    };
    [(-1.0, below), (1.0, count - below)].map(point).into()
}

/// The centres of a cell's quadrants, moved apart until they have its variances.
fn representatives(cell: &[Point]) -> Vec<Point> {
    let (_, mean, variance) = moments(cell, |point| point.place);
    let mut quadrants: [Vec<Point>; 4] = Default::default();
    for point in cell {
        quadrants[usize::from(point.place[0] > mean[0]) + 2 * usize::from(point.place[1] > mean[1])].push(*point);
    }
    let centre = |quadrant: &Vec<Point>| {
        let (count, place, _) = moments(quadrant, |point| point.place);
        let distance = |point: &&Point| {
            (0..2)
                .map(|side| (point.place[side] - place[side]).powi(2) / variance[side].max(f64::MIN_POSITIVE))
                .sum::<f64>()
        };
        let nearest = quadrant.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Point { place, count, ..*nearest.unwrap_or(&quadrant[0]) }
    };
    let mut centres: Vec<_> = quadrants.iter().filter(|quadrant| !quadrant.is_empty()).map(centre).collect();
    let (_, _, between) = moments(&centres, |point| point.place);
    for side in (0..2).filter(|&side| between[side] > 0.1 * variance[side]) {
        let stretch = (variance[side] / between[side]).sqrt();
        centres
            .iter_mut()
            .for_each(|point| point.place[side] = mean[side] + stretch * (point.place[side] - mean[side]));
    }
    centres
}

impl Direct {
    /// A surrogate with at most `size` curves, for populations whose features have about the variance `typical` overall,
    /// and `detail` at each place.
    pub fn compressed(&self, size: usize, typical: f64, detail: impl Fn(f64) -> f64) -> Self {
        let point = |(curve, [estimate, noise, count]): (usize, [f64; 3])| Point {
            curve,
            place: [estimate, noise.max(1e-300).ln()],
            ln_total: (noise + typical).ln(),
            count,
        };
        let mut cells = vec![Cell::new(self.rough().enumerate().map(point).collect(), &detail)];
        while cells.len() < size / if self.common_noise.is_some() { 2 } else { 4 } {
            let worst = (0..cells.len()).max_by(|&a, &b| cells[a].gain.total_cmp(&cells[b].gain)).unwrap_or(0);
            let Cell { points, mean, variance, .. } = &cells[worst];
            let side = usize::from(variance[1] > variance[0]);
            let halves: (Vec<_>, Vec<_>) = points.iter().partition(|point| point.coordinates()[side] > mean[side]);
            if halves.0.is_empty() || halves.1.is_empty() {
                break;
            }
            cells[worst] = Cell::new(halves.0, &detail);
            cells.push(Cell::new(halves.1, &detail));
        }
        let (mut points, mut sharpest) = (Vec::new(), Vec::new());
        for Cell { points: cell, .. } in &cells {
            let own = if self.common_noise.is_some() { gauss_pair(cell) } else { representatives(cell) };
            let (units, _, [variance, _]) = moments(cell, |point| point.place);
            let floor = if own.len() < cell.len() && units > FEW_UNITS { variance } else { 0.0 };
            points.extend(own);
            sharpest.resize(points.len(), floor.max(f64::MIN_POSITIVE).sqrt().recip());
        }
        let rough: Vec<_> =
            points.iter().map(|point| [point.place[0], self.common_noise.unwrap_or(point.place[1].exp())]).collect();
        let (curves, counts): (Vec<_>, Vec<_>) = points.iter().map(|point| (point.curve, point.count as u32)).unzip();
        Self { sharpest: pack(&sharpest, sharpest[sharpest.len() - 1]), ..self.subset(&curves, &rough, &counts) }
    }
}
