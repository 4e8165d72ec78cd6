//! Building and running the peers. Each gives nothing if it, or a tool that it needs, is missing.

use crate::ours::sillage;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;

const STATES: f64 = 344_064.0;

pub struct Peers {
    /// `SILLAGE_PEERS`, or else `../shared/peers`.
    folder: Option<PathBuf>,
    builds: PathBuf,
    verifier: OnceCell<Option<PathBuf>>,
    scheduler_aut: OnceCell<Option<String>>,
}

impl Peers {
    pub fn find() -> Self {
        let folder = std::env::var_os("SILLAGE_PEERS").unwrap_or("../shared/peers".into());
        let builds = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
        std::fs::create_dir_all(&builds).expect("a folder to build in");
        Self {
            folder: Path::new(&folder).canonicalize().ok(),
            builds,
            verifier: OnceCell::new(),
            scheduler_aut: OnceCell::new(),
        }
    }

    fn file(&self, path: &str) -> Option<String> {
        Some(self.folder.as_ref()?.join(path))
            .filter(|path| path.exists())?
            .to_str()
            .map(String::from)
    }

    pub fn flocking_scene(&self) -> Option<String> {
        self.file("../examples/flocking.toml")
    }

    pub fn measuring_scene(&self) -> Option<String> {
        self.file("../cases/speed/measuring.toml")
    }

    pub fn dungeon_scene(&self) -> Option<String> {
        self.file("../cases/ground/dungeon.toml")
    }

    pub fn scheduler(&self) -> Option<String> {
        self.file("scheduler/scheduler_14.ccs")
    }

    /// Runs a Rust peer, which is built for this very processor.
    fn cargo(&self, project: &str, features: &str, arguments: &[&str]) -> Option<String> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "run",
            "--quiet",
            "--release",
            "--locked",
            "--features",
            features,
            "--manifest-path",
            &self.file(&format!("{project}/Cargo.toml"))?,
        ]);
        cargo.arg("--target-dir").arg(&self.builds).env("RUSTFLAGS", "-C target-cpu=native");
        output(cargo.arg("--").args(arguments))
    }

    pub fn krabmaga(&self, birds: u32, threads: u32) -> Option<f64> {
        let features = if threads > 1 { "parallel" } else { "" };
        Some(
            after(
                &self.cargo(
                    "krabmaga",
                    features,
                    &[&birds.to_string(), "100", "1", "relax", &threads.to_string()],
                )?,
                "rate=",
            ) / 1e6,
        )
    }

    pub fn handwritten(&self, arguments: &str) -> Option<f64> {
        Some(
            after(
                &self.cargo("handwritten", "", &arguments.split(' ').collect::<Vec<_>>())?,
                "rate=",
            ) / 1e6,
        )
    }

    /// It needs `SILLAGE_PYTHON`, a Python with the peers' requirements.
    fn python(&self, script: &str, arguments: &str, threads: u32) -> Option<String> {
        let mut python = Command::new(std::env::var_os("SILLAGE_PYTHON")?);
        python.env("OMP_NUM_THREADS", threads.to_string());
        output(python.arg(self.file(script)?).args(arguments.split(' ')))
    }

    pub fn devito(&self) -> Option<f64> {
        let arguments = "--sizes 256 --threads 2 --kinds mask32";
        Some(after(&self.python("stencil/devito_diffusion.py", arguments, 2)?, "mask32\t256\t2\t"))
    }

    pub fn pyamg_seconds(&self) -> Option<f64> {
        Some(after(&self.python("pyamg/wind.py", "128", 1)?, " seconds="))
    }

    pub fn pompy(&self) -> Option<f64> {
        Some(after(&self.python("pompy/plume.py", "time 30", 1)?, "rate="))
    }

    /// Runs a second of a model on a lattice, without set-up.
    pub fn lattice(&self, script: &str, arguments: &str) -> Option<f64> {
        Some(1.0 / after(&self.python(&format!("lattice/{script}.py"), arguments, 1)?, " seconds="))
    }

    /// Simulated seconds a second, for 10,000 people.
    pub fn jupedsim(&self, dt: f64) -> Option<f64> {
        let said =
            self.python("jupedsim/door.py", &format!("10000 1.2 --steps 40 --dt {dt}"), 1)?;
        Some(after(&said, " time=") / after(&said, " secs="))
    }

    pub fn spin(&self) -> Option<f64> {
        let build = || {
            output(
                Command::new("spin")
                    .arg("-a")
                    .arg(self.file("scheduler/scheduler_14.pml")?)
                    .current_dir(&self.builds),
            )?;
            output(
                Command::new("cc")
                    .args(["-O2", "-DNOREDUCE", "-DSAFETY", "-DNOFAIR", "-o", "pan", "pan.c"])
                    .current_dir(&self.builds),
            )?;
            Some(self.builds.join("pan"))
        };
        let report = output(
            Command::new(self.verifier.get_or_init(build).as_ref()?)
                .args(["-m3000000", "-w21"])
                .current_dir(&self.builds),
        )?;
        Some(STATES / after(&report, "elapsed time ") / 1e6)
    }

    pub fn merc_seconds(&self, by: &str) -> Option<f64> {
        let write = || {
            let path = self.builds.join("scheduler.aut").to_str()?.to_owned();
            sillage(&["lts", &self.scheduler()?, "-o", &path]);
            Some(path)
        };
        Some(after(
            &self.cargo(
                "scheduler/merc",
                "",
                &[by, self.scheduler_aut.get_or_init(write).as_ref()?],
            )?,
            "secs=",
        ))
    }
}

/// A program that starts must succeed.
fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok()?;
    assert!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Some(String::from_utf8_lossy(&output.stdout).into())
}

/// The number that follows a label.
fn after(text: &str, label: &str) -> f64 {
    let number =
        text.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    number.unwrap_or_else(|| panic!("no `{label}` in:\n{text}"))
}
