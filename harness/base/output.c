#include "harness/base/output.h"

#include <fnmatch.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"

#define SOURCE_OR_DATA "*.@(cl|clh|clc|h|hpp|inc|c|cpp|program_test|npy|bin|raw)"

enum holding { HOLDS_NOTHING, HOLDS_RESULTS, HOLDS_SOURCE_OR_DATA, HOLDS_OTHER };

/* Below a line of headings, if there is one. */
static bool is_table_of_numbers(const char *text) {
    const char *second = text + strcspn(text, "\n"), *rows = strpbrk(second, "0123456789") ? second : text;
    return strpbrk(rows, "0123456789") &&
           !rows[strspn(rows, "0123456789abcdefABCDEFxXpPinINtTyY+-.,;[]\" \t\r\n")];
}

static enum holding holding_of(const char *path) {
    char head[1 << 16];
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return HOLDS_OTHER;
    const size_t length = fread(head, 1, sizeof head - 1, stream);
    fclose(stream);
    head[length] = '\0';
    if (head[strspn(head, "\xef\xbb\xbf \t\r\n")] == '{' &&
        (strstr(head, "\"driver_errors\"") || (strstr(head, "\"format\"") && strstr(head, "\"run\""))))
        return HOLDS_RESULTS;
    if (fnmatch(SOURCE_OR_DATA, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0 || strlen(head) < length)
        return HOLDS_SOURCE_OR_DATA;
    return length == 0 ? HOLDS_NOTHING : is_table_of_numbers(head) ? HOLDS_SOURCE_OR_DATA : HOLDS_OTHER;
}

bool output_check(const char *path, enum output_kind kind, struct error *error) {
    if (!can_replace(path, error))
        return false;
    char *target = is_stream(path) ? NULL : realpath(path, NULL);
    const enum holding old = target ? holding_of(target) : HOLDS_NOTHING;
    const bool named_json = target && ends_with(target, ".json");
    free(target);
    if (old == HOLDS_NOTHING ||
        (kind == OUTPUT_REPORT ? old == HOLDS_OTHER
                               : old == HOLDS_RESULTS || (named_json && old == HOLDS_OTHER)))
        return true;
    return fail(error,
                "%s %s, and writing %s would replace it; choose another name, or remove the file first", path,
                old == HOLDS_RESULTS          ? "is a results file"
                : old == HOLDS_SOURCE_OR_DATA ? "is a source or data file"
                                              : "is no results file",
                kind == OUTPUT_REPORT ? "the report" : "the results");
}
