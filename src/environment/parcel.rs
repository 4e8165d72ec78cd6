//! What one voxel holds, as the information parcels of Zhang and Wyvill.

use super::{Handle, Nearby, View};
use glam::DVec3;

/// One sort of information in a voxel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parcel {
    /// What it is about.
    pub kind: ParcelKind,
    /// 1 for a solid or for bodies, and mol/m³ for a scent.
    pub intensity: f64,
    /// Who put it there, in rising order: the solid's place among the scene's solids, the bodies'
    /// ids, or the ids of the scent's carriers if the scene sets `track`.
    pub ids: Vec<u32>,
}

/// What a [`Parcel`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParcelKind {
    /// The voxel is solid.
    Solid,
    /// Bodies reach into the voxel.
    Body,
    /// The scent of this name is in the voxel.
    Scent(String),
}

impl View<'_> {
    /// A parcel for each thing in the voxel that holds `point`.
    pub fn parcels(self, point: DVec3) -> Vec<Parcel> {
        let point = self.world().wrap(point);
        let voxel = self.world().voxel_at(point);
        let solid = self.solids().material_at(voxel).map(|material| Parcel {
            kind: ParcelKind::Solid,
            intensity: 1.0,
            ids: vec![self.0.solid_of[usize::from(material)]],
        });

        let half = DVec3::splat(self.world().voxel / 2.0);
        let half = if self.world().planar { half.with_z(0.0) } else { half };
        let centre = voxel.as_dvec3() * self.world().voxel + half;
        let mut nearby = Nearby::default();
        for population in self.populations() {
            self.search(
                population.kind,
                centre,
                self.world().voxel as f32 + population.widest,
                Handle::NOBODY,
                &mut nearby,
            );
        }
        let reaches_in = |body: &Handle| {
            let gap = (self.world().offset(centre, self.position(*body)).abs() - half)
                .max(DVec3::ZERO)
                .length();
            self.world().voxel_at(self.position(*body)) == voxel || gap < self.radius(*body)
        };
        let found = nearby.found.split_off(0).into_iter().map(|(name, _)| Handle(name));
        let mut ids: Vec<_> = found.filter(reaches_in).map(|body| self.id(body)).collect();
        ids.sort_unstable();
        let bodies =
            (!ids.is_empty()).then_some(Parcel { kind: ParcelKind::Body, intensity: 1.0, ids });

        let scents =
            self.scents().iter().zip(&self.vocabulary().scents).map(|(scent, name)| Parcel {
                kind: ParcelKind::Scent(name.clone()),
                intensity: scent.concentration(self.solids(), point).into(),
                ids: scent.contributors(self.solids(), point),
            });
        solid
            .into_iter()
            .chain(bodies)
            .chain(scents.filter(|parcel| parcel.intensity > 0.0))
            .collect()
    }
}
