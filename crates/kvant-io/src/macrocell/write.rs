//! Writes a pattern's tree, with each distinct node once if memory permits.

use super::interner::{MAX_BYTES_PER_ENTRY, NodeInterner, NodeOutput};
use super::node::NodeCounts;
use super::{END_ANNOUNCEMENT, RULE_LINE_TAG, SIGNATURE, STATE_NUMBERING_TAG};
use super::{bitmap, compute_root_corner, format_end_line};
use crate::budget_poller::BudgetPoller;
use crate::compatibility::{describe_size, find_incompatibility};
use crate::output::Output;
use crate::rule_file::format_embedded_rule;
use crate::{ErrorKind, Format, Limit, Limits, Result, metadata};
use kvant_core::quadtree::{LEAF_LEVEL, WindowFolder};
use kvant_core::tile::{self, Tile};
use kvant_core::{Bounds, Count, MemoryCap, Pattern};
use std::array;

/// After one tile in this many has been written, the interners are sized for the rest.
const SAMPLE_DIVISOR: usize = 16;

/// The interners may take this much memory under any cap.
const MIN_INTERNER_BYTES: u64 = 2 << 20;

/// What `Quadtree::fold_window` allocates for each leaf.
const FOLD_BYTES_PER_LEAF: u64 = 128;

pub(crate) fn write(
    out: &mut Output,
    pattern: &Pattern,
    limits: &Limits,
    memory_cap: MemoryCap,
) -> Result<()> {
    // Golly rejects 8x8 leaves under a rule table, even one with two states.
    let has_bitmap_leaves =
        pattern.rule().states() == 2 && pattern.rule().as_multi_state().is_none();
    out.push_line(format!("{SIGNATURE} {END_ANNOUNCEMENT}"));
    if !has_bitmap_leaves {
        out.push_line(format!("{STATE_NUMBERING_TAG} golly"));
    }
    out.push_line(format!("#R {}", pattern.rule()));
    if *pattern.generation() != 0 {
        out.push_line(format!("#G {}", pattern.generation()));
    }
    metadata::write_tagged(out, pattern.notes());
    for line in format_embedded_rule(pattern.rule())
        .unwrap_or_default()
        .split_terminator(['\n', '\r'])
    {
        out.push(RULE_LINE_TAG);
        out.push_line(line);
    }

    let (tree, tree_x, tree_y) = pattern.quadtree();
    let leaf_count = tree.node_count(LEAF_LEVEL);
    let used_bytes = pattern.memory_bytes() as u64 + leaf_count as u64 * FOLD_BYTES_PER_LEAF;
    let interner_bytes = memory_cap.bytes().saturating_sub(used_bytes);
    let budget = out.budget();
    let mut writer = TreeWriter {
        output: NodeOutput {
            out,
            counts: NodeCounts::default(),
        },
        poller: BudgetPoller::new(budget),
        has_bitmap_leaves,
        interners: Interners::default(),
        max_entry_count: (interner_bytes.max(MIN_INTERNER_BYTES) / MAX_BYTES_PER_ENTRY) as usize,
        tiles_until_reserve: leaf_count / SAMPLE_DIVISOR,
        current_level: LEAF_LEVEL,
        numbers: Vec::new(),
    };
    if let Some(bounds) = pattern.bounds() {
        let level = compute_root_level(&bounds);
        let ((x, y), side) = (compute_root_corner(level), Count::power_of_two(level));
        tree.fold_window(
            &Bounds::new(x - tree_x, y - tree_y, &side, &side),
            &mut writer,
        )?;
    }
    let NodeOutput { out, counts } = writer.output;
    check_read_memory(&counts, pattern, limits)?;
    out.push_line(format_end_line(counts.total()));
    Ok(())
}

/// Rejects a file that needs more than `limits.memory` to be read, if RLE does not. Otherwise the
/// file is the only way to save the pattern, and a reader with a higher limit accepts it.
fn check_read_memory(counts: &NodeCounts, pattern: &Pattern, limits: &Limits) -> Result<()> {
    let required_bytes = counts.estimate_read_bytes(tile::planes_for(pattern.highest_state()));
    if required_bytes <= limits.memory.bytes()
        || find_incompatibility(Format::Rle, pattern, limits).is_some()
    {
        return Ok(());
    }
    Err(ErrorKind::CannotHold {
        format: Format::Macrocell,
        what: describe_size(pattern),
        instead: Format::Rle,
    }
    .into())
}

/// Rejects a pattern whose root would exceed `limits.level`.
pub(crate) fn check_level(pattern: &Pattern, limits: &Limits) -> Result<()> {
    match pattern.bounds() {
        Some(bounds) if compute_root_level(&bounds) > limits.level => {
            Err(Limit::Level(limits.level).into())
        }
        _ => Ok(()),
    }
}

/// The level of the smallest root, of at least `LEAF_LEVEL`, that covers `bounds`.
fn compute_root_level(bounds: &Bounds) -> u32 {
    let edges = [
        bounds.x.clone(),
        bounds.right(),
        &bounds.y - 1,
        bounds.bottom() - 1,
    ];
    // A root of level k spans -2^(k - 1) to 2^(k - 1) - 1.
    let bit_counts = edges.map(|edge| if edge < 0 { edge + 1 } else { edge }.as_big().bits());
    (bit_counts.into_iter()).fold(LEAF_LEVEL, |level, bit_count| {
        level.max(bit_count as u32 + 1)
    })
}

#[derive(Default)]
struct Interners {
    /// 8x8 leaves, as their upper and lower halves.
    bitmaps: NodeInterner<2>,
    /// For each level from 1 to `LEAF_LEVEL`, and last for the current level above that.
    branches: [NodeInterner<4>; LEAF_LEVEL as usize + 1],
}

impl Interners {
    fn count_entries(&self) -> usize {
        let branch_counts = self.branches.iter().map(NodeInterner::entry_count);
        self.bitmaps.entry_count() + branch_counts.sum::<usize>()
    }
}

struct TreeWriter<'a, 'b> {
    output: NodeOutput<'a, 'b>,
    poller: BudgetPoller<'b>,
    has_bitmap_leaves: bool,
    interners: Interners,
    /// Above this the interners are cleared. A node that recurs is then written again.
    max_entry_count: usize,
    tiles_until_reserve: usize,
    current_level: u32,
    /// The numbers of a tile's nodes of one level, in row-major order.
    numbers: Vec<u32>,
}

impl TreeWriter<'_, '_> {
    fn enforce_memory_limit(&mut self) {
        if self.interners.count_entries() > self.max_entry_count {
            self.interners = Interners::default();
        }
    }

    fn reserve_for_remaining_tiles(&mut self) {
        let entry_count = self.interners.count_entries().max(1);
        let factor = SAMPLE_DIVISOR.min(self.max_entry_count / entry_count);
        self.interners.bitmaps.reserve_multiple(factor);
        for interner in &mut self.interners.branches {
            interner.reserve_multiple(factor);
        }
    }

    /// Writes the 8x8 leaves of `tile` and puts their numbers in `numbers`.
    fn write_bitmaps(&mut self, tile: &Tile) -> Result<()> {
        let bitmaps = &mut self.interners.bitmaps;
        for rows in tile.as_chunks::<8>().0 {
            let get_half = |top: usize, column: usize| {
                u32::from_le_bytes(array::from_fn(|y| (rows[top + y] >> (8 * column)) as u8))
            };
            let get_bitmap = |column| [get_half(0, column), get_half(4, column)];
            bitmaps.batch.extend((0..8).map(get_bitmap));
        }
        let write_node = |out: &mut Output, [upper, lower]: [u32; 2]| {
            bitmap::write(out, u64::from(upper) | u64::from(lower) << 32)
        };
        bitmaps.write_batch(
            bitmap::LEVEL,
            &mut self.output,
            &mut self.numbers,
            write_node,
        )
    }

    /// Puts the states of `leaf` in `numbers`: at level 0 a node is a cell.
    fn load_states(&mut self, leaf: &[Tile]) {
        self.numbers.clear();
        self.numbers.resize(tile::SIDE * tile::SIDE, 0);
        let (rows, _) = self.numbers.as_chunks_mut::<{ tile::SIDE }>();
        for (y, states) in rows.iter_mut().enumerate() {
            let mut cells = tile::occupied(leaf, y);
            while cells != 0 {
                let x = cells.trailing_zeros();
                states[x as usize] = tile::state_at(leaf.iter().map(|plane| plane[y]), x).into();
                cells &= cells - 1;
            }
        }
    }

    /// Replaces `numbers`, a square of `side` x `side` children, with the numbers of their parents.
    fn write_parents(&mut self, level: u32, side: usize) -> Result<()> {
        let interner = &mut self.interners.branches[(level - 1).min(LEAF_LEVEL) as usize];
        for rows in self.numbers.chunks_exact(2 * side) {
            let (north, south) = rows.as_chunks::<2>().0.split_at(side / 2);
            let pairs = north.iter().zip(south);
            let parents = pairs.map(|(&[nw, ne], &[sw, se])| [nw, ne, sw, se]);
            interner.batch.extend(parents);
        }
        let write_node = |out: &mut Output, children| write_branch(out, level, children);
        interner.write_batch(level, &mut self.output, &mut self.numbers, write_node)
    }
}

impl WindowFolder for TreeWriter<'_, '_> {
    type Error = crate::Error;

    fn poll(&mut self) -> Result<()> {
        self.poller.add_work(1)
    }

    fn fold_leaf(&mut self, leaf: &[Tile]) -> Result<u32> {
        self.poller.add_work(16)?;
        self.enforce_memory_limit();
        let lowest_level = if self.has_bitmap_leaves {
            self.write_bitmaps(&leaf[0])?;
            bitmap::LEVEL + 1
        } else {
            self.load_states(leaf);
            1
        };
        for level in lowest_level..=LEAF_LEVEL {
            self.write_parents(level, tile::SIDE >> (level - 1))?;
        }
        if self.tiles_until_reserve == 1 {
            self.reserve_for_remaining_tiles();
        }
        self.tiles_until_reserve = self.tiles_until_reserve.saturating_sub(1);
        Ok(self.numbers[0])
    }

    fn fold_branch(&mut self, level: u32, children: [u32; 4]) -> Result<u32> {
        if std::mem::replace(&mut self.current_level, level) != level {
            self.interners = Interners::default();
        }
        self.enforce_memory_limit();
        self.numbers.clear();
        self.numbers.extend(children);
        self.write_parents(level, 2)?;
        Ok(self.numbers[0])
    }
}

fn write_branch(out: &mut Output, level: u32, children: [u32; 4]) {
    out.push_decimal(level.into());
    for child in children {
        out.push(b" ");
        out.push_decimal(child.into());
    }
    out.push(b"\n");
}
