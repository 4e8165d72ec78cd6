//! Filaments spread over voxels, for pictures, tables and exports. No run depends on it.

use super::Filament;
use crate::base::math::Key;
use crate::base::ranks::{Audience, Ranks};
use crate::scent::ScentField;
use crate::space::{Owners, Solids, chunk, floor};
use crate::wind::Openings;
use glam::{DVec3, IVec3};
use std::convert::Infallible;
use std::f64::consts::SQRT_2;

/// All filaments together are worked out in about this many voxels, though each in at least so many.
const ALL_VOXELS: f64 = (1 << 23) as f64;
const OWN_VOXELS: f64 = 512.0;
/// A filament narrower than this many voxels is summed over each voxel. A wider one is as good as
/// even within one, and is read at its centre.
const NARROW: f64 = 0.7;

/// Each filament's moles go to the voxels that it reaches, so the whole is the ledger's.
pub(super) fn spread(
    own: &[Filament],
    solids: &Solids,
    ranks: &Ranks,
    owners: Option<Owners>,
) -> ScentField {
    let mut field = ScentField::shared(*solids.world(), Openings::default(), false, owners);
    let most_voxels = (ALL_VOXELS / ranks.sum(own.len() as u64) as f64).max(OWN_VOXELS);
    let Ok(()) = ranks.in_order(
        own.iter().copied(),
        |it| it.serial,
        Audience::Everyone,
        |lot| {
            lot.iter().for_each(|filament| deposit(filament, &mut field, solids, most_voxels));
            Ok::<_, Infallible>(())
        },
    );
    field
}

fn deposit(filament: &Filament, field: &mut ScentField, solids: &Solids, most_voxels: f64) {
    let mut weights = weights(filament, solids, most_voxels);
    if weights.is_empty() {
        weights.push((solids.world().voxel_at(filament.position), 1.0));
    }
    let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
    for (voxel, weight) in weights {
        // Past the limit on chunks, the rest is left out.
        _ = field.deposit(solids, voxel, filament.moles * weight / total, None);
    }
}

/// A filament that reaches more than so many voxels gets every second or third along each axis.
fn weights(filament: &Filament, solids: &Solids, most_voxels: f64) -> Vec<(IVec3, f64)> {
    let world = solids.world();
    let surroundings = filament.surroundings(solids);
    let centre = filament.position / world.voxel;
    let width = filament.variance.sqrt() / world.voxel;
    let mut half = DVec3::splat(filament.reach() / world.voxel).min(DVec3::splat(1e8));
    if world.planar {
        half.z = 0.0;
    }
    let mut low = floor(centre - half);
    let mut high = floor(centre + half);
    if let Some(voxels) = world.voxels() {
        let first = IVec3::select(world.wrapping(), floor(centre) - voxels / 2, IVec3::ZERO);
        low = low.max(first);
        high = high.min(first + voxels - 1);
    }
    let voxels = (high - low + 1).as_dvec3().element_product();
    let stride = libm::pow(voxels / most_voxels, 1.0 / world.axes() as f64).ceil() as i32;
    let strides = IVec3::splat(stride.max(1)).min(high - low + 1);
    let key = Key::from_bits(filament.serial);
    low += IVec3::from_array(
        [0, 1, 2].map(|axis| key.with(axis as u64).below(strides[axis] as usize) as i32),
    );

    let weight = |voxel: IVec3| {
        let mut offset = voxel.as_dvec3() + 0.5 - centre;
        if world.planar {
            offset.z = 0.0;
        }
        let way = offset * world.voxel;
        match surroundings {
            Some(_) if !solids.is_air(voxel) => 0.0,
            Some(_) if width < NARROW && !solids.is_in_sight(filament.position, way) => 0.0,
            _ if width < NARROW => {
                (0..world.axes()).map(|it| share_of_voxel(offset[it], width)).product()
            }
            _ if way.length() > filament.reach() => 0.0,
            Some(around) => around.share(solids, filament.position, filament.variance, way),
            None => libm::exp(-0.5 * offset.length_squared() / (width * width)),
        }
    };
    let steps = chunk::coordinates(IVec3::ZERO, (high - low) / strides);
    let weighed = steps.map(|step| low + step * strides).map(|voxel| (voxel, weight(voxel)));
    weighed.filter(|(_, weight)| *weight > 0.0).collect()
}

/// The part of a Gaussian that lies within half a voxel of an offset. Both are in voxels.
fn share_of_voxel(offset: f64, width: f64) -> f64 {
    let beyond = |distance: f64| libm::erfc(distance / (SQRT_2 * width));
    0.5 * (beyond(offset.abs() - 0.5) - beyond(offset.abs() + 0.5))
}
