//! Saving what the actors of a kind keep to themselves.

use super::{Automaton, Minds};
use crate::archive::{Misfit, Restorer, Saver, fits};
use crate::lang::Program;
use crate::lang::control::Config;
use std::sync::Arc;

impl Minds {
    /// States are numbered as workers happen to meet them, so what each number means goes too.
    pub fn save(&self, automaton: &Automaton, saver: &mut Saver) {
        let (Self { rows, states, kept }, met) = (self, automaton.states());
        saver.put(&met.iter().map(|state| &state.stand.config).collect::<Vec<_>>());
        saver.put(&(rows, states, kept));
    }

    pub fn restore(
        program: Arc<Program>,
        restorer: &mut Restorer<'_>,
    ) -> Result<(Self, Automaton), Misfit> {
        let configs: Vec<Config> = restorer.take()?;
        let mut components = configs.iter().flat_map(Config::components);
        fits(components.all(|(term, _)| (term.0 as usize) < program.terms.len()))?;
        let count = configs.len();
        let automaton = Automaton::with_states(program, configs).map_err(|_| Misfit)?;
        let (rows, states, kept) = restorer.take()?;
        let minds = Self { rows, states, kept };
        fits(minds.states.parts().0.iter().all(|state| (*state as usize) < count))?;
        Ok((minds, automaton))
    }
}
