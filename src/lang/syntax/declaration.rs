//! The grammar of declarations.

use super::parser::{Parsed, Parser};
use super::token::Class;
use super::tree::{Declaration, Name};
use crate::base::diagnostic::{Diagnostic, suggest};

/// `input` and `require` are no keywords, so a spec may have them for names too.
pub const OPENINGS: [&str; 10] =
    ["use", "param", "var", "input", "enum", "signal", "sensor", "fn", "assert", "require"];

impl Parser<'_> {
    pub fn declarations(&mut self) -> Vec<Declaration> {
        let mut declarations = Vec::new();
        while self.peek().class != Class::End {
            declarations.extend(self.declaration_or_skip());
        }
        declarations
    }

    /// After an error, it stops at the next declaration.
    pub fn declaration_or_skip(&mut self) -> Option<Declaration> {
        let start = self.at;
        self.start_afresh();
        let error = match self.declaration() {
            Ok(declaration) => return Some(declaration),
            Err(error) => error,
        };
        self.errors.push(error);
        while self.peek().class != Class::End && (self.at == start || !self.starts_declaration()) {
            self.advance();
        }
        None
    }

    fn declaration(&mut self) -> Parsed<Declaration> {
        let opening = self.peek();
        if opening.class == Class::Name
            && opening.text.starts_with(|first: char| !first.is_lowercase())
        {
            let name = self.name("a process")?;
            let parameters = if self.eat("(") { self.parameters()? } else { Vec::new() };
            self.expect("=", "a process is defined as `Name = …`")?;
            return Ok(Declaration::Process { name, parameters, body: self.process()? });
        }
        let is_a_name = self.ahead(1).text == "=" && matches!(opening.text, "input" | "require");
        if !OPENINGS.contains(&opening.text) || is_a_name {
            return Err(self.not_a_declaration());
        }
        self.advance();
        if opening.text == "assert" {
            return Ok(Declaration::Assert(self.assertion()?));
        }
        if opening.text == "require" {
            if self.peek().class != Class::Quoted {
                let hint = "write `require \"a step must be short\" dt <= 0.1`";
                return Err(self.unexpected("a reason in quotes", hint));
            }
            let reason = self.advance().text.trim_matches('"').into();
            return Ok(Declaration::Require { reason, condition: self.expression()? });
        }
        if opening.text == "use" && self.peek().class == Class::Quoted {
            let path = self.advance();
            return Ok(Declaration::UseFile(Name {
                text: path.text.trim_matches('"').into(),
                span: path.span,
            }));
        }
        let name = self.name("a name")?;
        match opening.text {
            "use" => Ok(Declaration::UseLibrary(name)),
            "param" => {
                self.expect("=", "a param has a default, as in `param pace = 1.5`")?;
                Ok(Declaration::Param { name, value: self.expression()? })
            }
            "var" => self.var(name, false),
            "input" => self.var(name, true),
            "enum" => {
                let hint = "write `enum Mood = {calm, angry}`";
                self.expect("=", hint)?;
                self.expect("{", hint)?;
                if self.peek().text == "}" {
                    return Err(self.unexpected("a variant", hint));
                }
                let variants = self.list("}", |parser| parser.name("a name"))?;
                Ok(Declaration::Enum { name, variants })
            }
            "signal" => {
                let payload = if self.eat(":") { Some(self.name("a type")?) } else { None };
                Ok(Declaration::Signal { name, payload })
            }
            "sensor" => {
                let hint = "write `sensor eye = vision(range: 10)`";
                self.expect("=", hint)?;
                let device = self.name("a device")?;
                self.expect("(", hint)?;
                Ok(Declaration::Sensor { name, device, arguments: self.arguments()? })
            }
            _ => {
                let hint = "write `fn double(x) = 2 * x`";
                self.expect("(", hint)?;
                let parameters = self.parameters()?;
                self.expect("=", hint)?;
                Ok(Declaration::Function { name, parameters, body: self.expression()? })
            }
        }
    }

    fn not_a_declaration(&self) -> Diagnostic {
        let token = self.peek();
        if token.class == Class::Name && self.starts_declaration() {
            let hint = "a process's name starts with a capital; a value needs `param`, `var` or `fn` before it";
            return Diagnostic::new(
                token.span,
                format!("`{}` cannot be defined like this", token.text),
                hint,
            );
        }
        let hint =
            suggest(token.text, OPENINGS).filter(|_| token.class == Class::Name).unwrap_or_else(
                || "join two branches with `else`, `+` or `|`, or start a new `Name = …`".into(),
            );
        self.unexpected("a declaration", &hint)
    }

    fn var(&mut self, name: Name, is_input: bool) -> Parsed<Declaration> {
        let hint = match is_input {
            true => "write `input turn = 0.0`, or with a range `input gear: 0..3 = 0`",
            false => "write `var energy = 10`, or with a range `var lives: 0..9 = 9`",
        };
        let mut range = None;
        if self.eat(":") {
            let low = self.expression()?;
            self.expect("..", hint)?;
            range = Some(Box::new([low, self.expression()?]));
        }
        self.expect("=", hint)?;
        Ok(Declaration::Var { name, range, value: self.expression()?, is_input })
    }

    fn parameters(&mut self) -> Parsed<Vec<Name>> {
        self.list(")", |parser| {
            parser.deepen_by_a_name().and_then(|()| parser.name("a parameter's name"))
        })
    }
}
