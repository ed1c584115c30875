//! Grids, strips, isolated pixels and framing.

use crate::glider;
use kvant_core::random::mix;
use kvant_core::{Bounds, Budget, Engine, Pattern, Reference, Rule, Symmetry};
use kvant_render::{Figure, Image, Palette, RenderError, Schedule, Viewport, find_core_bounds};
use std::assert_matches;

fn build_block() -> Pattern {
    Pattern::from_cells([(0, 0), (1, 0), (0, 1), (1, 1)]).unwrap()
}

fn build_viewport(bounds: Bounds, zoom: &str) -> Viewport {
    Viewport::covering(bounds, zoom.parse().unwrap()).unwrap()
}

#[test]
fn grid_lines_precede_multiples_of_the_spacing_and_cover_no_cell() {
    for (zoom, cell_count, spacing) in [
        ("16", 40, 5),
        ("8", 40, 10),
        ("1", 900, 100),
        ("1/64", 30_000, 5000),
    ] {
        let viewport = build_viewport(
            Bounds::new(-cell_count / 3, -11, cell_count as u64, cell_count as u64),
            zoom,
        );
        assert_eq!(Figure::grid_spacing(viewport.zoom()), spacing as u64);
        let draw = |has_grid| {
            Figure::default()
                .with_grid(has_grid)
                .draw(&glider(), &viewport)
                .unwrap()
        };
        let (plain, gridded) = (draw(false), draw(true));
        let is_kept = |(before, after)| before == after || before == Palette::DARK.background;
        assert!(plain.pixels().zip(gridded.pixels()).all(is_kept));

        // Away from the labels, the brightest pixels of a row are the major lines.
        let (width, y) = (viewport.width(), viewport.height() - 2);
        let row: Vec<_> = gridded
            .pixels()
            .skip((y * width) as usize)
            .take(width as usize)
            .collect();
        let brightest = row[60..].iter().map(|color| color.0).max().unwrap();
        let cell_x = |x| viewport.cell_at(x, y).0.to_i64().unwrap();
        for x in 60..width - 1 {
            let cells = match zoom {
                "16" | "8" => cell_x(x) + 1..cell_x(x + 1) + 1,
                _ => cell_x(x)..cell_x(x + 1),
            };
            let is_line = cells.into_iter().any(|cell| cell % spacing == 0);
            assert_eq!(
                row[x as usize].0 == brightest,
                is_line,
                "zoom {zoom}, x {x}"
            );
        }
    }
}

#[test]
fn an_isolated_pixel_is_enlarged_only_when_zoomed_out() {
    let cell = Pattern::from_cells([(0, 0)]).unwrap();
    for (zoom, expected) in [("1", 1), ("1/2", 9), ("1/2^40", 9)] {
        let viewport = Viewport::new(20, 20).with_zoom(zoom.parse().unwrap());
        let image = Figure::default().draw(&cell, &viewport).unwrap();
        let occupied = image
            .pixels()
            .filter(|&pixel| pixel != Palette::DARK.background);
        assert_eq!(occupied.count(), expected, "{zoom}");
    }
}

#[test]
fn exactly_the_pixels_with_at_most_four_occupied_in_their_7x7_square_are_enlarged() {
    for (seed, (width, height)) in (0..).zip([(1, 1), (2, 9), (9, 3), (40, 30), (41, 29)]) {
        let soup = Pattern::random(kvant_core::Rect::new(-50, -50, 100, 100), 0.02, seed).unwrap();
        let viewport = Viewport::new(width, height).with_zoom("1/2".parse().unwrap());
        let list_occupied = |image: Image| -> Vec<(u32, u32)> {
            let pixels = image
                .pixels()
                .zip(0..)
                .filter(|&(color, _)| color != Palette::DARK.background);
            pixels
                .map(|(_, index)| (index % width, index / width))
                .collect()
        };
        let plain = list_occupied(Image::new(&soup, &viewport, &Palette::DARK).unwrap());
        let distance = |a: (u32, u32), b: (u32, u32)| a.0.abs_diff(b.0).max(a.1.abs_diff(b.1));
        let get_radius = |center| {
            u32::from(
                plain
                    .iter()
                    .filter(|&&other| distance(center, other) <= 3)
                    .count()
                    <= 4,
            )
        };
        let expected: Vec<_> = (0..width * height)
            .map(|index| (index % width, index / width))
            .filter(|&pixel| {
                plain
                    .iter()
                    .any(|&center| distance(pixel, center) <= get_radius(center))
            })
            .collect();
        assert_eq!(
            list_occupied(Figure::default().draw(&soup, &viewport).unwrap()),
            expected
        );
    }
}

#[test]
fn a_strip_marks_the_births_and_deaths_of_the_next_generation() {
    for rule in ["Life", "LifeHistory"] {
        check_blinker_strip(rule.parse().unwrap());
    }
}

fn check_blinker_strip(rule: Rule) {
    let blinker = Pattern::from_cells([(-1, 0), (0, 0), (1, 0)])
        .unwrap()
        .with_rule(rule);
    let viewport = build_viewport(Bounds::new(-1, -1, 3, 3), "16");
    let mut engine = Reference::new(&blinker).unwrap();
    let schedule = Schedule::every(3, 6).unwrap();
    let strip = Figure::default()
        .draw_strip(&mut engine, &schedule, &viewport, &Budget::new())
        .unwrap();
    assert_eq!(engine.generation(), 7);
    let read_panel = |image: &Image, panel: usize| -> String {
        let centers =
            (0..9).map(|cell| (8 + panel * 56 + cell % 3 * 16 + 7, 22 + cell / 3 * 16 + 7));
        let colors =
            centers.map(|(x, y)| image.pixels().nth(y * image.width() as usize + x).unwrap());
        let classify = |color: kvant_render::Color| match (color.0 > 128, color.1 > 128) {
            // History's live cells are pure green.
            _ if color == kvant_render::Color(0, 255, 0) => '#',
            (true, true) => '#',
            (true, false) => 'x',
            (false, true) => 'o',
            (false, false) => '.',
        };
        colors.map(classify).collect()
    };
    assert_eq!(
        [0, 1, 2].map(|panel| read_panel(&strip, panel)),
        [".o.x#x.o.", ".x.o#o.x.", ".o.x#x.o."]
    );

    let too_long = Figure::measure_strip(&Schedule::every(1, 1_000_000).unwrap(), &viewport);
    assert_matches!(too_long, Err(RenderError::ImageSize { .. }));
}

#[test]
fn the_core_of_scattered_blocks_and_escaping_gliders_is_the_blocks() {
    for seed in 0..40 {
        let offset = |index: u64| (mix(seed * 100 + index) % 60) as i64 * 5 - 150;
        let place_block =
            |index| build_block().translated(offset(2 * index), offset(2 * index + 1));
        let blocks = (0..seed % 9 + 1)
            .map(place_block)
            .fold(Pattern::new(), |all, block| all | block);
        // Each glider is at another alignment with the tiles, and some share a row or a column of them.
        let place_glider = |(index, symmetry): (usize, Symmetry)| {
            let distance = 500 + 20 * index as i64;
            let glider = glider().translated(distance, 500 + offset(50 + index as u64) / 3);
            glider.transformed(symmetry)
        };
        let gliders = Symmetry::ALL.into_iter().enumerate().map(place_glider);
        let pattern = gliders.fold(blocks.clone(), |all, glider| all | glider);
        assert_eq!(find_core_bounds(&pattern), blocks.bounds(), "seed {seed}");
    }
}

#[test]
fn framing_ignores_only_spaceships_that_are_leaving() {
    for symmetry in Symmetry::ALL {
        let build =
            |offset| (build_block() | glider().translated(offset, offset)).transformed(symmetry);
        assert_eq!(
            find_core_bounds(&build(100)),
            build_block().transformed(symmetry).bounds()
        );
        for offset in [-100, 9] {
            assert_eq!(find_core_bounds(&build(offset)), build(offset).bounds());
        }
    }
    for pattern in [
        glider() | glider().translated(50, 50),
        build_block() | build_block().translated(50, 50),
        Pattern::new(),
    ] {
        assert_eq!(find_core_bounds(&pattern), pattern.bounds());
    }
    let mut engine = Reference::new(&(build_block() | glider().translated(16, 16))).unwrap();
    let extent = Schedule::every(1, 20)
        .unwrap()
        .core_extent(&mut engine, &Budget::new());
    assert_eq!(extent, Ok(build_block().bounds()));
}
