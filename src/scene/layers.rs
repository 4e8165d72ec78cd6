//! `[layers]`, and first values that differ from voxel to voxel.

use super::document::Data;
use super::rasters::RasterFiles;
use super::reader::{Entry, Reader, Table};
use super::wind_field::Beside;
use super::{Formula, Scent};
use crate::import::raster::{self, Raster};
use crate::lang::syntax::Name;
use crate::lang::{Form, Setting, Type, check_formula};
use std::sync::Arc;

pub struct Layer {
    pub name: Name,
    /// Without one it starts at zero, or false.
    pub initial: Option<Initial>,
    pub next: Option<Formula>,
    pub colour: [u8; 3],
}

pub enum Initial {
    Formula(Formula),
    /// With the file's name. It has a value for each voxel.
    Raster(Name, Arc<Raster>),
}

impl Reader<'_> {
    /// A rule reads each of these by its bare name, so no two may share one.
    pub fn learn_layers(&mut self, top: &Table<'_>) {
        for (name, _) in self.named(top.get("layers")) {
            self.identifier(name);
            let has =
                |section| top.get(section).is_some_and(|it| it.item.get(&name.text).is_some());
            let others = [("scents", "scent"), ("fields", "field"), ("params", "param")];
            if let Some((_, what)) = others.into_iter().find(|(section, _)| has(section)) {
                let message = format!("`{}` is a {what} already", name.text);
                self.error::<()>(name.span, message, "give the layer another name");
            }
            self.vocabulary.layers.push((name.text.clone(), Type::Unknown));
        }
    }

    pub fn layers(
        &mut self,
        top: &Table<'_>,
        beside: Beside<'_>,
        files: &mut RasterFiles,
    ) -> Vec<Layer> {
        let entries = self.named(top.get("layers")).into_iter().enumerate();
        let layer = |(index, (name, entry)): (usize, (&Name, Entry<'_>))| {
            let table = self.table(Some(entry), &["initial", "next", "colour"]);
            Layer {
                name: name.clone(),
                initial: table.get("initial").and_then(|it| self.initial(it, beside, files)),
                next: table.get("next").and_then(|entry| self.formula(entry)),
                colour: self.colour_or_next(&table, index + 2),
            }
        };
        entries.map(layer).collect()
    }

    /// Whether a scent's `initial` is one number for all the air. If it is wrong, it is left to be
    /// reported as a rule.
    pub fn is_even(&mut self, initial: Entry<'_>) -> bool {
        let errors = self.errors.len();
        let formula = self.expression(initial.item);
        self.errors.truncate(errors);
        let check = |it| {
            check_formula(&it, Type::Number, Setting::Scene, 0, self.prelude, &self.vocabulary).ok()
        };
        formula.and_then(check).is_some_and(|expr| {
            !expr.has(&mut |it| matches!(it.form, Form::Draw(_) | Form::Query(_)))
        })
    }

    pub fn first_concentrations(
        &mut self,
        top: &Table<'_>,
        scents: &mut [Scent],
        beside: Beside<'_>,
        files: &mut RasterFiles,
    ) {
        let Some(all) = top.get("scents") else { return };
        for (scent, (name, item)) in scents.iter_mut().zip(all.item.entries()) {
            let initial =
                item.get("initial").map(|it| all.child(&name.text, item).child("initial", it));
            scent.uneven = initial
                .filter(|it| !self.is_even(*it))
                .and_then(|it| self.initial(it, beside, files));
        }
    }

    fn initial(
        &mut self,
        entry: Entry<'_>,
        beside: Beside<'_>,
        files: &mut RasterFiles,
    ) -> Option<Initial> {
        if !matches!(entry.item.data, Data::Table(_)) {
            return self.formula(entry).map(Initial::Formula);
        }
        let table = self.table(Some(entry), &["file"]);
        let file = self.required(&table, "file");
        let name = self.text(file)?;
        let Some(voxels) = self.world.voxels() else {
            let message = "a raster covers the world, and this one has no bounds";
            return self.error(name.span, message, "give the world a `size`");
        };
        let raster = self.raster(&name, beside, &mut files.layers, (), |name, bytes, ()| {
            raster::read(name, bytes)
        })?;
        if raster.size != voxels.to_array().map(|count| count as usize) {
            let axes = if self.world.planar && raster.size[2] == 1 { 2 } else { 3 };
            let spell = |size: [usize; 3]| size.map(|it| it.to_string())[..axes].join(" × ");
            let message = format!(
                "{} has {} values, and the world has {} voxels",
                name.text,
                spell(raster.size),
                spell(voxels.to_array().map(|count| count as usize))
            );
            let hint =
                "give one value for each voxel: change `world.size`, `world.voxel` or the file";
            return self.error(name.span, message, hint);
        }
        Some(Initial::Raster(name, raster))
    }
}
