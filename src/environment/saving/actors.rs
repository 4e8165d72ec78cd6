//! Some actors as sections: for a block of a checkpoint, or for another rank.

use crate::base::archive::{CorruptState, Saver, Sections, fits};
use crate::base::limits;
use crate::environment::air::exchange::Intake;
use crate::environment::bodies::population::{BODY_COLUMNS, RADIUS, VARS};
use crate::environment::{
    Column, Distant, Environment, Handle, Message, Payload, Population, Sending, View,
};
use crate::lang::Type;
use crate::space::neighbours::Points;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

pub const SIGNALS: &str = "signals";
pub const CATCHES: &str = "catches";
pub const INTAKES: &str = "intakes";
/// Only an actor that changes rank has signals that are still to be addressed.
const OUTGOING: &str = "outgoing";

pub fn bodies_of(kind: &str) -> String {
    format!("bodies/{kind}")
}

#[derive(Serialize, Deserialize)]
pub struct SavedBodies<'a> {
    /// The living, then those that died in the last tick.
    pub ids: Cow<'a, [u32]>,
    pub living: usize,
    pub widest: f32,
    pub positions: Cow<'a, Points>,
    /// A column for each lane. A quantity of the body that is missing is zero.
    pub body: BTreeMap<String, Cow<'a, [Column]>>,
    pub vars: BTreeMap<String, Cow<'a, [Column]>>,
}

/// One actor's messages are in the order in which it reads them.
#[derive(Serialize, Deserialize)]
pub struct SavedMessage<'a> {
    pub to: u32,
    pub signal: Cow<'a, str>,
    pub sender: u32,
    pub loudness: f32,
    pub value: Payload,
}

/// Some rows of one kind: the living, then the newly dead.
pub struct Selected {
    pub kind: usize,
    pub rows: Vec<u32>,
    living: usize,
}

impl View<'_> {
    /// The actors must be in order.
    pub fn select(self, actors: &[Handle]) -> Vec<Selected> {
        let of_kind = |actors: &[Handle]| {
            let population = self.population(actors[0]);
            let is_dead = |row: &u32| {
                let row = *row as usize;
                (population.living..population.own_rows()).contains(&row)
                    || population.is_dying(row)
            };
            let (dead, mut rows): (Vec<_>, Vec<_>) =
                actors.iter().map(|it| it.row() as u32).partition(is_dead);
            let living = rows.len();
            rows.extend(dead);
            Selected { kind: population.kind, rows, living }
        };
        actors.chunk_by(|one, other| one.kind() == other.kind()).map(of_kind).collect()
    }
}

impl Environment {
    pub fn save_bodies(&self, selected: &Selected, saver: &mut Saver) {
        let name = bodies_of(&self.vocabulary.targets[selected.kind].name);
        saver.value(&name, 1, &self.populations[selected.kind].saved(selected, self.view()));
    }

    /// What has come to some actors in the last tick, and what they have sent. They must be in order.
    pub fn save_mail(&self, actors: &[Handle], saver: &mut Saver) {
        let view = self.view();
        let id = |actor: Handle| view.id_or_nobody(actor);
        let saved = |message: Message| {
            let Message { to: Handle(to), signal, sender: Handle(sender), loudness, value } =
                message.renamed(view, |actor| id(Handle(actor)));
            let signal = Cow::from(&self.vocabulary.signals[signal as usize].0);
            SavedMessage { to, signal, sender, loudness, value }
        };
        saver.section(SIGNALS, 1, |saver| {
            let messages = actors.iter().flat_map(|actor| self.inboxes.all_to(*actor));
            messages.for_each(|message| saver.put(&saved(message)));
        });
        let catch = |winner: &Handle| Some([id(*winner), id(view.catch_of(*winner)?)]);
        saver.list(CATCHES, actors.iter().filter_map(catch));
        saver.list(INTAKES, actors.iter().flat_map(|actor| self.air.intakes_of(id(*actor))));
        let sent = self.outgoing.iter().filter(|it| actors.binary_search(&it.sender).is_ok());
        saver
            .list(OUTGOING, sent.map(|it| it.renamed(&self.vocabulary, |actor| Handle(id(actor)))));
    }

    /// They join the living, or the remains, at the next sort. It gives the new rows of each kind.
    /// Whom they refer to is left [`Distant`].
    pub fn add_bodies(
        &mut self,
        sections: &Sections<'_>,
    ) -> Result<Vec<Range<usize>>, CorruptState> {
        let mut added = Vec::new();
        for (population, kind) in self.populations.iter_mut().zip(&self.vocabulary.targets) {
            let first = population.ids.len();
            if let Some(saved) = sections.get(&bodies_of(&kind.name), 1)? {
                population.add_saved(saved, &mut self.distant)?;
            }
            added.push(first..population.ids.len());
        }
        Ok(added)
    }

    /// For those whose bodies have just been added.
    pub fn add_mail(
        &mut self,
        sections: &Sections<'_>,
        added: &[Range<usize>],
    ) -> Result<(), CorruptState> {
        let mut messages: Vec<SavedMessage<'_>> = Vec::new();
        sections.open(SIGNALS, 1, |restorer| {
            while !restorer.0.is_empty() {
                messages.push(restorer.take()?);
            }
            Ok(())
        })?;
        let catches: Vec<[u32; 2]> = sections.get(CATCHES, 1)?.unwrap_or_default();
        let outgoing: Vec<Sending> = sections.get(OUTGOING, 1)?.unwrap_or_default();
        self.air.intakes.extend(sections.get::<Vec<Intake>>(INTAKES, 1)?.into_iter().flatten());
        if messages.is_empty() && catches.is_empty() && outgoing.is_empty() {
            return Ok(());
        }

        let mut own = FxHashMap::default();
        for (population, rows) in self.populations.iter().zip(added) {
            own.extend(
                rows.clone().map(|row| (population.ids[row], Handle::new(population.kind, row))),
            );
        }
        let mut distant = std::mem::take(&mut self.distant);
        let mut handle = |id: u32| own.get(&id).copied().unwrap_or_else(|| distant.handle(id));
        for SavedMessage { to, signal, sender, loudness, value } in messages {
            let signal = self.vocabulary.signals.iter().position(|known| known.0 == signal);
            let signal = signal.ok_or(CorruptState)? as u32;
            let message =
                Message { to: Handle(to), signal, sender: Handle(sender), loudness, value };
            if own.contains_key(&to) {
                self.inboxes.restore(message.renamed(self.view(), |id| handle(id).0));
            }
        }
        self.catches
            .extend(catches.into_iter().map(|[winner, prey]| (handle(winner), handle(prey))));
        for sending in outgoing {
            fits(!self.ranks.is_alone())?;
            self.outgoing.push(sending.renamed(&self.vocabulary, |id| handle(id.0)));
        }
        self.distant = distant;
        Ok(())
    }

    /// Must follow the last block of actors.
    pub fn finish_adding(&mut self) {
        self.air.intakes.sort_by_key(|(taker, _)| *taker);
    }

    /// Lets go of actors that another rank now has. They must be in order, and the next sort drops their rows.
    pub fn release(&mut self, actors: &[Handle]) {
        let stays = |actor: &Handle| actors.binary_search(actor).is_err();
        self.catches.retain(|(winner, _)| stays(winner));
        self.outgoing.retain(|sending| stays(&sending.sender));
        let mut ids: Vec<_> = actors.iter().map(|actor| self.view().id(*actor)).collect();
        ids.sort_unstable();
        self.air.intakes.retain(|((id, _), _)| ids.binary_search(id).is_err());
        actors
            .iter()
            .for_each(|actor| self.populations[actor.kind()].leaving.push(actor.row() as u32));
    }
}

impl Population {
    fn saved(
        &self,
        Selected { rows, living, .. }: &Selected,
        view: View<'_>,
    ) -> SavedBodies<'static> {
        let Self {
            kind: _,
            axes: _,
            grid: _,
            ghosts: _,
            everywhere: _,
            // The selection has what these tell.
            living: _,
            remains: _,
            keeps_remains: _,
            dying: _,
            leaving: _,
            has_moved: _,
            info,
            var_lanes,
            ids,
            positions,
            columns,
            widest,
        } = self;
        let picked = |lanes: Range<usize>| -> Vec<_> {
            columns[lanes].iter().map(|it| it.picked(rows)).collect()
        };
        let var = |(var, name): (usize, &String)| {
            let mut columns = picked(VARS + var_lanes[var]..VARS + var_lanes[var + 1]);
            if info.vars[var].0 == Type::Actor {
                columns[0].update(|actor| view.id_or_nobody(Handle(actor)));
            }
            (name.clone(), columns.into())
        };
        SavedBodies {
            ids: rows.iter().map(|row| ids[*row as usize]).collect(),
            living: *living,
            widest: *widest,
            positions: Cow::Owned(positions.picked(rows.iter().map(|row| *row as usize))),
            body: BODY_COLUMNS.map(|(name, lanes)| (name.into(), picked(lanes).into())).into(),
            vars: info.var_names.iter().enumerate().map(var).collect(),
        }
    }

    fn add_saved(
        &mut self,
        mut saved: SavedBodies<'_>,
        distant: &mut Distant,
    ) -> Result<(), CorruptState> {
        let (first, count) = (self.ids.len(), saved.ids.len());
        let mut columns = Vec::new();
        for (name, lanes) in BODY_COLUMNS {
            let own = saved.body.remove(name);
            columns
                .extend(own.map_or_else(|| vec![Column::default(); lanes.len()], Cow::into_owned));
            fits(columns.len() == lanes.end)?;
        }
        for (var, name) in self.info.var_names.iter().enumerate() {
            columns.extend(saved.vars.remove(name).ok_or(CorruptState)?.into_owned());
            fits(columns.len() == VARS + self.var_lanes[var + 1])?;
            if self.info.vars[var].0 == Type::Actor {
                columns[VARS + self.var_lanes[var]].update(|id| distant.handle(id).0);
            }
        }
        let (used, unused) = saved.positions.0.split_at(self.axes);
        fits(used.iter().all(|axis| axis.len() == count && axis.iter().all(|it| it.is_finite())))?;
        fits(unused.iter().all(Vec::is_empty) && columns.iter().all(|it| it.fits(count)))?;
        fits((0..count).all(|row| columns[RADIUS].number(row) <= saved.widest))?;
        fits(saved.widest.is_finite() && saved.living <= count && first + count <= limits::ACTORS)?;

        self.columns
            .iter_mut()
            .zip(&columns)
            .for_each(|(own, more)| own.append(more, count, first));
        self.positions.0.iter_mut().zip(used).for_each(|(own, more)| own.extend(more));
        self.ids.extend(&*saved.ids);
        self.dying.extend((first + saved.living) as u32..(first + count) as u32);
        self.widest = self.widest.max(saved.widest);
        Ok(())
    }
}
