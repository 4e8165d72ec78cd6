//! `[wind]`.

use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use crate::base::diagnostic::{Sources, Span};
use crate::import::npy;
use crate::lang::syntax::Name;
use crate::scent::{Swing, Wind, WindField};
use std::f64::consts::PI;
use std::{path::PathBuf, sync::Arc};

/// The scene's wind field, which is read once.
#[derive(Clone, Default)]
pub struct WindFile {
    read: Option<(PathBuf, Arc<WindField>)>,
    is_closed: bool,
}

impl WindFile {
    /// The same field, and no other: this one never touches the disk.
    pub fn closed(&self) -> Self {
        Self { is_closed: true, ..self.clone() }
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.read.as_ref().map(|(path, _)| path.clone())
    }
}

impl Reader<'_> {
    pub fn wind(&mut self, top: &Table<'_>, sources: &Sources, file: &mut WindFile) -> Wind {
        let table = self.table(top.get("wind"), &["velocity", "field", "gusts", "meander"]);
        if table.item().is_some()
            && (table.get("field").is_none() || table.get("meander").is_some())
        {
            self.required(&table, "velocity");
        }
        let field = self.text(table.get("field")).and_then(|Name { text, span }| {
            self.wind_field(sources.beside(top.span().file, &text), span, file)
        });
        Wind {
            velocity: self.vector(table.get("velocity"), Rule::Vector).unwrap_or_default(),
            field,
            gusts: self.swing(table.get("gusts"), "strength", 1.0, "give a share from 0 to 1"),
            meander: self.swing(
                table.get("meander"),
                "angle",
                PI,
                "give at most half a turn, in radians or as in `\"30deg\"`",
            ),
        }
    }

    fn swing(
        &mut self,
        entry: Option<Entry<'_>>,
        key: &str,
        limit: f64,
        hint: &str,
    ) -> Option<Swing> {
        let table = self.table(Some(entry?), &[key, "interval"]);
        let size = self.required(&table, key);
        let interval = self.required(&table, "interval");
        let interval = self.number(interval, Rule::Positive);
        let most = self.number(size, Rule::NotNegative)?;
        if most as f32 > limit as f32 {
            return self.error(size?.span(), format!("{most} is too much for `{key}`"), hint);
        }
        Some(Swing { most, interval: interval? })
    }

    fn wind_field(
        &mut self,
        path: PathBuf,
        span: Span,
        file: &mut WindFile,
    ) -> Option<Arc<WindField>> {
        if self.world.size.is_none() {
            let message = "a wind field is stretched over the world, and this one has no bounds";
            return self.error(span, message, "give the world a `size`");
        }
        match &file.read {
            Some((known, field)) if *known == path => Some(field.clone()),
            _ if file.is_closed => {
                self.error(span, "a run cannot take on a new wind field", "name it from the start")
            }
            _ => match npy::wind_field(&path, self.world.axes()) {
                Ok(field) => Some(file.read.insert((path, Arc::new(field))).1.clone()),
                Err(npy::Refusal { cause, hint }) => {
                    self.error(span, format!("cannot read {}: {cause}", path.display()), hint)
                }
            },
        }
    }
}
