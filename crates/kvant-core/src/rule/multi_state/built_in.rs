//! The multi-state rules that need no file, with their colours and state names.

use super::constructor::Constructor;
use super::{CellStates, DecisionDiagram, Markers, MultiStateRule, Transition};
use crate::rule::{Neighbourhood, Table};
use std::sync::{Arc, LazyLock, OnceLock};

/// A built-in rule whose diagram is built on first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum NamedFunction {
    WireWorld,
    Constructor(Constructor),
}

impl NamedFunction {
    pub(super) fn next_state(self, cells: CellStates) -> u8 {
        match self {
            Self::WireWorld => next_wireworld_state(cells),
            Self::Constructor(constructor) => constructor.next_state(cells),
        }
    }

    pub(super) fn build_diagram(self) -> DecisionDiagram {
        let diagram = match self {
            Self::WireWorld => DecisionDiagram::from_classes(
                4,
                Neighbourhood::Moore,
                |_, state| state == 1,
                next_wireworld_state,
            ),
            Self::Constructor(constructor) => DecisionDiagram::from_classes(
                constructor.state_count(),
                Neighbourhood::VonNeumann,
                |offset, state| constructor.classify(offset, state),
                |cells| constructor.next_state(cells),
            ),
        };
        diagram.expect("a built-in rule returns only its own states")
    }
}

/// Brian Silverman's WireWorld.
fn next_wireworld_state(cells: CellStates) -> u8 {
    match cells.centre() {
        0 => 0,
        3 if matches!(cells.count(1), 1 | 2) => 1,
        1 => 2,
        _ => 3,
    }
}

const WIREWORLD_STATES: [(&str, [u8; 3]); 4] = [
    ("empty", [48, 48, 48]),
    ("electron head", [0, 128, 255]),
    ("electron tail", [255, 255, 255]),
    ("conductor", [255, 128, 0]),
];

/// The colours are those of Golly's LifeHistory.
const HISTORY_STATES: [(&str, [u8; 3]); 7] = [
    ("dead", [48, 48, 48]),
    ("live", [0, 255, 0]),
    ("history", [0, 0, 128]),
    ("marked live", [216, 255, 216]),
    ("marked dead", [255, 0, 0]),
    ("start", [255, 255, 0]),
    ("boundary", [96, 96, 96]),
];

fn describe_marker_state(markers: Markers, state: u8) -> (String, [u8; 3]) {
    const HUES: [[u8; 3]; 10] = [
        [255, 176, 64],
        [192, 128, 255],
        [64, 208, 255],
        [240, 240, 240],
        [255, 128, 192],
        [64, 255, 208],
        [255, 128, 96],
        [144, 160, 255],
        [200, 232, 96],
        [232, 200, 160],
    ];
    let shared_count = if markers == Markers::Investigator {
        2
    } else {
        HISTORY_STATES.len()
    };
    match usize::from(state).checked_sub(shared_count) {
        None => (
            HISTORY_STATES[usize::from(state)].0.into(),
            HISTORY_STATES[usize::from(state)].1,
        ),
        Some(index) => {
            let name = match markers.is_live(state) {
                true => format!("live marker {state}"),
                false => format!("marker {state}"),
            };
            (name, HUES[index / 2].map(|channel| channel >> (index % 2)))
        }
    }
}

fn describe_constructor_state(state: u8) -> (String, [u8; 3]) {
    let direction = ["east", "north", "west", "south"][usize::from(state + 3) % 4];
    let tint = (state + 3) % 4 * 12;
    match state {
        0 => ("ground".into(), [48, 48, 48]),
        1..=8 => (format!("sensitized {state}"), [255, 96 + 18 * state, 48]),
        9..=12 => (format!("ordinary {direction}"), [80 + tint, 96 + tint, 255]),
        13..=16 => (
            format!("excited ordinary {direction}"),
            [48 + tint, 255, 96 + tint],
        ),
        17..=20 => (format!("special {direction}"), [240, 56 + tint, 56 + tint]),
        21..=24 => (
            format!("excited special {direction}"),
            [255, 112 + tint, 255],
        ),
        25..=28 => (
            format!("confluent {:02b}", state - 25),
            [255, 200 + tint, 4 * tint],
        ),
        _ => (
            format!("crossing {}", state - 28),
            [128 + 3 * tint, 240, 240],
        ),
    }
}

impl MultiStateRule {
    fn new_built_in(
        name: String,
        (state_count, neighbourhood): (u16, Neighbourhood),
        transition: Transition,
        describe_state: impl Fn(u8) -> (String, [u8; 3]),
    ) -> Self {
        let descriptions = (0..state_count as u8).map(|state| {
            let (name, color) = describe_state(state);
            ((state, name), (state, color))
        });
        let (state_names, colors) = descriptions.collect();
        let (diagram, source) = (OnceLock::new(), None);
        Self {
            name,
            state_count,
            neighbourhood,
            transition,
            diagram,
            colors,
            state_names,
            source,
        }
    }

    /// The rule that adds `markers` to a base rule, which has no B0 and is displayed as `base_name`.
    pub(in crate::rule) fn new_marked(
        markers: Markers,
        base_name: &str,
        base: Table,
        neighbourhood: Neighbourhood,
    ) -> Self {
        Self::new_built_in(
            format!("{base_name}{}", markers.suffix()),
            (markers.state_count(), neighbourhood),
            Transition::Marked(markers, base),
            |state| describe_marker_state(markers, state),
        )
    }

    /// The built-in rule that has this name or alias, in any case. All callers share its diagram.
    pub(in crate::rule) fn find_built_in(name: &str) -> Option<Arc<Self>> {
        static RULES: LazyLock<[Arc<MultiStateRule>; 4]> = LazyLock::new(|| {
            let build_constructor = |name: &str, constructor: Constructor| {
                MultiStateRule::new_built_in(
                    name.into(),
                    (constructor.state_count(), Neighbourhood::VonNeumann),
                    Transition::Named(NamedFunction::Constructor(constructor)),
                    describe_constructor_state,
                )
            };
            let wireworld = MultiStateRule::new_built_in(
                "WireWorld".into(),
                (4, Neighbourhood::Moore),
                Transition::Named(NamedFunction::WireWorld),
                |state| {
                    (
                        WIREWORLD_STATES[usize::from(state)].0.into(),
                        WIREWORLD_STATES[usize::from(state)].1,
                    )
                },
            );
            [
                wireworld,
                build_constructor("JvN29", Constructor::JvN29),
                build_constructor("Nobili32", Constructor::Nobili32),
                build_constructor("Hutton32", Constructor::Hutton32),
            ]
            .map(Arc::new)
        });
        let index = match &*name.to_ascii_lowercase() {
            "wireworld" => 0,
            "jvn29" | "jvn-29" => 1,
            "nobili32" | "jvn-32" => 2,
            "hutton32" | "modjvn-32" => 3,
            _ => return None,
        };
        Some(Arc::clone(&RULES[index]))
    }
}
