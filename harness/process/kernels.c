#include "harness/process/kernels.h"

#include <string.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/process/system.h"

/* Every build starts with this file, so it marks the directory. */
#define MARKER "prelude.cl"

static char *if_marked(char *directory) {
    char *marker = format("%s/" MARKER, directory);
    bool marked = access(marker, R_OK) == 0;
    free(marker);
    if (marked)
        return directory;
    free(directory);
    return NULL;
}

char *kernels_directory(struct error *error) {
    const char *chosen = getenv("CLGAUGE_KERNELS");
    if (chosen && *chosen) {
        fail(error, "CLGAUGE_KERNELS is %s, but there is no readable " MARKER " in it", chosen);
        return if_marked(duplicate(chosen));
    }
    char *above = program_path(), *found = NULL;
    fail(error, "no kernels directory beside or above %s; set CLGAUGE_KERNELS to its path", above);
    for (int level = 0; level < 3 && !found && strchr(above, '/'); level++) {
        *strrchr(above, '/') = '\0';
        found = if_marked(format("%s/share/clgauge/kernels", above));
        if (!found)
            found = if_marked(format("%s/kernels", above));
    }
    free(above);
    return found;
}

char *kernels_read(const char *name, struct error *error) {
    char *directory = kernels_directory(error);
    if (!directory)
        return NULL;
    char *path = format("%s/%s", directory, name), *text = read_file(path, NULL, error);
    free(path);
    free(directory);
    return text;
}
