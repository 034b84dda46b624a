#include "suite/workload/model.h"

#include "harness/base/memory.h"
#include "harness/record/cause.h"
#include "suite/workload/problem.h"

static const struct {
    const char *name, *words;
    enum cause cause;
} traits[] = {
    {"fused", "fuses a*b+c into one rounding", CAUSE_CONTRACTION},
    {"second", "fuses the second product of a*b+c*d", CAUSE_CONTRACTION},
    {"flushed", "flushes subnormals to zero", CAUSE_DENORMALS},
    {"reciprocal", "divides by multiplying with the reciprocal", CAUSE_DIVIDE_SQRT},
    {"index-order", "adds from left to right", CAUSE_SUMMATION_ORDER},
};

bool model_applies(unsigned model, unsigned liberties) {
    return (model & ~liberties) == 0 && (!(model & MODEL_FUSED_SECOND) || (model & MODEL_FUSED));
}

static char *describe(unsigned model, bool in_words) {
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (model >> i & 1)
            text_add(&text, "%s%s",
                     !text.length ? ""
                     : in_words   ? " and "
                                  : "+",
                     in_words ? traits[i].words : traits[i].name);
    if (!model)
        text_add(&text, "%s", in_words ? "rounds every operation as written" : "plain");
    return text_take(&text);
}

char *model_name(unsigned model) {
    return describe(model, false);
}

char *model_words(unsigned model) {
    return describe(model, true);
}

unsigned model_causes(unsigned model) {
    unsigned causes = 0;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        causes |= model >> i & 1 ? CAUSE_BIT(traits[i].cause) : 0;
    return causes;
}

double model_loop(struct arithmetic in, const void *x, const void *y, size_t start, size_t stop,
                  size_t step) {
    double sum = 0;
    for (size_t i = start; i < stop; i += step)
        sum = y ? model_multiply_add(in, float_at(in.type, x, i), float_at(in.type, y, i), sum)
                : model_add(in, sum, float_at(in.type, x, i));
    return sum;
}

double model_block(struct arithmetic in, const void *x, const void *y, size_t count, size_t block) {
    double sums[GROUP];
    for (size_t item = 0; item < GROUP; item++)
        sums[item] = model_loop(in, x, y, block * BLOCK + item, smaller(count, (block + 1) * BLOCK), GROUP);
    for (size_t reach = GROUP / 2; reach > 0; reach /= 2)
        for (size_t item = 0; item < reach; item++)
            sums[item] = model_add(in, sums[item], sums[item + reach]);
    return sums[0];
}
