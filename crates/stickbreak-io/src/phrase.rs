//! Pieces of messages.

use std::fmt::Display;

/// Up to `most` things with commas between them, and how many more there are.
pub fn list(things: impl IntoIterator<Item: Display>, most: usize) -> String {
    let mut things = things.into_iter();
    let shown: Vec<String> = things.by_ref().take(most).map(|thing| thing.to_string()).collect();
    match things.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The user's text in quotation marks, cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(60)];
    format!("\"{kept}{}\"", if kept.len() < text.len() { "..." } else { "" })
}
