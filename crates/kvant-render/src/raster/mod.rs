//! The rasteriser: one traversal of a pattern's quadtree, directly into the caller's pixels.
//!
//! The buffer starts as background. The traversal skips nodes that are empty or out of view, and stops
//! at a leaf or at a node that is one pixel wide. A node that was already drawn unclipped is copied
//! from its first position in the buffer. The cost is therefore one pass over the pixels and one visit
//! to each distinct node in view, whatever the population.

mod leaf;

use crate::palette::density_to_index;
use crate::{Viewport, Zoom};
use kvant_core::hash::HashMap;
use kvant_core::quadtree::{LEAF_LEVEL, NodeId, Quadtree};
use kvant_core::{BigInt, Pattern};
use leaf::LeafSampler;
use std::ops::Range;

/// The minimum cell width in pixels at which a gap is drawn.
const MIN_GAP_PIXELS: u32 = 6;

/// The pixels of background on the right and bottom of each cell.
pub(crate) fn gap_width(zoom: Zoom, gaps: bool) -> u32 {
    u32::from(gaps && zoom.pixels >= MIN_GAP_PIXELS)
}

/// A node up to this many levels above a block has its pixel position in an `i64`, and is wider than
/// any viewport.
const NEAR_LEVELS: u32 = 40;

/// Draws each pixel as `color_table[palette_index]`. `pixels` has the viewport's size.
pub(crate) fn paint<P: Copy>(
    pattern: &Pattern,
    viewport: &Viewport,
    color_table: &[P],
    gaps: bool,
    pixels: &mut [P],
) {
    // A pattern, unlike an engine, may have states that its rule lacks. They get the last colour.
    let color_table =
        &std::array::from_fn(|palette_index| color_table[palette_index.min(color_table.len() - 1)]);
    pixels.fill(color_table[0]);
    let (view, zoom) = (viewport.bounds(), viewport.zoom());
    let (mut tree, x, y) = pattern.quadtree();
    let mut corner = [x - &view.x, y - &view.y].map(BigInt::from);

    // A pixel must be a node or a part of a leaf. If the tree is not aligned to pixels, rebuild it.
    let aligned_tree;
    let is_unaligned = |position: &BigInt| {
        position
            .trailing_zeros()
            .is_some_and(|z| z < zoom.level.into())
    };
    if corner.iter().any(is_unaligned) {
        aligned_tree = pattern.quadtree_in(&view);
        (tree, corner) = (&aligned_tree, Default::default());
    }

    let mut painter = Painter {
        tree,
        zoom,
        color_table,
        pixels,
        width: viewport.width() as usize,
        height: viewport.height() as usize,
        gap: gap_width(zoom, gaps) as usize,
        sampler: LeafSampler::new(zoom.level),
        block_indices: compute_block_indices(tree, zoom.level),
        drawn_offsets: HashMap::default(),
    };
    let (level, nodes) = find_near_nodes(tree, corner.map(|position| position >> zoom.level), zoom);
    let [left, top] = viewport.insets().map(i64::from);
    for (node, [x, y]) in nodes {
        let side = i64::from(zoom.pixels);
        painter.draw_node(level, node, x * side - left, y * side - top);
    }
}

/// Descends, in big integers, to the few nodes near the viewport. Returns their level, and their
/// positions in blocks.
fn find_near_nodes(
    tree: &Quadtree,
    corner: [BigInt; 2],
    zoom: Zoom,
) -> (u32, Vec<(NodeId, [i64; 2])>) {
    let mut level = tree.level();
    let mut nodes = vec![(tree.root(), corner)];
    loop {
        let side = BigInt::from(1) << level.saturating_sub(zoom.level);
        let near =
            |position: &BigInt| position + &side > BigInt::ZERO && *position <= u32::MAX.into();
        nodes.retain(|(node, position)| !node.is_empty() && position.iter().all(near));
        if level <= zoom.level + NEAR_LEVELS || nodes.is_empty() {
            let small =
                |position: BigInt| i64::try_from(position).expect("the node is small and near");
            let nodes = nodes
                .into_iter()
                .map(|(node, position)| (node, position.map(small)));
            return (level, nodes.collect());
        }
        let half = &(side >> 1u8);
        let children = nodes.iter().flat_map(|(node, [x, y])| {
            let children = tree.children(level, *node).into_iter().zip(0u8..);
            children.map(move |(child, i)| (child, [x + half * (i % 2), y + half * (i / 2)]))
        });
        nodes = children.collect();
        level -= 1;
    }
}

/// If pixels are whole nodes, the palette index of each node of their level, or of the root's if that is lower.
fn compute_block_indices(tree: &Quadtree, block_level: u32) -> Vec<u8> {
    if block_level < LEAF_LEVEL {
        return Vec::new();
    }
    let leaves = tree.nodes(LEAF_LEVEL);
    let mut densities: Vec<f32> = leaves
        .map(|id| leaf::compute_density(tree.leaf(id)))
        .collect();
    for level in LEAF_LEVEL + 1..=block_level.min(tree.level()) {
        let mean = |node| {
            let children = tree.children(level, node).map(|id| densities[id.index()]);
            children.iter().sum::<f32>() / 4.0
        };
        densities = tree.nodes(level).map(mean).collect();
    }
    let block_fraction = 0.25f32.powi(block_level.saturating_sub(tree.level()) as i32);
    let palette_index = |density| density_to_index(density * block_fraction);
    densities.into_iter().map(palette_index).collect()
}

struct Painter<'a, P> {
    tree: &'a Quadtree,
    zoom: Zoom,
    color_table: &'a [P; 256],
    pixels: &'a mut [P],
    width: usize,
    height: usize,
    gap: usize,
    sampler: LeafSampler,
    block_indices: Vec<u8>,
    /// The first pixel of each node, by level, that has been drawn unclipped.
    drawn_offsets: HashMap<(u32, NodeId), usize>,
}

/// The part of `length` pixels from `start` that is in `0..limit`.
fn clip(start: i64, length: i64, limit: usize) -> Range<usize> {
    let within = |position: i64| position.clamp(0, limit as i64) as usize;
    within(start)..within(start + length)
}

impl<P: Copy> Painter<'_, P> {
    /// Draws a node that is not empty, with its top left pixel at `x`, `y`.
    fn draw_node(&mut self, level: u32, node: NodeId, x: i64, y: i64) {
        let side = i64::from(self.zoom.pixels) << level.saturating_sub(self.zoom.level);
        let (columns, rows) = (clip(x, side, self.width), clip(y, side, self.height));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let first = rows.start * self.width + columns.start;
        if level <= self.zoom.level {
            self.pixels[first] = self.color_table[usize::from(self.block_indices[node.index()])];
            return;
        }
        if columns.len() as i64 == side && rows.len() as i64 == side {
            let first_drawn = *self.drawn_offsets.entry((level, node)).or_insert(first);
            if first_drawn != first {
                for row in (0..rows.len()).map(|row| row * self.width) {
                    let source = first_drawn + row..first_drawn + row + columns.len();
                    self.pixels.copy_within(source, first + row);
                }
                return;
            }
        }
        if level == LEAF_LEVEL {
            return self.draw_leaf(node, x, y, columns);
        }
        let half = side / 2;
        for (child, i) in self.tree.children(level, node).into_iter().zip(0..) {
            if !child.is_empty() {
                self.draw_node(level - 1, child, x + i % 2 * half, y + i / 2 * half);
            }
        }
    }

    fn draw_leaf(&mut self, node: NodeId, x: i64, y: i64, columns: Range<usize>) {
        let (tiles, side) = (self.tree.leaf(node), self.zoom.pixels as usize);
        let clipped = (columns.start as i64 - x) as usize;
        let mut indices = [0; 64];
        for block_row in 0..64 >> self.zoom.level {
            let top = y + (block_row * side) as i64;
            let rows = clip(top, (side - self.gap) as i64, self.height);
            if rows.is_empty() || !self.sampler.sample_row(tiles, block_row, &mut indices) {
                continue;
            }
            let start = rows.start * self.width;
            let line = start + columns.start..start + columns.end;
            let pixels = &mut self.pixels[line.clone()];
            if side == 1 {
                for (pixel, &palette_index) in pixels.iter_mut().zip(&indices[clipped..]) {
                    *pixel = self.color_table[usize::from(palette_index)];
                }
                continue;
            }
            magnify(
                &indices.map(|palette_index| self.color_table[usize::from(palette_index)]),
                side,
                self.gap,
                clipped,
                pixels,
            );
            for row in 1..rows.len() {
                (self.pixels).copy_within(line.clone(), line.start + row * self.width);
            }
        }
    }
}

/// Fills a line with cells that are `side` pixels apart, omitting their first `clipped` pixels.
fn magnify<P: Copy>(cells: &[P], side: usize, gap: usize, clipped: usize, line: &mut [P]) {
    let fill = |pixels: &mut [P], available: usize, color: P| {
        let length = pixels.len().min(available - gap);
        pixels[..length].fill(color);
    };
    let (cells, available) = (&cells[clipped / side..], side - clipped % side);
    let (first, rest) = line.split_at_mut(available.min(line.len()));
    fill(first, available, cells[0]);
    for (pixels, &color) in rest.chunks_mut(side).zip(&cells[1..]) {
        fill(pixels, side, color);
    }
}
