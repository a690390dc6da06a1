//! Sentences that name options and commands, which each interface spells in its own way.
//!
//! ```
//! use stickbreak::{flag::{self, MAX_DRAWS}, message, message::Language};
//!
//! let advice = message!("raise {MAX_DRAWS}, or add {}", flag::MODEL.text("pcm"));
//! assert_eq!(advice, "raise --max-draws, or add --model pcm");
//! assert_eq!(advice.spelt(Language::Python), r#"raise max_draws=, or add model="pcm""#);
//! ```

mod usage;

use std::{
    cell::Cell,
    fmt::{self, Display, Write},
    ops::{AddAssign, Deref, Range},
};

use serde::{Serialize, Serializer};
pub use usage::{CommandName, Flag, Language, Usage, Value};

/// Like `format!`, but an option, a command or another message among the arguments keeps its type.
#[macro_export]
macro_rules! message {
    ($($text:tt)+) => {
        $crate::Message::new(format_args!($($text)+))
    };
}

/// Text for people. As a `str`, and when displayed or serialised, it has the command line's spelling.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Message {
    text: String,
    usages: Vec<(Range<usize>, Usage)>,
}

thread_local! {
    /// The usage whose text is being written. A formatter hands nothing but text to its writer, so the type goes
    /// beside it. No mark stands in the text, so nothing that a user wrote can pass for an option.
    static IN_TRANSIT: Cell<Option<Usage>> = const { Cell::new(None) };
}

impl Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        IN_TRANSIT.set(Some(self.clone()));
        let written = out.write_str(&self.spelt(Language::Shell));
        IN_TRANSIT.set(None);
        written
    }
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let start = self.text.len();
        self.text.push_str(text);
        self.usages.extend(IN_TRANSIT.take().map(|usage| (start..self.text.len(), usage)));
        Ok(())
    }
}

#[derive(Serialize, serde::Deserialize)]
#[serde(untagged)]
enum Part<T, U> {
    Text(T),
    Usage(U),
}

impl Message {
    /// Whatever is displayed, with the options that it names.
    pub fn new(text: impl Display) -> Self {
        let mut message = Self::default();
        message += text;
        message
    }

    /// Several messages with a separator between them.
    pub fn join(messages: impl IntoIterator<Item: Display>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (position, message) in messages.into_iter().enumerate() {
            joined += format_args!("{}{message}", if position == 0 { "" } else { separator });
        }
        joined
    }

    /// The options and commands that are named, in order.
    pub fn usages(&self) -> impl Iterator<Item = &Usage> {
        self.usages.iter().map(|(_, usage)| usage)
    }

    /// The text for the users of one interface.
    pub fn spelt(&self, language: Language) -> String {
        let spell = |part: Part<&str, &Usage>| match part {
            Part::Text(text) => text.to_owned(),
            Part::Usage(usage) => usage.spelt(language),
        };
        self.parts().map(spell).collect()
    }

    fn parts(&self) -> impl Iterator<Item = Part<&str, &Usage>> {
        let tail = &self.text[self.usages.last().map_or(0, |(span, _)| span.end)..];
        let mut done = 0;
        let pairs = self.usages.iter().flat_map(move |(span, usage)| {
            [Part::Text(&self.text[std::mem::replace(&mut done, span.end)..span.start]), Part::Usage(usage)]
        });
        pairs.chain([Part::Text(tail)])
    }
}

impl<T: Display> AddAssign<T> for Message {
    fn add_assign(&mut self, text: T) {
        write!(self, "{text}").expect("writing to memory cannot fail");
    }
}

impl Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.parts().try_for_each(|part| match part {
            Part::Text(text) => out.write_str(text),
            Part::Usage(usage) => usage.fmt(out),
        })
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.text, out)
    }
}

impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, usages: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl PartialEq<&str> for Message {
    fn eq(&self, text: &&str) -> bool {
        self.text == *text
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// For `#[serde(with)]` on messages that are read back. Each is a string or, if it names options, a list of parts.
pub mod stored {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Message, Part, Usage};

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Stored<T, U> {
        Text(T),
        Parts(Vec<Part<T, U>>),
    }

    /// Writes the messages.
    pub fn serialize<S: Serializer>(messages: &[Message], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(messages.iter().map(|message| match message.usages[..] {
            [] => Stored::Text(&**message),
            _ => Stored::Parts(message.parts().collect()),
        }))
    }

    /// Reads them.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Message>, D::Error> {
        let piece = |part: Part<String, Usage>| match part {
            Part::Text(text) => Message::from(text),
            Part::Usage(usage) => Message::new(usage),
        };
        let restore = |stored| match stored {
            Stored::Text(text) => Message::from(text),
            Stored::Parts(parts) => Message::join(parts.into_iter().map(piece), ""),
        };
        Ok(Vec::deserialize(deserializer)?.into_iter().map(restore).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::{Language::*, *};
    use crate::flag::{self, LAMBDA, command};

    fn spellings(message: Message) -> [String; 3] {
        [Shell, R, Python].map(|language| message.spelt(language))
    }

    #[test]
    fn each_interface_gets_its_own_code() {
        let call = command::ELICIT.with(flag::BETWEEN.numbers([2, 10])).and(flag::FORCE.on());
        let inner = crate::Error::Invalid(message!("{call}, or {LAMBDA}"));
        assert_eq!(
            spellings(message!("run {inner}.")),
            [
                "run stickbreak elicit --between 2,10 --force, or --lambda.",
                "run sb_elicit(between = c(2, 10), force = TRUE), or lambda =.",
                "run stickbreak.elicit(between=(2, 10), force=True), or lambda_=.",
            ]
        );
    }

    #[test]
    fn the_text_of_users_stays_text() {
        let column = "--model";
        assert_eq!(
            spellings(message!("{column} pcm: {}", flag::EXCLUDE.texts([column, "007", r#"it's "a\b""#]))),
            [
                r#"--model pcm: --exclude='--model,007,it'\''s "a\b"'"#,
                r#"--model pcm: exclude = c("--model", "007", "it's \"a\\b\"")"#,
                r#"--model pcm: exclude=["--model", "007", "it's \"a\\b\""]"#,
            ]
        );
    }

    #[test]
    fn stored_messages_keep_their_options() {
        let messages = [message!("add --id"), message!("{} or {}", flag::ID.text("a"), command::RESUME.on("b"))];
        let json = stored::serialize(&messages, serde_json::value::Serializer).unwrap();
        assert_eq!(json[0], "add --id");
        assert_eq!(stored::deserialize(json).unwrap(), messages);
    }
}
