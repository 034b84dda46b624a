/*!
# A count above 2^24 is converted to float.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer int[64] oracle
arg_in: 1 buffer uint[64] range 1700000000 37
!*/
kernel void planted(global int *out, global const uint *ticks) {
    size_t i = get_global_id(0);
    float now = ticks[i]; // here
    float rate = 1.0f / 48000;
    int beat = (int)(now / 4) % 16;
    out[i] = beat + (int)(rate * 96000.5f);
}
