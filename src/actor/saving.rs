//! What the actors of a kind keep to themselves, as it is saved and hashed: by name and by id.

use super::{Automaton, ControlColumns};
use crate::base::archive::{CorruptState, fits};
use crate::base::math::Key;
use crate::environment::saving::IdIndex;
use crate::environment::{Column, Handle, Population, View, sum_of_hashes};
use crate::lang::control::Config;
use crate::lang::{Cell, Channel, Local, Precision, Program, TermId, Type};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub fn control_of(kind: &str) -> String {
    format!("control/{kind}")
}

/// Its rows are those of the kind's saved bodies.
#[derive(Serialize, Deserialize)]
pub struct SavedControl<'a> {
    /// States are numbered as workers happen to meet them. This says what each number means.
    pub configs: Vec<SavedConfig>,
    pub states: Cow<'a, Column>,
    /// By the component's slot, the local's address and the lane.
    pub kept: BTreeMap<(u8, String, usize), Cow<'a, Column>>,
}

/// A [`Config`], with addresses for terms and names for channels.
#[derive(Serialize, Deserialize)]
pub enum SavedConfig {
    Component { term: String, slot: u8 },
    Parallel(Vec<SavedConfig>),
    Scope(BTreeMap<String, Option<String>>, Box<SavedConfig>),
}

/// A program's numbers, by the names that they are saved as.
struct Numbers<'a> {
    terms: FxHashMap<&'a str, u32>,
    locals: FxHashMap<&'a str, u32>,
    channels: FxHashMap<&'a str, u32>,
}

impl SavedConfig {
    fn of(config: &Config, program: &Program) -> Self {
        let name = |channel: Channel| program.channels[channel.0 as usize].clone();
        match config {
            Config::Component { term, slot } => Self::Component {
                term: program.addresses().terms[term.0 as usize].clone(),
                slot: *slot,
            },
            Config::Parallel(parts) => {
                Self::Parallel(parts.iter().map(|it| Self::of(it, program)).collect())
            }
            Config::Scope(renaming, inner) => Self::Scope(
                renaming.iter().map(|(old, new)| (name(*old), new.map(name))).collect(),
                Box::new(Self::of(inner, program)),
            ),
        }
    }
}

impl<'a> Numbers<'a> {
    fn of(program: &'a Program) -> Self {
        let numbered = |names: &'a [String]| names.iter().map(String::as_str).zip(0..).collect();
        Self {
            terms: numbered(&program.addresses().terms),
            locals: numbered(&program.addresses().locals),
            channels: numbered(&program.channels),
        }
    }

    fn config(&self, saved: &SavedConfig) -> Option<Config> {
        let channel = |name: &String| self.channels.get(name.as_str()).copied().map(Channel);
        Some(match saved {
            SavedConfig::Component { term, slot } => {
                Config::Component { term: TermId(*self.terms.get(term.as_str())?), slot: *slot }
            }
            SavedConfig::Parallel(parts) => {
                Config::Parallel(parts.iter().map(|part| self.config(part)).collect::<Option<_>>()?)
            }
            SavedConfig::Scope(renaming, inner) => {
                let pair = |(old, new): (&String, &Option<String>)| match new {
                    Some(new) => Some((channel(old)?, Some(channel(new)?))),
                    None => Some((channel(old)?, None)),
                };
                let mut pairs: Vec<_> = renaming.iter().map(pair).collect::<Option<_>>()?;
                pairs.sort_unstable();
                Config::Scope(pairs.into(), Box::new(self.config(inner)?))
            }
        })
    }
}

/// The slot, the address and the type of a kept name.
fn describe(cell: Cell, program: &Program) -> (u8, &String, Type) {
    let Cell::Kept(slot, local) = cell else { unreachable!("only a local is kept") };
    (slot, &program.addresses().locals[local.0 as usize], program.local_type(local))
}

impl ControlColumns {
    pub fn saved(&self, automaton: &Automaton, view: View<'_>) -> SavedControl<'_> {
        let Self { owed: _, rows: _, states, kept } = self;
        let program = &automaton.program;
        let kept = kept.iter().map(|((cell, lane), column)| {
            let (slot, address, ty) = describe(*cell, program);
            let column = match ty {
                Type::Actor => Cow::Owned(column.mapped(|it| view.id_or_nobody(Handle(it)))),
                _ => Cow::Borrowed(column),
            };
            ((slot, address.clone(), *lane), column)
        });
        let met = automaton.states().into_iter();
        SavedControl {
            configs: met.map(|state| SavedConfig::of(&state.unfolded.config, program)).collect(),
            states: Cow::Borrowed(states),
            kept: kept.collect(),
        }
    }

    pub fn restore(
        saved: SavedControl<'_>,
        program: &Arc<Program>,
        rows: usize,
        id_index: &IdIndex<'_>,
    ) -> Result<(Self, Automaton), CorruptState> {
        let numbers = Numbers::of(program);
        let configs = saved.configs.iter().map(|config| numbers.config(config));
        let configs: Vec<_> = configs.collect::<Option<_>>().ok_or(CorruptState)?;
        let automaton =
            Automaton::with_states(program.clone(), configs).map_err(|_| CorruptState)?;
        let mut controls = Self {
            owed: BTreeMap::new(),
            rows,
            states: saved.states.into_owned(),
            kept: BTreeMap::new(),
        };
        let count = automaton.states().len();
        fits(count == saved.configs.len() && controls.states.fits(rows))?;
        fits((0..rows).all(|row| (controls.state(row) as usize) < count))?;
        for ((slot, address, lane), column) in saved.kept {
            let local = Local(*numbers.locals.get(address.as_str()).ok_or(CorruptState)?);
            let mut column = column.into_owned();
            fits(column.fits(rows))?;
            if program.local_type(local) == Type::Actor {
                column.update(|id| id_index.handle(id));
            }
            controls.kept.insert((Cell::Kept(slot, local), lane), column);
        }
        Ok((controls, automaton))
    }

    /// Their part of the state hash.
    pub fn digest(&self, population: &Population, automaton: &Automaton, view: View<'_>) -> u64 {
        let program = &automaton.program;
        let mut states = Vec::new();
        for state in automaton.states() {
            let config = postcard::to_stdvec(&SavedConfig::of(&state.unfolded.config, program));
            let mut lanes = Vec::new();
            for (cell, ty) in &state.cells {
                let (slot, address, _) = describe(*cell, program);
                let name = xxh3_64_with_seed(address.as_bytes(), slot.into());
                let own = 0..ty.lanes(Precision::Double);
                lanes.extend(own.map(|lane| (name, *ty, self.kept.get(&(*cell, lane)))));
            }
            lanes.sort_by_key(|(name, ..)| *name);
            states.push((xxh3_64(&config.expect("every sequence knows its length")), lanes));
        }
        sum_of_hashes((0..population.living()).map(|row| {
            let (config, lanes) = &states[self.state(row) as usize];
            lanes.iter().fold(
                Key::from_bits(*config).with(population.ids[row].into()),
                |hash, (_, ty, column)| {
                    let bits = column.map_or(0, |column| column.get(row));
                    hash.with(
                        if *ty == Type::Actor { view.id_or_nobody(Handle(bits)) } else { bits }
                            .into(),
                    )
                },
            )
        }))
    }
}
