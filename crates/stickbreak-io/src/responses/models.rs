//! Which model each item has.

use std::str::FromStr;

use stickbreak::{flag::MODEL, options::ItemModel, require};

use crate::{Error, Result, Sheet, phrase, refuse, sheet, spelling::folded, write};

const NAMES: &str = "rasch, 2pl, 3pl, pcm, rsm, gpcm and grm";

/// The model with this name, in any case.
fn named(name: &str) -> Option<ItemModel> {
    serde_json::from_value(name.trim().to_lowercase().into()).ok()
}

/// The model in a cell of a table of items.
pub(crate) fn in_cell(sheet: &Sheet, column: usize, row: usize) -> Result<ItemModel> {
    match named(&sheet.cells(column).get(row).label()) {
        Some(model) => Ok(model),
        None => refuse!("{}, but the models are {NAMES}", sheet.cite(column, row)),
    }
}

/// A model for each item, by pattern or by name, and perhaps one for the rest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelPlan {
    rest: Option<ItemModel>,
    /// Each must match an item.
    patterns: Vec<(String, ItemModel)>,
    /// These may be of items that the data lack.
    listed: Vec<(String, ItemModel)>,
}

impl From<ItemModel> for ModelPlan {
    fn from(model: ItemModel) -> Self {
        Self { rest: Some(model), ..Self::default() }
    }
}

/// Reads `gpcm`, `3pl:MC*,gpcm:CR*` or `2pl,gpcm:q7,q9`: a model alone is for the rest, and a pattern alone has the
/// model before it.
impl FromStr for ModelPlan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut plan = Self::default();
        for part in text.split(',').map(str::trim) {
            let prefixed = part.split_once(':').and_then(|(model, pattern)| Some((pattern.trim(), named(model)?)));
            match (named(part), prefixed, plan.patterns.last()) {
                (Some(model), ..) => {
                    let is_first = plan.rest.replace(model).is_none();
                    require!(is_first, "say which items have each model, as in {}", MODEL.text("3pl:MC*,gpcm:CR*"));
                }
                (None, Some((pattern, model)), _) => plan.patterns.push((pattern.to_owned(), model)),
                (None, None, Some(&(_, model))) => plan.patterns.push((part.to_owned(), model)),
                (None, None, None) => refuse!(
                    "{MODEL} has {}, which is no model and no file. The models are {NAMES}",
                    phrase::quoted(part.split(':').next().unwrap_or(part))
                ),
            }
        }
        Ok(plan)
    }
}

impl ModelPlan {
    /// These items' models. If they all have the same, so do any others.
    pub fn listed(listed: Vec<(String, ItemModel)>) -> Self {
        let first = listed.first().map(|&(_, model)| model);
        Self {
            rest: first.filter(|first| listed.iter().all(|(_, model)| model == first)),
            patterns: Vec::new(),
            listed,
        }
    }

    /// Reads the columns `item` and `model`.
    pub fn from_sheet(sheet: &Sheet) -> Result<Self> {
        let (Some(item), Some(model)) = (sheet.recognise(&["item"])?, sheet.recognise(&["model"])?) else {
            refuse!("a table of models needs the columns item and model, but has {}", sheet.listing())
        };
        let mut listed: Vec<(String, ItemModel)> = Vec::new();
        for row in (0..sheet.rows()).filter(|&row| !sheet.is_blank(row)) {
            let name = write::restored(&sheet.cells(item).get(row).label()).to_owned();
            require!(listed.iter().all(|(other, _)| *other != name), "the table of models has {name} twice");
            listed.push((name, in_cell(sheet, model, row)?));
        }
        Ok(Self { listed, ..Self::default() })
    }

    /// The model of each of these items that has one.
    pub(super) fn matching(&self, names: &[&str]) -> Result<Vec<Option<ItemModel>>> {
        let mut found: Vec<Vec<&(String, ItemModel)>> = vec![Vec::new(); names.len()];
        for rule in &self.patterns {
            let chosen = sheet::select(names, std::slice::from_ref(&rule.0), MODEL)?;
            found.iter_mut().zip(chosen).filter(|(_, is_chosen)| *is_chosen).for_each(|(found, _)| found.push(rule));
        }
        let clash = |(name, rules): (&&str, &Vec<&(String, ItemModel)>)| {
            let other = rules.iter().find(|rule| rule.1 != rules[0].1)?;
            Some(format!("{name} ({} and {})", rules[0].0, other.0))
        };
        let clashes: Vec<String> = names.iter().zip(&found).filter_map(clash).collect();
        require!(
            clashes.is_empty(),
            "in {MODEL}, these items match patterns of two models: {}",
            phrase::list(&clashes, 30)
        );
        let exact: hashbrown::HashMap<&str, ItemModel> =
            self.listed.iter().map(|(name, model)| (&**name, *model)).collect();
        let in_any_case = |name: &str| Some(self.listed.iter().find(|(own, _)| folded(own) == folded(name))?.1);
        let model = |(name, rules): (&&str, Vec<&(String, ItemModel)>)| {
            rules
                .first()
                .map(|rule| rule.1)
                .or_else(|| exact.get(name).copied())
                .or_else(|| in_any_case(name))
                .or(self.rest)
        };
        Ok(names.iter().zip(found).map(model).collect())
    }

    /// The model of each of these items.
    pub fn assign(&self, names: &[&str]) -> Result<Vec<ItemModel>> {
        let models = self.matching(names)?;
        let lacking: Vec<_> =
            names.iter().zip(&models).filter(|(_, model)| model.is_none()).map(|(name, _)| name).collect();
        require!(
            lacking.is_empty(),
            "these items have no model: {}. Give each one with {MODEL}, where a model with no pattern is for all the rest",
            phrase::list(&lacking, 30)
        );
        Ok(models.into_iter().flatten().collect())
    }
}
