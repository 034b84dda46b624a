/* clgauge record */
#include <stddef.h>
#include <string.h>
#include <sys/wait.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/capture/tracing.h"
#include "harness/cli/command.h"
#include "harness/source/signature.h"

enum { MOST_LINES = 20 };

static bool read_mebibytes(void *field, const char *value, struct error *error) {
    const bool ok = parse_whole_number(value, 1, 1 << 30, field, error);
    *(uint64_t *)field <<= 20;
    return ok;
}

#define AT(field) offsetof(struct recording_options, field)

static const struct option record_options[] = {
    {"--output", "-o", "DIR", "a new or empty folder for the case files and their data", read_string,
     AT(directory)},
    {"--kernel", NULL, "PATTERN", "keep only kernels of this name, with * and ?; repeatable", read_repeated,
     AT(patterns)},
    {"--launches", NULL, "N", "keep the first N launches of each kernel and shape (3)", read_count,
     AT(launches)},
    {"--budget", NULL, "MIB", "keep no more data than this (1024)", read_mebibytes, AT(budget)},
    {"--watch-all", NULL, NULL, "have every launch on disk while it runs, to catch a late crash; slow",
     read_switch, AT(watch_all)},
    {0},
};

static bool has_clang(struct error *error) {
    struct signatures none;
    const bool has = signatures_read(&(struct source){.path = "record", .text = ""}, &none, error);
    signatures_free(&none);
    return has;
}

/* False if that is the loader's fault. */
static bool tell_of_no_layer(struct error *error) {
    const char *loader;
    if (!loader_has_layers(&loader))
        return fail(
            error,
            "nothing is recorded: the OpenCL loader %s does not support layers (OPENCL_LAYERS).\nPut ocl-icd "
            "2.3 or later, or the Khronos loader, first in LD_LIBRARY_PATH",
            loader);
    fputs(
        "The program launched no kernel through the layer, so nothing is recorded. It made no OpenCL call,\n"
        "or found no driver, or has a loader of its own that does not support layers (OPENCL_LAYERS).\n",
        stderr);
    return true;
}

static bool write_and_tell(struct recording *recording, int ending, struct error *error) {
    recording_write(recording, 0);
    fputs("\n", stderr);
    if (WIFSIGNALED(ending))
        fprintf(stderr, "The program was ended by signal %d (%s).\n", WTERMSIG(ending),
                strsignal(WTERMSIG(ending)));
    if (recording->has_stragglers)
        fputs("The program has left a process running. What that launches from now on is not recorded.\n",
              stderr);
    if (!recording->ledger->processes)
        return tell_of_no_layer(error);
    char *brief = recording_summary(recording, MOST_LINES), *whole = recording_summary(recording, SIZE_MAX);
    char *path = format("%s/summary.txt", recording->options->directory);
    fputs(brief, stderr);
    const bool ok = !recording->files.count || write_file(path, whole, strlen(whole), error);
    free(path);
    free(whole);
    free(brief);
    for (size_t slot = 0; slot < LEDGER_KERNELS && !*recording->failure.text; slot++)
        if (recording->ledger->kernels[slot].launches[FATE_DISK])
            fail(&recording->failure, "cannot write to %s", recording->options->directory);
    return ok && (!*recording->failure.text ||
                  fail(error, "the recording is incomplete: %s", recording->failure.text));
}

static enum status record(const struct recording_options *options, char *const *command) {
    struct error error;
    char *layer = has_clang(&error) ? layer_find(&error) : NULL;
    if (!layer)
        return unable(&error);
    struct recording recording;
    int ending = 0;
    const bool ok = recording_open(&recording, options, &error) &&
                    trace_program(&recording, layer, command, &ending, &error) &&
                    write_and_tell(&recording, ending, &error);
    recording_close(&recording);
    free(layer);
    return !ok ? unable(&error)
               : (enum status)(WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending));
}

/* The operands as they stand at the end of the arguments; NULL if an option was taken from among them. */
static char **command_in(char **arguments, const struct strings *operands) {
    while (*arguments)
        arguments++;
    for (size_t i = operands->count; i-- > 0;)
        if (strcmp(*--arguments, operands->items[i]) != 0)
            return NULL;
    return arguments;
}

static enum status run(const struct command *command, char **arguments) {
    struct recording_options options = {.launches = 3, .budget = 1 << 30};
    struct strings operands = {0};
    struct error error;
    enum status status;
    if (parse_arguments(command, arguments, &(struct option_group){record_options, &options}, 1, &operands,
                        &status)) {
        char **program = command_in(arguments, &operands);
        fail(&error, "record needs a folder and then a program: clgauge record -o DIR -- PROGRAM [ARG...]");
        status = options.directory && program && *program ? record(&options, program) : unable(&error);
    }
    strings_free(&operands);
    strings_free(&options.patterns);
    return status;
}

static const struct command record_command = {
    .name = "record",
    .rank = 35,
    .operands = "-o DIR -- PROGRAM [ARG...]",
    .summary = "run your program, and save its kernels and their data as case files for check",
    .examples = "  clgauge record -o rec -- python3 app.py\n"
                "  clgauge record -o rec --kernel 'fft_*' --launches 10 -- ./solver input.dat\n",
    .run = run,
};
REGISTER_COMMAND(record_command)
