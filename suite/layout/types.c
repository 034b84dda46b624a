/* The size and alignment of the built-in types, at all widths in one kernel. */
#include "suite/vector/vector.h"

static void run_alignment(struct exact_cell *cell) {
    static const int widths[] = {1, 2, 3, 4, 8, 16};
    static const char *const facts[] = {"the size of",
                                        "vec_step of",
                                        "the alignment in a struct of",
                                        "the misalignment of a private",
                                        "the misalignment of a local",
                                        "the misalignment of a constant"};
    const struct type_info *type = &type_info[cell->type];
    uint32_t want[COUNT_OF(widths) * COUNT_OF(facts) + 1] = {0};
    struct strings names = {0};
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        uint32_t *own = &want[w * COUNT_OF(facts)];
        own[1] = (uint32_t)vector_room(widths[w]);
        own[0] = own[2] = own[1] * (uint32_t)type->size;
        for (size_t f = 0; f < COUNT_OF(facts); f++)
            strings_adopt(&names, format("%s %s%.0d", facts[f], type->cl_name, w ? widths[w] : 0));
    }
    strings_adopt(&names, format("the misalignment of a local argument of %s16", type->cl_name));
    const struct launch_argument arguments[] = {vector_buffer("out", U32, 1, COUNT_OF(want), NULL),
                                                LOCAL_ARGUMENT(I8, 1), LOCAL_ARGUMENT(cell->type, 16)};
    const struct launch_description description = {
        .call = {cell->kernel, {.global = {1}, .local = {1}}, arguments, COUNT_OF(arguments)}};
    exact_check(cell, &description,
                (struct exact_answer){.want = want, .where = vector_value_name, .context = &names});
    strings_free(&names);
}

static const struct exact_test alignment = {.name = "alignment", .types = EVERY_TYPE, .run = run_alignment};

static const struct exact_file built_in_types = {.family = "layout",
                                                 .rank = 51,
                                                 .path = "layout/types.cl",
                                                 .tests = &alignment,
                                                 .count = 1,
                                                 .typed = true};
REGISTER_EXACT_FILE(built_in_types)
