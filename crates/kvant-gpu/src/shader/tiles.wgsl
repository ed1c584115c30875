// Steps a board by 1 to HALO generations, in workgroup memory.
//
// A workgroup holds a tile of TILE_WIDTH blocks by TILE_HEIGHT rows, one block in each thread.
// Each generation invalidates one row at the top and one at the bottom, so tiles overlap.

struct Arguments {
    first_row: u32,
    end_row: u32,
    generation_count: u32,
    parity: u32,
}

const TILE_HEIGHT = WORKGROUP_SIZE / TILE_WIDTH;

// Double-buffered, so that a generation needs one barrier.
var<workgroup> live_cells: array<array<vec4u, WORKGROUP_SIZE>, 2>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let geometry = parameters.geometry;
    let arguments = parameters.arguments;
    let lane = invocation.lane;
    let tiles_per_row = (geometry.block_count + TILE_WIDTH - 1u) / TILE_WIDTH;
    let block = workgroup_index(invocation) % tiles_per_row * TILE_WIDTH + lane % TILE_WIDTH;
    let row_count = TILE_HEIGHT - 2u * arguments.generation_count;
    let first_row = arguments.first_row + workgroup_index(invocation) / tiles_per_row * row_count;
    let row = first_row - arguments.generation_count + lane / TILE_WIDTH;
    let mask = board_mask(column_mask(block, geometry.left, geometry.right), row);

    var cells = load_cells(block_index(row, 0u, block));
    for (var generation = 0u; generation < arguments.generation_count; generation++) {
        let parity = (generation + arguments.parity) % 2u;
        live_cells[parity][lane] = cells[0];
        workgroupBarrier();
        let above = live_cells[parity][(lane - TILE_WIDTH) % WORKGROUP_SIZE];
        let below = live_cells[parity][(lane + TILE_WIDTH) % WORKGROUP_SIZE];
        cells = age_cells(cells, next_live_cells(parity, above, cells[0], below) & mask);
    }
    if row - first_row < row_count && row < arguments.end_row && block < geometry.block_count {
        store_cells(block_index(row, 0u, block), cells);
    }
}
