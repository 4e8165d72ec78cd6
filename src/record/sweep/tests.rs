//! Shards on file systems whose locks are absent, or keep readers out.

use super::{Plan, Shard, Sweep};
use crate::runtime::Options;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

fn project() -> TempDir {
    let home = TempDir::new().unwrap();
    let scene = "params.motes = 1\nrun.ticks = 1\nactors.mote.count = 'motes'";
    fs::write(home.path().join("scene.toml"), scene).unwrap();
    home
}

fn open(folder: &Path, shard: Option<Shard>) -> Sweep {
    let plan = Plan {
        scene: &folder.with_file_name("scene.toml"),
        options: Options::new().threads(1),
        vary: &["params.motes=1..4".to_owned()],
        sample: &[],
        samples: 1,
        points: None,
        replicates: 2,
        shard,
        folder,
        force: false,
    };
    Sweep::open(&plan).unwrap()
}

fn ending_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = crate::record::folder::names::sweep_files(folder).collect::<Vec<_>>();
    files.retain(|path| path.extension() == Some(extension.as_ref()));
    files
}

#[test]
fn a_shard_that_runs_twice_at_once_loses_and_repeats_no_row() {
    let home = project();
    let [whole, shared] = ["whole", "shared"].map(|name| home.path().join(name));
    let alone = open(&whole, None);
    alone.work(&|| ()).unwrap();
    alone.finish().unwrap();

    let shards = [0, 0, 1].map(|index| {
        // A lock on a file that is gone stops nobody.
        ending_in(&shared, "lock").iter().for_each(|lock| fs::remove_file(lock).unwrap());
        open(&shared, Some(Shard { index, count: 2 }))
    });
    shards.iter().for_each(|shard| shard.work(&|| ()).unwrap());
    assert_eq!(ending_in(&shared, "journal").len(), 3);
    for shard in shards {
        assert_eq!(shard.finish().unwrap().missing, 0);
    }
    let table = |folder: &Path| fs::read_to_string(folder.join("results.csv")).unwrap();
    assert_eq!(table(&shared), table(&whole));
}

#[test]
fn no_file_that_another_shard_reads_is_locked() {
    let home = project();
    let folder = home.path().join("out");
    let sweep = open(&folder, Some(Shard { index: 0, count: 2 }));
    sweep.work(&|| ()).unwrap();
    let journals = ending_in(&folder, "journal");
    assert_eq!(journals.len(), 1);
    for path in [&journals[0], &folder.join("manifest.json"), &folder.join("inputs/scene.toml")] {
        File::open(path).unwrap().try_lock().unwrap();
    }
    let again = sweep.results.journals.claim(Shard { index: 0, count: 2 }).err().unwrap();
    assert!(again.to_string().contains("another process is doing shard 0/2"), "{again}");
}
