#include "harness/check/alarms.h"

#include <string.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"

/* What follows `mark`; "" without it. */
static const char *after(const char *line, const char *mark) {
    const char *found = strstr(line, mark);
    return found ? found + strlen(mark) : "";
}

static size_t number_after(const char *line, const char *mark) {
    return strtoull(after(line, mark), NULL, 0);
}

bool site_is_atomic(const struct alarm_site *site) {
    const char *callee = after(site->instruction, "@_Z");
    return starts_with(callee + strspn(callee, "0123456789"), "atom");
}

bool site_writes(const struct alarm_site *site) {
    const char *callee = after(site->instruction, "@_Z");
    callee += strspn(callee, "0123456789");
    return starts_with(site->instruction, "store ") || starts_with(callee, "vstore") ||
           starts_with(callee, "write_image") || site_is_atomic(site);
}

bool sites_match(const struct alarm_site *a, const struct alarm_site *b) {
    return a->line == b->line && a->column == b->column && strcmp(a->file, b->file) == 0;
}

const struct alarm_site *race_read(const struct alarm *race) {
    return &race->sites[site_writes(race->sites) || strstr(race->sites[1].instruction, "load")];
}

const struct alarm_site *race_other(const struct alarm *race, const struct alarm_site *site) {
    return &race->sites[site == race->sites];
}

static struct alarm alarm_of_headline(const char *line) {
    static const struct {
        const char *start;
        enum alarm_kind kind;
    } kinds[] = {
        {"Work-group divergence", ALARM_DIVERGENCE},
        {"Invalid write of size", ALARM_WRITE_OUTSIDE},
        {"Invalid read of size", ALARM_READ_OUTSIDE},
        {"Index (", ALARM_READ_OUTSIDE},
        {"Work-item finished without waiting", ALARM_NO_WAIT},
        {"Invalid memory load - source pointer is not aligned", ALARM_MISALIGNED},
        {"Invalid memory store - source pointer is not aligned", ALARM_MISALIGNED},
        {"Read-write data race", ALARM_RACE},
        {"Write-write data race", ALARM_RACE},
        {"Uninitialized ", ALARM_UNSET},
        {"Controlflow depends", ALARM_UNSET},
        {"Instruction depends on an un", ALARM_UNSET},
        {"OCLGRIND FATAL", ALARM_FATAL},
    };
    static const char *const spaces[] = {"global", "constant", "local", "private"};
    struct alarm alarm = {.kind = ALARM_OTHER,
                          .headline = line,
                          .address = number_after(line, "memory address "),
                          .size = number_after(line, "of size "),
                          .index = strtoll(after(line, "Index ("), NULL, 10),
                          .length = number_after(line, "array size ("),
                          .sites = {{"", .file = ""}, {"", .file = ""}}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts_with(line, kinds[i].start))
            alarm.kind = kinds[i].kind;
    if (alarm.kind == ALARM_READ_OUTSIDE && alarm.address == IMAGE_MARK)
        alarm.kind = ALARM_OFF_IMAGE;
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (strstr(line, spaces[i]))
            memcpy(alarm.space, spaces[i], strlen(spaces[i]) + 1);
    return alarm;
}

/* An alarm that is being read. */
struct alarm_reader {
    struct alarm alarm;
    struct alarm_site *site;
    bool is_source; /* the next line is one of the user's, and may say anything */
    bool is_known;  /* it names a kernel, unlike what else goes to standard error */
};

static void read_detail(struct alarm_reader *reader, char *line) {
    struct alarm *alarm = &reader->alarm;
    struct alarm_site *site = reader->site;
    if (starts_with(line, "Second entity") || starts_with(line, "Previous work-items"))
        site = reader->site = &alarm->sites[1];
    if (starts_with(line, "Kernel:")) {
        reader->is_known = true;
    } else if (starts_with(line, "At line ") && ends_with(line, ":")) {
        site->line = (int)number_after(line, "At line ");
        site->column = (int)number_after(line, "(column ");
        line[strlen(line) - 1] = '\0';
        site->file = after(line, ") of ");
        reader->is_source = true;
    } else if (starts_with(line, "  ")) {
        site->instruction = line + 2;
    } else if (starts_with(line, "Only ")) {
        alarm->arrived = number_after(line, "Only ");
        alarm->group = number_after(line, "out of ");
    } else if (strstr(line, "Global(")) {
        char *next = strstr(line, "Global(") + strlen("Global");
        for (size_t d = 0; d < 3 && *next; d++)
            site->item[d] = strtoull(next + 1, &next, 10);
        site->has_item = true;
    }
}

/* Races at different lanes of a vector are different alarms, and so are accesses to different buffers. */
static void finish(struct alarms *alarms, json_t *seen, struct alarm_reader *reader) {
    struct alarm *alarm = &reader->alarm;
    const struct alarm_site *sites = alarm->sites;
    if (alarm->kind == ALARM_READ_OUTSIDE && !alarm->size && site_writes(sites))
        alarm->kind = ALARM_WRITE_OUTSIDE;
    const bool is_vector = strstr(sites[0].instruction, "load <") || strstr(sites[1].instruction, "load <");
    char *key =
        format("%d %zu %zu %zu %s %s", (int)alarm->kind, alarm->length, (size_t)(alarm->address >> 47),
               (size_t)(alarm->kind == ALARM_RACE && is_vector ? alarm->address % 128 : 0),
               sites[0].instruction, sites[1].instruction);
    if (reader->is_known && !json_object_get(seen, key)) {
        /* One access may raise both, and the index says more than the address. */
        const struct alarm *last = alarms->count ? &alarms->items[alarms->count - 1] : NULL;
        alarms->count -= last && alarm->length > 1 && last->size && last->kind == alarm->kind &&
                         strcmp(last->space, "global") != 0 &&
                         strcmp(last->sites[0].instruction, sites[0].instruction) == 0;
        APPEND(alarms->items, alarms->count, *alarm);
    }
    if (seen)
        json_object_set_new_nocheck(seen, key, json_true());
    free(key);
}

struct alarms alarms_read(char *log, bool with_repeats) {
    struct alarms alarms = {.log = log};
    struct alarm_reader reader = {.alarm = alarm_of_headline("")};
    reader.site = reader.alarm.sites;
    json_t *seen = with_repeats ? NULL : json_object();
    for (char *line = log, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (reader.is_source) {
            reader.is_source = false;
        } else if (*line == '\t') {
            read_detail(&reader, line + 1);
        } else if (reader.alarm.kind == ALARM_FATAL && !reader.is_known) {
            reader.alarm.headline = line; /* the first has only a place in Oclgrind's source */
            reader.is_known = true;
        } else if (*line) {
            finish(&alarms, seen, &reader);
            reader = (struct alarm_reader){alarm_of_headline(line), .site = reader.alarm.sites};
        }
    }
    finish(&alarms, seen, &reader);
    json_decref(seen);
    return alarms;
}

const struct alarm *alarm_of_kind(const struct alarms *alarms, enum alarm_kind kind) {
    for (size_t i = 0; i < alarms->count; i++)
        if (alarms->items[i].kind == kind)
            return &alarms->items[i];
    return NULL;
}

void alarms_free(struct alarms *alarms) {
    free(alarms->items);
    free(alarms->log);
    *alarms = (struct alarms){0};
}
