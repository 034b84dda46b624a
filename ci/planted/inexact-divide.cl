/*!
# A quotient that is whole only if the division is correctly rounded.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer int[64] oracle
arg_in: 1 buffer int[64] range 7 2
!*/
kernel void planted(global int *out, global const int *n) {
    size_t i = get_global_id(0);
    float side = n[i];
    float area = side * side;
    float share = 0.5f + side / 1000;
    float rows = area / side; // here
    out[i] = (int)rows + (int)share;
}
