//! The world's wind and each scent's own, and what a user should know of them.

use crate::base::archive::{CorruptState, Restorer, Saver};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::scene::Scene;
use crate::space::Solids;
use crate::wind::{Airflow, Draught, Flow, Remark};

pub struct Winds {
    world: Airflow,
    /// By scent. That of one with no wind of its own stays empty.
    own: Vec<Airflow>,
    /// Warnings so far, at most one for a place in the scene. No run depends on them.
    pub remarks: Vec<Diagnostic>,
}

impl Winds {
    pub(super) fn new(scene: &Scene) -> Self {
        let airflow = || Airflow::new(!scene.tracks.is_empty());
        let own = scene.scents.iter().map(|_| airflow()).collect();
        Self { world: airflow(), own, remarks: Vec::new() }
    }

    /// The world's.
    pub fn flow(&self) -> &Flow {
        &self.world.flow
    }

    pub(super) fn follow(
        &mut self,
        scene: &Scene,
        scent: Option<usize>,
        seed: u64,
        seconds: f64,
        solids: &Solids,
        pool: &Pool,
    ) -> Result<&Flow, Diagnostic> {
        let own = scent.and_then(|at| Some((at, scene.scents[at].wind.as_ref()?)));
        let (airflow, wind, span) = match own {
            Some((at, wind)) => (&mut self.own[at], wind, scene.scents[at].name.span),
            None => (&mut self.world, &scene.wind, scene.wind_spans.whole),
        };
        airflow
            .follow(wind, seed, seconds, solids, pool)
            .map_err(|cause| Diagnostic::new(span, cause.to_string(), cause.hint()))?;
        airflow.remarks().for_each(|remark| add(&mut self.remarks, in_words(scene, remark)));
        Ok(&airflow.flow)
    }

    pub fn remark(&mut self, remark: Diagnostic) {
        add(&mut self.remarks, remark);
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Airflow> {
        [&mut self.world].into_iter().chain(&mut self.own)
    }

    pub fn notice_moved_solids(&mut self) {
        self.all().for_each(Airflow::notice_moved_solids);
    }

    pub fn save(&self, saver: &mut Saver) {
        let Self { remarks: _, world, own } = self;
        [world].into_iter().chain(own).for_each(|airflow| airflow.save(saver));
    }

    pub fn restore(&mut self, restorer: &mut Restorer<'_>) -> Result<(), CorruptState> {
        self.all().try_for_each(|airflow| airflow.restore(restorer))
    }
}

fn add(remarks: &mut Vec<Diagnostic>, remark: Diagnostic) {
    if remarks.iter().all(|known| known.span != remark.span) {
        remarks.push(remark);
    }
}

fn in_words(scene: &Scene, remark: Remark) -> Diagnostic {
    let spans = &scene.wind_spans;
    match remark {
        Remark::Stalled => {
            let fan = scene.wind.openings.vents.iter().position(|it| it.draught != Draught::Free);
            Diagnostic::new(
                fan.map_or(spans.whole, |fan| spans.vents[fan]),
                "an inlet or an outlet is slowed or stopped, since as much air must leave a space as comes in",
                "give that space an outlet with no `speed`, or an open face",
            )
        }
        Remark::Changed(share) => Diagnostic::new(
            spans.field,
            format!("this field had to be changed by {:.0}% to conserve air", 100.0 * share),
            "check that the solids are where the field has them, and add its inlets and outlets",
        ),
        Remark::AsGiven => Diagnostic::new(
            spans.whole,
            format!(
                "solids do not turn this wind: that would take over {} voxels",
                limits::WIND_VOXELS
            ),
            "use larger voxels, or a smaller world",
        ),
    }
}

pub(super) fn faceless_vents(scene: &Scene, solids: &Solids) -> Vec<Diagnostic> {
    let vents = scene.wind.openings.vents.iter().zip(&scene.wind_spans.vents);
    let faceless = vents.filter(|(vent, _)| !vent.patch.may_have_a_face(solids));
    let hint = "put it on a solid's surface or the world's edge, and make it at least a voxel wide";
    faceless.map(|(_, span)| Diagnostic::new(*span, "this patch lies on no wall", hint)).collect()
}
