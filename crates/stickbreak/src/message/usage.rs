//! Options and commands as data, and how each interface writes them.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// The language in which a user calls Stickbreak.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// `--alpha-prior 1,3`
    Shell,
    /// `alpha_prior = c(1, 3)`
    R,
    /// `alpha_prior=(1, 3)`
    Python,
}

/// The name of an option. [`crate::flag`] lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flag(pub(crate) &'static str);

/// The name of a command. [`crate::flag::command`] lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CommandName(pub(crate) &'static str);

/// What an option is set to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    /// The option is only named.
    Unstated,
    /// A switch that is on.
    On,
    /// A choice, a name or a path.
    Text(String),
    /// A list of names or codes.
    Texts(Vec<String>),
    /// One or more numbers, with the digits that are to be shown.
    Numbers(Vec<String>),
}

/// Something for the user to type: options that go together, perhaps with a command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The file or run that the command works on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// Each option's name, as in `max_draws`, and its value.
    pub options: Vec<(String, Value)>,
}

impl Flag {
    /// The name, as in `max_draws`.
    pub fn name(self) -> String {
        self.0.to_ascii_lowercase()
    }

    /// The switch, turned on.
    pub fn on(self) -> Usage {
        Usage::option(self.name(), Value::On)
    }

    /// The option with a choice, a name or a path.
    pub fn text(self, text: impl Display) -> Usage {
        Usage::option(self.name(), Value::Text(text.to_string()))
    }

    /// The option with a list of names or codes.
    pub fn texts(self, texts: impl IntoIterator<Item: Display>) -> Usage {
        Usage::option(self.name(), Value::Texts(texts.into_iter().map(|text| text.to_string()).collect()))
    }

    /// The option with a number.
    pub fn number(self, number: impl Display) -> Usage {
        self.numbers([number])
    }

    /// The option with a list of numbers.
    pub fn numbers(self, numbers: impl IntoIterator<Item: Display>) -> Usage {
        Usage::option(self.name(), Value::Numbers(numbers.into_iter().map(|number| number.to_string()).collect()))
    }
}

impl CommandName {
    /// The name, as in `resume`.
    pub fn name(self) -> String {
        self.0.to_ascii_lowercase()
    }

    /// The command on a file or a run.
    pub fn on(self, input: impl Display) -> Usage {
        Usage { input: Some(input.to_string()), ..self.with(Usage::default()) }
    }

    /// The command with options.
    pub fn with(self, options: Usage) -> Usage {
        Usage { command: Some(self.name()), ..options }
    }
}

impl Display for Flag {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Usage::option(self.name(), Value::Unstated).fmt(out)
    }
}

impl Display for CommandName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.with(Usage::default()).fmt(out)
    }
}

impl Usage {
    /// An option whose name is known only as the program runs.
    pub fn option(name: String, value: Value) -> Self {
        Self { options: vec![(name, value)], ..Self::default() }
    }

    /// Adds more options, if there are any.
    pub fn and(mut self, more: impl Into<Option<Self>>) -> Self {
        self.options.extend(more.into().into_iter().flat_map(|more| more.options));
        self
    }

    /// The code to type.
    pub fn spelt(&self, language: Language) -> String {
        let (prefix, equals) = match language {
            Language::Shell => return self.shell_line(),
            Language::R => ("sb_", " = "),
            Language::Python => ("stickbreak.", "="),
        };
        let is_r = language == Language::R;
        let argument = |(name, value): &(String, Value)| {
            let value = match value {
                Value::Unstated => String::new(),
                Value::On => if is_r { "TRUE" } else { "True" }.to_owned(),
                Value::Text(text) => literal(text),
                Value::Texts(texts) => {
                    let texts = texts.iter().map(|text| literal(text)).collect::<Vec<_>>().join(", ");
                    if is_r { format!("c({texts})") } else { format!("[{texts}]") }
                }
                Value::Numbers(numbers) if numbers.len() == 1 => numbers.concat(),
                Value::Numbers(numbers) => format!("{}({})", if is_r { "c" } else { "" }, numbers.join(", ")),
            };
            let keyword_mark = if !is_r && name == "lambda" { "_" } else { "" };
            format!("{name}{keyword_mark}{equals}{value}").trim_end().to_owned()
        };
        let arguments = self.input.as_deref().map(literal).into_iter().chain(self.options.iter().map(argument));
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        self.command.as_ref().map(|command| format!("{prefix}{command}({arguments})")).unwrap_or(arguments)
    }

    fn shell_line(&self) -> String {
        let flag = |(name, value): &(String, Value)| {
            let name = name.replace('_', "-");
            let value = match value {
                Value::Unstated | Value::On => return format!("--{name}"),
                Value::Text(text) => text.clone(),
                // Commas part the list, so one inside a name becomes the wildcard.
                Value::Texts(list) | Value::Numbers(list) => {
                    list.iter().map(|text| text.replace(',', "?")).collect::<Vec<_>>().join(",")
                }
            };
            let is_like_flag =
                value.strip_prefix('-').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
            format!("--{name}{}{}", if is_like_flag { '=' } else { ' ' }, shell_word(&value))
        };
        let command = self.command.iter().map(|command| format!("stickbreak {command}"));
        let words = command.chain(self.input.as_deref().map(shell_word)).chain(self.options.iter().map(flag));
        words.collect::<Vec<_>>().join(" ")
    }
}

/// A string of JSON is one in R and Python too.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// One word of a shell command, quoted if it must be.
fn shell_word(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-.,/+:".contains(letter);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
