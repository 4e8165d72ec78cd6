use super::Home;
use std::io::Cursor;

/// Its width, and its pixels.
pub fn png(bytes: Vec<u8>) -> (usize, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width;
    (width as usize, pixels.as_chunks().0.into())
}

/// The mean column and the number of the pixels in which one channel outshines the others.
pub fn blob((width, pixels): &(usize, Vec<[u8; 3]>), channel: usize) -> (f64, usize) {
    let is_its = |pixel: &[u8; 3]| (0..3).all(|other| (pixel[other] > 110) == (other == channel));
    let places = pixels.iter().enumerate().filter(|(_, pixel)| is_its(pixel));
    let columns: Vec<_> = places.map(|(place, _)| (place % width) as f64 + 0.5).collect();
    (columns.iter().sum::<f64>() / columns.len() as f64, columns.len())
}

#[test]
fn a_folder_and_its_scene_give_the_same_frames_and_the_camera_keeps_still() {
    let home = Home::new();
    home.ok("run a.toml --out run --no-picture");
    let said = home.ok("render run -o f/a##.png --every 10 --width 200 --threads 2");
    home.ok("render a.toml -o g/a##.png --every 10 --width 200 --threads 1");
    assert_eq!(said["frames"], 4);
    let frames = [0, 1, 2, 3].map(|frame| {
        let bytes = home.read(&format!("f/a0{frame}.png"));
        assert_eq!(bytes, home.read(&format!("g/a0{frame}.png")));
        png(bytes)
    });
    let post = blob(&frames[0], 1).0;
    let pixels_a_metre = (post - blob(&frames[0], 0).0) / 29.0;
    for (frame, metres) in frames.iter().zip([29.0, 19.0, 9.0, 9.0]) {
        assert_eq!(blob(frame, 1).0, post);
        assert!(((post - blob(frame, 0).0) / pixels_a_metre - metres).abs() < 0.3);
    }
}

#[test]
fn a_gif_plays_back_as_the_frames() {
    let home = Home::new();
    home.ok("render a.toml -o a.gif --every 10 --width 120 --fps 25");
    home.ok("render a.toml -o #.png --every 10 --width 120");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(Cursor::new(home.read("a.gif"))).unwrap();
    let mut screen = vec![[0; 3]; usize::from(decoder.width()) * usize::from(decoder.height())];
    for number in 0..4 {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        assert_eq!(frame.delay, 4);
        for (shown, new) in screen.iter_mut().zip(frame.buffer.chunks(4)).filter(|it| it.1[3] > 0) {
            shown.copy_from_slice(&new[..3]);
        }
        let truth = png(home.read(&format!("{number}.png"))).1;
        let errors = screen.as_flattened().iter().zip(truth.as_flattened());
        assert!(errors.map(|(shown, real)| shown.abs_diff(*real)).max() < Some(24));
    }
    assert!(decoder.read_next_frame().unwrap().is_none());
}

#[test]
fn a_camera_of_the_scene_has_its_angle_follows_and_draws_nothing_behind_it() {
    let home = Home::new();
    home.ok("run a.toml --out run --no-picture");
    let through = |camera: &str| {
        home.ok(&format!(
            "render run -o a.png --at 10 --width 200 --height 100 --set cameras.c={camera}"
        ));
        png(home.read("a.png"))
    };
    // From 10 m, with 90° to 100 pixels, a metre is 5 pixels.
    let above = through("{at=[0,0,10],follow=0,angle='90deg'}");
    let (walker, area) = blob(&above, 0);
    let (post, _) = blob(&above, 1);
    assert!((walker - 100.0).abs() < 0.6 && (post - 195.0).abs() < 0.6, "{walker} {post}");
    assert!(((area as f64 / std::f64::consts::PI).sqrt() - 5.0).abs() < 0.5, "{area}");
    let between = through("{at=[24,10,0.5],towards=[34,10,0.5]}");
    assert!(blob(&between, 0).1 == 0 && blob(&between, 1).1 > 100);
}

#[test]
fn what_cannot_be_drawn_or_exported_is_refused_with_a_reason() {
    let home = Home::new();
    home.ok("run a.toml --out run --no-picture");
    for (line, words) in [
        ("render run -o a.jpg", "end its name with .png or .gif"),
        ("render run -o a.png --at 31", "the run ends at tick 30"),
        ("render run -o a.png --every 2", "choose it with --at"),
        ("render run -o a.gif --from 9 --to 3", "tick 9 comes after tick 3"),
        ("render run -o a.gif --every 0", "--every"),
        ("render run -o a.png --width 100000", "--width"),
        ("render run -o a.png --camera top", "no camera `top`"),
        ("render run -o a.png --seed 2", "only its looks can change"),
        ("render run -o a.png --set params.width=50", "only its looks can change"),
        ("render a.toml -o a.png --at 25 --set run.until='walked>9'", "the run ends at tick 10"),
        ("render a.toml -o a.gif --from 25 --set run.until='walked>9'", "the run ends at tick 10"),
        ("render a.toml -o a.png --set actors.post.shape=fsh", "`fish`"),
        ("render a.toml -o a.png --set cameras.c={at=[1,1,1],angle=40}", "for degrees write"),
        ("render a.toml -o a.png --set cameras.c={at=[0,0,0],follow=0}", "stands where it looks"),
        ("render a.toml -o a.gif --ticks 900000 --every 1", "over the limit"),
        ("render . -o a.png", "manifest.json"),
        ("export run -o a.obj", ".usda"),
        ("export run -o a.npy", "the scene has no scent"),
        ("export run -o a.glb --up z", "--up does nothing to a .glb"),
        ("export run -o a.csv --every 2", "does nothing to a .csv"),
        ("export run -o a.usda --fps 0", "--fps"),
    ] {
        home.refused(line, words);
    }
    assert!(["a.png", "a.gif", "a.npy", "a.glb"].iter().all(|name| !home.path(name).exists()));
}
