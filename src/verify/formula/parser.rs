//! Text to a formula: equations and at most one bare formula, parted by `;`.

use super::{ActionSet, Equation, Formula, Node, NodeId, Operator};
use crate::base::diagnostic::{Diagnostic, FileId, Span, suggest};
use crate::base::limits;
use crate::lang::ccs::continues_name;
use rustc_hash::FxHashMap;

type Parsed<T> = Result<T, Diagnostic>;

struct Parser<'a> {
    text: &'a str,
    file: FileId,
    /// At the next token.
    at: usize,
    previous_end: usize,
    nodes: Vec<Node>,
    action_sets: Vec<ActionSet>,
    variables: FxHashMap<&'a str, NodeId>,
    equations: Vec<Equation>,
}

pub fn parse(text: &str, file: FileId) -> Result<Formula, Vec<Diagnostic>> {
    let mut parser = Parser {
        text,
        file,
        at: 0,
        previous_end: 0,
        nodes: Vec::new(),
        action_sets: Vec::new(),
        variables: FxHashMap::default(),
        equations: Vec::new(),
    };
    parser.advance(0);
    let root = parser.statements().map_err(|problem| vec![problem])?;
    let undefined = parser.undefined_variables();
    if !undefined.is_empty() {
        return Err(undefined);
    }
    Formula::stratify(parser.nodes, root, parser.action_sets, &parser.equations)
        .map_err(|problem| vec![problem])
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Passes a token of `length` bytes, and the blanks and comments after it.
    fn advance(&mut self, length: usize) {
        self.previous_end = self.at + length;
        let mut rest = self.rest()[length..].trim_start();
        while rest.starts_with('*') {
            rest = rest.trim_start_matches(|letter| letter != '\n').trim_start();
        }
        self.at = self.text.len() - rest.len();
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        if found {
            self.advance(symbol.len());
        }
        found
    }

    /// The name that comes next, or nothing.
    fn word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|letter| !continues_name(letter)).unwrap_or(rest.len())]
    }

    fn accept_word(&mut self, word: &str) -> bool {
        self.word() == word && self.accept(word)
    }

    fn since(&self, start: usize) -> Span {
        Span::new(self.file, start..self.previous_end)
    }

    fn expected(&self, wanted: &str, hint: &str) -> Diagnostic {
        let Some(first) = self.rest().chars().next() else {
            let message = format!("expected {wanted} here");
            return Diagnostic::new(self.since(self.previous_end), message, hint);
        };
        let found = &self.rest()[..self.word().len().max(first.len_utf8())];
        let span = Span::new(self.file, self.at..self.at + found.len());
        let found = found.replace(char::is_control, "\u{fffd}");
        Diagnostic::new(span, format!("expected {wanted}, found `{found}`"), hint)
    }

    fn add(&mut self, every: bool, operator: Operator, start: usize) -> NodeId {
        self.nodes.push(Node { every, operator, span: self.since(start) });
        self.nodes.len() as NodeId - 1
    }

    /// Returns what is to be checked: the bare formula, or else the first variable.
    fn statements(&mut self) -> Parsed<NodeId> {
        let mut bare = None;
        loop {
            let start = self.at;
            if !self.equation()? {
                let formula = self.disjunction(0)?;
                if bare.replace(formula).is_some() {
                    let message = "there are two formulas to check";
                    return Err(Diagnostic::new(
                        self.since(start),
                        message,
                        "join them with `and`",
                    ));
                }
            }
            if !self.accept(";") && !self.rest().is_empty() {
                let hint = "a variable is defined as `X max= formula;` or `X min= formula;`";
                return Err(self.expected("`and`, `or` or `;`", hint));
            }
            if self.rest().is_empty() {
                return Ok(bare.unwrap_or_else(|| self.equations[0].variable));
            }
        }
    }

    /// Reads an equation, if one comes next.
    fn equation(&mut self) -> Parsed<bool> {
        let start = self.at;
        let name = self.word();
        if !is_variable(name) {
            return Ok(false);
        }
        let variable = self.variable();
        let span = self.since(start);
        let greatest = self.accept_word("max");
        if !greatest && !self.accept_word("min") {
            self.at = start;
            return Ok(false);
        }
        if !self.accept("=") {
            return Err(self.expected("`=`", "write `max=` or `min=`"));
        }
        if !self.nodes[variable as usize].operands().is_empty() {
            return Err(Diagnostic::new(span, format!("`{name}` is defined twice"), "rename one"));
        }
        let operator = Operator::Junction(vec![self.disjunction(0)?]);
        self.nodes[variable as usize] = Node { every: true, operator, span };
        self.equations.push(Equation { variable, greatest });
        Ok(true)
    }

    fn variable(&mut self) -> NodeId {
        let start = self.at;
        let name = self.word();
        self.advance(name.len());
        let known = self.variables.get(name).copied();
        let node = known.unwrap_or_else(|| self.add(true, Operator::Junction(Vec::new()), start));
        self.variables.insert(name, node);
        node
    }

    fn undefined_variables(&self) -> Vec<Diagnostic> {
        let variables = self.variables.iter().map(|(&name, &id)| (name, &self.nodes[id as usize]));
        let (mut missing, defined): (Vec<_>, Vec<_>) =
            variables.partition(|(_, node)| node.operands().is_empty());
        missing.sort_by_key(|(_, node)| node.span);
        let problem = |(name, node): (&str, &Node)| {
            let hint = suggest(name, defined.iter().map(|(other, _)| *other))
                .unwrap_or_else(|| format!("define it: `{name} max= …;` or `{name} min= …;`"));
            Diagnostic::new(node.span, format!("there is no variable `{name}`"), hint)
        };
        missing.into_iter().take(limits::PROBLEMS_SHOWN).map(problem).collect()
    }

    fn disjunction(&mut self, depth: usize) -> Parsed<NodeId> {
        self.joined("or", |parser| parser.joined("and", |parser| parser.modal(depth)))
    }

    fn joined(
        &mut self,
        word: &str,
        operand: impl Fn(&mut Self) -> Parsed<NodeId>,
    ) -> Parsed<NodeId> {
        let start = self.at;
        let mut operands = vec![operand(self)?];
        while self.accept_word(word) {
            operands.push(operand(self)?);
        }
        Ok(match operands[..] {
            [only] => only,
            _ => self.add(word == "and", Operator::Junction(operands), start),
        })
    }

    fn modal(&mut self, depth: usize) -> Parsed<NodeId> {
        const BRACKETS: [(&str, &str); 4] = [("<<", ">>"), ("[[", "]]"), ("<", ">"), ("[", "]")];
        let mut modalities = Vec::new();
        loop {
            let start = self.at;
            let Some((open, close)) = BRACKETS.into_iter().find(|(open, _)| self.accept(open))
            else {
                break;
            };
            modalities.push((open, self.actions()?, start));
            if !self.accept(close) {
                return Err(self.expected(&format!("`{close}`"), "part actions with commas"));
            }
        }
        let mut body = self.atom(depth)?;
        for (open, actions, start) in modalities.into_iter().rev() {
            let every = open.starts_with('[');
            let has_tau = actions.as_ref().is_none_or(|all| all.iter().any(|(it, _)| it == "tau"));
            let only_tau = has_tau && actions.as_ref().is_some_and(|all| all.len() == 1);
            self.action_sets.push(actions);
            let set = self.action_sets.len() as u32 - 1;
            if open.len() == 1 {
                body = self.add(every, Operator::Step(set, body), start);
                continue;
            }
            let after = self.add(every, Operator::Silently(body), start);
            if only_tau {
                body = after;
                continue;
            }
            let mut step = self.add(every, Operator::Step(set, after), start);
            if has_tau {
                step = self.add(every, Operator::Junction(vec![body, step]), start);
            }
            body = self.add(every, Operator::Silently(step), start);
        }
        Ok(body)
    }

    fn actions(&mut self) -> Parsed<ActionSet> {
        if self.accept("-") {
            return Ok(None);
        }
        let mut names = Vec::new();
        while names.is_empty() || self.accept(",") {
            let start = self.at;
            let word = self.word();
            let name = if self.rest().starts_with('"') {
                self.quoted()?
            } else if is_plain_action(word) {
                self.advance(word.len());
                word.to_owned()
            } else {
                let hint =
                    "write `a`, `'a` or `tau`, `-` for any action, or any label in \"quotes\"";
                return Err(self.expected("an action", hint));
            };
            names.push((name, self.since(start)));
        }
        Ok(Some(names))
    }

    fn quoted(&mut self) -> Parsed<String> {
        let mut name = String::new();
        let mut letters = self.rest().char_indices().skip(1);
        while let Some((offset, letter)) = letters.next() {
            match letter {
                '"' => {
                    self.advance(offset + 1);
                    return Ok(name);
                }
                '\\' => name.extend(letters.next().map(|(_, escaped)| escaped)),
                _ => name.push(letter),
            }
        }
        let span = Span::new(self.file, self.at..self.at + 1);
        Err(Diagnostic::new(span, "this quote is not closed", "end the label with `\"`"))
    }

    fn atom(&mut self, depth: usize) -> Parsed<NodeId> {
        let start = self.at;
        let word = self.word();
        if matches!(word, "tt" | "T" | "ff" | "F") {
            self.advance(word.len());
            Ok(self.add(matches!(word, "tt" | "T"), Operator::Junction(Vec::new()), start))
        } else if is_variable(word) {
            Ok(self.variable())
        } else if self.accept("(") {
            if depth == limits::NESTING {
                let message = format!("parentheses nest more than {} deep", limits::NESTING);
                let hint = "name the inner part, as in `X min= …;`";
                return Err(Diagnostic::new(self.since(start), message, hint));
            }
            let inner = self.disjunction(depth + 1)?;
            if self.accept(")") { Ok(inner) } else { Err(self.expected("`)`", "close the `(`")) }
        } else {
            let hint = match word {
                "not" => "there is no `not`: swap `tt` and `ff`, `and` and `or`, `<a>` and `[a]`",
                _ => "write `tt`, `ff`, a variable such as `X`, or a modality as in `<a>tt`",
            };
            Err(self.expected("a formula", hint))
        }
    }
}

fn is_variable(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_uppercase()) && !matches!(word, "T" | "F")
}

/// Whether a formula can name the action without quotes.
pub fn is_plain_action(name: &str) -> bool {
    let channel = name.strip_prefix('\'').unwrap_or(name);
    channel.starts_with(|first: char| first.is_ascii_lowercase())
        && channel.chars().all(continues_name)
}
