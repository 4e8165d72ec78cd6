//! The sparse voxels as a dense box, and that as a NumPy array.

use super::Placement;
use crate::base::diagnostic::{Error, suggest_or_list};
use crate::base::limits;
use crate::lang::Type;
use crate::model::Model;
use crate::record::replace_file;
use crate::runtime::LayerVoxels;
use crate::scent::ScentField;
use crate::show::layer_cells;
use crate::show::moment::Moment;
use crate::space::{Bounds, Solids, chunk};
use glam::{DVec3, IVec3};
use npyz::{AutoSerialize, WriterBuilder};
use std::path::Path;

/// In voxels.
pub struct Grid {
    pub low: IVec3,
    pub size: IVec3,
}

impl Grid {
    /// The whole world if that is within the limit, and otherwise the box around all that is in it.
    pub fn of(moment: &Moment<'_>) -> Result<Self, Error> {
        let fits = |size: DVec3| size.element_product() <= limits::EXPORTED_VOXELS as f64;
        if let Some(size) = moment.world().voxels().filter(|size| fits(size.as_dvec3())) {
            return Ok(Self { low: IVec3::ZERO, size });
        }
        let mut bounds =
            moment.layers().map(layer_cells::extent).fold(moment.solids.extent(), Bounds::union);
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
            let (what, table) = if moment.model.scene.layers.is_empty() {
                ("scent", "scents")
            } else {
                ("layers, any scent", "layers")
            };
            let message = format!(
                "the box around the {what} and the solids is {} voxels, which is over {} in all",
                bounds.size(),
                limits::EXPORTED_VOXELS
            );
            return Err(Error::input(
                message,
                format!("record the sparse table `{table}` instead"),
            ));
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
        self.write_array(moment, self.concentrations(field), path)
    }

    /// The same for a layer, whose type the array keeps.
    pub fn write_layer_npy(
        &self,
        moment: &Moment<'_>,
        index: usize,
        path: &Path,
    ) -> Result<(), Error> {
        let Some(layer) = moment.layers().nth(index) else {
            return Err(Error::input(
                format!("this run's layers are not known at tick {}", moment.tick),
                "export its last tick, or its table `layers`",
            ));
        };
        let values = self.values(layer, moment.solids).into_iter();
        match moment.model.vocabulary.layers[index].1 {
            Type::Boolean => self.write_array(moment, values.map(|it| it != 0.0), path),
            Type::Integer => self.write_array(moment, values.map(|it| it as i32), path),
            _ => self.write_array(moment, values.map(|it| it as f32), path),
        }
    }

    /// In the order of [`Self::voxels`]. A solid has zero.
    pub fn values(&self, layer: LayerVoxels<'_>, solids: &Solids) -> Vec<f64> {
        let size = self.size.as_usizevec3();
        let background = layer.background();
        let rest = |voxel| if background != 0.0 && solids.is_air(voxel) { background } else { 0.0 };
        let mut values: Vec<_> = self.voxels().map(rest).collect();
        for (voxel, value) in layer.others() {
            let at = (voxel - self.low).as_usizevec3();
            values[at.x + size.x * (at.y + size.y * at.z)] = value;
        }
        values
    }

    fn write_array<T: AutoSerialize>(
        &self,
        moment: &Moment<'_>,
        values: impl IntoIterator<Item = T>,
        path: &Path,
    ) -> Result<(), Error> {
        let shape = self.size.as_u64vec3().to_array();
        replace_file(path, |out| {
            let options =
                npyz::WriteOptions::<T>::new().default_dtype().order(npyz::Order::Fortran);
            let mut writer =
                options.shape(&shape[..moment.world().axes()]).writer(out).begin_nd()?;
            writer.extend(values)?;
            writer.finish()
        })
    }
}

/// The one that is named, or else the first.
pub fn layer_named(model: &Model, layer: Option<&str>) -> Result<usize, Error> {
    let names = || model.scene.layers.iter().map(|layer| &*layer.name.text);
    names().position(|name| layer.is_none_or(|layer| layer == name)).ok_or_else(|| {
        match layer.filter(|_| names().len() > 0) {
            Some(layer) => Error::input(
                format!("there is no layer `{layer}`"),
                suggest_or_list(layer, names()),
            ),
            None => Error::input("the scene has no layer", "for a scent, use --scent"),
        }
    })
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
