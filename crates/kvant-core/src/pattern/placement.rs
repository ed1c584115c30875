//! Changing a pattern's rule, and positioning it on that rule's board.

use super::Pattern;
use crate::topology::Axis;
use crate::{Bounds, Error, Result, Rule, Topology};

/// Whether a pattern's position was given, which decides where it goes on a bounded board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// The cells stay where they are.
    #[default]
    Fixed,
    /// The file gave no position, and the cells are counted from (0, 0).
    ///
    /// As in Golly, a frame of this size is centred on the board. If a size is 0 or the frame does
    /// not fit, the cells are counted from the board's top left cell.
    Loose {
        /// The width that the file declares.
        width: u64,
        /// The height that the file declares.
        height: u64,
    },
}

impl Pattern {
    /// Whether the position was given. Non-empty patterns with different anchors are not equal, since
    /// [`with_rule`](Self::with_rule) positions them differently.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The same pattern with another anchor.
    #[must_use]
    pub fn with_anchor(self, anchor: Anchor) -> Self {
        Self { anchor, ..self }
    }

    /// The same cells under another rule.
    ///
    /// If the rule has a board, a pattern that came [without a position](Anchor::Loose) is placed on
    /// it. No cell is ever dropped: see [`check`](Self::check) and
    /// [`cropped_to_board`](Self::cropped_to_board).
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        let board = rule.topology();
        let pattern = Self { rule, ..self };
        match pattern.anchor {
            Anchor::Loose { width, height } if !board.is_plane() => {
                let axes = [(Axis::X, width), (Axis::Y, height)];
                let fits = |&(axis, size): &(Axis, u64)| {
                    size > 0 && board.size(axis).is_none_or(|board_size| size <= board_size)
                };
                let centred = axes.iter().all(fits);
                let [x, y] = axes.map(|(axis, size)| match centred {
                    true => -((size / 2) as i64),
                    false => board.range(axis).map_or(0, |cells| cells.start),
                });
                pattern.translated(x, y)
            }
            _ => pattern,
        }
    }

    /// Rejects a pattern that its own rule cannot run. Engines call it when they load one.
    ///
    /// # Errors
    /// [`Error::State`], [`Error::DoesNotFit`], and as [`Rule::check_topology`].
    pub fn check(&self) -> Result<()> {
        self.check_under(&self.rule)
    }

    /// Like [`check`](Self::check), for the same cells and positions under another rule.
    pub fn check_under(&self, rule: &Rule) -> Result<()> {
        rule.check_topology()?;
        rule.check_state(self.highest_state())?;
        let board = rule.topology();
        if !board.is_plane()
            && let Some(bounds) = self.bounds()
            && self.bounds_on_board(board).as_ref() != Some(&bounds)
        {
            return Err(Error::DoesNotFit {
                pattern: Box::new(bounds),
                board,
            });
        }
        Ok(())
    }

    /// The pattern without the cells that are off its rule's board.
    #[must_use]
    pub fn cropped_to_board(&self) -> Self {
        self.cropped(
            self.bounds_on_board(self.rule.topology())
                .unwrap_or_default(),
        )
    }

    /// The part of the pattern's bounds that is on the board.
    fn bounds_on_board(&self, board: Topology) -> Option<Bounds> {
        let bounds = self.bounds()?;
        let mut board_bounds = bounds.clone();
        let axes = [
            (Axis::X, &mut board_bounds.x, &mut board_bounds.width),
            (Axis::Y, &mut board_bounds.y, &mut board_bounds.height),
        ];
        for (axis, start, length) in axes {
            if let Some(cells) = board.range(axis) {
                (*start, *length) = (cells.start.into(), cells.end.abs_diff(cells.start).into());
            }
        }
        bounds.intersection(&board_bounds)
    }
}
