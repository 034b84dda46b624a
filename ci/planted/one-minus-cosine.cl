/*!
# 1 - cos of a small angle.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-5 rel
arg_in: 1 buffer float[64] uniform 0.1 0.3
arg_in: 2 float 6371.2
!*/
kernel void planted(global float *out, global const float *degrees_off, float radius) {
    size_t i = get_global_id(0);
    float angle = degrees_off[i] * 0.017453292f;
    float c = cos(angle);
    float sag = 1 - c; // here
    float refracted = radius * (1 - 0.13f);
    out[i] = refracted * sag + angle * 0.01f;
}
