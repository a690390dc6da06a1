//! The checks on anchored items, and the scale that they set.

use crate::data::{ItemLabel, Responses};
use crate::options::{Anchor, ItemModel, ItemModels};
use crate::population::Affine;
use crate::{Result, require};

/// The mean slope of the anchors on the model's scale.
const ANCHOR_SLOPE: f64 = 1.5;

fn slope(anchor: &Anchor) -> f64 {
    anchor.discrimination.unwrap_or(1.0)
}

/// Checks that each known item is among the labels, with the parameters of its model. `noun` is what to call one.
pub(crate) fn check_anchors(labels: &[ItemLabel], models: &ItemModels, anchored: &[Anchor], noun: &str) -> Result<()> {
    for (index, anchor @ Anchor { item, thresholds, discrimination, guessing }) in anchored.iter().enumerate() {
        let place = labels.iter().position(|label| label.name == *item);
        let (categories, model) = (place.map_or(0, |place| labels[place].codes.len()), models[place.unwrap_or(0)]);
        let has_slope = (1e-12..=1e12).contains(&slope(anchor)) && (discrimination.is_some() || !model.has_slopes());
        let has_guessing = guessing.is_some_and(|chance| (0.0..1.0).contains(&chance));
        for (holds, complaint) in [
            (categories > 0, "is not in the data"),
            (anchored[..index].iter().all(|other| other.item != *item), "is given twice"),
            (thresholds.len() + 1 == categories, "needs one threshold fewer than it has categories"),
            (categories == 2 || model.is_ordinal(), "has more than two categories, which needs pcm, gpcm or grm"),
            (thresholds.iter().all(|threshold| threshold.abs() <= 1e12), "needs finite difficulties"),
            (!model.has_ordered_thresholds() || thresholds.is_sorted_by(|a, b| a < b), "needs increasing thresholds"),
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
        ] {
            require!(holds, "{noun} {item} {complaint}");
        }
    }
    Ok(())
}

/// Checks the anchors, and gives the map to their scale from the one on which they are ordinary items about zero.
pub(super) fn anchor_scale(responses: &Responses, models: &ItemModels, anchored: &[Anchor]) -> Result<Affine> {
    check_anchors(responses.items(), models, anchored, "anchored item")?;
    let rated = responses.items().iter().zip(&models.0).filter(|(_, model)| **model == ItemModel::Rsm);
    let (known, free): (Vec<_>, Vec<_>) =
        rated.map(|(label, _)| &label.name).partition(|name| anchored.iter().any(|anchor| anchor.item == **name));
    require!(
        known.is_empty() || free.is_empty(),
        "anchored item {} is on a rating scale, whose items must be anchored all together or under pcm",
        known[0]
    );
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
    for anchor in anchored {
        let is_near = |threshold: &f64| (slope(anchor) * (threshold - map.shift)).abs() <= 100.0;
        require!(
            anchor.thresholds.iter().all(is_near),
            "anchored item {} needs difficulties within 100 logits of the other anchors'",
            anchor.item
        );
    }
    Ok(map)
}
