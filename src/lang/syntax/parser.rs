//! The parser's cursor, and the small forms that every part of the grammar uses.

use super::token::{Class, Token, tokens};
use super::tree::Name;
use crate::base::diagnostic::{Diagnostic, Span, lookalike};
use crate::base::limits;

pub type Parsed<T> = Result<T, Diagnostic>;

pub struct Parser<'a> {
    pub tokens: Vec<Token<'a>>,
    pub at: usize,
    depth: usize,
    /// The most levels above any part of what `nested` is reading.
    deepest: usize,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, place: Span) -> Self {
        Self { tokens: tokens(text, place), at: 0, depth: 0, deepest: 0, errors: Vec::new() }
    }

    pub fn ahead(&self, by: usize) -> Token<'a> {
        self.tokens[(self.at + by).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.class != Class::End);
        token
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    pub fn eat(&mut self, fixed: &str) -> bool {
        let found = self.peek().text == fixed;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, fixed: &str, hint: &str) -> Parsed<()> {
        if self.eat(fixed) { Ok(()) } else { Err(self.unexpected(&format!("`{fixed}`"), hint)) }
    }

    pub fn end(&self) -> Parsed<()> {
        match self.peek().class {
            Class::End => Ok(()),
            _ => {
                Err(self.unexpected("the end of the expression", "join the parts with an operator"))
            }
        }
    }

    pub fn unexpected(&self, wanted: &str, hint: &str) -> Diagnostic {
        let token = self.peek();
        let after_number = self.at > 0 && self.tokens[self.at - 1].class == Class::Number;
        let hint = match token.text {
            "&" => "write `and`",
            ";" => "declarations need no `;`",
            "'" => "an output is written `name!`, and an input `name?`",
            "\"" => "close the quotes on the same line",
            "," if after_number && self.ahead(1).class == Class::Number => {
                "write a decimal point, not a comma"
            }
            text => text.chars().next().and_then(lookalike).unwrap_or(hint),
        };
        // What is missing belongs to the line before, not to the declaration that follows.
        if self.at > 0 && (token.class == Class::End || self.starts_declaration()) {
            let last = self.tokens[self.at - 1];
            return Diagnostic::new(
                last.span,
                format!("expected {wanted} after `{}`", last.text),
                hint,
            );
        }
        let found =
            if token.class == Class::End { "nothing".into() } else { format!("`{}`", token.text) };
        Diagnostic::new(token.span, format!("expected {wanted}, found {found}"), hint)
    }

    pub fn starts_declaration(&self) -> bool {
        let token = self.peek();
        if matches!(
            token.text,
            "use" | "param" | "var" | "enum" | "signal" | "sensor" | "fn" | "assert"
        ) {
            return token.starts_line;
        }
        if token.class != Class::Name || !token.starts_line {
            return false;
        }
        if token.text == "require" && self.ahead(1).class == Class::Quoted {
            return true;
        }
        if token.text == "input" && self.ahead(1).class == Class::Name {
            return !self.ahead(1).starts_line && matches!(self.ahead(2).text, "=" | ":");
        }
        let mut by = 1;
        if self.ahead(1).text == "(" {
            by = 2;
            while self.ahead(by).class == Class::Name || self.ahead(by).text == "," {
                by += 1;
            }
            by += usize::from(self.ahead(by).text == ")");
        }
        self.ahead(by).text == "="
    }

    pub fn name(&mut self, role: &str) -> Parsed<Name> {
        let token = self.peek();
        if token.class != Class::Name {
            let is_keyword =
                token.class == Class::Fixed && token.text.starts_with(char::is_alphabetic);
            let hint = if is_keyword {
                "this word is reserved; choose another"
            } else {
                "a name starts with a letter"
            };
            return Err(self.unexpected(role, hint));
        }
        self.advance();
        Ok(Name { text: token.text.into(), span: token.span })
    }

    /// Items between commas, up to and with `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                self.expect(
                    close,
                    &format!("put `,` between items, and `{close}` after the last"),
                )?;
                break;
            }
        }
        Ok(items)
    }

    pub fn start_afresh(&mut self) {
        self.depth = 0;
        self.deepest = 0;
    }

    /// Counts a level of nesting, so that no later pass can overflow the stack.
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        // `enclose` may count a level twice.
        if self.depth <= limits::NESTING && self.deepest <= 2 * limits::NESTING {
            return Ok(());
        }
        let message = format!("this is nested more than {} deep", limits::NESTING);
        Err(Diagnostic::new(self.peek().span, message, "give a part of it a name of its own"))
    }

    /// Counts a name of a list as a level, since the scope of each holds all that follow.
    pub fn deepen_by_a_name(&mut self) -> Parsed<()> {
        let hint = "each name in this list counts as a level, so split it or use fewer";
        self.deepen().map_err(|error| Diagnostic { hint: hint.into(), ..error })
    }

    /// Counts a level that goes round what has been read, as the second `+` in `a + b + c` does.
    pub fn enclose(&mut self) -> Parsed<()> {
        self.deepest += 1;
        self.deepen()
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let deepest = std::mem::take(&mut self.deepest);
        let parsed = self.deepen().and_then(|()| inner(self));
        (self.depth, self.deepest) = (depth, deepest.max(self.deepest));
        parsed
    }
}
