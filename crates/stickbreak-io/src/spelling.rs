//! Text that looks the same on the screen, however it was typed.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Soft hyphens, zero-width spaces and joiners, marks of direction, variation selectors and the byte-order mark.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// Text without the spaces and invisible characters at its ends.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(|letter: char| letter.is_whitespace() || is_invisible(letter)),
    }
}

/// One spelling for all that look alike: composed, narrow, with plain spaces and nothing invisible.
///
/// Unicode's compatibility forms go too far for data, since they make 102 of 10².
pub(crate) fn canonical(text: &str) -> Cow<'_, str> {
    let ordinary = |letter: char| match letter {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ if letter.is_whitespace() && !letter.is_ascii() => ' ',
        _ => letter,
    };
    // Below the combining marks, every text is composed already.
    if text.is_ascii()
        || text.chars().all(|letter| letter < '\u{300}' && !matches!(letter, '\u{85}' | '\u{a0}' | '\u{ad}'))
    {
        return text.into();
    }
    text.chars().filter(|&letter| !is_invisible(letter)).map(ordinary).nfc().collect()
}

/// The canonical spelling in lower case.
pub(crate) fn folded(text: &str) -> String {
    canonical(text).to_lowercase()
}
