/* libFuzzer target: included files, signatures and the promotion to double. Run it from the repository's
 * root, where it finds the files that the seeds include. */
#include <assert.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/promote.h"
#include "harness/source/signature.h"

static void promote_kernel(const struct source *source, const struct signature *kernel) {
    struct promotion promotion;
    struct error error;
    if (!promote(source, kernel->name, &promotion, &error)) {
        assert(strstr(error.text, "reference_kernel") || strlen(error.text) > 1000);
        return;
    }
    assert(starts_with(promotion.text, "#pragma") && starts_with(promotion.options, "-cl-opt-disable"));
    promotion_free(&promotion);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = memcpy(allocate(size + 1, 1), bytes, size);
    struct source source = {"ci/fuzz/seeds/promote/input.cl", text, "-DREAL=float -D N=4", NULL};
    struct signatures signatures = {0};
    struct error error;
    bool may_leave_directory = strchr(text, '/') && (strstr(text, "include") || strchr(text, '\\'));
    if (!may_leave_directory) {
        free(source_with_includes(&source, &error));
        signatures_read(&source, &signatures, &error);
    }
    for (size_t i = 0; i < smaller(signatures.count, 2); i++)
        promote_kernel(&source, &signatures.kernels[i]);
    signatures_free(&signatures);
    free(text);
    return 0;
}
