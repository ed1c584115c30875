// Fills plane 0 of a bitmap with the words of `RandomCells` at density 1/2, which are consecutive
// outputs of SplitMix64. A 64-bit number is a `vec2u`, low half first. A thread writes one.

struct Arguments {
    initial_state: vec2u,
    // The index in the stream of the bitmap's first word.
    first_index: vec2u,
    word_count: u32,
    row_count: u32,
}

@group(0) @binding(1) var<storage, read_write> bitmap: array<vec2u>;

fn add(a: vec2u, b: vec2u) -> vec2u {
    return a + b + vec2u(0u, u32(a.x + b.x < a.x));
}

fn multiply(a: vec2u, b: vec2u) -> vec2u {
    let low = vec2u(a.x, b.x) & vec2u(0xffffu);
    let high = vec2u(a.x, b.x) >> vec2u(16u);
    let first = high.x * low.y + ((low.x * low.y) >> 16u);
    let second = low.x * high.y + (first & 0xffffu);
    let carry = high.x * high.y + (first >> 16u) + (second >> 16u);
    return vec2u(a.x * b.x, carry + a.x * b.y + a.y * b.x);
}

fn xor_shift(a: vec2u, shift: u32) -> vec2u {
    return a ^ vec2u((a.x >> shift) | (a.y << (32u - shift)), a.y >> shift);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let arguments = parameters.arguments;
    let index = thread_index(invocation);
    let row = index / arguments.word_count;
    if row >= arguments.row_count {
        return;
    }
    let draw_count = add(arguments.first_index, vec2u(index + 1u, 0u));
    var word = add(arguments.initial_state, multiply(draw_count, vec2u(0x7f4a7c15u, 0x9e3779b9u)));
    word = multiply(xor_shift(word, 30u), vec2u(0x1ce4e5b9u, 0xbf58476du));
    word = multiply(xor_shift(word, 27u), vec2u(0x133111ebu, 0x94d049bbu));
    let row_start = row * parameters.geometry.plane_count * arguments.word_count;
    bitmap[row_start + index % arguments.word_count] = xor_shift(word, 31u);
}
