/*!
# A second difference of a field that sits on a large offset.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4
arg_in: 1 buffer float[66] uniform 0 1
!*/
float pressure(float wave) {
    return 101325 + 1.4f * wave;
}

kernel void planted(global float *out, global const float *wave) {
    size_t i = get_global_id(0);
    float left = pressure(wave[i]);
    float centre = pressure(wave[i + 1]);
    float right = pressure(wave[i + 2]);
    float sides = left + right;
    float curvature = sides - 2 * centre; // here
    out[i] = wave[i + 1] + 0.2f * curvature;
}
