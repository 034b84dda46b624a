/*!
# A squared distance as |p|^2 + |q|^2 - 2 p.q, far from the origin.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[512] uniform 50 51
arg_in: 2 buffer float[8] uniform 50 51
!*/
kernel void planted(global float *out, global const float *points, global const float *centre) {
    size_t i = get_global_id(0);
    float pp = 0, qq = 0, pq = 0;
    for (int d = 0; d < 8; d++) {
        float p = points[8 * i + d], q = centre[d];
        pp += p * p;
        qq += q * q;
        pq += p * q;
    }
    float norms = pp + qq;
    float squared = norms - 2 * pq; // here
    out[i] = exp(-0.5f * squared);
}
