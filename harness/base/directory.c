#include "harness/base/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/temporary.h"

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
    temporary_sweep(path);
    free(inside);
    return ok;
}

bool directory_can_replace(const char *path, const char *pattern, struct error *error) {
    DIR *listing = opendir(path);
    bool ok = true;
    for (const struct dirent *entry; ok && listing && (entry = readdir(listing));) {
        char *file = format("%s/%s", path, entry->d_name);
        ok = fnmatch(pattern, entry->d_name, 0) != 0 || is_no_input(file, error);
        free(file);
    }
    if (listing)
        closedir(listing);
    return ok;
}
