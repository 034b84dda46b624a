#include "harness/explain/toggles.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"

enum { RELAXING = FLAG_UNSAFE_MATH | FLAG_FINITE_MATH | FLAG_NO_SIGNED_ZEROS | FLAG_SINGLE_CONSTANTS };

static const struct {
    const char *flag;
    enum cause cause;
} toggles[TOGGLE_COUNT] = {
    [TOGGLE_CONTRACTION] = {"contract-off", CAUSE_CONTRACTION},
    [TOGGLE_DIVIDE_SQRT] = {"-cl-fp32-correctly-rounded-divide-sqrt", CAUSE_DIVIDE_SQRT},
    [TOGGLE_DENORMALS] = {"-cl-denorms-are-zero", CAUSE_DENORMALS},
    [TOGGLE_OPTIMIZER] = {"-cl-opt-disable", CAUSE_OPTIMIZER},
    [TOGGLE_RELAXED] = {NULL, CAUSE_OPTIMIZER},
};

unsigned toggles_available(const struct device *device, enum type type, const char *base) {
    unsigned available = TOGGLE_BIT(TOGGLE_OPTIMIZER);
    if (flags_in_force(base) & RELAXING)
        available |= TOGGLE_BIT(TOGGLE_RELAXED);
    if (!type_info[type].is_float)
        return available;
    available |= TOGGLE_BIT(TOGGLE_CONTRACTION);
    if (type == F32 && device->floats[F32].rounded_divide_sqrt)
        available |= TOGGLE_BIT(TOGGLE_DIVIDE_SQRT);
    if (type != F16 && device->floats[type].denormals)
        available |= TOGGLE_BIT(TOGGLE_DENORMALS);
    return available;
}

size_t changes_by_size(unsigned available, unsigned changes[CHANGE_COUNT]) {
    size_t count = 0;
    for (int size = 0; size <= TOGGLE_COUNT; size++)
        for (unsigned change = 0; change < CHANGE_COUNT; change++)
            if ((change & ~available) == 0 && __builtin_popcount(change) == size)
                changes[count++] = change;
    return count;
}

static bool is_dropped(const char *option, unsigned change) {
    for (enum toggle toggle = 0; toggle < TOGGLE_RELAXED; toggle++)
        if ((change & TOGGLE_BIT(toggle)) && strcmp(option, toggles[toggle].flag) == 0)
            return true;
    /* -cl-mad-enable licenses contraction too, and some compilers let it overrule the pragma. */
    if ((change & TOGGLE_BIT(TOGGLE_CONTRACTION)) && flags_in_force(option) == FLAG_MAD_ENABLE)
        return true;
    return (change & TOGGLE_BIT(TOGGLE_RELAXED)) && (flags_in_force(option) & RELAXING);
}

char *change_flags(const char *base, unsigned change) {
    struct strings given = flags_split(base), options = {0};
    for (size_t i = 0; i < given.count; i++)
        if (!is_dropped(given.items[i], change))
            strings_add(&options, given.items[i]);
    for (enum toggle toggle = 0; toggle < TOGGLE_RELAXED; toggle++)
        if ((change & TOGGLE_BIT(toggle)) && !strings_contain(&given, toggles[toggle].flag))
            strings_add(&options, toggles[toggle].flag);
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

char *change_words(const char *base, unsigned change) {
    char *set = change_flags(base, change);
    struct strings before = flags_split(base), after = flags_split(set);
    struct text words = {0};
    add_missing(&words, "adding ", &after, &before);
    add_missing(&words, "dropping ", &before, &after);
    strings_free(&before);
    strings_free(&after);
    free(set);
    return text_take(&words);
}

unsigned change_causes(unsigned change) {
    unsigned causes = 0;
    for (enum toggle toggle = 0; toggle < TOGGLE_COUNT; toggle++)
        causes |= change & TOGGLE_BIT(toggle) ? CAUSE_BIT(toggles[toggle].cause) : 0;
    return causes;
}

char *duration_words(uint64_t nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)nanoseconds;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    return format("%.*f %s", value < 9.95 ? 1 : 0, value, units[unit]);
}

/* Below this a kernel's time is mostly noise. */
enum { SHORTEST_COMPARED_NS = 100000 };

char *cost_words(uint64_t changed_ns, uint64_t base_ns) {
    if (!changed_ns || !base_ns)
        return duplicate("a time that the driver does not report");
    char *changed = duration_words(changed_ns), *base = duration_words(base_ns);
    char *words = larger(changed_ns, base_ns) < SHORTEST_COMPARED_NS
                      ? format("%s against %s, which is too short to compare", changed, base)
                      : format("%.2f times the kernel time (%s against %s)",
                               (double)changed_ns / (double)base_ns, changed, base);
    free(changed);
    free(base);
    return words;
}
