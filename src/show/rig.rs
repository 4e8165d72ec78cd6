//! A camera of the scene's as it moves: through its keyframes, and after what it follows.

use super::moment::Moment;
use super::playhead::Playhead;
use super::poses::whereabouts;
use crate::base::diagnostic::Error;
use crate::model::Model;
use crate::scene::{Keyframe, Viewpoint};
use crate::space::hermite;
use glam::{DMat3, DVec3};

/// A camera at one instant. `angle` is from the top of the picture to the bottom.
#[derive(Clone, Copy, PartialEq)]
pub struct Lens {
    pub at: DVec3,
    pub towards: DVec3,
    pub angle: f64,
}

#[derive(Clone, Copy)]
pub struct Rig {
    /// Its place among the scene's cameras.
    camera: usize,
    /// Where what it follows was last seen.
    subject: Option<DVec3>,
    chase: Option<Chase>,
}

/// A camera with limits, on its way to where it should stand.
#[derive(Clone, Copy)]
struct Chase {
    time: f64,
    goal: DVec3,
    position: DVec3,
    /// It has none at first, and so is under way from the start.
    velocity: Option<DVec3>,
}

impl Lens {
    /// To the right, down, and away. It never rolls.
    pub fn axes(&self) -> DMat3 {
        axes((self.towards - self.at).normalize_or(DVec3::Y))
    }
}

pub fn axes(away: DVec3) -> DMat3 {
    let right = away.cross(DVec3::Z).normalize_or(DVec3::X);
    DMat3::from_cols(right, away.cross(right), away)
}

/// Shows the rigs that need it each tick before this one, so that a shot is the same wherever it is
/// cut.
pub fn run_up(rigs: &mut [Rig], playhead: &mut Playhead, tick: u64) -> Result<(), Error> {
    if !rigs.iter().any(|rig| rig.has_limits(playhead.model())) {
        playhead.seek(tick)?;
        if !rigs.iter().any(|rig| rig.needs_the_past(&playhead.moment())) {
            return Ok(());
        }
    }
    playhead.seek(playhead.first())?;
    while playhead.now() < tick {
        rigs.iter_mut().for_each(|rig| rig.watch(&playhead.moment()));
        playhead.step()?;
    }
    Ok(())
}

impl Rig {
    pub fn new(camera: usize) -> Self {
        Self { camera, subject: None, chase: None }
    }

    /// One for each of the scene's cameras.
    pub fn all(model: &Model) -> Vec<Self> {
        (0..model.scene.cameras.len()).map(Self::new).collect()
    }

    /// It is looked up at each tick, since an event may set a param that it reads.
    fn viewpoint<'a>(&self, model: &'a Model) -> &'a Viewpoint {
        &model.scene.cameras[self.camera]
    }

    pub fn has_limits(&self, model: &Model) -> bool {
        let Viewpoint { max_speed, max_acceleration, .. } = self.viewpoint(model);
        max_speed.is_finite() || max_acceleration.is_finite()
    }

    /// Whether earlier ticks bear on this one: it has limits, or what it follows is not alive.
    pub fn needs_the_past(&self, moment: &Moment<'_>) -> bool {
        let is_lost = |followed| whereabouts(moment, followed).is_none();
        self.has_limits(moment.model)
            || self.viewpoint(moment.model).follow.as_ref().is_some_and(is_lost)
    }

    /// To be called at each tick.
    pub fn watch(&mut self, moment: &Moment<'_>) {
        let viewpoint = self.viewpoint(moment.model);
        let Some(followed) = &viewpoint.follow else { return };
        self.subject = whereabouts(moment, followed).or(self.subject);
        if let Some(subject) = self.subject.filter(|_| self.has_limits(moment.model)) {
            let time = time_of(moment);
            let goal = subject + keyed(viewpoint, time, DVec3::ZERO).at;
            let start = Chase { time, goal, position: goal, velocity: None };
            self.chase = Some(self.chase.map_or(start, |it| it.advanced(time, goal, viewpoint)));
        }
    }

    /// At the tick that it last watched. It looks at `middle` if it has nothing else to look at.
    pub fn lens(&self, moment: &Moment<'_>, middle: DVec3) -> Lens {
        let viewpoint = self.viewpoint(moment.model);
        if viewpoint.follow.is_none() {
            return keyed(viewpoint, time_of(moment), middle);
        }
        let subject = self.subject.unwrap_or(middle);
        let Lens { at, towards, angle } = keyed(viewpoint, time_of(moment), DVec3::ZERO);
        let at = self.chase.map_or(subject + at, |chase| chase.position);
        Lens { at, towards: subject + towards, angle }
    }
}

fn keyed(Viewpoint { keyframes, .. }: &Viewpoint, time: f64, usual_aim: DVec3) -> Lens {
    Lens {
        at: spline(keyframes, time, |it| it.at),
        towards: spline(keyframes, time, |it| it.towards.unwrap_or(usual_aim)),
        angle: spline(keyframes, time, |it| DVec3::splat(it.angle)).x,
    }
}

fn time_of(moment: &Moment<'_>) -> f64 {
    moment.tick as f64 * moment.model.scene.dt
}

impl Chase {
    /// It matches its goal's velocity, and closes the gap no faster than it can brake.
    fn advanced(self, time: f64, goal: DVec3, limits: &Viewpoint) -> Self {
        let seconds = time - self.time;
        if seconds <= 0.0 {
            return self;
        }
        let change = limits.max_acceleration * seconds;
        let (way, gap) = (self.goal - self.position).normalize_and_length();
        // From this speed, slowing by `change` in each step, it covers the gap as it stops.
        let braking = 4.0 * gap / seconds / (1.0 + (1.0 + 8.0 * gap / seconds / change).sqrt());
        let wanted = (goal - self.goal) / seconds + way * braking.min(gap / seconds);
        let wanted = wanted.clamp_length_max(limits.max_speed);
        let velocity =
            self.velocity.map_or(wanted, |it| it + (wanted - it).clamp_length_max(change));
        Self { time, goal, position: self.position + velocity * seconds, velocity: Some(velocity) }
    }
}

/// A smooth curve through the keyframes, at rest at the first and the last. On each axis it stays
/// between two neighbours, so two that are alike make a pause.
fn spline(keyframes: &[Keyframe], time: f64, value: impl Fn(&Keyframe) -> DVec3) -> DVec3 {
    let next = keyframes.partition_point(|keyframe| keyframe.time <= time);
    if next == 0 || next == keyframes.len() {
        return value(&keyframes[next.max(1) - 1]);
    }
    let slope = |to: usize| match (keyframes[..to].last(), keyframes.get(to)) {
        (Some(from), Some(to)) => (value(to) - value(from)) / (to.time - from.time),
        _ => DVec3::ZERO,
    };
    let velocity = |at: usize| {
        let (before, after) = (slope(at), slope(at + 1));
        let most = 3.0 * before.abs().min(after.abs());
        let goes_on = (before * after).cmpgt(DVec3::ZERO);
        DVec3::select(goes_on, before.midpoint(after).clamp(-most, most), DVec3::ZERO)
    };
    let (from, to) = (&keyframes[next - 1], &keyframes[next]);
    let seconds = to.time - from.time;
    let ends = [next - 1, next].map(|at| velocity(at) * seconds);
    value(from) + hermite(ends, value(to) - value(from), (time - from.time) / seconds)
}
