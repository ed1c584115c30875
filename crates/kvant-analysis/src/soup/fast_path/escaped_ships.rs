//! Spaceships that were removed from a [`SoupGrid`], where they would cost more than the rest of the soup.
//!
//! A ship is removed when it is above everything else and moving up, or below and moving down. Nothing
//! can affect it while the rows next to it stay empty, and it is restored if the soup enters them. So the
//! soup is always exactly the union of the grid and the escaped ships.

use super::soup_grid::{GROUP_COUNT, GROUP_HEIGHT, HEIGHT, PASS, SoupGrid};
use crate::objects::{
    BoundingBox, Cell, INTERACTION_RADIUS, OrbitCache, PlacedOrbit, SearchLimits, find_encounters,
    separate,
};
use kvant_core::tile::low_bits;
use std::ops::Range;

/// Cells this many rows apart cannot affect each other within a pass.
const SAFE_DISTANCE: i64 = INTERACTION_RADIUS + PASS;

/// The most rows and cells that are removed at once.
const MAX_BAND_HEIGHT: i64 = 40;
const MAX_BAND_CELL_COUNT: usize = 40;

/// The generations between scans where the active groups suggest a ship, and between scans elsewhere.
const SCAN_INTERVAL: i64 = 4 * PASS;
const FORCED_SCAN_INTERVAL: i64 = 32 * PASS;

/// Activity at a lesser depth is tried as a ship whatever its speed.
const OUTER_DEPTH: i64 = HEIGHT / 8;

/// A band whose bounding box has no longer side is tried as one ship.
const MAX_SINGLE_SHIP_SIDE: i64 = 7;

/// Sufficient for the small ships whose period is at most a pass.
const SMALL_SHIP_LIMITS: SearchLimits = SearchLimits {
    max_period: PASS as usize,
    max_cell_count: 8 * MAX_BAND_CELL_COUNT,
    max_growth: 0,
    merges_shuttles: false,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edge {
    Top,
    Bottom,
}

/// The ships beyond one edge of the soup. A row's *depth* is its distance from that edge of the grid.
pub(super) struct EscapedShips {
    edge: Edge,
    /// Their time 0 is generation 0. They never interact with each other.
    ships: Vec<PlacedOrbit>,
    /// From now on, no ship can affect a cell at this depth or more.
    safe_depth: i64,
    /// No live cell of the grid is at a lesser depth.
    min_live_depth: i64,
    /// The generation and `min_live_depth` at the last scan that found the outermost row active.
    last_scan: (i64, i64),
    /// Scratch space for the cells of the outermost rows.
    band: Vec<Cell>,
}

impl EscapedShips {
    pub(super) fn new(edge: Edge) -> Self {
        Self {
            edge,
            ships: Vec::new(),
            safe_depth: 0,
            min_live_depth: HEIGHT,
            last_scan: (0, 0),
            band: Vec::new(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.ships.clear();
        (self.safe_depth, self.min_live_depth, self.last_scan) = (0, HEIGHT, (0, 0));
    }

    /// The ships, with `generation` as their time 0.
    pub(super) fn orbits_at(&self, generation: i64) -> impl Iterator<Item = PlacedOrbit> {
        self.ships.iter().map(move |ship| ship.advanced(generation))
    }

    pub(super) fn count_cells(&self, generation: i64) -> u64 {
        self.ships
            .iter()
            .map(|ship| ship.population(generation) as u64)
            .sum()
    }

    /// Converts a row to its depth, or a depth to its row.
    fn flip(&self, y: i64) -> i64 {
        match self.edge {
            Edge::Top => y,
            Edge::Bottom => HEIGHT - 1 - y,
        }
    }

    /// The number of clear bits of `groups` at this edge.
    fn count_outer_zeros(&self, groups: u64) -> u32 {
        match self.edge {
            Edge::Top => groups.trailing_zeros(),
            Edge::Bottom => groups.leading_zeros(),
        }
    }

    /// No cell at a lesser depth has changed since the start of the last pass.
    fn min_changed_depth(&self, grid: &SoupGrid) -> i64 {
        GROUP_HEIGHT as i64 * i64::from(self.count_outer_zeros(grid.active_groups())) + PASS
    }

    /// The least depth that `ship` cannot affect during the pass that starts at `time`.
    fn compute_safe_depth(&self, ship: &PlacedOrbit, time: i64) -> i64 {
        let envelope = ship.envelope_at(time);
        self.flip(envelope.min.y).max(self.flip(envelope.max.y)) + SAFE_DISTANCE
    }

    /// Bit i is set if the grid has a live cell at depth `depths.start + i`. There are at most 56 `depths`.
    fn find_live_depths(&self, grid: &SoupGrid, depths: Range<i64>) -> u64 {
        let (start, end) = (depths.start as usize, depths.end.min(HEIGHT) as usize);
        let mut mask = 0;
        for group in (start / GROUP_HEIGHT..end.div_ceil(GROUP_HEIGHT)).rev() {
            let live_rows = match self.edge {
                Edge::Top => grid.find_live_rows(group),
                Edge::Bottom => grid.find_live_rows(GROUP_COUNT - 1 - group).reverse_bits(),
            };
            mask = mask << GROUP_HEIGHT | u64::from(live_rows);
        }
        mask >> (start % GROUP_HEIGHT) & low_bits(end.saturating_sub(start) as u64)
    }

    /// The least of `depths` at which the grid has a live cell.
    fn find_live_depth(&self, grid: &SoupGrid, depths: Range<i64>) -> Option<i64> {
        let mut start = depths.start;
        while start < depths.end.min(HEIGHT) {
            let end = (start | (GROUP_HEIGHT as i64 - 1)) + 1;
            match self.find_live_depths(grid, start..end.min(depths.end)) {
                0 => start = end,
                mask => return Some(start + i64::from(mask.trailing_zeros())),
            }
        }
        None
    }

    /// Restores the ships that the soup has approached. Returns `None` if one is outside the grid.
    #[inline]
    pub(super) fn restore_threatened(
        &mut self,
        grid: &mut SoupGrid,
        generation: i64,
    ) -> Option<()> {
        loop {
            let changed_depth = self.min_changed_depth(grid);
            self.min_live_depth = self.min_live_depth.min(changed_depth);
            if changed_depth >= self.safe_depth || !self.restore_innermost(grid, generation)? {
                return Some(());
            }
        }
    }

    /// Returns whether the innermost ship had to be restored.
    fn restore_innermost(&mut self, grid: &mut SoupGrid, generation: i64) -> Option<bool> {
        let depths = self
            .ships
            .iter()
            .map(|ship| self.compute_safe_depth(ship, generation));
        let (safe_depth, innermost) = depths.zip(0..).max().unwrap_or((0, 0));
        self.safe_depth = safe_depth;
        if self
            .find_live_depth(grid, self.min_changed_depth(grid)..safe_depth)
            .is_none()
        {
            return Some(false);
        }
        for cell in self.ships.swap_remove(innermost).cells(generation) {
            SoupGrid::contains(cell).then(|| grid.toggle(cell, 1))?;
        }
        Some(true)
    }

    /// At intervals, removes the outermost rows if they hold only outgoing ships.
    #[inline]
    pub(super) fn remove_outgoing(
        &mut self,
        grid: &mut SoupGrid,
        orbit_cache: &mut OrbitCache,
        generation: i64,
    ) {
        if generation % SCAN_INTERVAL == 0
            && (self.has_isolated_activity(grid) || generation % FORCED_SCAN_INTERVAL == 0)
            && self.scan_outermost_row(grid, generation)
        {
            self.try_remove_band(grid, orbit_cache, generation);
        }
    }

    /// Makes `min_live_depth` exact, and returns whether it has moved outwards at c/4 or c/2.
    fn scan_outermost_row(&mut self, grid: &SoupGrid, generation: i64) -> bool {
        let depth = self
            .find_live_depth(grid, self.min_live_depth..HEIGHT)
            .unwrap_or(HEIGHT);
        self.min_live_depth = depth;
        if depth < self.min_changed_depth(grid) {
            return false;
        }
        let (last_generation, last_depth) =
            std::mem::replace(&mut self.last_scan, (generation, depth));
        let (distance, pass_count) = (last_depth - depth, (generation - last_generation) / PASS);
        distance > 0
            && (distance == pass_count || distance == 2 * pass_count || depth < OUTER_DEPTH)
    }

    /// Whether the outermost run of active groups is as short as a ship's.
    fn has_isolated_activity(&self, grid: &SoupGrid) -> bool {
        let groups = grid.active_groups();
        let inside_long_runs = groups & groups << 1 & groups >> 1 & (groups << 2 | groups >> 2);
        self.count_outer_zeros(inside_long_runs) > self.count_outer_zeros(groups) + 1
    }

    fn try_remove_band(
        &mut self,
        grid: &mut SoupGrid,
        orbit_cache: &mut OrbitCache,
        generation: i64,
    ) -> Option<()> {
        let end = self.find_band_end(grid)?;
        let (outer, inner) = (self.flip(self.min_live_depth), self.flip(end - 1));
        self.band.clear();
        grid.list_cells(outer.min(inner)..outer.max(inner) + 1, &mut self.band);
        let limits = match self.min_live_depth < OUTER_DEPTH {
            true => SearchLimits::quick(0),
            false => SMALL_SHIP_LIMITS,
        };
        let ships = match BoundingBox::of(&self.band).side() {
            _ if self.band.len() > MAX_BAND_CELL_COUNT => return None,
            ..=MAX_SINGLE_SHIP_SIDE => {
                let limits = SearchLimits {
                    max_growth: 2,
                    ..limits
                };
                vec![orbit_cache.find_orbit(&self.band, false, limits).ok()?]
            }
            _ => separate(orbit_cache, &self.band, false, limits).ok()?,
        };
        let safe_depth = ships
            .iter()
            .map(|ship| self.compute_safe_depth(ship, 0))
            .max()?;
        let outward_sign = if self.edge == Edge::Top { -1 } else { 1 };
        let is_removable = ships
            .iter()
            .all(|ship| ship.orbit.shift.y.signum() == outward_sign)
            && self.find_live_depth(grid, end..safe_depth).is_none()
            && self.band.iter().all(|&cell| SoupGrid::contains(cell))
            && !self.may_encounter(orbit_cache, &ships, generation);
        is_removable.then(|| {
            self.band.iter().for_each(|&cell| grid.toggle(cell, 1));
            self.ships
                .extend(ships.iter().map(|ship| ship.advanced(-generation)));
            self.safe_depth = self.safe_depth.max(safe_depth);
        })
    }

    /// Whether `new_ships`, whose time 0 is `generation`, may reach those that were removed before.
    fn may_encounter(
        &self,
        orbit_cache: &OrbitCache,
        new_ships: &[PlacedOrbit],
        generation: i64,
    ) -> bool {
        let is_parallel = |ship: &PlacedOrbit| ship.has_same_y_velocity(&new_ships[0]);
        if self.ships.iter().chain(new_ships).all(is_parallel) {
            return false;
        }
        let all: Vec<_> = self
            .orbits_at(generation)
            .chain(new_ships.iter().cloned())
            .collect();
        !find_encounters(orbit_cache, &all, 0..i64::MAX).is_ok_and(|it| it.is_empty())
    }

    /// The depth of the first gap of more than `SAFE_DISTANCE` rows, if it is within `MAX_BAND_HEIGHT`.
    fn find_band_end(&self, grid: &SoupGrid) -> Option<i64> {
        const MIN_GAP: i64 = SAFE_DISTANCE + 1;
        let start = self.min_live_depth;
        let live = self.find_live_depths(grid, start..start + MAX_BAND_HEIGHT + MIN_GAP);
        let not_gap_starts = (0..MIN_GAP).fold(0, |union, shift| union | live >> shift);
        let height = i64::from(not_gap_starts.trailing_ones());
        (1..=MAX_BAND_HEIGHT)
            .contains(&height)
            .then_some(start + height)
    }
}
