/*!
# A cancellation in a macro, which is also used where it does no harm.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[64] uniform 30 31
!*/
#define RING(outer, inner) (M_PI_F * (outer) * (outer) - M_PI_F * (inner) * (inner))

kernel void planted(global float *out, global const float *r) {
    size_t i = get_global_id(0);
    float disc = RING(r[i], 0.2f * r[i]);
    float wall = RING(r[i] + 0.001f, r[i]); // here
    out[i] = wall / disc;
}
