/*!
[test]
name: difference
global_size: 8 0 0
arg_out: 0 buffer float[8] oracle tolerance 2 ulp
arg_in: 1 buffer float[8] uniform 1000 2000
!*/

kernel void difference(global float *out, global const float *in) {
    const float x = in[get_global_id(0)];
    out[get_global_id(0)] = sqrt(x + 1) - sqrt(x);
}
