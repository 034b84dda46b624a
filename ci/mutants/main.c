/* Runs clgauge on PoCL against each mutant, and prints the share that it gets right.
 *
 *   clgauge-mutants [-v] [GLOB...]      from the repository's root; a glob matches a name or a tag */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ci/mutants/mutant.h"
#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/process/drivers.h"
#include "harness/process/system.h"

enum { PATIENCE = 600 }; /* seconds: only against a hang of clgauge itself */

struct bench {
    char *scratch, *programs, *lanes;
    bool verbose;
};

static char *first_file_in(const char *path) {
    DIR *directory = opendir(path);
    char *name = NULL;
    for (const struct dirent *entry; directory && !name && (entry = readdir(directory));)
        name = *entry->d_name == '.' ? NULL : duplicate(entry->d_name);
    if (directory)
        closedir(directory);
    return name;
}

/* A `run` line is clgauge's arguments, after any VARIABLE=value words. */
static void execute(const struct bench *bench, const char *run, const char *directory) {
    const char *arguments = run;
    while (*arguments >= 'A' && *arguments <= 'Z' && strchr(arguments, ' '))
        arguments = strchr(arguments, ' ') + 1;
    char *command = format(
             "cd \"$TRACE\" && mkdir work && cd work && { %.*s timeout %d \"$PROGRAM\" %s -o ../results.json"
             " >../output 2>&1 </dev/null; echo $? >../status; }",
             (int)(arguments - run), run, PATIENCE, arguments),
         *program = format("%s/clgauge", bench->programs);
    setenv("TRACE", directory, 1);
    setenv("PROGRAM", program, 1);
    if (system(command) != 0)
        fprintf(stderr, "cannot run: %s\n", command);
    free(command);
    free(program);
}

static char *text_in(const char *directory, const char *name) {
    struct error error;
    char *path = format("%s/%s", directory, name), *text = read_file(path, NULL, &error);
    free(path);
    return text;
}

static struct trace trace_in(const char *directory) {
    char *status = text_in(directory, "status"), *results = text_in(directory, "results.json"),
         *output = text_in(directory, "output"), *fired = text_in(directory, "fired"),
         *work = format("%s/work", directory);
    const struct trace trace = {.status = status ? (int)strtol(status, NULL, 10) : -1,
                                .output = output ? output : duplicate(""),
                                .results = results ? json_loads(results, 0, NULL) : NULL,
                                .fired = fired,
                                .litter = first_file_in(work)};
    free(status);
    free(results);
    free(fired);
    free(work);
    return trace;
}

/* Mutants with the same command share one run of it on the healthy driver. */
static struct trace control_of(const struct bench *bench, const char *run) {
    char *directory = format("%s/control-%llx", bench->scratch, (unsigned long long)random_seed_for(0, run));
    mkdir(directory, 0700);
    const int lock = open(directory, O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    char *done = text_in(directory, "status");
    if (!done)
        execute(bench, run, directory);
    if (lock >= 0)
        close(lock);
    const struct trace trace = trace_in(directory);
    free(done);
    free(directory);
    return trace;
}

static struct trace run_planted(const struct bench *bench, json_t *mutant) {
    char *directory = format("%s/%s", bench->scratch, mutant_line(mutant, "name", 0)),
         *layer = format("%s/libclgauge-mutants.so", bench->programs);
    mkdir(directory, 0700);
    json_object_set_new(mutant, "directory", json_pack("[s]", directory));
    json_t *source = json_object_get(mutant, "source");
    const char *builtin = mutant_line(mutant, "builtin", 0);
    if (source)
        json_array_insert_new(source, 0, json_string(bench->lanes));
    if (builtin)
        json_array_append_new(source, json_sprintf("#undef %s\n#define %s planted", builtin, builtin));
    char *plant = json_line(mutant);
    setenv("CLGAUGE_MUTANT", plant, 1);
    setenv("OPENCL_LAYERS", layer, 1);
    execute(bench, mutant_line(mutant, "run", 0), directory);
    const struct trace trace = trace_in(directory);
    free(plant);
    free(layer);
    free(directory);
    return trace;
}

static bool is_legal(const json_t *mutant) {
    return ends_with(mutant_line(mutant, "file", 0), "/legal.txt");
}

/* In a process of its own, which ends with the outcome. */
static _Noreturn void try_mutant(const struct bench *bench, json_t *mutant) {
    struct error error;
    const struct trace control = control_of(bench, mutant_line(mutant, "run", 0)),
                       trace = run_planted(bench, mutant);
    const bool right = mutant_check(mutant, &trace, &control, &error);
    printf("%-7s %s\n",
           !right             ? "WRONG"
           : is_legal(mutant) ? "passed"
                              : "caught",
           mutant_line(mutant, "name", 0));
    if (!right)
        printf("        %s\n", error.text);
    if (bench->verbose)
        printf("%s\n", control.status ? control.output : trace.output);
    fflush(stdout);
    _exit(!right);
}

static bool is_chosen(const json_t *mutant, char **globs, int count) {
    bool chosen = count == 0;
    for (int i = 0; i < count; i++)
        chosen |= fnmatch(globs[i], mutant_line(mutant, "name", 0), 0) == 0 ||
                  (mutant_line(mutant, "tags", 0) && strcmp(globs[i], mutant_line(mutant, "tags", 0)) == 0);
    return chosen;
}

static bool choose(json_t *mutants, char **globs, int count, struct error *error) {
    glob_t files;
    bool ok = glob("ci/mutants/faults/*.txt", 0, NULL, &files) == 0 ||
              fail(error, "no ci/mutants/faults/*.txt here");
    for (size_t i = 0; ok && i < files.gl_pathc; i++)
        ok = mutants_read(files.gl_pathv[i], mutants, error);
    globfree(&files);
    for (size_t i = json_array_size(mutants); ok && i-- > 0;) {
        const json_t *mutant = json_array_get(mutants, i);
        if (!mutant_line(mutant, "run", 0))
            ok = fail(error, "%s: [%s] has no run line", mutant_line(mutant, "file", 0),
                      mutant_line(mutant, "name", 0));
        else if (!is_chosen(mutant, globs, count))
            json_array_remove(mutants, i);
    }
    return ok && (json_array_size(mutants) > 0 || fail(error, "no mutant has that name or tag"));
}

/* One more process than cores: some mutants only wait for a deadline. */
static bool try_all(const struct bench *bench, json_t *mutants) {
    const size_t count = json_array_size(mutants), most = (size_t)host_threads() + 1;
    pid_t *children = allocate(count, sizeof *children);
    size_t tried[2] = {0}, right[2] = {0};
    for (size_t started = 0, ended = 0; ended < count;) {
        if (started < count && started - ended < most) {
            children[started] = fork();
            if (children[started] == 0)
                try_mutant(bench, json_array_get(mutants, started));
            tried[is_legal(json_array_get(mutants, started++))]++;
            continue;
        }
        int status = 1;
        const pid_t child = wait(&status);
        for (size_t i = 0; i < started; i++)
            right[is_legal(json_array_get(mutants, i))] += child > 0 && children[i] == child && status == 0;
        ended++;
    }
    printf("%zu of %zu faults caught (%zu%%), %zu of %zu legal oddities passed\n", right[0], tried[0],
           tried[0] ? 100 * right[0] / tried[0] : 100, right[1], tried[1]);
    free(children);
    return right[0] + right[1] == count;
}

int main(int argc, char **argv) {
    struct error error;
    struct bench bench = {.programs = program_path(), .verbose = argc > 1 && strcmp(argv[1], "-v") == 0};
    *strrchr(bench.programs, '/') = '\0';
    char *repository = realpath(".", NULL);
    setenv("REPOSITORY", repository ? repository : ".", 1);
    free(repository);
    json_t *mutants = json_array();
    int status = 2;
    if (choose(mutants, argv + 1 + bench.verbose, argc - 1 - bench.verbose, &error) &&
        (bench.lanes = read_file("ci/mutants/lanes.cl", NULL, &error)) &&
        (bench.scratch = scratch_create(&error)) && drivers_keep_only("pocl", bench.scratch, &error))
        status = !try_all(&bench, mutants);
    else
        fprintf(stderr, "clgauge-mutants: %s\n", error.text);
    if (bench.scratch)
        scratch_remove(bench.scratch);
    json_decref(mutants);
    free(bench.scratch);
    free(bench.programs);
    free(bench.lanes);
    return status;
}
