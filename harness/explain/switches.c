#include "harness/explain/switches.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/record/cause.h"

enum { RELAXING = FLAG_UNSAFE_MATH | FLAG_FINITE_MATH | FLAG_NO_SIGNED_ZEROS | FLAG_SINGLE_CONSTANTS };

static const struct {
    const char *flag;
    unsigned bit;
    enum cause cause;
} switchable[] = {
    {"contract-off", SWITCH_CONTRACTION, CAUSE_CONTRACTION},
    {"-cl-fp32-correctly-rounded-divide-sqrt", SWITCH_DIVIDE_SQRT, CAUSE_DIVIDE_SQRT},
    {"-cl-denorms-are-zero", SWITCH_DENORMALS, CAUSE_DENORMALS},
    {"-cl-opt-disable", SWITCH_OPTIMIZER, CAUSE_OPTIMIZER},
};

unsigned switches_available(const struct device *device, enum type type, const char *base) {
    unsigned available = SWITCH_OPTIMIZER | (flags_in_force(base) & RELAXING ? SWITCH_RELAXED : 0);
    if (!type_info[type].is_float)
        return available;
    if (type == F32 && device->floats[F32].rounded_divide_sqrt)
        available |= SWITCH_DIVIDE_SQRT;
    if (type != F16 && device->floats[type].denormals)
        available |= SWITCH_DENORMALS;
    return available | SWITCH_CONTRACTION;
}

unsigned switches_towards_source(const char *base) {
    const unsigned flags = flags_in_force(base);
    return SWITCH_RELAXED | (flags & FLAG_CONTRACT_OFF ? 0 : SWITCH_CONTRACTION) |
           (flags & FLAG_ROUNDED_DIVIDE_SQRT ? 0 : SWITCH_DIVIDE_SQRT) |
           (strstr(base, "-cl-denorms-are-zero") ? SWITCH_DENORMALS : 0);
}

static bool is_dropped(const char *option, unsigned switches) {
    for (size_t i = 0; i < COUNT_OF(switchable); i++)
        if ((switches & switchable[i].bit) && strcmp(option, switchable[i].flag) == 0)
            return true;
    /* -cl-mad-enable licenses contraction too, and some compilers let it overrule the pragma. */
    if ((switches & SWITCH_CONTRACTION) && flags_in_force(option) == FLAG_MAD_ENABLE)
        return true;
    return (switches & SWITCH_RELAXED) && (flags_in_force(option) & RELAXING);
}

char *switched_flags(const char *base, unsigned switches) {
    struct strings given = flags_split(base), options = {0};
    for (size_t i = 0; i < given.count; i++)
        if (!is_dropped(given.items[i], switches))
            strings_add(&options, given.items[i]);
    for (size_t i = 0; i < COUNT_OF(switchable); i++)
        if ((switches & switchable[i].bit) && !strings_contain(&given, switchable[i].flag))
            strings_add(&options, switchable[i].flag);
    char *set = strings_join(&options, " ");
    strings_free(&given);
    strings_free(&options);
    return set;
}

/* Adds "VERB a and b" for the options of `these` that `those` lacks. */
static void add_missing(struct text *words, const char *verb, const struct strings *these,
                        const struct strings *those) {
    for (size_t i = 0; i < these->count; i++) {
        const char *option = these->items[i];
        if (strings_contain(those, option))
            continue;
        text_add(words, "%s%s%s", words->length ? " and " : "", verb,
                 strcmp(option, "contract-off") == 0 ? "#pragma OPENCL FP_CONTRACT OFF" : option);
        verb = "";
    }
}

char *switched_words(const char *base, unsigned switches) {
    char *set = switched_flags(base, switches);
    struct strings before = flags_split(base), after = flags_split(set);
    struct text words = {0};
    add_missing(&words, "adding ", &after, &before);
    add_missing(&words, "dropping ", &before, &after);
    strings_free(&before);
    strings_free(&after);
    free(set);
    return text_take(&words);
}

unsigned switched_causes(unsigned switches) {
    unsigned causes = switches & SWITCH_RELAXED ? CAUSE_BIT(CAUSE_OPTIMIZER) : 0;
    for (size_t i = 0; i < COUNT_OF(switchable); i++)
        causes |= switches & switchable[i].bit ? CAUSE_BIT(switchable[i].cause) : 0;
    return causes;
}
