//! Text to tokens.

use crate::base::diagnostic::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Starts upper case: a process or a set.
    Name,
    /// Starts lower case: a channel, or a keyword.
    Label,
    /// Starts with a digit.
    Number,
    /// Any other character.
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub line: u32,
}

/// Whether a name or a label may hold `letter` after its first character.
pub fn continues_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "?!_'-#^".contains(letter)
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    file: FileId,
    at: usize,
    line: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, file: FileId) -> Self {
        Self { text, file, at: 0, line: 1 }
    }

    pub fn token(&mut self) -> Token<'a> {
        let previous_end = self.at;
        self.skip_blanks();
        let rest = &self.text[self.at..];
        let Some(first) = rest.chars().next() else {
            let span = Span::new(self.file, previous_end..previous_end);
            return Token { kind: Kind::End, text: "", span, line: self.line };
        };
        let kind = match first {
            'A'..='Z' => Kind::Name,
            'a'..='z' => Kind::Label,
            '0'..='9' => Kind::Number,
            _ => Kind::Symbol,
        };
        let length = match kind {
            Kind::Symbol => first.len_utf8(),
            _ => rest.find(|letter| !continues_name(letter)).unwrap_or(rest.len()),
        };
        let span = Span::new(self.file, self.at..self.at + length);
        self.at += length;
        Token { kind, text: &rest[..length], span, line: self.line }
    }

    fn skip_blanks(&mut self) {
        let mut in_comment = false;
        for letter in self.text[self.at..].chars() {
            match letter {
                '\n' | '\r' => in_comment = false,
                '*' => in_comment = true,
                _ if in_comment || letter.is_whitespace() => {}
                _ => return,
            }
            self.line += u32::from(letter == '\n');
            self.at += letter.len_utf8();
        }
    }
}
