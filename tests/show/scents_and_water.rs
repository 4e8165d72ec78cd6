//! What a picture shows between the eye and the actors: scent and its scale, water and layers.

use super::Home;
use super::pictures::{blob, png};

fn picture(home: &Home, scene: &str) -> (usize, Vec<[u8; 3]>) {
    home.write("s.toml", &format!("run.ticks = 1\n{scene}"));
    home.ok("render s.toml -o s.png --width 400 --height 300");
    png(home.read("s.png"))
}

/// The columns of the ticks under the bar. It runs from column 16 to 156, over four powers of ten.
fn ticks((width, pixels): &(usize, Vec<[u8; 3]>)) -> Vec<usize> {
    (0..170).filter(|x| pixels[287 * width + x] == [200, 208, 225]).collect()
}

#[test]
fn a_scents_scale_puts_the_powers_of_ten_where_they_belong() {
    let home = Home::new();
    // The brightest is 20 mol/m³ in the plane. In the volume, it is 20 mol/m² straight down.
    let plane = "world = { size = [8, 8], voxel = 0.5 }\nscents.a.initial = 20";
    let volume = "world = { size = [8, 8, 2], voxel = 0.25 }\nscents.a.initial = 10\n\
                  cameras.c = { at = [4, 4, 200], towards = [4, 4, 1], angle = '3deg' }";
    for scene in [plane, volume] {
        let found = ticks(&picture(&home, scene));
        let mut misses = found.iter().zip([40, 75, 110, 145]).map(|(x, wanted)| x.abs_diff(wanted));
        assert!(found.len() == 4 && misses.all(|miss| miss <= 2), "{found:?}");
    }
    assert_eq!(ticks(&picture(&home, "world.size = [8, 8]\nscents.a = {}")), [0; 0]);
}

#[test]
fn water_halves_a_things_contrast_at_its_visibility_and_changes_no_result() {
    let home = Home::new();
    let scene = "world.size = [40, 40, 20]\ncameras.c = { at = [20, 5, 10], towards = [20, 15, 10] }\n\
                 actors.a = { at = [20, 15, 10], radius = 1, colour = '#ff0000' }\n";
    let red = |water: &str| {
        let (width, pixels) = picture(&home, &format!("{scene}{water}"));
        let hash = home.ok("run s.toml --out run --force --no-picture")["state_hash"].take();
        (f64::from(pixels[150 * width + 200][0]).powi(2), hash)
    };
    let (clear, hazy) = (red(""), red("water = { colour = '#000080', visibility = 10 }"));
    assert!((hazy.0 / clear.0 - 0.5).abs() < 0.03, "{hazy:?} {clear:?}");
    assert!(clear.1.is_string() && clear.1 == hazy.1);
    assert_eq!(red("water = { level = 5, visibility = 1 }").0, clear.0);
    home.refused("render a.toml -o a.png --set water.level=1", "no room for water");
}

#[test]
fn dense_layers_hide_no_creature() {
    let home = Home::new();
    let scene = "world.size = [20, 20, 20]\ncameras.c.at = [10, -20, 14]\n\
                 actors.a = { at = [10, 10, 10], radius = 1.5, colour = '#ff0000' }\n";
    let layer =
        |name| format!("layers.{name} = {{ initial = 'uniform(0, 1)', colour = '#00c0c0' }}\n");
    let alone = blob(&picture(&home, scene), 0).1;
    let among =
        blob(&picture(&home, &(scene.to_owned() + &["b", "c", "d", "e"].map(layer).concat())), 0).1;
    assert!(alone > 300 && among > alone * 8 / 10, "{among} of {alone}");
}
