#include "harness/explain/grouping.h"

#include <string.h>

#include "harness/base/memory.h"

enum { MOST_NAMES = 8 };

struct member {
    json_t *subject;
    struct explanation explanation;
    bool printed;
};

static bool are_alike(const struct member *a, const struct member *b) {
    return a->explanation.causes == b->explanation.causes &&
           a->explanation.conclusion == b->explanation.conclusion &&
           strcmp(a->explanation.summary, b->explanation.summary) == 0 &&
           has_failed(a->subject) == has_failed(b->subject);
}

static char *name_of(const json_t *subject) {
    const char *variant = get_string(subject, "variant");
    const int width = (int)get_integer(subject, "width");
    if (width > 1)
        return format("%s%swidth %d", variant, *variant ? " " : "", width);
    return duplicate(*variant ? variant : "the plain form");
}

/* Marks the others of the leader's group as printed, and adds them to its findings. */
static void name_followers(struct member *members, size_t count, struct member *leader) {
    struct strings names = {0};
    size_t followers = 0;
    for (struct member *member = leader + 1; member < members + count; member++) {
        if (member->printed || !are_alike(leader, member))
            continue;
        member->printed = true;
        if (followers++ < MOST_NAMES)
            strings_adopt(&names, name_of(member->subject));
    }
    if (followers > MOST_NAMES)
        strings_adopt(&names, format("and %zu more (--verbose shows each)", followers - MOST_NAMES));
    char *list = strings_join(&names, "; ");
    if (followers)
        explanation_say(&leader->explanation, "With the same causes and conclusion: %s.", list);
    free(list);
    strings_free(&names);
}

enum round { FAILING, DIFFERING, PLAIN, SKIPPED, ROUND_COUNT };

static enum round round_of(const struct member *member) {
    return has_verdict(member->subject, VERDICT_SKIP) ? SKIPPED
           : has_failed(member->subject)              ? FAILING
           : member->explanation.causes               ? DIFFERING
                                                      : PLAIN;
}

/* After a failure, what passes would only distract; after one case of rounding, so would a simpler one. */
static bool adds_nothing(const struct member *member, const struct member *first, unsigned causes_shown) {
    if (!first || round_of(member) == FAILING || round_of(member) == SKIPPED)
        return false;
    return round_of(first) == FAILING || (member->explanation.conclusion == CONCLUSION_ROUNDING &&
                                          (member->explanation.causes & ~causes_shown) == 0);
}

static void print_groups(const struct inquiry *inquiry, struct member *members, size_t count) {
    const bool verbose = inquiry->style.verbose;
    const struct member *first = NULL;
    unsigned causes_shown = 0;
    size_t left_out = 0;
    for (enum round round = FAILING; round < ROUND_COUNT; round++) {
        for (struct member *member = members; member < members + count; member++) {
            if (member->printed || round_of(member) != round)
                continue;
            if (!verbose && adds_nothing(member, first, causes_shown)) {
                left_out++;
                continue;
            }
            if (!verbose)
                name_followers(members, count, member);
            inquiry_heading(inquiry, member->subject);
            explanation_print(&member->explanation, inquiry->style);
            first = first ? first : member;
            causes_shown |= member->explanation.causes;
        }
    }
    if (left_out) {
        print_owned(inquiry->style, INK_FAINT, 0, 0,
                    format("Other variants and widths, which %s: %zu (--verbose explains each).",
                           round_of(first) == FAILING ? "do not fail" : "show no further cause", left_out));
        fputc('\n', inquiry->style.stream);
    }
}

void report_in_groups(struct trials *trials,
                      void (*explain)(const struct trials *, const json_t *subject, struct explanation *)) {
    if (trials->inquiry->interrupted)
        return;
    const size_t count = json_array_size(trials->subjects);
    struct member *members = allocate(count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        struct member *member = &members[i];
        member->subject = json_array_get(trials->subjects, i);
        if (has_verdict(member->subject, VERDICT_SKIP))
            explanation_conclude(&member->explanation, CONCLUSION_UNKNOWN, "It did not run: %s.",
                                 get_string(member->subject, "reason"));
        else
            explain(trials, member->subject, &member->explanation);
    }
    for (size_t i = 0; i < count; i++)
        inquiry_keep(trials->inquiry, members[i].subject, &members[i].explanation);
    print_groups(trials->inquiry, members, count);
    for (size_t i = 0; i < count; i++)
        explanation_free(&members[i].explanation);
    free(members);
}
