//! The limits on what a command is asked to make.

use super::super::Cap;
use super::{Home, both_sides, both_sides_in, each, file, up_to};

/// Runs a command on a scene, with the size in the place of `N` in both.
fn command(scene: &str, line: &str) -> impl Fn(&Home, u64) -> String {
    move |home, size| {
        home.write("a.toml", scene.replace('N', &size.to_string()));
        line.replace('N', &size.to_string())
    }
}

const ANT: &str = "world.size = [9, 9]\nactors.ant.count = 1\nrun.ticks = 1";

#[test]
fn pictures_and_frames() {
    up_to(8192, command(ANT, "render a.toml -o N.png --width N --height 16 --threads 1"));
    let long = "world.size = [9, 9]\nrun.ticks = 200000";
    both_sides(99_999, 100_000, "100000", command(long, "export a.toml -o N.glb --to N --every 1"));
}

#[test]
#[ignore = "takes gigabytes"]
fn the_nodes_and_the_voxels_of_an_export() {
    let home = Home::roomy();
    let crowd = "world.size = [999, 999]\nactors.ant.count = N\nrun.ticks = 0";
    let nodes = command(crowd, "export a.toml -o N.glb --threads 1");
    both_sides_in(&home, [200_000, 200_001], "200000", nodes);
    // Each ball adds a voxel to the box's side.
    let apart = "run.ticks = 0\nsolids = [{ shape = 'sphere', radius = 1 }, \
                 { shape = 'sphere', radius = 1, at = [N, N, N] }]";
    let voxels = command(apart, "export a.toml -o N.vti --threads 1");
    both_sides_in(&home, [510, 511], "134217728", voxels);
}

/// Each ant has 1,000 values.
fn laden_ants(home: &Home, values: u64) -> String {
    home.write("a.act", each(1000, |i| format!("var v{i} = true\n")) + "A = 0");
    let ants = "world.size = [999, 999]\nrun.ticks = 0\nactors.ant = { spec = 'a.act', count = N }";
    command(ants, "export a.toml -o a.usda --threads 1")(home, values / 1000)
}

const TOO_MANY_VALUES: &str = "would hold over 100000000 values of vars";

#[test]
fn an_export_with_too_many_values_is_refused_before_it_holds_them() {
    let home = Home::new();
    let export = laden_ants(&home, 100_001_000);
    let (status, said) = home.ask(&export);
    assert!(status == 2 && said.contains(TOO_MANY_VALUES) && said.contains("--one-in"), "{said}");
    assert!(!home.path("a.usda").exists());
    home.ok(&format!("{export} --one-in 1000"));
}

#[test]
#[ignore = "takes gigabytes"]
fn the_values_of_an_export() {
    both_sides_in(&Home::roomy(), [100_000_000, 100_001_000], TOO_MANY_VALUES, laden_ants);
}

#[test]
#[ignore = "takes gigabytes"]
fn threads() {
    // The cap is on addresses, and each thread sets 16 MiB of them aside for its stack.
    let home = Home::within(Cap { gibibytes: 17, core_seconds: 30 });
    let run = command(ANT, "run a.toml --no-picture --out N --threads N");
    both_sides_in(&home, [1024, 1025], "1 to 1024", run);
}

#[test]
#[ignore = "takes minutes"]
fn seeds_and_states() {
    let home = Home::roomy();
    let seeds = command(ANT, "test a.toml --threads 2 --seeds N");
    both_sides_in(&home, [100_000, 100_001], "100000", seeds);
    let ring =
        |n| format!("des (0,{n},{n})\n") + &each(n, |i| format!("({i},a,{})\n", (i + 1) % n));
    both_sides_in(&home, [2_000_000, 2_000_001], "2000000 states", file("a.aut", "check", ring));
}

#[test]
fn trails_states_and_sweeps() {
    let run = "run a.toml --no-picture --out N --threads 1";
    up_to(10_000, command(&format!("{ANT}\nactors.ant.trails = N"), run));
    up_to(100_000_000, command(ANT, "check a.toml --max-states N"));
    // All of the sweep is planned, and this shard does one run of it.
    let sweep = "sweep a.toml --threads 1 --out N --shard 0/100000000 --vary actors.ant.count=1..";
    up_to(1_000_000, command(ANT, &format!("{sweep}N")));
    let replicates = format!("{sweep}2 --replicates N");
    both_sides(50_000_000, 50_000_001, "100000000 runs", command(ANT, &replicates));
}

#[test]
fn the_transitions_the_memory_and_the_work_of_a_check() {
    let loops = |n| {
        let lines = each(n, |i| format!("({},a{},{})\n", i % 40, i / 1600, i / 40 % 40));
        format!("des (0,{n},40)\n{lines}")
    };
    up_to(1_600_000, file("a.aut", "check --max-states 40", loops));
    both_sides(998, 999, "more memory", |home, n| {
        let slide = each(n, |i| format!("P{i} = tau.P{} + s{i}.0;", i + 1));
        home.write("a.ccs", format!("{slide} P{n} = 0; Q = P0 + s1.0;"));
        "equiv a.ccs P0 Q --max-states 9000 --by weak".into()
    });
    both_sides(1_137, 1_138, "more work", |home, n| {
        home.write("a.ccs", format!("P = {}P;", "a.".repeat(9000)));
        format!("check a.ccs --max-states 9000 --formula {}(tt)", "(<a>tt)and".repeat(n as usize))
    });
}

#[test]
fn rows_in_a_file_of_a_table() {
    let run = "run a.toml --no-picture --threads 1 --out N --set record.rows_per_file=N";
    up_to(1 << 24, command(ANT, run));
}

#[test]
#[ignore = "takes gigabytes"]
fn cells_in_a_file_of_a_table() {
    let files = |actors: u32| {
        let home = Home::roomy();
        // With the 15 columns that all trajectories have, these make 1,024.
        home.write("a.act", each(1009, |i| format!("var v{i} = true\n")) + "A = 0");
        let ants = format!("actors.ant = {{ spec = 'a.act', count = {actors} }}");
        home.write("a.toml", format!("{ants}\nrecord.trajectories.every = 1"));
        home.ok(&format!("{} --ticks 0", super::RUN));
        std::fs::read_dir(home.path("out/trajectories")).unwrap().count()
    };
    assert_eq!([1 << 16, (1 << 16) + 1].map(files), [1, 2]);
}
