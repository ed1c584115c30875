// Fills the margin of a torus from the opposite edges, in place. A thread writes one word.

struct Arguments {
    row_count: u32,
    // 0 if the margin rows have already been copied from other slabs.
    wraps_rows: u32,
}

// Atomic because the last block of the board holds both cells that are read and margin that is written.
@group(0) @binding(1) var<storage, read_write> words: array<atomic<u32>>;

// `(position - start) mod size`, which is never negative.
fn wrap(position: u32, start: u32, size: u32) -> u32 {
    return (position + size - start % size) % size;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let geometry = parameters.geometry;
    let row_count = parameters.arguments.row_count;
    let word = thread_index(invocation) % 4u;
    let plane = thread_index(invocation) / 4u % geometry.plane_count;
    let item = thread_index(invocation) / 4u / geometry.plane_count;

    // Inner blocks have no margin columns. The items are the outer blocks of all rows, then the
    // inner blocks of the margin rows.
    let left = u32(geometry.left);
    let width = u32(geometry.right) - left;
    let first_inner = left / block_width();
    let inner_count = width / block_width();
    let outer_count = geometry.block_count - inner_count;
    var row = item / outer_count;
    var block = item % outer_count;
    if row < row_count {
        block += select(0u, inner_count, block >= first_inner);
    } else {
        let inner_item = item - row_count * outer_count;
        if inner_item >= 2u * geometry.margin * inner_count {
            return;
        }
        row = inner_item / inner_count;
        row += select(0u, row_count - 2u * geometry.margin, row >= geometry.margin);
        block = first_inner + inner_item % inner_count;
    }

    var source_row = row;
    if parameters.arguments.wraps_rows != 0u {
        source_row = geometry.margin + wrap(row, geometry.margin, row_count - 2u * geometry.margin);
    }
    // Copies runs of bits. A run ends at the end of either block, or at the board's right edge.
    var result = 0u;
    for (var offset = word; offset < block_width();) {
        let x = wrap(block * block_width() + offset, left, width);
        let source_offset = x % block_width();
        let bit_count = (min(block_width() - max(offset, source_offset), width - x) + 3u) / 4u;
        let source_block = block_index(source_row, plane, first_inner + x / block_width());
        let source_word = atomicLoad(&words[4u * source_block + source_offset % 4u]);
        let bits = extractBits(source_word, (geometry.halo + source_offset) / 4u, bit_count);
        result |= bits << ((geometry.halo + offset) / 4u);
        offset += 4u * bit_count;
    }
    atomicStore(&words[4u * block_index(row, plane, block) + word], result);
}
