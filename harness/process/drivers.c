#include "harness/process/drivers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

static void add_library(struct drivers *drivers, const char *source, const char *library) {
    for (size_t i = 0; i < drivers->count; i++)
        if (drivers->items[i].library && strcmp(drivers->items[i].library, library) == 0)
            return;
    APPEND(drivers->items, drivers->count,
           (struct driver){.source = duplicate(source), .library = duplicate(library)});
}

static void add_problem(struct drivers *drivers, const char *source, const char *problem) {
    APPEND(drivers->items, drivers->count,
           (struct driver){.source = duplicate(source), .problem = duplicate(problem)});
}

static void add_file(struct drivers *drivers, const char *path) {
    struct error error;
    char *text = read_file(path, NULL, &error);
    if (!text) {
        add_problem(drivers, path, error.text + smaller(strlen(path) + 2, strlen(error.text)));
        return;
    }
    char *library = text + strspn(text, " \t\r\n");
    size_t length = strcspn(library, "\r\n");
    while (length > 0 && strchr(" \t", library[length - 1]))
        length--;
    library[length] = '\0';
    if (length)
        add_library(drivers, path, library);
    else
        add_problem(drivers, path, "the file names no library");
    free(text);
}

static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static bool add_directory(struct drivers *drivers, const char *path, bool with_subfolders) {
    struct dirent **entries;
    const int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        char *inner = format("%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);
        if (ends_with(inner, ".icd"))
            add_file(drivers, inner);
        else if (with_subfolders && entries[i]->d_name[0] != '.')
            add_directory(drivers, inner, false);
        free(inner);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    return count >= 0;
}

/* The directory that a loader was built to read. No call tells it, but it stands in the library's text. NULL
 * if this libOpenCL cannot be pointed at a driver, as when it is a driver itself. */
static char *vendors_of_loader(const char *library) {
    struct error ignored;
    size_t size = 0;
    char *bytes = read_file(library, &size, &ignored);
    const char *vendors = SYSTEM_VENDORS;
    bool steerable = !bytes;
    for (const char *string = bytes; bytes && string < bytes + size; string += strlen(string) + 1) {
        steerable |= ends_with(string, "OCL_ICD_VENDORS");
        if (*string == '/' && (ends_with(string, "/OpenCL/vendors") || ends_with(string, "/OpenCL/vendors/")))
            vendors = string;
    }
    char *found = steerable ? duplicate(vendors) : NULL;
    free(bytes);
    return found;
}

static void add_installed(struct drivers *drivers, const char *built_in) {
    struct strings libraries = strings_split(variable("OCL_ICD_FILENAMES", ""), ":");
    for (size_t i = 0; i < libraries.count; i++)
        add_library(drivers, libraries.items[i], libraries.items[i]);
    strings_free(&libraries);

    const char *vendors = variable("OPENCL_VENDOR_PATH", built_in);
    const char *chosen = variable("OCL_ICD_VENDORS", vendors);
    /* Conda's loader has a directory of its own, and reaches the system's through a link in it. */
    if (add_directory(drivers, chosen, !starts_with(built_in, SYSTEM_VENDORS)) || chosen == vendors)
        return;
    /* ocl-icd also takes one .icd file, looked for in the vendors directory first, or a library. */
    char *installed = format("%s/%s", vendors, chosen);
    if (ends_with(chosen, ".icd"))
        add_file(drivers, !strchr(chosen, '/') && access(installed, F_OK) == 0 ? installed : chosen);
    else
        add_library(drivers, "OCL_ICD_VENDORS", chosen);
    free(installed);
}

struct drivers drivers_list(void) {
    Dl_info loaded = {0};
    const bool linked = dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &loaded);
    char *vendors = linked ? vendors_of_loader(loaded.dli_fname) : duplicate(SYSTEM_VENDORS);
    struct drivers drivers = {0};
    if (vendors)
        add_installed(&drivers, vendors);
    else
        add_library(&drivers, loaded.dli_fname, loaded.dli_fname);
    free(vendors);
    return drivers;
}

void drivers_free(struct drivers *drivers) {
    for (size_t i = 0; i < drivers->count; i++) {
        free(drivers->items[i].source);
        free(drivers->items[i].library);
        free(drivers->items[i].problem);
    }
    free(drivers->items);
    *drivers = (struct drivers){0};
}

bool driver_isolate(const struct driver *driver, const char *directory, struct error *error) {
    if (mkdir(directory, 0700) != 0)
        return fail(error, "cannot make %s: %s", directory, strerror(errno));
    char *path = format("%s/driver.icd", directory), *line = format("%s\n", driver->library);
    bool ok = write_file(path, line, strlen(line), error);
    free(path);
    free(line);
    return ok;
}

bool drivers_keep_only(const char *part, const char *scratch, struct error *error) {
    struct drivers drivers = drivers_list();
    size_t i = 0;
    while (i < drivers.count && !(drivers.items[i].library && strstr(drivers.items[i].library, part)))
        i++;
    char *vendors = format("%s/vendors", scratch);
    bool ok = i < drivers.count ? driver_isolate(&drivers.items[i], vendors, error)
                                : fail(error, "no OpenCL driver's library has '%s' in its name", part);
    setenv("OCL_ICD_VENDORS", vendors, 1);
    unsetenv("OCL_ICD_FILENAMES");
    free(vendors);
    drivers_free(&drivers);
    return ok;
}
