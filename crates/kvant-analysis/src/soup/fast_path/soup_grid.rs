//! A fixed 1536x512 grid that tracks which of its parts are active.
//!
//! The grid is 64 vertical strips. A row of a strip is a `u32` with the strip's 24 cells in bits 4 to 27,
//! which leaves 4 bits on each side for a halo. A *group* is 8 rows of a strip, and one `u64` for each
//! strip marks its active groups. Nothing is allocated or looked up while a soup runs.
//!
//! A *pass* advances the active groups by 4 generations. A group is active if a cell within 4 of it
//! differs from its state 4 generations ago, so ash of period 1, 2 or 4 costs nothing.

use super::component::{self, ComponentBitmap};
use crate::objects::Cell;
use kvant_core::tile::low_bits;
use kvant_kernel::simd::{prelude::*, u8x32, u32x8, u64x4};
use kvant_kernel::{SimdLevel, SimdVisitor, simd_scope};
use std::hint::select_unpredictable;
use std::ops::{Deref, DerefMut, Range};

/// The number of generations in a pass, and so the width of the halo.
pub(super) const PASS: i64 = 4;
pub(super) const GROUP_HEIGHT: usize = 8;
pub(super) const HEIGHT: i64 = (GROUP_COUNT * GROUP_HEIGHT) as i64;

/// The number of groups in a strip.
pub(super) const GROUP_COUNT: usize = 64;
const STRIP_COUNT: usize = 64;
const STRIP_WIDTH: i64 = 32 - 2 * PASS;
const INTERIOR_MASK: u32 = (low_bits(STRIP_WIDTH as u64) << PASS) as u32;

/// The strips and the groups that may be active. The others are a margin.
const VALID_STRIPS: Range<usize> = 4..STRIP_COUNT - 2;
const VALID_GROUPS: Range<usize> = 1..GROUP_COUNT - 2;

/// The middle of a strip near the middle of the grid.
pub(super) const CENTER: Cell = Cell::new(
    STRIP_WIDTH * STRIP_COUNT as i64 / 2 + STRIP_WIDTH / 2,
    HEIGHT / 2,
);

/// The number of rows from one strip to the next. The padding spreads strips over the cache sets.
const STRIP_STRIDE: usize = HEIGHT as usize + 9 * GROUP_HEIGHT;

/// The position of a group. Bits 0 to 7 are its index in its strip, bits 8 to 15 the strip, and the
/// upper half is the index of its first row in [`Rows`].
#[derive(Clone, Copy, PartialEq, Eq)]
struct GroupIndex(u32);

impl GroupIndex {
    /// A group in the margin that receives invalid rows, so that `scatter` needs no branch for them.
    const DUMMY: Self = Self::new(1, 1);

    #[inline(always)]
    const fn new(strip: usize, group: usize) -> Self {
        Self((strip << 8 | row_index(strip, 0) << 16) as u32).below(group)
    }

    /// The group that is `count` further down.
    #[inline(always)]
    const fn below(self, count: usize) -> Self {
        Self(self.0 + (count * (1 | GROUP_HEIGHT << 16)) as u32)
    }

    #[inline(always)]
    fn strip(self) -> usize {
        usize::from((self.0 >> 8) as u8)
    }

    #[inline(always)]
    fn group(self) -> u32 {
        self.0 % GROUP_COUNT as u32
    }

    #[inline(always)]
    fn first_row(self) -> usize {
        (self.0 >> 16) as usize
    }
}

/// The index in [`Rows`] of row `y` of a strip.
#[inline(always)]
const fn row_index(strip: usize, y: usize) -> usize {
    strip * STRIP_STRIDE + y
}

/// The strips, end to end. It is long enough that a [`GroupIndex`] needs no bounds check.
type Rows = [u32; (1 << 16) + 3 * STRIP_STRIDE];

/// The allocation of [`Rows`], whose unused pages are never touched.
struct RowBuffer {
    words: Vec<u32>,
    offset: usize,
}

impl RowBuffer {
    const PAGE_LENGTH: usize = 1024;

    /// Grids with different `batch_index` start in different cache sets, since their soups are all at
    /// the same position.
    fn new(batch_index: usize) -> Self {
        let words = vec![0; size_of::<Rows>() / size_of::<u32>() + Self::PAGE_LENGTH];
        let page_start = words.as_ptr().addr().wrapping_neg() / size_of::<u32>();
        let offset = (page_start + batch_index * 10 * GROUP_HEIGHT) % Self::PAGE_LENGTH;
        Self { words, offset }
    }
}

impl Deref for RowBuffer {
    type Target = Rows;

    #[inline(always)]
    fn deref(&self) -> &Rows {
        self.words[self.offset..]
            .first_chunk()
            .expect("offset is less than PAGE_LENGTH")
    }
}

impl DerefMut for RowBuffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Rows {
        self.words[self.offset..]
            .first_chunk_mut()
            .expect("offset is less than PAGE_LENGTH")
    }
}

/// The groups that a change activates. Bits 0 to 3 of the index mark the unchanged bytes of a group's upper
/// 4 rows, lowest byte first, and bits 4 to 7 those of its lower 4. The entry has a mask for the west,
/// own and east strip, in which bits 0 to 2 are the group above, the same group and the group below.
static ACTIVATION_MASKS: [[u64; 4]; 256] = {
    const fn mask(unchanged_bytes: usize, relevant_bytes: usize) -> u64 {
        let upper = !unchanged_bytes & relevant_bytes != 0;
        let lower = !unchanged_bytes >> 4 & relevant_bytes != 0;
        (upper as u64 * 0b011) | (lower as u64 * 0b110)
    }
    let (mut table, mut index) = ([[0; 4]; 256], 0);
    while index < 256 {
        table[index] = [
            mask(index, 0b0001),
            mask(index, 0b1111),
            mask(index, 0b1000),
            0,
        ];
        index += 1;
    }
    table
};

/// For each byte, the offsets of a [`GroupIndex`] to its set bits, lowest first.
static SET_BIT_OFFSETS: [[u32; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut bits, mut position) = (byte, 0);
        while bits != 0 {
            table[byte][position] = GroupIndex(0).below(bits.trailing_zeros() as usize).0;
            (bits, position) = (bits & (bits - 1), position + 1);
        }
        byte += 1;
    }
    table
};

/// Scratch space for [`SoupGrid::scatter`], which leaves it clear: for each strip, the groups that its
/// changes activate in the west, own and east strip, shifted left by 1. Any `u8` is a valid index.
#[repr(align(32))]
pub(super) struct ActivationTable(pub(super) [[u64; 4]; 256]);

pub(super) struct SoupGrid {
    level: SimdLevel,
    rows: RowBuffer,
    /// For each strip, the active groups.
    active: [u64; STRIP_COUNT],
    /// For each strip, the groups that may have live cells.
    used: [u64; STRIP_COUNT],
    /// The strips with a bit set in `active`, and in `used`.
    active_strips: u64,
    used_strips: u64,
    /// The union of `active` over all strips.
    active_groups: u64,
    /// The first `scheduled_count` entries are the [`GroupIndex`]es of the current pass, in order.
    schedule: Box<[u32; STRIP_COUNT * GROUP_COUNT + GROUP_HEIGHT]>,
    scheduled_count: usize,
}

impl SoupGrid {
    pub(super) fn new(level: SimdLevel, batch_index: usize) -> Self {
        Self {
            level,
            rows: RowBuffer::new(batch_index),
            active: [0; _],
            used: [0; _],
            active_strips: 0,
            used_strips: 0,
            active_groups: 0,
            schedule: Box::new([0; _]),
            scheduled_count: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        for strip in set_bits(self.used_strips) {
            let rows = self.used_rows(strip);
            self.rows[rows].fill(0);
            self.used[strip] = 0;
        }
        set_bits(self.active_strips).for_each(|strip| self.active[strip] = 0);
        (self.active_strips, self.used_strips, self.active_groups) = (0, 0, 0);
    }

    /// The indices of the rows of a strip from its first used group to its last.
    #[inline(always)]
    fn used_rows(&self, strip: usize) -> Range<usize> {
        let end = self.used[strip].bit_width() as usize;
        let start = (self.used[strip].trailing_zeros() as usize).min(end);
        row_index(strip, start * GROUP_HEIGHT)..row_index(strip, end * GROUP_HEIGHT)
    }

    /// Whether `cell` is far enough from the edges to be set.
    pub(super) fn contains(cell: Cell) -> bool {
        let is_in = |range: Range<usize>, index: i64| {
            usize::try_from(index).is_ok_and(|index| range.contains(&index))
        };
        is_in(VALID_STRIPS, cell.x / STRIP_WIDTH)
            && is_in(VALID_GROUPS, cell.y / GROUP_HEIGHT as i64)
    }

    /// Inverts the cells of `word`, whose lowest bit is at `start`. The grid must contain them.
    pub(super) fn toggle(&mut self, start: Cell, word: u64) {
        let (mut strip, y) = ((start.x / STRIP_WIDTH) as usize, start.y as usize);
        let mut remaining = u128::from(word) << (start.x % STRIP_WIDTH + PASS);
        while remaining != 0 {
            let cells = remaining as u32 & INTERIOR_MASK;
            self.rows[row_index(strip, y)] ^= cells;
            let bytes = cells.to_le_bytes().into_iter();
            let changed_bytes = bytes.rfold(0, |mask, byte| mask << 1 | u8::from(byte != 0));
            let is_lower_half = y % GROUP_HEIGHT >= GROUP_HEIGHT / 2;
            let index = GroupIndex::new(strip, y / GROUP_HEIGHT);
            let unchanged_bytes = !(changed_bytes << (4 * u8::from(is_lower_half)));
            let masks = &ACTIVATION_MASKS[usize::from(unchanged_bytes)];
            for (neighbor, mask) in (strip - 1..=strip + 1).zip(masks) {
                let groups = mask << index.group() >> 1;
                self.active[neighbor] |= groups;
                self.active_strips |= u64::from(groups != 0) << neighbor;
                self.active_groups |= groups;
            }
            self.used[strip] |= 1 << index.group();
            self.used_strips |= 1 << strip;
            (strip, remaining) = (strip + 1, (remaining ^ u128::from(cells)) >> STRIP_WIDTH);
        }
    }

    /// The groups that are active in any strip. They include every cell that has changed since the start
    /// of the last pass, and [`PASS`] rows above and below it.
    pub(super) fn active_groups(&self) -> u64 {
        self.active_groups
    }

    /// The number of active groups in all strips.
    pub(super) fn count_active_groups(&self) -> u32 {
        set_bits(self.active_strips)
            .map(|strip| self.active[strip].count_ones())
            .sum()
    }

    /// Whether no group in the margin is active.
    pub(super) fn is_within_bounds(&self) -> bool {
        let margin =
            |valid: Range<usize>| !low_bits(valid.end as u64) | low_bits(valid.start as u64);
        self.active_groups & margin(VALID_GROUPS) | self.active_strips & margin(VALID_STRIPS) == 0
    }

    pub(super) fn count_cells(&self) -> u64 {
        self.level.vectorize(
            #[inline(always)]
            || {
                let (rows, mut count) = (&*self.rows, 0);
                for strip in set_bits(self.used_strips) {
                    let words: &[u64] = bytemuck::cast_slice(&rows[self.used_rows(strip)]);
                    for group in words.as_chunks::<{ GROUP_HEIGHT / 2 }>().0 {
                        count += group.iter().map(|word| word.count_ones()).sum::<u32>();
                    }
                }
                count.into()
            },
        )
    }

    /// A bit for each row of the groups with this index, set if the row has a live cell in any strip.
    pub(super) fn find_live_rows(&self, group: usize) -> u8 {
        let (rows, mut union) = (&*self.rows, [0; GROUP_HEIGHT]);
        for strip in set_bits(self.used_strips) {
            let group_rows = &rows[GroupIndex::new(strip, group).first_row()..][..GROUP_HEIGHT];
            union
                .iter_mut()
                .zip(group_rows)
                .for_each(|(union, row)| *union |= row);
        }
        union
            .iter()
            .rfold(0, |mask, &row| mask << 1 | u8::from(row != 0))
    }

    /// Appends the live cells of `rows` to `cells`, in row-major order.
    pub(super) fn list_cells(&self, rows: Range<i64>, cells: &mut Vec<Cell>) {
        for y in rows {
            for strip in set_bits(self.used_strips) {
                let row = self.rows[row_index(strip, y as usize)];
                let start = Cell::new(strip as i64 * STRIP_WIDTH - PASS, y);
                cells.extend(Cell::iter_word(row.into(), start));
            }
        }
    }

    /// Moves all cells to `components`, each with its top left corner. Activity is unchanged.
    pub(super) fn take_components(&mut self, components: &mut Vec<(Cell, ComponentBitmap)>) {
        self.level.run(TakeComponents(self, components));
    }

    /// Undoes [`take_components`](Self::take_components).
    pub(super) fn restore_components(&mut self, components: &[(Cell, ComponentBitmap)]) {
        for (corner, component) in components {
            ComponentWindow::new(&mut self.rows, *corner).toggle(component);
        }
    }

    /// Starts a pass: lists the groups to gather, and returns their number.
    ///
    /// A group is gathered [`PASS`] rows below its own, so two consecutive ones are the second with its
    /// halo. Each run of active groups is therefore preceded by the group above it.
    #[inline(always)]
    pub(super) fn schedule_groups<S: Simd>(&mut self, simd: S) -> usize {
        let (schedule, mut count) = (&mut *self.schedule, 0);
        for strip in set_bits(self.active_strips) {
            let active = self.active[strip];
            self.used[strip] |= active;
            let mut groups = active | active >> 1;
            let top = GroupIndex::new(strip, 0);
            // An iteration lists 16 consecutive groups, so nearly every strip takes one.
            while groups != 0 {
                let first = groups.trailing_zeros();
                let bytes = ((groups >> first) as u16).to_le_bytes();
                for (byte, offset) in bytes.into_iter().zip([0, 8]) {
                    let base = top.below(first as usize + offset);
                    list_groups(simd, base, byte, &mut schedule[count..][..8]);
                    count += byte.count_ones() as usize;
                }
                groups &= !(0xffff << first);
            }
        }
        self.scheduled_count = count;
        count
    }

    /// Copies the scheduled groups, with their halo columns, to `column`. Returns the number of rows.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(&self, simd: S, column: &mut [u32]) -> usize {
        let (rows, schedule) = (&*self.rows, &self.schedule[..self.scheduled_count]);
        for (index, output) in schedule
            .iter()
            .copied()
            .map(GroupIndex)
            .zip(column.as_chunks_mut().0)
        {
            let west = usize::from((index.first_row() - STRIP_STRIDE) as u16) + PASS as usize;
            gather_group(
                simd,
                &rows[west..][..2 * STRIP_STRIDE + GROUP_HEIGHT],
                output,
            );
        }
        schedule.len() * GROUP_HEIGHT
    }

    /// Ends a pass: stores the stepped `column`, in which each group is at the position of the one that
    /// was gathered before it. Returns the number of rows.
    #[inline(always)]
    pub(super) fn scatter<S: Simd>(
        &mut self,
        simd: S,
        column: &[u32],
        ActivationTable(activations_by_strip): &mut ActivationTable,
    ) -> usize {
        let (rows, schedule) = (&mut *self.rows, &self.schedule[..self.scheduled_count]);
        let mut previous = GroupIndex(self.schedule[0]);
        for (&index, stepped) in schedule.iter().skip(1).zip(column.as_chunks().0) {
            let index = GroupIndex(index);
            let is_valid = std::mem::replace(&mut previous, index).below(1) == index;
            let index = select_unpredictable(is_valid, index, GroupIndex::DUMMY);
            let unchanged_bytes = store_group(
                simd,
                stepped,
                &mut rows[index.first_row()..][..GROUP_HEIGHT],
            );
            let masks = &ACTIVATION_MASKS[usize::from(unchanged_bytes)];
            add_activations(
                simd,
                masks,
                index.group(),
                &mut activations_by_strip[index.strip()],
            );
        }

        let stepped_strips = self.active_strips;
        let (mut active_strips, mut active_groups) = (0, 0);
        for strip in set_bits(stepped_strips << 1 | stepped_strips | stepped_strips >> 1) {
            let west = &mut activations_by_strip[usize::from((strip as u8).wrapping_sub(1))];
            // This is the last read of the west strip's entry, which must be clear for the next grid.
            let from_west = std::mem::take(west)[2];
            let groups =
                (from_west | activations_by_strip[strip][1] | activations_by_strip[strip + 1][0])
                    >> 1;
            self.active[strip] = groups;
            active_strips |= u64::from(groups != 0) << strip;
            active_groups |= groups;
        }
        (self.active_strips, self.active_groups) = (active_strips, active_groups);
        self.used_strips |= stepped_strips;
        self.scheduled_count * GROUP_HEIGHT
    }
}

/// The indices of the set bits of `word`.
#[inline(always)]
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(index as usize)
    })
}

/// Fills the 8 entries of `output`, starting with the groups that are as far below `base` as the set bits of `byte`.
#[inline(always)]
fn list_groups<S: Simd>(simd: S, base: GroupIndex, byte: u8, output: &mut [u32]) {
    simd_scope!(
        simd,
        (u32x8::from_slice(simd, &SET_BIT_OFFSETS[usize::from(byte)]) + base.0).store_slice(output)
    );
}

#[inline(always)]
fn add_activations<S: Simd>(simd: S, masks: &[u64; 4], group: u32, activations: &mut [u64; 4]) {
    simd_scope!(simd, {
        let added = u64x4::from_slice(simd, masks) << group;
        (u64x4::from_slice(simd, activations) | added).store_slice(activations);
    });
}

/// Copies the first 8 rows of the second of three `strips`, with halo columns from the other two.
#[inline(always)]
fn gather_group<S: Simd>(simd: S, strips: &[u32], output: &mut [u32; GROUP_HEIGHT]) {
    simd_scope!(simd, {
        let west = u32x8::from_slice(simd, &strips[..GROUP_HEIGHT]);
        let own = u32x8::from_slice(simd, &strips[STRIP_STRIDE..][..GROUP_HEIGHT]);
        let east = u32x8::from_slice(simd, &strips[2 * STRIP_STRIDE..][..GROUP_HEIGHT]);
        (west >> STRIP_WIDTH as u32 | own | east << STRIP_WIDTH as u32).store_slice(output);
    });
}

/// Stores the interior of `stepped` in `rows`, and returns the index of [`ACTIVATION_MASKS`] for the change.
#[inline(always)]
fn store_group<S: Simd>(simd: S, stepped: &[u32; GROUP_HEIGHT], rows: &mut [u32]) -> u8 {
    simd_scope!(simd, {
        let interior = u32x8::from_slice(simd, stepped) & INTERIOR_MASK;
        let mut difference = interior ^ u32x8::from_slice(simd, rows);
        interior.store_slice(rows);
        if cfg!(target_endian = "big") {
            difference = difference.swap_bytes();
        }
        // Each row becomes the union of its half of the group. Rows 3 and 4 are bits 12 to 19 of the mask.
        difference |= difference.slide_within_blocks::<2>(difference);
        difference |= difference.slide_within_blocks::<1>(difference);
        let bytes: u8x32<S> = difference.bitcast();
        (bytes.simd_eq(0).to_bitmask() >> 12) as u8
    })
}

struct TakeComponents<'a>(&'a mut SoupGrid, &'a mut Vec<(Cell, ComponentBitmap)>);

impl SimdVisitor for TakeComponents<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self(grid, components) = self;
        for strip in set_bits(grid.used_strips) {
            for group in set_bits(grid.used[strip]) {
                let start = GroupIndex::new(strip, group).first_row();
                while let Some(row) = find_live_row(simd, &grid.rows[start..][..GROUP_HEIGHT]) {
                    let column = i64::from(grid.rows[start + row].trailing_zeros()) - PASS;
                    let x = strip as i64 * STRIP_WIDTH + column;
                    let corner =
                        Cell::new(x, (group * GROUP_HEIGHT + row) as i64) - component::SEED;
                    let mut window = ComponentWindow::new(&mut grid.rows, corner);
                    let component = ComponentBitmap::flood_fill(simd, window.read());
                    window.toggle(&component);
                    components.push((corner, component));
                }
            }
        }
    }
}

#[inline(always)]
fn find_live_row<S: Simd>(simd: S, group: &[u32]) -> Option<usize> {
    set_bits(simd_scope!(
        simd,
        u32x8::from_slice(simd, group).simd_ne(0).to_bitmask()
    ))
    .next()
}

/// A 16x16 window of the grid, which lies in two adjacent strips.
struct ComponentWindow<'a> {
    west: &'a mut [u32],
    east: &'a mut [u32],
    /// The window's first column within the west strip.
    x_offset: u32,
}

impl<'a> ComponentWindow<'a> {
    #[inline(always)]
    fn new(rows: &'a mut Rows, corner: Cell) -> Self {
        let start = row_index((corner.x / STRIP_WIDTH) as usize, corner.y as usize);
        let (west, east) = rows[start..].split_at_mut(STRIP_STRIDE);
        Self {
            west: &mut west[..component::SIDE],
            east: &mut east[..component::SIDE],
            x_offset: (corner.x % STRIP_WIDTH) as u32,
        }
    }

    #[inline(always)]
    fn read(&self) -> [u16; component::SIDE] {
        let mut rows = [0; component::SIDE];
        for (y, row) in rows.iter_mut().enumerate() {
            let west = self.west[y] >> PASS >> self.x_offset;
            let east = self.east[y] >> PASS << (STRIP_WIDTH as u32 - self.x_offset);
            *row = (west | east) as u16;
        }
        rows
    }

    #[inline(always)]
    fn toggle(&mut self, component: &ComponentBitmap) {
        for (y, &row) in component.rows().iter().enumerate() {
            let row = u32::from(row);
            self.west[y] ^= row << self.x_offset << PASS & INTERIOR_MASK;
            self.east[y] ^= row >> (STRIP_WIDTH as u32 - self.x_offset) << PASS;
        }
    }
}
