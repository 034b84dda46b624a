#include "harness/process/drivers.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"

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

static bool add_directory(struct drivers *drivers, const char *path) {
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    struct strings files = {0};
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (ends_with(entry->d_name, ".icd"))
            strings_adopt(&files, format("%s%s%s", path, ends_with(path, "/") ? "" : "/", entry->d_name));
    closedir(directory);
    strings_sort(&files);
    for (size_t i = 0; i < files.count; i++)
        add_file(drivers, files.items[i]);
    strings_free(&files);
    return true;
}

static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

struct drivers drivers_list(void) {
    struct drivers drivers = {0};
    struct strings libraries = strings_split(variable("OCL_ICD_FILENAMES", ""), ":");
    for (size_t i = 0; i < libraries.count; i++)
        add_library(&drivers, libraries.items[i], libraries.items[i]);
    strings_free(&libraries);

    const char *vendors = variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *chosen = variable("OCL_ICD_VENDORS", vendors);
    if (add_directory(&drivers, chosen) || chosen == vendors)
        return drivers;
    /* ocl-icd also takes one .icd file, looked for in the vendors directory first, or a library. */
    char *installed = format("%s/%s", vendors, chosen);
    if (ends_with(chosen, ".icd"))
        add_file(&drivers, !strchr(chosen, '/') && access(installed, F_OK) == 0 ? installed : chosen);
    else
        add_library(&drivers, "OCL_ICD_VENDORS", chosen);
    free(installed);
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
