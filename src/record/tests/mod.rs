//! Whichever call to the disk fails, the error is clear and nothing that was safe is lost.

mod ranks;

use super::disk::faults::{self, Fault};
use super::folder::checkpoint::{CHECKPOINTS, EXTENSION};
use super::{Destination, Plan, RunObserver, Session, Sweep, disk};
use crate::base::diagnostic::{Error, ErrorKind};
use crate::runtime::{Options, Simulation};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const SCENE: &str = r#"
params.motes = 3
run = { ticks = 7, checkpoint_every = 2 }
record = { every = 2, rows_per_file = 7, events = false }
actors.mote = { count = "motes", speed = 1, region = { radius = 2 } }
metrics.total = "last.total + count(mote)"
"#;

struct Nobody;

impl RunObserver for Nobody {
    fn watch(&mut self, _: &Simulation) {}

    fn extra_state(&self) -> Vec<u8> {
        Vec::new()
    }
}

/// In memory where there is such a place, since these tests sync thousands of times.
fn scratch() -> TempDir {
    let home = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap();
    fs::write(home.path().join("scene.toml"), SCENE).unwrap();
    home
}

fn finish(session: Result<Session, Error>) -> Result<String, Error> {
    let mut session = session?;
    session.run(&mut Nobody).map(|()| session.simulation.state_hash())
}

fn run(folder: &Path) -> Result<String, Error> {
    let to = Destination { folder: Some(folder.into()), force: true, picture: false };
    finish(Session::begin(&folder.with_file_name("scene.toml"), &Options::new().threads(1), &to))
}

fn resume(folder: &Path, ticks: Option<u64>) -> Result<Session, Error> {
    Session::resume(folder, ticks, &Options::new().threads(1))
}

fn tables(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let parts =
        ["trajectories", "metrics"].into_iter().flat_map(|name| disk::entries(&folder.join(name)));
    let read =
        |path: PathBuf| (path.strip_prefix(folder).unwrap().into(), fs::read(&path).unwrap());
    parts.chain([folder.join("final.csv")]).map(read).collect()
}

fn last_checkpoint(folder: &Path) -> Option<u64> {
    disk::numbered(&folder.join(CHECKPOINTS), EXTENSION).last().map(|file| file.0)
}

fn assert_clear(error: &Error, fault: Fault) {
    let cause =
        if matches!(fault, Fault::Full(_)) { "no storage space" } else { "the disk failed" };
    let message = &error.problems()[0].message;
    assert!(
        message.starts_with("cannot write /") && message.ends_with(cause),
        "{fault:?}: {message}"
    );
    assert_eq!(error.kind(), ErrorKind::Fault);
}

/// Every call fails in turn, for a moment or for good, and the disk fills at many sizes.
fn every_fault((calls, bytes): (u64, u64)) -> impl Iterator<Item = Fault> {
    let full = (0..bytes - 200).step_by(bytes as usize / 100).map(Fault::Full);
    (0..calls).map(Fault::Once).chain((0..calls).map(Fault::From)).chain(full)
}

#[test]
fn a_run_whose_disk_fails_resumes_from_its_last_checkpoint() {
    let home = scratch();
    let unbroken = home.path().join("unbroken");
    let (hash, used) = faults::with(Fault::None, || run(&unbroken).unwrap());
    assert!(used.0 > 80);
    let mut reached = None;
    for (index, fault) in every_fault(used).enumerate() {
        let folder = home.path().join(index.to_string());
        assert_clear(&faults::with(fault, || run(&folder)).0.unwrap_err(), fault);
        let safe = last_checkpoint(&folder);
        if matches!(fault, Fault::From(_)) {
            assert!(safe >= reached, "{fault:?} lost a checkpoint");
            reached = safe;
        }
        let again = if folder.join("inputs/scene.toml").exists() {
            let session = resume(&folder, None).unwrap();
            assert_eq!((session.simulation.now(), session.warnings.len()), (safe.unwrap_or(0), 0));
            finish(Ok(session))
        } else {
            run(&folder)
        };
        assert_eq!(again.unwrap(), hash, "{fault:?}");
        assert!(tables(&folder) == tables(&unbroken), "{fault:?}");
    }
    assert_eq!(reached, Some(7));
}

#[test]
fn a_resume_whose_disk_fails_can_be_resumed_again() {
    let home = scratch();
    let extend = |folder: &Path| finish(resume(folder, Some(11)));
    let unbroken = home.path().join("unbroken");
    run(&unbroken).unwrap();
    let (hash, used) = faults::with(Fault::None, || extend(&unbroken).unwrap());
    for (index, fault) in every_fault(used).enumerate() {
        let folder = home.path().join(index.to_string());
        run(&folder).unwrap();
        assert_clear(&faults::with(fault, || extend(&folder)).0.unwrap_err(), fault);
        assert!(last_checkpoint(&folder) >= Some(7));
        assert_eq!(extend(&folder).unwrap(), hash, "{fault:?}");
        assert!(tables(&folder) == tables(&unbroken), "{fault:?}");
    }
}

#[test]
fn a_sweep_whose_disk_fails_is_finished_by_the_same_command() {
    let home = scratch();
    let scene = home.path().join("scene.toml");
    let vary = ["params.motes=1..3".to_owned()];
    let sweep = |folder: &Path| {
        let options = Options::new().threads(1);
        let scene = &*scene;
        let vary = &vary[..];
        let sample = &[][..];
        let plan = Plan {
            scene,
            options,
            vary,
            sample,
            samples: 1,
            points: None,
            replicates: 2,
            shard: None,
            folder,
            force: false,
        };
        let sweep = Sweep::open(&plan)?;
        sweep.work(&|| ())?;
        sweep.finish()?;
        Ok::<_, Error>(
            ["results.csv", "results.parquet"].map(|name| fs::read(folder.join(name)).unwrap()),
        )
    };
    let (expected, used) =
        faults::with(Fault::None, || sweep(&home.path().join("unbroken")).unwrap());
    for (index, fault) in every_fault(used).enumerate() {
        let folder = home.path().join(index.to_string());
        assert_clear(&faults::with(fault, || sweep(&folder)).0.unwrap_err(), fault);
        assert!(sweep(&folder).unwrap() == expected, "{fault:?}");
    }
}

#[test]
fn a_checkpoint_of_a_newer_format_is_refused_and_not_passed_over() {
    let home = scratch();
    let folder = home.path().join("run");
    run(&folder).unwrap();
    let path = disk::number_in(&folder.join(CHECKPOINTS), 7, EXTENSION);
    let mut bytes = fs::read(&path).unwrap();
    bytes[16] += 1;
    let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[16..]);
    bytes[8..16].copy_from_slice(&checksum.to_le_bytes());
    fs::write(&path, &bytes).unwrap();
    let error = resume(&folder, None).err().unwrap();
    assert!(error.to_string().contains("from a newer Sillage"), "{error}");
    assert_eq!(fs::read(&path).unwrap(), bytes);
}
