//! A command as a function: the few ways in which it differs from the command line.

use stickbreak_commands::embed::{
    Language,
    declared::{self, Declared, Kind},
};

use crate::prose;

/// What a function gives back. Each package has a runner of this name.
#[derive(Clone, Copy, PartialEq)]
pub enum Returns {
    Fit,
    Prior,
    Scores,
    Report,
    Study,
    Result,
}

/// Where an argument comes from.
pub enum Origin {
    Declared(Box<Declared>),
    /// Another name for `alpha_prior`.
    Prior,
    Progress,
    Executor,
}

pub struct Argument {
    pub name: String,
    pub origin: Origin,
    /// Sentences, with code between backticks.
    pub help: String,
}

pub struct Function {
    pub name: String,
    pub title: String,
    /// Sentences, with code between backticks.
    pub details: &'static str,
    pub returns: Returns,
    pub arguments: Vec<Argument>,
    /// How many of the first arguments need no name. The order of the rest may change.
    pub positional: usize,
}

impl Argument {
    pub fn declared(&self) -> Option<&Declared> {
        if let Origin::Declared(option) = &self.origin { Some(option) } else { None }
    }

    pub fn is_required(&self) -> bool {
        self.declared().is_some_and(|option| option.is_required)
    }
}

impl Function {
    pub fn all(language: Language) -> Vec<Self> {
        let program = declared::program();
        let compare = program.find_subcommand("compare").map(declared::options).unwrap_or_default();
        assert_eq!(compare.len(), 1, "compare is written by hand in R and Python; add its new option there");
        // The laws have the form of R's and SciPy's distributions.
        let commands = program.get_subcommands().filter(|command| !["compare", "law"].contains(&command.get_name()));
        commands.map(|command| Self::new(command, language)).collect()
    }

    fn new(command: &clap::Command, language: Language) -> Self {
        let (name, mut options) = (command.get_name(), declared::options(command));
        // A prior draws its figures when they are asked for.
        options.retain(|option| option.name != "figures" || option.kind != Kind::Switch);
        let has = |wanted: &str| options.iter().any(|option| option.name == wanted);
        let returns = match name {
            "prior" | "elicit" => Returns::Prior,
            "score" => Returns::Scores,
            "report" => Returns::Report,
            "study" => Returns::Study,
            "resume" | "summary" => Returns::Fit,
            _ if has("chains") => Returns::Fit,
            _ => Returns::Result,
        };
        let added = [
            (has("chains") && has("alpha_prior")).then_some(("prior", Origin::Prior)),
            (name == "study" && language == Language::Python).then_some(("executor", Origin::Executor)),
            has("threads").then_some(("progress", Origin::Progress)),
        ];
        let declared = options.iter().map(|option| {
            let argument = match option.name.as_str() {
                "file" => "data",
                "run" if name == "report" && language == Language::R => "x",
                "run" => "fit",
                other => other,
            };
            (argument, Origin::Declared(Box::new(option.clone())))
        });
        let mut arguments: Vec<_> = (declared.chain(added.into_iter().flatten()))
            .map(|(argument, origin)| Argument {
                help: prose::help(name, argument, &origin, language),
                name: argument.to_owned(),
                origin,
            })
            .collect();
        let place = |argument: &Argument| match argument.declared() {
            Some(option) if option.flag.is_positional() => Some(0),
            Some(option) if option.is_required => Some(1),
            _ => unnamed(name, language).iter().position(|first| *first == argument.name).map(|place| place + 2),
        };
        arguments.sort_by_key(|argument| place(argument).unwrap_or(usize::MAX));
        Self {
            name: name.to_owned(),
            title: command.get_about().map(ToString::to_string).unwrap_or_default(),
            details: prose::details(name, language),
            returns,
            positional: arguments.iter().filter_map(place).count(),
            arguments,
        }
    }

    /// The arguments that a package must treat before Rust sees them, by their role.
    pub fn roles(&self) -> Vec<(&'static str, Vec<&str>)> {
        let role = |option: &Declared| match option.kind {
            Kind::Column if !option.is_list => Some("column"),
            Kind::Column | Kind::Name => Some("columns"),
            Kind::Formula => Some("formula"),
            Kind::Table => Some("table"),
            Kind::Path | Kind::Plan => Some("path"),
            _ => None,
        };
        let having = |wanted| {
            let arguments = self.arguments.iter().filter(|argument| argument.declared().and_then(role) == Some(wanted));
            (wanted, arguments.map(|argument| argument.name.as_str()).collect::<Vec<_>>())
        };
        let roles = ["column", "columns", "formula", "table", "path"].map(having);
        roles.into_iter().filter(|(_, names)| !names.is_empty()).collect()
    }
}

impl Returns {
    pub fn runner(self) -> &'static str {
        match self {
            Self::Fit => "run_fit",
            Self::Prior => "run_prior",
            Self::Scores => "run_scores",
            Self::Report => "run_report",
            Self::Study => "run_study",
            Self::Result => "run_result",
        }
    }
}

/// The options that need no name, after those that the command line takes without one or requires.
fn unnamed(command: &str, language: Language) -> &'static [&'static str] {
    match (command, language) {
        ("sensitivity", Language::Python) => &["versus"],
        ("report", Language::Python) => &["out"],
        (_, Language::Python) => &[],
        ("irt", _) => &["model", "identify", "key", "categories", "reverse", "anchor"],
        ("effects", _) => &["estimate", "se", "vi", "events", "trials", "exposure", "id"],
        ("mixed", _) => &["family"],
        ("density", _) => &["column", "id"],
        ("prior", _) => &["alpha", "alpha_prior", "threshold", "versus"],
        ("elicit", _) => &["clusters", "variance", "cv", "confidence"],
        ("summary", _) => &["cut", "top", "plausible_values", "out", "force"],
        ("score", _) => &["cut", "top", "plausible_values"],
        ("resume", _) => &["draws", "max_draws", "threads", "out", "force"],
        ("sensitivity", _) => &["versus", "refit", "threads", "out", "force"],
        ("simulate", _) => &["units", "shape", "model", "items", "categories", "reliability"],
        ("study", _) => &["out", "threads", "shard", "merge", "force"],
        ("report", _) => &["out", "figures", "force"],
        _ => &[],
    }
}
