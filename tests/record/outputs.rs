//! Nothing of the user's is written over or exposed.

use super::Home;
use std::fs;

/// A wind of 24 by 24 voxels that stands still.
fn calm() -> Vec<u8> {
    let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (24, 24, 2), }";
    let header = format!("{header:117}\n");
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[0; 24 * 24 * 2 * 4]].concat()
}

#[test]
fn no_command_writes_over_what_it_reads() {
    let home = Home::new();
    home.write("p/breeze.npy", calm());
    home.write("p/herd.csv", "x,y\n3,4\n");
    home.write(
        "p/b.toml",
        "world.size = [24, 24]\nrun.ticks = 2\nwind.field = 'breeze.npy'\n\
         scents.hay.diffusivity = 0.1\nactors.cow.from = 'herd.csv'",
    );
    home.write("loop.aut", "des (0,2,2)\n(0,a,1)\n(1,a,0)\n");
    home.ok("run p/b.toml --no-picture --out a");
    fs::hard_link(home.path("p/herd.csv"), home.path("twin.png")).unwrap();
    home.write("wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    fs::hard_link(home.path("wedge.obj"), home.path("wedge.png")).unwrap();
    let before = home.results("p");
    for line in [
        "export p/b.toml -o p/breeze.npy",
        "export a -o p/../p/breeze.npy",
        "export a -o p/herd.csv",
        "render p/b.toml -o twin.png",
        "photo p/b.toml -o twin.png",
        "atlas a -o twin.png",
        "voxelize wedge.obj --voxel 0.5 -o wedge.png",
        "lts loop.aut -o ./loop.aut",
    ] {
        home.refused(line, "is an input");
    }
    assert!(home.results("p") == before);
    fs::rename(home.path("p"), home.path("moved")).unwrap();
    home.refused("export a -o moved/breeze.npy", "is an input");
    home.ok("export a -o moved/hay.npy");
}

#[test]
fn no_command_writes_into_the_files_of_a_run_or_a_sweep() {
    let home = Home::new();
    home.ok("run scenes/a.toml --ticks 3 --out a");
    home.ok("sweep scenes/a.toml --ticks 1 --out s");
    home.write("loop.aut", "des (0,1,1)\n(0,a,0)\n");
    let before = home.results("a");
    for line in [
        "export a -o a/final.csv",
        "export a -o a/metrics/all.csv",
        "export a -o s/results.csv",
        "export s -o s/results.csv",
        "export scenes/a.toml -o a/inputs/musk.npy",
        "render a -o a/picture.png",
        "render a -o a/checkpoints/more/##.png",
        "lts loop.aut -o a/trajectories/loop.dot",
        "run scenes/a.toml --out a/inputs --force",
        "new a/probes/demo",
        "test a/inputs/scenes/a.toml --ticks 1 --record",
        "fork a --out a/events/branch",
        "sweep scenes/a.toml --out a/metrics/sweep",
    ] {
        home.refused(line, "belongs to the results in");
    }
    for line in [
        "fork a --out a --force",
        "fork a --out scenes/../a",
        "fork a/checkpoints/0000000003.checkpoint --out a --force",
    ] {
        home.refused(line, "which it comes from");
    }
    for line in [
        "run a/inputs/scenes/a.toml --out a --force",
        "sweep a/inputs/scenes/a.toml --out a --force",
        "run scenes/a.toml --set actors.stone={from='../a/final.csv'} --out a --force",
    ] {
        home.refused(line, "is an input");
    }
    let mut after = home.results("a");
    after.remove(std::path::Path::new(".turn"));
    assert!(after == before);
    home.ok("export a -o a/tracks.csv");
    home.ok("fork a --no-picture --out a/branch");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = Home::new();
    let mode = |name: &str| home.path(name).metadata().unwrap().permissions().mode() & 0o777;
    let set_mode = |name: &str, mode| {
        fs::set_permissions(home.path(name), fs::Permissions::from_mode(mode)).unwrap();
    };
    home.ok("run scenes/a.toml --ticks 2 --out a");
    home.write("loop.aut", "des (0,1,1)\n(0,a,0)\n");
    let commands =
        [("export a", "csv"), ("export a", "usda"), ("render a", "png"), ("lts loop.aut", "dot")];
    for (command, extension) in commands {
        let [real, soft, hard] =
            ["store/real", "soft", "hard"].map(|it| format!("{it}.{extension}"));
        home.write(&real, "old");
        set_mode(&real, 0o640);
        symlink(&real, home.path(&soft)).unwrap();
        home.ok(&format!("{command} -o {soft}"));
        assert!(home.path(&soft).is_symlink() && home.read(&real) != b"old", "{extension}");
        assert_eq!(mode(&real), 0o640);

        home.write(&real, "old");
        fs::hard_link(home.path(&real), home.path(&hard)).unwrap();
        home.ok(&format!("{command} -o {hard}"));
        assert!(home.read(&real) != b"old" && home.read(&real) == home.read(&hard));
    }
    symlink("store/new.csv", home.path("ahead.csv")).unwrap();
    home.ok("export a -o ahead.csv");
    assert_eq!(home.read("store/new.csv"), home.read("soft.csv"));
    symlink("a/final.csv", home.path("sly.csv")).unwrap();
    home.refused("export a -o sly.csv", "belongs to the results in");
    home.write("locked.csv", "old");
    set_mode("locked.csv", 0o444);
    assert!(home.ask("export a -o locked.csv").2.contains("read-only"));
    assert_eq!(home.read("locked.csv"), b"old");

    let own = ["a/final.csv", "a/picture.png", "a/manifest.json", "a/metrics/0000000000.parquet"];
    own.iter().for_each(|name| set_mode(name, 0o600));
    home.ok("resume a --ticks 4");
    assert_eq!(own.map(mode), [0o600; 4]);
}

#[test]
fn a_tables_folder_never_holds_a_draft_and_resume_clears_those_of_a_crash() {
    let home = Home::new();
    let busy = "--set record={every=1,rows_per_file=40} --ticks 100000000 --threads 1";
    let mut child = home.start(&format!("run scenes/a.toml --no-picture --out a {busy}"));
    let strangers = std::cell::RefCell::new(Vec::new());
    super::until(&mut child, || {
        let entries = fs::read_dir(home.path("a/trajectories")).into_iter().flatten().flatten();
        let names: Vec<_> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        strangers.borrow_mut().extend(names.iter().filter(|it| !it.ends_with(".parquet")).cloned());
        names.len() > 60
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(strangers.into_inner(), [""; 0]);

    let drafts = ["a/.sillage-left.part", "a/trajectories/.0000000007.parquet.part"];
    drafts.iter().for_each(|name| home.write(name, "half"));
    home.ok("resume a --ticks 2");
    assert!(drafts.iter().all(|name| !home.path(name).exists()));
}
