/*!
# exp overflows, since the maximum is not taken out first.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[256] uniform 45 50
!*/
kernel void planted(global float *out, global const float *logits) {
    size_t i = get_global_id(0);
    float total = 0, first = 0;
    for (int n = 0; n < 4; n++) {
        float scaled = logits[4 * i + n] / 0.5f;
        float weight = exp(scaled); // here
        first = n ? first : weight;
        total += weight;
    }
    out[i] = first / total;
}
