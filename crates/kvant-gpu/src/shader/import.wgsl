// Copies a rectangle from a bitmap into a slab. A thread writes one block in every plane.

struct Arguments {
    // The rectangle, in stored coordinates.
    left: i32,
    right: i32,
    first_row: u32,
    end_row: u32,
    // The stored coordinates of the bitmap's first cell.
    bitmap_left: i32,
    bitmap_top: i32,
    bitmap_word_count: u32,
    // 0 if cells of state 0 in the bitmap leave the slab unchanged.
    overwrites: u32,
}

@group(0) @binding(0) var<storage, read> bitmap: array<u32>;
@group(0) @binding(1) var<storage, read_write> blocks: array<vec4u>;

fn read_word(row_start: u32, index: i32) -> u32 {
    if u32(index) >= parameters.arguments.bitmap_word_count {
        return 0u;
    }
    return bitmap[row_start + u32(index)];
}

// Packs bits 0, 4, ... 28 into bits 0 to 7.
fn compress(words: vec4u) -> vec4u {
    var bits = words & vec4u(0x11111111u);
    bits = (bits | (bits >> vec4u(3u))) & vec4u(0x03030303u);
    bits = (bits | (bits >> vec4u(6u))) & vec4u(0x000f000fu);
    return (bits | (bits >> vec4u(12u))) & vec4u(0xffu);
}

fn read_block(row: u32, plane: u32, block: u32) -> vec4u {
    let arguments = parameters.arguments;
    let bitmap_row = u32(i32(row) - arguments.bitmap_top);
    let row_start = (bitmap_row * parameters.geometry.plane_count + plane) * arguments.bitmap_word_count;
    let column = first_columns(block).x - arguments.bitmap_left;
    let shift = u32(column & 31);
    var result = vec4u(0u);
    for (var quarter = 0u; quarter < 4u; quarter++) {
        let index = (column >> 5u) + i32(quarter);
        let high = (read_word(row_start, index + 1) << 1u) << (31u - shift);
        let cells = (read_word(row_start, index) >> shift) | high;
        result |= compress(vec4u(cells) >> vec4u(0u, 1u, 2u, 3u)) << vec4u(8u * quarter);
    }
    return result;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let arguments = parameters.arguments;
    let first_block = u32(arguments.left) / block_width();
    let block_count = u32(arguments.right - 1) / block_width() + 1u - first_block;
    let block = first_block + thread_index(invocation) % block_count;
    let row = arguments.first_row + thread_index(invocation) / block_count;
    if row >= arguments.end_row {
        return;
    }
    var mask = interior_mask(block, arguments.left, arguments.right);
    if arguments.overwrites == 0u {
        var occupied = vec4u(0u);
        for (var plane = 0u; plane < parameters.geometry.plane_count; plane++) {
            occupied |= read_block(row, plane, block);
        }
        mask &= occupied;
    }
    for (var plane = 0u; plane < parameters.geometry.plane_count; plane++) {
        let index = block_index(row, plane, block);
        blocks[index] = (blocks[index] & ~mask) | (read_block(row, plane, block) & mask);
    }
}
