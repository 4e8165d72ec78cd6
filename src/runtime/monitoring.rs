//! The specs' claims, judged on every actor of a run.

use super::Simulation;
use crate::actor::{Automaton, Breach, Monitors, Outcome};
use crate::base::diagnostic::{Diagnostic, Error, Problem};
use crate::environment::Handle;
use crate::lang::monitor::Monitor;
use crate::lang::syntax::on_one_line;

/// The first time that an actor of one kind broke one claim.
pub(crate) struct FirstBreach {
    /// The kind, and the place among its monitors.
    pub claim: (usize, usize),
    pub actor: u32,
    pub tick: u64,
    pub diagnostic: Diagnostic,
}

impl Simulation {
    /// For each claim of a spec that the run has broken, the first tick and the lowest id. There are
    /// none without [`Options::monitor`](super::Options::monitor).
    pub fn breaches(&self) -> Vec<Problem> {
        let problem = |it: &FirstBreach| self.model.scene.sources.problem(it.diagnostic.clone());
        self.first_breaches().iter().map(problem).collect()
    }

    pub(crate) fn first_breaches(&self) -> &[FirstBreach] {
        self.breaches.as_deref().unwrap_or_default()
    }

    /// How many claims are being judged, or `None` if that was not asked for.
    pub(crate) fn monitored_claims(&self) -> Option<usize> {
        self.breaches.as_ref().map(|_| self.automata.iter().map(|it| it.monitors.all.len()).sum())
    }

    /// Takes new automata, and gives them their monitors.
    pub(super) fn install(&mut self, mut automata: Vec<Automaton>) -> Result<(), Error> {
        let sources = &self.model.scene.sources;
        for automaton in automata.iter_mut().filter(|_| self.breaches.is_some()) {
            let all =
                Monitor::all(&automaton.program, sources).map_err(|it| sources.error(vec![it]))?;
            automaton.monitors = Monitors::new(all);
        }
        self.automata = automata.into();
        Ok(())
    }

    pub(super) fn note_breaches(&mut self, outcomes: &[Outcome]) {
        let Some(known) = &mut self.breaches else { return };
        let view = self.environment.view();
        let mut new = Vec::new();
        for outcome in outcomes {
            let kind = outcome.outbox.requests.kind;
            let is_new = |it: &&Breach| known.iter().all(|known| known.claim != (kind, it.monitor));
            let breaches = outcome.breaches.iter().filter(is_new);
            new.extend(breaches.map(|it| {
                ((kind, it.monitor), view.id(Handle::new(kind, it.row)), it.fault.clone())
            }));
        }
        new.sort_by_key(|(claim, actor, _)| (*claim, *actor));
        new.dedup_by_key(|(claim, ..)| *claim);
        let mut new = view.ranks().gather(new).concat();
        new.sort_by_key(|(claim, actor, _)| (*claim, *actor));
        new.dedup_by_key(|(claim, ..)| *claim);
        let tick = view.now();
        for ((kind, monitor), actor, fault) in new {
            let scene = &self.model.scene;
            let automaton = &self.automata[kind];
            let span = automaton.monitors.all[monitor].span;
            let assertion = automaton.program.assertions.iter().find(|it| it.span == span);
            let claim = match assertion.and_then(|it| it.title.as_ref()) {
                Some(title) => format!("\"{title}\""),
                None => format!("`{}`", on_one_line(scene.sources.excerpt(span))),
            };
            let who = format!("{} {actor}", scene.kinds[kind].name.text);
            let diagnostic = match fault {
                None => {
                    let message = format!("{who} breaks the claim {claim} at tick {tick}");
                    Diagnostic::new(span, message, format!("`--trace {actor}` shows its steps"))
                }
                Some(fault) => {
                    let message = format!(
                        "for {who} at tick {tick}, the claim {claim} has no value: {}",
                        fault.failure.what
                    );
                    Diagnostic::new(fault.span, message, fault.failure.hint)
                }
            };
            known.push(FirstBreach { claim: (kind, monitor), actor, tick, diagnostic });
        }
    }
}
