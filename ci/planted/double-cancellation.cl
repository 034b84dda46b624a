/*!
# A cancellation in a kernel that is in double already.
[test]
name: planted
global_size: 64 0 0
kernel_name: planted
reference_kernel: stable
arg_out: 0 buffer double[64] oracle tolerance 1e-9 rel
arg_in: 1 buffer double[64] uniform 1e-6 2e-6
!*/
kernel void planted(global double *out, global const double *x) {
    size_t i = get_global_id(0);
    double scaled = 0.9 * x[i];
    double root = sqrt(1 + scaled * scaled);
    double excess = root - 1; // here
    out[i] = excess / (scaled + 0.5);
}

kernel void stable(global double *out, global const double *x) {
    size_t i = get_global_id(0);
    double scaled = 0.9 * x[i];
    out[i] = scaled * scaled / (sqrt(1 + scaled * scaled) + 1) / (scaled + 0.5);
}
