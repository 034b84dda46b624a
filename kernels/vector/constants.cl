/* Constants at program scope. */

constant TN table[4] = {RAMP(1), RAMP(21), RAMP(41), RAMP(61)};
constant struct { char before; TN middle; short after; } records[2] = {{1, RAMP(2), 3}, {4, RAMP(5), 6}};
constant TN *constant upper_half = &table[2];

kernel void program_constant(global TN *out) {
    constant TN in_kernel[2] = {RAMP(70), RAMP(90)};
    const size_t i = get_global_id(0);
    out += 5 * i;
    out[0] = table[i % 4];
    out[1] = records[i % 2].middle;
    out[2] = (TN)((T)(records[i % 2].before + records[i % 2].after));
    out[3] = upper_half[i % 2];
    out[4] = in_kernel[i % 2];
}
