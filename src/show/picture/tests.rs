use super::camera::SAMPLES;
use super::*;
use crate::space::tests::{PLANE, UNBOUNDED, block, build, sized};
use crate::space::{Boundary, Node};
use glam::{IVec3, Vec3Swizzles};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

fn bare(world: World, solids: &Solids) -> Picture<'_> {
    let paints = [false, true].map(|glass| Paint { colour: GREEN, glass }).into();
    Picture::bare(world, solids, paints)
}

fn ball(position: DVec3) -> Dot {
    let guise = Guise {
        shape: Shape::Dart,
        figure: None,
        length: 0.0,
        rotation: Quat::IDENTITY,
        phase: 0.0,
    };
    Dot { position, heading: Vec3::ZERO, radius: 0.5, colour: RED, guise }
}

/// The pixel that shows each point, in a world of unit voxels.
fn pixels_at<const COUNT: usize>(picture: &Picture, points: [[f64; 3]; COUNT]) -> [[u8; 3]; COUNT] {
    let camera = Camera::framing(picture);
    let image = render(picture, &camera, &Pool::serial());
    points.map(|point| {
        let place = camera.project(point.into()).xy().as_usizevec2() / SAMPLES;
        image.pixels[place.y * image.width + place.x]
    })
}

#[test]
fn stone_hides_a_body_behind_it_and_glass_only_tints_it() {
    let world = sized([40; 3], Boundary::Wall, 1.0);
    let behind = [20.0, 23.0, 20.0];
    let before = [20.0, 17.0, 10.0];
    let [stone, glass] = [0, 1].map(|material| {
        let solids = build(world, [Node { material, ..block([40.0, 2.0, 40.0], [20.0; 3]) }]);
        let bodies = vec![ball(behind.into()), ball(before.into())];
        pixels_at(&Picture { bodies, ..bare(world, &solids) }, [behind, before])
    });
    assert!(stone[0][0] == 0 && stone[0][1] > 100, "{stone:?}");
    assert!(glass[0][0] > 100 && glass[0][1] > 30, "{glass:?}");
    assert!(stone[1][0] > 100 && stone[1][1] == 0 && glass[1] == stone[1], "{stone:?} {glass:?}");
}

#[test]
fn a_plane_is_seen_from_above_with_north_up_and_a_body_points_its_way() {
    let world = sized([40, 40, 0], Boundary::Wall, 1.0);
    let solids = build(world, []);
    let east = Dot { heading: Vec3::X, radius: 5.0, ..ball(DVec3::new(20.0, 20.0, 0.0)) };
    let picture = Picture { bodies: vec![east], ..bare(world, &solids) };
    let camera = Camera::framing(&picture);
    let step =
        (camera.project(DVec3::new(1.0, 2.0, 0.0)) - camera.project(DVec3::ZERO)) / camera.scale;
    assert!(step.distance(DVec3::new(1.0, -2.0, 0.0)) < 1e-9);
    let [nose, tail] = pixels_at(&picture, [[23.0, 20.2, 0.0], [17.0, 20.2, 0.0]]);
    assert!(nose[0] > 240 && tail[0] < 150, "{nose:?} {tail:?}");
}

#[test]
fn a_trail_breaks_at_the_seam() {
    let world = sized([40, 40, 0], Boundary::Wrap, 1.0);
    let solids = build(world, []);
    let points = [30.0, 39.0, 1.0, 10.0].map(|x| DVec3::new(x, 21.0, 0.0)).into();
    let picture = Picture { trails: vec![Trail { points, colour: RED }], ..bare(world, &solids) };
    let [before, between, after, floor] = pixels_at(
        &picture,
        [[37.0, 21.0, 0.0], [21.0, 21.0, 0.0], [9.0, 21.0, 0.0], [21.0, 11.0, 0.0]],
    );
    assert_eq!(between, floor);
    assert!(after[0] > before[0] && before[0] > floor[0]);
}

#[test]
fn a_thousandth_of_the_scent_still_glows() {
    let solids = build(PLANE, []);
    let mut field = ScentField::new(PLANE, Default::default(), false);
    for (x, moles) in [(0, 1.0), (20, 0.1), (10, 0.001)] {
        field.deposit(&solids, IVec3::X * x, moles, None).unwrap();
    }
    let picture = Picture {
        scents: vec![Plume { name: "a", field: &field, colour: RED }],
        ..bare(PLANE, &solids)
    };
    let reds =
        pixels_at(&picture, [0.5, 20.5, 10.5, 5.5].map(|x| [x, 0.5, 0.0])).map(|pixel| pixel[0]);
    assert!(reds.is_sorted_by(|first, second| first > second), "{reds:?}");
}

#[test]
fn small_solids_show_in_a_huge_world() {
    let places = [[0.0; 3], [1e9, 3e8, 0.0]];
    let solids = build(UNBOUNDED, places.map(|at| block([2.0; 3], at)));
    assert!(pixels_at(&bare(UNBOUNDED, &solids), places).iter().all(|pixel| pixel[1] > 150));
}

#[test]
fn an_empty_or_absurd_world_gives_a_valid_file_and_a_bad_path_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let solids = build(UNBOUNDED, []);
    let pool = Pool::new(2).unwrap();
    let path = folder.path().join("scene.png");
    for far in [vec![], vec![0.0], vec![1e300], vec![-1e308, 1e308]] {
        let points: Vec<_> = far.into_iter().map(DVec3::splat).collect();
        let bodies = points
            .iter()
            .map(|point| Dot { heading: Vec3::Z, radius: 0.0, ..ball(*point) })
            .collect();
        draw(
            &Picture {
                bodies,
                trails: vec![Trail { points, colour: RED }],
                ..bare(UNBOUNDED, &solids)
            },
            &path,
            &pool,
        )
        .unwrap();
        let decoder = png::Decoder::new(std::io::Cursor::new(std::fs::read(&path).unwrap()));
        assert_eq!(decoder.read_info().unwrap().info().width, 1100);
    }
    let error = draw(&bare(UNBOUNDED, &solids), &path.join("inside.png"), &pool).unwrap_err();
    assert!(error.to_string().contains("inside.png"));
}

#[test]
fn kept_scenery_gives_the_same_frames() {
    let world = sized([20; 3], Boundary::Wall, 1.0);
    let solids =
        [4.0, 9.0].map(|x| build(world, [Node { material: 1, ..block([6.0; 3], [x, 9.0, 5.0]) }]));
    let camera = Camera::fitting(&bare(world, &solids[0]), Size { width: 120, height: None });
    let mut renderer = Renderer::default();
    for frame in 0..6 {
        let bodies =
            [0.0, 0.4].map(|dx| ball(DVec3::new(2.0 + f64::from(frame) + dx, 14.0, 4.0))).into();
        let picture = Picture { bodies, ..bare(world, &solids[frame as usize / 3]) };
        let kept = renderer.render(&picture, &camera, &Pool::serial());
        assert!(kept.pixels == render(&picture, &camera, &Pool::serial()).pixels, "frame {frame}");
    }
}
