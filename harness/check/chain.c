#include "harness/check/chain.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/distance.h"
#include "harness/process/protocol.h"

bool chain_open(struct chain *chain, struct task *task) {
    struct error error;
    *chain = (struct chain){.task = task};
    bool ok = program_open_for_job(&chain->program, task->spec, &error);
    chain->carried = allocate(chain->program.file.test_count, sizeof(struct array *));
    for (size_t i = 0; ok && i < task->cell_count && chain->program.file.test_count; i++)
        if (chain_place(chain, i) == chain->program.file.test_count)
            ok = fail(&error, "%s has changed since the run began", chain->program.file.path);
    for (size_t i = 0; !ok && i < task->cell_count; i++)
        task_verdict(task, i, VERDICT_ERROR, error.text);
    return ok;
}

void chain_drop_carried(struct chain *chain) {
    for (size_t t = 0; t < chain->program.file.test_count; t++) {
        for (size_t i = 0; chain->carried[t] && i < chain->program.file.tests[t].argument_count; i++)
            free(chain->carried[t][i].values);
        free(chain->carried[t]);
    }
    free(chain->carried);
}

void chain_close(struct chain *chain) {
    chain_drop_carried(chain);
    program_close(&chain->program);
}

size_t chain_place(const struct chain *chain, size_t cell) {
    const struct case_file *file = &chain->program.file;
    const char *name = chain->task->cells[cell].test + strlen(get_string(chain->task->spec, "prefix"));
    size_t place = 0;
    while (place < file->test_count && strcmp(file->tests[place].name, name) != 0)
        place++;
    return place;
}

bool chain_values(const struct chain *chain, const struct contents *contents, size_t index,
                  struct array *values, struct error *error) {
    const struct case_file *file = &chain->program.file;
    *values = (struct array){contents->shape.type, shape_values(contents->shape), NULL};
    if (contents->fill != FILL_FROM)
        values->values = contents_values(file, contents, index, chain->task->settings.seed, error);
    else if (chain->carried[contents->from_test])
        *values = array_converted(chain->carried[contents->from_test][contents->from_argument],
                                  chain->carried[contents->from_test][contents->from_argument].type);
    else
        fail(error, "its earlier stage \"%s\" did not run", file->tests[contents->from_test].name);
    return values->values != NULL;
}

void chain_set_deadline(const struct chain *chain, size_t place) {
    struct task *task = chain->task;
    task->status->small = !task->device.simulated && get_bool(json_object_get(task->spec, "small"),
                                                              chain->program.file.tests[place].name);
}

void chain_hand_on(struct chain *chain, size_t place, struct launch_results *results) {
    if (!results->arrays) /* it was never launched */
        return;
    chain->carried[place] = allocate(results->count, sizeof(struct array));
    for (size_t i = 0; i < results->count; i++) {
        if (chain->program.file.tests[place].arguments[i].carried) {
            chain->carried[place][i] = results->arrays[i];
            results->arrays[i] = (struct array){0};
        }
    }
}

static bool transfer(const char *directory, size_t place, size_t index, struct array array, bool writing,
                     struct error *error) {
    char *path = format("%s/%zu-%zu.raw", directory, place, index);
    FILE *stream = fopen(path, writing ? "wbe" : "rbe");
    const size_t size = (size_t)type_info[array.type].size;
    bool ok = stream && array.count == (writing ? fwrite(array.values, size, array.count, stream)
                                                : fread(array.values, size, array.count, stream));
    ok = (!stream || fclose(stream) == 0) && ok;
    if (!ok)
        fail(error, "%s: %s; TMPDIR chooses another place for such files", path, strerror(errno));
    free(path);
    return ok;
}

bool output_keep(const char *directory, size_t place, size_t index, struct array array, struct error *error) {
    return transfer(directory, place, index, array, true, error);
}

bool output_fetch(const char *directory, size_t place, size_t index, enum type type, size_t count,
                  struct array *array, struct error *error) {
    *array = (struct array){type, count, allocate(count, (size_t)type_info[type].size)};
    if (transfer(directory, place, index, *array, false, error))
        return true;
    free(array->values);
    *array = (struct array){0};
    return false;
}

/* A part of a file's name. Where more than blanks is lost, a hash keeps different texts apart. */
static void add_name_part(struct text *path, const char *text, size_t length) {
    enum { LONGEST = 60 };
    bool lossy = length > LONGEST;
    for (size_t i = 0; i < smaller(length, LONGEST); i++) {
        bool plain = isalnum((unsigned char)text[i]) || strchr("_-+", text[i]);
        lossy |= !plain && (text[i] != ' ' || memchr(text, '_', length));
        text_add(path, "%c", plain ? text[i] : '_');
    }
    if (lossy)
        text_add(path, "-%06x", (unsigned)(digest_values(U8, text, length, 0) & 0xffffff));
}

char *output_save(const char *directory, const struct cell *cell, size_t index, const char *whose,
                  struct array array, int width, struct error *error) {
    const char *stem = strchr(cell->test, '/') + 1, *name = strchr(stem, '/') + 1;
    struct text path = {0};
    text_add(&path, "%s%s", directory, ends_with(directory, "/") ? "" : "/");
    if (*cell->variant)
        add_name_part(&path, cell->variant, strlen(cell->variant));
    else
        add_name_part(&path, stem, (size_t)(name - 1 - stem));
    text_add(&path, ".");
    add_name_part(&path, name, strlen(name));
    text_add(&path, ".arg%zu.", index);
    add_name_part(&path, whose, strlen(whose));
    text_add(&path, ".npy");
    if (npy_write(path.data, &array, (size_t)width, error))
        return text_take(&path);
    free(path.data);
    return NULL;
}
