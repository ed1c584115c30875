use crate::glider;
use kvant_core::{Bounds, Budget, Count, Engine, Pattern, PatternBuilder, Reference, Rule};
use kvant_render::{Gif, Image, Palette, Plot, Render, RenderError, Schedule, Viewport};
use std::assert_matches;
use std::io::Cursor;

fn to_rgba(image: &Image) -> Vec<u8> {
    image.pixels().flat_map(<[u8; 4]>::from).collect()
}

fn draw_glider(palette: &Palette) -> Image {
    Image::new(
        &glider(),
        &Viewport::fit(glider().bounds(), 33, 21),
        palette,
    )
    .unwrap()
}

fn round_trip_gif(frames: &[Image]) -> Vec<Vec<u8>> {
    let mut gif = Gif::new(Vec::new(), frames[0].clone(), 20.0).unwrap();
    (frames[1..].iter()).for_each(|frame| gif.add(frame.clone()).unwrap());
    let file = gif.finish().unwrap();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoded = options.read_info(&file[..]).unwrap().into_iter();
    let decoded = decoded
        .map(Result::unwrap)
        .inspect(|frame| assert_eq!(frame.delay, 5));
    // Each frame is drawn over the previous one.
    let (width, mut canvas) = (
        frames[0].width() as usize,
        vec![0; to_rgba(&frames[0]).len()],
    );
    let composite = |frame: gif::Frame| {
        assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
        let lines = frame.buffer.chunks(4 * usize::from(frame.width));
        for (line, y) in lines.zip(usize::from(frame.top)..) {
            canvas[4 * (y * width + usize::from(frame.left))..][..line.len()].copy_from_slice(line);
        }
        canvas.clone()
    };
    decoded.map(composite).collect()
}

fn format_svg(plot: &Plot, title: &str) -> String {
    let mut svg = Vec::new();
    plot.write_svg(&mut svg, title).unwrap();
    String::from_utf8(svg).unwrap()
}

#[test]
fn a_png_decodes_to_its_pixels_at_every_depth() {
    for (states, width) in [2, 3, 4, 5, 16, 17, 256].into_iter().zip(29..) {
        let mut cells = PatternBuilder::new();
        for i in 0..500 {
            let state = (i * i % i64::from(states)) as u8;
            cells.add(i % 41 - 20, i / 41 - 6, state).unwrap();
        }
        let cells = cells
            .build()
            .with_rule(Rule::LIFE.with_states(states).unwrap());
        let image = Image::new(&cells, &Viewport::new(width, 9), &Palette::DARK).unwrap();
        let mut file = Vec::new();
        image.write_png(&mut file).unwrap();

        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::ALPHA);
        let mut pixels = vec![0; width as usize * 9 * 4];
        decoder
            .read_info()
            .unwrap()
            .next_frame(&mut pixels)
            .unwrap();
        assert_eq!(pixels, to_rgba(&image), "{states} states");
    }
}

#[test]
fn a_gif_decodes_to_its_frames_and_loops_without_a_repeat() {
    let [dark, light] = [Palette::DARK, Palette::LIGHT].map(|palette| draw_glider(&palette));
    let frames = [&dark, &light, &dark, &light, &dark].map(Image::clone);
    let expected: Vec<_> = frames[..4].iter().map(to_rgba).collect();
    assert_eq!(round_trip_gif(&frames[..4]), expected);
    assert_eq!(round_trip_gif(&frames), expected);
    assert_eq!(round_trip_gif(&frames[..1]), expected[..1]);
}

#[test]
fn a_gif_of_partly_changed_and_unchanged_frames_decodes_to_them() {
    let draw = |(dx, dy)| {
        Image::new(
            &glider().translated(dx, dy),
            &Viewport::new(21, 13),
            &Palette::DARK,
        )
        .unwrap()
    };
    let frames = [
        (0, 0),
        (1, 0),
        (1, 0),
        (-11, -7),
        (9, 5),
        (50, 50),
        (50, 50),
    ]
    .map(draw);
    assert_eq!(round_trip_gif(&frames), frames.each_ref().map(to_rgba));
}

#[test]
fn a_gif_rejects_invalid_frame_sizes_and_rates() {
    let first = draw_glider(&Palette::DARK);
    for rate in [0.0, 51.0, f64::NAN] {
        let gif = Gif::new(Vec::new(), first.clone(), rate);
        assert_matches!(gif, Err(RenderError::FrameRate(_)));
    }
    let other = Reference::default().image(&Viewport::new(5, 5)).unwrap();
    let added = Gif::new(Vec::new(), first, 10.0).unwrap().add(other);
    assert_matches!(added, Err(RenderError::FrameSize { actual: (5, 5), .. }));
}

#[test]
fn a_full_disk_is_an_error() {
    let (image, plot) = (draw_glider(&Palette::DARK), Plot::new());
    let results = [
        image.write_png(&mut [0; 60][..]),
        Gif::new(&mut [0; 60][..], image, 10.0)
            .and_then(Gif::finish)
            .map(drop),
        plot.write_csv(&mut [0; 9][..]),
        plot.write_svg(&mut [0; 60][..], ""),
    ];
    for result in results {
        assert_matches!(result, Err(RenderError::Io(_)));
    }
}

#[test]
fn png_encoding_stops_with_its_budget() {
    let budget = Budget::new().with_timeout(std::time::Duration::ZERO);
    let result = draw_glider(&Palette::DARK).write_png_with_budget(Vec::new(), &budget);
    assert_matches!(
        result,
        Err(RenderError::Stopped(kvant_core::Stop::Deadline))
    );
}

#[test]
fn a_chart_keeps_the_extremes_and_ends_of_a_long_run() {
    // The T-tetromino peaks in its first ten generations, and then has 12 cells.
    let start = Pattern::from_cells([(0, 0), (1, 0), (2, 0), (1, 1)]).unwrap();
    let schedule = Schedule::every(1, 30_000).unwrap();
    let (mut full, mut decimated) = (Plot::new(), Plot::new());
    let build_engine = || Reference::new(&start).unwrap();
    full.record(&mut build_engine(), &schedule, &Budget::new())
        .unwrap();
    decimated
        .record_extremes(&mut build_engine(), &schedule, &Budget::new())
        .unwrap();
    assert!(decimated.samples().len() <= 12_800 && decimated.samples().is_sorted());
    let summarize = |plot: &Plot| {
        let samples = plot.samples();
        let max = samples.iter().max_by_key(|sample| &sample.1);
        [samples.first(), max, samples.last()].map(|sample| sample.cloned())
    };
    assert_eq!(summarize(&decimated), summarize(&full));

    let (mut stored, mut streamed) = (Vec::new(), Vec::new());
    full.write_csv(&mut stored).unwrap();
    let result = Plot::stream_csv(
        &mut build_engine(),
        &schedule,
        &Budget::new(),
        &mut streamed,
    );
    assert_eq!(result.unwrap(), Ok(()));
    assert!(stored == streamed);
}

#[test]
fn the_extent_holds_every_sample() {
    let mut life = Reference::new(&glider()).unwrap();
    let extent = Schedule::every(4, 40)
        .unwrap()
        .extent(&mut life, &Budget::new());
    assert_eq!(extent, Ok(Some(Bounds::new(0, 0, 13, 13))));
    assert_eq!(life.generation(), 40);
}

#[test]
fn a_title_stays_text() {
    let svg = format_svg(&Plot::new(), "<script>\"&\u{1b}\u{ffff}</script>");
    assert!(svg.contains("&lt;script&gt;&quot;&amp;\u{fffd}\u{fffd}&lt;/script&gt;"));
}

#[test]
fn axes_exceed_the_range_of_floats() {
    let huge: Count = "10^400".parse().unwrap();
    let at =
        |generation: Count| Reference::new(&Pattern::new().with_generation(generation)).unwrap();
    let mut plot = Plot::new();
    plot.sample(&at(huge.clone()));
    plot.sample(&at(&huge + 50));
    assert!(format_svg(&plot, "").contains(&format!("generations after {huge}")));
    plot.sample(&at(&huge * 3));
    let svg = format_svg(&plot, "");
    assert!(svg.contains("generation, in units of 10^399") && svg.contains("\n30\n"));
}
