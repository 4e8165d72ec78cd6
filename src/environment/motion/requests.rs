//! How the actors of a batch ask to move.

use glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Intent {
    #[default]
    CarryOn,
    Move(Vec3),
    Steer(Vec3),
}

/// All that one actor asks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub intent: Intent,
    pub force: Vec3,
}

impl Motion {
    pub fn asks_to_move(self) -> bool {
        self.force != Vec3::ZERO
            || ![Intent::CarryOn, Intent::Move(Vec3::ZERO)].contains(&self.intent)
    }

    /// What of it a body that walks can do.
    pub fn levelled(self) -> Self {
        let intent = match self.intent {
            Intent::CarryOn => Intent::CarryOn,
            Intent::Move(velocity) => Intent::Move(velocity.with_z(0.0)),
            Intent::Steer(direction) => Intent::Steer(direction.with_z(0.0)),
        };
        Self { intent, force: self.force.with_z(0.0) }
    }
}

/// The motions of a batch. Each column is empty, or has a value for each row.
#[derive(Debug, Default)]
pub struct Motions {
    /// [`Self::MOVE`], [`Self::STEER`], or zero to carry on.
    pub(in crate::environment) modes: Vec<u32>,
    /// These two hold the bits of each `f32`.
    pub(in crate::environment) intents: [Vec<u32>; 3],
    pub(in crate::environment) forces: [Vec<u32>; 3],
}

impl Motions {
    pub const MOVE: u32 = 1;
    pub const STEER: u32 = 2;

    pub fn is_empty(&self) -> bool {
        self.modes.is_empty() && self.forces[0].is_empty()
    }

    pub(in crate::environment) fn clear(&mut self) {
        self.modes.clear();
        self.intents.iter_mut().chain(&mut self.forces).for_each(Vec::clear);
    }

    #[inline]
    pub fn get(&self, index: usize) -> Motion {
        let vector = |columns: &[Vec<u32>; 3]| {
            let part = |axis: usize| f32::from_bits(columns[axis].get(index).copied().unwrap_or(0));
            Vec3::new(part(0), part(1), part(2))
        };
        let intent = match self.modes.get(index) {
            Some(&Self::MOVE) => Intent::Move(vector(&self.intents)),
            Some(&Self::STEER) => Intent::Steer(vector(&self.intents)),
            _ => Intent::CarryOn,
        };
        Motion { intent, force: vector(&self.forces) }
    }

    /// The column of modes, then those of the vector that goes with each, for a batch of `rows`.
    pub fn intents_mut(&mut self, rows: usize) -> (&mut [u32], [&mut [u32]; 3]) {
        (spread(&mut self.modes, rows), self.intents.each_mut().map(|it| spread(it, rows)))
    }

    pub fn forces_mut(&mut self, rows: usize) -> [&mut [u32]; 3] {
        self.forces.each_mut().map(|column| spread(column, rows))
    }
}

fn spread(column: &mut Vec<u32>, rows: usize) -> &mut [u32] {
    column.resize(rows, 0);
    column
}
