#include "harness/fuzz/machine.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/fuzz/operations.h"

void machine_offend(struct machine *machine, int part) {
    machine->found->offends[part] = true;
    machine->found->defined = false;
}

static bool is_own(const struct variable *variable) {
    return variable->storage == IN_PRIVATE || variable->role == ROLE_POINTER;
}

int machine_cells_of(const struct machine *machine, const struct variable *variable) {
    return variable->is_struct ? machine->member_offsets[machine->kernel->member_count]
                               : variable->type.width * elements_of(machine->kernel, variable);
}

int machine_home(const struct machine *machine, int variable, int item) {
    const bool own = is_own(&machine->kernel->variables[variable]);
    return machine->offsets[variable] + (own ? machine->shared_size + item * machine->own_size : 0);
}

uint64_t machine_scalar(struct machine *machine, int number, int item) {
    struct fuzz_value value = {{0}};
    machine_evaluate(machine, number, item, &value);
    return value.lanes[0];
}

int machine_address(struct machine *machine, int place, int item) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[place];
    int address = machine_home(machine, part->variable, item);
    if (kernel->variables[part->variable].role == ROLE_POINTER)
        address = (int)machine->cells[address];
    if (part->member != WHOLE_STRUCT)
        address += machine->member_offsets[part->member];
    if (!part->first)
        return address;
    const real index =
        value_of(kernel->parts[part->first].type.scalar, machine_scalar(machine, part->first, item));
    if (index >= 0 && index < elements_of(kernel, place_target(kernel, part)))
        return address + (int)index * part->type.width;
    machine_offend(machine, part->first);
    return address;
}

static bool join(struct accesses *past, struct accesses now) {
    if (past->epoch != now.epoch)
        *past = now;
    else if (past->who == now.who)
        past->how = past->how == now.how ? now.how : ACCESS_WRITE;
    else if (past->how == now.how && now.how != ACCESS_WRITE)
        past->who = SEVERAL;
    else
        return false;
    return true;
}

bool machine_touch(struct machine *machine, int place, int address, int item, int how) {
    const struct part *part = &machine->kernel->parts[place];
    const enum storage storage = machine->kernel->variables[part->variable].storage;
    const bool is_set =
        how == ACCESS_WRITE || !memchr(&machine->is_set[address], false, (size_t)part->type.width);
    if (storage != IN_LOCAL && storage != IN_OUTPUT)
        return is_set;
    struct shared_element *element = &machine->elements[address];
    if (storage == IN_LOCAL)
        return join(&element->by_items, (struct accesses){machine->local_epoch, item, how}) && is_set;
    return join(&element->by_items, (struct accesses){machine->global_epoch, item, how}) &&
           join(&element->by_groups, (struct accesses){1, machine->group, how});
}

static uint64_t position_of(const struct machine *machine, enum position position, int item) {
    const int size = group_items(machine->kernel), *local = machine->kernel->local;
    const int values[] = {[AT_ITEM] = item,         [AT_GROUP] = machine->group,
                          [AT_SIZE] = size,         [AT_ID] = machine->group * size + item,
                          [AT_X] = item % local[0], [AT_Y] = item / local[0] % local[1]};
    return (uint64_t)values[position];
}

/* Contraction may skip any rounding within an expression, and drivers fuse products across statements too. */
static bool may_skip_rounding(const struct machine *machine, int number) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const int op = kernel->parts[number].op;
    return may_contract(kernel->flags) && op != DO_CONVERT &&
           (op == DO_FMULTIPLY || kernel->parts[machine->census->parent[number]].kind != PART_ASSIGN);
}

static bool is_short_circuited(const struct part *part, int operand, uint64_t first) {
    if (part->type.width > 1 || operand == 0)
        return false;
    return part->op == DO_CHOOSE ? operand == (first ? 2 : 1) : part->op == (first ? DO_EITHER : DO_BOTH);
}

static void evaluate_operation(struct machine *machine, int number, int item, struct fuzz_value *value) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[number];
    struct operand_values operands = {0};
    int k = 0;
    EACH_PART (child, kernel, number) {
        operands.types[k] = kernel->parts[child].type;
        if (!is_short_circuited(part, k, operands.values[0].lanes[0]))
            machine_evaluate(machine, child, item, &operands.values[k]);
        k++;
    }
    const enum certainty certainty = operation_apply(part, &operands, kernel->flags, value);
    if (certainty == RESULT_OPEN || (certainty == RESULT_ROUNDED && may_skip_rounding(machine, number)))
        machine_offend(machine, number);
}

int swizzled_lane(const struct part *swizzle, int lane) {
    return (int)(swizzle->value >> 4 * lane & 15);
}

static void gather(struct machine *machine, int number, int item, struct fuzz_value *value) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[number];
    struct fuzz_value piece = {{0}};
    int filled = 0;
    EACH_PART (child, kernel, number) {
        machine_evaluate(machine, child, item, &piece);
        for (int l = 0; part->kind == PART_VECTOR && l < kernel->parts[child].type.width; l++)
            value->lanes[filled++] = piece.lanes[l];
    }
    for (int l = filled; l < part->type.width; l++)
        value->lanes[l] = part->kind == PART_LITERAL ? part->value : piece.lanes[swizzled_lane(part, l)];
}

void machine_evaluate(struct machine *machine, int number, int item, struct fuzz_value *value) {
    const struct part *part = &machine->kernel->parts[number];
    machine->found->reached[number] = true;
    if (part->kind == PART_OPERATION) {
        evaluate_operation(machine, number, item, value);
    } else if (part->kind == PART_POSITION) {
        value->lanes[0] = position_of(machine, part->op, item);
    } else if (part->kind == PART_PLACE) {
        const int address = machine_address(machine, number, item);
        memcpy(value->lanes, &machine->cells[address], (size_t)part->type.width * sizeof(uint64_t));
        if (!machine_touch(machine, number, address, item, ACCESS_READ))
            machine_offend(machine, number);
    } else {
        gather(machine, number, item, value);
    }
    /* The run goes on with a harmless value, so that one offence does not drag others along. */
    for (int l = 0; type_info[part->type.scalar].is_float && l < part->type.width; l++) {
        if (!is_permitted(part->type.scalar, value->lanes[l], machine->kernel->flags)) {
            machine_offend(machine, number);
            value->lanes[l] = bits_of(part->type.scalar, 1);
        }
    }
    const uint64_t id = number == machine->watch ? position_of(machine, AT_ID, item) : 0;
    if (number == machine->watch && !machine->has_watched[id]) {
        machine->has_watched[id] = true;
        machine->found->watched[id] = *value;
    }
}

void machine_store(struct machine *machine, int address, const uint64_t *lanes, int count) {
    memmove(&machine->cells[address], lanes, (size_t)count * sizeof *lanes);
    memset(&machine->is_set[address], true, (size_t)count);
}

void machine_initialize(struct machine *machine, int number, int address, int item) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[number];
    struct fuzz_value value = {{0}};
    if (part->kind != PART_LIST) {
        machine_evaluate(machine, number, item, &value);
        machine_store(machine, address, value.lanes, part->type.width);
        return;
    }
    int place = 0;
    EACH_PART (child, kernel, number) {
        const int offset = part->member == WHOLE_STRUCT ? machine->member_offsets[place]
                                                        : place * kernel->parts[child].type.width;
        if (machine->census->live[child])
            machine_initialize(machine, child, address + offset, item);
        place++;
    }
}

void machine_lay_out(struct machine *machine) {
    const struct fuzz_kernel *kernel = machine->kernel;
    for (int m = 0; m < kernel->member_count; m++)
        machine->member_offsets[m + 1] =
            machine->member_offsets[m] + machine_cells_of(machine, &kernel->members[m]);
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        int *size = is_own(variable) ? &machine->own_size : &machine->shared_size;
        machine->offsets[v] = *size;
        *size += !machine->census->used[v]        ? 0
                 : variable->role == ROLE_POINTER ? 1
                                                  : machine_cells_of(machine, variable);
    }
    const size_t count =
        (size_t)machine->shared_size + (size_t)machine->own_size * (size_t)group_items(kernel);
    machine->cells = allocate(count, sizeof(uint64_t));
    machine->is_set = memset(allocate(count, sizeof(bool)), true, count);
    machine->elements = allocate((size_t)machine->shared_size, sizeof *machine->elements);
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        for (int i = 0; variable->rows && machine->census->used[v] && i < machine_cells_of(machine, variable);
             i++)
            machine->cells[machine->offsets[v] + i] =
                kernel->data[variable->data + i % (variable->rows * variable->type.width)];
    }
}
