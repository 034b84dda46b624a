typedef struct pair { float a[2]; union { float2 v; float s; }; } pair;
enum { ONE = 1 };
constant float table[] = {0.1f, [1] = 2};
static float first(const pair *p) { return p->a[0]; }
kernel void k(global float (*rows)[4], global half *h, int4 m) {
    pair p = {.a = {1, 2}};
    float4 v = vload4(0, rows[ONE]), w = (float4)(vloada_half3(1, h), first(&p));
    for (unsigned int i = 0; i < sizeof p; i++)
        if (v.x > table[i]) v = m ? select(v, w, v < w) : shuffle(w, as_uint4(m));
        else do v.lo += native_divide(1, fast_length(w)); while (!any(isnan(v)));
    switch (m.x) { case 1: vstore_half(({ typeof(v.x) t = nan(1u); t; }), 0, h); }
}
kernel void bits(global float *f) { *(global int *)f = as_int(*f); }
