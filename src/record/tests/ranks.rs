//! The folder of a run on several ranks.

use super::Nobody;
use crate::base::diagnostic::Error;
use crate::base::ranks::threads::on_ranks;
use crate::record::{Destination, ForkRequest, Session, last_state};
use crate::runtime::Options;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Runs what `open` gives on so many ranks, to the hash at its end.
fn finish(
    count: usize,
    open: impl Fn(Options) -> Result<Session, Error> + Sync,
) -> Result<String, Error> {
    let mut ends = on_ranks(count, |ranks| {
        ranks.clone().together(|| {
            let mut session = open(Options::new().threads(1).on(ranks))?;
            session.run(&mut Nobody).map(|()| session.simulation.state_hash())
        })
    });
    assert!(ends.iter().all(|end| *end == ends[0]));
    ends.swap_remove(0)
}

fn to(folder: &Path) -> Destination {
    Destination { folder: Some(folder.into()), force: false, picture: false }
}

/// The tables and `final.csv`, by their paths within the folder.
fn tables(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let within =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let files = within(folder).flat_map(|it| within(&it).collect::<Vec<_>>());
    let files = files
        .filter(|it| it.extension() == Some("parquet".as_ref()))
        .chain([folder.join("final.csv")]);
    files.map(|it| (it.strip_prefix(folder).unwrap().into(), fs::read(&it).unwrap())).collect()
}

fn assert_same_tables(found: &Path, expected: &Path) {
    let (found, expected) = (tables(found), tables(expected));
    assert!(found.keys().eq(expected.keys()) && found.len() > 3, "{:?}", found.keys());
    expected.iter().for_each(|(name, bytes)| assert!(found[name] == *bytes, "{name:?} differs"));
}

#[test]
fn ranks_write_the_very_tables_of_one_process_and_resume_on_any_number() {
    let crowd = ["params.birds=10500", "run.ticks=30"];
    let scenes = [
        ("tests/data/ranks/gossip.toml", &[][..]),
        ("tests/data/ranks/smelter.toml", &[]),
        ("tests/data/ranks/station.toml", &[]),
        ("scenes/flocking.toml", &crowd),
    ];
    for (scene, changes) in scenes {
        let home = TempDir::new().unwrap();
        let [alone, shared, broken] =
            ["alone", "shared", "broken"].map(|name| home.path().join(name));
        let begin = |options: Options, folder: &Path| {
            Session::begin(
                scene.as_ref(),
                &changes.iter().copied().fold(options, Options::set),
                &to(folder),
            )
        };
        let hash = finish(1, |options| begin(options, &alone)).unwrap();
        assert_eq!(finish(3, |options| begin(options, &shared)).unwrap(), hash, "{scene}");
        assert_same_tables(&shared, &alone);
        assert_eq!(last_state(&shared, &Options::new()).unwrap().0.state_hash(), hash);

        // Only the last checkpoint is lost.
        finish(8, |options| begin(options.set("run.checkpoint_every=13"), &broken)).unwrap();
        for count in [2, 1, 3] {
            let checkpoints =
                fs::read_dir(broken.join("checkpoints")).unwrap().map(|it| it.unwrap().path());
            fs::write(checkpoints.max().unwrap(), "torn").unwrap();
            assert_eq!(
                finish(count, |options| Session::resume(&broken, None, &options)).unwrap(),
                hash
            );
            assert_same_tables(&broken, &alone);
        }
    }
}

#[test]
fn a_fork_on_ranks_is_that_of_one_process() {
    let home = TempDir::new().unwrap();
    let parent = home.path().join("parent");
    let scene = Path::new("tests/data/ranks/smelter.toml");
    finish(2, |options| Session::begin(scene, &options.ticks(10), &to(&parent))).unwrap();
    let changes = ["actors.gnat.vars.eaten=5.0".to_owned(), "scents.fume.decay=0.2".to_owned()];
    let fork = ForkRequest { from: &parent, seed: Some(5), ticks: Some(20), changes: &changes };
    let [alone, shared] = [1, 3].map(|count| {
        let folder = home.path().join(count.to_string());
        finish(count, |options| Session::fork(&fork, &options, &to(&folder))).unwrap();
        folder
    });
    assert_same_tables(&shared, &alone);
}

#[test]
fn a_fault_on_one_rank_is_in_the_manifest_and_a_folder_in_the_way_ends_all() {
    let home = TempDir::new().unwrap();
    let scene = home.path().join("a.toml");
    fs::write(&scene, "world.size = [50, 50]\nactors.bee = { spec = 'a.act', count = 40 }")
        .unwrap();
    fs::write(
        home.path().join("a.act"),
        "A = move!([0, 1 / (if id == 33 then now - 6 else 9)]).tick.A",
    )
    .unwrap();
    let folder = home.path().join("run");
    let run = || finish(4, |options| Session::begin(&scene, &options, &to(&folder))).unwrap_err();
    assert!(run().problems()[0].message.starts_with("bee 33 at tick 6"));
    assert!(fs::read_to_string(folder.join("manifest.json")).unwrap().contains("bee 33 at tick 6"));
    assert!(run().problems()[0].message.ends_with("holds results already"));
}
