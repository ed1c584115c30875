// Copies a rectangle from a slab into a bitmap. A thread writes one word.

struct Arguments {
    // The rectangle, in stored coordinates.
    left: i32,
    right: i32,
    first_row: u32,
    end_row: u32,
    // The stored row of the bitmap's first cell. Its column is `left`.
    bitmap_top: i32,
    bitmap_word_count: u32,
}

@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> bitmap: array<u32>;

// Moves bits 0 to 7 to bits 0, 4, ... 28.
fn expand(byte: u32) -> u32 {
    var bits = byte & 0xffu;
    bits = (bits | (bits << 12u)) & 0x000f000fu;
    bits = (bits | (bits << 6u)) & 0x03030303u;
    return (bits | (bits << 3u)) & 0x11111111u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let geometry = parameters.geometry;
    let arguments = parameters.arguments;
    let word = thread_index(invocation) % arguments.bitmap_word_count;
    let line = thread_index(invocation) / arguments.bitmap_word_count;
    let plane = line % geometry.plane_count;
    let row = arguments.first_row + line / geometry.plane_count;
    let first_column = arguments.left + i32(32u * word);
    if row >= arguments.end_row {
        return;
    }
    var result = 0u;
    for (var phase = 0; phase < min(4, arguments.right - first_column); phase++) {
        let column = u32(first_column + phase);
        let offset = column % block_width();
        let index = 4u * block_index(row, plane, column / block_width()) + offset % 4u;
        let low = words[index] >> ((geometry.halo + offset) / 4u);
        let high = (words[index + 4u] >> (geometry.halo / 4u)) << (block_width() / 4u - offset / 4u);
        result |= expand(low | high) << u32(phase);
    }
    let bitmap_line = u32(i32(row) - arguments.bitmap_top) * geometry.plane_count + plane;
    let mask = low_bits(vec4i(arguments.right - first_column)).x;
    bitmap[bitmap_line * arguments.bitmap_word_count + word] = result & mask;
}
