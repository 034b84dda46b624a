/* libFuzzer target: the .npy reader. */
#include "ci/fuzz/arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const enum type types[] = {I32, F64, (enum type)(size % TYPE_COUNT)};
    struct array arrays[3];
    struct error error;
    for (size_t i = 0; i < 3; i++)
        check_outcome(npy_parse("input", bytes, size, types[i], &arrays[i], &error), &arrays[i], &error);
    check_agreement(arrays[0], arrays[1]);
    free(arrays[2].values);
    return 0;
}
