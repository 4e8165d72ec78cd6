//! The recorded tracks of a kind that has a `replay`, and where each is at a tick.

use super::Model;
use super::columns::AXES;
use super::frames::{ClockColumn, SAME_MOMENT};
use super::references::name_in;
use super::start_table::StartTable;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::math::Clock;
use crate::import::csv::Row;
use crate::lang::Datum;
use crate::scene::Tracking;
use crate::space::{Bounds, World};
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

/// A moment here is in frames, or in seconds if the table is, and is 0 at tick 0.
pub(super) struct Tracks {
    /// In the order in which the file first has them.
    pub all: Vec<Track>,
    /// Their places in `all`, in the order in which they begin.
    by_start: Vec<u32>,
    /// That of the first track's actor.
    pub first_id: u32,
    pub has_z: bool,
    clock: Clock,
    /// Moments in a second.
    rate: f64,
}

pub(super) struct Track {
    /// Each with its moment, in order.
    points: Vec<(f64, DVec3)>,
    /// What its first row says of the actor.
    pub mass: f32,
    pub radius: f32,
    pub vars: Vec<(usize, Datum)>,
}

impl Track {
    fn start(&self) -> f64 {
        self.points[0].0
    }

    pub fn end(&self) -> f64 {
        self.points[self.points.len() - 1].0
    }

    pub fn is_over(&self, moment: f64) -> bool {
        moment > self.end() + SAME_MOMENT
    }

    /// On the straight line between the points before and after, the short way round the world.
    pub fn at(&self, moment: f64, world: &World) -> DVec3 {
        let next = self.points.partition_point(|(own, _)| *own <= moment + SAME_MOMENT);
        let (before, from) = self.points[next.saturating_sub(1)];
        match self.points.get(next).filter(|_| moment > before + SAME_MOMENT) {
            Some((after, to)) => {
                world.wrap(from + world.offset(from, *to) * ((moment - before) / (after - before)))
            }
            None => from,
        }
    }
}

impl Tracks {
    pub fn moment(&self, tick: u64) -> f64 {
        self.clock.at(tick) * self.rate
    }

    pub fn seconds(&self, moments: f64) -> f64 {
        moments / self.rate
    }

    /// The places in `all` of those whose first tick this is.
    pub fn arrivals(&self, tick: u64) -> Vec<u32> {
        let begun = |tick| {
            let moment = self.moment(tick) + SAME_MOMENT;
            self.by_start.partition_point(|it| self.all[*it as usize].start() <= moment)
        };
        let mut new = self.by_start[tick.checked_sub(1).map_or(0, begun)..begun(tick)].to_vec();
        new.retain(|it| !self.all[*it as usize].is_over(self.moment(tick)));
        new.sort_unstable();
        new
    }
}

impl Model {
    /// For each kind. Their actors take the run's first ids, so an id alone tells its track.
    pub(super) fn read_tracks(&self) -> Result<Vec<Option<Tracks>>, Diagnostic> {
        let mut first_id = 0;
        let of_kind = |kind: usize| {
            let Some(tracking) = self.scene.kinds[kind].replay() else { return Ok(None) };
            let table = self.start_table(kind)?.expect("a replay has a file");
            let tracks = self.tracks_of(&table, tracking, first_id)?;
            first_id += tracks.all.len() as u32;
            Ok(Some(tracks))
        };
        (0..self.scene.kinds.len()).map(of_kind).collect()
    }

    fn tracks_of(
        &self,
        table: &StartTable<'_>,
        tracking: &Tracking,
        first_id: u32,
    ) -> Result<Tracks, Diagnostic> {
        let (ids, clock) = table.ids_and_clock(tracking)?;
        let rate = table.rate(tracking, clock)?;
        let mut all = self.gather(table, tracking, ids, clock, first_id)?;
        self.expect_within_the_world(&all, tracking)?;
        for track in &mut all {
            track.points.sort_by(|one, other| one.0.total_cmp(&other.0));
            track.points.iter_mut().for_each(|point| point.1 = self.scene.world.wrap(point.1));
        }
        if all.iter().any(|track| !track.points.is_sorted_by(|one, other| one.0 < other.0)) {
            return Err(repeated_row(table, ids, clock));
        }
        let first = all.iter().map(Track::start).reduce(f64::min);
        let first = first.ok_or_else(|| table.no_rows(tracking))?;
        let last = all.iter().map(Track::end).fold(first, f64::max);
        let start = match tracking.start {
            Some((name, start, span)) if start > last + SAME_MOMENT => {
                let hint = format!("the {name}s run from {first} to {last}");
                return Err(Diagnostic::new(span, "every track has ended by then", hint));
            }
            given => given.map_or(first, |(_, start, _)| start),
        };
        all.iter_mut().flat_map(|track| &mut track.points).for_each(|point| point.0 -= start);
        let mut by_start: Vec<_> = (0..all.len() as u32).collect();
        by_start.sort_by(|one, other| {
            all[*one as usize].start().total_cmp(&all[*other as usize].start())
        });
        let has_z = table.columns.of("z").is_some();
        Ok(Tracks { all, by_start, first_id, has_z, clock: Clock::new(self.scene.dt), rate })
    }

    fn gather(
        &self,
        table: &StartTable<'_>,
        tracking: &Tracking,
        ids: usize,
        clock: ClockColumn,
        first_id: u32,
    ) -> Result<Vec<Track>, Diagnostic> {
        let mut all = Vec::new();
        let mut places = FxHashMap::default();
        for row in table.rows_of_all_moments() {
            let row = row?;
            if row.is_missing(ids) {
                return Err(row.error(ids, "this row has no id", "give one, or remove the row"));
            }
            let place = *places.entry(name_in(&row, ids)?).or_insert(all.len());
            if place == all.len() {
                if first_id as usize + place == limits::ACTORS {
                    let message = format!("there are more than {} tracks", limits::ACTORS);
                    return Err(row.error(ids, message, "replay a part of the table"));
                }
                let mut body = self.body(table.kind, first_id + place as u32)?;
                self.size_up(&mut body, &row, table)?;
                let vars = self.vars_of(&row, table)?;
                all.push(Track { points: Vec::new(), mass: body.mass, radius: body.radius, vars });
            }
            let point = table.columns.vector(&row, "")?.unwrap_or_default();
            all[place].points.push((clock.read(&row)?, tracking.place(point)));
        }
        Ok(all)
    }

    /// As with a table of actors, a wrapped world takes in what is up to half a side beyond it.
    fn expect_within_the_world(
        &self,
        all: &[Track],
        tracking: &Tracking,
    ) -> Result<(), Diagnostic> {
        let world = &self.scene.world;
        let Some(size) = world.size else { return Ok(()) };
        let Bounds { low, high } =
            Bounds::of(all.iter().flat_map(|track| &track.points).map(|point| point.1));
        let strays = |axis: &usize| {
            let margin = if world.wraps(*axis) { 0.5 * size[*axis] } else { 0.0 };
            low[*axis] < -margin || high[*axis] > size[*axis] + margin
        };
        let Some(axis) = (0..world.axes()).find(strays) else { return Ok(()) };
        let (letter, side) = (AXES[axis], size[axis]);
        let message = format!(
            "the tracks run from {letter} = {} to {} m, and the world from 0 to {side}",
            low[axis] as f32, high[axis] as f32
        );
        let hint = if high[axis] - low[axis] > side {
            "make the world larger, or give the file's unit in metres: `scale = 0.01` for centimetres"
        } else {
            "move them into it with `offset`, which is in metres"
        };
        Err(Diagnostic::new(tracking.span, message, hint))
    }
}

/// For a table that is known to have one.
fn repeated_row(table: &StartTable<'_>, ids: usize, clock: ClockColumn) -> Diagnostic {
    let mut seen = FxHashSet::default();
    let moment = |row: &Row<'_>| (clock.read(row).unwrap_or_default() + 0.0).to_bits();
    let mut rows = table.rows_of_all_moments().flatten();
    let is_repeated = |row: &Row<'_>| !seen.insert((name_in(row, ids).ok(), moment(row)));
    let row = rows.find(is_repeated).expect("one repeats");
    row.error(
        clock.column,
        format!("an earlier row has the id {} at this {} too", row.text(ids), clock.name),
        "a track has one row for each moment. Check `columns`, or give each track an id of its own",
    )
}
