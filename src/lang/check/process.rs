//! Processes: their definitions, operators and local names.

use super::Checker;
use super::call::arity;
use super::names::{Found, Meaning};
use crate::base::diagnostic::{Span, suggest_or_list};
use crate::lang::expr::{Expr, Form, Local};
use crate::lang::precision::Precision;
use crate::lang::program::{Action, Channel, Definition, Term, TermId, TermInfo};
use crate::lang::syntax::{Declaration, Expression, Name, Process, ProcessForm};
use crate::lang::types::Type;

impl<'a> Checker<'a> {
    /// Checks every process of the spec itself, and those of other files that they reach.
    pub(super) fn processes(&mut self, start: Option<&Name>) {
        let root = self.spec.modules.len() - 1;
        self.module = Some(root);
        let own: Vec<_> =
            self.declared().into_iter().filter(|found| found.module == root).collect();
        for found in own.iter().filter(|found| is_process(found.declaration)) {
            self.reach(*found);
        }
        self.choose_start(start);
        while let Some(found) = self.reached.get(self.program.definitions.len()).copied() {
            self.within(Some(found.module), |checker| checker.definition(found));
        }
        // A function that nothing calls may still have a misspelt name in it.
        for (found, count) in
            own.iter().filter_map(|found| Some((*found, arity(found.declaration)?)))
        {
            self.inline(found, vec![self.unknown(found.name.span); count], found.name.span);
        }
    }

    fn choose_start(&mut self, named: Option<&Name>) {
        let Some(name) = named.or(self.reached.first().map(|first| first.name)) else {
            let file = self.spec.modules[self.spec.modules.len() - 1].file;
            self.error(
                Span::new(file, 0..0),
                "this spec has no process",
                "add one, such as `Idle = tick.Idle`",
            );
            return;
        };
        let Some((index, parameters)) = self.callee(name) else { return };
        self.program.start = index;
        if !parameters.is_empty() {
            let hint =
                format!("add a first process without any, such as `Start = {}(…)`", name.text);
            self.error(
                name.span,
                format!("an actor cannot start as `{}`, which has parameters", name.text),
                hint,
            );
        }
    }

    /// The index that a process has, or will have, among the definitions.
    fn reach(&mut self, found: Found<'a>) -> usize {
        if let Some(Meaning::Process(index)) = self.meanings.get(&found.name.span) {
            return *index;
        }
        self.meanings.insert(found.name.span, Meaning::Process(self.reached.len()));
        self.reached.push(found);
        self.reached.len() - 1
    }

    fn callee(&mut self, name: &Name) -> Option<(usize, &'a [Name])> {
        if let Some(found @ Found { declaration: Declaration::Process { parameters, .. }, .. }) =
            self.find(&name.text, is_process)
        {
            return Some((self.reach(found), parameters));
        }
        let hint = suggest_or_list(&name.text, self.names_in_sight(is_process));
        self.error(name.span, format!("there is no process `{}`", name.text), hint);
        None
    }

    fn definition(&mut self, found: Found<'a>) {
        let Declaration::Process { name, parameters, body } = found.declaration else { return };
        self.distinct(parameters);
        let parameters = (parameters.iter())
            .map(|name| {
                self.local(
                    name,
                    self.inferred.parameters.get(&name.span).copied().unwrap_or(Type::Unknown),
                    // It may come round again and again, as a running total.
                    Some(Precision::Double),
                )
            })
            .collect();
        self.mentions.clear();
        let body = self.process(body);
        self.program.definitions.push(Definition {
            name: name.text.clone(),
            span: name.span,
            parameters,
            body,
        });
    }

    /// Brings a name into scope.
    pub(super) fn local(&mut self, name: &Name, ty: Type, precision: Option<Precision>) -> Local {
        let local = Local(self.program.locals.len() as u32);
        self.program.locals.push((name.text.clone(), ty));
        let value = Expr::with_precision(Form::Local(local), Vec::new(), ty, precision, name.span);
        self.scope.push((name.text.clone(), value));
        local
    }

    /// Adds a term. The names that `build` binds go out of scope with it.
    fn term(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Term) -> TermId {
        let scope = self.scope.len();
        let mentions = self.mentions.len();
        let own = Local(self.program.locals.len() as u32);
        let term = build(self);
        self.scope.truncate(scope);
        let mut free = self.mentions.split_off(mentions);
        free.retain(|local| *local < own);
        free.sort_unstable();
        free.dedup();
        self.mentions.extend(&free);
        self.program.terms.push(TermInfo {
            term,
            span,
            owner: self.program.definitions.len(),
            free,
        });
        TermId(self.program.terms.len() as u32 - 1)
    }

    fn process(&mut self, process: &Process) -> TermId {
        if let ProcessForm::Let(bindings, body) = &process.form {
            return self.lets(bindings, body, process.span);
        }
        self.term(process.span, |checker| checker.process_form(&process.form, process.span))
    }

    fn process_form(&mut self, form: &ProcessForm, span: Span) -> Term {
        let mut all =
            |operands: &[Process]| operands.iter().map(|operand| self.process(operand)).collect();
        match form {
            ProcessForm::Stop | ProcessForm::Let(..) => Term::Stop,
            ProcessForm::Else(operands) => Term::Else(all(operands)),
            ProcessForm::Choice(operands) => Term::Choice(all(operands)),
            ProcessForm::Parallel(operands) => Term::Parallel(all(operands)),
            ProcessForm::Call(name, arguments) => self.process_call(name, arguments),
            ProcessForm::When(guard, inner) => {
                Term::When(self.expecting(guard, Type::Boolean), self.process(inner))
            }
            ProcessForm::Prefix(prefix, next) => {
                let action = self.action(prefix);
                let next = self.process(next);
                if matches!(action, Action::Tick) {
                    self.keeps_nothing_fleeting(next, span);
                }
                Term::Prefix(action, next)
            }
            ProcessForm::Restrict(inner, names) => {
                let hidden = names.iter().map(|name| (self.internal_channel(name), None)).collect();
                self.scope_of(hidden, inner)
            }
            ProcessForm::Relabel(inner, pairs) => {
                self.distinct(pairs.iter().map(|(_, old)| old));
                let renamed = pairs.iter().map(|(new, old)| self.relabelling(new, old)).collect();
                self.scope_of(renamed, inner)
            }
        }
    }

    fn lets(&mut self, bindings: &[(Name, Expression)], body: &Process, span: Span) -> TermId {
        let Some(((name, value), rest)) = bindings.split_first() else { return self.process(body) };
        self.term(span, |checker| {
            let value = checker.expression(value);
            let local = checker.local(name, value.ty, value.precision);
            checker.note_time_in(Form::Local(local), &value);
            Term::Let(local, value, checker.lets(rest, body, span))
        })
    }

    fn process_call(&mut self, name: &Name, arguments: &[Expression]) -> Term {
        let Some((index, parameters)) = self.callee(name) else { return Term::Stop };
        if parameters.len() != arguments.len() {
            self.wrong_count(name, parameters.len(), arguments.len());
            return Term::Stop;
        }
        let pass = |(parameter, argument): (&Name, &Expression)| {
            let known =
                self.inferred.parameters.get(&parameter.span).copied().unwrap_or(Type::Unknown);
            let (value, ty) = self.flow(argument, known);
            self.inferred.parameters.insert(parameter.span, ty);
            value
        };
        Term::Call(index, parameters.iter().zip(arguments).map(pass).collect())
    }

    fn keeps_nothing_fleeting(&mut self, next: TermId, tick: Span) {
        let mut needed =
            self.program.info(next).free.iter().map(|local| &self.program.locals[local.0 as usize]);
        if let Some((name, ty)) = needed.find(|(_, ty)| ty.is_fleeting()) {
            let message = format!(
                "`{name}` is {}, and does not outlive this tick",
                self.vocabulary.describe(*ty)
            );
            self.error(
                tick,
                message,
                format!("keep what you need of it first, as in `let (n: count({name})) tick.…`"),
            );
        }
    }

    fn scope_of(&mut self, mut renaming: Vec<(Channel, Option<Channel>)>, inner: &Process) -> Term {
        renaming.retain(|(old, new)| Some(*old) != *new);
        renaming.sort_unstable();
        renaming.dedup();
        Term::Scope(renaming.into(), self.process(inner))
    }

    /// The two channels may meet, so they carry one type.
    fn relabelling(&mut self, new: &Name, old: &Name) -> (Channel, Option<Channel>) {
        let new_type = self.channel_type(new);
        let old_type = self.channel_type(old);
        match new_type.join(old_type) {
            Some(ty) => {
                self.inferred.channels.extend([new, old].map(|name| (name.text.clone(), ty)))
            }
            None => {
                let message = format!("`{}` and `{}` carry different types", new.text, old.text);
                self.error(new.span.to(old.span), message, "send the same type of value on both");
            }
        }
        (self.internal_channel(old), Some(self.internal_channel(new)))
    }

    fn internal_channel(&mut self, name: &Name) -> Channel {
        if self.ports.iter().any(|port| port.name == name.text && !port.yields)
            || self.signal_named(name).is_some()
        {
            let message = format!(
                "`{}` leads to the environment, and cannot be restricted or relabelled",
                name.text
            );
            self.error(name.span, message, "give the channel another name");
        }
        self.channel(name)
    }
}

pub fn is_process(declaration: &Declaration) -> bool {
    matches!(declaration, Declaration::Process { .. })
}
