//! The grammar of expressions.

use super::parser::{Parsed, Parser};
use super::token::{Class, Token, digits_of_number};
use super::tree::{Argument, Expression, ExpressionForm as Form, Name, Over};
use crate::base::diagnostic::Diagnostic;

/// Loosest first. `not` binds as a comparison does, and `-x` as a power does.
const LEVELS: [&[&str]; 6] =
    [&["or"], &["and"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"], &["^"]];
const COMPARISON: usize = 2;
const POWER: usize = 5;

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expression> {
        self.binding_at_least(0)
    }

    fn binding_at_least(&mut self, loosest: usize) -> Parsed<Expression> {
        self.nested(|parser| {
            let start = parser.peek().span;
            let mut left = parser.unary()?;
            while let Some((level, operator)) =
                parser.operator().filter(|(level, _)| *level >= loosest)
            {
                parser.advance();
                parser.enclose()?;
                let right = parser.binding_at_least((level + 1).min(POWER))?;
                left = Expression {
                    form: Form::Binary(operator, Box::new([left, right])),
                    span: parser.since(start),
                };
                if level == COMPARISON
                    && parser.operator().is_some_and(|(next, _)| next == COMPARISON)
                {
                    let span = parser.peek().span;
                    return Err(Diagnostic::new(
                        span,
                        "comparisons do not chain",
                        "write `a < b and b < c`",
                    ));
                }
            }
            Ok(left)
        })
    }

    fn operator(&self) -> Option<(usize, &'static str)> {
        let text = self.peek().text;
        let find = |(level, operators): (usize, &&[&'static str])| {
            operators.iter().find(|operator| **operator == text).map(|operator| (level, *operator))
        };
        LEVELS.iter().enumerate().find_map(find)
    }

    fn unary(&mut self) -> Parsed<Expression> {
        let start = self.peek().span;
        let form = if self.eat("-") {
            Form::Negate(Box::new(self.binding_at_least(POWER)?))
        } else if self.eat("not") {
            Form::Not(Box::new(self.binding_at_least(COMPARISON)?))
        } else if self.eat("if") {
            let hint = "write `if condition then a else b`";
            let condition = self.expression()?;
            self.expect("then", hint)?;
            let yes = self.expression()?;
            self.expect("else", hint)?;
            Form::If(Box::new([condition, yes, self.expression()?]))
        } else if self.eat("let") {
            Form::Let(
                self.bindings("write `let (name: value) expression`")?,
                Box::new(self.expression()?),
            )
        } else {
            return self.fields();
        };
        Ok(Expression { form, span: self.since(start) })
    }

    fn fields(&mut self) -> Parsed<Expression> {
        let start = self.peek().span;
        let mut value = self.primary()?;
        loop {
            let form = if self.eat(".") {
                self.enclose()?;
                Form::Field(Box::new(value), self.name("a field's name")?)
            } else if self.eat("[") {
                self.enclose()?;
                Form::Element(Box::new([value, self.index()?]))
            } else {
                return Ok(value);
            };
            value = Expression { form, span: self.since(start) };
        }
    }

    /// What follows the `[` after an array.
    fn index(&mut self) -> Parsed<Expression> {
        let index = self.expression()?;
        self.expect("]", "an array takes one index; for rows of n, write `w[n * row + column]`")?;
        Ok(index)
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let token = self.peek();
        let form = if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")", "close the parenthesis; a vector is written `[x, y, z]`")?;
            inner.form
        } else if self.eat("[") {
            Form::Vector(self.list("]", Self::expression)?)
        } else if token.class == Class::Number {
            number(self.advance())?
        } else if self.eat("true") || self.eat("false") {
            Form::Boolean(token.text == "true")
        } else if token.class == Class::Name && !self.starts_declaration() {
            let name = self.name("a name")?;
            if self.eat("(") { Form::Call(name, self.arguments()?) } else { Form::Name(name.text) }
        } else {
            let hint = match token.text {
                "!" => "write `not`",
                "." => "put a zero before the point, as in `0.5`",
                "|" => "write `or`",
                _ => "a value is a number, a name, a call or `[x, y, z]`",
            };
            return Err(self.unexpected("a value", hint));
        };
        Ok(Expression { form, span: self.since(token.span) })
    }

    /// What follows the `(` of a call.
    pub fn arguments(&mut self) -> Parsed<Vec<Argument>> {
        self.list(")", |parser| {
            let label =
                if parser.ahead(1).text == ":" { Some(parser.name("a label")?) } else { None };
            parser.at += usize::from(label.is_some());
            let value = parser.expression()?;
            let over = if parser.eat("for") { Some(Box::new(parser.over()?)) } else { None };
            Ok(Argument { label, value, over })
        })
    }

    fn over(&mut self) -> Parsed<Over> {
        let member = self.name("a name for each member")?;
        self.expect("in", "write `value for member in group`")?;
        let group = self.expression()?;
        let end = if self.eat("..") { Some(self.expression()?) } else { None };
        let filter = if self.eat("if") { Some(self.expression()?) } else { None };
        Ok(Over { member, group, end, filter })
    }

    /// What follows `set`. All that it gives the elements of one array become one new array.
    pub fn assignments(&mut self) -> Parsed<Vec<(Name, Expression)>> {
        let hint = "write `set(name: value)`";
        self.expect("(", hint)?;
        let mut all: Vec<(Name, Expression)> = Vec::new();
        self.list(")", |parser| {
            parser.deepen_by_a_name()?;
            let name = parser.name("a name")?;
            let index = if parser.eat("[") { Some(parser.index()?) } else { None };
            parser.expect(":", hint)?;
            let mut value = parser.expression()?;
            if let Some(index) = index {
                let earlier = all.iter().position(|(known, value)| {
                    known.text == name.text && matches!(value.form, Form::Replace(_))
                });
                let whole = || Expression { form: Form::Name(name.text.clone()), span: name.span };
                let array = earlier.map_or_else(whole, |at| all.remove(at).1);
                let form = Form::Replace(Box::new([array, index, value]));
                value = Expression { form, span: parser.since(name.span) };
            }
            all.push((name, value));
            Ok(())
        })?;
        Ok(all)
    }

    /// `(name: value, …)`.
    pub fn bindings(&mut self, hint: &str) -> Parsed<Vec<(Name, Expression)>> {
        self.expect("(", hint)?;
        self.list(")", |parser| {
            parser.deepen_by_a_name()?;
            let name = parser.name("a name")?;
            parser.expect(":", hint)?;
            Ok((name, parser.expression()?))
        })
    }
}

fn number(token: Token<'_>) -> Parsed<Form> {
    let (digits, unit) = token.text.split_at(digits_of_number(token.text));
    let value = digits.parse::<f64>().ok().filter(|value| value.is_finite());
    match (value, unit) {
        (None, _) => {
            Err(Diagnostic::new(token.span, "this number is too large", "numbers go up to 1.7e308"))
        }
        (Some(value), "") => Ok(digits.parse().map_or(Form::Number(value), Form::Integer)),
        (Some(value), "deg") => Ok(Form::Number(value.to_radians())),
        (Some(_), _) => Err(Diagnostic::new(
            token.span,
            format!("`{unit}` is not a unit"),
            "the only unit is `deg`; to multiply, write `*`",
        )),
    }
}
