//! `.act` text to a syntax tree.

mod assertion;
mod declaration;
mod expression;
mod parser;
mod process;
mod spelling;
mod token;
mod tree;

pub use declaration::OPENINGS;
pub use spelling::{Spelling, on_one_line};
pub use token::{Class, Token, continues_name, tokens};
pub use tree::*;

use crate::base::diagnostic::{Diagnostic, FileId, Span};
use parser::Parser;

/// Parses a spec. After an error it goes on at the next declaration, so as to report several.
pub fn parse_file(file: FileId, text: &str) -> Result<Vec<Declaration>, Vec<Diagnostic>> {
    let mut parser = Parser::new(text, Span::new(file, 0..text.len()));
    let declarations = parser.declarations();
    if parser.errors.is_empty() { Ok(declarations) } else { Err(parser.errors) }
}

/// The tokens of each declaration, whether or not it parses.
pub fn split_declarations(text: &str) -> Vec<Vec<Token<'_>>> {
    let mut parser = Parser::new(text, Span::new(FileId::default(), 0..text.len()));
    let mut all = Vec::new();
    while parser.peek().class != Class::End {
        let start = parser.at;
        parser.declaration_or_skip();
        all.push(parser.tokens[start..parser.at].to_vec());
    }
    all
}

/// Parses one expression, whose text stands at `span` in another kind of file.
pub fn parse_expression(text: &str, span: Span) -> Result<Expression, Diagnostic> {
    let mut parser = Parser::new(text, span);
    let expression = parser.expression()?;
    parser.end()?;
    Ok(expression)
}

/// Whether `text` could be written as the name of a kind, a scent or a value.
pub fn is_name(text: &str) -> bool {
    text.starts_with(token::starts_name)
        && text.chars().all(token::continues_name)
        && !token::KEYWORDS.contains(&text)
}
