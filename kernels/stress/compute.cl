/* Long chains in which every result feeds the next, so that one wrong operation changes the last word.
 * harness/stress/model.c holds their twins. Every float is normal, and no product feeds a sum directly:
 * flushing and contraction have nothing to act on, and every conforming device gives the same bits. */

#pragma OPENCL FP_CONTRACT OFF

/* All take `period` start values, which repeat over the work-items. */
#define CHAIN(name) kernel void name(global uint *out, global const uint *start, uint period, uint steps)

CHAIN(chain_integer) {
    uint item = get_global_id(0), s = start[item % period];
    for (uint step = 0; step < steps; step++) {
        s = s * 0x2c9277b5u + step;
        s ^= s >> 15;
        s += mul_hi(step, 0x9e3779b9u);
        s = rotate(s, 11u);
    }
    out[item] = s;
}

/* In [1, 2). */
float unit_float(uint bits) {
    return as_float(0x3f800000u | (bits & 0x007fffffu));
}

CHAIN(chain_f32) {
    uint item = get_global_id(0), s = start[item % period], t = ~s;
    for (uint step = 0; step < steps; step++) {
        float a = unit_float(s), b = unit_float(s >> 9);
        uint next = t + (as_uint(a * b) ^ as_uint(a + b) << 9) + step;
        t = s;
        s = next;
    }
    out[item] = s ^ t;
}

#ifdef WITH_F64
double unit_double(uint high, uint low) {
    return as_double(upsample(0x3ff00000u | (high & 0x000fffffu), low));
}

CHAIN(chain_f64) {
    uint item = get_global_id(0), s = start[item % period], t = ~s;
    for (uint step = 0; step < steps; step++) {
        double a = unit_double(s, ~s), b = unit_double(s >> 12, s);
        ulong bits = as_ulong(a * b) ^ as_ulong(a + b) << 12;
        uint next = t + ((uint)bits ^ (uint)(bits >> 32)) + step;
        t = s;
        s = next;
    }
    out[item] = s ^ t;
}
#endif

/* Each step passes a word to the neighbour in the work-group, whose size is the period. Successive steps use
 * different rows, so one barrier a step is enough. */
CHAIN(chain_local) {
    local uint rows[LOCAL_ROWS * MOST_GROUP];
    uint item = get_global_id(0), lane = get_local_id(0), s = start[lane];
    for (uint step = 0; step < steps; step++) {
        uint row = step % LOCAL_ROWS * MOST_GROUP;
        rows[row + lane] = s;
        barrier(CLK_LOCAL_MEM_FENCE);
        s = rotate(s, 7u) * 0x2c9277b5u + rows[row + ((lane + 1) & (period - 1))];
    }
    out[item] = s;
}
