/* The folder of a recording, from before the program starts until it holds nothing but case files. */
#pragma once

#include "harness/base/text.h"
#include "harness/capture/suspects.h"

struct recording_options {
    const char *directory;
    struct strings patterns; /* of the kernels to keep; none for all */
    int launches;            /* to keep of each kernel and shape */
    uint64_t budget;         /* bytes */
    bool watch_all;
};

/* What became of the launches that were on disk, for one kernel of the ledger. */
struct written_kernel {
    size_t tests, refused;
    char *file, *refusal; /* the first of each */
};

struct recording {
    const struct recording_options *options;
    char *raw_directory; /* an absolute path */
    bool is_new;         /* the folder */
    int ledger_file;
    struct ledger *ledger;
    struct strings files; /* the paths of all that is written */
    bool has_succeeded;   /* the program, with status 0 */
    bool has_stragglers;  /* processes of it that still run */
    /* From recording_write. */
    struct suspect suspects[MOST_SUSPECTS];
    size_t suspect_count;
    struct written_kernel *kernels; /* by slot */
    struct strings unfinished;      /* in words, each launch that was running when its process ended */
    struct error failure;           /* why a file could not be written; else "" */
};

/* Makes the folder, which may exist if it is empty. Close it either way. */
bool recording_open(struct recording *recording, const struct recording_options *options,
                    struct error *error);
/* Removes what the layer left, and a new folder if nothing came of it. */
void recording_close(struct recording *recording);

/* Writes the case files of all launches on disk, or of the one with this number if it is not 0. They take the
 * place of what an earlier call wrote. */
void recording_write(struct recording *recording, uint64_t only);
/* What was recorded and what was not, with at most so many lines in each list. The caller frees it. */
char *recording_summary(const struct recording *recording, size_t most_lines);
