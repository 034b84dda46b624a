/* A block of memory is rows of COLUMNS words. Word (row, column) holds first_row[column] + row * stride, and
 * the host chooses both. A work-item takes TILE_ROWS rows of one column. */

kernel void write_pattern(global uint *block, global const uint *first_row, uint stride) {
    uint column = get_global_id(0) % COLUMNS, top = get_global_id(0) / COLUMNS * TILE_ROWS;
    uint first = first_row[column];
    for (uint row = top; row < top + TILE_ROWS; row++) {
        uint index = row * COLUMNS + column, word = first + row * stride;
        block[index] = word;
    }
}

/* `report` starts as zeros: a sum for each column, a count, then SLOTS pairs of index and wrong word. The
 * count stops soon after the slots are full, so that a block full of errors takes no longer than another. */
kernel void check_pattern(global const uint *block, global const uint *first_row, uint stride,
                          volatile global uint *report) {
    uint column = get_global_id(0) % COLUMNS, top = get_global_id(0) / COLUMNS * TILE_ROWS;
    uint first = first_row[column], sum = 0, wrong = 0, wrong_index = 0, wrong_word = 0;
    for (uint row = top; row < top + TILE_ROWS; row++) {
        uint index = row * COLUMNS + column, seen = block[index];
        sum += seen;
        if (seen != first + row * stride) {
            wrong++;
            wrong_index = index;
            wrong_word = seen;
        }
    }
    atomic_add(&report[column], sum);
    if (wrong && report[COLUMNS] <= SLOTS) {
        uint slot = atomic_add(&report[COLUMNS], wrong);
        if (slot < SLOTS) {
            report[COLUMNS + 1 + 2 * slot] = wrong_index;
            report[COLUMNS + 2 + 2 * slot] = wrong_word;
        }
    }
}
