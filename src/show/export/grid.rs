//! The sparse voxels as a dense box, and that as a NumPy array.

use super::Placement;
use crate::base::diagnostic::{Error, suggest_or_list};
use crate::base::limits;
use crate::model::Model;
use crate::record::replace_file;
use crate::scent::ScentField;
use crate::show::moment::Moment;
use crate::space::{Bounds, chunk};
use glam::{DVec3, IVec3};
use npyz::WriterBuilder;
use std::path::Path;

/// In voxels.
pub struct Grid {
    pub low: IVec3,
    pub size: IVec3,
}

impl Grid {
    /// The whole world if that is within the limit, and otherwise the box around scent and solids.
    pub fn of(moment: &Moment<'_>) -> Result<Self, Error> {
        let fits = |size: DVec3| size.element_product() <= limits::EXPORTED_VOXELS as f64;
        if let Some(size) = moment.world().voxels().filter(|size| fits(size.as_dvec3())) {
            return Ok(Self { low: IVec3::ZERO, size });
        }
        let mut bounds = moment.solids.extent();
        for field in (0..moment.scents.len()).filter_map(|at| moment.scent(at)) {
            field.for_each_voxel(|voxel, _| {
                bounds =
                    bounds.union(Bounds { low: voxel.as_dvec3(), high: voxel.as_dvec3() + 1.0 });
            });
        }
        if bounds.is_empty() {
            return Ok(Self { low: IVec3::ZERO, size: IVec3::ONE });
        }
        if !fits(bounds.size()) {
            let message = format!(
                "the box around the scent and the solids is {} voxels, which is over {} in all",
                bounds.size(),
                limits::EXPORTED_VOXELS
            );
            return Err(Error::input(message, "record the sparse table `scents` instead"));
        }
        Ok(Self { low: bounds.low.as_ivec3(), size: bounds.size().as_ivec3() })
    }

    pub fn placement(&self, moment: &Moment<'_>) -> Placement {
        let voxel = moment.world().voxel;
        Placement { origin: (self.low.as_dvec3() * voxel).into(), voxel }
    }

    /// With x running fastest.
    pub fn voxels(&self) -> impl Iterator<Item = IVec3> {
        chunk::coordinates(self.low, self.low + self.size - 1)
    }

    /// In the order of [`Self::voxels`].
    pub fn concentrations(&self, field: &ScentField) -> Vec<f32> {
        let size = self.size.as_usizevec3();
        let mut values = vec![0.0; size.element_product()];
        field.for_each_voxel(|voxel, concentration| {
            let at = (voxel - self.low).as_usizevec3();
            values[at.x + size.x * (at.y + size.y * at.z)] = concentration;
        });
        values
    }

    /// The array is indexed `[x, y, z]`, or `[x, y]` in a plane, as a wind field is.
    pub fn write_npy(&self, moment: &Moment<'_>, scent: usize, path: &Path) -> Result<(), Error> {
        let field = moment.scent(scent).expect("the tick was chosen for this scent");
        let shape = self.size.as_u64vec3().to_array();
        replace_file(path, |out| {
            let options =
                npyz::WriteOptions::<f32>::new().default_dtype().order(npyz::Order::Fortran);
            let mut writer =
                options.shape(&shape[..moment.world().axes()]).writer(out).begin_nd()?;
            writer.extend(self.concentrations(field))?;
            writer.finish()
        })
    }
}

/// The one that is named, or else the first.
pub fn scent_named(model: &Model, scent: Option<&str>) -> Result<usize, Error> {
    let names = &model.vocabulary.scents;
    let found = names.iter().position(|name| scent.is_none_or(|scent| scent == name));
    found.ok_or_else(|| match scent.filter(|_| !names.is_empty()) {
        Some(scent) => Error::input(
            format!("there is no scent `{scent}`"),
            suggest_or_list(scent, names.iter().map(String::as_str)),
        ),
        None => Error::input("the scene has no scent", "for its actors, export a .csv"),
    })
}
