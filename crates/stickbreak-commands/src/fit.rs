//! `irt`, `effects` and `density`: read a table, fit it, and save the run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
#[cfg(feature = "clap")]
use stickbreak::options::ItemOptions;
use stickbreak::{
    Fit,
    flag::CO_CLUSTERING,
    options::{EffectPriors, Family, FitOptions, UnitOptions},
    presentation::Presentation,
    prior::PriorOptions,
    require,
};
use stickbreak_io::{
    CommonColumns, Reading, Sheet,
    background::{Background, BackgroundColumns},
    effects::{self, Design, EffectColumns, Plan},
    file::FileOptions,
    phrase,
    responses::{self, ModelPlan, NewTest, ResponseColumns},
    run::{Destination, Run},
    values,
};

use crate::{
    Context, Outcome, Result,
    items::{self, Models},
    results, saved,
};

/// A table of units.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct Input {
    /// CSV or other text, Excel, Parquet, SPSS or Stata, perhaps gzipped; - for standard input
    pub file: PathBuf,
    /// Options that every kind of data takes
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Reading"))]
    #[serde(flatten)]
    pub columns: CommonColumns,
    /// How to open the file
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub format: FileOptions,
}

/// What every fit takes, apart from its data.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Settings {
    /// The model and the sampler
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Population, prior and sampling"))]
    #[serde(flatten)]
    pub fit: FitOptions,
    /// What to work out for each unit
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Output"))]
    #[serde(flatten)]
    pub units: UnitOptions,
    /// The run folder (default: the file's name with -run, here)
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,
    /// Replace an earlier run in that folder
    #[cfg_attr(feature = "clap", arg(long))]
    pub force: bool,
}

/// A fit of an item response model.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct IrtRequest {
    /// The answers
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub input: Input,
    /// Where the answers are
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub columns: ResponseColumns,
    /// Score raw answers: the right ones in the items' order, or a file of them
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "ANSWERS|FILE", value_delimiter = ',', allow_hyphen_values = true)
    )]
    #[serde(default)]
    pub key: Vec<String>,
    /// Every item's codes or labels, from lowest to highest (default: 0,1, or found from the data)
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true))]
    #[serde(default)]
    pub categories: Vec<String>,
    /// Items whose codes run the other way: names, or patterns with * and ?
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true))]
    #[serde(default)]
    pub reverse: Vec<String>,
    /// The item model: rasch, 2pl, 3pl, pcm, rsm, gpcm or grm. Or one for each set of items, as in 3pl:MC*,gpcm:CR*, or a table of item and model (default: rasch)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MODELS", help_heading = "Items"))]
    pub model: Option<Models>,
    /// What the test measures, for the report (default: ability)
    #[cfg_attr(feature = "clap", arg(long = "trait", value_name = "WORDS", help_heading = "Items"))]
    #[serde(rename = "trait")]
    pub named_trait: Option<String>,
    /// The item model's flags. As JSON they arrive among the settings.
    #[cfg(feature = "clap")]
    #[command(flatten, next_help_heading = "Items")]
    #[serde(skip)]
    item_flags: ItemOptions,
    /// Items whose parameters are known: an earlier run, its items.csv, or a table from mirt or TAM
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub anchor: Option<PathBuf>,
    /// What else is known of the people
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Groups, covariates and surveys"))]
    #[serde(flatten)]
    pub background: BackgroundColumns,
    /// One normal prior for every coefficient, in logits or on the anchors' scale (default: wide, and scaled to each covariate)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN,VARIANCE", value_parser = stickbreak::options::numbers::<2>, allow_hyphen_values = true))]
    pub coefficient_prior: Option<[f64; 2]>,
    /// The rest
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub settings: Settings,
}

/// A fit of estimates or counts.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct EffectsRequest {
    /// The sites or studies
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub input: Input,
    /// Their columns
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub columns: EffectColumns,
    /// Their covariates, groups and units
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Covariates, groups and units"))]
    #[serde(flatten)]
    pub design: Design,
    /// The priors that only effects have
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Population, prior and sampling"))]
    #[serde(flatten)]
    pub priors: EffectPriors,
    /// The rest
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub settings: Settings,
    /// How to show the results
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub presentation: Presentation,
    /// Work out which units cluster together (default: for up to 1000 units)
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub co_clustering: bool,
}

/// A fit of plain values.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct DensityRequest {
    /// The sample
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub input: Input,
    /// The column of values (default: the only one with numbers)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub column: Option<String>,
    /// The column of groups, each of which gets a population of its own
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub group: Option<String>,
    /// The rest
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub settings: Settings,
    /// Work out which values cluster together
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub co_clustering: bool,
}

/// Past this many units, the matrix of co-clustering is too slow and too large to make unasked.
const CO_CLUSTERED_UNASKED: usize = 1_000;

pub(crate) fn irt(request: IrtRequest, context: &Context) -> Result<Outcome> {
    let mut settings = request.settings;
    settings.fit.effects.coefficient_prior = request.coefficient_prior;
    settings.units.trait_name = request.named_trait;
    #[cfg(feature = "clap")]
    if request.item_flags != ItemOptions::default() {
        settings.fit.items = request.item_flags;
    }
    let known = request.anchor.as_ref().map(|path| items::known(path, request.input.columns.decimal, context));
    let (known, key) = (known.transpose()?.unwrap_or_default(), items::key(&request.key, context)?);
    let plan = match &request.model {
        Some(models) => models.plan(context)?,
        None if known.names_models => ModelPlan::listed(known.listed_models()),
        None => settings.fit.items.model.into(),
    };
    let mut job = Job::new(&request.input, settings, context)?;
    let test = NewTest {
        plan: Some(&plan),
        key: key.as_ref(),
        categories: &request.categories,
        reverse: &request.reverse,
        anchors: if request.anchor.is_some() { &known.anchors } else { &job.settings.fit.items.anchored },
        labels: &known.labels,
        ..NewTest::default()
    };
    let (described, mut background) = (request.background.described()?, Background::default());
    let mut reading = job.read(|sheet, common| {
        let (mut reading, people) = responses::read_described(sheet, common, &request.columns, test, &described)?;
        background = request.background.apply(&people, common, &mut reading)?;
        Ok(reading)
    })?;
    items::settle(&mut job.settings.fit.items, &plan, known, &mut reading)?;
    Job { background, ..job }.fit(reading, false)
}

pub(crate) fn effects(request: EffectsRequest, context: &Context) -> Result<Outcome> {
    let job = Job::new(&request.input, request.settings, context)?;
    let plan = Plan::New(&request.design);
    let reading = job.read(|sheet, common| effects::read_with(sheet, common, &request.columns, plan))?;
    let co_clustering = request.co_clustering || reading.data.units() <= CO_CLUSTERED_UNASKED;
    job.of_effects(request.priors, request.presentation, &reading)?.fit(reading, co_clustering)
}

pub(crate) fn density(request: DensityRequest, context: &Context) -> Result<Outcome> {
    let job = Job::new(&request.input, request.settings, context)?;
    let design = Design { group: request.group, ..Design::default() };
    let reading =
        job.read(|sheet, common| values::read_with(sheet, common, request.column.as_deref(), Plan::New(&design)))?;
    job.fit(reading, request.co_clustering)
}

/// The steps that all fits share.
pub(crate) struct Job<'a> {
    input: &'a Input,
    settings: Settings,
    background: Background,
    context: &'a Context<'a>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(input: &'a Input, settings: Settings, context: &'a Context) -> Result<Self> {
        settings.units.check()?;
        Ok(Self { input, settings, background: Background::default(), context })
    }

    /// The sheet is dropped here, so that its memory is free for the fit.
    pub(crate) fn read(&self, interpret: impl FnOnce(&Sheet, &CommonColumns) -> Result<Reading>) -> Result<Reading> {
        interpret(&*self.context.sheet(&self.input.file, &self.input.format)?, &self.input.columns)
    }

    /// Takes on the priors and the presentation of a fit of effects, whose cuts are on the scale that is shown.
    pub(crate) fn of_effects(mut self, priors: EffectPriors, shown: Presentation, reading: &Reading) -> Result<Self> {
        let Settings { fit, units, .. } = &mut self.settings;
        fit.effects = priors;
        fit.presentation = Presentation { measure: reading.account.measure, ..shown };
        fit.presentation.check(&reading.data)?;
        *units = saved::with_modelled_cuts(units.clone(), fit.presentation.transform(&reading.data))?;
        Ok(self)
    }

    fn destination(&self) -> Result<Option<Destination>> {
        let file = &self.input.file;
        let file = if file.extension().is_some_and(|end| end == "gz") { file.with_extension("") } else { file.clone() };
        let stem = file.file_stem().filter(|stem| *stem != "-").unwrap_or("stdin".as_ref());
        let default = self.context.saves_by_default.then(|| format!("{}-run", stem.display()).into());
        self.settings.out.clone().or(default).map(|path| Destination::new(&path, self.settings.force)).transpose()
    }

    pub(crate) fn fit(mut self, Reading { data, mut account }: Reading, co_clustering: bool) -> Result<Outcome> {
        let limit = stickbreak::limits::CO_CLUSTERED;
        require!(!co_clustering || data.units() <= limit, "{CO_CLUSTERING} is limited to {limit} units");
        if let Some(responses) = data.observations.responses() {
            // A bank may hold more items than this form has.
            let anchors = &mut self.settings.fit.items.anchored;
            let is_absent = |name: &str| responses.items().iter().all(|item| item.name != name);
            let absent: Vec<_> =
                anchors.extract_if(.., |anchor| is_absent(&anchor.item)).map(|anchor| anchor.item).collect();
            if !absent.is_empty() {
                let names = phrase::list(absent, 30);
                require!(!anchors.is_empty(), "none of the anchored items is in the data: {names}");
                account.cautions.push(stickbreak::message!("These anchored items are not in the data: {names}."));
            }
        }
        let population = &self.settings.fit.population;
        if population.population == Family::Normal && population.prior != PriorOptions::default() {
            account.cautions.push("A normal population has no clusters, so the prior on alpha was not used.".into());
        }
        let destination = self.destination()?;
        let fit = Fit::run(data, &self.settings.fit, &self.context.sampling())?;
        let input = self.input.file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (unit_options, is_finished) = (self.settings.units, fit.is_finished());
        let run = Run { fit, input, account, background: self.background, unit_options, co_clustering, is_finished };
        results::conclude(run, destination.as_ref(), self.context)
    }
}
