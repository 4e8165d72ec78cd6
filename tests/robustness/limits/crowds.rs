//! The limits on what a whole crowd piles up. Each takes gigabytes to reach, so `.ci/run` runs them.

use super::{Home, both_sides_in, each};

const PLANE: &str = "world.size = [99, 99]";
const RUN: &str = "run a.toml --no-picture --threads 2 --out out --force";

/// Ants follow the spec in the scene, with the size in the place of `N` in both.
#[track_caller]
fn ants(sizes: [u64; 2], words: &str, scene: &str, spec: &str, command: &str) {
    both_sides_in(&Home::roomy(), sizes, words, |home, size| {
        let scene = format!("record = false\nactors.ant.spec = 'a.act'\n{scene}");
        home.write("a.toml", scene.replace('N', &size.to_string()));
        home.write("a.act", spec.replace('N', &size.to_string()));
        command.replace('N', &size.to_string())
    });
}

#[track_caller]
fn in_a_tick(sizes: [u64; 2], words: &str, scene: &str, spec: &str) {
    ants(sizes, words, scene, spec, &format!("{RUN} --ticks 1"));
}

fn repeated(action: &str) -> String {
    format!("var n = 0\nA = when (n < N) {action}.set(n: n + 1).A else tick.A")
}

#[test]
#[ignore = "takes gigabytes"]
fn signals() {
    let crowd = format!("{PLANE}\nactors.ant.count = N");
    let hears = "else hi?all.tick.A";
    let broadcast = format!("signal hi\nA = hi!(range: 999).tick.A {hears}");
    in_a_tick([11_585, 11_586], "134217728 signals", &crowd, &broadcast);
    let to = |kind| format!("signal hi\nA = near({kind}, 999)?all.hi!(to: all).tick.A {hears}");
    in_a_tick([5_793, 5_794], "33554432 requests", &crowd, &to("ant"));
    let one_batch = format!("{PLANE}\nactors.ant.count = 256\nactors.stone.count = N");
    in_a_tick([32_768, 32_769], "8388608 requests", &one_batch, &to("stone"));
}

#[test]
#[ignore = "takes gigabytes"]
fn births_and_uses_of_scent() {
    let crowd = format!("{PLANE}\nactors.ant.count = 1000000\nrun.max_actors = 33554432");
    in_a_tick([32, 33], "33554432 actors", &crowd, &repeated("spawn!(ant)"));
    let scented = format!("{crowd}\nscents.musk.diffusivity = 0.1");
    in_a_tick([33, 340], "33554432 requests", &scented, &repeated("emit!(musk, 1)"));
}

#[test]
#[ignore = "takes gigabytes"]
fn vars_and_kept_names() {
    let crowd = format!("{PLANE}\nactors.ant.count = N\nrun.ticks = 1");
    let test = "test a.toml --seeds 1 --threads 2";
    let over = "over twice `run.max_values`";
    let each_of_all = |text: &str| each(100, |i| text.replace('I', &i.to_string()));
    let vars = each_of_all("var aI = position\nvar bI = position.x\n");
    let spec = format!("{vars}A = set({}).tick.A", each_of_all("aI: -aI, "));
    ants([1_000_000, 1_000_001], over, &crowd, &spec, test);
    let spec = format!(
        "A = let ({}) tick.move!([0, 0]{}).0",
        each_of_all("aI: position + [I, 0], "),
        each(25, |i| {
            format!(" + (a{} + a{} + a{} + a{})", 4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3)
        })
    );
    ants([1_333_333, 10_000_000], over, &crowd, &spec, test);
    let crowd = format!("{PLANE}\nactors.ant.count = 100000");
    let spawn = format!("spawn!(ant, {})", each_of_all("vI: 1, "));
    let spec = each_of_all("var vI = 0\n") + &repeated(&spawn);
    in_a_tick([3, 4], "33554432 requests", &crowd, &spec);
}

#[test]
#[ignore = "takes gigabytes"]
fn bodies_that_must_not_overlap() {
    let crowd = "world.size = [99999, 99999]\nrun.max_actors = 33554432\n\
                 actors.ant.count = N\nactors.ant.radius = 0.5";
    ants([1 << 25, (1 << 25) + 1], "33554432", crowd, "A = tick.A", &format!("{RUN} --ticks 0"));
}

#[test]
#[ignore = "takes gigabytes"]
fn what_is_sensed() {
    let stones = format!("{PLANE}\nactors.stone.count = 10000");
    in_a_tick([6_700, 6_720], "67108864 group", &stones, &repeated("near(stone, 999)?all"));
    let air = "world = { size = [99, 99, 99], boundary = 'wrap' }\nactors.ant.count = N\n\
               scents.musk = { diffusivity = 0, initial = 1 }";
    let nose = "sensor nose = olfaction(musk, reach: 4, lag: 2)\nA = tick.smell(nose)?cells.A";
    in_a_tick([1_044_000, 1_045_000], "268435456 cells", air, nose);
}

#[test]
#[ignore = "takes gigabytes"]
fn places_and_routes() {
    let glance = "sensor eye = vision(range: 300, cells: 21, angle: 120deg)\n\
                  sensor map = memory(cell: 1, capacity: 100000)\nA = remember!(map, eye).tick.0";
    in_a_tick(
        [670, 672],
        "67108864 places",
        "actors.ant.count = N\nactors.ant.at = [0, 0, 0]",
        glance,
    );
    let lane = "world.size = [1010, 1]\nactors.ant.count = N\nactors.ant.at = [0.5, 0.5]";
    // With a `leg`, each holds a whole route of its own.
    let plan = "sensor pilot = planner(leg: 2000)\nA = plan!(pilot, [1000.5, 0.5]).tick.0";
    in_a_tick([66_900, 67_200], "67108864 points", lane, plan);
}

#[test]
#[ignore = "takes gigabytes"]
fn views_in_atlases() {
    let spec = "sensor map = atlas()\nsensor lens = camera(range: 1, width: 1024, height: 1024)\n\
                A = add_crossing!(map).add_view!(map, lens).tick.A";
    let void = "actors.ant.count = 32";
    let command = format!("{RUN} --ticks N");
    ants([16, 17], "536870912 pixels", void, spec, &command);
    in_a_tick([32, 100_000], "requests", "actors.ant.count = N", spec);
}

#[test]
#[ignore = "takes gigabytes"]
fn control_states() {
    let coin = |i| {
        format!(
            "P{i} = when (chance(0.5)) tick.Q{i} else tick.R{i}\nQ{i} = tick.Q{i}\nR{i} = tick.tick.R{i}\n"
        )
    };
    let spec = format!("A = 0{}\n{}", each(20, |i| format!(" | P{i}")), each(20, coin));
    let crowd = format!("{PLANE}\nactors.ant.count = N");
    in_a_tick([104_800, 105_400], "100000 control states", &crowd, &spec);
}

#[test]
#[ignore = "takes gigabytes"]
fn exports() {
    let crowd = format!("{PLANE}\nactors.ant.count = 100000\nrun.ticks = 9999");
    let idle = "A = tick.A";
    let export = |format| format!("export a.toml --threads 2 -o N.{format} --every 1 --to N");
    ants([99, 100], "10000000 poses", &crowd, idle, &export("usda"));
    ants([153, 154], "over 512 MiB", &crowd, idle, &export("html"));
}

#[test]
#[ignore = "takes gigabytes"]
fn rectangles_of_solids() {
    // A slab of 386 by 5,418 chunks has two rectangles on each, and one for each along its rim.
    let slab = "world.size = [3088, N, 1]\nrun.ticks = 0\nactors.ant.count = 0\n\
                solids = [{ shape = 'box', size = [99999, 99999, 9] }]";
    let export = "export a.toml --threads 2 -o N.glb";
    ants([43_344, 43_345], "4194304 rectangles", slab, "A = tick.A", export);
}
