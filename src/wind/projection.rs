//! The least change to a wind that makes it conserve air: the slope of a pressure is taken from it.

use super::faces::Faces;
use super::graph::{Graph, NONE, is_white};
use super::multigrid;
use super::openings::{Openings, is_blown_at};
use super::region::{Region, Spot};
use crate::base::pool::Pool;
use crate::space::{Solids, step_across};
use glam::IVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What a voxel may still gain or lose, as a share of the greatest speed in the first guess.
const TOLERANCE: f64 = 1e-8;
/// Air whose speed is everywhere under this share is still, and flows that differ by less are equal.
const NEGLIGIBLE: f64 = 1e-5;
/// The pressure is zero on an outlet's face, which is half a voxel from the centre.
const OUTLET_CONDUCTANCE: f32 = 2.0;
const CHUNKS_PER_TASK: usize = 64;

pub(super) struct Problem<'a> {
    pub solids: &'a Solids,
    pub region: &'a Region,
    /// Its sides are the world's faces that this wind passes.
    pub openings: &'a Openings,
    pub towards: IVec3,
    /// If not, inlets and outlets with a speed are shut.
    pub has_fans: bool,
    /// Whether air with no opening may go round and round.
    pub stirs_sealed_air: bool,
    /// Whether what a solid keeps from coming in at the world's edge comes in beside it instead.
    pub makes_up_inflow: bool,
}

pub(super) struct Solution {
    pub pressures: Pressures,
    /// Whether air that was to be blown in or out had no way to go.
    pub has_stalled: bool,
    /// The change to the first guess, as a share of it.
    pub change: f64,
    pub iterations: usize,
}

pub(super) enum Failure {
    /// More air crosses the region's border one way than the other, so it is too small.
    Unbalanced,
    NoConvergence,
}

/// By chunk, in units of the greatest speed in the first guess.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pressures(pub Vec<(IVec3, Vec<f64>)>);

/// A face of a voxel of air that has no node across it.
#[derive(Clone, Copy)]
struct Rim {
    node: u32,
    side: u8,
    kind: RimKind,
}

#[derive(Clone, Copy, PartialEq)]
enum RimKind {
    /// Air comes in or goes out at a given speed.
    Driven,
    /// Air passes as it needs to.
    Free,
    /// There is air beyond, which keeps the first guess.
    Border,
}

/// The voxels of air in a region.
struct Nodes {
    spots: Vec<(u32, u16)>,
    whites: usize,
    /// For each voxel of the region.
    numbers: Vec<u32>,
    volume: usize,
}

/// Air that is all joined.
#[derive(Default)]
struct Space {
    inflow: f64,
    outflow: f64,
    is_free: bool,
    has_border: bool,
    driven_faces: u32,
}

impl Problem<'_> {
    /// Changes a first guess, which has a value for each chunk of the region.
    pub fn solve(
        &self,
        faces: &mut [Faces],
        start: &Pressures,
        pool: &Pool,
    ) -> Result<Solution, Failure> {
        let nodes = Nodes::of(self.solids, self.region);
        let (graph, rims) = self.connect(&nodes, faces);
        let roots = graph.roots(|_, _| true);
        let (spaces, has_stalled) = balance(&nodes, &rims, &roots, faces, self.makes_up_inflow)?;
        if !self.stirs_sealed_air {
            // A wrapped world may have no opening at all, and then its open air is its largest space.
            let is_wrapped = self.solids.world().period().is_some() && spaces.is_empty();
            let outdoors = is_wrapped.then(|| commonest(&roots));
            let is_open = |root: u32| spaces.contains_key(&root) || outdoors == Some(root);
            self.calm(&nodes, faces, |node| !is_open(roots[node]));
        }
        let scale =
            faces.iter().flat_map(Faces::all).map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
        let surplus = self.surplus(&nodes, faces, scale, &roots, &spaces);
        let cells = (0..nodes.len()).map(|node| self.region.voxel(nodes.spot(node))).collect();
        let mut pressures = nodes.gather(self.region, start);
        let iterations = multigrid::solve(&graph, cells, surplus, &mut pressures, TOLERANCE, pool)
            .ok_or(Failure::NoConvergence)?;
        drop(graph);

        let change = self.correct(&nodes, faces, |node| scale * pressures[node as usize], pool);
        for rim in rims.iter().filter(|rim| rim.kind == RimKind::Free) {
            let Spot { place, index } = nodes.spot(rim.node as usize);
            let more = scale * f64::from(OUTLET_CONDUCTANCE) * pressures[rim.node as usize];
            let guess = faces[place].outflow(index, rim.side.into());
            faces[place].set_outflow(index, rim.side.into(), guess + more);
        }
        let mut is_moving = vec![false; nodes.len()];
        for (node, root) in roots.iter().enumerate() {
            let Spot { place, index } = nodes.spot(node);
            let is_fast = |side| faces[place].outflow(index, side).abs() > NEGLIGIBLE * scale;
            let root = *root as usize;
            is_moving[root] = is_moving[root] || self.solids.world().sides().any(is_fast);
        }
        self.calm(&nodes, faces, |node| !is_moving[roots[node] as usize]);
        let pressures = nodes.scatter(self.region, &pressures);
        Ok(Solution { pressures, has_stalled, change, iterations })
    }

    /// Makes the graph of the air, and sets the faces that lead out of it.
    fn connect(&self, nodes: &Nodes, faces: &mut [Faces]) -> (Graph, Vec<Rim>) {
        let sides = self.solids.world().sides();
        for (at, _) in nodes.numbers.iter().enumerate().filter(|(_, number)| **number == NONE) {
            let faces = &mut faces[at / nodes.volume];
            sides.clone().for_each(|side| faces.set_outflow(at % nodes.volume, side, 0.0));
        }
        let mut graph = Graph::with_room(nodes.whites, nodes.len(), nodes.len() * sides.len());
        let mut rims = Vec::new();
        for node in 0..nodes.len() {
            let spot = nodes.spot(node);
            let mut ground = 0.0;
            for side in sides.clone() {
                match nodes.across(self.region, spot, side) {
                    Some(other) if other as usize == node => {}
                    Some(other) => graph.join(other),
                    None => {
                        let faces = &mut faces[spot.place];
                        let guess = faces.outflow(spot.index, side);
                        let (kind, outflow) = self.rim(self.region.voxel(spot), side, guess);
                        faces.set_outflow(spot.index, side, outflow);
                        ground +=
                            if kind == Some(RimKind::Free) { OUTLET_CONDUCTANCE } else { 0.0 };
                        rims.extend(kind.map(|kind| Rim {
                            node: node as u32,
                            side: side as u8,
                            kind,
                        }));
                    }
                }
            }
            graph.finish_node(ground);
        }
        (graph, rims)
    }

    /// What a face with no node across it is, if not a wall, and what flows out of it at first.
    fn rim(&self, voxel: IVec3, side: usize, guess: f64) -> (Option<RimKind>, f64) {
        let beyond = voxel + step_across(side);
        if self.solids.is_air(beyond) {
            return (Some(RimKind::Border), guess);
        }
        let vent = self.openings.vent_at(self.solids, voxel, side);
        match vent.map(|vent| vent.inflow(self.solids, voxel, side)) {
            Some(None) => (Some(RimKind::Free), guess),
            Some(Some(inflow)) if self.has_fans => (Some(RimKind::Driven), -inflow),
            None if self.openings.sides[side] && self.solids.material_at(beyond).is_none() => {
                let is_driven = guess < 0.0 || is_blown_at(side, self.towards);
                (Some(if is_driven { RimKind::Driven } else { RimKind::Free }), guess)
            }
            _ => (None, 0.0),
        }
    }

    fn calm(&self, nodes: &Nodes, faces: &mut [Faces], is_still: impl Fn(usize) -> bool) {
        for node in (0..nodes.len()).filter(|node| is_still(*node)) {
            let Spot { place, index } = nodes.spot(node);
            self.solids.world().sides().for_each(|side| faces[place].set_outflow(index, side, 0.0));
        }
    }

    /// What each node gains. In a space with no free face that must add up to nothing, to the last digit.
    fn surplus(
        &self,
        nodes: &Nodes,
        faces: &[Faces],
        scale: f64,
        roots: &[u32],
        spaces: &FxHashMap<u32, Space>,
    ) -> Vec<f64> {
        let gain = |node| {
            let Spot { place, index } = nodes.spot(node);
            let outflows = self.solids.world().sides().map(|it| faces[place].outflow(index, it));
            -outflows.sum::<f64>() / scale
        };
        let mut surplus: Vec<_> = (0..nodes.len()).map(gain).collect();
        let mut totals = FxHashMap::<u32, (f64, f64)>::default();
        let mut first = 0;
        for run in roots.chunk_by(u32::eq) {
            let (sum, count) = totals.entry(run[0]).or_default();
            *sum += surplus[first..][..run.len()].iter().sum::<f64>();
            *count += run.len() as f64;
            first += run.len();
        }
        let mut rest = &mut surplus[..];
        for run in roots.chunk_by(u32::eq) {
            let own = rest.split_off_mut(..run.len()).expect("there is a root for each node");
            if !spaces.get(&run[0]).is_some_and(|space| space.is_free) {
                let (sum, count) = totals[&run[0]];
                own.iter_mut().for_each(|gain| *gain -= sum / count);
            }
        }
        surplus
    }

    /// Adds what the pressures drive from node to node, and gives its size as a share of the guess.
    fn correct(
        &self,
        nodes: &Nodes,
        faces: &mut [Faces],
        pressure: impl Fn(u32) -> f64 + Sync,
        pool: &Pool,
    ) -> f64 {
        let sides = self.solids.world().sides();
        let sums = pool.map(faces.chunks_mut(CHUNKS_PER_TASK).enumerate(), |(task, faces)| {
            let mut changed = 0.0;
            let mut guessed = 0.0;
            for (place, faces) in (task * CHUNKS_PER_TASK..).zip(faces) {
                for spot in (0..nodes.volume).map(|index| Spot { place, index }) {
                    let Some(own) = nodes.number(spot) else { continue };
                    for side in sides.clone() {
                        let Some(other) = nodes.across(self.region, spot, side) else { continue };
                        let guess = faces.outflow(spot.index, side);
                        let more = pressure(own) - pressure(other);
                        faces.set_outflow(spot.index, side, guess + more);
                        changed += more * more;
                        guessed += guess * guess;
                    }
                }
            }
            (changed, guessed)
        });
        let (changed, guessed) =
            sums.iter().fold((0.0, 0.0), |all, it| (all.0 + it.0, all.1 + it.1));
        (changed / f64::max(guessed, f64::MIN_POSITIVE)).sqrt()
    }
}

/// Where air has no free way out, no more comes in than goes out, nor the other way round. It gives
/// the spaces that have any opening, and whether any flow had to be slowed.
fn balance(
    nodes: &Nodes,
    rims: &[Rim],
    roots: &[u32],
    faces: &mut [Faces],
    makes_up_inflow: bool,
) -> Result<(FxHashMap<u32, Space>, bool), Failure> {
    let mut spaces = FxHashMap::<u32, Space>::default();
    for rim in rims {
        let Spot { place, index } = nodes.spot(rim.node as usize);
        let outflow = faces[place].outflow(index, rim.side.into());
        let space = spaces.entry(roots[rim.node as usize]).or_default();
        space.outflow += outflow.max(0.0);
        space.inflow -= outflow.min(0.0);
        space.is_free |= rim.kind == RimKind::Free;
        space.has_border |= rim.kind == RimKind::Border;
        space.driven_faces += u32::from(rim.kind == RimKind::Driven);
    }
    let mut has_stalled = false;
    for rim in rims {
        let Space { inflow, outflow, is_free, has_border, driven_faces } =
            spaces[&roots[rim.node as usize]];
        let is_even = (inflow - outflow).abs() <= NEGLIGIBLE * inflow;
        if is_free || has_border && is_even {
            continue;
        }
        if has_border && !(makes_up_inflow && driven_faces > 0) {
            return Err(Failure::Unbalanced);
        }
        let Spot { place, index } = nodes.spot(rim.node as usize);
        let own = faces[place].outflow(index, rim.side.into());
        if has_border && rim.kind == RimKind::Driven {
            let more = (inflow - outflow) / f64::from(driven_faces);
            faces[place].set_outflow(index, rim.side.into(), own + more);
        } else if !has_border && own != 0.0 {
            let share = inflow.min(outflow) / if own > 0.0 { outflow } else { inflow };
            faces[place].set_outflow(index, rim.side.into(), own * share);
            has_stalled |= !is_even;
        }
    }
    Ok((spaces, has_stalled))
}

fn commonest(roots: &[u32]) -> u32 {
    let mut counts = vec![0u32; roots.len()];
    roots.iter().for_each(|root| counts[*root as usize] += 1);
    (0..).zip(counts).max_by_key(|(_, count)| *count).map_or(0, |(root, _)| root)
}

impl Nodes {
    fn of(solids: &Solids, region: &Region) -> Self {
        let volume = solids.world().chunk_volume();
        let mut spots = Vec::new();
        let mut blacks = Vec::new();
        for (place, coordinate) in region.chunks().iter().enumerate() {
            solids.air_in(*coordinate).for_each(|index| {
                let is_white = is_white(region.voxel(Spot { place, index }));
                if is_white { &mut spots } else { &mut blacks }.push((place as u32, index as u16));
            });
        }
        let whites = spots.len();
        spots.extend(blacks);
        let mut numbers = vec![NONE; region.chunks().len() * volume];
        for (number, (place, index)) in (0..).zip(&spots) {
            numbers[*place as usize * volume + usize::from(*index)] = number;
        }
        Self { spots, whites, numbers, volume }
    }

    fn len(&self) -> usize {
        self.spots.len()
    }

    #[inline]
    fn spot(&self, node: usize) -> Spot {
        let (place, index) = self.spots[node];
        Spot { place: place as usize, index: index.into() }
    }

    #[inline]
    fn number(&self, spot: Spot) -> Option<u32> {
        Some(self.numbers[spot.place * self.volume + spot.index]).filter(|number| *number != NONE)
    }

    #[inline]
    fn across(&self, region: &Region, spot: Spot, side: usize) -> Option<u32> {
        self.number(region.across(spot, side)?)
    }

    fn gather(&self, region: &Region, pressures: &Pressures) -> Vec<f64> {
        let mut values = vec![0.0; self.len()];
        for (coordinate, own) in &pressures.0 {
            let Some(place) = region.place_of(*coordinate) else { continue };
            for (index, pressure) in own.iter().enumerate().take(self.volume) {
                if let Some(number) = self.number(Spot { place, index }) {
                    values[number as usize] = *pressure;
                }
            }
        }
        values
    }

    fn scatter(&self, region: &Region, values: &[f64]) -> Pressures {
        let value = |number: &u32| values.get(*number as usize).copied().unwrap_or(0.0);
        let by_chunk = self.numbers.chunks(self.volume).map(|own| own.iter().map(value).collect());
        Pressures(region.chunks().iter().copied().zip(by_chunk).collect())
    }
}
