//! The columns that motion writes, cut into the rows of each batch.

use super::requests::Motions;
use crate::environment::bodies::column::Column;
use crate::environment::bodies::population::{MASS, PACE, Population};
use crate::environment::requests::Requests;
use crate::scene::Gait;

pub struct MotionSlices<'a, const AXES: usize> {
    pub requests: &'a Requests,
    /// There is none if nobody asked, or if the kind's physique has answered them already.
    pub motions: Option<&'a Motions>,
    /// Of the whole population.
    pub dying: &'a [u32],
    pub gait: Gait,
    /// The population's columns from `MASS` on.
    pub traits: &'a [Column],
    pub position: [&'a mut [f64]; AXES],
    pub velocity: [&'a mut [u32]; AXES],
    pub heading: [&'a mut [u32]; AXES],
    pub pace: &'a mut [u32],
}

/// The batches come in order, and cover the living.
pub fn split<'a, const AXES: usize>(
    population: &'a mut Population,
    batches: &[&'a Requests],
) -> Vec<MotionSlices<'a, AXES>> {
    fn front<'a, T>(column: &mut &'a mut [T], count: usize) -> &'a mut [T] {
        column.split_off_mut(..count).expect("a batch lies within its population")
    }
    let len = population.ids.len();
    let is_plain = population.info.physique.is_none();
    let (moving, traits) = population.columns.split_at_mut(MASS);
    let (vectors, pace) = moving.split_at_mut(PACE);
    let (velocity, heading) = vectors.split_at_mut(3);
    let spread = |columns| axes_of::<_, AXES>(columns).map(|it: &mut Column| it.spread(len));
    let mut velocity = spread(velocity);
    let mut heading = spread(heading);
    let mut pace = pace[0].spread(len);
    let mut position = axes_of::<_, AXES>(&mut population.positions.0).map(Vec::as_mut_slice);
    let dying = &population.dying[..];
    let traits = &*traits;
    let gait = population.info.gait;
    let rows_of = |requests: &&'a Requests| {
        let count = requests.rows.len();
        MotionSlices {
            requests,
            motions: Some(&requests.motions).filter(|it| is_plain && !it.is_empty()),
            dying,
            gait,
            traits,
            position: position.each_mut().map(|column| front(column, count)),
            velocity: velocity.each_mut().map(|column| front(column, count)),
            heading: heading.each_mut().map(|column| front(column, count)),
            pace: front(&mut pace, count),
        }
    };
    batches.iter().map(rows_of).collect()
}

fn axes_of<T, const AXES: usize>(columns: &mut [T]) -> [&mut T; AXES] {
    columns.first_chunk_mut::<AXES>().expect("a vector has three columns").each_mut()
}
