//! `.act` text to a syntax tree.

mod assertion;
mod declaration;
mod expression;
mod parser;
mod process;
mod spelling;
mod token;
mod tree;

pub use spelling::{Spelling, on_one_line};
pub use tree::*;

use crate::base::diagnostic::{Diagnostic, FileId, Span};
use parser::Parser;

/// Parses a spec. After an error it goes on at the next declaration, so as to report several.
pub fn parse_file(file: FileId, text: &str) -> Result<Vec<Declaration>, Vec<Diagnostic>> {
    let mut parser = Parser::new(text, Span::new(file, 0..text.len()));
    let declarations = parser.declarations();
    if parser.errors.is_empty() { Ok(declarations) } else { Err(parser.errors) }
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
