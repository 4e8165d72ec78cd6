//! Searching the populations for the actors near a point.

use super::population::{Handle, Population};
use super::tag_index::TagIndex;
use crate::base::limits;
use crate::environment::{View, as_run};
use crate::lang::{Field, Type};
use crate::space::Bounds;
use crate::space::neighbours::{Candidates, ColumnIndex, Found, MOST_FIELDS, PointSet, Searches};
use glam::{DVec3, Vec3};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

/// A tag of this many kinds may get an index of its own.
const MANY_KINDS: usize = 4;
/// One search's visit to one kind costs about as much as putting so many actors in that index.
const VISIT_COST: usize = 2;

/// One lane of a field, as this type.
pub type FieldLane = (Field, Type, usize);

/// One worker's memory for neighbour searches.
#[derive(Default)]
pub struct Nearby {
    pub found: Found,
    pub handles: Handles,
    /// For each kind, and then for its ghosts.
    candidates: Vec<Candidates>,
    /// For searches in bulk.
    shared_candidates: Candidates,
    /// Parts of `found`, and what its columns of fields hold there.
    field_ranges: Vec<(Range<usize>, Vec<FieldLane>)>,
}

/// Whether searches in bulk note whom they find. Many rules read only offsets and fields.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Handles {
    #[default]
    Kept,
    LeftOut,
    /// They were left out, and then asked for.
    Missed,
}

/// The same search by many actors of one kind.
pub struct Searchers<'a> {
    pub first: Handle,
    /// Each actor's row, counted from that of `first`.
    pub places: &'a [u16],
    pub radii: &'a [u32],
    /// What they will read of those whom they find.
    pub fields: &'a [(Field, Type)],
}

impl Nearby {
    /// Must be called before the first search of each view.
    pub fn reset(&mut self) {
        self.found.len = 0;
        self.field_ranges.clear();
        self.candidates.iter_mut().for_each(Candidates::forget);
    }

    /// The finds, unless their handles may be missing.
    pub fn with_handles(&mut self) -> Option<&Found> {
        if self.handles == Handles::Kept || self.field_ranges.is_empty() {
            return Some(&self.found);
        }
        self.handles = Handles::Missed;
        None
    }

    /// The column that holds a field for these finds, if one does.
    pub fn field_column(&self, lane: FieldLane, finds: &Range<usize>) -> Option<ColumnIndex> {
        let holds = |part: &Range<usize>| part.start <= finds.start && finds.end <= part.end;
        let (_, lanes) = self.field_ranges.iter().rfind(|(part, _)| holds(part))?;
        lanes.iter().position(|known| *known == lane).map(ColumnIndex::field)
    }
}

impl<'a> View<'a> {
    /// Adds to `nearby.found` the living of one kind within `radius` of a point.
    #[inline]
    pub fn search(
        self,
        kind: usize,
        centre: DVec3,
        radius: f32,
        except: Handle,
        nearby: &mut Nearby,
    ) {
        self.search_own(kind, centre, radius, except, nearby);
        if self.0.domain.is_some() {
            self.search_ghosts(kind, centre, radius, except, nearby);
        }
    }

    /// The same among this rank's own.
    #[inline]
    pub(super) fn search_own(
        self,
        kind: usize,
        centre: DVec3,
        radius: f32,
        except: Handle,
        nearby: &mut Nearby,
    ) {
        if nearby.candidates.len() <= 2 * kind {
            nearby.candidates.resize_with(2 * kind + 2, Candidates::default);
        }
        let Nearby { candidates, found, .. } = nearby;
        self.source(kind, &[]).search(
            self.level(),
            centre,
            radius,
            except.0,
            &mut candidates[2 * kind],
            found,
        );
    }

    fn search_ghosts(
        self,
        kind: usize,
        centre: DVec3,
        radius: f32,
        except: Handle,
        nearby: &mut Nearby,
    ) {
        self.covers(kind, Bounds::at(centre), radius);
        if let Some(ghosts) = self
            .ghost_source(kind, &[])
            .filter(|_| self.may_leave_the_region(Bounds::at(centre), radius))
        {
            let Nearby { candidates, found, .. } = nearby;
            ghosts.search(
                self.level(),
                centre,
                radius,
                except.0,
                &mut candidates[2 * kind + 1],
                found,
            );
        }
    }

    /// Whether any of the searchers could find a ghost.
    fn reach_ghosts(self, searchers: &Searchers<'_>, kinds: &[u32]) -> bool {
        if self.0.domain.is_none() {
            return false;
        }
        let Searchers { first, places, radii, .. } = *searchers;
        let radius = radii.iter().map(|bits| f32::from_bits(*bits)).fold(0.0, larger);
        let rows =
            places.iter().fold((u16::MAX, 0), |(low, high), it| (low.min(*it), high.max(*it)));
        let rows = first.row() + usize::from(rows.0)..first.row() + usize::from(rows.1) + 1;
        let centres = self.population(first).positions.bounds(rows);
        kinds.iter().for_each(|kind| _ = self.covers(*kind as usize, centres, radius));
        self.may_leave_the_region(centres, radius)
    }

    /// The same round many actors, for a kind or a tag. `groups` gets where each one's
    /// finds start, and how many they are.
    pub fn search_around(
        self,
        searchers: &Searchers<'_>,
        target: u32,
        nearby: &mut Nearby,
        groups: [&mut [u32]; 2],
    ) {
        let kinds = self.vocabulary().kinds_of(target);
        let populations = kinds.iter().map(|kind| &self.0.populations[*kind as usize]);
        let has_ghosts = self.reach_ghosts(searchers, kinds);
        let is_found =
            |it: &&Population| it.living > 0 || has_ghosts && !it.ghosts.alive.is_empty();
        let populations: Vec<_> = populations.filter(is_found).collect();
        let lanes = (searchers.fields.iter()).flat_map(|&(field, ty)| {
            (0..ty.lanes(field.precision())).map(move |lane| (field, ty, lane))
        });
        let visits = self.population(searchers.first).living * populations.len();
        let members = || populations.iter().map(|population| population.living).sum::<usize>();
        if populations.len() >= MANY_KINDS && VISIT_COST * visits >= members() {
            let index = self.0.lookups.tags.get_or_init(|| {
                self.vocabulary().targets.iter().map(|_| OnceLock::new()).collect()
            });
            let index = index[target as usize].get_or_init(|| TagIndex::new(self, kinds));
            let kept = lanes.filter_map(|lane| Some((lane, index.column(self, kinds, lane)?)));
            let (lanes, columns): (Vec<_>, Vec<_>) = kept.take(MOST_FIELDS).unzip();
            let columns: Vec<_> = columns.iter().map(|column| &column[..]).collect();
            return self.search_in(
                searchers,
                &[index.source(self, &columns)],
                lanes,
                nearby,
                groups,
            );
        }
        let lanes: Vec<_> = lanes
            .filter(|lane| populations.iter().all(|population| population.column(*lane).is_some()))
            .take(MOST_FIELDS)
            .collect();
        let columns: Vec<Vec<_>> = (populations.iter())
            .map(|population| lanes.iter().filter_map(|lane| population.column(*lane)).collect())
            .collect();
        let mut sources = Vec::new();
        for (population, columns) in populations.iter().zip(&columns) {
            sources.push(self.source(population.kind, columns));
            sources.extend(self.ghost_source(population.kind, columns).filter(|_| has_ghosts));
        }
        self.search_in(searchers, &sources, lanes, nearby, groups);
    }

    /// `lanes` says what the sources' fields hold.
    fn search_in(
        self,
        searchers: &Searchers<'_>,
        sources: &[PointSet<'_>],
        lanes: Vec<FieldLane>,
        nearby: &mut Nearby,
        groups: [&mut [u32]; 2],
    ) {
        let Searchers { first, places, radii, .. } = *searchers;
        let positions = &self.population(first).positions.0;
        let start = nearby.found.len;
        let run = as_run(places);
        let except: Vec<_> = match &run {
            Some(run) => (first.0 + run.start as u32..first.0 + run.end as u32).collect(),
            None => places.iter().map(|place| first.0 + u32::from(*place)).collect(),
        };
        let centres = positions.each_ref().map(|column| match (column.get(first.row()..), &run) {
            (None | Some([]), _) => Cow::default(),
            (Some(own), Some(run)) => Cow::from(&own[run.clone()]),
            (Some(own), None) => places.iter().map(|place| own[usize::from(*place)]).collect(),
        });
        let centres = centres.each_ref().map(|it| &it[..]);
        let keeps_handles = nearby.handles == Handles::Kept;
        Searches { centres, radii, except: &except, keeps_handles }.run(
            self.level(),
            sources,
            &mut nearby.shared_candidates,
            &mut nearby.found,
            groups,
            limits::MEMBERS_IN_A_TICK,
        );
        if !sources.is_empty() {
            nearby.field_ranges.push((start..nearby.found.len, lanes));
        }
    }

    #[inline(always)]
    pub(super) fn source(self, kind: usize, columns: &'a [&'a [u32]]) -> PointSet<'a> {
        let Population { grid, positions: points, .. } = &self.0.populations[kind];
        let first_handle = Handle::new(kind, 0).0;
        PointSet { world: &self.0.world, grid, points, first_handle, handles: &[], fields: columns }
    }

    #[inline]
    pub(super) fn ghost_source(
        self,
        kind: usize,
        columns: &'a [&'a [u32]],
    ) -> Option<PointSet<'a>> {
        let ghosts = &self.0.populations[kind].ghosts;
        (!ghosts.alive.is_empty())
            .then(|| PointSet { grid: &ghosts.grid, ..self.source(kind, columns) })
    }

    /// The bodies with a radius whose surface may be within `reach` of a point, and their offsets.
    pub fn obstacles(
        self,
        centre: DVec3,
        reach: f64,
        except: Handle,
        nearby: &mut Nearby,
    ) -> Vec<(Handle, Vec3)> {
        let mut found = Vec::new();
        self.each_obstacle(centre, reach, except, nearby, |other, offset, _| {
            found.push((other, offset))
        });
        found
    }

    /// Visits each of those, with its offset and its radius.
    #[inline]
    pub fn each_obstacle(
        self,
        centre: DVec3,
        reach: f64,
        except: Handle,
        nearby: &mut Nearby,
        mut visit: impl FnMut(Handle, Vec3, f32),
    ) {
        let start = nearby.found.len;
        for population in self.populations().iter().filter(|population| population.widest > 0.0) {
            self.search(population.kind, centre, population.range_to_touch(reach), except, nearby);
            for (other, offset) in nearby.found.drain(start) {
                let radius = population.radius(Handle(other).row());
                if radius > 0.0 {
                    visit(Handle(other), offset, radius);
                }
            }
        }
    }
}

/// How far to search for bodies no wider than `widest` whose surface may be within `reach` of a point.
#[inline]
pub fn range_to_touch(reach: f64, widest: f32) -> f32 {
    (reach as f32 + widest) * 1.001
}

/// Unlike `max`, it is done in vectors.
fn larger(one: f32, other: f32) -> f32 {
    if other > one { other } else { one }
}

impl Population {
    /// The same as [`range_to_touch`], for these bodies.
    #[inline]
    pub fn range_to_touch(&self, reach: f64) -> f32 {
        range_to_touch(reach, self.widest)
    }

    /// A lane's values, and what stands for any row beyond them, if it is kept just so.
    pub(super) fn lane(&self, (field, ty, lane): FieldLane) -> Option<(&[u32], u32)> {
        match self.stored(field) {
            Some((columns, stored)) if stored == ty => Some(columns[lane].parts()),
            _ => (field == Field::Id).then_some((&self.ids[..], 0)),
        }
    }

    /// The same, if it has a value for each row.
    fn column(&self, lane: FieldLane) -> Option<&[u32]> {
        self.lane(lane).map(|(values, _)| values).filter(|values| !values.is_empty())
    }
}
