/* Global variables, of OpenCL C 2.0. */

global TN table[4] = {RAMP(1), RAMP(21), RAMP(41), RAMP(61)};
global TN zeros[4], kept[32];
global TN *global upper_half = &table[2];

/* Step 0 keeps the inputs, and a later launch with step 1 reads all. Step 2 never runs: it only stops the
 * compiler from taking the variables for constants. */
kernel void program_global(global TN *out, global const TN *in, uint step) {
    static global TN in_kernel[2] = {RAMP(70), RAMP(90)};
    const size_t i = get_global_id(0);
    if (step == 0) {
        kept[i] = in[i];
    } else if (step == 1) {
        out += 5 * i;
        out[0] = table[i % 4];
        out[1] = zeros[i % 4];
        out[2] = kept[i];
        out[3] = upper_half[i % 2];
        out[4] = in_kernel[i % 2];
    } else if (i == 0) {
        table[step % 4] = zeros[step % 4] = in_kernel[step % 2] = in[0];
        upper_half = zeros;
    }
}
