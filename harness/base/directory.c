#include "harness/base/directory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/memory.h"

bool directory_prepare(const char *path, struct error *error) {
    char *inside = format("%s/.", path);
    for (char *slash = inside; (slash = strchr(slash + 1, '/')) && slash < inside + strlen(path);
         *slash = '/') {
        *slash = '\0';
        mkdir(inside, 0777);
    }
    const bool ok = (mkdir(path, 0777) == 0 || errno == EEXIST) && access(inside, W_OK) == 0;
    if (!ok)
        fail(error, "cannot write to %s: %s", path, strerror(errno));
    free(inside);
    return ok;
}
