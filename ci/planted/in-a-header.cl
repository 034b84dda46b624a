/*!
# A cancellation in an included file.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 0.0002 0.0004
!*/
#include "hyperbolic.h"

kernel void planted(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    float slope = own_sinh(x[i]);
    float height = own_cosh(x[i]);
    out[i] = 3.3f * slope / height - 0.1f * x[i];
}
