//! Times a moment match together with the laws that `elicit` prints, and what a fit asks of its prior.

use std::hint::black_box;
use std::time::Instant;

use stickbreak::prior::{AlphaPrior, Description, FitPrior, PriorLaw, PriorOptions};

fn median_milliseconds(work: impl Fn() -> stickbreak::Result<()>) -> stickbreak::Result<f64> {
    let time = |_| {
        let start = Instant::now();
        work().map(|()| 1e3 * start.elapsed().as_secs_f64())
    };
    let mut times = (0..101).map(time).collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

fn main() -> stickbreak::Result<()> {
    let belief = PriorOptions { clusters: Some(5.0), variance: Some(10.0), ..Default::default() };
    println!("units,elicit_ms,fit_prior_ms");
    for units in [50, 500, 1_000_000] {
        let elicit = median_milliseconds(|| {
            black_box(Description::new(&PriorLaw::new(belief.resolve(units)?, units)?, 0.5));
            Ok(())
        })?;
        let fit = median_milliseconds(|| {
            let prior = FitPrior::new(AlphaPrior::default(), units)?;
            black_box((prior.cluster_pmf(), prior.implied()));
            Ok(())
        })?;
        println!("{units},{elicit:.3},{fit:.3}");
    }
    Ok(())
}
