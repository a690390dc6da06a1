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
    println!("units,elicit_ms,fit_prior_ms,fit_jeffreys_ms,update_ns");
    for units in [50, 500, 1_000_000] {
        let elicit = median_milliseconds(|| {
            black_box(Description::new(&PriorLaw::new(belief.resolve(units)?, units)?, 0.5));
            Ok(())
        })?;
        let in_a_fit = |prior| {
            median_milliseconds(|| {
                let prior = FitPrior::new(prior, units)?;
                black_box((prior.cluster_pmf(), prior.implied()));
                Ok(())
            })
        };
        let (usual, jeffreys) = (in_a_fit(AlphaPrior::default())?, in_a_fit(AlphaPrior::Jeffreys)?);
        let prior = FitPrior::new(AlphaPrior::default(), units)?;
        let thousand_updates = median_milliseconds(|| {
            let random = &mut stickbreak::numerics::random::stream(1, &[]);
            black_box((0..1_000).fold(1.0, |alpha, _| prior.draw_given_clusters(4, alpha, random)));
            Ok(())
        })?;
        println!("{units},{elicit:.3},{usual:.3},{jeffreys:.3},{:.0}", 1e3 * thousand_updates);
    }
    Ok(())
}
