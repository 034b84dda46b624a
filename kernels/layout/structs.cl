/* The host declares some structs and unions, and defines:
 *   SHAPES(X)         X(name, where its array starts in a buffer) for each
 *   MEMBERS_name(X)   X(member) for each member that is no struct, such as inner[1].x
 *   SCALARS_name(X)   X(type, scalar) for each scalar, such as inner[1].x.s2
 *   WRITTEN_name(X)   the same without those that a union's first member overlaps
 * Scalars travel as words, one or two each. A work-item has `each` words. */

#define PUT_char(x) *o++ = as_uchar(x);
#define PUT_short(x) *o++ = as_ushort(x);
#define PUT_int(x) *o++ = as_uint(x);
#define PUT_float(x) *o++ = as_uint(x);
#define PUT_long(x) *o++ = (uint)as_ulong(x); *o++ = (uint)(as_ulong(x) >> 32);
#define PUT_double(x) PUT_long(x)
#define PUT(type, scalar) PUT_##type(s.scalar)

#if HAS(size)
/* What a struct grows by behind one byte is its alignment. */
#define OFFSET(member) *o++ = (uint)((char *)&s.member - (char *)&s);
#define MEASURE(name, start) { \
        name s; \
        struct { char before; name after; } both; \
        *o++ = sizeof(name); \
        *o++ = sizeof(both) - sizeof(name); \
        MEMBERS_##name(OFFSET) \
    }

kernel void size(global uint *o) {
    SHAPES(MEASURE)
}
#endif

#if HAS(by_value)
/* The char and the float behind each struct move the next one to another place among the arguments. */
#define PARAMETERS(name, start) , name given_##name, char char_##name, float float_##name
#define PUT_GIVEN(name, start) { \
        const name s = given_##name; \
        SCALARS_##name(PUT) \
        PUT_char(char_##name) \
        PUT_float(float_##name) \
    }

kernel void by_value(global uint *o, uint each SHAPES(PARAMETERS)) {
    o += each * get_global_id(0);
    SHAPES(PUT_GIVEN)
}
#endif

#if HAS(read_members)
#define PUT_THERE(type, scalar) PUT_##type(there->scalar)
#define PUT_STORED(name, start) { \
        global const name *there = (global const name *)(bytes + start) + get_global_id(0); \
        SCALARS_##name(PUT_THERE) \
    }

kernel void read_members(global uint *o, uint each, global const uchar *bytes) {
    o += each * get_global_id(0);
    SHAPES(PUT_STORED)
}
#endif

#if HAS(call)
/* A whole struct goes from constant to local memory, into a function, and out again. */
#define CHOOSER(name, start) \
    __attribute__((noinline)) name choose_##name(name a, uint first, name b) { \
        if (first) \
            return a; \
        return b; \
    }
SHAPES(CHOOSER)

#define NEAR(name, start) local name near_##name[MOST_GROUP];
#define PUT_CHOSEN(name, start) { \
        constant name *all = (constant name *)(bytes + start); \
        near_##name[get_local_id(0)] = all[i]; \
        const name own = near_##name[get_local_id(0)], other = all[i ^ 1]; \
        const name s = i % 2 ? choose_##name(own, each, other) : choose_##name(other, !each, own); \
        SCALARS_##name(PUT) \
    }

kernel void call(global uint *o, uint each, constant uchar *bytes) {
    SHAPES(NEAR)
    const size_t i = get_global_id(0);
    o += each * i;
    SHAPES(PUT_CHOSEN)
}
#endif

#if HAS(write_members)
#define TAKE_char as_char((uchar)*w++)
#define TAKE_short as_short((ushort)*w++)
#define TAKE_int as_int(*w++)
#define TAKE_float as_float(*w++)
#define TAKE_long as_long((w += 2, upsample(w[-1], w[-2])))
#define TAKE_double as_double(TAKE_long)
#define TAKE(type, scalar) there->scalar = TAKE_##type;
#define STORE(name, start) { \
        global name *there = (global name *)(bytes + start) + get_global_id(0); \
        WRITTEN_##name(TAKE) \
    }

kernel void write_members(global uchar *bytes, uint each, global const uint *w) {
    w += each * get_global_id(0);
    SHAPES(STORE)
}
#endif
