//! Engine selection: which engines can run a pattern, and how a universe switches between them.

use crate::board_selector;
use crate::bounded::BoundedSelector;
use crate::outlook::OutlookTracker;
use crate::selector::EngineSelector;
use crate::structure::Structure;
use kvant_core::EngineKind::{self, Grid, HashLife, Plane, Range, StreamLife, Table};
use kvant_core::rule::Family;
use kvant_core::{Pattern, Rule};
use kvant_life::Options;

/// How a universe steps.
#[derive(Clone, Debug)]
pub(crate) enum Policy {
    /// The caller named the engine. It also runs any later rule.
    Pinned,
    /// Only one engine runs this rule on this board.
    SingleEngine,
    /// The board is finite, so cycles are skipped. Grid and Plane may alternate.
    Bounded(BoundedSelector),
    /// HashLife alternates with Plane, or with TableEngine under a multi-state rule.
    Unbounded(EngineSelector),
}

/// The step size for which the first engine is selected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StepSizeHint {
    Any,
    Short,
}

impl Policy {
    /// The policy for a pattern, and the engines to start on, in order of preference.
    pub(crate) fn select(
        pattern: &Pattern,
        hint: StepSizeHint,
        options: Options,
    ) -> (Self, &'static [EngineKind]) {
        let (rule, topology) = (pattern.rule(), pattern.rule().topology());
        let is_bounded = topology.area().is_some();
        let kinds: &[_] = match rule.family() {
            Family::Range(_) => &[Range],
            _ if topology.is_plane() => return Self::select_unbounded(pattern, hint),
            Family::MultiState(_) => &[Table],
            _ if !is_bounded => &[Plane],
            _ if board_selector::is_sparse(pattern, options) => &[Plane, Grid],
            _ => &[Grid],
        };
        match is_bounded {
            true => (Self::Bounded(BoundedSelector::default()), kinds),
            false => (Self::SingleEngine, kinds),
        }
    }

    fn select_unbounded(pattern: &Pattern, hint: StepSizeHint) -> (Self, &'static [EngineKind]) {
        let structure = Structure::classify(pattern);
        let tracker = match structure {
            Structure::Natural => OutlookTracker::default(),
            _ => OutlookTracker::engineered(&pattern.population()),
        };
        let selector = EngineSelector::new(pattern.rule(), tracker);
        let kinds = match (structure, hint, selector.tile_engine) {
            (Structure::Large, StepSizeHint::Any, Table) => &[HashLife, Table],
            (Structure::Large, StepSizeHint::Any, _) => &[HashLife, Plane],
            (.., Table) => &[Table, HashLife],
            _ => &[Plane, HashLife],
        };
        (Self::Unbounded(selector), kinds)
    }

    /// Discards what was learned from the cells' history, which an edit invalidates.
    #[inline]
    pub(crate) fn record_edit(&mut self, engine: EngineKind) {
        match self {
            Self::Bounded(selector) => {
                selector.stopped_search = None;
                selector.board.record_edit(engine);
            }
            Self::Unbounded(selector) => selector.accounts.record_edit(),
            _ => {}
        }
    }

    /// Prepares for a new pattern under the same `rule`. On a bounded board, past patterns predict it.
    pub(crate) fn reset(&mut self, rule: &Rule) {
        if let Self::Unbounded(selector) = self {
            selector.reset(rule);
        }
    }

    /// The engine that takes over when `current` reaches its memory or coordinate limit.
    pub(crate) fn fallback_engine(&self, current: EngineKind) -> Option<EngineKind> {
        match (self, current) {
            (Self::Unbounded(_), Plane | Table) => Some(HashLife),
            (Self::Unbounded(selector), HashLife | StreamLife) => Some(selector.tile_engine),
            (Self::Bounded(_), Plane) => Some(Grid),
            _ => None,
        }
    }
}

/// The part of `total_bytes` that an automatically selected engine may use. The rest is reserved for
/// the pattern through which the cells leave it.
pub(crate) fn engine_memory_limit(kind: EngineKind, rule: &Rule, total_bytes: u64) -> u64 {
    let topology = rule.topology();
    match (kind, topology.area()) {
        (HashLife | StreamLife, _) if topology.is_plane() => total_bytes / 8 * 7,
        (Plane | Table, _) if topology.is_plane() => total_bytes / 3 * 2,
        (Plane, Some(area)) => {
            // About the size of a Grid, and of the largest possible pattern.
            let dense_bytes = (area.width * area.height / 8).saturating_mul(rule.planes() as u64);
            match total_bytes.checked_sub(dense_bytes) {
                None => total_bytes,
                Some(_) if dense_bytes <= total_bytes / 6 => total_bytes / 2,
                // Sparse cells take several times Plane's memory as a pattern, which must fit beside the Grid.
                Some(free_bytes) => free_bytes / 8,
            }
        }
        _ => total_bytes,
    }
}
