//! What the page is sent: JSON, and after it the arrays that the JSON points into.
//!
//! First comes the JSON's length, in 32 bits. An array is named by its offset from the JSON's end and
//! its length, in bytes. Positions are from the stage's low corner, so that they keep their precision.
//! What the page shows as a number has 64 bits.

use super::histograms::histogram_counts;
use super::scent_texture::ScentTexture;
use crate::base::limits;
use crate::lang::{Type, Var};
use crate::runtime::Simulation;
use crate::show::layer_cells::LayerCells;
use crate::show::links::drawn_links;
use crate::show::moment::{Group, Moment};
use crate::show::plottable::charted;
use crate::show::poses::Stage;
use crate::show::streaks::streaks;
use crate::show::waves::trains;
use crate::space::Bounds;
use glam::{DVec3, Vec3};
use serde::Deserialize;
use serde_json::{Map, Value, json};

const SCENT_CELLS: usize = 1 << 19;
/// A frame holds this many elements of an array at most.
pub const SENT_ELEMENTS: usize = 8;
/// In place of a phase, for a body that moves and has no beat of its own. The page gives it one.
const FREE_BEAT: f32 = -1.0;

#[derive(Default)]
pub struct Packet {
    pub head: Value,
    arrays: Vec<u8>,
}

/// What a frame holds besides the bodies.
#[derive(Deserialize)]
#[serde(default)]
pub struct Wanted {
    /// `None` is all, of vars, of scents and of layers.
    pub vars: Option<Vec<String>>,
    pub scents: Option<Vec<usize>>,
    pub layers: Option<Vec<usize>>,
    pub links: bool,
    pub states: bool,
    pub wind: bool,
    pub speeds: bool,
    /// As the run has them, and not as they are drawn.
    pub positions: bool,
    #[serde(skip)]
    pub one_in: u32,
    #[serde(skip)]
    pub scent_cells: usize,
}

impl Default for Wanted {
    fn default() -> Self {
        Self {
            vars: None,
            scents: None,
            layers: None,
            links: true,
            states: true,
            wind: true,
            speeds: true,
            positions: false,
            one_in: 1,
            scent_cells: SCENT_CELLS,
        }
    }
}

impl Packet {
    pub fn of(head: Value) -> Self {
        Self { head, arrays: Vec::new() }
    }

    fn array<const SIZE: usize>(&mut self, items: impl Iterator<Item = [u8; SIZE]>) -> Value {
        let start = self.arrays.len();
        items.for_each(|item| self.arrays.extend_from_slice(&item));
        let length = self.arrays.len() - start;
        self.arrays.resize(self.arrays.len().next_multiple_of(4), 0);
        json!([start, length])
    }

    pub(super) fn floats(&mut self, numbers: impl Iterator<Item = f32>) -> Value {
        self.array(numbers.map(f32::to_le_bytes))
    }

    fn doubles(&mut self, numbers: impl Iterator<Item = f64>) -> Value {
        self.array(numbers.map(f64::to_le_bytes))
    }

    pub fn bytes(self) -> Vec<u8> {
        let mut head = self.head.to_string().into_bytes();
        head.resize(head.len().next_multiple_of(4), b' ');
        [&(head.len() as u32).to_le_bytes()[..], &head, &self.arrays].concat()
    }
}

pub fn frame_packet(moment: &Moment<'_>, stage: &Stage, wanted: &Wanted) -> Packet {
    let mut packet = Packet::default();
    let one_in = wanted.one_in.max(moment.living().div_ceil(limits::SHOWN_ACTORS) as u32);
    let populations = moment.groups.iter().zip(moment.state_names()).map(|(&group, names)| {
        let rows = group.rows_by_id(one_in);
        let bodies = rows.iter().flat_map(|row| {
            let pose = stage.visible_pose(moment, group, *row);
            // The page adds the rest from `positions`, so that an export does not hold it twice.
            let from = if wanted.positions { pose.position } else { stage.bounds.low };
            let at = (pose.middle() - from).as_vec3();
            let way = pose.heading;
            let beat =
                pose.tail.unwrap_or(if pose.velocity == Vec3::ZERO { 0.0 } else { FREE_BEAT });
            [at.x, at.y, at.z, pose.length, way.x, way.y, way.z, pose.bank, beat]
        });
        let mut part = json!({
            "living": group.ids().len(),
            "ids": packet.array(rows.iter().map(|row| group.ids()[*row].to_le_bytes())),
            "bodies": packet.floats(bodies),
            "vars": vars(moment, group, &rows, wanted, &mut packet),
        });
        if wanted.positions {
            let positions = rows.iter().flat_map(|row| group.position(*row).to_array());
            part["positions"] = packet.doubles(positions);
        }
        if wanted.speeds {
            part["speeds"] = packet.floats(rows.iter().map(|row| group.velocity(*row).length()));
        }
        if wanted.states {
            let state = |row: &usize| group.state(*row) as f32;
            part["states"] =
                json!({ "names": names, "numbers": packet.floats(rows.iter().map(state)) });
        }
        part
    });
    let populations: Vec<_> = populations.collect();
    let plumes = (0..moment.scents.len()).map(|scent| {
        wanted.scents.as_ref().is_none_or(|scents| scents.contains(&scent)).then_some(())?;
        let texture = ScentTexture::of(moment.scent(scent)?, moment.world(), wanted.scent_cells)?;
        Some(json!({
            "low": texture.bounds.low - stage.bounds.low,
            "size": texture.bounds.size(),
            "counts": texture.counts,
            "top": texture.top,
            "levels": packet.array(texture.levels.iter().map(|level| [*level])),
        }))
    });
    let plumes: Vec<_> = plumes.collect();
    let layers = moment.layers().enumerate().map(|(index, layer)| {
        wanted.layers.as_ref().is_none_or(|layers| layers.contains(&index)).then_some(())?;
        let cells = LayerCells::of(layer, moment.world());
        let voxel = moment.world().voxel;
        let bounds = if cells.shades.is_empty() {
            Bounds::around(DVec3::ZERO, DVec3::ONE)
        } else {
            cells.bounds
        };
        Some(json!({
            "low": bounds.low * voxel - stage.bounds.low,
            "size": bounds.size() * voxel,
            "counts": cells.counts,
            "background": cells.background,
            "density": cells.density,
            "ends": cells.scale.0.map(|value| (value, cells.scale.shade(value))),
            "shades": packet.array(cells.shades.iter().map(|shade| shade.to_le_bytes())),
        }))
    });
    let layers: Vec<_> = layers.collect();
    let links = if wanted.links { drawn_links(moment) } else { Vec::new() };
    let links =
        packet.array(links.into_iter().flat_map(|(from, to)| [from, to]).map(u32::to_le_bytes));
    let flow = moment.simulation.filter(|_| wanted.wind).map(|it| it.view().wind());
    let streaks = flow.map_or_else(Vec::new, |flow| streaks(flow, moment.solids, stage.bounds));
    let ends = streaks.iter().flat_map(|streak| {
        let end = |at: usize| {
            (streak[at] - stage.bounds.low).as_vec3().extend(at as f32 / streak.len() as f32)
        };
        (1..streak.len()).flat_map(move |at| [end(at - 1), end(at)])
    });
    let wind = packet.floats(ends.flat_map(|end| end.to_array()));
    // An event may set a param that the water reads.
    let water = moment.model.scene.water.map(|water| {
        json!({
            "level": water.level - stage.bounds.low.z,
            "colour": water.colour,
            "visibility": water.visibility,
            "trains": trains(&water).collect::<Vec<_>>(),
        })
    });
    packet.head = json!({
        "tick": moment.tick,
        "seed": moment.seed.to_string(),
        "measures": charted(moment.model).map(|(index, _)| moment.measure(index)).collect::<Vec<_>>(),
        "histograms": histogram_counts(moment),
        "born": moment.simulation.map(Simulation::ids_used),
        "origin": stage.bounds.low,
        "oneIn": one_in,
        "solids": moment.solids.fingerprint().to_string(),
        "populations": populations,
        "plumes": plumes,
        "layers": layers,
        "links": links,
        "wind": wind,
        "water": water,
    });
    packet
}

fn vars(
    moment: &Moment<'_>,
    group: Group<'_>,
    rows: &[usize],
    wanted: &Wanted,
    packet: &mut Packet,
) -> Map<String, Value> {
    let own = moment.model.programs[group.kind].vars.iter().enumerate();
    let is_wanted = |name| wanted.vars.as_ref().is_none_or(|names| names.contains(name));
    let column = |(index, var): (usize, &Var)| {
        let (ty, len) = var.ty.elements();
        let count = len.min(SENT_ELEMENTS) * if ty == Type::Vector { 3 } else { 1 };
        let parts = |&row: &usize| (0..count).map(move |part| group.var(index, part, row));
        (var.name.clone(), packet.doubles(rows.iter().flat_map(parts)))
    };
    let known = own.filter(|(index, var)| var.field.is_some() && group.has_var(*index));
    known.filter(|(_, var)| is_wanted(&var.name)).map(column).collect()
}
