/* A device's faults: each in full, or all in a short list. */
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/faults.h"
#include "reports/faults/rerun.h"
#include "reports/faults/wording.h"
#include "reports/terminal/table.h"

enum {
    IN_FULL_UP_TO = 4, /* faults of a device, in a run of few tests */
    LIST_LINES = 40,   /* of the list of a device that stands alone */
    MOST_TESTS = 8,
};

static void print_field(struct table_style style, const char *label, const char *text) {
    if (*text)
        print_owned(style, INK_PLAIN, 4, 11, format("%-6s %s", label, text));
}

/* Hexadecimal as recorded, and decimal beside it. */
static void print_value(struct table_style style, const char *label, const char *value, int digits) {
    const long double number = number_in(value);
    if (!isnan(number) && strstr(value, "0x"))
        print_owned(style, INK_PLAIN, 4, 11, format("%-6s %-27s %.*Lg", label, value, digits, number));
    else
        print_field(style, label, value);
}

static void print_worst(struct table_style style, const struct record *record) {
    const struct worst *worst = record->worst;
    int digits = ends_with(record->test, "/f32") || ends_with(record->test, "/f16") ? 9 : 17;
    for (size_t i = 0; i < worst->args.count; i++)
        print_value(style, i ? "" : "input", worst->args.items[i], digits);
    print_value(style, "got", worst->got, digits);
    print_value(style, "want", worst->want, digits + 2);
    print_field(style, "at", worst->where);
}

/* It must work when pasted: a line ends with a backslash, and no word is cut. */
static void print_command(struct table_style style, enum ink ink, const char *label, const char *const *words,
                          size_t count) {
    int column = text_columns(label);
    const int indent = column + 2;
    print_padded(style, ink, 0, label);
    for (size_t i = 0; i < count; i++) {
        const int length = 1 + text_columns(words[i]);
        if (i > 0 && column + length > PAGE_WIDTH - 2) {
            fprintf(style.stream, " \\\n%*s", indent, "");
            column = indent;
        }
        fputc(' ', style.stream);
        print_padded(style, ink, 0, words[i]);
        column += length;
    }
    fputc('\n', style.stream);
}

static void print_rerun(struct table_style style, const struct results *results,
                        const struct record *record) {
    struct strings words = rerun_words(results, record);
    print_command(style, INK_PLAIN, "    rerun ", (const char *const *)words.items, words.count);
    strings_free(&words);
}

static void print_log(struct table_style style, const char *log) {
    enum { MOST_LINES = 12 };
    struct strings lines = strings_split(log, "\r\n");
    for (size_t i = 0; i < lines.count && (i < MOST_LINES || style.verbose); i++)
        print_owned(style, INK_FAINT, 4, 6, format("| %s", lines.items[i]));
    strings_free(&lines);
}

static enum ink ink_of(const struct fault *fault) {
    return fault->rank == RANK_ORDINARY ? INK_RED : fault->rank <= RANK_SPECIAL ? INK_YELLOW : INK_BOLD;
}

static char *heading_of(const struct results *results, const struct fault *fault) {
    const enum mark mark = fault_mark(results, fault);
    return format("%s%s%s [%s]", mark_names[mark], mark ? ": " : "", fault->title, fault->id);
}

/* What the fault's other tests say of themselves. */
static void print_other_reasons(struct table_style style, const struct member *member,
                                const struct fault *fault) {
    const char *last = fault->example.test;
    for (const struct record *record = member->records; record < member->records + member->count; record++) {
        if (!record_shows(record, fault) || strcmp(record->test, last) == 0 ||
            strcmp(record->test, fault->example.test) == 0)
            continue;
        last = record->test;
        char *title = record_title(record);
        print_owned(style, INK_FAINT, 4, 11, format("also   %s: %s", title, record->reason));
        free(title);
    }
}

static void print_in_full(struct table_style style, const struct member *member, const struct fault *fault) {
    const struct results *results = &member->source->results;
    struct record record = fault_evidence(results, fault);
    char *title = record_title(&record), *known = list_in_words(&fault->known_on, SIZE_MAX);
    print_owned(style, ink_of(fault), 2, 4, heading_of(results, fault));
    print_field(style, "cell", title);
    print_owned(style, INK_PLAIN, 4, 11,
                format("%s: %s%s", verdict_names[record.verdict], record.verdict == VERDICT_FAIL ? " " : "",
                       record.reason));
    if (record.worst)
        print_worst(style, &record);
    for (const struct source_location *at = record.locations; at < record.locations + record.location_count;
         at++) {
        print_owned(style, INK_PLAIN, 4, 11, format("-->    %s:%d: %s", at->file, at->line, at->what));
        if (*at->code)
            print_owned(style, INK_BOLD, 11, 13, format("| %s", at->code));
    }
    print_log(style, record.build_log);
    print_log(style, record.driver_output);
    print_field(style, "rule", fault->rule);
    if (fault->cells > 1) {
        char *tests = list_in_words(&fault->tests, MOST_TESTS);
        print_owned(style, INK_PLAIN, 4, 11,
                    format("scope  %zu cells of %s; %s", (size_t)fault->cells, tests, fault->scope));
        free(tests);
    }
    if (style.verbose || *record.source)
        print_other_reasons(style, member, fault);
    print_field(style, "cure", fault->cure);
    if (*known)
        print_owned(style, INK_PLAIN, 4, 11, format("known  on %s", known));
    print_rerun(style, results, &record);
    if (*record.source && record.verdict == VERDICT_FAIL && record.conclusion == CONCLUSION_NONE &&
        !is_the_kernels(results, fault))
        print_field(style, "next",
                    "With explain in place of check, this tells rounding, kernel and device apart.");
    fputc('\n', style.stream);
    free(known);
    free(title);
    record_free(&record);
}

/* "  known on ...", or "". If that is longer than `room`, it has only the first word of each driver. */
static char *known_text(const struct fault *fault, int room) {
    char *drivers = strings_join(&fault->known_on, ", "),
         *text = format("%s%s", *drivers ? "  known on " : "", drivers);
    free(drivers);
    if (!fault->known_on.count || text_columns(text) <= room)
        return text;
    struct strings makers = {0};
    for (size_t i = 0; i < fault->known_on.count; i++) {
        char *maker = format("%.*s", (int)strcspn(fault->known_on.items[i], " "), fault->known_on.items[i]);
        strings_add_new(&makers, maker);
        free(maker);
    }
    free(text);
    drivers = strings_join(&makers, ", ");
    text = format("  known on %s", drivers);
    free(drivers);
    strings_free(&makers);
    return text;
}

/* The example, and a cure that the title does not give away. Without room, the operands go first. */
static char *brief_example(const struct fault *fault, int room) {
    const char *text = fault->example.text,
               *cure = fault->cure + (starts_with(fault->cure, "build with -") ? strlen("build with ") : 0);
    cure = strings_contain(&fault->spares, "no-flags") ? "" : cure;
    char *whole = format("%s%s%s", text, *cure ? "; cure: " : "", cure);
    const char *operands = strchr(whole, '('), *result = strstr(whole, ") = ");
    if (text_columns(whole) <= room || !fault->example.args.count || !operands || !result)
        return whole;
    char *shorter = format("%.*s(...%s", (int)(operands - whole), whole, result);
    free(whole);
    return shorter;
}

/* The title, and with `two_lines` the example. The drivers go on the line that has more room. */
static void print_briefly(struct table_style style, const struct results *results, const struct fault *fault,
                          bool two_lines) {
    const int rooms[] = {PAGE_WIDTH - 2, PAGE_WIDTH - 6};
    char *heading = heading_of(results, fault), *example = brief_example(fault, rooms[1]);
    const int left[] = {rooms[0] - text_columns(heading), rooms[1] - text_columns(example)};
    char *known = known_text(fault, two_lines && left[1] > left[0] ? left[1] : left[0]);
    const int known_line = two_lines && text_columns(known) > left[0];
    if (left[0] < 0) /* a cut would take the id, which `repro` asks for */
        print_wrapped(style, ink_of(fault), 2, 4, heading);
    for (int line = left[0] < 0; line <= two_lines; line++) {
        const char *tail = line == known_line && (line || text_columns(known) <= left[0]) ? known : "";
        fprintf(style.stream, "%*s", PAGE_WIDTH - rooms[line], "");
        print_cut(style, line ? INK_PLAIN : ink_of(fault), rooms[line] - text_columns(tail),
                  line ? example : heading);
        print_padded(style, INK_FAINT, 0, tail);
        fputc('\n', style.stream);
    }
    free(known);
    free(example);
    free(heading);
}

/* The faults of a device that want attention. Those that a baseline expects are only named. */
struct fault_list {
    const struct fault **faults;
    size_t count;
    struct strings expected[MARK_COUNT];
};

static struct fault_list list_of(struct table_style style, const struct member *member) {
    struct fault_list list = {0};
    for (const struct fault *fault = NULL; member_next_fault(member, &fault);) {
        const enum mark mark = fault_mark(&member->source->results, fault);
        if (!style.verbose && (mark == MARK_KNOWN || mark == MARK_FLAKY))
            strings_add(&list.expected[mark], fault->id);
        else
            APPEND(list.faults, list.count, fault);
    }
    return list;
}

static void list_free(struct fault_list *list) {
    for (enum mark mark = 0; mark < MARK_COUNT; mark++)
        strings_free(&list->expected[mark]);
    free(list->faults);
}

/* Someone who checks a kernel wants to read all about it. */
static bool is_in_full(struct table_style style, const struct member *member, const struct fault_list *list) {
    return style.verbose || (list->count && !member_has_many_tests(member) &&
                             (list->count <= IN_FULL_UP_TO || is_of_case(list->faults[0])));
}

static void print_heading(struct table_style style, const struct member *member, const char *what) {
    char *label = device_label(member->device);
    print_owned(style, INK_BOLD, 0, 2, format("%s on device %d, %s", what, member->id, label));
    free(label);
}

/* What is wrong with the kernel itself is wrong on every device, and is told once. */
static const struct member *told_for(const struct member *members, const struct member *member,
                                     const struct fault *fault) {
    if (!is_the_kernels(&member->source->results, fault))
        return NULL;
    for (const struct member *earlier = members; earlier < member; earlier++)
        if (earlier->source == member->source &&
            fault_find(&member->source->results, earlier->device->id, fault->id))
            return earlier;
    return NULL;
}

void members_print_failures(struct table_style style, const struct member *members, size_t count) {
    for (const struct member *member = members; member < members + count; member++) {
        struct fault_list list = list_of(style, member);
        const size_t shown = is_in_full(style, member, &list) ? list.count : 0;
        if (shown)
            print_heading(style, member, "Faults");
        for (size_t i = 0; i < shown; i++) {
            const struct member *earlier = style.verbose ? NULL : told_for(members, member, list.faults[i]);
            if (earlier)
                print_owned(style, ink_of(list.faults[i]), 2, 4,
                            format("%s, as on device %d", list.faults[i]->title, earlier->id));
            else
                print_in_full(style, member, list.faults[i]);
            fputs(earlier ? "\n" : "", style.stream);
        }
        list_free(&list);
    }
}

/* The gravest faults get a second line, as long as all the rest still get one. */
static void print_list(struct table_style style, const struct results *results, const struct fault_list *list,
                       size_t lines) {
    const size_t room = lines - RANK_FORMAL, shown = style.verbose ? list->count : smaller(list->count, room);
    for (size_t i = 0; i < shown; i++) {
        const struct fault *fault = list->faults[i];
        if (!is_of_case(fault) && (i == 0 || list->faults[i - 1]->rank != fault->rank))
            print_owned(
                style, INK_FAINT, 0, 2,
                format("%s%s:", fault->rank == RANK_ORDINARY ? "grave, " : "", rank_words(fault->rank)));
        print_briefly(style, results, fault, list->count + i < room);
    }
    if (shown < list->count)
        print_owned(style, INK_PLAIN, 2, 2, format("and %zu more", list->count - shown));
}

/* Returns the gravest fault that it has printed only briefly; NULL if there is none. */
static const struct fault *print_faults(struct table_style style, const struct member *member, size_t lines) {
    struct fault_list list = list_of(style, member);
    const bool in_full = is_in_full(style, member, &list),
               listed = list.count > (in_full ? IN_FULL_UP_TO : 0);
    const bool any = listed || list.expected[MARK_KNOWN].count || list.expected[MARK_FLAKY].count;
    if (any)
        print_heading(style, member, in_full && listed ? "In short, the faults" : "Faults");
    if (listed)
        print_list(style, &member->source->results, &list, lines);
    for (enum mark mark = MARK_KNOWN; mark <= MARK_FLAKY; mark++) {
        char *ids = strings_join(&list.expected[mark], " ");
        if (*ids)
            print_owned(style, INK_PLAIN, 2, 4,
                        format("%s (--verbose shows each): %s", mark_names[mark], ids));
        free(ids);
    }
    fputs(any ? "\n" : "", style.stream);
    const struct fault *first = listed && !in_full ? list.faults[0] : NULL;
    list_free(&list);
    return first;
}

static void print_next_steps(struct table_style style, const struct member *member,
                             const struct fault *fault) {
    const char *path = member->source->path;
    if (!path) {
        print_wrapped(style, INK_FAINT, 0, 0,
                      "-v gives each fault's rule, scope and rerun command. That of the first:");
        print_rerun(style, &member->source->results, fault_example(&member->source->results, fault));
        return;
    }
    char *word = shell_path(path);
    const char *const details[] = {"clgauge report", word, "-v"};
    const char *const reproducer[] = {"clgauge repro", word, fault->id, "-o bug"};
    print_command(style, INK_FAINT, "Details:    ", details, COUNT_OF(details));
    print_command(style, INK_FAINT, "Reproducer: ", reproducer, COUNT_OF(reproducer));
    free(word);
}

static void print_verdict(struct table_style style, const struct member *member) {
    char *label = device_label(member->device), *verdict = member_verdict(member);
    const size_t skipped = member->verdicts[VERDICT_SKIP], measured = member->verdicts[VERDICT_MEASURED];
    struct text line = {0};
    text_add(&line, "Device %d, %s: %s", member->id, label, verdict);
    if (measured && !member->failures)
        text_add(&line, " (%zu of them with no limit to meet)", measured);
    if (skipped && skipped < member->count)
        text_add(&line, "; %zu skipped", skipped);
    text_add(&line, ".");
    print_owned(style,
                member->failures                 ? INK_RED
                : member->verdicts[VERDICT_PASS] ? INK_GREEN
                                                 : INK_BOLD,
                0, 2, text_take(&line));
    free(verdict);
    free(label);
}

void members_print_verdicts(struct table_style style, const struct member *members, size_t count) {
    const struct member *owner = NULL;
    const struct fault *first = NULL;
    for (const struct member *member = members; member < members + count; member++) {
        const struct fault *fault = print_faults(style, member, count > 1 ? LIST_LINES * 3 / 4 : LIST_LINES);
        owner = first ? owner : member;
        first = first ? first : fault;
    }
    if (first)
        print_next_steps(style, owner, first);
    for (size_t m = 0; m < count; m++)
        print_verdict(style, &members[m]);
}
