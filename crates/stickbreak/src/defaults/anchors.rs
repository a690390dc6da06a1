//! The checks on anchored items, and the scale that they set.

use crate::data::Responses;
use crate::options::{Anchor, ItemModel, ItemModels};
use crate::population::Affine;
use crate::{Result, require};

/// The mean slope of the anchors on the model's scale.
const ANCHOR_SLOPE: f64 = 1.5;

/// Checks the anchors, and gives the map to their scale from the one on which they are ordinary items about zero.
pub(super) fn anchor_scale(responses: &Responses, models: &ItemModels, anchored: &[Anchor]) -> Result<Affine> {
    let slope = |anchor: &Anchor| anchor.discrimination.unwrap_or(1.0);
    let mut rated = responses.items().iter().zip(&models.0).filter(|(_, model)| **model == ItemModel::Rsm);
    let are_all_rated_anchored = rated.all(|(label, _)| anchored.iter().any(|anchor| anchor.item == label.name));
    let check = |rules: &dyn Fn(usize, &Anchor) -> Vec<(bool, &'static str)>| {
        for (index, anchor) in anchored.iter().enumerate() {
            for (holds, complaint) in rules(index, anchor) {
                require!(holds, "anchored item {} {complaint}", anchor.item);
            }
        }
        Result::<()>::Ok(())
    };
    check(&|index, anchor @ Anchor { item, thresholds, discrimination, guessing }| {
        let place = responses.items().iter().position(|label| label.name == *item);
        let (categories, model) =
            (place.map_or(0, |place| responses.items()[place].codes.len()), models[place.unwrap_or(0)]);
        let has_slope = (1e-12..=1e12).contains(&slope(anchor)) && (discrimination.is_some() || !model.has_slopes());
        let has_guessing = guessing.is_some_and(|chance| (0.0..1.0).contains(&chance));
        vec![
            (categories > 0, "is not in the data"),
            (anchored[..index].iter().all(|other| other.item != *item), "is given twice"),
            (thresholds.len() + 1 == categories, "needs one threshold fewer than it has categories"),
            (thresholds.iter().all(|threshold| threshold.abs() <= 1e12), "needs finite difficulties"),
            (!model.has_ordered_thresholds() || thresholds.is_sorted_by(|a, b| a < b), "needs increasing thresholds"),
            (
                model != ItemModel::Rsm || are_all_rated_anchored,
                "is on a rating scale, whose items must be anchored all together or under pcm",
            ),
            (has_slope, "needs a discrimination above zero"),
            (
                model.has_slopes() || slope(anchor) == slope(&anchored[0]),
                "has a discrimination of its own, but this model has none",
            ),
            (has_guessing || !model.has_guessing(), "needs a guessing from 0 to below 1"),
            (
                model.has_guessing() || guessing.is_none_or(|chance| chance == 0.0),
                "has a guessing, but this model has none",
            ),
        ]
    })?;
    let total: f64 = anchored.iter().map(slope).sum();
    let location = |anchor: &Anchor| anchor.thresholds.iter().sum::<f64>() / anchor.thresholds.len() as f64;
    let map = Affine {
        shift: anchored.iter().map(|anchor| slope(anchor) * location(anchor)).sum::<f64>() / total,
        scale: if models.has_slopes() {
            ANCHOR_SLOPE * anchored.len() as f64 / total
        } else {
            slope(&anchored[0]).recip()
        },
    };
    check(&|_, anchor| {
        let is_near = |threshold: &f64| (slope(anchor) * (threshold - map.shift)).abs() <= 100.0;
        vec![(anchor.thresholds.iter().all(is_near), "needs difficulties within 100 logits of the other anchors'")]
    })?;
    Ok(map)
}
