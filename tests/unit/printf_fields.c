/* The forms of a printed number that the specification allows, and some that it does not. */
#include <math.h>

#include "harness/base/memory.h"
#include "suite/printf/field.h"
#include "tests/support/support.h"

static const struct {
    const char *conversion;
    real value;
    const char *got;
    bool right;
} fields[] = {
    {".1f", -2.75, "-2.8", true},      {".0f", 0.5, "0", true},           {".0f", 0.5, "1", true},
    {".1f", 0.26, "0.2", false},       {".2f", -0.004, "0.00", false},    {"e", 1, "1.000000e+0", false},
    {"f", INFINITY, "infinity", true}, {"F", INFINITY, "inf", false},     {"f", -INFINITY, "inf", false},
    {"f", NAN, "-nan(7)", true},       {"06f", INFINITY, "   inf", true}, {"06f", INFINITY, "000inf", false},
    {"-6f", NAN, "nan   ", true},      {"6f", NAN, "nan", false},         {"a", 1.5, "0x1.8p+0", true},
    {"a", 1.5, "0xcp-3", true},        {"a", 1.5, "0x1.800000p+0", true}, {"a", 1.5, "0x1.8p+00", false},
    {"a", 1.5, "0x1.8p+1", false},     {".3a", 1.5, "0x1.8p+0", false},   {"A", 1.5, "0x1.8p+0", false},
    {".1f", -2.75, "-2.7", true},      {".1f", 1, "0.9", false},
};

TEST_EACH(allowed_forms, COUNT_OF(fields)) {
    ck_assert_int_eq(field_is_right(fields[_i].got, fields[_i].conversion, F32, fields[_i].value),
                     fields[_i].right);
}
END_TEST
