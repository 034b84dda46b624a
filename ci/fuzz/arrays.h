/* What must hold of any reader of arrays, whatever bytes it is given. */
#pragma once

#include <assert.h>
#include <stdlib.h>

#include "harness/casefile/data.h"

/* Either values, or a message that starts with the file's name. */
static inline void check_outcome(bool ok, const struct array *array, const struct error *error) {
    assert(ok ? array->count > 0 && array->values : !array->values && starts_with(error->text, "input:"));
}

/* Whatever reads as int reads as the same numbers in double. Frees both. */
static inline void check_agreement(struct array integers, struct array doubles) {
    if (integers.values) {
        assert(integers.count == doubles.count);
        for (size_t i = 0; i < integers.count; i++)
            assert(((int32_t *)integers.values)[i] == ((double *)doubles.values)[i] ||
                   (uint32_t)((int32_t *)integers.values)[i] ==
                       ((double *)doubles.values)[i]); /* 0xffffffff */
    }
    free(integers.values);
    free(doubles.values);
}
