#include "harness/capture/recording.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/directory.h"
#include "harness/base/memory.h"
#include "harness/base/temporary.h"
#include "harness/process/system.h"

enum { MOST_SOURCE_BYTES = 256 << 20 };

static bool is_empty(const char *directory) {
    DIR *listing = opendir(directory);
    size_t count = 0;
    while (listing && count <= 2 && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count <= 2;
}

/* Making the directory claims the folder against another recording. */
static bool claim_folder(struct recording *recording, struct error *error) {
    const char *folder = recording->options->directory;
    recording->is_new = access(folder, F_OK) != 0;
    if (!is_empty(folder))
        return fail(error, "%s holds files already; name a new or empty folder, or remove that one", folder);
    if (!directory_prepare(folder, error))
        return false;
    char *raw = format("%s/.raw", folder);
    recording->raw_directory = mkdir(raw, 0700) == 0 ? realpath(raw, NULL) : NULL;
    if (!recording->raw_directory)
        fail(error, "cannot write to %s: %s", folder, strerror(errno));
    free(raw);
    return recording->raw_directory != NULL;
}

static bool map_ledger(struct recording *recording, struct error *error) {
    char *path = format(RAW_LEDGER, recording->raw_directory);
    const int file = recording->ledger_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    free(path);
    void *mapped = MAP_FAILED;
    if (file >= 0 && (errno = posix_fallocate(file, 0, sizeof(struct ledger))) == 0)
        mapped = mmap(NULL, sizeof(struct ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        return fail(error, "cannot write to %s: %s", recording->options->directory, strerror(errno));
    recording->ledger = mapped;
    return true;
}

static bool fill_ledger(struct ledger *ledger, const struct recording *recording, struct error *error) {
    const struct recording_options *options = recording->options;
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *clgauge = program_path(), *pattern = ledger->patterns;
    snprintf(ledger->clgauge, sizeof ledger->clgauge, "%s", clgauge);
    free(clgauge);
    if (cache && *cache == '/')
        snprintf(ledger->sources, sizeof ledger->sources, "%s/clgauge/sources", cache);
    else
        snprintf(ledger->sources, sizeof ledger->sources, "%s/.cache/clgauge/sources",
                 home && *home == '/' ? home : recording->raw_directory);
    ledger->budget = options->budget;
    ledger->per_shape = (uint64_t)options->launches;
    ledger->watch_all = options->watch_all;
    for (size_t i = 0; i < options->patterns.count; i++) {
        if (strlen(options->patterns.items[i]) + 2 >
            (size_t)(ledger->patterns + sizeof ledger->patterns - pattern))
            return fail(error, "--kernel: the patterns are past the limit of %zu bytes",
                        sizeof ledger->patterns);
        pattern = stpcpy(pattern, options->patterns.items[i]) + 1;
    }
    return true;
}

bool recording_open(struct recording *recording, const struct recording_options *options,
                    struct error *error) {
    *recording = (struct recording){options, .ledger_file = -1,
                                    .kernels = allocate(LEDGER_KERNELS, sizeof *recording->kernels)};
    return claim_folder(recording, error) && map_ledger(recording, error) &&
           fill_ledger(recording->ledger, recording, error);
}

struct saved_source {
    char *path;
    struct stat status;
};

static int by_latest_use(const void *a, const void *b) {
    const struct stat *first = &((const struct saved_source *)a)->status,
                      *second = &((const struct saved_source *)b)->status;
    return (first->st_mtime < second->st_mtime) - (first->st_mtime > second->st_mtime);
}

/* Those that were used longest ago go. */
static void trim_sources(const char *directory) {
    struct saved_source *sources = NULL;
    size_t count = 0;
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if (ends_with(entry->d_name, ".program") && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0)
            APPEND(sources, count, (struct saved_source){format("%s/%s", directory, entry->d_name), status});
    }
    if (listing)
        closedir(listing);
    if (sources)
        qsort(sources, count, sizeof *sources, by_latest_use);
    for (size_t i = 0, bytes = 0; i < count; i++) {
        if ((bytes += (size_t)sources[i].status.st_size) > MOST_SOURCE_BYTES)
            unlink(sources[i].path);
        free(sources[i].path);
    }
    free(sources);
}

void recording_close(struct recording *recording) {
    if (recording->ledger && recording->ledger->has_saved_sources)
        trim_sources(recording->ledger->sources);
    if (recording->ledger)
        munmap(recording->ledger, sizeof *recording->ledger);
    if (recording->ledger_file >= 0)
        close(recording->ledger_file);
    if (recording->raw_directory)
        temporary_remove(recording->raw_directory);
    if (recording->is_new)
        rmdir(recording->options->directory);
    for (size_t i = 0; i < LEDGER_KERNELS; i++) {
        free(recording->kernels[i].file);
        free(recording->kernels[i].refusal);
    }
    free(recording->kernels);
    free(recording->raw_directory);
    strings_free(&recording->files);
    strings_free(&recording->unfinished);
}
