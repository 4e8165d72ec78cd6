//! Names in `--set`.

use crate::support::*;
use sillage::{Error, Options, Simulation};

const SCENE: &str = "params.reach = 2\nworld.size = [12, 12]\n\
    actors.heron = { count = 2, tags = 'wader', radius = 'reach / 9' }\nscents.algae = {}\n\
    sources = [{ name = 'inlet', scent = 'algae', at = [1, 1], rate = 1 }]\n\
    probes.shore = { scent = 'algae', at = [2, 2] }\n\
    groups.reed = { shape = 'box', size = [1, 1] }\n\
    metrics.briskness = 'mean(h.mass for h in heron)'";

fn changed(changes: &[&str]) -> Result<Simulation, Error> {
    try_load(SCENE, "", &changes.iter().copied().fold(Options::new().threads(1), Options::set))
}

#[test]
fn a_misspelt_name_is_refused_with_a_suggestion() {
    for (change, complaint, hint) in [
        ("actors.herons.speed=1", "no kind `herons`", "did you mean `heron`?"),
        ("actors.Heron={ count = 9 }", "no kind `Heron`", "did you mean `heron`?"),
        ("actors.wader.speed=1", "no kind `wader`", "choose from `heron`"),
        ("actors.egret.speed=1", "no kind `egret`", "write `+actors.egret.speed`"),
        ("scents.alga.decay=1", "no scent `alga`", "did you mean `algae`?"),
        ("groups.reeds.shape=box", "no group `reeds`", "did you mean `reed`?"),
        ("probes.shoer.at=[3, 3]", "no probe `shoer`", "did you mean `shore`?"),
        ("metrics.brisknes=1", "no metric `brisknes`", "did you mean `briskness`?"),
        ("sources.inlte.rate=2", "no entry `inlte`", "did you mean `inlet`?"),
        ("params.raech=1", "uses a param `raech`", "did you mean `reach`?"),
        ("params.mass=1", "uses a param `mass`", "choose from `reach`"),
    ] {
        let error = changed(&[change]).err().expect(change);
        let problem = &error.problems()[0];
        assert!(problem.message.contains(complaint) && problem.hint.contains(hint), "{error}");
    }
}

#[test]
fn a_name_is_added_with_a_plus_or_where_nothing_else_can_be_meant() {
    let actors = |changes: &[&str]| changed(changes).unwrap().actors().len();
    assert_eq!(actors(&["+actors.herons.speed=1", "actors.herons.count=4"]), 6);
    assert_eq!(actors(&["actors.egret={ count = 3 }"]), 5);
    assert_eq!(actors(&["+actors.heron.count=1"]), 1);
    assert_eq!(actors(&["params.flock=7", "actors.heron.count=flock"]), 7);
    let probed = ["probes.deep.scent=algae", "probes.deep.at=[9, 9]", "metrics.more=deep + 4"];
    assert_eq!(metric(&changed(&probed).unwrap(), "more"), 4.0);
}
