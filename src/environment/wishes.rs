//! How the actors of a batch ask to move.

use glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Wish {
    #[default]
    CarryOn,
    Move(Vec3),
    Steer(Vec3),
}

/// All that one actor asks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub wish: Wish,
    pub force: Vec3,
}

impl Motion {
    /// What of it a body that walks can do.
    pub fn levelled(self) -> Self {
        let wish = match self.wish {
            Wish::CarryOn => Wish::CarryOn,
            Wish::Move(velocity) => Wish::Move(velocity.with_z(0.0)),
            Wish::Steer(direction) => Wish::Steer(direction.with_z(0.0)),
        };
        Self { wish, force: self.force.with_z(0.0) }
    }
}

/// The motions of a batch. Each column is empty, or has a value for each row.
#[derive(Debug, Default)]
pub struct Motions {
    /// [`Self::MOVE`], [`Self::STEER`], or zero to carry on.
    pub(super) manners: Vec<u32>,
    /// These two hold the bits of each `f32`.
    pub(super) wishes: [Vec<u32>; 3],
    pub(super) forces: [Vec<u32>; 3],
}

impl Motions {
    pub const MOVE: u32 = 1;
    pub const STEER: u32 = 2;

    pub fn is_empty(&self) -> bool {
        self.manners.is_empty() && self.forces[0].is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.manners.clear();
        self.wishes.iter_mut().chain(&mut self.forces).for_each(Vec::clear);
    }

    #[inline]
    pub fn get(&self, index: usize) -> Motion {
        let vector = |columns: &[Vec<u32>; 3]| {
            let part = |axis: usize| f32::from_bits(columns[axis].get(index).copied().unwrap_or(0));
            Vec3::new(part(0), part(1), part(2))
        };
        let wish = match self.manners.get(index) {
            Some(&Self::MOVE) => Wish::Move(vector(&self.wishes)),
            Some(&Self::STEER) => Wish::Steer(vector(&self.wishes)),
            _ => Wish::CarryOn,
        };
        Motion { wish, force: vector(&self.forces) }
    }

    /// The column of manners, then those of the vector that goes with each, for a batch of `rows`.
    pub fn wishes_mut(&mut self, rows: usize) -> (&mut [u32], [&mut [u32]; 3]) {
        (spread(&mut self.manners, rows), self.wishes.each_mut().map(|it| spread(it, rows)))
    }

    pub fn forces_mut(&mut self, rows: usize) -> [&mut [u32]; 3] {
        self.forces.each_mut().map(|column| spread(column, rows))
    }
}

fn spread(column: &mut Vec<u32>, rows: usize) -> &mut [u32] {
    column.resize(rows, 0);
    column
}
