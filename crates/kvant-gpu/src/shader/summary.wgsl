// Accumulates the population and the bounds of a slab. A thread reads a strip one block wide.

struct Arguments {
    first_row: u32,
    end_row: u32,
    strip_height: u32,
}

// The edges are board coordinates. Minima are complemented, so that 0 is the identity of every field.
struct Summary {
    population_low: atomic<u32>,
    population_high: atomic<u32>,
    // !left, !top, right, bottom; the last two are exclusive.
    edges: array<atomic<u32>, 4>,
}

@group(0) @binding(0) var<storage, read> blocks: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> total: Summary;

var<workgroup> subtotal: Summary;

fn maximum(values: vec4u) -> u32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let geometry = parameters.geometry;
    let arguments = parameters.arguments;
    let block = thread_index(invocation) % geometry.block_count;
    let first_row = arguments.first_row + thread_index(invocation) / geometry.block_count * arguments.strip_height;
    let mask = interior_mask(block, geometry.left, geometry.right);

    var population = 0u;
    var columns = vec4u(0u);
    var edges = vec4u(0u);
    for (var row = first_row; row < min(first_row + arguments.strip_height, arguments.end_row); row++) {
        var occupied = vec4u(0u);
        for (var plane = 0u; plane < geometry.plane_count; plane++) {
            occupied |= blocks[block_index(row, plane, block)] & mask;
        }
        population += dot(countOneBits(occupied), vec4u(1u));
        columns |= occupied;
        if maximum(occupied) != 0u {
            let y = row - u32(geometry.top);
            edges = max(edges, vec4u(0u, ~y, 0u, y + 1u));
        }
    }
    if population != 0u {
        let first = vec4u(first_columns(block) - geometry.left);
        let is_occupied = columns != vec4u(0u);
        edges.x = maximum(select(vec4u(0u), ~(first + 4u * firstTrailingBit(columns)), is_occupied));
        edges.z = maximum(select(vec4u(0u), first + 4u * firstLeadingBit(columns) + 1u, is_occupied));
        atomicAdd(&subtotal.population_low, population);
        for (var edge = 0u; edge < 4u; edge++) {
            atomicMax(&subtotal.edges[edge], edges[edge]);
        }
    }
    workgroupBarrier();
    if invocation.lane == 0u {
        let count = atomicLoad(&subtotal.population_low);
        if atomicAdd(&total.population_low, count) > ~count {
            atomicAdd(&total.population_high, 1u);
        }
        for (var edge = 0u; edge < 4u; edge++) {
            atomicMax(&total.edges[edge], atomicLoad(&subtotal.edges[edge]));
        }
    }
}
