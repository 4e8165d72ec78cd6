//! Finding room for a body that is put into the world.

use super::{Environment, Handle, Nearby, View};
use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

/// Keeps a placed body clear of the skin at which moving bodies stop.
const CLEARANCE: f64 = 1.0 + 2e-6;

/// The bodies placed since the last census, which no herd's grid knows yet.
pub struct Room {
    cell: DVec3,
    /// Along each axis of a wrapped world.
    cells: Option<I64Vec3>,
    placed: FxHashMap<I64Vec3, Vec<(DVec3, f64)>>,
    /// How far a body may have gone since its herd's grid was made.
    drift: f64,
    nearby: Nearby,
}

impl Room {
    /// For placing bodies with a radius of at most `widest`.
    pub fn new(environment: &Environment, widest: f32) -> Self {
        let side = DVec3::splat(2.0 * f64::from(widest).max(1e-9) * CLEARANCE);
        let period = environment.world.period();
        let cells = period.map(|period| (period / side).floor().max(DVec3::ONE));
        let moved = environment
            .herds
            .iter()
            .filter(|herd| widest > 0.0 && herd.widest > 0.0 && herd.has_moved);
        let fastest =
            moved.flat_map(|herd| (0..herd.living).map(|row| herd.pace(row))).fold(0.0, f32::max);
        Self {
            cell: period.zip(cells).map_or(side, |(period, cells)| (period / cells).max(side)),
            cells: cells.map(|cells| cells.as_i64vec3()),
            placed: FxHashMap::default(),
            drift: f64::from(fastest) * environment.vocabulary.dt,
            nearby: Nearby::default(),
        }
    }

    /// Takes the place if a body fits there. The herds in `lifted` are not in its way.
    pub fn claim(&mut self, view: View<'_>, position: DVec3, radius: f32, lifted: &[u32]) -> bool {
        let radius = f64::from(radius);
        if !view.solids.is_clear(position, radius) {
            return false;
        }
        if radius == 0.0 {
            return true;
        }
        let overlaps = |other: DVec3, theirs: f64| {
            view.world.offset(position, other).length() < (radius + theirs) * CLEARANCE
        };
        let standing =
            view.obstacles(position, radius + self.drift, Handle::NOBODY, &mut self.nearby);
        let is_in_the_way = |other: Handle| {
            let is_there =
                !lifted.contains(&(other.kind() as u32)) && !view.herd(other).is_dying(other.row());
            is_there && overlaps(view.position(other), view.radius(other))
        };
        let home = (position / self.cell).floor().as_i64vec3();
        let wrapped = |cell: I64Vec3| self.cells.map_or(cell, |cells| cell.rem_euclid(cells));
        let around = (0..27).map(|index| {
            wrapped(home.saturating_add(I64Vec3::new(index % 3, index / 3 % 3, index / 9) - 1))
        });
        let mut placed = around.filter_map(|cell| self.placed.get(&cell)).flatten();
        if standing.iter().any(|(other, _)| is_in_the_way(*other))
            || placed.any(|(other, theirs)| overlaps(*other, *theirs))
        {
            return false;
        }
        self.placed.entry(wrapped(home)).or_default().push((position, radius));
        true
    }
}
