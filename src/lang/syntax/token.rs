//! Text to tokens.

use crate::base::diagnostic::Span;

pub const KEYWORDS: [&str; 22] = [
    "use", "param", "var", "enum", "signal", "sensor", "fn", "assert", "else", "when", "let",
    "set", "tau", "tick", "if", "then", "for", "in", "and", "or", "not", "_",
];

/// Longer symbols come before their own beginnings.
const SYMBOLS: [&str; 27] = [
    "..", "==", "!=", "<=", ">=", "(", ")", "[", "]", "{", "}", ",", ":", ".", "!", "?", "+", "-",
    "*", "/", "%", "^", "|", "\\", "<", ">", "=",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    /// A keyword or a symbol.
    Fixed,
    Number,
    Quoted,
    /// A character that the language has no use for.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

pub fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

pub fn continues_name(letter: char) -> bool {
    letter.is_alphanumeric() || unicode_ident::is_xid_continue(letter)
}

/// The tokens of a text that stands at `place`. The last is `End`.
pub fn tokens(text: &str, place: Span) -> Vec<Token<'_>> {
    let span = |start: usize, end: usize| {
        let shift = |at: usize| (place.start as usize + at).min(place.end as usize);
        Span::new(place.file, shift(start)..shift(end))
    };
    let mut tokens = Vec::new();
    let mut at = 0;
    let mut last_end = 0;
    let mut starts_line = true;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if first == '#' {
            at += rest.find(['\n', '\r']).unwrap_or(rest.len());
        } else if first.is_whitespace() {
            starts_line |= first == '\n' || first == '\r';
            at += first.len_utf8();
        } else {
            let (class, length) = scan(first, rest);
            tokens.push(Token {
                class,
                text: &rest[..length],
                span: span(at, at + length),
                starts_line,
            });
            at += length;
            last_end = at;
            starts_line = false;
        }
    }
    tokens.push(Token {
        class: Class::End,
        text: "",
        span: span(last_end, last_end),
        starts_line: true,
    });
    tokens
}

fn scan(first: char, text: &str) -> (Class, usize) {
    if starts_name(first) {
        let length = run_of(text, continues_name);
        return (
            if KEYWORDS.contains(&&text[..length]) { Class::Fixed } else { Class::Name },
            length,
        );
    }
    if first.is_ascii_digit() {
        let length = digits_of_number(text);
        return (Class::Number, length + run_of(&text[length..], continues_name));
    }
    if first == '"'
        && let Some(close) = text[1..].find(['"', '\n'])
        && text[1 + close..].starts_with('"')
    {
        return (Class::Quoted, close + 2);
    }
    match SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        Some(symbol) => (Class::Fixed, symbol.len()),
        None => (Class::Stray, first.len_utf8()),
    }
}

/// The length of a number without its unit.
pub fn digits_of_number(text: &str) -> usize {
    let digits = |from: usize| run_of(&text[from..], |letter| letter.is_ascii_digit());
    let mut length = digits(0);
    for leads in [&["."][..], &["e-", "e+", "e", "E-", "E+", "E"]] {
        if let Some(lead) = leads.iter().find(|lead| text[length..].starts_with(**lead))
            && digits(length + lead.len()) > 0
        {
            length += lead.len() + digits(length + lead.len());
        }
    }
    length
}

fn run_of(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|letter| !belongs(letter)).unwrap_or(text.len())
}
