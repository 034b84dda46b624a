/* One number as people write it, rounded once to a type. Pure, and the same in every locale. */
#pragma once

#include "harness/base/text.h"
#include "harness/base/types.h"

enum number_status {
    NUMBER_OK,
    NUMBER_MALFORMED,    /* no number at all */
    NUMBER_NOT_WHOLE,    /* a fraction, NaN or infinity for an integer type */
    NUMBER_OUT_OF_RANGE, /* `bits` is still set: to an infinity, or to the integer's low bits */
};

/* Reads all `length` bytes: 12, -1.5e3, .5, 1.0f, 1.0h, 7u, 7UL, 1.5D+02, 0xff, 0x1.8p-3f, and in any case
 * nan, inf and infinity, with an optional sign (U+2212 too). Leading zeros do not mean octal.
 *
 * A floating type gets the nearest value, and 0x10 is sixteen. An integer type takes any spelling of a whole
 * number (1e3, 2.0); for a signed one, unsigned hexadecimal digits that fit its width are its bits, so 0xff
 * is -1 as a char. `error`, which may be NULL, gets the text and the cause but no place. */
enum number_status number_parse(const char *text, size_t length, enum type type, uint64_t *bits,
                                struct error *error);

/* The same rules for a value that is already a number. */
enum number_status number_convert(real value, enum type type, uint64_t *bits, struct error *error);
