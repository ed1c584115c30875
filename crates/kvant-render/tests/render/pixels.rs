use crate::glider;
use kvant_core::quadtree::Quadtree;
use kvant_core::strategies::{self, seeded};
use kvant_core::{Coord, Count, Engine, Pattern, Rect, Reference, Rule};
use kvant_render::{Color, Image, Palette, Render, RenderError, Viewport, Zoom, draw};
use proptest::prelude::*;
use std::assert_matches;
use std::collections::HashMap;

/// Red is the level of a density, and green a state's age.
const TEST_PALETTE: Palette = Palette {
    background: Color(0, 0, 0),
    sparse: Color(0, 0, 255),
    live: Color(62, 0, 255),
    dying: Color(0, 1, 0),
    faded: Color(0, 254, 0),
    gaps: false,
};

fn draw_pixels(pattern: &Pattern, viewport: &Viewport, palette: &Palette) -> Vec<Color> {
    let mut pixels = vec![Color(9, 9, 9); (viewport.width() * viewport.height()) as usize];
    draw(pattern, viewport, palette, &mut pixels).unwrap();
    pixels
}

/// Computes each pixel from the cells under it.
fn draw_reference(pattern: &Pattern, viewport: &Viewport, level: u32) -> Vec<Color> {
    let mut blocks = HashMap::<_, (u32, u8)>::new();
    for (x, y, state) in pattern.cells().unwrap().with_states() {
        let block = blocks.entry((x >> level, y >> level)).or_default();
        *block = (block.0 + 1, state);
    }
    let last_age = f64::from(pattern.rule().states().max(4) - 3);
    let block = |cell: Coord| cell.to_i64().unwrap() >> level;
    let columns: Vec<_> = (0..viewport.width())
        .map(|x| block(viewport.cell_at(x, 0).0))
        .collect();
    let rows = (0..viewport.height()).map(|y| block(viewport.cell_at(0, y).1));
    let color = |x, y| match blocks.get(&(x, y)) {
        None => TEST_PALETTE.background,
        Some((_, 1)) if level == 0 => TEST_PALETTE.live,
        Some(&(_, state)) if level == 0 => {
            Color(0, (1.5 + 253.0 * f64::from(state - 2) / last_age) as u8, 0)
        }
        Some(&(count, _)) => {
            let density = count as f32 / (1u64 << (2 * level)) as f32;
            Color((density.sqrt() * 62.0).round() as u8, 0, 255)
        }
    };
    let pixels = rows.flat_map(|y| columns.iter().map(move |&x| (x, y)));
    pixels.map(|(x, y)| color(x, y)).collect()
}

/// Some copies of a soup, so that nodes repeat when `pitch` is a power of two.
fn tile_copies(soup: &Pattern, pitch: i64) -> Pattern {
    let row = soup | &soup.translated(pitch, 0) | soup.translated(2 * pitch, 0);
    &row | &row.translated(0, pitch)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_pixel_shows_the_cells_under_it(
        soup in strategies::pattern(strategies::rule(), 140),
        pitch in prop_oneof![Just(128), Just(256), 0..300i64],
        scale in -11..8i32,
        size in (0..300u32, 0..200u32),
        pan in (-80..80i64, -80..80i64),
    ) {
        let level = (-scale).max(0) as u32;
        let zoom = match level {
            0 => Zoom::pixels_per_cell(scale as u32 + 1)?,
            level => Zoom::cells_per_pixel_log2(level)?,
        };
        let mut viewport = Viewport::new(size.0, size.1).with_zoom(zoom);
        viewport.pan(pan.0, pan.1);
        let unaligned = tile_copies(&soup, pitch);
        for pattern in [unaligned.at_origin(), unaligned] {
            let expected = draw_reference(&pattern, &viewport, level);
            prop_assert!(draw_pixels(&pattern, &viewport, &TEST_PALETTE) == expected);
            if !expected.is_empty() {
                prop_assert!(Image::new(&pattern, &viewport, &TEST_PALETTE)?.pixels().eq(expected));
            }
        }
    }
}

#[test]
fn an_engine_draws_as_its_pattern_does() {
    let soup = strategies::soup(&"/2/3".parse().unwrap(), Rect::new(-40, -9, 90, 70), 0.4, 1);
    let engine: &dyn Engine = &Reference::new(&soup).unwrap();
    for zoom in ["7", "1", "1/4", "1/128"] {
        let viewport = Viewport::new(50, 30).with_zoom(zoom.parse().unwrap());
        let mut pixels = vec![Color::default(); 1500];
        engine.render(&viewport, &mut pixels).unwrap();
        assert_eq!(pixels, draw_pixels(&soup, &viewport, &Palette::DARK));
    }
}

#[test]
fn a_large_board_draws_as_its_pattern_does() {
    let soup = (0..5000).map(|i: i64| (i * i % 40_000 - 20_000, i * 7919 % 18_003 - 9001));
    let soup = Pattern::from_cells(soup).unwrap();
    let soup = soup.with_rule("B3/S23:T40000,18003".parse().unwrap());
    let engine = Reference::new(&soup).unwrap();
    for (zoom, height) in [("1/32", 601), ("1/128", 100), ("1/1024", 21), ("1/2^70", 3)] {
        let viewport = Viewport::new(1100, height).with_zoom(zoom.parse().unwrap());
        let whole = Image::new(&soup, &viewport, &Palette::DARK).unwrap();
        assert_eq!(engine.image(&viewport).unwrap(), whole, "{zoom}");
    }
}

#[test]
fn distance_from_the_origin_changes_nothing() {
    let far = Coord::from(Count::power_of_two(5000));
    let pair = glider() | glider().translated(&far, -far.clone());
    for zoom in ["5", "1", "1/2", "1/64", "1/2^4000"] {
        let at_origin = Viewport::new(40, 30).with_zoom(zoom.parse().unwrap());
        let at_origin = at_origin.with_centre(0, 0);
        let far_away = at_origin.clone().with_centre(&far, -far.clone());
        let expected = draw_pixels(&glider(), &at_origin, &TEST_PALETTE);
        assert!(
            expected
                .iter()
                .any(|&pixel| pixel != TEST_PALETTE.background)
        );
        assert_eq!(
            draw_pixels(&pair, &at_origin, &TEST_PALETTE),
            expected,
            "{zoom}"
        );
        assert_eq!(
            draw_pixels(&pair, &far_away, &TEST_PALETTE),
            expected,
            "{zoom}"
        );
    }
    let whole = draw_pixels(&pair, &Viewport::fit(pair.bounds(), 40, 30), &TEST_PALETTE);
    assert_eq!(
        whole
            .iter()
            .filter(|&&at| at == TEST_PALETTE.sparse)
            .count(),
        2
    );
}

#[test]
fn a_pattern_too_large_to_list_is_shaded_by_its_density() {
    let quarter_full = |_: &(), leaf: &mut [[u64; 64]]| leaf[0][..16].fill(!0);
    let tree = Quadtree::build((), 200, 1, |(), _| [Some(()); 4], quarter_full);
    let pattern = Pattern::from_quadtree(tree, 0, 0);
    let viewport = Viewport::frame(pattern.bounds(), 600, 600);
    assert_eq!(viewport.zoom(), Zoom::cells_per_pixel_log2(191).unwrap());
    assert!(draw_pixels(&pattern, &viewport, &TEST_PALETTE) == [Color(31, 0, 255); 512 * 512]);
}

#[test]
fn large_cells_have_gaps() {
    let pair = Pattern::from_cells([(0, 0), (1, 0)]).unwrap();
    let mut viewport = Viewport::covering(pair.bounds(), "6".parse().unwrap()).unwrap();
    viewport.pan(2, 3);
    let pixels = draw_pixels(&pair, &viewport, &Palette::DARK);
    let marks = pixels.iter().map(|&pixel| {
        if pixel == Palette::DARK.live {
            '#'
        } else {
            '.'
        }
    });
    let marks: String = marks.take(36).collect();
    assert_eq!(
        marks,
        ["###.#####...", "###.#####...", "............"].concat()
    );
}

#[test]
fn a_state_that_the_rule_lacks_is_still_drawn() {
    let viewport = Viewport::new(1, 1);
    for (rule, color) in [
        (Rule::LIFE, TEST_PALETTE.live),
        ("/2/6".parse().unwrap(), TEST_PALETTE.faded),
    ] {
        let pattern = Pattern::from_states([(0, 0, 7)]).unwrap().with_rule(rule);
        let image = Image::new(&pattern, &viewport, &TEST_PALETTE).unwrap();
        assert!(image.pixels().eq([color]));
    }
}

#[test]
fn a_multi_state_rule_is_drawn_in_its_own_colors() {
    let wire_world: Rule = "WireWorld".parse().unwrap();
    let colors = [
        (0, [9, 9, 9]),
        (1, [255, 255, 255]),
        (2, [1, 2, 3]),
        (3, [200, 0, 0]),
    ];
    let rule = wire_world
        .as_multi_state()
        .unwrap()
        .clone()
        .with_colors(colors);
    let pattern = Pattern::from_states([(1, 0, 1), (2, 0, 2), (3, 0, 3)])
        .unwrap()
        .with_rule(rule.into());
    let viewport = Viewport::covering(Some(Rect::new(0, 0, 4, 1).into()), Zoom::ONE).unwrap();
    let expected = colors.map(|(_, [red, green, blue])| Color(red, green, blue));
    assert_eq!(draw_pixels(&pattern, &viewport, &Palette::DARK), expected);
    // White would be invisible on the light background.
    let light = Palette::LIGHT;
    assert_eq!(
        draw_pixels(&pattern, &viewport, &light),
        [light.background, light.live, expected[2], expected[3]]
    );
}

#[test]
fn a_flat_byte_buffer_is_rgba() {
    let (engine, viewport) = (Reference::new(&glider()).unwrap(), Viewport::new(7, 5));
    let mut bytes = vec![0u8; 7 * 5 * 4];
    engine.render(&viewport, &mut bytes).unwrap();
    let expected = draw_pixels(&glider(), &viewport, &Palette::DARK);
    assert!(expected.into_iter().flat_map(<[u8; 4]>::from).eq(bytes));
    for length in [7 * 5, 7 * 5 * 4 + 1] {
        let result = engine.render(&viewport, &mut vec![0u8; length]);
        assert_matches!(result, Err(RenderError::BufferLength { length: found, .. }) if found == length);
    }
}

#[test]
fn pixels_come_in_the_usual_layouts() {
    assert_eq!(u32::from(Color(1, 2, 3)), 0xff01_0203);
    assert_eq!(<[u8; 4]>::from(Color(1, 2, 3)), [1, 2, 3, 255]);
}

#[test]
fn wrong_sizes_are_rejected() {
    let short = draw(
        &glider(),
        &Viewport::new(4, 4),
        &TEST_PALETTE,
        &mut [0u32; 15],
    );
    assert_matches!(short, Err(RenderError::BufferLength { .. }));
    for (width, height) in [(0, 5), (65_536, 1), (20_000, 20_000), (u32::MAX, u32::MAX)] {
        let image = Image::new(&glider(), &Viewport::new(width, height), &TEST_PALETTE);
        assert_matches!(image, Err(RenderError::ImageSize { .. }));
    }
}
