// The prelude of every shader. `layout.rs` describes the storage and mirrors `Geometry`.
// Each shader declares its own `Arguments`.

struct Geometry {
    block_count: u32,
    plane_count: u32,
    halo: u32,
    margin: u32,
    // The board's edges in the slab's stored coordinates. `right` and `bottom` are exclusive.
    left: i32,
    right: i32,
    top: i32,
    bottom: i32,
}

struct Parameters {
    geometry: Geometry,
    arguments: Arguments,
}

var<immediate> parameters: Parameters;

struct Invocation {
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) workgroup_counts: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

// A dispatch is two-dimensional only because each dimension is limited to 65,535 workgroups.
fn workgroup_index(invocation: Invocation) -> u32 {
    return invocation.workgroup.y * invocation.workgroup_counts.x + invocation.workgroup.x;
}

fn thread_index(invocation: Invocation) -> u32 {
    return workgroup_index(invocation) * WORKGROUP_SIZE + invocation.lane;
}

fn block_width() -> u32 {
    return 128u - 2u * parameters.geometry.halo;
}

fn block_index(row: u32, plane: u32, block: u32) -> u32 {
    return (row * parameters.geometry.plane_count + plane) * parameters.geometry.block_count + block;
}

// The stored column of bit 0 in each word of `block`.
fn first_columns(block: u32) -> vec4i {
    return vec4i(0, 1, 2, 3) + i32(block * block_width()) - i32(parameters.geometry.halo);
}

fn low_bits(count: vec4i) -> vec4u {
    let partial = (vec4u(1u) << vec4u(clamp(count, vec4i(0), vec4i(31)))) - 1u;
    return select(partial, vec4u(0xffffffffu), count >= vec4i(32));
}

// The bits of `block`, halo included, whose stored column is in `left..right`.
fn column_mask(block: u32, left: i32, right: i32) -> vec4u {
    let first = first_columns(block);
    return low_bits((right + 3 - first) >> vec4u(2u)) & ~low_bits((left + 3 - first) >> vec4u(2u));
}

// Like `column_mask`, without the halo.
fn interior_mask(block: u32, left: i32, right: i32) -> vec4u {
    let first = i32(block * block_width());
    return column_mask(block, max(left, first), min(right, first + i32(block_width())));
}
