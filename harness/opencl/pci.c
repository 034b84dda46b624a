#include "harness/opencl/pci.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/files.h"

bool pci_find_domain(const char *directory, unsigned vendor, struct pci_address *address) {
    char *pattern =
        format("%s/*:%02x:%02x.%x/vendor", directory, address->bus, address->slot, address->function);
    glob_t paths = {0};
    glob(pattern, 0, NULL, &paths);
    size_t cards = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct error ignored;
        char *text = read_file(paths.gl_pathv[i], NULL, &ignored);
        if (text && strtoul(text, NULL, 16) == vendor) {
            address->domain = (uint32_t)strtoul(paths.gl_pathv[i] + strlen(directory) + 1, NULL, 16);
            cards++;
        }
        free(text);
    }
    globfree(&paths);
    free(pattern);
    return cards <= 1;
}
