#include "harness/sweep/programs.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/launch/observer.h"
#include "harness/plan/quirks.h"
#include "harness/sweep/block.h"
#include "harness/sweep/catalog.h"

enum {
    GROUP_SIZE = 64, /* divides a block at every width */
    SHELF = 16,      /* cases to a switch, as in forms.cl */
};

/* Some cells of one flag set, in one program. */
struct build_unit {
    struct sweep_cell **cells;
    size_t count;
    bool packed;
    struct ocl_program *program;
    char *log; /* NULL until it has been tried */
};

static void add_operation(struct text *source, const struct operation *operation) {
    const struct call_signature *signature = operation->function->signature;
    const bool whole = signature->shape == TO_SCALAR || signature->shape == TO_VECTOR;
    text_add(source, "%s(%s, %s", signature->form, operation->test->spelling,
             type_info[operation->results[0]].cl_name);
    if (signature->results[1])
        text_add(source, ", %s", type_info[operation->results[1]].cl_name);
    for (int k = 0; k < operation->operand_count; k += operation->lanes)
        text_add(source, ", %s(%d, %s)",
                 whole                         ? "WHOLE"
                 : operation->scalars >> k & 1 ? "SCALAR"
                                               : "VECTOR",
                 k, type_info[operation->operands[k]].cl_name);
    text_add(source, ")");
}

/* Packed, the cells of one width share a kernel, which the first of them leads. */
static size_t leader_of(struct sweep_cell *const *cells, size_t cell, bool packed) {
    size_t leader = packed ? 0 : cell;
    while (cells[leader]->width != cells[cell]->width)
        leader++;
    return leader;
}

static void add_cases(struct text *source, const struct build_unit *unit, size_t leader) {
    uint32_t which = 0;
    text_add(source, "PACKED(");
    for (size_t i = leader; i < unit->count; i++) {
        struct sweep_cell *cell = unit->cells[i];
        if (cell->width != unit->cells[leader]->width)
            continue;
        cell->which = which++;
        if (cell->which > 0 && cell->which % SHELF == 0)
            text_add(source, " NEXT_SHELF(%u)", cell->which / SHELF);
        text_add(source, " \\\n    CASE(%u, ", cell->which);
        add_operation(source, &cell->operation);
        text_add(source, ")");
    }
    text_add(source, ")");
}

static bool has_company(const struct build_unit *unit, size_t leader) {
    for (size_t i = leader + 1; unit->packed && i < unit->count; i++)
        if (unit->cells[i]->width == unit->cells[leader]->width)
            return true;
    return false;
}

/* A lone operation stays in the kernel itself, where a compiler can vectorise it across work-items. */
static void add_kernel(struct text *source, const struct build_unit *unit, size_t leader, bool may_be_apart) {
    const int width = unit->cells[leader]->width;
    const bool apart = may_be_apart && has_company(unit, leader);
    text_add(source, "#define NAME sweep%zu\n#define WIDTH %d\n#define SUFFIX %.0d\n#define OPERATIONS %s",
             leader, width, width > 1 ? width : 0, apart ? "APART(" : "");
    if (unit->packed)
        add_cases(source, unit, leader);
    else
        add_operation(source, &unit->cells[leader]->operation);
    text_add(source, "%s\n", apart ? ")" : "");
    add_kernel_file(source, "sweep/kernel.cl");
}

static char *program_source(const struct build_unit *unit, bool may_be_apart) {
    struct text source = {0};
    add_kernel_file(&source, "prelude.cl");
    add_kernel_file(&source, "sweep/forms.cl");
    add_kernel_file(&source, "sweep/operators.cl");
    if (may_be_apart)
        add_kernel_file(&source, "sweep/apart.cl");
    for (size_t i = 0; i < unit->count; i++)
        if (leader_of(unit->cells, i, unit->packed) == i)
            add_kernel(&source, unit, i, may_be_apart);
    if (unit->count == 0) {
        text_add(&source, "#define NAME nothing\n#define WIDTH 1\n#define SUFFIX\n#define OPERATIONS\n");
        add_kernel_file(&source, "sweep/kernel.cl");
    }
    return text_take(&source);
}

char *sweep_source(const struct operation *operation, int width) {
    struct sweep_cell cell = {.width = width, .operation = *operation}, *cells = &cell;
    return program_source(&(struct build_unit){.cells = &cells, .count = 1}, false);
}

static void blame(struct task *task, const struct build_unit *unit, bool afresh) {
    for (size_t i = 0; i < unit->count; i++)
        (afresh && i == 0 ? task_blame : task_blame_also)(task, unit->cells[i]->index);
}

static void try_build(struct task *task, struct build_unit *unit, const char *flag_set) {
    char *source =
        program_source(unit, unit->packed && device_has_quirk(&task->device, QUIRK_COMPILES_KERNELS_THRICE));
    unit->program = task_build(task, source, flag_set, &unit->log);
    free(source);
}

struct ocl_range sweep_range(const struct task *task, size_t items_a_block, size_t group_limit,
                             size_t blocks) {
    size_t local = GROUP_SIZE;
    while (local > 1 && (local > group_limit || local > task->device.max_item_sizes[0]))
        local /= 2;
    return (struct ocl_range){.dimensions = 2, .global = {items_a_block, blocks}, .local = {local, 1}};
}

static struct ocl_range cell_range(const struct task *task, const struct sweep_cell *cell, size_t blocks) {
    const size_t items = BLOCK / (size_t)(cell->operation.lanes > 1 ? 1 : cell->width);
    return sweep_range(task, items, cell->group_limit, blocks);
}

uint64_t sweep_launch(const struct task *task, const struct sweep_cell *cell, struct ocl_buffer *in,
                      struct ocl_buffer *out, uint32_t plane, size_t blocks) {
    const struct ocl_argument arguments[] = {ARG_BUFFER(in), ARG_BUFFER(out), ARG_VALUE(plane),
                                             ARG_VALUE(cell->which)};
    return ocl_launch(cell->kernel, cell_range(task, cell, blocks), arguments, COUNT_OF(arguments));
}

static struct launch_argument planes_of(const enum type *types, int count, uint32_t plane,
                                        const void *values) {
    const size_t bytes = (size_t)count * plane;
    return (struct launch_argument){
        .type = *types, .count = bytes / (size_t)type_info[*types].size, .values = values};
}

void sweep_show_launch(const struct task *task, const struct sweep_cell *cell, const void *operands,
                       uint32_t plane, size_t blocks) {
    const struct operation *operation = &cell->operation;
    const struct launch_argument arguments[] = {
        planes_of(operation->operands, operation->operand_count, plane, operands),
        planes_of(operation->results, operation->result_count, plane, NULL), VALUE_ARGUMENT(U32, &plane),
        VALUE_ARGUMENT(U32, &cell->which)};
    const struct kernel_call call = {cell->kernel, cell_range(task, cell, blocks), arguments,
                                     COUNT_OF(arguments)};
    launch_observer->before_run(&call, POISON_HUGE);
    launch_observer->before_call(&call);
}

/* Some drivers compile a kernel at its first launch. A packed one gets a launch that takes no case, so
 * that a fault there is laid to all of its cells. A recorder has only one cell, and wants real launches. */
static void open_kernel(struct task *task, struct sweep_programs *all, const struct build_unit *unit,
                        size_t leader) {
    task_blame(task, unit->cells[leader]->index);
    for (size_t i = leader; i < unit->count; i++)
        if (leader_of(unit->cells, i, unit->packed) == leader)
            task_blame_also(task, unit->cells[i]->index);
    char *name = format("sweep%zu", leader);
    struct sweep_cell *cell = unit->cells[leader];
    cell->kernel = ocl_kernel_new(unit->program, name);
    cell->group_limit = ocl_kernel_group_limit(cell->kernel);
    APPEND(all->kernels, all->kernel_count, cell->kernel);
    free(name);
    if (unit->packed && !launch_observer) {
        struct ocl_buffer *room = ocl_buffer_new(task->ocl, BLOCK * sizeof(double));
        struct sweep_cell idle = *cell;
        idle.which = UINT32_MAX;
        sweep_launch(task, &idle, room, room, 0, 1);
        ocl_buffer_free(room);
    }
}

static void open_kernels(struct task *task, struct sweep_programs *all, const struct build_unit *unit) {
    APPEND(all->programs, all->program_count, unit->program);
    for (size_t i = 0; i < unit->count; i++) {
        size_t leader = leader_of(unit->cells, i, unit->packed);
        if (leader == i)
            open_kernel(task, all, unit, i);
        unit->cells[i]->kernel = unit->cells[leader]->kernel;
        unit->cells[i]->group_limit = unit->cells[leader]->group_limit;
        unit->cells[i]->shares_kernel = unit->cells[leader]->shares_kernel = leader != i;
    }
}

/* A bad flag or a broken kernel file fails every program, and splitting would only repeat that. */
static bool nothing_builds(struct task *task, const char *flag_set) {
    struct build_unit empty = {0};
    try_build(task, &empty, flag_set);
    ocl_program_free(empty.program);
    free(empty.log);
    return !empty.program;
}

static void finish_unit(struct task *task, struct sweep_programs *all, struct build_unit unit,
                        bool is_whole) {
    const char *flag_set = unit.cells[0]->flag_set;
    blame(task, &unit, true);
    if (!unit.log)
        try_build(task, &unit, flag_set);
    if (unit.program) {
        open_kernels(task, all, &unit);
    } else if (unit.count == 1 || task_failed(task) || (is_whole && nothing_builds(task, flag_set))) {
        for (size_t i = 0; i < unit.count; i++)
            task_report_build_error(task, unit.cells[i]->index, unit.log);
    } else {
        size_t half = unit.count / 2;
        finish_unit(task, all, (struct build_unit){unit.cells, half, unit.packed, NULL, NULL}, false);
        finish_unit(task, all,
                    (struct build_unit){unit.cells + half, unit.count - half, unit.packed, NULL, NULL},
                    false);
    }
    free(unit.log);
}

static struct sweep_cell cell_of(const struct task *task, size_t index) {
    const struct cell *planned = &task->cells[index];
    struct sweep_cell cell = {.index = index, .width = planned->width};
    sweep_operation(planned->test, planned->variant, planned->width, &cell.operation);
    const int version = task->device.c_version;
    if (needs_newer_language(cell.operation.function) && version >= 200 &&
        !strstr(planned->flags, "-cl-std="))
        cell.flag_set = format("%s%s-cl-std=CL%d.%d", planned->flags, *planned->flags ? " " : "",
                               version / 100, version / 10 % 10);
    else
        cell.flag_set = duplicate(planned->flags);
    return cell;
}

/* Under unsafe math a compiler divides and takes roots by estimates only where it vectorises the kernel, and
 * the other cases of a packed kernel may keep it from that. */
static bool may_be_packed(const struct task *task, const struct sweep_cell *cell) {
    if (cell->operation.function->estimated && cell->operation.type == F32 &&
        (flags_in_force(cell->flag_set) & FLAG_UNSAFE_MATH))
        return false;
    /* A simulator compiles cheaply, and Oclgrind takes the wrong case of a switch on four bits. */
    return task->settings.depth == QUICK && !task->device.simulated &&
           !device_has_quirk(&task->device, QUIRK_LAUNCH_COSTS_WHOLE_KERNEL);
}

struct sweep_programs sweep_programs_build(struct task *task) {
    struct sweep_programs all = {.cells = allocate(task->cell_count, sizeof *all.cells),
                                 .cell_count = task->cell_count};
    struct build_unit *units = NULL;
    size_t unit_count = 0;
    for (size_t i = 0; i < task->cell_count; i++) {
        all.cells[i] = cell_of(task, i);
        const bool packed = may_be_packed(task, &all.cells[i]);
        size_t u = 0;
        while (u < unit_count &&
               (units[u].packed != packed || strcmp(units[u].cells[0]->flag_set, all.cells[i].flag_set) != 0))
            u++;
        if (u == unit_count)
            APPEND(units, unit_count, (struct build_unit){.packed = packed});
        APPEND(units[u].cells, units[u].count, &all.cells[i]);
    }
    /* The CPU drivers compile under one lock, so threads would gain nothing there. */
    if (!task->device.is_cpu && task->threads > 1) {
        for (size_t u = 0; u < unit_count; u++)
            blame(task, &units[u], u == 0);
#pragma omp parallel for schedule(dynamic) num_threads(task->threads)
        for (size_t u = 0; u < unit_count; u++)
            try_build(task, &units[u], units[u].cells[0]->flag_set);
    }
    for (size_t u = 0; u < unit_count; u++) {
        finish_unit(task, &all, units[u], true);
        free(units[u].cells);
    }
    free(units);
    return all;
}

void sweep_cell_unpack(struct task *task, struct sweep_programs *programs, struct sweep_cell *cell) {
    cell->kernel = NULL;
    cell->shares_kernel = false;
    finish_unit(task, programs, (struct build_unit){.cells = &cell, .count = 1}, false);
}

void sweep_programs_free(struct sweep_programs *programs) {
    for (size_t i = 0; i < programs->kernel_count; i++)
        ocl_kernel_free(programs->kernels[i]);
    for (size_t i = 0; i < programs->program_count; i++)
        ocl_program_free(programs->programs[i]);
    for (size_t i = 0; i < programs->cell_count; i++)
        free(programs->cells[i].flag_set);
    free(programs->kernels);
    free(programs->programs);
    free(programs->cells);
}
