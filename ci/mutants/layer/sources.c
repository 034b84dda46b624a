/* Faults of the compiler and its library: changes to a program's source and options. */
#include <stdio.h>
#include <string.h>

#include "ci/mutants/layer/layer.h"

/* Applies "OLD => NEW" everywhere in `text`, which it takes over. An empty OLD appends. */
static char *rewrite(char *text, const char *rule) {
    const char *arrow = strstr(rule, "=>"), *rest = text;
    if (!arrow)
        abort();
    const size_t length = arrow == rule ? 0 : (size_t)(arrow - rule) - 1;
    char *result = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&result, &size);
    for (const char *at; length && (at = memmem(rest, strlen(rest), rule, length)); rest = at + length) {
        fprintf(stream, "%.*s%s", (int)(at - rest), rest, arrow + 2);
        plant_fired();
    }
    fprintf(stream, "%s%s", rest, length ? "" : arrow + 2);
    fclose(stream);
    if (length == 0)
        plant_fired();
    free(text);
    return result;
}

static char *rewrite_all(char *text, const char *key) {
    for (size_t i = 0; plant_line(key, i); i++)
        text = rewrite(text, plant_line(key, i));
    return text;
}

static cl_program create_program(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *status) {
    char *source = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&source, &size);
    for (size_t i = 0; plant_line("source", i); i++) {
        fprintf(stream, "%s\n", plant_line("source", i));
        plant_fired();
    }
    for (cl_uint i = 0; i < count; i++)
        fwrite(strings[i], 1, lengths && lengths[i] ? lengths[i] : strlen(strings[i]), stream);
    fclose(stream);
    source = rewrite_all(source, "replace");
    cl_program program = driver.clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, status);
    free(source);
    return program;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*callback)(cl_program, void *), void *data) {
    char *changed = rewrite_all(strdup(options ? options : ""), "options");
    const cl_int status = driver.clBuildProgram(program, count, devices, changed, callback, data);
    free(changed);
    return status;
}

void hook_sources(cl_icd_dispatch *table) {
    table->clCreateProgramWithSource = create_program;
    table->clBuildProgram = build_program;
}
