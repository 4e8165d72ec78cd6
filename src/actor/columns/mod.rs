//! The fast interpreter's control: it parts a tile of actors by state and by answer, so that each
//! compiled question and step runs once for all who come to it.

mod watching;

use super::automaton::State;
use super::control_columns::ControlPatch;
use super::kernel::{Faulted, Kernel, Lanes, Machine, Selection, Tile, WIDTH};
use super::plan::{Ask, Plan, Sense, Store, Take};
use super::selection::{keep_others, those_with};
use super::{Batch, Outcome, Scratch, own_key, site_key};
use crate::base::diagnostic::Span;
use crate::base::math::Stream;
use crate::environment::{Handle, Handles, as_run, fill, scatter};
use crate::lang::{Cell, Sensor};
use crate::ports::{Call, Calls};
use std::ops::Range;
use std::time::Instant;

/// A tile that takes more steps is likely to be stuck, which one actor shows sooner than all.
const PATIENCE: usize = 2_000;
/// A tile is kept to about this many group members, so that they stay in the cache.
const MEMBERS: usize = 16_384;
/// Until it is known how large the groups are.
const FIRST_TILE: usize = 8;

struct Run<'a, 'b> {
    batch: &'a Batch<'a>,
    scratch: &'b mut Scratch,
    outcome: &'b mut Outcome,
    /// Who is in which state, for the next round of steps.
    waiting: Vec<(u32, Selection)>,
    /// The state in which each actor waits for the clock.
    resting: [u32; WIDTH],
    /// Each of those states, once.
    rested_in: Vec<u32>,
    stored: Vec<Store>,
    consumed: Vec<(Sensor, [bool; WIDTH])>,
    notes: watching::Notes,
}

/// Searches leave out whom they found, until the kind's rules are seen to need that.
pub fn run(batch: &Batch<'_>, scratch: &mut Scratch, outcome: &mut Outcome) -> Result<(), Faulted> {
    let is_anonymous = !scratch.need_handles.contains(&batch.kind);
    scratch.reports.nearby.handles = if is_anonymous { Handles::LeftOut } else { Handles::Kept };
    let ran = run_tiles(batch, scratch, outcome);
    if std::mem::take(&mut scratch.reports.nearby.handles) != Handles::Missed {
        return ran;
    }
    scratch.need_handles.insert(batch.kind);
    batch.begin(outcome);
    run_tiles(batch, scratch, outcome)
}

fn run_tiles(
    batch: &Batch<'_>,
    scratch: &mut Scratch,
    outcome: &mut Outcome,
) -> Result<(), Faulted> {
    let kept: Vec<_> = batch
        .controls
        .kept
        .iter()
        .map(|((cell, lane), column)| (batch.automaton.place(*cell, *lane), column))
        .collect();
    let vars = batch.view.populations()[batch.kind].var_columns();
    let mut run = Run {
        batch,
        scratch,
        outcome,
        waiting: Vec::new(),
        resting: [0; WIDTH],
        rested_in: Vec::new(),
        stored: Vec::new(),
        consumed: Vec::new(),
        notes: watching::Notes::default(),
    };
    let size = run.scratch.tile_sizes.remove(&batch.kind).unwrap_or(FIRST_TILE);
    let mut start = batch.rows.start;
    let mut size = size;
    while start < batch.rows.end {
        let rows = start..batch.rows.end.min(start + size);
        run.scratch.reports.clear();
        run.scratch.tile.begin(rows.start);
        for (place, column) in vars.iter().enumerate().chain(kept.iter().copied()) {
            column.copy_to(rows.start, &mut run.scratch.tile.cell_mut(place)[..rows.len()]);
        }
        run.tile(rows.clone())?;
        size = (MEMBERS * rows.len() / run.scratch.reports.mark().max(1)).clamp(1, WIDTH);
        start = rows.end;
    }
    run.scratch.tile_sizes.insert(batch.kind, size);
    Ok(())
}

impl Run<'_, '_> {
    fn tile(&mut self, rows: Range<usize>) -> Result<(), Faulted> {
        let automaton = self.batch.automaton;
        let count = rows.len();
        let mut before = vec![0; count];
        self.batch.controls.states.copy_to(rows.start, &mut before);
        let mut states = before.clone();
        // A pass for each state has no branch to guess wrongly, and there are seldom many.
        while let Some(&state) = states.first() {
            *self.wait_in(state) = those_with(&before, state, 0..);
            keep_others(&mut states, state);
        }
        self.consumed.clear();
        self.rested_in.clear();
        self.begin_watching(rows.clone());
        for _ in 0..PATIENCE {
            for (number, selection) in std::mem::take(&mut self.waiting) {
                self.decide(automaton.state(number), selection)?;
            }
            if self.waiting.is_empty() {
                if self.resting[..count] != before {
                    self.outcome.control_patches.push(
                        ControlPatch::State,
                        rows.start,
                        &self.resting[..count],
                    );
                }
                self.hand_in_what_is_owed(rows.start);
                self.hand_in(rows);
                return Ok(());
            }
        }
        Err(Faulted)
    }

    fn wait_in(&mut self, state: u32) -> &mut Selection {
        let index =
            self.waiting.iter().position(|(known, _)| *known == state).unwrap_or_else(|| {
                self.waiting.push((state, Selection::new()));
                self.waiting.len() - 1
            });
        &mut self.waiting[index].1
    }

    /// Hands in each cell that was stored to and that outlasts the tick.
    fn hand_in(&mut self, rows: Range<usize>) {
        if self.stored.is_empty() {
            return;
        }
        let states: Vec<_> =
            self.rested_in.iter().map(|it| self.batch.automaton.state(*it)).collect();
        for Store { cell, lane, place } in self.stored.drain(..) {
            let values = &self.scratch.tile.cell_mut(place)[..rows.len()];
            if let Cell::Var(_) = cell {
                self.outcome.outbox.requests.vars.push(place, rows.start, values);
            } else if states
                .iter()
                .any(|state| state.cells.iter().any(|(needed, _)| *needed == cell))
            {
                self.outcome.control_patches.push(
                    ControlPatch::Kept(cell, lane),
                    rows.start,
                    values,
                );
            }
        }
    }

    /// Takes one step for each of the selection.
    fn decide(&mut self, state: &State, selection: Selection) -> Result<(), Faulted> {
        let automaton = self.batch.automaton;
        let planar = self.batch.view.world().planar;
        let mut open = vec![(&state.plan, &[][..], None, selection)];
        while let Some((plan, earlier, last, selection)) = open.pop() {
            match plan.get_or_init(|| {
                Plan::new(automaton, state, earlier.iter().copied().chain(last).collect(), planar)
            }) {
                Plan::Fault => return Err(Faulted),
                Plan::Take(take) => self.timed(take.span, |run| run.take(take, selection))?,
                Plan::Ask { ask, span, answers, then } => {
                    let parts = self
                        .timed(*span, |run| run.ask(ask, &selection, then.len()))?
                        .into_iter()
                        .enumerate();
                    open.extend(
                        parts.filter(|(_, part)| !part.is_empty()).map(|(answer, part)| {
                            (&then[answer], &answers[..], Some(answer), part)
                        }),
                    );
                }
            }
        }
        Ok(())
    }

    fn timed<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.scratch.times.is_some().then(Instant::now);
        let outcome = work(self);
        if let Some((times, start)) = self.scratch.times.as_mut().zip(start) {
            *times.entry(span).or_default() += start.elapsed();
        }
        outcome
    }

    fn evaluate(&mut self, kernel: &Kernel, selection: &[u16]) -> Result<(), Faulted> {
        let Scratch { reports, tile, registers, .. } = &mut *self.scratch;
        Machine {
            view: self.batch.view,
            kind: self.batch.kind,
            tile,
            selection,
            reports,
            registers,
        }
        .run(kernel)
    }

    /// The selection, parted by answer.
    fn ask(
        &mut self,
        ask: &Ask,
        selection: &[u16],
        ways: usize,
    ) -> Result<Vec<Selection>, Faulted> {
        let view = self.batch.view;
        let first = Handle::new(self.batch.kind, self.scratch.tile.first_row).0;
        let mut answers = vec![0; selection.len()];
        match ask {
            Ask::Passes(kernel) => {
                self.evaluate(kernel, selection)?;
                answers
                    .iter_mut()
                    .zip(self.scratch.registers[kernel.outputs[0]].iter())
                    .for_each(|(answer, holds)| *answer = holds & 1);
            }
            Ask::Pick(draw) => {
                let site = site_key(view, Stream::Choice, *draw);
                let visits = self.scratch.tile.visits(draw.slot);
                for (answer, actor) in answers.iter_mut().zip(selection) {
                    *answer = own_key(
                        site,
                        view.id(Handle(first + u32::from(*actor))),
                        visits[usize::from(*actor)],
                    )
                    .below(ways) as u32;
                }
            }
            Ask::Offered(sense) => {
                self.sense(sense, selection, &mut answers, true)?;
                self.notes.keep(sense, selection, &answers);
            }
        }
        let mut parts = vec![Selection::new(); ways];
        if answers.iter().fold(0, |odd, it| odd | (it ^ answers[0])) == 0 {
            parts[answers[0] as usize].extend_from_slice(selection);
        } else {
            for (answer, part) in (0..).zip(&mut parts) {
                *part = those_with(&answers, answer, selection.iter().copied());
            }
        }
        Ok(parts)
    }

    fn sense(
        &mut self,
        sense: &Sense,
        selection: &[u16],
        offered: &mut [u32],
        only_unread: bool,
    ) -> Result<(), Faulted> {
        let Sense { ref kernel, sensor, ref places, ref fields, .. } = *sense;
        self.evaluate(kernel, selection)?;
        let Scratch { reports, tile, registers, .. } = &mut *self.scratch;
        let calls = calls(self.batch, tile, selection, &kernel.outputs, registers);
        let mut values = [(); 3].map(|()| vec![0; selection.len()]);
        let [starts, lengths, _] = &mut values;
        if calls.sense_groups(sensor, fields, reports, [starts, lengths]).map_err(|_| Faulted)? {
            offered.iter_mut().zip(lengths).for_each(|(it, length)| *it = u32::from(*length > 0));
        } else {
            let consumed = self.consumed.iter().find(|(known, _)| only_unread && *known == sensor);
            let read = |lane: usize, call: Call<'_>, arguments: &[u32]| {
                if !consumed.is_some_and(|(_, has_read)| has_read[usize::from(selection[lane])])
                    && let Some(report) = call.sense(sensor, arguments, reports)?
                {
                    [values[0][lane], values[1][lane], values[2][lane]] = report;
                    offered[lane] = 1;
                }
                Ok(())
            };
            calls.each(read).map_err(|_| Faulted)?;
        }
        for (place, values) in places.iter().zip(&values) {
            scatter(values, selection, &mut tile.cell_mut(*place)[..]);
        }
        Ok(())
    }

    fn take(&mut self, take: &Take, selection: Selection) -> Result<(), Faulted> {
        take.watches.iter().try_for_each(|watch| self.watch(watch, take.ticks, &selection))?;
        self.evaluate(&take.kernel, &selection)?;
        let Scratch { reports, tile, registers, .. } = &mut *self.scratch;
        let (stored, asked) = take.kernel.outputs.split_at(take.stores.len());
        let earlier = self.stored.len();
        for (store, output) in take.stores.iter().zip(stored) {
            scatter(&registers[*output][..], &selection, &mut tile.cell_mut(store.place)[..]);
            if !self.stored[..earlier].contains(store) {
                self.stored.push(*store);
            }
        }
        if let Some(actuator) = take.request {
            calls(self.batch, tile, &selection, asked, registers)
                .act(actuator, reports, &mut self.outcome.outbox)
                .map_err(|_| Faulted)?;
        }
        if take.ticks {
            fill(take.next, &selection, &mut self.resting);
            if !self.rested_in.contains(&take.next) {
                self.rested_in.push(take.next);
            }
            return Ok(());
        }
        for slot in &take.moved {
            let visits = tile.visits(*slot);
            match as_run(&selection) {
                Some(run) => visits[run].iter_mut().for_each(|count| *count += 1),
                None => selection.iter().for_each(|actor| visits[usize::from(*actor)] += 1),
            }
        }
        if let Some(sensor) = take.consumes {
            self.consume(sensor, &selection);
        }
        match self.wait_in(take.next) {
            others if others.is_empty() => *others = selection,
            others => others.extend(selection),
        }
        Ok(())
    }

    fn consume(&mut self, sensor: Sensor, selection: &[u16]) {
        let first = Handle::new(self.batch.kind, self.scratch.tile.first_row).0;
        let readers = selection.iter().map(|actor| Handle(first + u32::from(*actor)));
        self.outcome.note_reading(self.batch.view, sensor, readers);
        if !self.consumed.iter().any(|(known, _)| *known == sensor) {
            self.consumed.push((sensor, [false; WIDTH]));
        }
        for (_, has_read) in self.consumed.iter_mut().filter(|(known, _)| *known == sensor) {
            selection.iter().for_each(|actor| has_read[usize::from(*actor)] = true);
        }
    }
}

fn calls<'a>(
    batch: &Batch<'a>,
    tile: &Tile,
    places: &'a [u16],
    arguments: &[usize],
    registers: &'a [Lanes],
) -> Calls<'a> {
    let arguments = arguments.iter().map(|output| &registers[*output][..places.len()]).collect();
    Calls {
        view: batch.view,
        devices: batch.devices,
        first: Handle::new(batch.kind, tile.first_row),
        places,
        arguments,
    }
}
