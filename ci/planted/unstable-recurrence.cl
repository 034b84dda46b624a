/*!
# A recurrence that magnifies its error at every step.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[64] uniform 1 1.1
!*/
kernel void planted(global float *out, global const float *a) {
    size_t i = get_global_id(0);
    float end = exp(-a[i]);
    float integral = (1 - end) / a[i];
    for (int n = 1; n <= 8; n++)
        integral = (n * integral - end) / a[i]; // here
    out[i] = integral * 1.5f;
}
