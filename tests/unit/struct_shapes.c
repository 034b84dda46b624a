/* Where the layout tests expect the members of a struct, against this C compiler's own layout. */
#include "harness/base/memory.h"
#include "suite/layout/shape.h"
#include "tests/support/support.h"

typedef float float3 __attribute__((vector_size(16)));

struct inner {
    int32_t a;
    int8_t b;
};

struct plain {
    int8_t a;
    float3 b;
    struct inner c[2];
    int16_t d __attribute__((aligned(32)));
};

struct __attribute__((packed, aligned(4))) packed {
    int8_t a;
    float3 b;
    struct inner c[2];
    int16_t d;
};

static const struct struct_shape
    inner = {"inner", {{I32, 1}, {I8, 1}}},
    plain = {"plain", {{I8, 1}, {F32, 3}, {.inner = &inner, .length = 2}, {I16, 1, .aligned = 32}}},
    packed = {"packed",
              {{I8, 1}, {F32, 3}, {.inner = &inner, .length = 2}, {I16, 1}},
              .packed = true,
              .aligned = 4};

#define FACTS(type)                                                                                          \
    {                                                                                                        \
        &(type), sizeof(struct type), _Alignof(struct type), offsetof(struct type, b),                       \
            offsetof(struct type, c[1].b), offsetof(struct type, d)                                          \
    }

static const struct {
    const struct struct_shape *shape;
    size_t size, alignment, b, second_inner_b, d;
} shapes[] = {FACTS(plain), FACTS(packed)};

TEST_EACH(members_lie_as_in_c, COUNT_OF(shapes)) {
    struct placed_shape placed = place_shape(shapes[_i].shape);
    ck_assert_uint_eq(placed.size, shapes[_i].size);
    ck_assert_uint_eq(placed.alignment, shapes[_i].alignment);
    ck_assert_uint_eq(placed.count, 9);
    ck_assert_uint_eq(placed.scalars[1].offset, shapes[_i].b);
    ck_assert_str_eq(placed.scalars[7].name, "c[1].b");
    ck_assert_uint_eq(placed.scalars[7].offset, shapes[_i].second_inner_b);
    ck_assert_uint_eq(placed.scalars[8].offset, shapes[_i].d);
    placed_shape_free(&placed);
}
END_TEST
