#include "reports/faults/wording.h"

#include <string.h>

#include "reports/faults/entry.h"

enum { MOST_NAMES = 3 };

/* What a guard or the sanitizer found in a user's kernel. */
static const struct finding_words {
    const char *deed, *rule;
} findings[CAUSE_COUNT] = {
    [CAUSE_OUT_OF_BOUNDS_READ] = {"reads out of bounds",
                                  "An access outside a buffer or array is undefined on every device."},
    [CAUSE_OUT_OF_BOUNDS_WRITE] = {"writes out of bounds",
                                   "An access outside a buffer or array is undefined on every device."},
    [CAUSE_UNWRITTEN_OUTPUT] = {"leaves output unwritten",
                                "What a kernel does not write keeps what the buffer held before."},
    [CAUSE_DATA_RACE] =
        {"has a data race",
         "Two accesses to one place, one of them a write, need a barrier between them or must be "
         "atomic (Synchronization Functions)."},
    [CAUSE_UNINITIALIZED] = {"uses an uninitialized value",
                             "Private and local memory hold anything until they are written."},
    [CAUSE_DIVERGENT_BARRIER] =
        {"has a barrier that not all work-items reach",
         "All work-items of a group must reach a barrier, or none (Synchronization Functions)."},
    [CAUSE_UNDEFINED] = {"does what is undefined",
                         "Where the language leaves a result undefined, any device may give any."},
    [CAUSE_RELAXED_MATH] = {"is broken by its own build flags",
                            "Flags that relax the arithmetic let the compiler reorder it, or assume that no "
                            "NaN or infinity occurs (Optimization Options)."},
};

/* What a subject does: the verb for one and for several, and the rest. */
struct deed {
    const char *one, *many, *rest;
};

char *list_in_words(const struct strings *items, size_t most) {
    const size_t named = items->count > most ? most - 1 : items->count;
    struct text text = {0};
    for (size_t i = 0; i < named; i++)
        text_add(&text, "%s%s", i == 0 ? "" : i + 1 == items->count ? " and " : ", ", items->items[i]);
    if (named < items->count)
        text_add(&text, " and %zu more", items->count - named);
    return text_take(&text);
}

static char *name_of(const struct cell_sighting *sighting) {
    const struct family_words *family = sighting->family;
    const char *name = strchr(sighting->subject, '/') + 1;
    if (is_users(sighting))
        return duplicate(sighting->effect == EFFECT_NO_BUILD ? name
                                                             : sighting->record->test + strlen("case/"));
    const bool spelt = family->spelling && !starts_with(sighting->subject, "convert/v");
    return format("%s%s%s", spelt ? family->spelling : "", name, family->kind ? family->kind : "");
}

static int by_place(const void *first, const void *second) {
    const struct cell_sighting *a = *(const struct cell_sighting *const *)first,
                               *b = *(const struct cell_sighting *const *)second;
    const int order = a->kin == b->kin ? a->place_in_kin - b->place_in_kin : 0;
    const int by_kin = strcmp(a->kin ? a->kin->id : "", b->kin ? b->kin->id : "");
    return by_kin ? -by_kin : order ? order : strcmp(a->record->test, b->record->test);
}

/* "the layout test a" and "the layout test b" become "the layout tests a" and "b". */
static void share_spelling(struct strings *names, const char *spelling) {
    for (size_t i = 0; spelling && ends_with(spelling, " test ") && i < names->count; i++) {
        const int length = (int)strlen(spelling);
        char *name = names->items[i];
        names->items[i] = i ? duplicate(name + length) : format("%.*ss %s", length - 1, name, name + length);
        free(name);
    }
}

/* Who has the fault; `*several` tells whether that is a plural. */
static char *subjects_text(const struct sighting_group *group, bool *several) {
    const struct cell_sighting *example = group->example;
    const struct cell_sighting **sorted = allocate(group->count, sizeof(const struct cell_sighting *));
    memcpy(sorted, group->sightings, group->count * sizeof(const struct cell_sighting *));
    qsort(sorted, group->count, sizeof(const struct cell_sighting *), by_place);
    struct strings names = {0};
    bool one_kin = true, one_family = true;
    for (size_t i = 0; i < group->count; i++) {
        char *name = name_of(sorted[i]);
        strings_add_new(&names, name);
        free(name);
        one_kin &= sorted[i]->kin == example->kin;
        one_family &= sorted[i]->family == example->family;
    }
    if (one_family && names.count > 1)
        share_spelling(&names, example->family->spelling);
    *several = names.count > 1;
    const char *noun = one_family                     ? example->family->noun
                       : example->family->of_operands ? "built-ins"
                                                      : "tests";
    char *text = one_kin && example->kin && example->kin->noun && names.count > 2
                     ? duplicate(example->kin->noun)
                 : names.count > (one_kin && example->family->of_operands ? 2 * MOST_NAMES : MOST_NAMES)
                     ? format("%zu %s", names.count, noun)
                     : list_in_words(&names, MOST_NAMES + (names.count == MOST_NAMES + 1));
    strings_free(&names);
    free(sorted);
    return text;
}

static const struct deed wrong_results = {"gives", "give", "wrong results"};

static struct deed deed_of_values(const struct cell_sighting *sighting) {
    const real got = number_in(sighting->example.got);
    if (!*sighting->example.got || (!sighting->family->of_operands && !is_users(sighting)))
        return wrong_results;
    if (is_second_result(sighting))
        return (struct deed){"stores", "store", "a wrong second result"};
    if (ends_with(sighting->example.want, "nan"))
        return (struct deed){"gives", "give", "a number in place of NaN"};
    if (ends_with(sighting->example.got, "nan"))
        return (struct deed){"gives", "give", "NaN"};
    if (isinf(got))
        return sighting->input_class == CLASS_ORDINARY ? (struct deed){"overflows", "overflow", ""}
                                                       : (struct deed){"gives", "give", "infinity"};
    if (got == 0 && sighting->input_class != CLASS_ORDINARY && strstr(sighting->example.got, "0x"))
        return (struct deed){"gives", "give", "0"};
    if (sighting->input_class == CLASS_HUGE && strstr(sighting->subject, "_sat"))
        return (struct deed){"fails", "fail", "to saturate"};
    return wrong_results;
}

static struct deed deed_of(const struct cell_sighting *sighting) {
    static const struct deed deeds[EFFECT_COUNT] = {
        [EFFECT_CLAIM] = {"contradicts", "contradict", "what the device claims"},
        [EFFECT_ZERO_SIGN] = {"gives", "give", "a zero of the wrong sign"},
        [EFFECT_INEXACT] = {"is", "are", "less accurate than allowed"},
        [EFFECT_SIGN] = {"gives", "give", "the wrong sign"},
        [EFFECT_UNWRITTEN] = {"stores", "store", "no result"},
        [EFFECT_OVERRUN] = {"writes", "write", "out of bounds"},
        [EFFECT_NO_BUILD] = {"does", "do", "not build"},
        [EFFECT_ERROR] = {"fails", "fail", "with an OpenCL error"},
        [EFFECT_HANG] = {"hangs", "hang", ""},
        [EFFECT_CRASH] = {"crashes", "crash", ""},
    };
    if (sighting->effect == EFFECT_INEXACT && sighting->example.kind == FAILURE_EDGE_CASE)
        return (struct deed){"misses", "miss", "the exact result"};
    if (sighting->effect == EFFECT_INEXACT && sighting->record->correctly_rounded)
        return (struct deed){"rounds", "round", "wrongly"};
    return sighting->effect == EFFECT_WRONG ? deed_of_values(sighting) : deeds[sighting->effect];
}

/* That of the example, unless it would misdescribe others of the group. */
static struct deed common_deed(const struct sighting_group *group) {
    const struct cell_sighting *example = group->example;
    const struct deed deed = deed_of(example);
    for (size_t i = 0; i < group->count && example->effect <= EFFECT_WRONG; i++) {
        const struct cell_sighting *other = group->sightings[i];
        if (!other->absorbed && (other->effect == EFFECT_WRONG || example->effect == EFFECT_WRONG) &&
            strcmp(deed_of(other).rest, deed.rest) != 0)
            return wrong_results;
    }
    return deed;
}

static bool has_subnormal(const struct cell_sighting *sighting) {
    const enum type type = type_of_test(sighting->test);
    return has_subnormal_operand(sighting) ||
           (type <= F64 && is_subnormal(type, number_in(sighting->example.want)));
}

/* Whether the class is that of an operand, and not only of the result. */
static bool is_of_operand(const struct cell_sighting *sighting) {
    const enum type type = type_of_test(sighting->test);
    bool found = false;
    for (size_t k = 0; type <= F64 && k < sighting->example.args.count; k++) {
        const real operand = number_in(sighting->example.args.items[k]);
        found |= input_class_of(&type, &operand, 1, type, 1) == sighting->input_class;
    }
    return found;
}

static const char *inputs_text(const struct cell_sighting *example, struct deed deed) {
    static const char *const words[CLASS_COUNT] = {
        "", " for zero", " for huge values", " for tiny values", " for infinity", " for NaN"};
    const enum input_class input_class = example->input_class;
    if (example->effect == EFFECT_ZERO_SIGN || ends_with(deed.rest, "saturate") ||
        (input_class == CLASS_NAN ? ends_with(deed.rest, "of NaN") : example->effect == EFFECT_UNWRITTEN))
        return "";
    if (input_class == CLASS_NAN && strcmp(deed.rest, "NaN") == 0)
        return " where it must ignore a NaN";
    if (input_class == CLASS_SUBNORMAL && has_subnormal(example))
        return " for subnormals";
    if ((input_class == CLASS_HUGE || input_class == CLASS_SUBNORMAL) && !is_of_operand(example))
        return input_class == CLASS_HUGE ? " near overflow" : " near underflow";
    return words[input_class];
}

static char *users_title(const struct sighting_group *group) {
    const struct cell_sighting *example = group->example;
    const struct record *record = example->record;
    char *name = name_of(example);
    struct text title = {0};
    if (example->effect == EFFECT_FINDING) {
        text_add(&title, "%s %s", name, findings[example->cause].deed);
    } else if (gives_no_result(example->effect)) {
        const struct deed deed = deed_of(example);
        text_add(&title, "%s %s%s%s", name, deed.one, *deed.rest ? " " : "", deed.rest);
    } else {
        text_add(&title, "%s %s", name,
                 record->failure_kind == FAILURE_BEYOND_ROUNDING ? "is further off than rounding can explain"
                 : record->causes & CAUSE_BIT(CAUSE_NONDETERMINISTIC)
                     ? "gives results that vary from run to run"
                 : record->oracle ? "misses the oracle"
                                  : "misses the expected values");
    }
    if (record->location_count)
        text_add(&title, " at %s:%d", record->locations->file, record->locations->line);
    free(name);
    return text_take(&title);
}

/* The form of call that it takes, if there is one. */
static const char *call_form_text(const struct sighting_group *group) {
    bool literal = true, mixed = true;
    for (size_t i = 0; i < group->count; i++) {
        literal &= is_literal(group->sightings[i]);
        mixed &=
            group->sightings[i]->family->of_operands && strstr(group->sightings[i]->cell->variant, "scalar");
    }
    if (literal)
        return group->example->input_class == CLASS_NAN ? " as a literal" : " with literals";
    if (mixed)
        return " with a scalar beside a vector";
    return group->spares & IN_SCALARS ? " in vectors" : group->spares & IN_VECTORS ? " in scalar code" : "";
}

char *title_of(const struct sighting_group *group) {
    const struct cell_sighting *example = group->example;
    if (example->record->failure_kind == FAILURE_BAD_OPTIONS)
        return duplicate("the driver rejects the build options: check their spelling");
    if (is_users(example))
        return users_title(group);
    if (*example->record->signature)
        return duplicate(example->record->signature);
    if (is_of_packing(example))
        return duplicate("the compiler gets a kernel wrong that holds many functions");
    bool several;
    char *subjects = subjects_text(group, &several);
    const struct deed deed = common_deed(group);
    struct text title = {0};
    text_add(&title, "%s %s%s%s%s", subjects, several ? deed.many : deed.one, *deed.rest ? " " : "",
             deed.rest, inputs_text(example, deed));
    text_add(&title, "%s", call_form_text(group));
    if (group->spares & WITHOUT_FLAGS)
        text_add(&title, " under %s", example->cell->flags);
    text_add(&title, "%s", example->record->only_packed ? ", in a kernel with other functions" : "");
    free(subjects);
    return text_take(&title);
}

static const char *numeric_rule(const struct cell_sighting *example) {
    const bool flushes = flags_in_force(example->cell->flags) & FLAG_DENORMS_ARE_ZERO;
    if (example->input_class == CLASS_SUBNORMAL && flushes && has_subnormal(example))
        return "Flushing allows only the results of the operands as they are or as zeros, flushed or not "
               "(Edge "
               "Case Behavior in Flush to Zero Mode).";
    if (example->effect == EFFECT_ZERO_SIGN)
        return "The sign of a zero is prescribed, unless -cl-no-signed-zeros is given (Edge Case Behavior).";
    if (starts_with(example->subject, "math/lgamma_r") && example->example.result == 1)
        return "The second result is the sign of the gamma function (Math Functions).";
    const bool at_zero = example->input_class == CLASS_ZERO && example->effect != EFFECT_INEXACT;
    if (at_zero || example->input_class >= CLASS_INFINITE || example->example.kind == FAILURE_EDGE_CASE)
        return "Results for NaN, infinity, zero and the like are prescribed exactly (Edge Case Behavior).";
    return NULL;
}

char *rule_of(const struct sighting_group *group) {
    const struct cell_sighting *example = group->example;
    const bool of_math = starts_with(example->subject, "math/");
    if (example->effect == EFFECT_FINDING)
        return duplicate(findings[example->cause].rule);
    if (example->record->failure_kind == FAILURE_BAD_OPTIONS)
        return duplicate(
            "A driver need accept only the options that the specification defines (Compiler Options).");
    if (gives_no_result(example->effect))
        return duplicate(example->effect == EFFECT_NO_BUILD ? "A valid program must build."
                                                            : "A valid kernel must run to its end.");
    if (is_of_packing(example) || (example->effect > EFFECT_WRONG && !is_users(example)))
        return duplicate(family_words_of("")->rule);
    if (example->kin && example->kin->rule && !group->broad)
        return duplicate(example->kin->rule);
    if (of_math && numeric_rule(example))
        return duplicate(numeric_rule(example));
    if (of_math && example->record->correctly_rounded)
        return duplicate("The result must be correctly rounded (Relative Error as ULPs).");
    if (of_math && example->record->limit_ulp > 0)
        return format("The error may be %g ulps at most (Relative Error as ULPs).",
                      example->record->limit_ulp);
    return duplicate(example->family->rule);
}

static void add_part(struct text *scope, const char *label, struct strings *items, size_t most) {
    char *list = list_in_words(items, most);
    if (items->count)
        text_add(scope, "%s%s%s%s%s", scope->length ? "; " : "", label, *label && items->count > 1 ? "s" : "",
                 *label ? " " : "", list);
    free(list);
    strings_free(items);
}

char *scope_of(const struct sighting_group *group) {
    unsigned type_bits = 0, width_bits = 0;
    struct strings types = {0}, widths = {0}, variants = {0}, flags = {0};
    for (size_t i = 0; i < group->count; i++) {
        const struct cell_sighting *sighting = group->sightings[i];
        type_bits |= 1U << type_of_test(sighting->test);
        width_bits |=
            sighting->family->of_operands && sighting->cell->width <= 16 && sighting->cell->width > 0
                ? 1U << sighting->cell->width
                : 0;
        if (!sighting->family->of_operands && *sighting->cell->variant)
            strings_add_new(&variants, sighting->cell->variant);
        if (*sighting->cell->flags && !(group->strikes & WITHOUT_FLAGS))
            strings_add_new(&flags, sighting->cell->flags);
    }
    for (enum type type = 0; type < TYPE_COUNT; type++)
        if (type_bits >> type & 1)
            strings_add(&types, type_info[type].name);
    for (int width = 1; width <= 16; width++)
        if (width_bits >> width & 1)
            strings_adopt(&widths, format("%d", width));
    struct text scope = {0};
    add_part(&scope, "", &types, TYPE_COUNT);
    add_part(&scope, "width", &widths, 16);
    add_part(&scope, "", &variants, MOST_NAMES + 1);
    if (!flags.count)
        text_add(&scope, "%sneeds no flag", scope.length ? "; " : "");
    add_part(&scope, "flag set", &flags, MOST_NAMES);
    return text_take(&scope);
}

/* Whether no cell of the group fails under these flags, and some pass. */
static bool is_cured_by(const struct sighting_group *group, struct records records, const char *flags_key) {
    bool seen = false;
    for (size_t i = 0; i < group->count; i++) {
        const struct record *other = under_flags(records, group->sightings[i]->cell, flags_key);
        if (other && other->verdict != VERDICT_PASS)
            return false;
        seen |= other != NULL;
    }
    return seen;
}

char *cure_of(const struct sighting_group *group, struct records records) {
    const struct cell_sighting *example = group->example;
    if (example->effect == EFFECT_FINDING || *example->record->fix) /* luck under some flags cures nothing */
        return duplicate(example->record->fix);
    if (*example->record->signature) /* each generated kernel runs under one flag set */
        return duplicate("");
    if (group->spares & WITHOUT_FLAGS)
        return format("build without %s", example->cell->flags);
    const struct records test = records_beside(records, example->cell);
    const char *best = NULL;
    for (const struct record *other = test.items; other < test.items + test.count; other++)
        if (*other->flags && other->verdict == VERDICT_PASS && other->width == example->cell->width &&
            !(flags_in_force(other->flags) & LENIENT_FLAGS) &&
            (!best || strlen(other->flags) < strlen(best)) && is_cured_by(group, records, other->flags_key))
            best = other->flags;
    return best ? format("build with %s", best) : duplicate("");
}

/* The fewest digits that tell a value from its neighbours in the test's type. */
static void add_value(struct text *text, const char *value, enum type type) {
    const real number = number_in(value);
    char digits[64] = "";
    for (int count = 1; strstr(value, "0x") && !isnan(number) && count <= DBL_DECIMAL_DIG; count++) {
        snprintf(digits, sizeof digits, "%.*Lg", count, number);
        const enum type held =
            type <= F32 && (number == 0 || round_to(F32, number, TO_NEAREST) != 0) ? F32 : F64;
        const bool spelt_out = !strstr(digits, "e+0") || fabsl(number) >= 1e6L;
        if (spelt_out &&
            round_to(held, strtold(digits, NULL), TO_NEAREST) == round_to(held, number, TO_NEAREST))
            break;
    }
    text_add(text, "%s", *digits ? digits : value);
}

static void add_call(struct text *text, const struct cell_sighting *sighting, enum type type) {
    const struct strings *args = &sighting->example.args;
    char *name = name_of(sighting);
    text_add(text, "%s(", name);
    for (size_t k = 0; k < args->count; k++) {
        text_add(text, "%s", k ? ", " : "");
        add_value(text, args->items[k], type);
    }
    text_add(text, ")");
    free(name);
}

char *example_of(const struct cell_sighting *sighting) {
    const struct record *record = sighting->record;
    const struct symptom *example = &sighting->example;
    const enum type type = record->output_count && !starts_with(record->outputs->type, "double")
                               ? F32
                               : type_of_test(sighting->test);
    if (!*example->got || sighting->effect >= EFFECT_OVERRUN || sighting->effect == EFFECT_CLAIM)
        return duplicate(*record->reason ? record->reason : verdict_names[record->verdict]);
    struct text text = {0};
    const bool is_call = sighting->family->of_operands && example->args.count && !*record->claimed;
    if (is_call)
        add_call(&text, sighting, type);
    if (sighting->effect == EFFECT_UNWRITTEN) {
        text_add(&text, "%s is never stored", is_call ? "" : "a result");
    } else {
        text_add(&text, "%s", !is_call ? "got " : is_second_result(sighting) ? " stores " : " = ");
        add_value(&text, example->got, type);
        text_add(&text, ", want ");
        add_value(&text, example->want, type);
    }
    if (!is_call && record->worst && *record->worst->where)
        text_add(&text, ", at %s", record->worst->where);
    if (sighting->effect == EFFECT_INEXACT && example->kind == FAILURE_OVER_LIMIT && record->limit_ulp > 0)
        text_add(&text, " (%.4g ulps, limit %g)", example->ulps, record->limit_ulp);
    else if (sighting->effect == EFFECT_INEXACT && example->kind == FAILURE_OVER_LIMIT)
        text_add(&text, " (%.4g%% of the limit)", 100 * example->limit_used);
    return text_take(&text);
}
