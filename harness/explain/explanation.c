#include "harness/explain/explanation.h"

#include <stdarg.h>
#include <string.h>

#include "harness/base/memory.h"

const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_CONTRACTION] = "contraction",
    [CAUSE_DIVIDE_SQRT] = "divide-sqrt",
    [CAUSE_DENORMALS] = "denormals",
    [CAUSE_SUMMATION_ORDER] = "summation-order",
    [CAUSE_BUILTIN_ACCURACY] = "builtin-accuracy",
    [CAUSE_ILL_CONDITIONED] = "ill-conditioned",
    [CAUSE_PRECISION] = "precision",
    [CAUSE_OUT_OF_BOUNDS_READ] = "out-of-bounds-read",
    [CAUSE_OUT_OF_BOUNDS_WRITE] = "out-of-bounds-write",
    [CAUSE_UNWRITTEN_OUTPUT] = "unwritten-output",
    [CAUSE_NONDETERMINISTIC] = "nondeterministic",
    [CAUSE_OPTIMIZER] = "optimizer",
    [CAUSE_UNEXPLAINED] = "unexplained",
};

const char *const conclusion_names[4] = {
    [CONCLUSION_UNKNOWN] = "unknown",
    [CONCLUSION_ROUNDING] = "rounding",
    [CONCLUSION_KERNEL] = "kernel",
    [CONCLUSION_DEVICE] = "device",
};

json_t *causes_to_json(unsigned causes) {
    json_t *list = json_array();
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (causes & CAUSE_BIT(cause))
            json_array_append_new(list, json_string(cause_names[cause]));
    return list;
}

unsigned causes_from_json(const json_t *list) {
    unsigned causes = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        for (enum cause cause = 0; name && cause < CAUSE_COUNT; cause++)
            causes |= strcmp(name, cause_names[cause]) == 0 ? CAUSE_BIT(cause) : 0;
    }
    return causes;
}

__attribute__((format(printf, 1, 0))) static char *sentence(const char *pattern, va_list arguments) {
    char text[4096];
    vsnprintf(text, sizeof text, pattern, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    return valid_utf8(text);
}

void explanation_say(struct explanation *explanation, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    strings_adopt(&explanation->findings, sentence(pattern, arguments));
    va_end(arguments);
}

void explanation_blame(struct explanation *explanation, enum cause cause) {
    explanation->causes |= CAUSE_BIT(cause);
}

void explanation_conclude(struct explanation *explanation, enum conclusion conclusion, const char *pattern,
                          ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *summary = sentence(pattern, arguments);
    va_end(arguments);
    free(explanation->summary);
    explanation->summary = summary;
    explanation->conclusion = conclusion;
}

void explanation_print(const struct explanation *explanation, struct table_style style) {
    for (size_t i = 0; i < explanation->findings.count; i++)
        print_owned(style, INK_PLAIN, 2, 4, format("- %s", explanation->findings.items[i]));
    struct strings names = {0};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (explanation->causes & CAUSE_BIT(cause))
            strings_add(&names, cause_names[cause]);
    char *list = strings_join(&names, ", ");
    print_owned(style, INK_BOLD, 2, 14, format("causes:     %s", names.count ? list : "none"));
    free(list);
    strings_free(&names);
    enum ink ink = explanation->conclusion == CONCLUSION_ROUNDING  ? INK_GREEN
                   : explanation->conclusion == CONCLUSION_UNKNOWN ? INK_YELLOW
                                                                   : INK_RED;
    print_owned(style, ink, 2, 14,
                format("conclusion: %s. %s", conclusion_names[explanation->conclusion],
                       explanation->summary ? explanation->summary : ""));
    fputc('\n', style.stream);
}

void explanation_to_record(const struct explanation *explanation, json_t *record) {
    json_t *findings = json_array();
    for (size_t i = 0; i < explanation->findings.count; i++)
        json_array_append_new(findings, json_string(explanation->findings.items[i]));
    if (explanation->summary)
        json_array_append_new(findings, json_string(explanation->summary));
    json_object_set_new(record, "causes", causes_to_json(explanation->causes));
    set_string(record, "conclusion", conclusion_names[explanation->conclusion]);
    json_object_set_new(record, "findings", findings);
}

void explanation_free(struct explanation *explanation) {
    strings_free(&explanation->findings);
    free(explanation->summary);
    *explanation = (struct explanation){0};
}
