#include "harness/explain/dial_search.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/explain/dial_words.h"

enum {
    NEGLIGIBLE = 30, /* a line with so much less than the whole error is not named */
    LEAST_MAGNIFICATION = 8,
    MOST_LINES = 6,
    CURED = 100, /* without a tolerance: the error must fall by this factor */
};

/* Some dials, what is done to them, and the error that comes of each alone. */
struct survey {
    struct dial_search *search;
    double *base; /* the settings of all others */
    size_t *chosen, count;
    double (*setting)(const struct dial *dial, size_t index);
    double least;   /* a group that does less is not split */
    double *errors; /* by dial */
};

static double *all_rounded(const struct dials *dials) {
    double *settings = allocate(dials->count + 1, sizeof *settings);
    for (size_t i = 0; i < dials->count; i++)
        settings[i] = dials->items[i].kind == DIAL_OPERAND ? DIAL_EXACT : DIAL_ROUNDED;
    return settings;
}

static double *all_exact(const struct dial_search *search) {
    return allocate(search->dials.count + 1, sizeof(double));
}

static double error_of(struct dial_search *search, const double *settings) {
    return search->is_out_of_time ? 0 : search->trial(search->context, settings, false).error;
}

static double rounded(const struct dial *dial, size_t index) {
    (void)dial, (void)index;
    return DIAL_ROUNDED;
}

static double exact(const struct dial *dial, size_t index) {
    (void)dial, (void)index;
    return DIAL_EXACT;
}

/* By about one rounding. No two are alike, lest they cancel each other in a group. */
static double nudged(const struct dial *dial, size_t index) {
    return ldexp(0.75 + fmod((double)index * M_SQRT2, 0.5), -dial->precision);
}

static double nudged_down(const struct dial *dial, size_t index) {
    return -2 * nudged(dial, index);
}

static double group_error(const struct survey *survey, const size_t *group, size_t count) {
    const struct dials *dials = &survey->search->dials;
    double *settings = all_exact(survey->search);
    memcpy(settings, survey->base, dials->count * sizeof *settings);
    for (size_t i = 0; i < count; i++)
        settings[group[i]] = survey->setting(&dials->items[group[i]], group[i]);
    const double error = error_of(survey->search, settings);
    free(settings);
    return error;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void bisect(struct survey *survey, const size_t *group, size_t count) {
    const bool tries_groups = survey->least > 0;
    const double error =
        count == 1 || (count > 2 && tries_groups) ? group_error(survey, group, count) : INFINITY;
    if (count == 0 || error <= survey->least)
        return;
    if (count == 1) {
        survey->errors[*group] = error;
        return;
    }
    bisect(survey, group, count / 2);
    bisect(survey, group + count / 2, count - count / 2);
}

/* `kinds` has a bit for each enum dial_kind. */
static void take_survey(struct survey *survey, unsigned kinds) {
    const struct dials *dials = &survey->search->dials;
    survey->errors = all_exact(survey->search);
    for (size_t i = 0; i < dials->count; i++)
        if (kinds >> dials->items[i].kind & 1)
            APPEND(survey->chosen, survey->count, i);
    bisect(survey, survey->chosen, survey->count);
}

static void survey_free(struct survey *survey) {
    free(survey->base);
    free(survey->chosen);
    free(survey->errors);
}

static bool share_line(const struct tree *tree, const struct dial *a, const struct dial *b) {
    return a->node->line == b->node->line &&
           strcmp(tree->strings + a->node->file, tree->strings + b->node->file) == 0;
}

struct line_rank {
    size_t *dials, count;
    size_t foremost; /* the dial that does most */
    double error;
};

struct ranking {
    struct line_rank *lines;
    size_t count;
};

/* Worst first. An error that has reached its ceiling, as after an overflow, belongs to the earliest line. */
static struct ranking rank_lines(const struct survey *survey) {
    const struct dial *dials = survey->search->dials.items;
    struct ranking ranking = {0};
    for (const size_t *dial = survey->chosen; dial < survey->chosen + survey->count; dial++) {
        size_t l = 0;
        while (l < ranking.count &&
               !share_line(survey->search->tree, &dials[*dial], &dials[ranking.lines[l].foremost]))
            l++;
        if (l == ranking.count)
            APPEND(ranking.lines, ranking.count, (struct line_rank){.foremost = *dial});
        struct line_rank *line = &ranking.lines[l];
        APPEND(line->dials, line->count, *dial);
        line->foremost = survey->errors[*dial] > 1.01 * line->error ? *dial : line->foremost;
        line->error = survey->errors[line->foremost];
    }
    for (size_t l = 0; l < ranking.count; l++) {
        struct line_rank line = ranking.lines[l];
        if (line.error > 0 && line.count > 1)
            line.error = fmax(line.error, group_error(survey, line.dials, line.count));
        size_t place = l;
        for (; place > 0 && line.error > 1.01 * ranking.lines[place - 1].error; place--)
            ranking.lines[place] = ranking.lines[place - 1];
        ranking.lines[place] = line;
    }
    return ranking;
}

static void ranking_free(struct ranking *ranking) {
    for (size_t l = 0; l < ranking->count; l++)
        free(ranking->lines[l].dials);
    free(ranking->lines);
}

/* What one dial does at this setting, with all others exact but `coarse`, which may be the same as none. */
static double lone_error(struct dial_search *search, size_t dial, double setting, size_t coarse) {
    double *settings = all_exact(search);
    settings[coarse] = DIAL_COARSE;
    if (coarse < search->dials.count)
        search->trial(search->context, settings, true);
    settings[dial] = setting;
    const double error = error_of(search, settings);
    settings[dial] = settings[coarse] = DIAL_EXACT;
    if (coarse < search->dials.count)
        search->trial(search->context, settings, true);
    free(settings);
    return error;
}

/* Whether an error born at one dial passes through another. If it does, a slight one is wiped out by a coarse
 * result there, or else tips that result over. */
static bool passes_through(struct dial_search *search, size_t birth, size_t later) {
    const size_t none = search->dials.count;
    const double unit = nudged(&search->dials.items[birth], birth);
    const double one_way = lone_error(search, birth, -unit, none),
                 both_ways = lone_error(search, birth, unit, none);
    /* Nudges that go one way are the same whatever comes before them, but a symmetry may cancel them. */
    const bool goes_one_way = one_way > both_ways / 4;
    const double share = 64 * search->last_rounding / (goes_one_way ? one_way : both_ways);
    const double slight = (goes_one_way ? -1 : 1) * fmax(unit * fmin(1, share), 0x1p-51);
    const double usual = lone_error(search, birth, slight, none);
    return birth != later && fabs(lone_error(search, birth, slight, later) - usual) > usual / 2;
}

/* The whole error is what has piled up before an operation, times that operation's factor, times what comes
 * after. It is to blame if its factor is the greater of the first two, and the error does come its way. */
static struct magnifier find_magnifier(struct dial_search *search, size_t birth, double whole) {
    const double floor = search->last_rounding;
    whole = fmin(whole, ldexp(floor, search->dials.items[birth].precision + 1)); /* all digits are lost */
    struct survey operands = {search, all_exact(search), .setting = nudged,
                              .least = fmax(LEAST_MAGNIFICATION * floor, whole / 4096)};
    take_survey(&operands, floor > 0 ? 1 << DIAL_OPERAND : 0);
    struct magnifier found = {0};
    for (size_t i = 1; i < search->dials.count; i++) {
        const struct dial *dial = &search->dials.items[i - 1];
        const double before = operands.errors[i];
        if (before <= found.factor * floor || before >= NOT_FINITE_ERROR)
            continue;
        const double after = lone_error(search, i - 1, nudged(dial, i), search->dials.count);
        const double factor = before / fmax(after, floor);
        if (factor >= fmax(LEAST_MAGNIFICATION, whole / before) && factor > found.factor &&
            passes_through(search, birth, i - 1))
            found = (struct magnifier){dial, factor};
    }
    survey_free(&operands);
    return found;
}

struct cure_search {
    struct dial_search *search;
    const struct ranking *ranking;
    double *settings, whole;
    struct dial_trial best;
};

static void set_lines(struct cure_search *cure, size_t first, size_t end, double setting) {
    for (const struct line_rank *line = cure->ranking->lines + first; line < cure->ranking->lines + end;
         line++)
        for (size_t i = 0; i < line->count; i++)
            cure->settings[line->dials[i]] = setting;
}

/* Rounds again as many of these lines as the cure can spare, the least harmful first. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void spare_lines(struct cure_search *cure, size_t first, size_t end) {
    struct dial_search *search = cure->search;
    if (search->is_out_of_time)
        return;
    set_lines(cure, first, end, DIAL_ROUNDED);
    const struct dial_trial trial = search->trial(search->context, cure->settings, false);
    if (search->has_tolerance ? trial.is_within_tolerance && trial.error < cure->whole / 2
                              : trial.error <= fmax(cure->whole / CURED, 2 * search->last_rounding)) {
        cure->best = trial;
        return;
    }
    set_lines(cure, first, end, DIAL_EXACT);
    if (end - first > 1) {
        spare_lines(cure, (first + end) / 2, end);
        spare_lines(cure, first, (first + end) / 2);
    }
}

static char *seek_cure(struct dial_search *search, const struct ranking *ranking, double whole) {
    struct cure_search cure = {search, ranking, all_exact(search), .whole = whole};
    spare_lines(&cure, 0, ranking->count);
    char *words = cure_words(search->tree, &search->dials, cure.settings,
                             whole / fmax(cure.best.error, search->last_rounding));
    free(cure.settings);
    return words;
}

static void add_line(struct record *record, const struct tree *tree, const struct dial *dial, char *what) {
    record_add_location(record, tree->strings + dial->node->file, dial->node->line, what);
    free(what);
}

static void search_roundings(struct dial_search *search, struct record *record) {
    struct survey births = {search, all_exact(search), .setting = rounded};
    search->trial(search->context, births.base, true);
    double *settings = all_rounded(&search->dials);
    const struct dial_trial all = search->trial(search->context, settings, false);
    const double whole = all.error;
    record->failures = !all.is_within_tolerance;
    births.least = whole / NEGLIGIBLE;
    take_survey(&births, whole > 0 ? ~(1U << DIAL_OPERAND) : 0);
    struct ranking ranking = rank_lines(&births);
    const struct magnifier magnifier = ranking.count && ranking.lines[0].error > 0
                                           ? find_magnifier(search, ranking.lines[0].foremost, whole)
                                           : (struct magnifier){0};
    if (magnifier.dial)
        add_line(record, search->tree, magnifier.dial, magnifier_words(search->tree, magnifier));
    record->amplification = magnifier.dial ? magnifier.factor : NAN;
    for (size_t l = 0; l < smaller(ranking.count, MOST_LINES) && ranking.lines[l].error > 0; l++) {
        const struct dial *dial = &search->dials.items[ranking.lines[l].foremost];
        add_line(record, search->tree, dial, birth_words(search->tree, dial, ranking.lines[l].error, whole));
    }
    if (ranking.count && ranking.lines[0].error > 0)
        record->fix = search->dials.items->type == F64
                          ? rewrite_words(magnifier, &search->dials.items[ranking.lines[0].foremost])
                          : seek_cure(search, &ranking, whole);
    ranking_free(&ranking);
    survey_free(&births);
    free(settings);
}

/* Each dial alone, since a * b - c * d is no different when neither product is rounded. */
static void search_liberty(struct survey survey, unsigned kinds, const char *what, struct record *record) {
    struct dial_search *search = survey.search;
    search->trial(search->context, survey.base, true);
    take_survey(&survey, kinds);
    struct ranking ranking = rank_lines(&survey);
    for (size_t l = 0; l < smaller(ranking.count, MOST_LINES); l++)
        if (ranking.lines[l].error > ranking.lines[0].error / NEGLIGIBLE)
            add_line(record, search->tree, &search->dials.items[ranking.lines[l].foremost], duplicate(what));
    ranking_free(&ranking);
    survey_free(&survey);
}

void dial_search_run(struct dial_search *search, enum dial_goal goal, struct record *record) {
    static const char fused[] = "contraction: the results change if this product is fused with a sum",
                      divided[] = "the results change if this division or square root is a unit off";
    if (goal == GOAL_ROUNDING) {
        search_roundings(search, record);
    } else if (goal == GOAL_FUSING) {
        search_liberty((struct survey){search, all_rounded(&search->dials), .setting = exact},
                       1 << DIAL_FUSIBLE_PRODUCT, fused, record);
    } else {
        search_liberty((struct survey){search, all_exact(search), .setting = nudged_down}, 1 << DIAL_QUOTIENT,
                       divided, record);
        search_liberty((struct survey){search, all_exact(search), .setting = nudged}, 1 << DIAL_QUOTIENT,
                       divided, record);
    }
}
