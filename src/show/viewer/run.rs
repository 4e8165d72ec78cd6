//! The run that is on show: its frames, and what has been learnt of it on the way to them.

use super::cameras::Cameras;
use super::charts::Charts;
use super::deaths::Search;
use super::inspection::inspect;
use super::packet::{Packet, Wanted, frame_packet};
use super::solids::add_solids;
use crate::base::diagnostic::Error;
use crate::record::Intervention;
use crate::show::playhead::Source;
use crate::show::poses::Stage;
use crate::show::{Moment, Playhead};
use glam::DVec3;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// A far tick is reached over several answers, so that the page shows progress and can turn back.
const ANSWER_WITHIN: Duration = Duration::from_millis(250);

/// Several pages may share one run, so all that belongs to a tick comes in one answer.
#[derive(Deserialize)]
pub struct FrameQuestion {
    tick: u64,
    /// The id of one to look into.
    actor: Option<u32>,
    /// Which of the scene's cameras the page looks through.
    camera: Option<usize>,
    /// Where the pointer is, from the stage's low corner.
    point: Option<DVec3>,
    /// The key of the solids that the page has. Any others come with the frame.
    solids: Option<String>,
    #[serde(default)]
    wanted: Wanted,
}

pub struct Run {
    pub playhead: Playhead,
    pub stage: Stage,
    pub charts: Charts,
    /// The last fault or refusal, as the terminal would show it.
    pub problem: String,
    cameras: Cameras,
    /// By the id of each actor that has been picked.
    searches: BTreeMap<u32, Search>,
}

impl Run {
    pub fn new(mut playhead: Playhead) -> Result<Self, Error> {
        playhead.seek(0)?;
        let stage = Stage::of(&playhead.moment());
        let last = playhead.last();
        let charts = Charts::new(&mut playhead, 0, last)?;
        let cameras = Cameras::new(&playhead);
        let (problem, searches) = Default::default();
        Ok(Self { playhead, stage, charts, problem, cameras, searches })
    }

    /// Its head is null if no tick can be shown.
    pub fn frame(&mut self, question: FrameQuestion) -> Packet {
        let FrameQuestion { tick, actor, camera, point, solids, mut wanted } = question;
        if let Err(error) = self.approach(tick, actor, camera) {
            self.problem = error.to_string();
            self.charts.forget_after(self.playhead.last());
            self.searches.clear();
            if self.playhead.seek(tick).is_err() {
                return Packet::default();
            }
        }
        let playhead = &self.playhead;
        let moment = playhead.moment();
        let is_last = moment.tick == playhead.last();
        self.charts.watch(&moment, is_last);
        // Without a state to look into, the page says what the frame has of the actor.
        if actor.is_some() && moment.simulation.is_none() {
            wanted = Wanted { vars: None, states: true, positions: true, ..wanted };
        }
        let mut packet = frame_packet(&moment, &self.stage, &wanted);
        if solids.is_some_and(|known| packet.head["solids"] != known)
            && let Err(error) = add_solids(&mut packet, &moment, &self.stage)
        {
            self.problem = error.to_string();
        }
        let search = actor.and_then(|id| self.searches.get(&id));
        packet.head["actor"] = actor.and_then(|id| inspect(moment.simulation?, id)).into();
        packet.head["lenses"] = self.cameras.lenses(&moment, &self.stage);
        packet.head["death"] = json!(search.and_then(|it| it.death_by(moment.tick)));
        packet.head["reading"] =
            point.map(|it| reading(&moment, it + self.stage.bounds.low)).into();
        packet.head["previous"] = playhead.at_or_before(moment.tick.saturating_sub(1)).into();
        packet.head["next"] = playhead.at_or_after(moment.tick + 1).into();
        packet.head["last"] = playhead.last().into();
        if is_last && let Source::Rerun(rerun) = &playhead.source {
            packet.head["hash"] = rerun.simulation.state_hash().into();
        }
        packet
    }

    /// Sets a value from this tick on, and says whether a run can take that change.
    pub fn divert(&mut self, tick: u64, change: String) -> Result<bool, Error> {
        let Source::Rerun(rerun) = &mut self.playhead.source else { return Ok(false) };
        rerun.seek(tick)?;
        let is_made = rerun.divert(change).is_ok();
        if is_made {
            self.forget_from(self.playhead.now());
        }
        Ok(is_made)
    }

    pub fn rewrite(&mut self, interventions: Vec<Intervention>) -> Result<(), Error> {
        let Source::Rerun(rerun) = &mut self.playhead.source else { return Ok(()) };
        let tick = rerun.rewrite(interventions)?;
        self.forget_from(tick);
        Ok(())
    }

    fn forget_from(&mut self, tick: u64) {
        self.charts.forget_from(tick);
        self.cameras.forget_from(tick);
        self.searches.clear();
        self.problem.clear();
    }

    /// Goes to a tick, by way of those that the camera needs. It may stop short.
    fn approach(
        &mut self,
        tick: u64,
        actor: Option<u32>,
        camera: Option<usize>,
    ) -> Result<(), Error> {
        let start = Instant::now();
        let Some(camera) = camera else { return self.wind(tick, actor, start) };
        let watch = |moment: &Moment<'_>| {
            self.charts.watch(moment, false);
            start.elapsed() < ANSWER_WITHIN
        };
        if self.cameras.catch_up(camera, &mut self.playhead, tick, watch)? {
            self.wind(tick, actor, start)?;
        }
        if self.cameras.finds_need(camera, &self.playhead.moment()) {
            return self.approach(tick, actor, Some(camera));
        }
        Ok(())
    }

    /// Goes to a tick, by way of the actor's death if it is dead by then. It may stop short.
    fn wind(&mut self, tick: u64, actor: Option<u32>, start: Instant) -> Result<(), Error> {
        let mut watch = |moment: &Moment<'_>| {
            self.charts.watch(moment, false);
            self.cameras.watch(moment, moment.tick.checked_sub(1));
            start.elapsed() < ANSWER_WITHIN
        };
        let (Some(id), Source::Rerun(rerun)) = (actor, &mut self.playhead.source) else {
            return self.playhead.seek_while(tick, watch);
        };
        let mut watch = |state: &_| watch(&Moment::of(state));
        let search = self.searches.entry(id).or_default();
        if !search.is_needed_for(tick) {
            rerun.seek_while(tick, &mut watch)?;
            search.look_at(&rerun.simulation, id);
        }
        if search.is_needed_for(tick) {
            search.go_on(rerun, id, tick, &mut watch)?;
            if search.death_by(tick).is_some() {
                rerun.seek_while(tick, &mut watch)?;
            }
        }
        Ok(())
    }
}

/// Each scent and each layer at a point, if it is known at this tick.
fn reading(moment: &Moment<'_>, point: DVec3) -> Value {
    let scents = moment.scents.iter().map(|scent| {
        let air = scent.filter(|_| point.is_finite())?;
        Some(air.concentration(moment.solids, moment.world().wrap(point)))
    });
    let layers = moment.model.scene.layers.iter().map(|layer| {
        let value = moment.simulation?.layer(&layer.name.text, point.to_array());
        value.ok().map(|value| value.to_string())
    });
    json!({ "at": point, "scents": scents.collect::<Vec<_>>(), "layers": layers.collect::<Vec<_>>() })
}
