//! Reads a plan's settings into their types, with complaints in the user's words and not in Serde's.

use std::fmt::Display;

use serde::de::{
    self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor,
    value::{MapDeserializer, SeqDeserializer},
};
use serde_json::Value;

use crate::Message;

/// What is wrong with a setting.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Complaint(Message);

pub(super) fn read<T: DeserializeOwned>(settings: &Value) -> Result<T, Complaint> {
    T::deserialize(Setting(settings))
}

impl de::Error for Complaint {
    fn custom<T: Display>(text: T) -> Self {
        Self(Message::new(text))
    }

    fn invalid_type(given: Unexpected, wanted: &dyn Expected) -> Self {
        let given = match given {
            Unexpected::Unsigned(number) => number.to_string(),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Float(number) => number.to_string(),
            Unexpected::Bool(truth) => truth.to_string(),
            Unexpected::Str(text) => format!("{text:?}"),
            Unexpected::Seq => "a list".into(),
            Unexpected::Map => "a table of settings".into(),
            _ => "an empty value".into(),
        };
        Self::custom(format!("expected {}, not {given}", described(wanted)))
    }

    fn invalid_value(given: Unexpected, wanted: &dyn Expected) -> Self {
        Self::invalid_type(given, wanted)
    }

    fn invalid_length(length: usize, _: &dyn Expected) -> Self {
        Self::custom(format!("a list of {length} is too short or too long"))
    }

    fn unknown_variant(given: &str, choices: &[&str]) -> Self {
        Self::custom(format!("expected one of {}, not {given:?}", choices.join(", ")))
    }

    fn unknown_field(given: &str, names: &[&str]) -> Self {
        Self::custom(format!("it has no setting named {given}; the settings are {}", names.join(", ")))
    }

    fn missing_field(name: &str) -> Self {
        Self::custom(format!("it needs {name}"))
    }
}

/// Serde knows a type by its name in Rust.
fn described(wanted: &dyn Expected) -> &'static str {
    let name = wanted.to_string();
    match name.trim_start_matches("an ").trim_start_matches("a ").split(' ').next().unwrap_or_default() {
        "usize" | "u64" | "u32" => "a whole number, 0 or more",
        "f64" => "a number",
        "boolean" => "true or false",
        "array" | "sequence" => "a list",
        "map" | "struct" => "a table of settings",
        _ => "a name",
    }
}

/// JSON's own deserializer has its own type of error, which keeps only the words.
struct Setting<'a>(&'a Value);

impl<'a> Deserializer<'a> for Setting<'a> {
    type Error = Complaint;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Complaint> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(*truth),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(count), _) => visitor.visit_u64(count),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::String(text) => visitor.visit_str(text),
            Value::Array(values) => SeqDeserializer::new(values.iter().map(Setting)).deserialize_any(visitor),
            Value::Object(fields) => MapDeserializer::new(fields.iter().map(|(name, value)| (&**name, Setting(value))))
                .deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Complaint> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Complaint> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Complaint> {
        match self.0 {
            Value::String(choice) => visitor.visit_enum(choice.as_str().into_deserializer()),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a, Complaint> for Setting<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
