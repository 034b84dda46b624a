#include "harness/launch/poison.h"

uint64_t poison_bits(enum type type, enum poison poison) {
    static const uint64_t floats[][POISON_COUNT] = {
        [F16] = {0x7ea5, 0x7b5a, 0xfb5a},
        [F32] = {0x7fe5a5a5, 0x7b5a5a5a, 0xfb5a5a5a},
        [F64] = {0x7ffca5a5a5a5a5a5, 0x7f5a5a5a5a5a5a5a, 0xff5a5a5a5a5a5a5a}};
    if (type_info[type].is_float)
        return floats[type][poison];
    if (poison == POISON_LOW)
        return 0; /* for signed types the first pattern is negative */
    return (poison == POISON_NAN ? 0xa5a5a5a5a5a5a5a5 : 0x6b6b6b6b6b6b6b6b) >>
           (64 - 8 * type_info[type].size);
}

uint64_t zone_poison_bits(enum type type, size_t argument, enum poison poison) {
    const struct type_info *info = &type_info[type];
    return poison_bits(type, poison) ^ (1 + argument % UINT8_MAX) ^
           (info->is_float && poison == POISON_NAN ? (uint64_t)3 << (info->precision - 3) : 0);
}
