//! `wind.field`: its files, and how they follow each other in time.

use super::document::Data;
use super::quantity::Rule;
use super::reader::{Entry, Reader};
use crate::base::diagnostic::{FileId, Sources, Span};
use crate::import::wind::{self, Reading, Refusal};
use crate::lang::syntax::Name;
use crate::wind::{Series, WindField};
use std::{path::PathBuf, sync::Arc};

/// The scene's wind field, which is read once.
#[derive(Clone, Default)]
pub struct WindFiles {
    read: Option<Read>,
    is_closed: bool,
}

#[derive(Clone)]
struct Read {
    /// As the scene writes them.
    names: Vec<String>,
    reading: Reading,
    paths: Vec<PathBuf>,
    frames: Arc<[WindField]>,
}

/// Where a scene's files are found.
#[derive(Clone, Copy)]
pub struct Beside<'a>(pub &'a Sources, pub FileId);

impl WindFiles {
    /// The same field, and no other: this one never touches the disk.
    pub fn closed(&self) -> Self {
        Self { is_closed: true, ..self.clone() }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.read.as_ref().map_or_else(Vec::new, |read| read.paths.clone())
    }
}

impl Reader<'_> {
    /// One file, or a table.
    pub fn wind_field(
        &mut self,
        entry: Entry<'_>,
        beside: Beside<'_>,
        files: &mut WindFiles,
    ) -> Option<Series> {
        if self.world.size.is_none() {
            let message = "a wind field covers the world, and this one has no bounds";
            return self.error(entry.span(), message, "give the world a `size`");
        }
        let is_table = matches!(entry.item.data, Data::Table(_));
        let keys = ["files", "interval", "repeat", "array", "scale", "offset"];
        let table = self.table(is_table.then_some(entry), &keys);
        let listed = if is_table { self.required(&table, "files")? } else { entry };
        let names = self.one_or_more(Some(listed)).into_iter().map(|it| self.text(Some(it)));
        let names: Vec<_> = names.collect::<Option<_>>()?;
        let interval = self.number(table.get("interval"), Rule::Positive);
        let repeats = self.flag(table.get("repeat")).unwrap_or(false);
        let reading = Reading {
            is_series: table.get("interval").is_some(),
            array: self.text(table.get("array")).map(|name| name.text),
            scale: self.number(table.get("scale"), Rule::Positive).unwrap_or(1.0),
            offset: self.vector(table.get("offset"), Rule::Vector).unwrap_or_default(),
        };
        let is_known = |read: &Read| {
            read.reading == reading && read.names.iter().eq(names.iter().map(|it| &it.text))
        };
        if !files.read.as_ref().is_some_and(is_known) {
            if files.is_closed {
                let message = "a run cannot take on a new wind field";
                return self.error(entry.span(), message, "name it from the start");
            }
            files.read = Some(self.read_field(names, listed.span(), reading, beside)?);
        }
        Some(Series { frames: files.read.as_ref()?.frames.clone(), interval, repeats })
    }

    fn read_field(
        &mut self,
        names: Vec<Name>,
        span: Span,
        reading: Reading,
        beside: Beside<'_>,
    ) -> Option<Read> {
        let mut paths = Vec::new();
        for name in &names {
            let Some(found) = matches(&name.text, beside) else {
                let hint = "a `*` stands for a number, as in \"flow_*.vtu\"; check the folder";
                return self.error(name.span, format!("no file is named like {}", name.text), hint);
            };
            paths.extend(found);
        }
        if paths.is_empty() {
            return self.error(span, "this list has no file", "name one");
        }
        if paths.len() > 1 && !reading.is_series {
            let hint =
                "say how many seconds lie between them: `field = { files = …, interval = 1 }`";
            return self.error(span, format!("these are {} files", paths.len()), hint);
        }
        let frames = match wind::read(&paths, &reading, &self.world) {
            Ok(frames) => frames.into(),
            Err((path, Refusal { cause, hint })) => {
                return self.error(span, format!("cannot read {}: {cause}", path.display()), hint);
            }
        };
        Some(Read {
            names: names.into_iter().map(|name| name.text).collect(),
            reading,
            paths,
            frames,
        })
    }
}

/// The files that a name stands for. A `*` in it is any number, and they come in the order of those.
fn matches(name: &str, Beside(sources, scene): Beside<'_>) -> Option<Vec<PathBuf>> {
    let name = name.replace('\\', "/");
    let plain = sources.beside(scene, &name);
    let Some((before, after)) = name.split_once('*').filter(|_| !plain.exists()) else {
        return Some(vec![plain]);
    };
    let (folder, prefix) = before.split_at(before.rfind('/').map_or(0, |slash| slash + 1));
    let suffix = after.split('/').next()?;
    let numbered = |entry: std::fs::DirEntry| {
        let own = entry.file_name().into_string().ok()?;
        let digits = own.strip_prefix(prefix)?.strip_suffix(suffix)?;
        let number = digits.parse::<f64>().ok().filter(|number| number.is_finite())?;
        Some((number, sources.beside(scene, &format!("{before}{digits}{after}"))))
    };
    let entries = std::fs::read_dir(sources.beside(scene, &format!("{folder}."))).ok()?;
    let mut found: Vec<_> = entries.flatten().filter_map(numbered).collect();
    found.sort_by(|first, second| first.0.total_cmp(&second.0).then(first.1.cmp(&second.1)));
    (!found.is_empty()).then(|| found.into_iter().map(|(_, path)| path).collect())
}
