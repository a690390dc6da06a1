//! One pattern's running summary. Of its samples only the two tails are held, which is all an interval needs.

use std::collections::BinaryHeap;

use super::ensemble::Sample;

/// The least few of a stream of numbers, in single precision.
struct Least {
    heap: BinaryHeap<i32>,
    /// Nothing at or above this can enter.
    bar: f32,
}

/// Between the bits of a number and an integer that sorts as it does. It is its own inverse.
fn flip(bits: i32) -> i32 {
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

impl Least {
    #[inline]
    fn offer(&mut self, value: f32, keep: usize) {
        if value < self.bar {
            if self.heap.len() == keep {
                self.heap.pop();
            }
            self.heap.push(flip(value.to_bits() as i32));
            if let Some(&greatest) = self.heap.peek().filter(|_| self.heap.len() == keep) {
                self.bar = f32::from_bits(flip(greatest) as u32);
            }
        }
    }

    /// The order statistic at a fractional position from 0.
    fn at(self, position: f64) -> f64 {
        let sorted = self.heap.into_sorted_vec();
        let value = |index: usize| {
            sorted.get(index).or(sorted.last()).map_or(f64::NAN, |&bits| f32::from_bits(flip(bits) as u32).into())
        };
        value(position as usize) + position.fract() * (value(position as usize + 1) - value(position as usize))
    }
}

pub(super) struct Running {
    samples: usize,
    /// Where the end of the interval lies among stratified samples, each of which stands at the middle of its stratum.
    position: f64,
    /// The first conditional mean. Sums are taken about it, so that a far origin costs no digits.
    origin: f64,
    /// The first conditional standard deviation, or 1: the unit in which the tails are held.
    unit: f64,
    mean: f64,
    square: f64,
    rank: f64,
    above: Vec<f64>,
    top: f64,
    bottom: f64,
    /// The lowest and highest values, and the lowest and highest ranks.
    tails: [Least; 4],
}

pub(super) struct Summary {
    pub mean: f64,
    pub variance: f64,
    pub interval: [f64; 2],
    pub rank: f64,
    pub rank_interval: [f64; 2],
    pub above: Vec<f64>,
    pub top: f64,
    pub bottom: f64,
}

impl Running {
    /// Prepares for this many samples in all, and an interval with this much beyond each end.
    pub fn new(samples: usize, tail: f64, cuts: usize) -> Self {
        let position = (tail * samples as f64 - 0.5).max(0.0);
        let tails =
            [(); 4].map(|()| Least { heap: BinaryHeap::with_capacity(position as usize + 2), bar: f32::INFINITY });
        Self {
            samples,
            position,
            origin: f64::NAN,
            unit: 1.0,
            mean: 0.0,
            square: 0.0,
            rank: 0.0,
            above: vec![0.0; cuts],
            top: 0.0,
            bottom: 0.0,
            tails,
        }
    }

    pub fn add(&mut self, (mean, variance): (f64, f64), samples: &[Sample], cuts: &[f64]) {
        if self.origin.is_nan() {
            self.origin = mean;
            self.unit = Some(variance.sqrt().max(1e-9 * mean.abs())).filter(|&unit| unit > 0.0).unwrap_or(1.0);
        }
        self.mean += mean - self.origin;
        self.square += variance + (mean - self.origin).powi(2);
        let keep = self.position as usize + 2;
        for sample in samples {
            self.rank += sample.rank;
            self.above.iter_mut().zip(cuts).for_each(|(above, &cut)| *above += f64::from(sample.value > cut));
            self.top += f64::from(sample.top);
            self.bottom += f64::from(sample.bottom);
            let (value, rank) = (((sample.value - self.origin) / self.unit) as f32, sample.rank as f32);
            self.tails.iter_mut().zip([value, -value, rank, -rank]).for_each(|(tail, value)| tail.offer(value, keep));
        }
    }

    pub fn finish(self, rounds: usize) -> Summary {
        let (rounds, samples) = (rounds as f64, self.samples as f64);
        let [low, high, low_rank, high_rank] = self.tails.map(|tail| tail.at(self.position));
        Summary {
            mean: self.origin + self.mean / rounds,
            variance: (self.square / rounds - (self.mean / rounds).powi(2)).max(0.0),
            interval: [self.origin + self.unit * low, self.origin - self.unit * high],
            rank: self.rank / samples,
            rank_interval: [low_rank, -high_rank],
            above: self.above.into_iter().map(|above| above / samples).collect(),
            top: self.top / samples,
            bottom: self.bottom / samples,
        }
    }
}
