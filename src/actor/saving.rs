//! What the actors of a kind keep to themselves, as it is saved and hashed: by name and by id.

use super::{Automaton, ControlColumns};
use crate::base::archive::{CorruptState, fits};
use crate::base::math::Key;

use crate::environment::{Column, Distant, Handle, Population, View, sum_of_hashes};
use crate::lang::control::Config;
use crate::lang::{Cell, Channel, Local, Precision, Program, TermId, Type};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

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
    /// For some rows, without the names that they keep.
    pub fn saved_states(&self, rows: &[u32], automaton: &Automaton) -> SavedControl<'static> {
        let mut states = self.states.picked(rows);
        let mut met = FxHashMap::default();
        let mut configs = Vec::new();
        states.update(|state| {
            *met.entry(state).or_insert_with(|| {
                configs.push(SavedConfig::of(
                    &automaton.state(state).unfolded.config,
                    &automaton.program,
                ));
                configs.len() as u32 - 1
            })
        });
        SavedControl { configs, states: Cow::Owned(states), kept: BTreeMap::new() }
    }

    pub fn saved(
        &self,
        rows: &[u32],
        automaton: &Automaton,
        view: View<'_>,
    ) -> SavedControl<'static> {
        let Self { owed: _, rows: _, states: _, kept } = self;
        let kept = kept.iter().map(|((cell, lane), column)| {
            let (slot, address, ty) = describe(*cell, &automaton.program);
            let mut column = column.picked(rows);
            if ty == Type::Actor {
                column.update(|actor| view.id_or_nobody(Handle(actor)));
            }
            ((slot, address.clone(), *lane), Cow::Owned(column))
        });
        SavedControl { kept: kept.collect(), ..self.saved_states(rows, automaton) }
    }

    /// What some rows owe to each monitor.
    pub fn debts(&self, rows: &[u32]) -> impl Iterator<Item = (usize, Column)> {
        self.owed.iter().map(|(monitor, column)| (*monitor, column.picked(rows)))
    }

    /// Adds so many rows. Whom they refer to is left [`Distant`].
    pub fn add_saved(
        &mut self,
        (saved, debts): (SavedControl<'_>, Vec<(usize, Column)>),
        count: usize,
        automaton: &Automaton,
        distant: &mut Distant,
    ) -> Result<(), CorruptState> {
        let program = &automaton.program;
        let numbers = Numbers::of(program);
        let number = |config| automaton.number(numbers.config(config)?).ok();
        let states: Vec<_> =
            saved.configs.iter().map(number).collect::<Option<_>>().ok_or(CorruptState)?;
        fits(saved.states.fits(count))?;
        fits((0..count.max(1)).all(|row| (saved.states.get(row) as usize) < states.len()))?;
        let mut kept = BTreeMap::new();
        for ((slot, address, lane), column) in saved.kept {
            let local = Local(*numbers.locals.get(address.as_str()).ok_or(CorruptState)?);
            let mut column = column.into_owned();
            fits(column.fits(count))?;
            if program.local_type(local) == Type::Actor {
                column.update(|id| distant.handle(id).0);
            }
            kept.insert((Cell::Kept(slot, local), lane), column);
        }
        fits(debts.iter().all(|(_, column)| column.fits(count)))?;
        self.states.append(&saved.states.mapped(|state| states[state as usize]), count, self.rows);
        append(&mut self.kept, kept, count, self.rows, Column::common);
        append(&mut self.owed, debts.into_iter().collect(), count, self.rows, |_| None);
        self.rows += count;
        Ok(())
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

/// Adds `count` rows to columns of so many `rows`. Where `more` has none, they are `filler` or else zero.
fn append<Name: Ord + Copy>(
    own: &mut BTreeMap<Name, Column>,
    more: BTreeMap<Name, Column>,
    count: usize,
    rows: usize,
    filler: fn(&Column) -> Option<u32>,
) {
    more.keys().for_each(|name| _ = own.entry(*name).or_default());
    for (name, column) in own {
        let blank = Column::filled(filler(column).unwrap_or(0));
        column.append(more.get(name).unwrap_or(&blank), count, rows);
    }
}
