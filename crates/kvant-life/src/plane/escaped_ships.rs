//! Takes outgoing spaceships off the tiles for the duration of one call of `advance`.
//!
//! A glider costs two visits a pass and keeps creating tiles, so escaping gliders dominate a methuselah.
//! A scan finds tiles whose whole content is a small spaceship with a period that divides [`PERIOD`]. It
//! removes a ship that moves away from the *core*, the bounding box of all other cells, and can never meet
//! another removed ship. The core grows by at most one cell a generation, so the smallest gap sets the time
//! of the next scan, which restores any ship that the core has approached.
//!
//! Between calls all ships are on the tiles. Unless a cell is edited, the next long call removes the same
//! ones at once, since a scan would find ships that are far apart only slowly.

use super::cell_box::CellBox;
use super::shape::HALO;
use super::store::{TileId, TileStore};
use kvant_kernel::{Kernel, Lanes};

/// The generations in a full pass. Scans happen only at its multiples.
const PERIOD: u64 = HALO as u64;

/// The maximum width and height of a ship when it is found.
const MAX_SHIP_SIDE: i64 = 8;

/// The side of the window in which a ship is stepped. It spans at most 2x2 tiles with its halo.
const WINDOW_SIDE: usize = MAX_SHIP_SIDE as usize + 2 * HALO;
const TILES_PER_SHIP: usize = 4;

/// A ship is removed at this distance from the core, and restored at a distance below the second.
const MIN_GAP_TO_REMOVE: i64 = 24;
const MIN_GAP_TO_KEEP: i64 = 12;

/// Patterns with this many dead rows or columns between them evolve independently.
const INDEPENDENT_GAP: i64 = 2;

/// Limits the pairwise comparisons.
const MAX_SHIP_COUNT: usize = 1 << 10;

/// Shorter runs do not repay a scan.
const MIN_RUN_GENERATIONS: u64 = 128;

/// Shorter runs do not repay removing the ships of the previous run again.
const MIN_RESUME_GENERATIONS: u64 = 48;

/// With coordinates and a run length below this, no ship can reach the coordinate limit.
const MAX_DISTANCE: u64 = 1 << 60;

#[derive(Clone, Debug)]
struct Ship {
    /// The window's top left cell and the envelope are for the generation `start`, counted from the
    /// start of the run.
    start: u64,
    corner: [i64; 2],
    /// The cells that any phase covers during one period.
    envelope: CellBox,
    /// The movement in each period.
    displacement: [i64; 2],
    phases: [[u16; WINDOW_SIDE]; PERIOD as usize],
}

impl Ship {
    /// The ship that a tile's cells are, if stepping them by one period only translates them.
    fn recognize(
        kernel: &Kernel,
        store: &TileStore,
        id: TileId,
        is_odd: bool,
        cells: CellBox,
        start: u64,
    ) -> Option<Self> {
        if (0..2).any(|axis| {
            cells.size(axis) > MAX_SHIP_SIDE || cells.start[axis].unsigned_abs() > MAX_DISTANCE
        }) {
            return None;
        }
        let corner = cells.start.map(|coordinate| coordinate - HALO as i64);
        let (area, stride) = (store.area(id), kernel.level().vector_words());
        // The window has a dead row above and below it, and only the first word of each row is used.
        let mut buffers = [[0; (WINDOW_SIDE + 2) * Lanes::COUNT]; 2];
        for y in cells.start[1]..cells.end[1] {
            let row = store.planes(id, is_odd)[0].row((y - area.y) as usize);
            buffers[0][(y - corner[1] + 1) as usize * stride] =
                u64::from(row) >> (cells.start[0] - area.x) << HALO;
        }
        let read_window = |buffer: &[u64]| -> [u16; WINDOW_SIDE] {
            std::array::from_fn(|y| buffer[(y + 1) * stride] as u16)
        };
        let [mut input, mut output] = buffers.each_mut();
        let phases = std::array::from_fn(|phase| {
            let rows = stride..(WINDOW_SIDE + 1) * stride;
            kernel.step_tile_rows(
                is_odd ^ (phase % 2 == 1),
                &input[..rows.end + stride],
                &mut output[rows],
            );
            std::mem::swap(&mut input, &mut output);
            read_window(output)
        });

        let (first, last) = (phases[0], read_window(input));
        let find_box = |rows: &[u16; WINDOW_SIDE]| CellBox::of_rows(corner, &rows.map(u32::from));
        let moved = find_box(&last)?;
        let displacement = [0, 1].map(|axis| moved.start[axis] - cells.start[axis]);
        let normalize = |rows: [u16; WINDOW_SIDE], cells: CellBox| {
            let [left, top] = [0, 1].map(|axis| (cells.start[axis] - corner[axis]) as usize);
            std::array::from_fn::<_, WINDOW_SIDE, _>(|y| {
                rows.get(top + y).map_or(0, |row| row >> left)
            })
        };
        let envelope = phases
            .iter()
            .filter_map(find_box)
            .fold(moved, CellBox::union);
        let is_ship = displacement != [0, 0] && normalize(first, cells) == normalize(last, moved);
        is_ship.then_some(Self {
            start,
            corner,
            envelope,
            displacement,
            phases,
        })
    }

    fn offset_at(&self, generation: u64) -> [i64; 2] {
        self.displacement
            .map(|distance| distance * ((generation - self.start) / PERIOD) as i64)
    }

    fn envelope_at(&self, generation: u64) -> CellBox {
        self.envelope.translated(self.offset_at(generation))
    }

    /// The largest gap to `core` along an axis on which the ship moves away from it.
    fn measure_gap(&self, core: Option<CellBox>, generation: u64) -> i64 {
        let Some(core) = core else {
            return i64::MAX;
        };
        let envelope = self.envelope_at(generation);
        let gap = |axis: usize| match self.displacement[axis] {
            0 => i64::MIN,
            1.. => core.gap_to(envelope, axis),
            _ => envelope.gap_to(core, axis),
        };
        gap(0).max(gap(1))
    }

    /// Whether the two are apart along an axis on which they do not approach each other.
    fn never_meets(&self, other: &Self, generation: u64) -> bool {
        let is_behind = |a: &Self, b: &Self, axis: usize| {
            a.displacement[axis] <= b.displacement[axis]
                && a.envelope_at(generation)
                    .gap_to(b.envelope_at(generation), axis)
                    >= INDEPENDENT_GAP
        };
        (0..2).any(|axis| is_behind(self, other, axis) || is_behind(other, self, axis))
    }

    /// Sets the ship's cells to `state`. The store must have capacity for `TILES_PER_SHIP` more tiles.
    fn write_cells(&self, store: &mut TileStore, is_odd: bool, generation: u64, state: u8) {
        let offset = self.offset_at(generation);
        let rows = self.phases[((generation - self.start) % PERIOD) as usize];
        for (y, mut row) in (self.corner[1] + offset[1]..).zip(rows) {
            while row != 0 {
                store.write_cell(
                    self.corner[0] + offset[0] + i64::from(row.trailing_zeros()),
                    y,
                    is_odd,
                    state,
                );
                row &= row - 1;
            }
        }
    }
}

/// The ships that are off the tiles during a run. Generations are counted from the start of the first run
/// that has been resumed.
#[derive(Clone, Debug, Default)]
pub(super) struct DetachedShips {
    ships: Vec<Ship>,
    /// The generation at which the current run started, and the present one.
    run_start: u64,
    elapsed: u64,
    /// No ship is removed from this generation on.
    last_removal: u64,
    /// The generation by which the next scan must happen.
    scan_deadline: u64,
    visits_since_scan: usize,
    /// A box that is treated as part of the core, so that scans skip the tiles in it. It contains the
    /// cells of every inactive tile that a scan has seen.
    ash: Option<CellBox>,
    /// The store's edit count at the end of the last run.
    edit_count: u64,
}

impl DetachedShips {
    /// Starts a run of `generations`, which is `None` if it exceeds `u64::MAX`.
    pub(super) fn start_run(
        &mut self,
        store: &mut TileStore,
        is_odd: bool,
        generations: Option<u64>,
    ) {
        let is_supported = store.plane_count() == 1 && !store.tiling().is_bounded();
        let generations =
            generations.filter(|&generations| is_supported && generations < MAX_DISTANCE);
        let generations = generations.unwrap_or(0);
        let can_resume = !self.ships.is_empty()
            && self.edit_count == store.edit_count()
            && (MIN_RESUME_GENERATIONS..MAX_DISTANCE.saturating_sub(self.elapsed))
                .contains(&generations)
            && store.has_capacity_for(2 * TILES_PER_SHIP * self.ships.len());
        if can_resume {
            (self.ships.iter()).for_each(|ship| ship.write_cells(store, is_odd, self.elapsed, 0));
            store.set_reserved_tile_count(TILES_PER_SHIP * self.ships.len());
        } else {
            *self = Self {
                scan_deadline: u64::MAX,
                ..Self::default()
            };
        }
        self.run_start = self.elapsed;
        self.last_removal = (self.elapsed + generations).saturating_sub(MIN_RUN_GENERATIONS);
    }

    /// Whether no generation has been stepped, so that all cells are on the tiles.
    pub(super) fn is_at_start(&self) -> bool {
        self.elapsed == 0
    }

    /// The most generations in the next pass, so that it does not skip a time at which a scan may be due.
    #[inline]
    pub(super) fn max_pass_generations(&self) -> u64 {
        match self.ships.is_empty() && self.elapsed >= self.last_removal {
            true => PERIOD,
            false => PERIOD - self.elapsed % PERIOD,
        }
    }

    /// Records a pass that has ended at a generation of parity `is_odd`, and scans if that is due.
    #[inline]
    pub(super) fn record_pass(
        &mut self,
        kernel: &Kernel,
        store: &mut TileStore,
        is_odd: bool,
        generations: u64,
        visit_count: usize,
    ) {
        self.elapsed += generations;
        self.visits_since_scan += visit_count;
        // A scan costs less than a visit for each tile.
        let is_searching = self.elapsed < self.last_removal
            && self.visits_since_scan > 8 * store.tile_count() + 128;
        if self.elapsed.is_multiple_of(PERIOD)
            && (is_searching || self.elapsed >= self.scan_deadline)
        {
            self.scan(kernel, store, is_odd, is_searching);
        }
    }

    #[cold]
    fn scan(&mut self, kernel: &Kernel, store: &mut TileStore, is_odd: bool, is_searching: bool) {
        let now = self.elapsed;
        let (mut core, mut candidates) = self.find_core(kernel, store, is_odd, is_searching);
        if is_searching {
            self.visits_since_scan = 0;
        }

        // A ship that stays on the tiles, or returns to them, joins the core, which may affect the others.
        let mut returning = Vec::new();
        loop {
            let previous_core = core;
            let mut is_clear = |ship: &Ship, min_gap| {
                let is_clear = ship.measure_gap(core, now) >= min_gap;
                if !is_clear {
                    ship.envelope_at(now).add_to(&mut core);
                }
                is_clear
            };
            candidates.retain(|(_, ship)| is_clear(ship, MIN_GAP_TO_REMOVE));
            returning.extend(
                self.ships
                    .extract_if(.., |ship| !is_clear(ship, MIN_GAP_TO_KEEP)),
            );
            if core == previous_core {
                break;
            }
        }

        for (id, ship) in candidates {
            store.clear_tile(id, is_odd);
            self.ships.push(ship);
        }
        returning
            .iter()
            .for_each(|ship| ship.write_cells(store, is_odd, now, 1));
        store.set_reserved_tile_count(TILES_PER_SHIP * self.ships.len());

        let min_gap = self
            .ships
            .iter()
            .map(|ship| ship.measure_gap(core, now))
            .min();
        let safe_generations = min_gap.map_or(u64::MAX, |gap| {
            (gap - INDEPENDENT_GAP) as u64 / PERIOD * PERIOD
        });
        self.scan_deadline = now.saturating_add(safe_generations);
    }

    /// The bounding box of the cells on the tiles, less the returned ships, which meet no other ship.
    fn find_core(
        &mut self,
        kernel: &Kernel,
        store: &TileStore,
        is_odd: bool,
        is_searching: bool,
    ) -> (Option<CellBox>, Vec<(TileId, Ship)>) {
        let mut active = Vec::new();
        for id in store.ids() {
            if !self
                .ash
                .is_some_and(|ash| ash.contains(store.area(id).into()))
                && let Some(cells) = store.find_cell_box(id, is_odd)
            {
                match store.is_active(id) {
                    true => active.push((id, cells)),
                    false => cells.add_to(&mut self.ash),
                }
            }
        }
        let (mut core, mut candidates) = (self.ash, Vec::<(TileId, Ship)>::new());
        for (id, cells) in active {
            let is_distant = core.is_none_or(|core| {
                (0..2).any(|axis| {
                    core.gap_to(cells, axis).max(cells.gap_to(core, axis)) >= MIN_GAP_TO_REMOVE
                })
            });
            // Clearing a tile can create its eight neighbours.
            let has_capacity = self.ships.len() + candidates.len() < MAX_SHIP_COUNT
                && store.has_capacity_for((TILES_PER_SHIP + 8) * (candidates.len() + 1));
            let ship = (is_searching && is_distant && has_capacity)
                .then(|| Ship::recognize(kernel, store, id, is_odd, cells, self.elapsed));
            let mut others = self
                .ships
                .iter()
                .chain(candidates.iter().map(|(_, ship)| ship));
            match ship
                .flatten()
                .filter(|ship| others.all(|other| ship.never_meets(other, self.elapsed)))
            {
                Some(ship) => candidates.push((id, ship)),
                None => cells.add_to(&mut core),
            }
        }
        (core, candidates)
    }

    /// Restores all ships, `generations` after the start of the run. That may be later than the last pass,
    /// if no tile is active.
    pub(super) fn end_run(&mut self, store: &mut TileStore, is_odd: bool, generations: u64) {
        self.elapsed = self.run_start + generations;
        (self.ships.iter()).for_each(|ship| ship.write_cells(store, is_odd, self.elapsed, 1));
        store.set_reserved_tile_count(0);
        self.edit_count = store.edit_count();
    }
}
