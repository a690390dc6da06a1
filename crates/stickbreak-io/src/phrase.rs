//! Pieces of messages.

use std::fmt::Display;

use stickbreak::{Message, message::Usage};

/// Up to `most` things with commas between them, and how many more there are.
pub fn list(things: impl IntoIterator<Item: Display>, most: usize) -> String {
    let mut things = things.into_iter();
    let shown: Vec<String> = things.by_ref().take(most).map(|thing| thing.to_string()).collect();
    match things.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The first few of several things to type, of which one is right.
pub(crate) fn choice(usages: impl Iterator<Item = Usage>) -> Message {
    let usages: Vec<Usage> = usages.take(5).collect();
    let rest = (usages.len() > 4).then(|| "the like".into());
    Message::join(usages.into_iter().take(4).map(Message::new).chain(rest), " or ")
}

/// The user's text in quotation marks, cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(60)];
    format!("\"{kept}{}\"", if kept.len() < text.len() { "..." } else { "" })
}
