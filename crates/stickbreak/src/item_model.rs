//! The item models, and the one that each item of a test has.

use serde::{Deserialize, Serialize};

/// How the chance of each answer depends on ability.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ItemModel {
    /// Right or wrong, with a difficulty
    #[default]
    Rasch,
    /// Right or wrong, with a difficulty and a slope
    #[serde(rename = "2pl")]
    #[cfg_attr(feature = "clap", value(name = "2pl"))]
    TwoPl,
    /// Right or wrong, with a difficulty, a slope and a chance of guessing
    #[serde(rename = "3pl")]
    #[cfg_attr(feature = "clap", value(name = "3pl"))]
    ThreePl,
    /// Ordered categories: partial credit
    Pcm,
    /// Ordered categories: generalised partial credit
    Gpcm,
    /// Ordered categories: graded response
    Grm,
    /// Ordered categories: rating scale, whose items share their steps
    Rsm,
}

/// The form of an item's curves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Curves {
    /// The odds of each category over the one below are logistic.
    PartialCredit,
    /// A logistic curve above a floor.
    Guessing,
    /// The chance of each category or a higher one is logistic.
    Graded,
}

/// All that tells one item model from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Traits {
    /// Its name in a sentence.
    pub name: &'static str,
    /// Its name at the head of a summary.
    pub short_name: &'static str,
    /// The form of its curves.
    pub curves: Curves,
    /// Whether each item has its own slope.
    pub has_slopes: bool,
    /// Whether items may have more than two categories.
    pub is_ordinal: bool,
}

impl ItemModel {
    /// What the model is.
    pub fn traits(self) -> Traits {
        use Curves::{Graded, Guessing, PartialCredit};
        let (name, short_name, curves, has_slopes, is_ordinal) = match self {
            Self::Rasch => ("Rasch", "Rasch", PartialCredit, false, false),
            Self::TwoPl => ("two-parameter logistic", "2PL", PartialCredit, true, false),
            Self::ThreePl => ("three-parameter logistic", "3PL", Guessing, true, false),
            Self::Pcm => ("partial credit", "Partial credit", PartialCredit, false, true),
            Self::Gpcm => ("generalised partial credit", "Generalised partial credit", PartialCredit, true, true),
            Self::Rsm => ("rating scale", "Rating scale", PartialCredit, false, true),
            Self::Grm => ("graded response", "Graded response", Graded, true, true),
        };
        Traits { name, short_name, curves, has_slopes, is_ordinal }
    }

    /// Whether each item has its own slope.
    pub fn has_slopes(self) -> bool {
        self.traits().has_slopes
    }

    /// Whether each item has a chance of guessing.
    pub fn has_guessing(self) -> bool {
        self.traits().curves == Curves::Guessing
    }

    /// Whether items may have more than two categories.
    pub fn is_ordinal(self) -> bool {
        self.traits().is_ordinal
    }

    /// Whether an item's thresholds must increase.
    pub fn has_ordered_thresholds(self) -> bool {
        self.traits().curves == Curves::Graded
    }
}

/// The model of each item of a test, in the order of the data. Either all have slopes of their own or none has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemModels(pub Vec<ItemModel>);

impl std::ops::Index<usize> for ItemModels {
    type Output = ItemModel;

    fn index(&self, item: usize) -> &ItemModel {
        &self.0[item]
    }
}

impl ItemModels {
    /// One model for so many items.
    pub fn all(model: ItemModel, items: usize) -> Self {
        Self(vec![model; items])
    }

    /// Each model that is used, in order of first use.
    pub fn distinct(&self) -> Vec<ItemModel> {
        let mut found = Vec::new();
        for model in &self.0 {
            found.extend((!found.contains(model)).then_some(*model));
        }
        found
    }

    /// The model, if all items have the same.
    pub fn only(&self) -> Option<ItemModel> {
        self.0.first().copied().filter(|first| self.0.iter().all(|model| model == first))
    }

    /// The name of the model or models, given how to name one.
    pub fn name(&self, name: impl Fn(Traits) -> &'static str) -> String {
        self.distinct().iter().map(|model| name(model.traits())).collect::<Vec<_>>().join(" and ")
    }

    /// The models of these items, in this order.
    pub fn subset(&self, items: &[usize]) -> Self {
        Self(items.iter().map(|&item| self[item]).collect())
    }

    /// Whether each item has its own slope.
    pub fn has_slopes(&self) -> bool {
        self.0.first().is_some_and(|model| model.has_slopes())
    }

    /// Whether any item has a chance of guessing.
    pub fn has_guessing(&self) -> bool {
        self.0.iter().any(|model| model.has_guessing())
    }

    /// Whether any item may have more than two categories.
    pub fn is_ordinal(&self) -> bool {
        self.0.iter().any(|model| model.is_ordinal())
    }

    /// Whether any item's thresholds must increase.
    pub fn has_ordered_thresholds(&self) -> bool {
        self.0.iter().any(|model| model.has_ordered_thresholds())
    }
}
