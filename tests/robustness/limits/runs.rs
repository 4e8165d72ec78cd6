//! The limits on what actors and scents do.

use super::{Home, RUN, both_sides, each, file, scene, spec, up_to};

#[test]
fn actors_and_what_one_of_them_does() {
    both_sides(127, 128, "127", scene(|n| each(n, |i| format!("[actors.k{i}]\n"))));
    let crowd =
        |n| format!("world.size = [999, 999]\nactors.ant.count = {n}\nrecord.trajectories = false");
    both_sides(100_000, (1 << 25) + 1, "33554432", scene(crowd));
    both_sides(
        64,
        65,
        "64",
        spec(|n| format!("A = {}B\nB = tick.B", "B | ".repeat(n as usize - 1))),
    );
    let steps = |n| format!("var n = 0\nA = when (n < {n}) set(n: n + 1).A else tick.A");
    both_sides(99_999, 100_000, "100000", spec(steps));
    let eye = |n| format!("sensor eye = vision(range: 3, cells: {n})\nA = look(eye)?image.tick.A");
    both_sides(255, 257, "255", spec(eye));
}

#[test]
fn sub_steps_ticks_and_states() {
    let quick = |n| {
        format!("world.size = [4, 4]\nscents.musk = {{ initial = 1, diffusivity = {} }}", n / 4)
    };
    // A sub-step takes a load of 0.9.
    both_sides(90_000, 90_004, "sub-steps", scene(quick));
    let long = |n| format!("run.ticks = {n}");
    both_sides((1 << 31) - 1, 1 << 31, "2147483647", file("a.toml", "check", long));
    let ring = |n| each(n, |i| format!("P{i} = a{i}.P{};\n", (i + 1) % n));
    both_sides(500, 501, "--max-states", file("a.ccs", "check --max-states 500", ring));
}

#[test]
fn a_run_that_grows_without_bound_stops_with_a_checkpoint_that_goes_on() {
    let rabbits = "world.size = [99, 99]\nactors.rabbit.spec = 'a.act'";
    let fumes = "scents.fume = { diffusivity = 0.15, floor = 1e-30 }\n\
                 sources = [{ scent = 'fume', at = [0, 0, 0], rate = 1 }]";
    for (scene, key, bound) in [
        (rabbits, "max_actors", 1_000),
        (rabbits, "max_values", 1_000),
        (fumes, "max_scent_voxels", 10_000),
    ] {
        let home = Home::new();
        home.write("a.toml", format!("run.ticks = 14\n{scene}"));
        home.write("a.act", "var age = 0\nBreed = spawn!(rabbit).tick.Breed");
        let (status, said) = home.ask(&format!("{RUN} --set run.{key}={bound}"));
        assert!(status == 1 && said.contains(&format!("raise `run.{key}`")), "{said}");
        assert!(said.contains("sillage fork out"), "{said}");
        home.ok("render out -o stopped.png --width 64 --height 64 --threads 1");
        let fork = home.ok(&format!("fork out --no-picture --threads 1 --set run.{key}=9000000"));
        assert!((2..14).contains(&fork["resumed_from"].as_u64().unwrap()));
        assert_eq!(fork["state_hash"], home.ok(RUN)["state_hash"]);
    }
}

#[test]
fn the_values_that_actors_hold() {
    let ants = |text: &'static str, command: &'static str| {
        move |home: &Home, count: u64| {
            let ants = format!("actors.ant = {{ spec = 'a.act', count = {count} }}");
            home.write("a.toml", format!("run = {{ max_values = 1500, ticks = 1 }}\n{ants}"));
            home.write("a.act", text);
            format!("{RUN} {command}")
        }
    };
    let over = "over twice `run.max_values`, which is 1500";
    both_sides(1000, 1001, over, ants("var home = position\nA = 0", ""));
    let kept = "A = let (home: position) tick.move!(home).0";
    both_sides(1000, 1001, over, ants(kept, ""));
    both_sides(500, 501, "the actors hold 1503 values", ants(kept, "--ticks 2"));
    // The name that one keeps takes room for all of its kind.
    let kept_by_one = "A = when (id == 0) let (home: position) tick.move!(home).0 else 0";
    both_sides(1000, 1001, over, ants(kept_by_one, ""));
    both_sides(500, 501, over, ants("var home = position\nA = spawn!(ant).tick.0", ""));
    both_sides(500, 501, over, ants("A = spawn!(ant).let (home: position) tick.move!(home).0", ""));
}

#[test]
fn the_settings_of_devices() {
    for (most, device, action) in [
        (255, "vision(range: 3, samples: N)", "see(it, ant)?ants"),
        (1 << 20, "memory(capacity: N)", "remember!(it, eye)"),
        (1024, "camera(range: 3, width: N)", "frame(it)?pixels"),
        (1024, "camera(range: 3, height: N)", "frame(it)?pixels"),
        (1024, "atlas(crossings: N)", "wipe!(it)"),
        (256, "atlas(routes: N)", "wipe!(it)"),
        (64, "atlas(views: N)", "wipe!(it)"),
        (32, "atlas()", "recognise(it, lens, 1, slide: N)?place"),
        (1 << 22, "planner(budget: N)", "plan!(it, [1, 1])"),
        (16, "planner(margin: N)", "plan!(it, [1, 1])"),
        (100_000, "vision(range: N)", "look(it)?image"),
    ] {
        let others = "sensor eye = vision(range: 3)\nsensor lens = camera(range: 3)";
        let text = format!("{others}\nsensor it = {device}\nA = {action}.tick.A else tick.A");
        up_to(most, spec(|n| text.replace('N', &n.to_string())));
    }
}

#[test]
fn arrays_bins_and_actors_checked_together() {
    let array = |n| format!("var w = array(0 for i in 1..{n})\nA = 0");
    both_sides(1 << 20, (1 << 20) + 1, "at most 1048576 members", spec(array));
    let bins =
        |n| format!("actors.ant = {{}}\nmetrics.h = 'histogram(0, 1, {n}, a.mass for a in ant)'");
    both_sides(10_000, 10_001, "from 1 to 10000", scene(bins));
    let together = |home: &Home, ants: u64| {
        spec(|_| "A = tick.A".into())(home, 0);
        format!("check a.toml --together ant={ants}")
    };
    both_sides(8, 9, "from 1 to 8 actors", together);
}

#[test]
fn what_an_actor_asks_for_in_a_tick() {
    let notes = |n| {
        let note = format!("when (n < {n}) add_crossing!(map).set(n: n + 1).A");
        format!("sensor map = atlas()\nvar n = 0\nA = {note} else tick.A")
    };
    up_to(64, spec(notes));
    let glance = |n| {
        let eye = format!("sensor eye = vision(range: {n}, cells: 25)");
        format!("{eye}\nsensor map = memory()\nA = remember!(map, eye).tick.A")
    };
    both_sides(80_000, 80_001, "2000000 voxels", spec(glance));
    let pairs = |n| {
        let ways = |half: &str| format!("{}{half}", format!("{half} + ").repeat(n as usize - 1));
        format!("A = (Out | In) \\ {{c}}\nOut = {}\nIn = {}", ways("c!.0"), ways("c?.0"))
    };
    both_sides(1024, 1025, "too many to pair", spec(pairs));
}

#[test]
fn the_strength_of_a_scent() {
    let source = |power| {
        let source = format!("{{ scent = 'musk', at = [4, 4], amount = 1e{power} }}");
        format!("world.size = [9, 9]\nscents.musk.diffusivity = 0.1\nsources = [{source}]")
    };
    both_sides(30, 31, "1e30", scene(source));
}

#[test]
fn the_filaments_of_a_tick_and_the_voxels_of_a_sources_box() {
    let shed = |n| format!("scents.gas.filaments = {{ per_second = {n}, width = 1 }}");
    up_to(1 << 24, scene(shed));
    let source = |n| {
        format!(
            "world.dimensions = 2\nscents.gas = {{}}\nsources = [{{ scent = 'gas', at = [0, 0], size = [{n}, 4088], rate = 0 }}]"
        )
    };
    both_sides(8184, 8185, "this box has over", scene(source));
}
