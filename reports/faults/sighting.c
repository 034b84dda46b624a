#include "reports/faults/sighting.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

enum {
    LITTLE = 16,    /* an error up to so many times the limit is a matter of accuracy */
    WIDESPREAD = 4, /* a function that is wrong for one input in so many is wrong as such */
    /* One input in so many is more than any class of special values makes up in a sample. */
    BEYOND_SPECIAL = 12,
    LEAST_SAMPLE = 2048,
};

enum type type_of_test(const char *test) {
    enum type type;
    return strchr(test, '/') && type_named(strrchr(test, '/') + 1, &type) ? type : TYPE_COUNT;
}

real number_in(const char *text) {
    char *end;
    const real value = strtold(text, &end);
    return *text && !*end ? value : NAN;
}

static bool is_float_text(const char *text) {
    return strstr(text, "0x") || ends_with(text, "inf") || ends_with(text, "nan");
}

static bool has_values(const struct symptom *symptom) {
    return is_float_text(symptom->got) || !isnan(number_in(symptom->got));
}

/* Whether more than one input in `share` fails, of a sample that was drawn without regard to failures. */
static bool fails_one_in(const struct record *record, uint64_t failures, uint64_t share) {
    return !is_search(record) && !*record->claimed && record->inputs >= LEAST_SAMPLE &&
           failures > record->inputs / share;
}

/* Where a record has only its worst input, that stands for all. */
static enum input_class class_of_worst(const struct record *record, const char *test) {
    const struct worst *worst = record->worst;
    const enum type type = type_of_test(test);
    const size_t count = smaller(worst->args.count, MAX_OPERANDS);
    if (type == TYPE_COUNT || fails_one_in(record, record->failures, BEYOND_SPECIAL))
        return CLASS_ORDINARY;
    enum type types[MAX_OPERANDS];
    real operands[MAX_OPERANDS];
    for (size_t k = 0; k < count; k++) {
        types[k] = is_float_text(worst->args.items[k]) && type_info[type].is_float ? type : I64;
        operands[k] = number_in(worst->args.items[k]);
    }
    const enum type result = is_float_text(worst->want) == type_info[type].is_float ? type : I64;
    return input_class_of(types, operands, count, result, number_in(worst->want));
}

static struct symptom symptom_of_worst(const struct record *record, const char *test) {
    static char none[] = "";
    const struct worst *worst = record->worst;
    struct symptom symptom = {.kind = record->failure_kind,
                              .count = record->failures,
                              .got = worst ? worst->got : none,
                              .want = worst ? worst->want : none,
                              .result = worst ? worst->result : NO_INDEX,
                              .ulps = record->max_ulp,
                              .limit_used = record->limit_used};
    if (worst) {
        symptom.args = worst->args;
        symptom.input_class =
            family_words_of(test)->of_operands ? class_of_worst(record, test) : CLASS_ORDINARY;
    }
    return symptom;
}

static enum effect effect_of_values(const struct record *record, const struct symptom *symptom) {
    if (symptom->kind == FAILURE_UNWRITTEN)
        return EFFECT_UNWRITTEN;
    if (*record->claimed && !has_values(symptom))
        return EFFECT_CLAIM;
    const real got = number_in(symptom->got), want = number_in(symptom->want);
    if (symptom->kind == FAILURE_ZERO_SIGN || (got == 0 && want == 0))
        return EFFECT_ZERO_SIGN;
    if (is_float_text(symptom->got) && got == -want && symptom->args.count)
        return EFFECT_SIGN;
    if (!is_float_text(symptom->got) || symptom->kind == FAILURE_NOT_FINITE || isinf(got))
        return EFFECT_WRONG;
    if (*record->claimed) /* a probe has no error in ulps */
        return fabsl(got - want) <= LITTLE * FLT_EPSILON * fabsl(want) ? EFFECT_INEXACT : EFFECT_WRONG;
    const bool by_share =
        symptom->kind != FAILURE_ROUNDING && symptom->kind != FAILURE_EDGE_CASE && symptom->limit_used > 1;
    return (by_share ? symptom->limit_used : symptom->ulps) <= LITTLE ? EFFECT_INEXACT : EFFECT_WRONG;
}

static enum effect effect_of_symptom(const struct record *record, const struct symptom *symptom) {
    static const enum effect of_verdict[VERDICT_COUNT] = {[VERDICT_BUILD_ERROR] = EFFECT_NO_BUILD,
                                                          [VERDICT_ERROR] = EFFECT_ERROR,
                                                          [VERDICT_TIMEOUT] = EFFECT_HANG,
                                                          [VERDICT_CRASH] = EFFECT_CRASH};
    if (record->verdict > VERDICT_FAIL)
        return of_verdict[record->verdict];
    if (record->causes & CAUSE_BIT(CAUSE_OUT_OF_BOUNDS_WRITE))
        return EFFECT_OVERRUN;
    return effect_of_values(record, symptom);
}

static enum fault_rank rank_for(enum effect effect, enum input_class input_class) {
    if (effect <= EFFECT_INEXACT)
        return effect == EFFECT_INEXACT ? RANK_INEXACT : RANK_FORMAL;
    if (input_class == CLASS_ORDINARY)
        return RANK_ORDINARY;
    return input_class == CLASS_HUGE || input_class == CLASS_SUBNORMAL ? RANK_EXTREME : RANK_SPECIAL;
}

enum fault_rank rank_of_sighting(const struct cell_sighting *sighting) {
    const bool graded = (sighting->family->of_operands || is_users(sighting)) && !is_of_packing(sighting);
    return graded ? rank_for(sighting->effect, sighting->input_class) : RANK_ORDINARY;
}

/* A result that only just overflows is a matter of that result, however small the operands are. */
static enum input_class class_of_symptom(const struct symptom *symptom) {
    const bool just_over =
        isinf(number_in(symptom->got)) && symptom->limit_used > 1 && symptom->limit_used <= LITTLE;
    return just_over && symptom->input_class == CLASS_SUBNORMAL ? CLASS_HUGE : symptom->input_class;
}

struct cell_sighting gravest_sighting(const struct record *record) {
    struct cell_sighting gravest = {.record = record,
                                    .test = *record->operation ? record->operation : record->test};
    gravest.family = family_words_of(gravest.test);
    for (size_t i = 0; i < larger(record->symptom_count, 1); i++) {
        const struct symptom symptom =
            record->symptom_count ? record->symptoms[i] : symptom_of_worst(record, gravest.test);
        const enum effect effect = effect_of_symptom(record, &symptom);
        if (i > 0 && rank_for(effect, symptom.input_class) >= rank_for(gravest.effect, gravest.input_class))
            continue;
        gravest.example = symptom;
        gravest.effect = effect;
        gravest.input_class = class_of_symptom(&symptom);
    }
    return gravest;
}

/* A stage of a user's chain that is wrong because an earlier one is has that one's fault. */
static const struct record *evidence_for(struct records records, const struct record *cell) {
    if (!*cell->first_failure || cell->verdict != VERDICT_FAIL || (cell->causes & KERNEL_FAULTS))
        return cell;
    char *subject = subject_of(cell->test);
    struct record key = *cell;
    key.test = format("%s/%s", subject, cell->first_failure);
    const struct record *stage = records_find(records, &key);
    free(key.test);
    free(subject);
    return stage && is_failure(stage->verdict) ? stage : cell;
}

static void add_sighting(struct cell_sighting **all, size_t *count, struct cell_sighting sighting) {
    sighting.subject = subject_of(sighting.test);
    sighting.family = family_words_of(sighting.test);
    sighting.kin = kin_of(sighting.subject, &sighting.place_in_kin);
    sighting.input_class = class_of_symptom(&sighting.example);
    APPEND(*all, *count, sighting);
}

static void add_cell(struct cell_sighting **all, size_t *count, struct record *cell,
                     const struct record *record) {
    struct cell_sighting sighting = {
        .cell = cell, .record = record, .test = *record->operation ? record->operation : record->test};
    const unsigned findings =
        is_users(&sighting) ? record->causes & (KERNEL_FAULTS | CAUSE_BIT(CAUSE_RELAXED_MATH)) : 0;
    const struct symptom worst = symptom_of_worst(record, sighting.test);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        sighting.example = worst;
        sighting.effect = EFFECT_FINDING;
        sighting.cause = cause;
        if (findings & CAUSE_BIT(cause))
            add_sighting(all, count, sighting);
    }
    for (size_t i = 0; !findings && i < larger(record->symptom_count, 1); i++) {
        sighting.example = record->symptom_count ? record->symptoms[i] : worst;
        sighting.effect = effect_of_symptom(record, &sighting.example);
        add_sighting(all, count, sighting);
    }
}

/* The results of normalize and cross are components. */
bool is_second_result(const struct cell_sighting *sighting) {
    return sighting->example.result == 1 && !strstr(sighting->subject, "normalize") &&
           !strstr(sighting->subject, "cross");
}

bool has_subnormal_operand(const struct cell_sighting *sighting) {
    const enum type type = type_of_test(sighting->test);
    bool found = false;
    for (size_t k = 0; type <= F64 && k < sighting->example.args.count; k++)
        found |= is_subnormal(type, number_in(sighting->example.args.items[k]));
    return found;
}

/* Two symptoms of one cell that are the same mistake on its face. */
static bool is_same_slip(const struct cell_sighting *wide, const struct cell_sighting *other) {
    const struct symptom *a = &wide->example, *b = &other->example;
    if (wide->input_class == CLASS_SUBNORMAL) /* a flushed operand beside an infinity gives NaN */
        return other->input_class >= CLASS_INFINITE && has_subnormal_operand(other);
    if (wide->effect == EFFECT_INEXACT) /* the last step up from the greatest number is to infinity */
        return other->input_class == CLASS_HUGE && (isinf(number_in(b->got)) || isinf(number_in(b->want))) &&
               (wide->record->correctly_rounded || b->limit_used <= LITTLE);
    return strcmp(a->want, b->want) == 0 && (strcmp(a->got, b->got) == 0 || ends_with(a->want, "nan"));
}

/* Whether a function's failure for ordinary inputs accounts for another of its failures. Wrong digits do for
 * wrong digits at the ends of the range. NaN, infinity and the sign of zero are code of their own, unless
 * the function is wrong all over. */
static bool accounts_for(const struct cell_sighting *wide, const struct cell_sighting *other) {
    const bool same_cell = wide->record == other->record,
               same_result = is_second_result(wide) == is_second_result(other);
    if (wide->effect <= EFFECT_ZERO_SIGN || is_literal(wide))
        return false;
    if (same_cell && is_same_slip(wide, other))
        return true;
    if (wide->input_class != CLASS_ORDINARY || other->effect > wide->effect)
        return false;
    if (wide->effect == EFFECT_SIGN)
        return other->effect != EFFECT_INEXACT;
    if (wide->effect >= EFFECT_WRONG && fails_one_in(wide->record, wide->example.count, WIDESPREAD))
        return same_result || wide->effect > EFFECT_WRONG;
    if (!same_result || is_second_result(wide))
        return same_result;
    if (other->effect == EFFECT_ZERO_SIGN) /* of a result that underflows */
        return same_cell && other->input_class == CLASS_SUBNORMAL;
    if (other->input_class == CLASS_ORDINARY)
        return same_cell;
    return other->input_class <= CLASS_SUBNORMAL || (same_cell && other->effect == EFFECT_INEXACT);
}

/* These are the sightings of one function at one type. */
static void absorb(struct cell_sighting *sightings, size_t count) {
    for (const struct cell_sighting *wide = sightings; wide < sightings + count; wide++) {
        if ((wide->input_class != CLASS_ORDINARY && wide->input_class != CLASS_SUBNORMAL) || wide->absorbed ||
            !wide->family->of_operands || gives_no_result(wide->effect))
            continue;
        for (struct cell_sighting *other = sightings; other < sightings + count; other++) {
            const bool differs = other->input_class != wide->input_class || other->effect != wide->effect;
            /* A failure under some flags does not account for one without them, nor one of vectors for
             * scalars. */
            const bool reaches = (!*wide->record->flags || *other->record->flags) &&
                                 (wide->record->width > 1) == (other->record->width > 1);
            /* What went with the subnormals goes on with them. */
            const bool is_free = !other->absorbed || (other->input_class == CLASS_SUBNORMAL &&
                                                      wide->input_class == CLASS_ORDINARY);
            if (differs && reaches && is_free && accounts_for(wide, other)) {
                other->absorbed = true;
                other->effect = wide->effect;
                other->input_class = wide->input_class;
            }
        }
    }
}

char *id_of(char *words) {
    struct text id = {0};
    for (const char *at = words; *at; at++) {
        if (isalnum((unsigned char)*at))
            text_add(&id, "%c", tolower((unsigned char)*at));
        else if (id.length && id.data[id.length - 1] != '-' && at[1])
            text_add(&id, "-");
    }
    free(words);
    return text_take(&id);
}

char *kin_id(const char *subject) {
    const struct kin *kin = kin_of(subject, NULL);
    if (kin)
        return duplicate(kin->id);
    /* The names of functions and of the compiler's kernels speak for themselves. */
    const bool bare = family_words_of(subject)->of_operands || starts_with(subject, "compiler/");
    return id_of(duplicate(bare ? strchr(subject, '/') + 1 : subject));
}

const char *symptom_word(enum effect effect, enum input_class input_class) {
    static const char *const words[EFFECT_COUNT] = {
        [EFFECT_CLAIM] = "claim",     [EFFECT_ZERO_SIGN] = "zero-sign", [EFFECT_INEXACT] = "inexact",
        [EFFECT_SIGN] = "sign",       [EFFECT_WRONG] = "wrong",         [EFFECT_UNWRITTEN] = "unwritten",
        [EFFECT_OVERRUN] = "overrun", [EFFECT_FINDING] = "finding",     [EFFECT_NO_BUILD] = "no-build",
        [EFFECT_ERROR] = "error",     [EFFECT_HANG] = "hang",           [EFFECT_CRASH] = "crash"};
    const bool by_class = effect >= EFFECT_INEXACT && effect <= EFFECT_WRONG && input_class != CLASS_ORDINARY;
    return by_class ? input_class_names[input_class] : words[effect];
}

/* What is wrong with a file as a whole, or at one of its lines, is one fault for all of its tests. */
static char *users_key(const struct cell_sighting *sighting) {
    const struct record *record = sighting->record;
    const bool of_file =
        sighting->effect == EFFECT_NO_BUILD || (sighting->effect == EFFECT_FINDING && record->location_count);
    const char *name = (of_file ? sighting->subject : record->test) + strlen("case/");
    return format("%s-%s", name,
                  sighting->effect == EFFECT_FINDING  ? cause_names[sighting->cause]
                  : gives_no_result(sighting->effect) ? symptom_word(sighting->effect, CLASS_ORDINARY)
                                                      : "differs");
}

/* The signature's telling words, as many as fit. A long one may differ from another only at its end. */
static char *generated_key(const char *signature) {
    enum { LONGEST = 48 };
    static const char frame[] = "a kernel with ";
    char *all = id_of(duplicate(signature + (starts_with(signature, frame) ? strlen(frame) : 0)));
    struct strings words = strings_split(all, "-"), fillers = strings_split("a an the is", " ");
    struct text key = {0};
    text_add(&key, "fuzz");
    for (size_t i = 0; i < words.count; i++) {
        if (strings_contain(&fillers, words.items[i]))
            continue;
        if (key.length + strlen(words.items[i]) >= LONGEST) {
            text_add(&key, "-%06x", (unsigned)(XXH3_64bits(signature, strlen(signature)) & 0xffffff));
            break;
        }
        text_add(&key, "-%s", words.items[i]);
    }
    strings_free(&fillers);
    strings_free(&words);
    free(all);
    return text_take(&key);
}

static char *key_of(const struct cell_sighting *sighting) {
    const enum effect effect = sighting->effect;
    if (is_users(sighting))
        return id_of(users_key(sighting));
    if (*sighting->record->signature)
        return generated_key(sighting->record->signature);
    if (is_of_packing(sighting))
        return duplicate("shared-kernel-wrong");
    /* A store that is lost for a literal is the compiler's doing, whatever the function. */
    if (effect == EFFECT_UNWRITTEN && is_literal(sighting))
        return format("literal-%s%sunwritten", sighting->input_class == CLASS_NAN ? "nan" : "",
                      sighting->input_class == CLASS_NAN ? "-" : "");
    char *kin = sighting->kin ? duplicate(sighting->kin->id) : kin_id(sighting->subject);
    const bool as_whole = (!sighting->family->of_operands || (sighting->kin && sighting->kin->as_whole)) &&
                          effect != EFFECT_NO_BUILD && effect != EFFECT_ERROR;
    char *key = format("%s-%s", kin, as_whole ? "fails" : symptom_word(effect, sighting->input_class));
    free(kin);
    return key;
}

/* The gravest first within a test, since those absorb the others. */
static int by_test(const void *first, const void *second) {
    const struct cell_sighting *a = first, *b = second;
    int order = strcmp(a->test, b->test);
    order = order ? order : (int)b->effect - (int)a->effect;
    order = order ? order : (a->cell > b->cell) - (a->cell < b->cell);
    return order ? order : (int)a->input_class - (int)b->input_class;
}

struct cell_sighting *sightings_of(struct records records, size_t *count) {
    struct cell_sighting *all = NULL;
    *count = 0;
    for (size_t i = 0; i < records.count; i++)
        if (is_failure(records.items[i].verdict))
            add_cell(&all, count, &records.items[i], evidence_for(records, &records.items[i]));
    if (!all)
        return NULL;
    qsort(all, *count, sizeof *all, by_test);
    for (size_t first = 0, end = 0; first < *count; first = end) {
        while (end < *count && strcmp(all[end].test, all[first].test) == 0)
            end++;
        absorb(all + first, end - first);
    }
    for (size_t i = 0; i < *count; i++)
        all[i].key = key_of(&all[i]);
    return all;
}

void sightings_free(struct cell_sighting *sightings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(sightings[i].subject);
        free(sightings[i].key);
    }
    free(sightings);
}
