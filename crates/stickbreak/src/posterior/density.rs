//! The population's density with its band, at points that lie where the mass is.

use super::interval::Interval;
use super::{own, shape};
use crate::Record;
use crate::numerics::normal;
use crate::numerics::vector::{flat, pack};
use crate::options::Family;
use crate::population::{Atom, law};
use crate::table::Table;

/// Even points of a smooth population, and even bins of one that is made of point masses.
const POINTS: usize = 256;
const BINS: usize = 61;
/// Even steps serve while none holds more than this many times the mass that each would if all held the same.
const CROWDED: f64 = 10.0;
/// Values that stand for the law of a new unit.
const SAMPLE: usize = 4_096;

/// Evenly spread values from a mixture, in increasing order.
fn sample(atoms: &[Atom]) -> Vec<f64> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let (mut values, mut reached) = (Vec::new(), 0.5);
    for atom in atoms {
        reached += atom.weight * SAMPLE as f64;
        let at =
            |index: usize| atom.mean + atom.variance.sqrt() * normal::quantile((GOLDEN * (index + 1) as f64).fract());
        values.extend((values.len()..reached as usize).map(at));
    }
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Even steps over all but 0.1% of the mass. Where those would pass over its body, half as many, and among them three
/// times as many at even steps of probability.
fn places(predictive: &[Atom], points: usize) -> Vec<f64> {
    let [low, high] = law::quantiles(predictive, [0.0005, 0.9995]);
    let even = |points: usize| {
        let step = if high > low { (high - low) / (points - 1) as f64 } else { 1.0 };
        (0..points).map(|point| low + step * point as f64).collect::<Vec<_>>()
    };
    let (places, values) = (even(points), sample(predictive));
    let crowd = (CROWDED * SAMPLE as f64 / points as f64) as usize;
    if values.windows(crowd).all(|run| run[crowd - 1] - run[0] >= places[1] - places[0]) {
        return places;
    }
    let mut places = even(points / 2);
    places.extend(values.iter().step_by(2 * SAMPLE / (3 * points)).filter(|value| (low..high).contains(value)));
    places.sort_unstable_by(f64::total_cmp);
    places.dedup_by(|next, kept| *next - *kept <= 1e-12 * (high - low).max(kept.abs()));
    places
}

/// The length of the line that each of these increasing places stands for.
pub fn widths(places: &[f64]) -> Vec<f64> {
    let last = places.len() - 1;
    let around = |place: usize| [place.saturating_sub(1), (place + 1).min(last)];
    (0..=last)
        .map(around)
        .map(|[before, after]| (places[after] - places[before]) / (after - before).max(1) as f64)
        .collect()
}

/// The density of one group's population, or of all the units' together, with a pointwise 95% band.
///
/// Point masses have no density, so under `dp` each row is the mass in a bin over the bin's width.
pub fn table(fit: &Record, group: Option<usize>) -> Table {
    let has_point_masses = fit.model().family == Family::Dp;
    let places = places(&shape::predictive(fit, group, 500), if has_point_masses { BINS } else { POINTS });
    let (nodes, widths) = (pack(&places, places[0]), widths(&places));
    // Where heterogeneity may be nil, some draws are spikes, which would make the average jagged.
    let doubt = fit.summary("population_q50").map_or(0.0, |median| 0.25 * (median.upper - median.lower));
    let blur = 0.3 * own::typical_noise(fit).map_or(0.0, |noise| doubt.min(noise.sqrt()));
    let widened = |atom: &Atom| {
        let width = widths[places.partition_point(|&place| place < atom.mean).min(places.len() - 1)];
        Atom { variance: atom.variance.max(blur.max(0.5 * width).powi(2)), ..*atom }
    };
    let curve = |atoms: &[Atom]| {
        if !has_point_masses {
            return law::densities(&atoms.iter().map(widened).collect::<Vec<_>>(), &nodes);
        }
        let in_bin = |(point, width): (usize, &f64)| {
            let start =
                places[point] - 0.5 * point.checked_sub(1).map_or(*width, |before| places[point] - places[before]);
            (law::cdf(atoms, start + width) - law::cdf(atoms, start)) / width
        };
        pack(&widths.iter().enumerate().map(in_bin).collect::<Vec<_>>(), 0.0)
    };
    let curves: Vec<_> = shape::populations(fit, group, 800).iter().map(|atoms| curve(atoms)).collect();
    let band: Vec<_> =
        (0..places.len()).map(|point| Interval::of(curves.iter().map(|curve| flat(curve)[point]))).collect();
    Table::default()
        .with_numbers("theta", places)
        .with_numbers("mean", band.iter().map(|interval| interval.mean))
        .with_numbers("lower", band.iter().map(|interval| interval.lower))
        .with_numbers("upper", band.iter().map(|interval| interval.upper))
}
