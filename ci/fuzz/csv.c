/* libFuzzer target: the reader of CSV and other text, and with it that of numbers. */
#include "ci/fuzz/arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const enum type types[] = {I32, F64, (enum type)(size % TYPE_COUNT)};
    const size_t expected[] = {SIZE_MAX, SIZE_MAX, size % 4}; /* no text has SIZE_MAX rows */
    struct array arrays[3];
    struct error error;
    for (size_t i = 0; i < 3; i++)
        check_outcome(text_parse("input", bytes, size, types[i], expected[i], &arrays[i], &error), &arrays[i],
                      &error);
    check_agreement(arrays[0], arrays[1]);
    free(arrays[2].values);
    return 0;
}
