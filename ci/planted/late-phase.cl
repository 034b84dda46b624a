/*!
# The sine of a large phase.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4
arg_in: 1 buffer float[64] uniform 3000 4000
arg_in: 2 buffer float[64] uniform 0.5 1
!*/
kernel void planted(global float *out, global const float *time, global const float *gain) {
    size_t i = get_global_id(0);
    float envelope = gain[i] * exp(-time[i] * 1e-4f);
    float phase = 2 * M_PI_F * 7.3f * time[i];
    float carrier = sin(phase); // here
    float hum = 0.01f * cos(gain[i]);
    out[i] = envelope * carrier + hum;
}
