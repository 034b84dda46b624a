#include "harness/base/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

/* A network file system may hide another host's locks, so what another host made must also be this old. */
enum { FOREIGN_SECONDS = 30 * 24 * 3600 };

static char *own_prefix(void) {
    struct utsname system = {0};
    uname(&system);
    return format("clgauge+%s+", system.nodename);
}

static int create_locked(const char *path, bool is_directory) {
    if (is_directory && mkdir(path, 0700) != 0)
        return -1;
    int descriptor = open(path, O_CLOEXEC | (is_directory ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL), 0666);
    if (descriptor >= 0)
        flock(descriptor, LOCK_EX); /* where there are no locks, nothing is swept either */
    if (descriptor >= 0 ? access(path, F_OK) == 0 : !is_directory || errno != ENOENT)
        return descriptor;
    if (descriptor >= 0)
        close(descriptor);
    errno = EEXIST; /* it was swept before it was locked: try another name */
    return -1;
}

int temporary_create(const char *parent, bool is_directory, char **path) {
    static _Atomic unsigned serial;
    char *prefix = own_prefix();
    int descriptor;
    *path = NULL;
    do {
        free(*path);
        *path = format("%s/%s%d-%u.tmp", parent, prefix, (int)getpid(), serial++);
        descriptor = create_locked(*path, is_directory);
    } while (descriptor < 0 && errno == EEXIST);
    free(prefix);
    return descriptor;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

void temporary_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_if_abandoned(const char *path, bool made_here) {
    struct stat status;
    if (lstat(path, &status) != 0 || status.st_uid != geteuid() ||
        (!made_here && time(NULL) - status.st_mtime < FOREIGN_SECONDS))
        return;
    int descriptor = open(path, (S_ISDIR(status.st_mode) ? O_RDONLY : O_RDWR) | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        temporary_remove(path);
    close(descriptor);
}

void temporary_sweep(const char *parent) {
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    char *prefix = own_prefix();
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch("clgauge+*+[0-9]*-[0-9]*.tmp", entry->d_name, 0) != 0)
            continue;
        char *path = format("%s/%s", parent, entry->d_name);
        remove_if_abandoned(path, starts_with(entry->d_name, prefix));
        free(path);
    }
    free(prefix);
    closedir(listing);
}
