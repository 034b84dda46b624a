/* Stands before the `source` lines of a mutant. UNARY and BINARY define `planted` for operands of type T at
 * every width, from an expression of x, y, lane, width and first, the x of lane 0. */

#define PLANTED __attribute__((overloadable, unused)) static

#define AT_WIDTH(R, n, parameters, second) \
    PLANTED R##n planted parameters { \
        R##n result; \
        for (int lane = 0; lane < n; lane++) \
            result[lane] = planted_lane(x[lane], second[lane], x[0], lane, n); \
        return result; \
    }
#define UNARY_AT(R, T, n) AT_WIDTH(R, n, (T##n x), x)
#define BINARY_AT(R, T, n) \
    AT_WIDTH(R, n, (T##n x, T##n y), y) \
    PLANTED R##n planted(T##n x, T y) { return planted(x, (T##n)y); } \
    PLANTED R##n planted(T x, T##n y) { return planted((T##n)x, y); }

#define EVERY_WIDTH(AT, R, T, expression) \
    PLANTED R planted_lane(T x, T y, T first, int lane, int width) { return expression; } \
    AT(R, T, 2) AT(R, T, 3) AT(R, T, 4) AT(R, T, 8) AT(R, T, 16)

#define UNARY(R, T, expression) \
    EVERY_WIDTH(UNARY_AT, R, T, expression) \
    PLANTED R planted(T x) { return planted_lane(x, x, x, 0, 1); }
#define BINARY(R, T, expression) \
    EVERY_WIDTH(BINARY_AT, R, T, expression) \
    PLANTED R planted(T x, T y) { return planted_lane(x, y, x, 0, 1); }

/* The float that lies `steps` further from zero than `x`, where both are ordinary numbers. */
PLANTED float nudged(float x, int steps) {
    const float moved = as_float(as_int(x) + steps);
    return isnormal(x) && isnormal(moved) ? moved : x;
}

PLANTED float flushed(float x) {
    return (as_uint(x) & 0x7f800000u) ? x : as_float(as_uint(x) & 0x80000000u);
}
