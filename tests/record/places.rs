use super::{Home, column};

const SCENE: &str = r#"
params.pace = 1.0
world = { size = [8, 8, 6], voxel = 0.5, dt = 0.2 }
run = { ticks = 30 }
solids = [{ terrain = "ground.asc" }, { plan = "../plans/hut.map", at = [1, 1, 1], height = 2 }]
actors.goat = { spec = "goat.act", params.pace = "pace", count = 25, radius = 0.3, walks = true, region = { at = [4, 4, 5], size = [7, 7, 0] } }
actors.hiker = { replay = { file = "hikers.csv", frame_rate = 1 }, radius = 0.4, walks = true }
"#;

#[test]
fn a_run_among_real_places_and_tracks_goes_on_from_its_own_copies() {
    let home = Home::new();
    home.write("hill/a.toml", SCENE);
    home.write(
        "hill/goat.act",
        "param pace = 1.0\nRoam = move!(pace * random_direction()).tick.Roam",
    );
    home.write("hill/ground.asc", "ncols 2\nnrows 2\ncellsize 4\n1 1.5\n1 2");
    home.write("plans/hut.map", "type octile\nheight 2\nwidth 2\nmap\n@@\n@.");
    home.write(
        "hill/hikers.csv",
        "id,frame,x,y\n7,0,1,7\n7,4,7,1\n8,1,7,7\n8,9,1,3\n9,3,4,1\n9,5,4,7",
    );
    let whole = home.ok("run hill/a.toml --no-picture --out whole")["state_hash"].clone();
    home.ok("run hill/a.toml --no-picture --out parts --ticks 12");
    ["hill", "plans"].iter().for_each(|it| std::fs::remove_dir_all(home.path(it)).unwrap());

    let fork = |rest: &str| {
        home.ok(&format!("fork parts --no-picture --ticks 30 {rest}"))["state_hash"].clone()
    };
    assert_eq!(fork("--out same"), whole);
    assert_ne!(fork("--out other --seed 9 --set params.pace=2.0"), whole);
    let hikers = |run: &str| {
        let mut rows = home.rows(&format!("{run}/final.csv"));
        rows.retain(|row| row["kind"] == "hiker");
        rows
    };
    assert!(hikers("other") == hikers("whole") && hikers("whole").len() == 1);
    assert_eq!(home.ok("resume parts --ticks 30 --threads 2")["state_hash"], whole);
    let events = home.table("parts", "events");
    assert_eq!(events, home.table("whole", "events"));
    assert_eq!(column(&events, "tick"), ["5", "15", "21", "26"]);
    assert_eq!(column(&events, "id"), ["1", "2", "0", "2"]);
}
