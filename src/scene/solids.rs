//! `[[solids]]` and `[groups]`: the scene graph.

use super::pattern::{Facade, Pattern};
use super::places::{PLAN_KEYS, Site, TERRAIN_KEYS};
use super::quantity::Rule;
use super::rasters::RasterFiles;
use super::reader::{Entry, Reader, Table};
use super::shapes::SHAPES;
use super::town::{Part, Town};
use super::track::Track;
use super::wind_field::Beside;
use crate::base::diagnostic::{FileId, Sources, Span};
use crate::base::limits;
use crate::import::mesh::Library;
use crate::lang::syntax::Name;
use crate::space::{Node, Shape, Up};
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const COMMON_KEYS: [&str; 14] = [
    "name", "shape", "mesh", "plan", "terrain", "group", "at", "rotate", "scale", "cut", "colour",
    "pattern", "glass", "children",
];

const MOTION_KEYS: [&str; 2] = ["keyframes", "repeat"];
/// The keys that name a file in place of a `shape`, each with those that it adds.
const FILES: [(&str, &[&str]); 3] =
    [("mesh", &["up", "fill"]), ("plan", PLAN_KEYS), ("terrain", TERRAIN_KEYS)];

/// What a solid voxel is made of. A child takes its parent's, but for what it says itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Material {
    /// The place in `[[solids]]` of the tree that it belongs to.
    pub solid: u32,
    pub colour: [u8; 3],
    /// The scene gives its colour, which then covers a mesh's own.
    pub is_painted: bool,
    facade: Option<Arc<Facade>>,
    pub glass: bool,
    /// Its own name and those of its ancestors.
    names: Vec<String>,
}

impl Material {
    /// With its patterns, at a point of a face with this normal.
    #[inline]
    pub fn colour_at(&self, point: DVec3, normal: DVec3) -> [u8; 3] {
        self.facade.as_ref().and_then(|it| it.colour_at(point, normal)).unwrap_or(self.colour)
    }
}

struct Graph<'r, 'a, 'e> {
    reader: &'r mut Reader<'a>,
    sources: &'r Sources,
    /// The scene's file, from whose folder a mesh's path starts.
    file: FileId,
    library: &'r mut Library,
    rasters: &'r mut RasterFiles,
    /// Whether the tree being read is in the world, and stays where it is.
    is_fixed: bool,
    /// Whether the node being read is a cut, or part of one.
    is_cutting: bool,
    /// From the frame of the node being read to the world.
    frame: DAffine3,
    groups: Vec<(&'e Name, Entry<'e>)>,
    /// The groups being written out.
    open: Vec<usize>,
    materials: Vec<Material>,
    numbers: FxHashMap<Material, u16>,
    shapes: usize,
    dt: f64,
    tracks: Vec<Track>,
}

impl Reader<'_> {
    pub fn solids(
        &mut self,
        top: &Table<'_>,
        sources: &Sources,
        library: &mut Library,
        rasters: &mut RasterFiles,
        dt: f64,
    ) -> (Vec<Arc<Node>>, Vec<Span>, Vec<Material>, Vec<Track>) {
        let roots = self.list(top.get("solids"));
        let groups = self.named(top.get("groups"));
        let mut graph = Graph {
            reader: self,
            sources,
            file: top.span().file,
            library,
            rasters,
            is_fixed: false,
            is_cutting: false,
            frame: DAffine3::IDENTITY,
            groups,
            open: Vec::new(),
            materials: Vec::new(),
            numbers: FxHashMap::default(),
            shapes: 0,
            dt,
            tracks: Vec::new(),
        };
        let plain = |solid| Material {
            solid,
            colour: [170, 170, 175],
            is_painted: false,
            facade: None,
            glass: false,
            names: Vec::new(),
        };
        let nodes = (0..)
            .zip(&roots)
            .filter_map(|(solid, root)| graph.node(*root, &plain(solid), 0))
            .collect();
        let materials = std::mem::take(&mut graph.materials);
        let tracks = std::mem::take(&mut graph.tracks);
        // A group that nothing uses may still have a mistake in it.
        graph.shapes = 0;
        graph.is_fixed = false;
        for (_, group) in graph.groups.clone() {
            graph.node(group, &plain(0), 1);
        }
        for (number, material) in (0..=u16::MAX).zip(&materials) {
            material
                .names
                .iter()
                .for_each(|name| self.vocabulary.target_named(name).materials.push(number));
        }
        (nodes, roots.iter().map(|root| root.span()).collect(), materials, tracks)
    }
}

impl<'e> Graph<'_, '_, 'e> {
    fn node(&mut self, entry: Entry<'e>, parent: &Material, depth: usize) -> Option<Arc<Node>> {
        self.shapes += 1;
        if self.shapes > limits::SHAPES || depth > limits::NESTING {
            let message = format!(
                "with its groups written out, the scene has over {} shapes or {} levels",
                limits::SHAPES,
                limits::NESTING
            );
            let is_reported =
                std::mem::replace(&mut self.shapes, limits::SHAPES + 1) > limits::SHAPES + 1;
            return if is_reported {
                None
            } else {
                self.reader.error(entry.span(), message, "use fewer")
            };
        }
        let reader = &mut *self.reader;
        let named = entry.item.get("shape").map(Entry::from);
        let shape = if named.is_some() {
            Some(SHAPES[reader.choice(named, "shape", &SHAPES.map(|shape| shape.0))?])
        } else {
            None
        };
        let file = FILES.into_iter().find(|(key, _)| entry.item.get(key).is_some());
        let own_keys = shape.or(file).map_or(&[][..], |(_, keys)| keys);
        let table = reader.table(Some(entry), &[&COMMON_KEYS[..], &MOTION_KEYS, own_keys].concat());
        if let Some(entry) = MOTION_KEYS.iter().find_map(|key| table.get(key)).filter(|_| depth > 0)
        {
            let hint = "make this an entry of `[[solids]]`; its own children move with it";
            reader.error::<()>(entry.span(), "a part of a solid cannot move on its own", hint);
        }
        if let Some((first, _)) = file {
            reader.exclusive(&table, "shape", first);
            let others = FILES.iter().filter(|(key, _)| *key != first);
            others.for_each(|(key, _)| reader.exclusive(&table, first, key));
        }
        if depth == 0 {
            self.is_fixed = table.get("keyframes").is_none();
        }
        if file.is_none() && table.get("group").is_none() && table.get("children").is_none() {
            reader.required(&table, "shape");
        }
        let cut = reader.flag(table.get("cut")).unwrap_or(false);
        if cut && depth == 0 {
            reader.error::<()>(
                entry.span(),
                "a cut needs a parent to cut from",
                "put it under `[[solids.children]]`",
            );
        }
        let wall = reader.number(table.get("wall"), Rule::Positive);
        let town = shape.filter(|(name, _)| *name == "town").and_then(|_| reader.town(&table));
        let shape = shape.map_or(Some(Shape::Group), |(name, _)| reader.shape(name, &table));
        let pose = reader.pose(&table);
        let mut material = reader.material(&table, parent);
        let outer = self.frame;
        self.frame *= pose.transform();
        if let Some(patterns) = table.get("pattern").map(|entry| reader.patterns(entry)) {
            material.facade = facade(self.frame, shape.as_ref(), patterns);
        }
        let was_cutting = self.is_cutting;
        self.is_cutting |= cut;
        let shape = file.map_or(shape, |(key, _)| self.imported(key, &table));
        let mut children: Vec<_> =
            self.group(table.get("group"), &material, depth).into_iter().collect();
        let parts = town.iter().flat_map(Town::parts);
        children.extend(parts.map_while(|part| self.part(part, &material, entry.span())));
        for child in self.reader.list(table.get("children")) {
            children.extend(self.node(child, &material, depth + 1));
        }
        self.is_cutting = was_cutting;
        self.frame = outer;
        let solid = material.solid as usize;
        let material = self.number(material, entry.span())?;
        let node =
            Node { shape: shape?, wall, transform: pose.transform(), cut, material, children };
        if depth == 0 {
            self.tracks.extend(self.reader.track(&table, solid, &node, pose, self.dt));
        }
        Some(Arc::new(node))
    }

    fn part(&mut self, part: Part, town: &Material, span: Span) -> Option<Arc<Node>> {
        // It counts up to the limit and no further, so that the next node reports it.
        self.shapes += usize::from(self.shapes < limits::SHAPES);
        let Part { shape, at, colour, patterns } = part;
        let transform = DAffine3::from_translation(at);
        let facade = facade(self.frame * transform, Some(&shape), patterns);
        let material = self.number(Material { colour, facade, ..town.clone() }, span)?;
        Some(Arc::new(Node {
            shape,
            wall: None,
            transform,
            cut: false,
            material,
            children: vec![],
        }))
    }

    fn imported(&mut self, key: &str, table: &Table<'_>) -> Option<Shape> {
        let site = Site {
            beside: Beside(self.sources, self.file),
            files: self.rasters,
            frame: self.frame,
            must_show: self.is_fixed && !self.is_cutting,
        };
        match key {
            "plan" => self.reader.plan(table, site),
            "terrain" => self.reader.terrain(table, site),
            _ => self.mesh(table),
        }
    }

    fn mesh(&mut self, table: &Table<'_>) -> Option<Shape> {
        let reader = &mut *self.reader;
        let up =
            reader.choice(table.get("up"), "up axis", &["y", "z"]).map(|axis| [Up::Y, Up::Z][axis]);
        let fill = reader.flag(table.get("fill")).unwrap_or(self.is_cutting);
        if self.is_cutting && !fill {
            let message = "a bare surface has no thickness, so it would cut nothing";
            return reader.error(table.get("fill")?.span(), message, "remove `fill = false`");
        }
        let Name { text, span } = reader.text(table.get("mesh"))?;
        let mesh = self.library.get(self.sources.beside(self.file, &text));
        mesh.and_then(|mesh| mesh.shape(up, fill))
            .map_or_else(|flaw| reader.error(span, flaw.message, flaw.hint), Some)
    }

    fn group(
        &mut self,
        entry: Option<Entry<'e>>,
        material: &Material,
        depth: usize,
    ) -> Option<Arc<Node>> {
        let span = entry?.span();
        let names: Vec<_> = self.groups.iter().map(|(name, _)| name.text.as_str()).collect();
        let index = self.reader.choice(entry, "group", &names)?;
        if self.open.contains(&index) {
            return self.reader.error(
                span,
                format!("the group `{}` contains itself", names[index]),
                "remove this use of it",
            );
        }
        self.open.push(index);
        let node = self.node(self.groups[index].1, material, depth + 1);
        self.open.pop();
        node
    }

    fn number(&mut self, material: Material, span: Span) -> Option<u16> {
        if let Some(number) = self.numbers.get(&material) {
            return Some(*number);
        }
        const { assert!(limits::MATERIALS <= 1 << u16::BITS) };
        if self.materials.len() == limits::MATERIALS {
            let message =
                format!("the scene has over {} solids, names and colours", limits::MATERIALS);
            return self.reader.error(span, message, "make solids the children of one");
        }
        let number = self.materials.len() as u16;
        self.materials.push(material.clone());
        self.numbers.insert(material, number);
        Some(number)
    }
}

/// Patterns start from the foot of a shape that has one, and otherwise from its origin.
fn facade(frame: DAffine3, shape: Option<&Shape>, patterns: Vec<Pattern>) -> Option<Arc<Facade>> {
    let depth = match shape {
        Some(Shape::Box { size } | Shape::Scatter { size, .. }) => size.z / 2.0,
        Some(Shape::Cylinder { height, .. } | Shape::Cone { height, .. }) => height / 2.0,
        Some(Shape::Sphere { radius }) => *radius,
        _ => 0.0,
    };
    Facade::new(frame, depth, patterns).map(Arc::new)
}

impl Reader<'_> {
    fn material(&mut self, table: &Table<'_>, parent: &Material) -> Material {
        let mut material = parent.clone();
        material.colour = self.colour(table).unwrap_or(parent.colour);
        material.is_painted |= table.get("colour").is_some();
        material.glass = self.flag(table.get("glass")).unwrap_or(parent.glass);
        material.names.extend(
            self.text(table.get("name"))
                .map(|name| name.text)
                .filter(|name| !parent.names.contains(name)),
        );
        material
    }
}
