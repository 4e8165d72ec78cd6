//! Errors as data: where, what, and what to change.

mod error;
mod source;

use super::limits::CHOICES_SHOWN;

pub(crate) use error::SentError;
pub use error::{Error, ErrorKind, Location, Problem};
pub use source::{FileId, Sources, Span, tidy_path};

/// A problem at a place in a source. [`Sources::error`] makes it fit to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    pub hint: String,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { span, message: message.into(), hint: hint.into() }
    }
}

/// The hint for a character that a word processor or a web page left in a text.
pub fn lookalike(letter: char) -> Option<&'static str> {
    Some(match letter {
        '“' | '”' | '„' | '«' | '»' => "this is a smart quote; write a straight one, \"",
        '‘' | '’' | '‚' | '´' => "this is a smart quote; write a straight one, '",
        '−' | '–' | '—' => "this is a dash; write a plain minus, -",
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\0' | '\u{1a}' => {
            "an invisible character stands here; delete it, or type the line again"
        }
        _ => return None,
    })
}

/// "did you mean …?", if one of `known` is a likely spelling of `name`.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let wanted = name.to_lowercase();
    // Any single letter is one slip from any other.
    let letters = wanted.chars().count();
    let allowed = if letters == 1 { 0 } else { (letters / 3).clamp(1, 3) };
    (known.into_iter())
        .filter(|other| *other != name && other.len().abs_diff(name.len()) <= 4 * allowed.max(1))
        .map(|other| (strsim::osa_distance(&wanted, &other.to_lowercase()), other))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, other)| format!("did you mean `{other}`?"))
}

/// A likely spelling of `name`, or else the list of what is allowed.
pub fn suggest_or_list<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    suggest(name, known.iter().copied()).unwrap_or_else(|| match known.as_slice() {
        [] => "none is defined; define it first".into(),
        all if all.len() <= CHOICES_SHOWN => format!("choose from `{}`", all.join("`, `")),
        all => {
            let (shown, others) = all.split_at(CHOICES_SHOWN);
            format!("choose from `{}` and {} more", shown.join("`, `"), others.len())
        }
    })
}
