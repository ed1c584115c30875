// Loads and stores for the two stepping shaders. `rule.rs` generates the functions of the rule.

@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4u>;

const HALO_BITS = HALO / 4u;
const INTERIOR_BITS = 32u - 2u * HALO_BITS;
const INTERIOR = ((1u << INTERIOR_BITS) - 1u) << HALO_BITS;

// A block with its halo filled from the adjacent blocks. At the ends of a row those are the wrong
// blocks, which corrupts only the margin.
fn load_block(index: u32) -> vec4u {
    let west = source[index - 1u] >> vec4u(INTERIOR_BITS);
    let east = source[index + 1u] << vec4u(INTERIOR_BITS);
    return source[index] | west | east;
}

fn store_block(index: u32, cells: vec4u) {
    destination[index] = cells & vec4u(INTERIOR);
}

fn west_neighbors(cells: vec4u) -> vec4u {
    return vec4u(cells.w << 1u, cells.xyz);
}

fn east_neighbors(cells: vec4u) -> vec4u {
    return vec4u(cells.yzw, cells.x >> 1u);
}

// The cells of `row` that are on the board, given the `columns` that are. On a torus, all are.
fn board_mask(columns: vec4u, row: u32) -> vec4u {
    if !IS_WALLED {
        return vec4u(0xffffffffu);
    }
    let geometry = parameters.geometry;
    let is_on_board = row - u32(geometry.top) < u32(geometry.bottom - geometry.top);
    return columns & vec4u(select(0u, 0xffffffffu, is_on_board));
}
