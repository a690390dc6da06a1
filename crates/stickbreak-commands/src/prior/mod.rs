//! `prior`, `elicit` and `law`: what a prior on alpha implies, and the prior for a belief.

mod account;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stickbreak::numerics::random;
use stickbreak::prior::elicit::{Anchor, Statistic, curve_table};
use stickbreak::prior::{Function, PriorLaw, PriorOptions, Quantity};
use stickbreak::table::Table;
use stickbreak::{
    flag::{self, AT, DRAWS},
    limits, message, require,
};

use crate::{Context, Outcome, Result};
use account::Account;
pub use account::Extras;

/// What a prior on alpha implies.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct PriorRequest {
    /// The number of people, sites or studies
    #[cfg_attr(feature = "clap", arg(long, value_name = "J"))]
    pub units: usize,
    /// What else to show
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub extras: Extras,
    /// The prior, or the belief
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub prior: PriorOptions,
}

/// The prior for a belief.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ElicitRequest {
    /// The units, the belief and what else to show
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub request: PriorRequest,
    /// Put every method that can fit the belief side by side
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub all_methods: bool,
    /// Show the whole trade-off between the count and the weight (aimed at 0.25 if there is no second anchor)
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub trade_off: bool,
}

/// Values of one of a prior's laws, or draws from it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct LawRequest {
    /// What the law is of
    pub quantity: Quantity,
    /// The function of the law (default: density)
    pub function: Option<Function>,
    /// The points at which to evaluate it
    #[cfg_attr(feature = "clap", arg(long, value_delimiter = ',', allow_hyphen_values = true))]
    #[serde(default)]
    pub at: Vec<f64>,
    /// Make this many draws instead
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub draws: Option<usize>,
    /// The seed of the draws (default: fresh, and recorded)
    #[cfg_attr(feature = "clap", arg(long))]
    pub seed: Option<u64>,
    /// The number of people, sites or studies
    #[cfg_attr(feature = "clap", arg(long, value_name = "J"))]
    pub units: usize,
    /// The prior, or the belief
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub prior: PriorOptions,
}

/// Describes a prior. A belief is elicited first.
pub fn describe(request: PriorRequest, context: &Context) -> Result<Outcome> {
    if request.prior.has_belief() {
        return elicit(ElicitRequest { request, all_methods: false, trade_off: false }, context);
    }
    Account::new(&request, request.prior.resolve(request.units)?, None)?.finish()
}

/// Derives a prior from a belief, and describes it.
pub fn elicit(ElicitRequest { request, all_methods, trade_off }: ElicitRequest, _: &Context) -> Result<Outcome> {
    let (units, belief) = (request.units, &request.prior);
    let elicited = belief.elicit(units)?;
    let mut account = Account::new(&request, elicited.prior, Some(&elicited))?;
    let others = belief.methods(units)?.iter().filter(|&&method| all_methods && method != elicited.method);
    for &method in others {
        match (PriorOptions { method: Some(method), ..belief.clone() }).resolve(units) {
            Ok(prior) => account.beside(method.flag(), prior)?,
            Err(reason) => account.note(message!("{} is left out: {reason}", flag::METHOD.text(method.flag()))),
        }
    }
    let stated = elicited.anchor.map(|anchored| anchored.anchor);
    if trade_off || (stated.is_some() && (request.extras.figures || request.extras.out.is_some())) {
        let (weight, statistic) = (belief.weight.unwrap_or_default(), Statistic::Tail(belief.threshold()?));
        let anchor = stated.unwrap_or(Anchor { weight, statistic, target: 0.25 });
        let curve = anchor.curve(&elicited.unanchored)?;
        let tail = Anchor { statistic, ..anchor };
        let chances = curve.iter().map(|point| Ok(tail.under(&PriorLaw::new(point.prior, units)?)));
        let table = curve_table(&curve).with_numbers("chance", chances.collect::<Result<Vec<_>>>()?);
        account.trade_off(&format!("The trade-off, with {} aimed at {}", anchor.name(), anchor.target), table);
    }
    account.finish()
}

/// Evaluates a law, or draws from it. The values are the table `law`.
pub fn law(request: LawRequest, _: &Context) -> Result<Outcome> {
    let law = PriorLaw::new(request.prior.resolve(request.units)?, request.units)?;
    let seed = request.draws.map(|_| request.seed.unwrap_or_else(random::fresh_seed));
    let values = match request.draws.zip(seed) {
        Some((count, seed)) => {
            require!(request.at.is_empty() && request.function.is_none(), "{DRAWS} takes no function and no {AT}");
            require!(count <= limits::DRAWS, "{DRAWS} may be at most {}", limits::DRAWS);
            law.draws(request.quantity, count, &mut random::stream(seed, &[]))
        }
        None => {
            require!(!request.at.is_empty(), "give the points with {AT}, or ask for {DRAWS}");
            law.evaluate(request.quantity, request.function.unwrap_or(Function::Density), &request.at)
        }
    };
    let text: String = values.iter().map(|&value| stickbreak::words::significant(value, 12) + "\n").collect();
    let json = json!({"prior": law.prior(), "seed": seed, "values": values});
    Ok(Outcome::new(text, json).with_table("law", Table::default().with_numbers("value", values)))
}
