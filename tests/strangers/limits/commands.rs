//! The limits on what a command is asked to make.

use super::{Home, both_sides, each, file, up_to};

/// Runs a command on a scene, with the size in the place of `N` in both.
fn command(scene: &str, line: &str) -> impl Fn(&Home, u64) -> String {
    move |home, size| {
        home.write("a.toml", scene.replace('N', &size.to_string()));
        line.replace('N', &size.to_string())
    }
}

const ANT: &str = "world.size = [9, 9]\nactors.ant.count = 1\nrun.ticks = 1";

#[test]
fn pictures_and_exports() {
    up_to(8192, command(ANT, "render a.toml -o N.png --width N --height 16 --threads 1"));
    let long = "world.size = [9, 9]\nrun.ticks = 200000";
    both_sides(99_999, 100_000, "100000", command(long, "export a.toml -o N.glb --to N --every 1"));
    let crowd = "world.size = [999, 999]\nactors.ant.count = N\nrun.ticks = 0";
    both_sides(50_000, 200_001, "200000", command(crowd, "export a.toml -o N.glb --threads 1"));
    let apart = "run.ticks = 0\nsolids = [{ shape = 'sphere', radius = 1 }, \
                 { shape = 'sphere', radius = 1, at = [N, N, N] }]";
    both_sides(100, 512, "134217728", command(apart, "export a.toml -o N.vti --threads 1"));
}

#[test]
fn threads_trails_states_seeds_and_sweeps() {
    let run = "run a.toml --no-picture --out N --threads";
    both_sides(16, 1025, "1 to 1024", command(ANT, &format!("{run} N")));
    up_to(10_000, command(&format!("{ANT}\nactors.ant.trails = N"), &format!("{run} 1")));
    up_to(100_000_000, command(ANT, "check a.toml --max-states N"));
    both_sides(100, 1_000_001, "1000000", command(ANT, "test a.toml --threads 1 --seeds N"));
    let sweep = "sweep a.toml --threads 1 --out N --vary actors.ant.count=1..";
    both_sides(100, 1_000_001, "1000000 values", command(ANT, &format!("{sweep}N")));
    both_sides(50, 50_000_001, "100000000 runs", command(ANT, &format!("{sweep}2 --replicates N")));
}

#[test]
fn the_transitions_the_memory_and_the_work_of_a_check() {
    let loops = |n| {
        let lines = each(n, |i| format!("({},a{},{})\n", i % 40, i / 1600, i / 40 % 40));
        format!("des (0,{n},40)\n{lines}")
    };
    up_to(1_600_000, file("a.aut", "check --max-states 40", loops));
    both_sides(300, 3_000, "more memory", |home, n| {
        let slide = each(n, |i| format!("P{i} = tau.P{} + s{i}.0;", i + 1));
        home.write("a.ccs", format!("{slide} P{n} = 0; Q = P0 + s1.0;"));
        "equiv a.ccs P0 Q --max-states 9000 --by weak".into()
    });
    both_sides(100, 3_000, "more work", |home, n| {
        home.write("a.ccs", format!("P = {}P;", "a.".repeat(9000)));
        format!("check a.ccs --max-states 9000 --formula {}(tt)", "(<a>tt)and".repeat(n as usize))
    });
}

#[test]
fn rows_in_a_file_of_a_table() {
    let run = "run a.toml --no-picture --threads 1 --out N --set record.rows_per_file=N";
    up_to(1 << 24, command(ANT, run));
}
