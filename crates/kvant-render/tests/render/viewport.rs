use kvant_core::strategies::seeded;
use kvant_core::{Bounds, Count};
use kvant_render::{Schedule, Viewport, Zoom};
use proptest::prelude::*;

fn length() -> impl Strategy<Value = u64> {
    prop_oneof![1..40u64, 1..3000u64, 1..u64::MAX]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_fitted_view_shows_everything_and_no_nearer_one_would(
        corner in any::<(i64, i64)>(),
        cells in (length(), length()),
        (width, height) in (2..2000u32, 2..2000u32),
    ) {
        let bounds = Bounds::new(corner.0, corner.1, cells.0, cells.1);
        let frame = Viewport::frame(bounds.clone(), width, height);
        for viewport in [&Viewport::fit(bounds.clone(), width, height), &frame] {
            prop_assert_eq!(viewport.bounds().intersection(&bounds), Some(bounds.clone()));
        }
        prop_assert_eq!(&Viewport::covering(bounds.clone(), frame.zoom())?, &frame);
        let nearer = Viewport::covering(bounds, frame.zoom().nearer())?;
        let too_large = nearer.width() > width || nearer.height() > height;
        prop_assert!(too_large || nearer.zoom() > Zoom::pixels_per_cell(32)?);
    }

    #[test]
    fn a_schedule_ends_exactly_on_its_generation(generations in length(), samples in 1..300u16) {
        let schedule = Schedule::at_most(samples, generations);
        prop_assert_eq!(schedule.steps().sum::<Count>(), generations);
        let sample_count = schedule.steps().count() as u64 - 1;
        prop_assert_eq!(schedule.sample_count(), sample_count + 1);
        prop_assert!(sample_count <= samples.into() && 2 * sample_count >= generations.min(samples.into()));
    }
}

#[test]
fn zooming_out_and_back_returns_to_the_same_cell() {
    let start = Viewport::new(64, 48).with_centre(12_345, -678);
    let mut viewport = start.clone();
    for change in [Zoom::farther, Zoom::nearer] {
        (0..100).for_each(|_| viewport.set_zoom(change(viewport.zoom())));
    }
    assert_eq!(viewport, start);
}

#[test]
fn nothing_to_fit_gives_the_origin() {
    assert_eq!(
        Viewport::frame(None, 99, 99).bounds(),
        Bounds::new(0, 0, 1, 1)
    );
    assert_eq!(
        Viewport::fit(Bounds::new(-5, -5, 9, 9), 0, 0)
            .bounds()
            .width,
        0
    );
}

#[test]
fn zooms_parse_as_they_print() {
    for text in ["1", "3", "4096", "1/2", "1/4096", "1/2^13", "1/2^1000000"] {
        assert_eq!(text.parse::<Zoom>().unwrap().to_string(), text);
    }
    assert_eq!("0.125".parse::<Zoom>().unwrap().to_string(), "1/8");
    for text in [
        "",
        "0",
        "-1",
        "4097",
        "1/0",
        "1/3",
        "2/4",
        "0.3",
        "1/2^99999999",
    ] {
        assert!(text.parse::<Zoom>().is_err(), "{text}");
    }
}

#[test]
fn a_step_must_be_large_enough() {
    assert!(Schedule::every(0, 0).is_err());
    assert!(Schedule::every(1, Schedule::MAX_SAMPLES + 1).is_err());
    assert!(Schedule::every(1, Schedule::MAX_SAMPLES).is_ok());
}
