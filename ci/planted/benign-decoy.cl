/*!
# Two subtractions cancel. The first has exact operands, and does no harm.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 1000 1000.1
arg_in: 2 buffer float[64] uniform 999.8 999.9
!*/
kernel void planted(global float *out, global const float *a, global const float *b) {
    size_t i = get_global_id(0);
    float gap = a[i] - b[i];
    float stretched = sqrt(400 + gap);
    float strain = stretched - 20; // here
    out[i] = strain * 210.0f / (1 + gap);
}
