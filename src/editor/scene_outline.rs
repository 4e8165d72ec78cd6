//! The keys and texts of a scene, found without parsing it.

use std::ops::Range;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// Other programs' TOML has none of these at its top.
const TELLING_SECTIONS: [&str; 5] = ["world", "actors", "scents", "layers", "solids"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A part of a table's heading.
    Heading,
    Key,
    /// A value in quotes.
    Text,
}

pub struct Word<'a> {
    pub role: Role,
    /// The keys that lead to it, with nothing for a place in a list.
    pub within: Vec<&'a str>,
    /// Without its quotes.
    pub text: &'a str,
    pub bytes: Range<usize>,
}

pub fn is_scene(text: &str) -> bool {
    words(text).iter().any(|word| word.within.is_empty() && TELLING_SECTIONS.contains(&word.text))
}

pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut heading = Vec::new();
    // Each open bracket of a value, with the number of keys that lead to it.
    let mut open: Vec<(TokenKind, usize)> = Vec::new();
    let mut keys = Vec::new();
    let mut role = Role::Key;
    for token in Source::new(text).lex() {
        let bytes = token.span().start()..token.span().end();
        match (token.kind(), role) {
            (TokenKind::Newline, _)
                if open.is_empty() || starts_anew(&text[bytes.end..], &open) =>
            {
                if role == Role::Heading {
                    heading.clone_from(&keys);
                }
                open.clear();
                keys.clone_from(&heading);
                role = Role::Key;
            }
            (TokenKind::LeftSquareBracket, Role::Key) if open.is_empty() => {
                keys.clear();
                role = Role::Heading;
            }
            (TokenKind::Equals, Role::Key) => role = Role::Text,
            (kind @ (TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket), Role::Text) => {
                open.push((kind, keys.len()));
                role = role_within(kind);
            }
            (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, _) => {
                if let Some((_, depth)) = open.pop() {
                    keys.truncate(depth);
                    role = Role::Text;
                }
            }
            (TokenKind::Comma, _) => {
                if let Some(&(kind, depth)) = open.last() {
                    keys.truncate(depth);
                    role = role_within(kind);
                }
            }
            (TokenKind::Atom, Role::Text) => {}
            (kind, _) if kind == TokenKind::Atom || kind.encoding().is_some() => {
                let bytes = without_quotes(text, bytes);
                words.push(Word { role, within: keys.clone(), text: &text[bytes.clone()], bytes });
                if role != Role::Text {
                    keys.extend(words.last().map(|word| word.text));
                }
            }
            _ => {}
        }
    }
    words
}

fn role_within(bracket: TokenKind) -> Role {
    if bracket == TokenKind::LeftCurlyBracket { Role::Key } else { Role::Text }
}

/// Whether the next line shows that a bracket has been left open: it is a heading, or a key in a list.
fn starts_anew(rest: &str, open: &[(TokenKind, usize)]) -> bool {
    let is_heading = rest.starts_with('[')
        && rest.trim_start_matches('[').starts_with(|letter: char| letter.is_alphabetic());
    let is_key = rest.starts_with(char::is_alphabetic)
        && rest
            .trim_start_matches(|it: char| it.is_alphanumeric() || "_. ".contains(it))
            .starts_with('=');
    is_heading || is_key && matches!(open.last(), Some((TokenKind::LeftSquareBracket, _)))
}

fn without_quotes(text: &str, bytes: Range<usize>) -> Range<usize> {
    let whole = &text[bytes.clone()];
    let Some(quote) = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| whole.starts_with(it))
    else {
        return bytes;
    };
    let inner = &whole[quote.len()..];
    let start = bytes.start + quote.len();
    start..start + inner.strip_suffix(quote).unwrap_or(inner).len()
}
