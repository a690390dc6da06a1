//! R-hat and the effective sample size of chains that are split in half.

use realfft::RealFftPlanner;

use crate::numerics::slices::{dot, sum};

/// Past this many lags, one FFT for all of them costs less than a sum for each.
const DIRECT_LAGS: usize = 32;

#[derive(Default)]
pub(super) struct Halves {
    /// The halves end to end, each less its own mean.
    centred: Vec<f64>,
    length: usize,
    /// The variance of the halves' means.
    between: f64,
    /// The mean autocovariance of the halves at the lags that were needed so far.
    covariances: Vec<f64>,
    planner: Option<RealFftPlanner<f64>>,
}

impl Halves {
    /// Holds a function of each draw.
    pub(super) fn split(&mut self, chains: &[&[f64]], length: usize, map: impl Fn(f64) -> f64) -> &mut Self {
        let half = length / 2;
        self.fill(chains.len(), length, |out| {
            let halves = chains.iter().flat_map(|chain| [&chain[..half], &chain[length - half..length]]);
            for (out, draws) in out.chunks_exact_mut(half).zip(halves) {
                out.iter_mut().zip(draws).for_each(|(out, &draw)| *out = map(draw));
            }
        });
        self
    }

    /// Holds whatever `write` puts in the halves, end to end.
    pub(super) fn fill(&mut self, chains: usize, length: usize, write: impl FnOnce(&mut [f64])) {
        self.length = length / 2;
        self.centred.resize(2 * chains * self.length, 0.0);
        write(&mut self.centred);
        let (mut grand_mean, mut squares) = (0.0, 0.0);
        for (seen, half) in self.centred.chunks_exact_mut(self.length).enumerate() {
            // A rounded mean would leave a constant half with a trace of variance.
            let is_constant = half.iter().all(|&value| value == half[0]);
            let mean = if is_constant { half[0] } else { sum(half) / half.len() as f64 };
            half.iter_mut().for_each(|value| *value -= mean);
            let step = mean - grand_mean;
            grand_mean += step / (seen + 1) as f64;
            squares += step * (mean - grand_mean);
        }
        self.between = squares / (2 * chains - 1) as f64;
        self.covariances.clear();
    }

    /// The mean of the halves' variances, and the estimate of the variance of all draws.
    fn variances(&mut self) -> (f64, f64) {
        let (length, biased) = (self.length as f64, self.covariance(0));
        (biased * length / (length - 1.0), biased + self.between)
    }

    pub(super) fn rhat(&mut self) -> f64 {
        let (within, total) = self.variances();
        (total / within).sqrt()
    }

    /// Sums the autocorrelations in pairs while they are positive, and makes the pairs decrease (Geyer 1992).
    pub(super) fn ess(&mut self) -> f64 {
        let (within, total) = self.variances();
        if total == 0.0 {
            return f64::NAN;
        }
        let (length, draws) = (self.length, self.centred.len() as f64);
        let mut correlation = |lag| 1.0 - (within - self.covariance(lag)) / total;
        let (mut lag, mut even, mut odd) = (0, 1.0, correlation(1));
        let (mut pairs, mut smallest_pair) = (0.0, f64::INFINITY);
        while lag + 5 < length && even + odd > 0.0 {
            smallest_pair = smallest_pair.min(even + odd);
            pairs += smallest_pair;
            lag += 2;
            (even, odd) = (correlation(lag), correlation(lag + 1));
        }
        let last = if even + odd >= 0.0 { even } else { even.max(0.0) };
        // With no pair to sum, R's posterior package counts lag 0 in its place.
        let time = 2.0 * if lag == 0 { 1.0 } else { pairs } - 1.0 + last;
        draws / time.max(1.0 / draws.log10())
    }

    /// Lags must be asked for in increasing order.
    fn covariance(&mut self, lag: usize) -> f64 {
        if lag == self.covariances.len() {
            if lag < DIRECT_LAGS {
                let products = self.centred.chunks_exact(self.length).map(|half| dot(half, &half[lag..]));
                self.covariances.push(products.sum::<f64>() / self.centred.len() as f64);
            } else {
                self.all_covariances();
            }
        }
        self.covariances[lag]
    }

    fn all_covariances(&mut self) {
        let size = (2 * self.length).next_power_of_two();
        let planner = self.planner.get_or_insert_with(RealFftPlanner::new);
        let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
        let (mut padded, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
        let (mut power, mut scratch) = (inverse.make_input_vec(), forward.make_scratch_vec());
        for half in self.centred.chunks_exact(self.length) {
            padded[..self.length].copy_from_slice(half);
            padded[self.length..].fill(0.0);
            forward.process_with_scratch(&mut padded, &mut spectrum, &mut scratch).expect("the plan made the buffers");
            power.iter_mut().zip(&spectrum).for_each(|(power, wave)| power.re += wave.norm_sqr());
        }
        inverse.process(&mut power, &mut padded).expect("the plan made the buffers, and the power is real");
        let scale = 1.0 / (size as f64 * self.centred.len() as f64);
        self.covariances.clear();
        self.covariances.extend(padded[..self.length].iter().map(|sum| sum * scale));
    }
}
