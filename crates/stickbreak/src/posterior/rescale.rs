//! A fit of a test on another reported scale.

use crate::flag::SCALE;
use crate::model::TestModel;
use crate::options::{FitOptions, Scale};
use crate::population::{Affine, PopulationDraw};
use crate::record::{Chain, Record, in_group};
use crate::sampler::scales;
use crate::{Error, Result, message, require};

/// The draws that the fit would have had on this scale, and the average of the maps that took each there.
pub fn rescaled(fit: &Record, scale: Scale) -> Result<(Record, Affine)> {
    fit.check_finished()?;
    let test = fit.model().test.as_ref().ok_or_else(|| Error::Invalid(message!("only a test has a {SCALE}")))?;
    require!(test.anchors.is_empty(), "anchored items fix the scale, so {SCALE} cannot be used with them");
    let has_common_slope = !test.model.has_slopes() && scale != Scale::Items;
    let test = TestModel { scale: Some(scale), has_common_slope, ..test.clone() };
    let (mut options, mut model): (FitOptions, _) = (fit.options().clone(), fit.model().clone());
    (options.items.scale, model.test) = (Some(scale), Some(test.clone()));
    let record = Record::new(fit.data().clone(), options, model)?;

    let place = |name: &str| fit.variables().iter().position(|own| own == name);
    let alphas: Vec<_> = fit.groups().map(|group| place(&in_group("alpha", group))).collect();
    let (likelihood, length) = (place("log_likelihood").unwrap_or_default(), fit.draws_per_chain());
    let (mut chains, mut average) = (vec![Chain::default(); fit.chains().len()], Affine { shift: 0.0, scale: 0.0 });
    let share = 1.0 / (length * chains.len()) as f64;
    for (index, (values, populations)) in fit.all_draws().enumerate() {
        let mut parameters = fit.layout().parameters(values);
        let map = scales::to_reported(&test, &parameters.items, || fit.atoms_of(populations, None).into_owned());
        parameters.change_scale(map);
        let moved = |draw: &PopulationDraw| PopulationDraw {
            atoms: map.atoms(&draw.atoms),
            sizes: draw.sizes.clone(),
            base: draw.base.mapped(map),
        };
        let (moved, chain): (Vec<_>, _) = (populations.iter().map(moved).collect(), &mut chains[index / length]);
        let alphas: Vec<f64> = alphas.iter().map(|place| place.map_or(0.0, |place| values[place])).collect();
        record.layout().write((&moved, &alphas), values[likelihood], &parameters, &mut chain.values);
        chain.populations.extend(moved);
        average = Affine { shift: average.shift + share * map.shift, scale: average.scale + share * map.scale };
    }
    Ok((record.with_draws(chains, fit.health())?, average))
}
