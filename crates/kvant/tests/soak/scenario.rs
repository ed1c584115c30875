//! Random scenarios: an engine, its options, a rule, and a sequence of events.

use kvant::io::Format;
use kvant::prelude::*;
use kvant::topology::Surface;
use kvant::{EngineKind, MemoryCap, Options, SimdLevel};
use kvant_core::strategies::{
    bounded, multi_state_rule, range_rule, rule, strip, table_rule, two_state_rule,
};
use proptest::prelude::*;
use proptest::sample::select;

/// The sizes in a scenario.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    max_board_side: u64,
    max_soup_side: u64,
    max_clump_count: u64,
    min_memory_cap_kib: u64,
    /// The weight of automatic selection, where that of a pinned engine is 2.
    automatic_weight: u32,
    event_count: usize,
    /// A step is shortened to about this many cell look-ups on `Reference`.
    pub(crate) max_step_work: u64,
}

pub(crate) const SMALL: Scale = Scale {
    max_board_side: 70,
    max_soup_side: 20,
    max_clump_count: 8,
    min_memory_cap_kib: 24,
    automatic_weight: 1,
    event_count: 40,
    max_step_work: 30_000,
};

pub(crate) const LARGE: Scale = Scale {
    max_board_side: 3000,
    max_soup_side: 300,
    max_clump_count: 3000,
    min_memory_cap_kib: 1000,
    automatic_weight: 3,
    event_count: 20,
    max_step_work: 10_000_000,
};

#[cfg(feature = "gpu")]
pub(crate) const GPU: Scale = Scale {
    max_board_side: 600,
    min_memory_cap_kib: 1 << 16,
    automatic_weight: 0,
    max_step_work: 300_000,
    ..SMALL
};

#[derive(Clone, Debug)]
pub(crate) struct Scenario {
    /// `None` stands for automatic selection.
    pub(crate) engine: Option<EngineKind>,
    pub(crate) options: Options,
    pub(crate) thread_count: usize,
    pub(crate) scale: Scale,
    pub(crate) rule: Rule,
    pub(crate) events: Vec<Event>,
}

/// Random cells, which get their states and are cropped when the rule is known.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cells {
    Soup(Rect, u64),
    /// Small soups and gliders, spread over the board.
    Clumps {
        count: u64,
        seed: u64,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Step {
        generations: u64,
        call_count: u64,
    },
    /// A step that is cancelled at a progress report, counted from 0.
    Interrupt {
        generations: u64,
        report_index: u64,
    },
    Set(i64, i64, u8),
    Paste(Cells, PasteMode),
    Erase(Cells),
    Clear(Rect),
    Transform(Rect, Symmetry),
    Read(Rect),
    Reset,
    /// Keeps the cells, so it fails if they do not suit the rule.
    ChangeRule(Rule),
    /// Replaces the cells, the rule and the generation.
    Load(Cells, Rule, u64),
    Snapshot,
    Restore,
    Clone,
    SaveAndLoad(Format),
}

/// A number from 1 to `max` whose logarithm is uniform.
fn log_uniform(max: u64) -> impl Strategy<Value = u64> + Clone {
    (0.0..(max as f64 + 1.0).ln()).prop_map(|log| log.exp() as u64)
}

/// A rule and a board that `engine` runs.
fn any_rule(engine: EngineKind, scale: Scale) -> BoxedStrategy<Rule> {
    let side = || prop_oneof![1..=scale.max_board_side, log_uniform(scale.max_board_side)];
    let plane = || Just(Topology::PLANE);
    let plain_board = (select(&[Surface::Torus, Surface::Walled]), side(), side())
        .prop_map(|(surface, width, height)| Topology::new(surface, width, height).unwrap());
    // Under most random rules a pattern explodes, and under these it does not.
    let stable_rule = || {
        let texts = &["B3/S23", "B3/S23", "B36/S23", "B3/S2-i34q", "B3678/S34678"];
        select(texts).prop_map(|text| text.parse::<Rule>().unwrap())
    };
    let life_like = || prop_oneof![stable_rule(), rule()];
    let pairs = match engine {
        EngineKind::Grid => (life_like(), bounded((side(), side()))).boxed(),
        EngineKind::Gpu => (life_like(), plain_board).boxed(),
        EngineKind::Plane => (life_like(), prop_oneof![plane(), strip(side())]).boxed(),
        EngineKind::HashLife => (prop_oneof![life_like(), multi_state_rule()], plane()).boxed(),
        EngineKind::StreamLife => (prop_oneof![stable_rule(), two_state_rule()], plane()).boxed(),
        EngineKind::Range => (range_rule(5), prop_oneof![plane(), plain_board]).boxed(),
        _ => prop_oneof![
            2 => (multi_state_rule(), plane()),
            2 => (multi_state_rule(), bounded((side(), side()))),
            1 => (multi_state_rule(), strip(side())),
            1 => (table_rule(false), bounded((1..70u64, 1..70u64))),
        ]
        .boxed(),
    };
    pairs
        .prop_map(|(rule, board)| rule.with_topology(board))
        .prop_filter("the rule does not support the board", |rule| {
            Pattern::new().check_under(rule).is_ok()
        })
        .boxed()
}

fn any_area(scale: Scale) -> impl Strategy<Value = Rect> {
    let side = || 1..=scale.max_soup_side;
    let coordinate = || -2 * scale.max_soup_side as i64..scale.max_soup_side as i64;
    (coordinate(), coordinate(), side(), side())
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

fn any_cells(scale: Scale) -> impl Strategy<Value = Cells> {
    let area = prop_oneof![any_area(scale), any_area(SMALL)];
    prop_oneof![
        2 => (area, any::<u64>()).prop_map(|(area, seed)| Cells::Soup(area, seed)),
        1 => (log_uniform(scale.max_clump_count), any::<u64>())
            .prop_map(|(count, seed)| Cells::Clumps { count, seed }),
    ]
}

fn any_event(rules: BoxedStrategy<Rule>, scale: Scale) -> impl Strategy<Value = Event> {
    use PasteMode::{And, Copy, Or, Xor};
    let (cells, area) = (|| any_cells(scale), || any_area(scale));
    prop_oneof![
        4 => (0..6u64, log_uniform(300))
            .prop_map(|(generations, call_count)| Event::Step { generations, call_count }),
        8 => (log_uniform(20_000), 1..3u64)
            .prop_map(|(generations, call_count)| Event::Step { generations, call_count }),
        3 => (log_uniform(20_000), 0..4u64)
            .prop_map(|(generations, report_index)| Event::Interrupt { generations, report_index }),
        4 => (-40..40i64, -40..40i64, 0..3u8).prop_map(|(x, y, state)| Event::Set(x, y, state)),
        5 => (cells(), select(&[Or, Or, Copy, Xor, And]))
            .prop_map(|(cells, mode)| Event::Paste(cells, mode)),
        1 => cells().prop_map(Event::Erase),
        1 => area().prop_map(Event::Clear),
        1 => (area(), select(&Symmetry::ALL))
            .prop_map(|(area, symmetry)| Event::Transform(area, symmetry)),
        2 => area().prop_map(Event::Read),
        1 => Just(Event::Reset),
        2 => rules.clone().prop_map(Event::ChangeRule),
        2 => (cells(), rules, 0..4u64)
            .prop_map(|(cells, rule, generation)| Event::Load(cells, rule, generation)),
        1 => Just(Event::Snapshot),
        2 => Just(Event::Restore),
        1 => Just(Event::Clone),
        2 => select(&[Format::Rle, Format::Macrocell]).prop_map(Event::SaveAndLoad),
    ]
}

/// A scenario on one of `engines`, or with automatic selection on any rule that they run.
pub(crate) fn any_scenario(
    engines: &'static [EngineKind],
    scale: Scale,
) -> impl Strategy<Value = Scenario> {
    let all_rules = select(engines)
        .prop_flat_map(move |engine| any_rule(engine, scale))
        .boxed();
    let levels = SimdLevel::available().collect::<Vec<_>>();
    let options = (log_uniform(100), select(levels)).prop_map(move |(factor, level)| {
        let memory_cap = MemoryCap::from_bytes((factor * scale.min_memory_cap_kib) << 10);
        Options::new().with_memory_cap(memory_cap).with_simd(level)
    });
    let is_pinned = (0..2 + scale.automatic_weight).prop_map(|choice| choice < 2);
    (select(engines), is_pinned, options, select(&[1, 3])).prop_flat_map(
        move |(engine, is_pinned, options, thread_count)| {
            let rule = any_rule(engine, scale);
            // A pinned engine must reject the rules that it cannot run, and keep its cells.
            let later_rules = prop_oneof![3 => rule.clone(), 1 => all_rules.clone()].boxed();
            let events = prop::collection::vec(any_event(later_rules, scale), 0..scale.event_count);
            (rule, any_cells(scale), events).prop_map(move |(rule, cells, mut events)| {
                events.insert(0, Event::Load(cells, rule.clone(), 0));
                Scenario {
                    engine: is_pinned.then_some(engine),
                    options,
                    thread_count,
                    scale,
                    rule,
                    events,
                }
            })
        },
    )
}
