// Steps a large board by STAGE_COUNT generations, in registers only.
//
// A thread streams down a strip that is one block wide. Between its load and its store, each row
// passes through one pipeline stage for each generation. A stage holds the two rows above its
// input, so its output lags by one row.

struct Arguments {
    first_row: u32,
    end_row: u32,
    strip_height: u32,
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let geometry = parameters.geometry;
    let arguments = parameters.arguments;
    let block = thread_index(invocation) % geometry.block_count;
    let strip = thread_index(invocation) / geometry.block_count;
    let first_row = arguments.first_row + strip * arguments.strip_height;
    if first_row >= arguments.end_row {
        return;
    }
    let row_count = min(arguments.strip_height, arguments.end_row - first_row);
    let columns = column_mask(block, geometry.left, geometry.right);
    let row_stride = PLANE_COUNT * geometry.block_count;

    var stages: Stages;
    var row = first_row - STAGE_COUNT;
    var index = row * row_stride + block;
    var prefetched = load_cells(index);
    while row < first_row + row_count + STAGE_COUNT {
        //unroll{
        {
            let input = prefetched;
            prefetched = load_cells(index + row_stride);
            let output = run_stages(&stages, input, columns, row);
            if row - STAGE_COUNT - first_row < row_count {
                store_cells(index - STAGE_COUNT * row_stride, output);
            }
            row += 1u;
            index += row_stride;
        }
        //unroll}
    }
}
