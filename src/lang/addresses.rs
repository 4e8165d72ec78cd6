//! Names for a program's terms and locals that depend on its text alone.
//!
//! The checker numbers them as it happens to meet them, so those numbers are never saved or hashed.

use super::program::{Action, Program, Term};
use rustc_hash::FxHashMap;

#[derive(Debug)]
pub struct Addresses {
    /// A process, then the operand taken at each level: `Hunt/1/0`.
    pub terms: Vec<String>,
    /// The process or the term that binds it, then its name: `Hunt/1:prey`.
    pub locals: Vec<String>,
}

impl Program {
    pub fn addresses(&self) -> &Addresses {
        self.addresses.get_or_init(|| Addresses::of(self))
    }
}

impl Addresses {
    fn of(program: &Program) -> Self {
        let mut terms = vec![String::new(); program.terms.len()];
        let mut locals = vec![String::new(); program.locals.len()];
        let mut bind = |local: super::Local, place: &str| {
            locals[local.0 as usize] = format!("{place}:{}", program.locals[local.0 as usize].0);
        };
        let mut namesakes = FxHashMap::<_, usize>::default();
        for definition in &program.definitions {
            // A spec's process may hide one of a file that it uses, and both may be reached.
            let earlier = namesakes.entry(&definition.name).or_default();
            let name = definition.name.clone() + &"'".repeat(*earlier);
            *earlier += 1;
            definition.parameters.iter().for_each(|parameter| bind(*parameter, &name));
            let mut pending = vec![(definition.body, name + "/0")];
            while let Some((term, address)) = pending.pop() {
                let own = &program.info(term).term;
                if let Term::Let(local, ..)
                | Term::Prefix(
                    Action::Input { binder: Some(local), .. }
                    | Action::Sense { binder: Some(local), .. },
                    _,
                ) = own
                {
                    bind(*local, &address);
                }
                if !matches!(own, Term::Call(..)) {
                    let parts = program.parts(term).iter().enumerate();
                    pending
                        .extend(parts.map(|(place, part)| (*part, format!("{address}/{place}"))));
                }
                terms[term.0 as usize] = address;
            }
        }
        Self { terms, locals }
    }
}
