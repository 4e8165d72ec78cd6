//! Checkpoints that were altered, as if their checksums had been made to fit.

use super::shown;
use crate::base::archive::Saver;
use crate::base::diagnostic::Sources;
use crate::{Options, Simulation};
use std::sync::LazyLock;

const SPEC: &str = "
param pace = 0.5
var heard = 0
signal call: number
Life = Walk | Listen
Walk = move!(pace * random_direction()).call!(uniform(0, 1), range: 3).tick.Walk
Listen = call?calls.set(heard: heard + count(calls)).take!(nearest(calls).sender).tick.Listen
";

const SCENE: &str = "
params.pace = 0.5
world = { size = [6, 6], boundary = 'wrap' }
scents.musk = { diffusivity = 0.1, track = true }
sources = [{ scent = 'musk', at = [1, 1], rate = 1 }]
solids = [{ shape = 'sphere', radius = 0.6, at = [3, 3], keyframes = [{ time = 0 }, { time = 9, at = [4, 3] }] }]
actors.critter = { spec = 'critter.act', count = 6, params.pace = 'pace' }
events = [{ at = 1, set = { 'params.pace' = 'pace + 0.05' } }]
metrics.strayed = 'count(c for c in critter if ever(c.position.x < 2))'
expect.always = ['now != 1']
";

static SOUND: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let files = [("scene.toml", SCENE), ("critter.act", SPEC)];
    let mut saver = Saver::default();
    let saved = Simulation::from_texts(&files, &Options::new().threads(1))
        .and_then(|mut simulation| simulation.advance(2).map(|()| simulation.save(&mut saver)));
    saved.unwrap_or_else(|error| panic!("{error}"));
    saver.0
});

/// A saved state is refused or is restored. Each four bytes are an edit to a sound one, so the
/// corpus outlasts a change of format: a place, whether to replace, insert or remove, and a byte.
pub fn checkpoint(edits: &[u8]) -> bool {
    let mut bytes = SOUND.clone();
    for &[low, high, how, byte] in edits.as_chunks().0.iter().take(64) {
        let place = usize::from(u16::from_le_bytes([low, high])) % bytes.len();
        match how % 4 {
            0 => bytes.insert(place, byte),
            1 => _ = bytes.remove(place),
            _ => bytes[place] = byte,
        }
    }
    let mut sources = Sources::default();
    let options = Options::new().threads(1);
    let file = sources.add("scene.toml", SCENE);
    sources.add("critter.act", SPEC);
    let model = options.model(sources, file).expect("the scene is sound");
    shown(Simulation::restore(model, &options, &bytes)).is_some()
}
