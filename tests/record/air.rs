//! What a run says of its wind, and how it resumes in one.

use super::Home;

fn warnings(scene: &str) -> String {
    let home = Home::new();
    home.write("b.toml", scene);
    let (status, _, said) = home.ask("run b.toml --no-picture --ticks 2");
    assert_eq!(status, 0, "{said}");
    said
}

#[test]
fn a_run_says_when_the_voxels_blur_a_scent_and_what_would_serve() {
    let said = |wind: &str, scent: &str| {
        warnings(&format!(
            "world = {{ size = [30, 30], boundary = 'open' }}\nwind.velocity = {wind}\nscents.gas = {{ {scent} }}"
        ))
    };
    let thin = said("[1, 0.09]", "diffusivity = 1e-4");
    assert!(
        ["the voxels blur `gas`", "use voxels of", "filaments ="]
            .iter()
            .all(|it| thin.contains(it))
    );
    assert_eq!(said("[1, 0]", "diffusivity = 1e-4"), "");
    assert_eq!(said("[1, 1]", "diffusivity = 0.1"), "");
    assert_eq!(said("[1, 1]", "diffusivity = 0, filaments = { per_second = 1, width = 1 }"), "");
}

#[test]
fn a_run_says_when_a_fan_blows_into_a_sealed_room() {
    let fan = "world.size = [9, 9]\nscents.gas = {}\ninlets = [{ at = [0, 4], size = [1, 2], speed = 1 }]\n";
    assert!(warnings(fan).contains("slowed or stopped"));
    assert_eq!(warnings(&format!("{fan}outlets = [{{ at = [9, 4], size = [1, 2] }}]")), "");
}

#[test]
fn a_run_in_a_wind_that_a_door_turns_resumes_to_the_same_state() {
    let home = Home::new();
    home.write(
        "b.toml",
        "world = { size = [30, 20], boundary = 'open' }\nrun.ticks = 40\n\
         wind = { velocity = [1, 0.2], meander = { angle = 0.5, interval = 9, length = 12 } }\n\
         scents = { gas = {}, smoke.filaments = { per_second = 4, width = 0.3, growth = 0.02 } }\n\
         sources = [{ scent = 'gas', at = [3, 10], rate = 1 }, { scent = 'smoke', at = [3, 9], rate = 1 }]\n\
         solids = [{ shape = 'box', size = [2, 10], at = [15, 10], keyframes = [{ time = 0 }, { time = 40, rotate = 90 }] }]",
    );
    let whole = home.ok("run b.toml --no-picture --out whole --threads 1");
    home.ok("run b.toml --no-picture --out part --ticks 17");
    assert!(whole["state_hash"].is_string());
    assert_eq!(home.ok("resume part --ticks 40")["state_hash"], whole["state_hash"]);
}
