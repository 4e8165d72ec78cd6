//! Actors that follow recorded tracks. Where each is depends on its id and the tick, so a replay has no
//! state of its own to save.

use super::Model;
use super::standing::ground_near;
use super::tracks::{Track, Tracks};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::environment::{Body, Environment, Handle, LifeEventKind, Stride, View};
use crate::lang::Program;
use crate::ports;
use glam::DVec3;

/// What this tick has in store for the replayed actors that began it.
#[derive(Default)]
pub struct Cues {
    pub strides: Vec<Stride>,
    leaving: Vec<Handle>,
}

impl Model {
    fn replayed(&self) -> impl Iterator<Item = (usize, &Tracks)> {
        self.tracks.iter().enumerate().filter_map(|(kind, tracks)| Some((kind, tracks.as_ref()?)))
    }

    /// Comes before any other actor is placed.
    pub fn begin_replays(&self, environment: &mut Environment) -> Result<(), Error> {
        environment.ids_used = self.replayed().map(|(_, tracks)| tracks.all.len() as u32).sum();
        self.add_arrivals(environment, 0).map_err(|error| self.failure(0, error))
    }

    /// Comes before motion, and gives each the velocity that it is about to have.
    pub fn cue_replays(&self, environment: &mut Environment) -> Cues {
        let view = environment.view();
        let mut cues = Cues::default();
        for (kind, tracks) in self.replayed() {
            let moment = tracks.moment(view.now() + 1);
            for actor in (0..view.populations()[kind].living()).map(|row| Handle::new(kind, row)) {
                let track = &tracks.all[(view.id(actor) - tracks.first_id) as usize];
                if track.is_over(moment) {
                    cues.leaving.push(actor);
                    continue;
                }
                let from = view.position(actor);
                let to = self.position_on(view, kind, track, moment, Some(from));
                cues.strides.push(Stride { actor, from, to });
            }
        }
        cues.strides.sort_by_cached_key(|stride| view.id(stride.actor));
        cues.leaving.sort_by_cached_key(|actor| view.id(*actor));
        environment.set_out(&cues.strides);
        cues
    }

    /// Comes after motion. Each goes where its track does, whatever was in its way.
    pub fn follow_cues(&self, environment: &mut Environment, cues: &Cues) -> Result<(), Error> {
        if self.replayed().next().is_none() {
            return Ok(());
        }
        let now = environment.now;
        environment.remove(&cues.leaving);
        self.add_arrivals(environment, now + 1).map_err(|error| self.failure(now + 1, error))?;
        environment.make_way_for(&cues.strides);
        Ok(())
    }

    fn add_arrivals(&self, environment: &mut Environment, tick: u64) -> Result<(), Diagnostic> {
        for (kind, tracks) in self.replayed() {
            for place in tracks.arrivals(tick) {
                let track = &tracks.all[place as usize];
                let view = environment.view();
                let mut body = self.arrival(view, kind, place, tick)?;
                let me = Handle::new(kind, view.populations()[kind].ids.len());
                body.vars = self.vars(&body, me, view, &track.vars)?;
                let velocity = self.first_velocity(view, kind, track, tick, body.position);
                environment.populations[kind].add([&body].into_iter());
                environment.populations[kind].set_velocity(me.row(), velocity.as_vec3());
                if tick > 0 {
                    let birth = environment.life_event(LifeEventKind::Birth, me, None);
                    environment.life_events.push(birth);
                }
            }
        }
        Ok(())
    }

    fn tracks(&self, kind: usize) -> &Tracks {
        self.tracks[kind].as_ref().expect("the kind has a replay")
    }

    fn arrival(
        &self,
        view: View<'_>,
        kind: usize,
        place: u32,
        tick: u64,
    ) -> Result<Body, Diagnostic> {
        let tracks = self.tracks(kind);
        let track = &tracks.all[place as usize];
        let usual = self.body(kind, tracks.first_id + place)?;
        let position = self.position_on(view, kind, track, tracks.moment(tick), None);
        let velocity = self.first_velocity(view, kind, track, tick, position);
        let way = self.scene.kinds[kind].gait.level(velocity).as_vec3();
        Ok(Body {
            position,
            heading: way.try_normalize().unwrap_or(usual.heading),
            speed: way.length(),
            mass: track.mass,
            radius: track.radius,
            ..usual
        })
    }

    /// It has made no step yet, so this is that of its next, as far as the track goes.
    fn first_velocity(
        &self,
        view: View<'_>,
        kind: usize,
        track: &Track,
        tick: u64,
        from: DVec3,
    ) -> DVec3 {
        let tracks = self.tracks(kind);
        let next = tracks.moment(tick + 1).min(track.end());
        let way = view.world().offset(from, self.position_on(view, kind, track, next, Some(from)));
        if way == DVec3::ZERO { way } else { way / tracks.seconds(next - tracks.moment(tick)) }
    }

    /// A walker has only its x and y from the track. Where there is no ground, it keeps its height.
    fn position_on(
        &self,
        view: View<'_>,
        kind: usize,
        track: &Track,
        moment: f64,
        last: Option<DVec3>,
    ) -> DVec3 {
        let world = view.world();
        let has_z = self.tracks(kind).has_z || world.planar;
        let lift = DVec3::Z * f64::from(track.radius);
        let on_track = track.at(moment, world);
        let point = if has_z { on_track } else { on_track + lift };
        let point = world
            .walls()
            .map_or(point, |size| point.min(size.map(f64::next_down)).max(DVec3::ZERO));
        let Some(step_height) = self.scene.kinds[kind].gait.step_height else { return point };
        let ground = match last {
            Some(last) if !has_z => {
                let level = point.with_z(last.z);
                ground_near(view, kind, level, step_height + world.offset(last, level).length())
            }
            _ => ground_near(view, kind, point, f64::INFINITY),
        };
        ground.map_or(point.with_z(last.unwrap_or(point).z), |ground| world.wrap(ground + lift))
    }

    /// An error for each rule or event that would move a replayed actor, or make one.
    pub(super) fn meddling(&self) -> Vec<Diagnostic> {
        let is_replayed = |kind: usize| self.scene.kinds[kind].replay().is_some();
        let programs = (0..self.programs.len()).filter(|kind| is_replayed(*kind));
        let events = self.scene.events.iter().filter(|event| {
            let moved = event.moves.iter().flat_map(|it| self.vocabulary.kinds_of(it.0));
            moved
                .map(|kind| *kind as usize)
                .chain(event.adds.iter().map(|it| it.0))
                .any(is_replayed)
        });
        let of_events = events.map(|event| {
            let message = "this event adds or places actors of a kind that replays tracks";
            Diagnostic::new(event.span, message, "use another kind, which has no `replay`")
        });
        programs.flat_map(|kind| moves(&self.programs[kind])).chain(of_events).collect()
    }
}

fn moves(program: &Program) -> impl Iterator<Item = Diagnostic> {
    let moves =
        program.reachable_actions(program.start).filter(|(_, action, _)| ports::moves(action));
    moves.map(|(.., span)| {
        let hint = "give the kind a `process` that does not move, or write `from` for `replay`";
        Diagnostic::new(span, "a kind that replays tracks cannot move itself", hint)
    })
}
