use super::Home;
use super::pictures::{blob, png};

/// The scene as a picture whose world is about 190 pixels wide.
fn picture(home: &Home, scene: &str) -> (usize, Vec<[u8; 3]>) {
    home.write("b.toml", &format!("run.ticks = 0\n{scene}"));
    home.ok("render b.toml -o b.png --width 200 --height 200");
    png(home.read("b.png"))
}

fn layer(size: &str, initial: &str) -> String {
    format!("world.size = {size}\nlayers.it = {{ initial = '{initial}', colour = '#ff0000' }}")
}

#[test]
fn a_layer_is_drawn_in_whole_voxels_and_below_zero_in_another_colour() {
    let home = Home::new();
    let stripe = picture(&home, &layer("[10, 10]", "floor(position.x) == 2"));
    let (middle, area) = blob(&stripe, 0);
    assert!((middle - 52.0).abs() < 2.0 && area.abs_diff(19 * 192) < 250, "{middle} {area}");
    let (width, pixels) = picture(&home, &layer("[10, 10]", "position.x - 5"));
    let [left, right] = [14, 186].map(|column| pixels[90 * width + column]);
    assert!(left[0] < 70 && left[2] > 180 && right[0] > 180 && right[2] < 40, "{left:?} {right:?}");
    assert!(blob(&picture(&home, &layer("[10, 10]", "7")), 0).1 > 30_000);
    assert_eq!(blob(&picture(&home, &layer("[10, 10]", "0")), 0).1, 0);
}

#[test]
fn a_layer_shows_in_a_volume() {
    let home = Home::new();
    let side = |x: u32| {
        let tower = format!("length([position.x - {x}, position.y - 10, 0]) < 2");
        let (middle, area) = blob(&picture(&home, &layer("[20, 20, 10]", &tower)), 0);
        assert!(area > 300, "{area}");
        middle
    };
    assert!(side(3) + 40.0 < side(17));
}

#[test]
fn a_layer_is_exported_with_its_type() {
    let home = Home::new();
    home.write("b.toml", &layer("[3, 2]", "floor(position.x) - 10 * floor(position.y)"));
    home.ok("export b.toml --ticks 0 -o b.npy");
    let bytes = home.read("b.npy");
    let values = npyz::NpyFile::new(&bytes[..]).unwrap().into_vec::<i32>().unwrap();
    assert_eq!(values, [0, 1, 2, -10, -9, -8]);
    home.ok("export b.toml --ticks 0 -o b.vti");
    assert!(String::from_utf8(home.read("b.vti")).unwrap().contains(r#"Name="it" type="Int32""#));
    home.refused("export b.toml --layer at -o b.npy", "there is no layer `at`");
    home.refused("export a.toml --layer it -o b.npy", "the scene has no layer");
}

#[test]
fn a_link_takes_the_short_way_and_an_actor_on_the_lattice_fills_its_voxel() {
    let home = Home::new();
    home.write("people.csv", "x,y\n1.5,5.5\n8.5,5.5\n");
    home.write("pairs.csv", "source,target\n0,1\n");
    let lit = |boundary: &str| {
        let scene = format!(
            "world = {{ size = [10, 10], boundary = '{boundary}' }}
            actors.person = {{ from = 'people.csv', lattice = true, colour = '#ff0000' }}
            links.friend.from = 'pairs.csv'"
        );
        let image = picture(&home, &scene);
        assert!(blob(&image, 0).1.abs_diff(2 * 19 * 19) < 80);
        [14, 110, 186].map(|x| (88..93).any(|y| image.1[y * image.0 + x][1] > 90))
    };
    assert_eq!(lit("wall"), [false, true, false]);
    assert_eq!(lit("wrap"), [true, false, true]);
}
