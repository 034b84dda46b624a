/*!
# A product is rounded up across the edge of a bin.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer int[64] oracle
arg_in: 1 buffer int[64] range 9000001 1000
!*/
kernel void planted(global int *out, global const int *cents) {
    size_t i = get_global_id(0);
    float price = cents[i];
    float taxed = price * 1.75f; // here
    float fee = 2.25f * 4;
    out[i] = (int)taxed + (int)fee;
}
