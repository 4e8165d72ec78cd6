use super::Home;
use std::fs;
use std::path::Path;

#[test]
fn every_shipped_scene_starts_a_project_that_needs_nothing_else() {
    let home = Home::new();
    let listed = home.ok("new --list");
    let examples = listed["examples"].as_array().unwrap();
    let scenes = fs::read_dir("scenes").unwrap().map(|entry| entry.unwrap().path());
    for scene in scenes.filter(|path| path.extension().is_some_and(|it| it == "toml")) {
        let name = scene.file_stem().unwrap().to_str().unwrap();
        let example = examples.iter().find(|example| example["name"] == name).expect(name);
        assert_ne!(example["summary"], "", "{name} should open with a comment");
        let made = home.ok(&format!("new {name} --from {name}"));
        let copy = made["scene"].as_str().unwrap();
        assert_eq!(home.read(copy), fs::read(&scene).unwrap());
        let options = sillage::Options::new().threads(1).set("run.warmup=0");
        sillage::Simulation::load(home.path(copy), &options).unwrap();
    }
    assert!(home.path("maze/scenes/maze.obj").exists());
    assert!(!home.path("maze/specs/boid.act").exists() && Path::new("specs/boid.act").exists());
}

#[test]
fn a_new_project_overwrites_nothing() {
    let home = Home::new();
    home.ok("new mine");
    home.write("mine/specs/boid.act", "my work");
    home.refused("new mine", "mine is there already");
    home.refused("new a.toml", "a.toml is there already");
    assert_eq!(home.read("mine/specs/boid.act"), b"my work");
    home.refused("new other --from digifles", "`digiflies`");
    assert!(!home.path("other").exists());
}
