/* Stands before a user's kernel whose operands go through clgauge_round: see harness/check/noise.c.
 *
 * One build serves every trial. Its number comes in the launch's offset in z, above the user's own, together
 * with the user's number of dimensions. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT OFF

#define clgauge_code (get_global_offset(2) >> clgauge_shift)

/* The trial is passed down, since PoCL inlines every function that asks about the launch. */
uint clgauge_trial_number(void) {
    return (uint)clgauge_code / 4;
}

#define clgauge_round(...) clgauge_move(clgauge_trial_number(), __VA_ARGS__)

/* Between a half and one, of either sign. Two trials in a row make the same choices with opposite signs, so
 * that a value on an edge falls to each side once. They look at its leading bits only, which noise leaves. */
float clgauge_noise(uint clgauge_trial, float x, uint site) {
    const uint trial = clgauge_trial - clgauge_first_pair;
    const bool is_paired = clgauge_trial < clgauge_first_single;
    uint h = (as_uint(x) >> (is_paired ? 12 : 0)) + site * 0x9e3779b9u + (is_paired ? trial / 2 : trial) * 0x7f4a7c15u;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    const float size = 0.5f + (h >> 9) * 0x1p-24f;
    return (h >> 8 ^ (is_paired ? trial : 0)) & 1 ? size : -size;
}

/* To the nearest value with the bits of a float, or of a half. */
float clgauge_nearest(float x, int bits) {
    const uint word = as_uint(x);
    return bits > 11 || !isfinite(x) ? x : as_float((word + 0xfff + (word >> 13 & 1)) & ~0x1fffu);
}

/* Only those that are used are compiled, and each once. */
#define clgauge_head(type)                                                                                   \
    __attribute__((overloadable, noinline, internal_linkage)) type clgauge_move(                             \
        uint clgauge_trial, type x, uint site, int bits, int always, float relative, float absolute)

/* `bits` is the precision of the type that the user wrote. An operand that it holds exactly stays, unless it
 * is `always` in doubt. `widened` tells whether this type can show that; if not, whole numbers stay. */
#define clgauge_scalar(type, widened)                                                                        \
    clgauge_head(type) {                                                                                     \
        const float nearest = clgauge_nearest((float)x, bits), least = bits > 11 ? 0x1p-126f : 0x1p-14f;     \
        if (clgauge_trial == clgauge_exact || !isfinite(x))                                                  \
            return x;                                                                                        \
        if (clgauge_trial < clgauge_first_pair)                                                              \
            return bits > 24 ? x : clgauge_trial == clgauge_flushing && fabs(x) < least ? 0 : nearest;       \
        if (!always && x == nearest && (widened || x == rint(x)) && fabs(x) < 1 << min(bits, 24))            \
            return x;                                                                                        \
        return x + (fabs(x) * relative + absolute) * clgauge_noise(clgauge_trial, (float)x, site);           \
    }

#define clgauge_vector(type, low, high)                                                                      \
    clgauge_head(type) {                                                                                     \
        return (type)(clgauge_move(clgauge_trial, x.low, 2 * site, bits, always, relative, absolute),        \
                      clgauge_move(clgauge_trial, x.high, 2 * site + 1, bits, always, relative, absolute));  \
    }

#define clgauge_widths(type, widened)                                                                        \
    clgauge_scalar(type, widened) clgauge_vector(type##2, x, y) clgauge_vector(type##3, xy, z)               \
        clgauge_vector(type##4, lo, hi) clgauge_vector(type##8, lo, hi) clgauge_vector(type##16, lo, hi)

clgauge_widths(float, false)
#ifdef cl_khr_fp64
clgauge_widths(double, true)
#endif

size_t clgauge_global_id(uint d) {
    return get_global_id(d) - (d == 2 ? clgauge_code << clgauge_shift : 0);
}

size_t clgauge_global_offset(uint d) {
    return get_global_offset(d) - (d == 2 ? clgauge_code << clgauge_shift : 0);
}

uint clgauge_work_dim(void) {
    return clgauge_code % 4;
}

#undef get_global_id
#undef get_global_offset
#undef get_work_dim
#define get_global_id clgauge_global_id
#define get_global_offset clgauge_global_offset
#define get_work_dim clgauge_work_dim
