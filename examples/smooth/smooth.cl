/*!
# Input from a spreadsheet, expected values worked out beforehand, and a header file beside the kernel.
[config]
name: three-point smoothing

[test]
name: readings
global_size: 6 0 0
arg_out: 0 buffer float[6] 20.5 21.25 22 21.75 20.25 19.25
arg_in: 1 buffer float[8] file readings.csv
!*/

#include "weights.h"

kernel void smooth(global float *out, global const float *in) {
    size_t i = get_global_id(0);
    out[i] = SIDE * in[i] + CENTRE * in[i + 1] + SIDE * in[i + 2];
}
