#include "harness/casefile/draft.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/branches.h"
#include "harness/source/macros.h"
#include "harness/source/signature.h"
#include "harness/source/usage.h"

enum {
    LENGTH = 1024, /* work-items in one dimension */
    SIDE = 32,     /* and in each of two, or where sizes are multiplied */
    GROUP = 64,
    ROW_BYTES = 16 * SIDE,
    ROOMY = 1 << 16, /* elements of a buffer whose size the source does not tell */
    ROOMY_LOCAL = 1024,
    LONGEST = 1 << 22,
    COMMENT_COLUMN = 46,
};

struct draft {
    struct text *header;
    const struct signature *kernel;
    struct kernel_code code;
    struct usages usages;
    struct dry_run trial;
    size_t items;
    bool has_byte_strides;
};

/* Takes over the line. `doubt` may be NULL. */
static void add_line(struct text *header, char *line, const char *name, const char *doubt) {
    if (*name || doubt)
        text_add(header, "%-*s # %s%s%s%s\n", COMMENT_COLUMN, line, name, *name && doubt ? ": " : "",
                 doubt ? DRAFT_MARK ", " : "", doubt ? doubt : "");
    else
        text_add(header, "%s\n", line);
    free(line);
}

static bool has_word(const struct kernel_code *code, const char *words) {
    for (const struct tree_item *item = code->items; item < code->items + code->item_count; item++)
        for (struct token token = first_token(code->tree->text + item->start);
             token.start < code->tree->text + item->end; token = next_token(token))
            if (token_is(token, words))
                return true;
    return false;
}

/* The shortest array in local memory that the kernel declares; 0 if it has none. */
static size_t shortest_local_array(const struct kernel_code *code) {
    size_t shortest = 0;
    EACH_NODE(node, code) {
        if (node->kind == NODE_VARIABLE && node->type.space == SPACE_LOCAL && node->value > 1)
            shortest = shortest ? smaller(shortest, (size_t)node->value) : (size_t)node->value;
    }
    return shortest;
}

static bool is_integer(const struct parameter *parameter) {
    return !parameter->is_pointer && parameter->kind == PARAMETER_NUMBER &&
           !type_info[parameter->type].is_float;
}

/* Past the arguments that are followed, anything may happen. */
static struct usage usage_at(const struct draft *draft, size_t index) {
    return index < USAGE_MAX_ARGUMENTS ? draft->usages.of[index]
                                       : (struct usage){0, true, true, 0, -INFINITY, INFINITY};
}

/* Counts equal the number of work-items, so that each has work to do, and strides hold a row of them. */
static void choose_launch(struct draft *draft) {
    const struct signature *kernel = draft->kernel;
    const size_t dimensions = draft->usages.dimensions, array = shortest_local_array(&draft->code);
    size_t side = dimensions > 1 ? SIDE : LENGTH, group = dimensions > 1 ? 8 : GROUP;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct parameter *parameter = &kernel->parameters[i];
        side = is_integer(parameter) && usage_at(draft, i).roles & ROLE_FACTOR ? SIDE : side;
        draft->has_byte_strides |= parameter->is_pointer && parameter->size <= 1 &&
                                   usage_at(draft, i).scalars & ~(1U << I8 | 1U << U8);
    }
    group = array ? smaller((size_t)exp2(floor(log2((double)array))), dimensions > 1 ? 16 : 256)
                  : smaller(group, side);
    draft->items = 1;
    for (size_t d = 0; d < 3; d++) {
        const bool is_used = d < smaller(dimensions, 2);
        const size_t local = kernel->group_size[d] ? kernel->group_size[d] : is_used ? group : 1;
        draft->trial.local[d] = local;
        draft->trial.global[d] =
            is_used && draft->usages.spans_groups ? (side + local - 1) / local * local : local;
        draft->items *= draft->trial.global[d];
    }
    for (size_t i = 0; i < smaller(kernel->parameter_count, USAGE_MAX_ARGUMENTS); i++) {
        const unsigned roles = draft->usages.of[i].roles;
        const double value = roles & ROLE_LIMIT    ? (double)side
                             : roles & ROLE_MARGIN ? 1
                             : roles & ROLE_FACTOR ? (draft->has_byte_strides ? ROW_BYTES : SIDE)
                                                   : !(roles & ROLE_OFFSET);
        draft->trial.values[i] = is_integer(&kernel->parameters[i])
                                     ? fmin(value, (double)type_info[kernel->parameters[i].type].highest)
                                     : 0;
    }
}

static void add_sizes(const struct draft *draft) {
    const struct dry_run *trial = &draft->trial;
    const size_t *required = draft->kernel->group_size;
    const size_t dimensions = larger(draft->usages.dimensions, required[2] > 1 ? 3 : required[1] > 1 ? 2 : 1);
    if (dimensions > 1)
        text_add(draft->header, "dimensions: %zu\n", dimensions);
    for (int is_local = 0; is_local <= (required[0] || draft->usages.has_groups); is_local++) {
        const size_t *size = is_local ? trial->local : trial->global;
        add_line(draft->header,
                 format("%s_size: %zu %zu %zu", is_local ? "local" : "global", size[0],
                        dimensions > 1 ? size[1] : 0, dimensions > 2 ? size[2] : 0),
                 "",
                 is_local && !required[0] && shortest_local_array(&draft->code)
                     ? "it must suit the kernel's local arrays"
                     : NULL);
    }
}

static void add_value(const struct draft *draft, size_t index) {
    const struct parameter *parameter = &draft->kernel->parameters[index];
    const unsigned roles = usage_at(draft, index).roles;
    const double value = !is_integer(parameter)        ? 0.75
                         : index < USAGE_MAX_ARGUMENTS ? draft->trial.values[index]
                                                       : 1;
    const bool is_struct = parameter->kind != PARAMETER_NUMBER;
    struct text line = {0};
    text_add(&line, "arg_in: %zu %s", index, is_struct ? "struct" : parameter->type_name);
    for (size_t i = 0; i < (is_struct ? parameter->layout.slot_count : (size_t)parameter->width); i++)
        text_add(&line, " %g", is_struct ? 1 : value);
    add_line(draft->header, text_take(&line), parameter->name,
             is_struct                                       ? "a value for each field"
             : is_integer(parameter) && !roles               ? "it is no count, stride or offset"
             : draft->has_byte_strides && value == ROW_BYTES ? "a stride in bytes?"
                                                             : NULL);
}

static const char *data_for(enum type type) {
    return type_info[type].is_float ? "uniform 0.5 1.5" : "uniform 0 31";
}

static void add_image(const struct draft *draft, size_t index) {
    const struct parameter *parameter = &draft->kernel->parameters[index];
    const struct usage usage = usage_at(draft, index);
    const enum type type = held_type(&usage) < TYPE_COUNT ? held_type(&usage) : F32;
    const bool is_known = parameter->image < IMAGE_KIND_COUNT;
    const struct image_kind_info *kind = &image_kinds[is_known ? parameter->image : IMAGE_2D];
    struct text sizes = {0};
    text_add(&sizes, "image_type %s image_width %zu", kind->name, larger(draft->trial.global[0], SIDE));
    for (int side = 1; side < kind->sides; side++)
        text_add(&sizes, " image_%s %zu",
                 kind->is_array && side == kind->sides - 1 ? "array_size"
                 : side == 1                               ? "height"
                                                           : "depth",
                 larger(draft->trial.global[side], side == 1 ? SIDE : 2));
    for (int is_output = 0; is_output <= (parameter->access != ACCESS_READ); is_output++)
        add_line(draft->header,
                 format("arg_%s: %zu image %s4 %s %s", is_output ? "out" : "in", index,
                        type_info[type].cl_name,
                        is_output                           ? "oracle"
                        : parameter->access == ACCESS_WRITE ? "unset"
                                                            : data_for(type),
                        sizes.data),
                 parameter->name, is_known ? NULL : "its kind and format");
    free(sizes.data);
}

/* A pointer to bytes gets the type that the kernel finds there. */
static void add_memory(const struct draft *draft, size_t index) {
    const struct parameter *parameter = &draft->kernel->parameters[index];
    const struct usage usage = usage_at(draft, index);
    const bool is_struct = parameter->layout.slot_count, is_local = parameter->space == SPACE_LOCAL,
               is_typed = is_struct || (parameter->kind == PARAMETER_NUMBER && parameter->size > 1);
    const enum type type = is_typed ? parameter->type : parameter->held < TYPE_COUNT ? parameter->held : U8;
    const double size = is_typed ? (double)parameter->size : type_info[type].size;
    const bool is_bounded = usage.high / size <= LONGEST && usage.low >= 0;
    const size_t length = is_bounded ? (size_t)fmax(ceil(usage.high / size), 1)
                          : is_local || parameter->space == SPACE_CONSTANT ? ROOMY_LOCAL
                                                                           : ROOMY;
    const char *doubt = is_bounded                             ? NULL
                        : usage.low < 0 && isfinite(usage.low) ? "an index may be negative"
                                                               : "the source does not tell its length";
    char *shape = format("%zu %s %s[%zu]", index, is_local ? "local" : "buffer",
                         is_struct  ? "struct"
                         : is_typed ? parameter->type_name
                                    : type_info[type].cl_name,
                         length);
    const bool is_covered =
        length == draft->items && !has_word(&draft->code, "if switch goto break continue");
    if (is_local)
        add_line(draft->header, format("arg_in: %s", shape), parameter->name, doubt);
    else if (usage.is_read || !usage.is_written || !is_covered || doubt)
        add_line(draft->header,
                 format("arg_in: %s %s", shape,
                        usage.is_written && !usage.is_read
                            ? "unset"
                            : data_for(is_struct ? parameter->layout.type : type)),
                 parameter->name, doubt);
    if (!is_local && usage.is_written)
        add_line(draft->header, format("arg_out: %s oracle", shape), parameter->name, NULL);
    free(shape);
}

static void add_test(struct text *header, const struct tree *tree, const struct signature *kernel) {
    struct draft draft = {header, kernel, .code = kernel_code(tree, kernel->name)};
    if (!draft.code.kernel) /* its declaration has an error */ {
        free(draft.code.items);
        return;
    }
    draft.usages = usages_of(&draft.code, &draft.trial);
    choose_launch(&draft);
    draft.usages = usages_of(&draft.code, &draft.trial);
    text_add(header, "\n[test]\nname: %s\nkernel_name: %s\n", kernel->name, kernel->name);
    add_sizes(&draft);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct parameter *parameter = &kernel->parameters[i];
        if (parameter->kind == PARAMETER_IMAGE)
            add_image(&draft, i);
        else if (parameter->kind == PARAMETER_SAMPLER)
            add_line(header,
                     format("arg_in: %zu sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE "
                            "filter_mode NEAREST",
                            i),
                     parameter->name, NULL);
        else if (parameter->is_pointer)
            add_memory(&draft, i);
        else
            add_value(&draft, i);
    }
    free(draft.code.items);
}

/* So that a device which cannot build it is skipped. */
static void add_requirements(struct text *header, const struct tree *tree) {
    bool halves = false, sub_groups = false, newer = false;
    for (const struct node *node = tree->nodes + 1; node < tree->nodes + tree->node_count; node++) {
        const char *name = node->kind == NODE_CALL && !node->declaration ? node_name(tree, node).start : "";
        halves |= node->type.scalars == 1 << F16 && !node->type.indirections && node->kind != NODE_MENTION &&
                  node->kind != NODE_NAME;
        sub_groups |= starts_with(name, "sub_group_") || starts_with(name, "get_sub_group_");
        newer |= starts_with(name, "work_group_") || starts_with(name, "atomic_fetch_");
    }
    if (sub_groups || newer)
        text_add(header, "clc_version_min: 20\n");
    if (halves || sub_groups)
        text_add(header, "require_device_extensions:%s%s\n", halves ? " cl_khr_fp16" : "",
                 sub_groups ? " __opencl_c_subgroups" : "");
}

/* Takes over the list. */
static void add_list(struct text *text, const char *before, struct strings list, const char *after) {
    char *joined = strings_join(&list, ", ");
    if (list.count)
        text_add(text, "%s%s%s", before, joined, after);
    free(joined);
    strings_free(&list);
}

/* Those that are plainly written, and that the preprocessor left out. */
static struct strings hidden_kernels(const struct source *source, const struct signatures *found) {
    struct signatures written = signatures_skimmed(source->text);
    struct strings names = {0};
    for (size_t i = 0; i < written.count; i++)
        if (!signature_named(found, written.kernels[i].name))
            strings_add_new(&names, written.kernels[i].name);
    signatures_free(&written);
    return names;
}

static void add_config(struct text *header, const struct source *source, const struct tree *tree,
                       const struct strings *guesses) {
    struct strings options = strings_split(source->options ? source->options : "", " ");
    for (size_t i = 0; i < guesses->count; i++)
        strings_adopt(&options, format("-D%s", guesses->items[i]));
    char *joined = strings_join(&options, " ");
    if (options.count)
        add_line(header, format("build_options: %s", joined), "",
                 guesses->count ? "the source needs these macros, and their values are guesses" : NULL);
    add_requirements(header, tree);
    if (tree->error) {
        struct error error;
        fail_at(&error, tree, &tree->nodes[tree->error], "%s", tree->strings + tree->nodes[tree->error].text);
        for (char *end; (end = strstr(error.text, "*/"));) /* which would end the header */
            *end = ' ';
        text_add(header, "# " DRAFT_MARK ", it does not build yet: %s\n", error.text);
    }
    free(joined);
    strings_free(&options);
}

char *draft_header(const char *name, const struct source *source, struct error *error) {
    struct tree tree;
    struct strings guesses = {0}, open = open_macros(source);
    struct text header = {0};
    const bool is_read = tree_parse_guessing(source, &tree, &guesses, error) == CLANG_DONE;
    struct signatures signatures = signatures_of(&tree);
    if (signatures.count) {
        text_add(&header,
                 "/*!\n# Sizes and data are guesses. After oracle, 'tolerance 4 ulp' or 'tolerance 1e-5 rel' "
                 "sets a "
                 "limit.\n[config]\nname: %s\n",
                 name);
        add_config(&header, source, &tree, &guesses);
        if (open.count)
            add_list(&header, "# Left out by an #if: ", hidden_kernels(source, &signatures), "\n");
        add_list(&header, "# Tested by an #if and not defined: ", open,
                 ". Draft again with --flags=-DNAME to set one.\n");
        for (size_t i = 0; i < signatures.count; i++)
            add_test(&header, &tree, &signatures.kernels[i]);
        text_add(&header, "!*/\n");
    } else {
        add_list(&header, ". It tests ", open, ": define those that it needs, as in --flags=-DNAME=1");
        fail(error, "%s%s", is_read ? "It has no kernel" : error->text, header.data ? header.data : "");
        free(text_take(&header));
    }
    signatures_free(&signatures);
    strings_free(&guesses);
    tree_free(&tree);
    return header.data;
}
