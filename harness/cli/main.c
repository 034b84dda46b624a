#include <string.h>

#include "harness/cli/command.h"
#include "harness/process/protocol.h"
#include "harness/process/system.h"
#include "harness/process/task.h"

int main(int count, char **arguments) {
    remove_openmp_markers();
    if (count == 2 && strcmp(arguments[1], WORKER_ARGUMENT) == 0)
        return worker_serve();
    return (int)command_dispatch(arguments + (count > 0));
}
