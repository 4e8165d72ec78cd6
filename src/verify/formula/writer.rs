//! Builds the text of a formula from its parts.
//!
//! A long part is given a name. So the text stays shallow, and a part that is used many times
//! is spelt once.

use super::parser::is_plain_action;
use crate::base::intern::Interner;
use std::fmt::Write;

/// The longest part that is written in place.
const PART_BYTES: usize = 120;
/// Stands for an equation's own variable, until that has a number. No label holds a line break.
const ITSELF: &str = "\n";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text {
    text: String,
    /// Whether it has `and` or `or` outside all parentheses.
    is_junction: bool,
}

impl Text {
    fn tight(text: String) -> Self {
        Self { text, is_junction: false }
    }

    fn operand(&self) -> String {
        if self.is_junction { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.len()
    }
}

/// Throughout, `every` picks `and` or a box, and not `or` or a diamond.
#[derive(Default)]
pub struct Writer {
    /// What follows each variable's name.
    equations: Interner<String>,
    bytes: usize,
}

impl Writer {
    pub fn junction(&mut self, every: bool, mut parts: Vec<Text>) -> Text {
        parts.sort_unstable();
        parts.dedup();
        match &parts[..] {
            [] => Text::tight(constant(every).into()),
            [only] => only.clone(),
            _ => {
                let operands: Vec<_> = parts.iter().map(Text::operand).collect();
                self.shorten(Text { text: operands.join(connective(every)), is_junction: true })
            }
        }
    }

    pub fn modality(&mut self, every: bool, weak: bool, action: &str, body: &Text) -> Text {
        self.shorten(Text::tight(modality(every, weak, action, &body.operand())))
    }

    /// Some silent path keeps `before` true, and then `action` leads to `after`. A silent
    /// `action` may be no step at all. With `every`, the dual.
    pub fn until(&mut self, every: bool, before: &Text, action: &str, after: &Text) -> Text {
        let silent = action == "tau";
        let after = after.operand();
        let goal = if silent { after } else { modality(every, false, action, &after) };
        if before.text == constant(!every) {
            return self.shorten(Text::tight(modality(every, true, "tau", &goal)));
        }
        let before = before.operand();
        let onward = modality(every, false, "tau", ITSELF);
        let and = connective(!every);
        let or = connective(every);
        let body = match silent {
            true => format!("{goal}{or}({before}{and}{onward})"),
            false => format!("{before}{and}({goal}{or}{onward})"),
        };
        self.define(every, &body)
    }

    fn shorten(&mut self, part: Text) -> Text {
        if part.text.len() > PART_BYTES { self.define(false, &part.text) } else { part }
    }

    fn define(&mut self, greatest: bool, body: &str) -> Text {
        self.bytes += body.len();
        let sign = if greatest { "max" } else { "min" };
        Text::tight(format!("X{}", self.equations.intern(format!("{sign}= {body}")) + 1))
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The formula, and then the equations that it needs.
    pub fn finish(self, whole: &Text) -> String {
        let mut text = whole.text.clone();
        for (index, equation) in self.equations.values().iter().enumerate().rev() {
            let name = format!("X{}", index + 1);
            let _ = write!(text, "; {name} {}", equation.replace(ITSELF, &name));
        }
        text
    }
}

fn constant(every: bool) -> &'static str {
    if every { "tt" } else { "ff" }
}

fn connective(every: bool) -> &'static str {
    if every { " and " } else { " or " }
}

fn modality(every: bool, weak: bool, action: &str, body: &str) -> String {
    let action = match is_plain_action(action) {
        true => action.to_owned(),
        false => format!("\"{}\"", action.replace('\\', "\\\\").replace('"', "\\\"")),
    };
    match (every, weak) {
        (false, false) => format!("<{action}>{body}"),
        (false, true) => format!("<<{action}>>{body}"),
        (true, false) => format!("[{action}]{body}"),
        (true, true) => format!("[[{action}]]{body}"),
    }
}
