//! The faults that a run has, or may have.

use super::findings::{Finding, Sort};
use super::system::System;
use super::transition::Transition;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Expr, Form, Program, Reduction, Term, TermId};
use crate::verify::components::components;
use crate::verify::graph::Graph;

/// One for each place. It is an error only if a run comes to it without leaning on untracked data.
pub fn faults(runs: &System, every_order: &System) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    for (system, is_run) in [(runs, true), (every_order, false)] {
        let transitions = system.explorer.transitions.values().iter();
        for span in transitions.flat_map(|it| it.fault.iter().chain(&it.risks)).map(|it| it.span) {
            if findings.len() < limits::PROBLEMS_SHOWN
                && findings.iter().all(|it| it.diagnostic.span != span)
            {
                findings.extend(fault_at(system, span, is_run));
            }
        }
    }
    findings
}

fn fault_at(system: &System, span: Span, is_run: bool) -> Option<Finding> {
    let is_here = |fault: &&Fault| fault.span == span;
    let has_it = system.witness(|_, it| it.fault.as_ref().filter(is_here).is_some());
    let is_sure = has_it.as_ref().is_some_and(|witness| witness.is_sure);
    let witness =
        has_it.or_else(|| system.witness(|_, it| it.risks.iter().any(|it| is_here(&it))))?;
    let last = system.transition(witness.last);
    let Failure { what, hint } = &last.fault.iter().chain(&last.risks).find(is_here)?.failure;
    let (sort, message) = match (is_run, is_sure) {
        (true, true) => (Sort::Fault, format!("a run can fault: {what}")),
        (true, false) => (Sort::MayFault, format!("a run may fault: {what}")),
        (false, _) => (
            Sort::MayFault,
            format!("in another order of the components, this could fault: {what}"),
        ),
    };
    let story = Some(system.story(&witness.whole_path(), None));
    Some(Finding { sort, diagnostic: Diagnostic::new(span, message, &**hint), story })
}

/// A tick with more steps than a run allows, in a system in which every loop ticks.
pub fn long_tick(system: &System) -> Option<Finding> {
    let ends = |it: &Transition| it.ticks() || it.outward || it.is_birth;
    let longest = |graph: &Graph| {
        let steps = |state| graph.edges(state).iter().filter(|it| !ends(system.transition(**it)));
        let rank = components(graph.state_count(), |state| steps(state).map(|it| it.target));
        let mut states: Vec<_> = graph.states().collect();
        states.sort_unstable_by_key(|state| rank[*state as usize]);
        let mut lengths = vec![1u32; states.len()];
        states.into_iter().find_map(|state| {
            let next = steps(state).max_by_key(|it| lengths[it.target as usize])?;
            lengths[state as usize] = lengths[next.target as usize] + 1;
            (lengths[state as usize] > limits::STEPS_IN_A_TICK).then(|| system.transition(*next))
        })
    };
    let step = longest(&system.found.graph)?;
    let (sort, can) = match longest(&system.sure_part().graph) {
        Some(_) => (Sort::Fault, "can"),
        None => (Sort::MayFault, "may"),
    };
    let message = format!(
        "a run {can} fault: it takes over {} steps without reaching `tick`",
        limits::STEPS_IN_A_TICK
    );
    let span = system.unfolded(step).span(*step.nodes().first()?);
    Some(Finding::new(sort, Diagnostic::new(span, message, "put `tick.` in this loop")))
}

/// Each `min`, `argmin` or the like with a filter that may pass no member, if nothing counts those.
pub fn empty_choices(program: &Program, definition: usize) -> Vec<Finding> {
    let mut runs = Vec::new();
    let terms = program.reachable(definition);
    let counts = |part: &Expr| matches!(part.form, Form::Reduce(Reduction::Count, _));
    let is_guarded = |term: &&TermId| matches!(&program.info(**term).term, Term::When(it, _) if it.has(&mut { counts }));
    let careful: Vec<_> =
        terms.iter().filter(is_guarded).map(|it| program.info(*it).owner).collect();
    for term in terms {
        let is_careful = careful.contains(&program.info(term).owner);
        for expr in program.info(term).term.expressions() {
            expr.walk(&mut |part| {
                if let Form::Reduce(how, _) = part.form
                    && part.operands[1].constant().is_none()
                    && (how == Reduction::Count || !is_careful)
                {
                    runs.push((how, part));
                }
            });
        }
    }
    let counts: Vec<_> =
        runs.iter().filter(|it| it.0 == Reduction::Count).map(|it| &it.1.operands[1]).collect();
    let is_tested = |run: &Expr| {
        counts.iter().any(|count| count.has(&mut |part| has_one_shape(part, &run.operands[1])))
    };
    let untested = runs.iter().filter(|(how, run)| {
        matches!(how, Reduction::Best { .. } | Reduction::Quantile(_)) && !is_tested(run)
    });
    let Failure { what, hint } = Failure::no_member();
    let finding = |(_, run): &(_, &Expr)| {
        Finding::new(
            Sort::MayFault,
            Diagnostic::new(run.span, format!("a run may fault: {what}"), &*hint),
        )
    };
    untested.take(limits::PROBLEMS_SHOWN).map(finding).collect()
}

/// Whether two expressions differ only in the names that they read.
fn has_one_shape(first: &Expr, second: &Expr) -> bool {
    let is_name = |it: &Expr| {
        matches!(it.form, Form::Bound(_) | Form::Local(_) | Form::Let(_) | Form::Reduce(..))
    };
    (first.form == second.form || is_name(first) && is_name(second))
        && first.operands.len() == second.operands.len()
        && first.operands.iter().zip(&second.operands).all(|(own, other)| has_one_shape(own, other))
}
