//! An action as it is written, whatever its spacing.

use super::token::tokens;
use crate::base::diagnostic::Span;

#[derive(Debug, Default)]
pub struct Spelling {
    /// With its `!` or `?`.
    pub name: String,
    arguments: Vec<String>,
}

impl Spelling {
    /// `text` is a prefix, or an action in an assertion. What follows a `?` plays no part.
    pub fn of(text: &str) -> Self {
        let mut spelling = Self::default();
        let mut depth = 0;
        for token in tokens(text, Span::default()) {
            depth -= i32::from(matches!(token.text, ")" | "]"));
            match (depth, token.text, spelling.arguments.last_mut()) {
                (0, "(", _) | (1, ",", _) => spelling.arguments.push(String::new()),
                (0, ")", _) => {}
                (1.., text, Some(argument)) => argument.extend([text, " "]),
                (_, text, _) => spelling.name += text,
            }
            if token.text == "?" {
                break;
            }
            depth += i32::from(matches!(token.text, "(" | "["));
        }
        spelling.arguments.retain(|argument| !argument.is_empty());
        spelling
    }

    /// Without arguments it stands for any. A `set` needs only some of them, or their names.
    pub fn matches(&self, action: &Self) -> bool {
        let is_assigned = |own: &String| {
            let named = format!("{own}: ");
            action.arguments.iter().any(|other| other == own || other.starts_with(&named))
        };
        self.name == action.name
            && match self.name.as_str() {
                "set" => self.arguments.iter().all(is_assigned),
                _ => self.arguments.is_empty() || self.arguments == action.arguments,
            }
    }
}

/// The text without comments, and with one space wherever it has any.
pub fn on_one_line(text: &str) -> String {
    let mut line = String::new();
    let mut end = 0;
    for token in tokens(text, Span::new(Default::default(), 0..text.len())) {
        if token.span.start > end && !line.is_empty() {
            line.push(' ');
        }
        line += token.text;
        end = token.span.end;
    }
    line
}
