//! The bodies of one kind, a column for each quantity.
//!
//! Every column has the same rows, which come in runs. Only a rank among several has ghosts.
//!
//! ```text
//!  0                          living                  own_rows()                                   ids.len()
//!  | the living, cell by cell | died in the last tick | ghosts               | added since the sort |
//!  | the grid covers these    | can still be read     | in a grid of theirs  | in no grid yet       |
//! ```
//!
//! A death only lists a row in `dying`, and a birth only adds one. The sort then makes the runs anew.
//! `columns` has a lane of 32 bits in each: the body's, from `VELOCITY`, then the vars', from `VARS`.

use super::column::{Column, Patches};
use super::ghosts::Ghosts;
use crate::lang::{Datum, Field, NOBODY, Precision, Type, Value};
use crate::scene::{Gait, Physique};
use crate::space::neighbours::{Grid, Points};
use glam::{DVec3, Vec3};
use std::ops::Range;

pub(in crate::environment) const VELOCITY: usize = 0;
pub(in crate::environment) const HEADING: usize = 3;
/// The speed that the body last asked for. `steer` keeps to it, whatever the body has run into.
pub(in crate::environment) const PACE: usize = 6;
pub(in crate::environment) const MASS: usize = 7;
pub(in crate::environment) const RADIUS: usize = 8;
pub(in crate::environment) const MAX_SPEED: usize = 9;
pub(in crate::environment) const MAX_TURN: usize = 10;
/// From here to the tail's phase, a column is zero unless the kind has a physique. This is a vector, in rad/s.
pub(in crate::environment) const SPIN: usize = 11;
pub(in crate::environment) const BANK: usize = 14;
pub(in crate::environment) const TAIL_BEAT: usize = 15;
pub(in crate::environment) const TAIL_PHASE: usize = 16;
/// The ticks for which it has asked to move and could not, as an integer.
pub(in crate::environment) const HINDERED: usize = 17;
pub(in crate::environment) const VARS: usize = 18;

/// The name under which each run of a body's columns is saved.
pub(in crate::environment) const BODY_COLUMNS: [(&str, Range<usize>); 12] = [
    ("velocity", VELOCITY..HEADING),
    ("heading", HEADING..PACE),
    ("pace", PACE..PACE + 1),
    ("mass", MASS..MASS + 1),
    ("radius", RADIUS..RADIUS + 1),
    ("max_speed", MAX_SPEED..MAX_SPEED + 1),
    ("max_turn", MAX_TURN..MAX_TURN + 1),
    ("spin", SPIN..BANK),
    ("bank", BANK..BANK + 1),
    ("tail_beat", TAIL_BEAT..TAIL_BEAT + 1),
    ("tail_phase", TAIL_PHASE..TAIL_PHASE + 1),
    ("hindered", HINDERED..VARS),
];

/// An actor as a value of the language: its kind and its row. Rows change from tick to tick, and
/// every stored handle is rewritten when they do.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Handle(pub u32);

impl Handle {
    pub const NOBODY: Self = Self(NOBODY);
    const ROW_BITS: u32 = crate::base::limits::ACTORS.ilog2();

    #[inline(always)]
    pub fn new(kind: usize, row: usize) -> Self {
        Self((kind as u32) << Self::ROW_BITS | row as u32)
    }

    #[inline(always)]
    pub fn kind(self) -> usize {
        (self.0 >> Self::ROW_BITS) as usize
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0 & ((1 << Self::ROW_BITS) - 1)) as usize
    }
}

/// What the environment needs to know of a kind.
#[derive(Clone, Debug, Default)]
pub struct KindInfo {
    /// Each var's type, and its index in the vocabulary if others can read it.
    pub vars: Vec<(Type, Option<u32>)>,
    pub var_names: Vec<String>,
    /// The radii at which it is known to be sensed.
    pub sensed_within: Vec<f64>,
    /// The signals that it reads.
    pub hears: Vec<u32>,
    pub gait: Gait,
    /// Whether it keeps to the centres of voxels, one actor in each.
    pub is_on_lattice: bool,
    /// Whether it follows recorded tracks, through solids and bodies alike.
    pub is_replayed: bool,
    pub physique: Option<Physique>,
}

/// A body that is about to enter the world.
#[derive(Clone, Debug)]
pub struct Body {
    pub id: u32,
    pub position: DVec3,
    pub heading: Vec3,
    pub speed: f32,
    pub mass: f32,
    pub radius: f32,
    pub max_speed: f32,
    pub max_turn: f32,
    pub vars: Vec<u32>,
}

impl Body {
    /// Its first values for the columns before `SPIN`.
    fn lanes(&self) -> [u32; SPIN] {
        let pace = self.speed.min(self.max_speed);
        let mut numbers = [0.0; SPIN];
        (self.heading * pace).write_to_slice(&mut numbers[VELOCITY..]);
        self.heading.write_to_slice(&mut numbers[HEADING..]);
        numbers[PACE..].copy_from_slice(&[
            pace,
            self.mass,
            self.radius,
            self.max_speed,
            self.max_turn,
        ]);
        numbers.map(|number| (number + 0.0).to_bits())
    }
}

pub struct Population {
    pub kind: usize,
    pub info: KindInfo,
    pub ids: Vec<u32>,
    pub positions: Points,
    pub(in crate::environment) columns: Vec<Column>,
    pub(in crate::environment) grid: Grid,
    pub(in crate::environment) living: usize,
    pub(in crate::environment) remains: usize,
    pub(in crate::environment) keeps_remains: bool,
    /// Rows that leave the living at the next sort, in order.
    pub(in crate::environment) dying: Vec<u32>,
    /// Rows that have gone to another rank, which the next sort drops, in order.
    pub(in crate::environment) leaving: Vec<u32>,
    pub(in crate::environment) ghosts: Ghosts,
    /// The living on all ranks, if there are several.
    pub(in crate::environment) everywhere: Option<usize>,
    pub(in crate::environment) has_moved: bool,
    /// No less than any body's radius.
    pub widest: f32,
    pub(in crate::environment) axes: usize,
    /// The first lane of each var, then the number of lanes.
    pub(in crate::environment) var_lanes: Vec<usize>,
}

impl Population {
    pub(in crate::environment) fn new(kind: usize, info: KindInfo, axes: usize) -> Self {
        let mut var_lanes = vec![0];
        info.vars.iter().for_each(|(ty, _)| {
            var_lanes.push(var_lanes[var_lanes.len() - 1] + ty.lanes(Precision::Double))
        });
        Self {
            kind,
            ids: Vec::new(),
            positions: Points::default(),
            columns: vec![Column::default(); VARS + var_lanes[info.vars.len()]],
            info,
            grid: Grid::default(),
            living: 0,
            remains: 0,
            keeps_remains: true,
            dying: Vec::new(),
            leaving: Vec::new(),
            ghosts: Ghosts::default(),
            everywhere: None,
            has_moved: false,
            widest: 0.0,
            axes,
            var_lanes,
        }
    }

    /// What holds after every sort.
    pub(super) fn debug_assert_sorted(&self) {
        let rows = self.ids.len();
        debug_assert_eq!(rows, self.living + self.remains);
        debug_assert_eq!(self.grid.rows(), self.living);
        debug_assert!(self.dying.is_empty() && !self.has_moved);
        debug_assert!(self.columns.iter().all(|column| column.fits(rows)));
        debug_assert!(self.positions.0[..self.axes].iter().all(|axis| axis.len() == rows));
    }

    /// On this rank.
    pub fn living(&self) -> usize {
        self.living
    }

    /// The living on all ranks.
    pub fn census(&self) -> usize {
        self.everywhere.unwrap_or(self.living)
    }

    /// The living and the remains.
    #[inline]
    pub fn own_rows(&self) -> usize {
        self.living + self.remains
    }

    /// Those added since the sort.
    pub fn new_rows(&self) -> Range<usize> {
        self.own_rows() + self.ghosts.count()..self.ids.len()
    }

    /// This rank's that will outlast the next sort, alive or not.
    pub(in crate::environment) fn lasting_rows(&self) -> [Range<usize>; 2] {
        [0..if self.keeps_remains { self.own_rows() } else { self.living }, self.new_rows()]
    }

    #[inline]
    pub fn is_alive(&self, row: usize) -> bool {
        row < self.living || self.ghosts.alive.contains(&row)
    }

    /// Of every row.
    pub fn handles_by_id(&self) -> impl Iterator<Item = (u32, Handle)> {
        self.ids.iter().enumerate().map(|(row, id)| (*id, Handle::new(self.kind, row)))
    }

    /// Those at which it is known to be sought.
    pub(super) fn radii_searched(&self) -> Vec<f64> {
        let contact = (self.widest > 0.0).then(|| 3.0 * f64::from(self.widest));
        self.info.sensed_within.iter().copied().chain(contact).collect()
    }

    /// Rewrites the handles in its vars.
    pub(in crate::environment) fn rename(&mut self, mut rename: impl FnMut(Handle) -> Handle) {
        for (_, lane) in
            self.info.vars.iter().zip(&self.var_lanes).filter(|it| it.0.0 == Type::Actor)
        {
            self.columns[VARS + lane].update(|actor| rename(Handle(actor)).0);
        }
    }

    /// With those that join the living at the next sort.
    pub fn living_or_new(&self) -> usize {
        self.living + self.new_rows().len()
    }

    pub fn cell_size(&self) -> f64 {
        if self.living == 0 { self.ghosts.grid.cell_size() } else { self.grid.cell_size() }
    }

    pub fn is_dying(&self, row: usize) -> bool {
        self.dying.binary_search(&(row as u32)).is_ok()
    }

    /// Those that leave the living at the next sort.
    pub fn dying_ids(&self) -> impl Iterator<Item = u32> {
        self.dying.iter().map(|row| self.ids[*row as usize])
    }

    #[inline]
    pub(in crate::environment) fn vector(&self, first: usize, row: usize) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| self.columns[first + axis].number(row)))
    }

    pub fn velocity(&self, row: usize) -> Vec3 {
        self.vector(VELOCITY, row)
    }

    pub fn heading(&self, row: usize) -> Vec3 {
        self.vector(HEADING, row)
    }

    pub fn pace(&self, row: usize) -> f32 {
        self.columns[PACE].number(row)
    }

    pub fn radius(&self, row: usize) -> f32 {
        self.columns[RADIUS].number(row)
    }

    pub fn mass(&self, row: usize) -> f32 {
        self.columns[MASS].number(row)
    }

    /// Its bank, its tail's beat and its tail's phase.
    pub fn pose(&self, row: usize) -> [f32; 3] {
        self.vector(BANK, row).to_array()
    }

    /// The place of a var's first lane among [`Self::var_columns`].
    pub fn var_lane(&self, var: usize) -> usize {
        self.var_lanes[var]
    }

    pub fn var_columns(&self) -> &[Column] {
        &self.columns[VARS..]
    }

    /// One of [`Self::var_columns`], to write to by row.
    pub fn var_lane_mut(&mut self, lane: usize) -> &mut [u32] {
        self.columns[VARS + lane].spread(self.ids.len())
    }

    /// The values in the vars of so many actors. A vector is three.
    pub fn values_of(&self, count: usize) -> u64 {
        let each: usize = self.info.vars.iter().map(|(ty, _)| ty.values()).sum();
        count as u64 * each as u64
    }

    /// One element of a var. Any but an array has only element 0.
    pub fn element(&self, var: usize, index: usize, row: usize) -> Value {
        let ty = self.info.vars[var].0.elements().0;
        let first = self.var_lanes[var] + index * ty.lanes(Precision::Double);
        Value::from_lanes(ty, Precision::Double, |lane| self.var_columns()[first + lane].get(row))
    }

    pub fn var(&self, var: usize, row: usize) -> Value {
        self.element(var, 0, row)
    }

    pub fn datum(&self, var: usize, row: usize) -> Datum {
        Datum::collect(self.info.vars[var].0, |index| self.element(var, index, row))
    }

    pub fn var_of_field(&self, field: u32) -> Option<usize> {
        self.info.vars.iter().position(|(_, known)| *known == Some(field))
    }

    /// The columns of a field from its first on, and its type here, if this kind stores it.
    pub fn stored(&self, field: Field) -> Option<(&[Column], Type)> {
        let (first, ty) = match field {
            Field::Velocity => (VELOCITY, Type::Vector),
            Field::Heading => (HEADING, Type::Vector),
            Field::Mass => (MASS, Type::Number),
            Field::Radius => (RADIUS, Type::Number),
            Field::Bank => (BANK, Type::Number),
            Field::TailBeat => (TAIL_BEAT, Type::Number),
            Field::TailPhase => (TAIL_PHASE, Type::Number),
            Field::Var(field) => self
                .var_of_field(field)
                .map(|var| (VARS + self.var_lanes[var], self.info.vars[var].0))?,
            _ => return None,
        };
        Some((&self.columns[first..], ty))
    }

    /// Adds bodies, which join the living at the next sort.
    pub fn add<'a>(&mut self, bodies: impl Iterator<Item = &'a Body> + Clone) {
        let first = self.ids.len();
        let mut own = Vec::new();
        for body in bodies.clone() {
            own.push(body.lanes());
            self.ids.push(body.id);
            self.positions.push(body.position, self.axes);
            self.widest = self.widest.max(body.radius);
        }
        for (place, column) in self.columns.iter_mut().enumerate() {
            match place {
                ..SPIN => column.extend(own.iter().map(|lanes| lanes[place]), first),
                SPIN..VARS => column.extend(own.iter().map(|_| 0), first),
                _ => column.extend(bodies.clone().map(|body| body.vars[place - VARS]), first),
            }
        }
    }

    /// The body of a row, without its vars.
    pub fn body(&self, row: usize) -> Body {
        let own = |column: usize| self.columns[column].number(row);
        Body {
            id: self.ids[row],
            position: self.positions.get(row),
            heading: self.heading(row),
            speed: own(PACE),
            mass: own(MASS),
            radius: own(RADIUS),
            max_speed: own(MAX_SPEED),
            max_turn: own(MAX_TURN),
            vars: Vec::new(),
        }
    }

    pub fn place(&mut self, row: usize, position: DVec3) {
        self.positions.set(row, position);
        self.has_moved = true;
    }

    /// Turns a body at once, whatever its limits. It keeps its speed.
    pub fn face(&mut self, row: usize, heading: Vec3) {
        for axis in 0..self.axes {
            let lane = (heading[axis] + 0.0).to_bits();
            self.columns[HEADING + axis].write(row, &[lane], self.ids.len());
        }
        self.set_velocity(row, heading * self.velocity(row).length());
    }

    pub fn set_velocity(&mut self, row: usize, velocity: Vec3) {
        for axis in 0..self.axes {
            self.columns[VELOCITY + axis].write(
                row,
                &[(velocity[axis] + 0.0).to_bits()],
                self.ids.len(),
            );
        }
    }

    /// Sets vars, each patch naming a lane of [`Self::var_columns`].
    pub fn publish(&mut self, vars: &Patches<usize>) {
        for (lane, first_row, values) in vars.iter() {
            self.columns[VARS + lane].write(first_row, values, self.ids.len());
        }
    }

    pub fn set_limits(&mut self, row: usize, max_speed: f32, max_turn: f32) {
        self.columns[MAX_SPEED].write(row, &[max_speed.to_bits()], self.ids.len());
        self.columns[MAX_TURN].write(row, &[max_turn.to_bits()], self.ids.len());
        if self.pace(row) > max_speed {
            self.columns[PACE].write(row, &[max_speed.to_bits()], self.ids.len());
            self.set_velocity(row, self.velocity(row).clamp_length_max(max_speed));
        }
    }

    pub(in crate::environment) fn forget_remains(&mut self) {
        self.keeps_remains = false;
    }
}
