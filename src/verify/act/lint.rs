//! What the text alone shows. It takes time in proportion to the text.

use super::findings::{Finding, Sort};
use crate::base::diagnostic::{Diagnostic, Sources, suggest};
use crate::lang::assertion::Claim;
use crate::lang::{Action, Actuator, Channel, Form, Program, Sensor, Term, TermId, Vocabulary};
use crate::verify::components::components;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Channels with no partner, and branches below one that can always begin.
pub fn lint(program: &Program, definition: usize, open: bool) -> Vec<Finding> {
    let terms = program.reachable(definition);
    let mut findings = if open { Vec::new() } else { lone_channels(program, definition, &terms) };
    let mut known = FxHashMap::default();
    for term in terms {
        if let Term::Else(operands) = &program.info(term).term {
            let below = operands.iter().skip_while(|it| !always_begins(program, **it, &mut known));
            findings.extend(below.skip(1).map(|operand| shadowed(program, *operand)));
        }
    }
    findings
}

pub(super) fn shadowed(program: &Program, branch: TermId) -> Finding {
    let message = "this branch is unreachable: whenever it could begin, one above it can";
    let diagnostic =
        Diagnostic::new(program.info(branch).span, message, "move it up, or remove it");
    Finding::new(Sort::UnreachableBranch, diagnostic)
}

/// Whether the params or the actor's kind decide a branch. Those below it are then for others.
pub(super) fn is_switch(program: &Program, branch: TermId) -> bool {
    match &program.info(branch).term {
        Term::When(guard, _) => {
            matches!(guard.form, Form::Const(_))
                || guard.has(&mut |part| {
                    part.form == Form::Overlap && part.has(&mut |it| it.form == Form::Me)
                })
        }
        Term::Call(..) | Term::Let(..) => is_switch(program, program.parts(branch)[0]),
        _ => false,
    }
}

fn always_begins(program: &Program, term: TermId, known: &mut FxHashMap<TermId, bool>) -> bool {
    if let Some(always) = known.get(&term) {
        return *always;
    }
    let always = match &program.info(term).term {
        Term::Prefix(Action::Tau | Action::Tick | Action::Set(_) | Action::Act { .. }, _) => true,
        Term::When(..) => false,
        other => program.openings(other).iter().any(|inner| always_begins(program, *inner, known)),
    };
    known.insert(term, always);
    always
}

fn lone_channels(program: &Program, definition: usize, terms: &[TermId]) -> Vec<Finding> {
    let mut aliases = vec![Vec::new(); program.channels.len()];
    for term in terms {
        let Term::Scope(renaming, _) = &program.info(*term).term else { continue };
        for (old, new) in renaming.iter().filter_map(|(old, new)| Some((old.0, (*new)?.0))) {
            aliases[old as usize].push(new);
            aliases[new as usize].push(old);
        }
    }
    let family = components(aliases.len(), |channel| aliases[channel as usize].iter().copied());
    let half = |(_, action, span): (_, &Action, _)| match *action {
        Action::Output { channel, .. } => Some((channel, true, span)),
        Action::Input { channel, .. } => Some((channel, false, span)),
        _ => None,
    };
    let halves: Vec<_> = program.reachable_actions(definition).filter_map(half).collect();
    let side = |channel: Channel, sends: bool| (family[channel.0 as usize], sends);
    let mut held: FxHashSet<_> = halves.iter().map(|it| side(it.0, it.1)).collect();
    // Adding the missing side keeps a channel from being reported twice.
    let lone = halves.iter().filter(|it| held.insert(side(it.0, !it.1)));
    let finding = |&(channel, sends, span): &(Channel, bool, _)| {
        let name = &program.channels[channel.0 as usize];
        let (lack, other) = if sends { ("receives", '?') } else { ("sends", '!') };
        let hint = suggest(
            name,
            program.channels.iter().map(String::as_str).filter(|it| it.len() > 2),
        )
        .unwrap_or_else(|| {
            format!(
                "write `{name}{other}` in another component; between actors, declare a `signal`"
            )
        });
        let message = format!("the channel `{name}` has no partner: nothing {lack} on it");
        Finding::new(Sort::NoPartner, Diagnostic::new(span, message, hint))
    };
    lone.take(crate::base::limits::PROBLEMS_SHOWN).map(finding).collect()
}

/// The definitions that none of `starts` comes to and no other calls, but that an actor could
/// start as. Of some that only call each other, it is the first.
pub fn other_starts(program: &Program, starts: &[usize]) -> Vec<usize> {
    let mut callees = vec![Vec::new(); program.definitions.len()];
    for info in &program.terms {
        callees[info.owner].extend(if let Term::Call(to, _) = info.term {
            Some(to as u32)
        } else {
            None
        });
    }
    let circle = components(callees.len(), |caller| callees[caller as usize].iter().copied());
    let mut called: FxHashSet<_> = starts.iter().map(|start| circle[*start]).collect();
    for (caller, callees) in callees.iter().enumerate() {
        called.extend(
            callees.iter().map(|it| circle[*it as usize]).filter(|it| *it != circle[caller]),
        );
    }
    let can_start = |index: &usize| program.definitions[*index].parameters.is_empty();
    (0..callees.len()).filter(can_start).filter(|index| called.insert(circle[*index])).collect()
}

/// What nothing mentions, and each process that neither a start nor an assertion could come to.
pub fn unused(program: &Program, sources: &Sources) -> Vec<Finding> {
    let can_start = |index: &usize| program.definitions[*index].parameters.is_empty();
    let mut is_used = vec![false; program.definitions.len()];
    let mut seen = vec![false; program.terms.len()];
    let starts = (0..is_used.len()).filter(can_start);
    let mut pending: Vec<_> = starts.map(|start| program.definitions[start].body).collect();
    while let Some(term) = pending.pop() {
        if !std::mem::replace(&mut seen[term.0 as usize], true) {
            is_used[program.info(term).owner] = true;
            pending.extend(program.parts(term));
        }
    }
    let own_file = program.definitions[0].span.file;
    let idle = program.definitions.iter().zip(is_used).filter(|(_, is_used)| !is_used);
    let names = idle.map(|(definition, _)| definition.span).filter(|name| name.file == own_file);
    let finding = |name| {
        let message = format!("`{}` is unused", sources.excerpt(name));
        Finding::new(Sort::Unused, Diagnostic::new(name, message, "use it, or remove it"))
    };
    names.chain(program.unmentioned.iter().copied()).map(finding).collect()
}

/// The signals that some kind of a scene waits for and none sends, or sends and none hears.
pub fn unheard_signals(kinds: &[Arc<Program>], vocabulary: &Vocabulary) -> Vec<Finding> {
    let actions = kinds.iter().flat_map(|program| program.reachable_actions(program.start));
    let uses = actions.filter_map(|(_, action, span)| match *action {
        Action::Act { actuator: Actuator::Signal(signal, _), .. } => Some((signal, true, span)),
        Action::Sense { sensor: Sensor::Signal(signal), .. } => Some((signal, false, span)),
        _ => None,
    });
    let uses: Vec<_> = uses.collect();
    let mut held: FxHashSet<_> = uses.iter().map(|(signal, sends, _)| (*signal, *sends)).collect();
    let finding = |&(signal, sends, span): &(u32, bool, _)| {
        let name = &vocabulary.signals[signal as usize].0;
        let lack = if sends { "hears" } else { "sends" };
        let message = format!("no kind in the scene {lack} the signal `{name}`");
        Finding::new(
            Sort::NoPartner,
            Diagnostic::new(span, message, format!("add a kind that {lack} it")),
        )
    };
    uses.iter().filter(|(signal, sends, _)| held.insert((*signal, !sends))).map(finding).collect()
}

/// Whether an assertion compares this process with another, as one with channels to the outside.
pub fn is_compared(program: &Program, definition: usize) -> bool {
    let compares =
        |it: &&crate::lang::assertion::Assertion| matches!(it.claim, Claim::Equivalent(_));
    program.assertions.iter().filter(compares).any(|it| it.processes.contains(&definition))
}
