#include "harness/source/tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/clang.h"

const struct node *node_child(const struct tree *tree, const struct node *node, int place) {
    EACH_CHILD(child, tree, node) {
        if (place-- == 0)
            return child;
    }
    return tree->nodes;
}

const struct node *node_parameter(const struct tree *tree, const struct node *function, int place) {
    EACH_CHILD(child, tree, function) {
        if (child->kind == NODE_PARAMETER && place-- == 0)
            return child;
    }
    return tree->nodes;
}

const struct node *as_written(const struct tree *tree, const struct node *node) {
    while (node->kind == NODE_CONVERSION)
        node = &tree->nodes[node->first];
    return node;
}

struct token node_name(const struct tree *tree, const struct node *node) {
    while (node->kind == NODE_CALL || node->kind == NODE_CONVERSION || node->kind == NODE_PARENTHESES)
        node = &tree->nodes[node->first];
    return first_token(tree->text + node->name);
}

bool is_kernel(const struct tree *tree, const struct node *node) {
    if (node->kind != NODE_FUNCTION || tree->nodes[node->last].kind != NODE_BLOCK)
        return false;
    EACH_CHILD(child, tree, node) {
        if (child->kind == NODE_ATTRIBUTE &&
            token_is(node_name(tree, child), "kernel __kernel kernel_exec __kernel_exec"))
            return true;
    }
    return false;
}

bool is_store(const struct tree *tree, const struct node *node) {
    return node->kind == NODE_OPERATOR &&
           word_among(tree->strings + node->text, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}

const char *width_suffix(int width) {
    static const char *const suffixes[17] = {[2] = "2", [3] = "3", [4] = "4", [8] = "8", [16] = "16"};
    return width >= 0 && width <= 16 && suffixes[width] ? suffixes[width] : "";
}

char *node_type_name(const struct tree *tree, struct node_type type) {
    return type.kind == CLASS_NUMBER
               ? format("%s%s", type_info[type.scalar].cl_name, width_suffix(type.width))
               : printable(tree->strings + type.name);
}

bool fail_at(struct error *error, const struct tree *tree, const struct node *node, const char *pattern,
             ...) {
    char cause[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(cause, sizeof cause, pattern, arguments);
    va_end(arguments);
    char *shown = printable(cause);
    fail(error, "%s:%d: %s", tree->strings + node->file, node->line, shown);
    free(shown);
    return false;
}

/* Follows a #line, or notes a pragma that enables an extension. Returns what comes after it. */
static struct token read_directive(struct token token, struct tree_item *place, struct text *extensions) {
    const struct directive line = find_directive(token);
    const struct token second = next_token(line.operand);
    if (token_is(line.name, "line")) {
        place->line = (int)strtol(line.operand.start, NULL, 10) - 1;
        place->file = second;
    } else if (token_is(second, "EXTENSION") &&
               !token_is(next_token(second), "cl_khr_fp16 cl_khr_fp64 all") &&
               token_is(next_token(next_token(next_token(second))), "enable")) {
        text_add(extensions, "%.*s\n", (int)(line.end - line.start), line.start);
    }
    return line.after;
}

/* By tokens, since clang leaves out code that it cannot read. An item ends with a ; outside of braces, or
 * with the body of a function. */
static void find_items(struct tree *tree) {
    bool *ends_function = allocate(strlen(tree->text) + 2, sizeof *ends_function);
    for (size_t i = 0; i < tree->node_count; i++)
        if (tree->nodes[i].kind == NODE_FUNCTION && tree->nodes[tree->nodes[i].last].kind == NODE_BLOCK)
            ends_function[tree->nodes[i].end] = true;
    struct text extensions = {0};
    struct tree_item place = {0};
    const char *counted = tree->text;
    bool is_open = false;
    int braces = 0;
    for (struct token token = first_token(tree->text); token.kind != TOKEN_END;) {
        place.line += count_line_breaks(counted, token.start);
        counted = token.start;
        if (starts_directive(token)) {
            token = read_directive(token, &place, &extensions);
            continue;
        }
        place.start = (uint32_t)(token.start - tree->text);
        if (!is_open)
            APPEND(tree->items, tree->item_count, place);
        const uint32_t end = tree->items[tree->item_count - 1].end = (uint32_t)(token.end - tree->text);
        braces += (*token.start == '{') - (*token.start == '}');
        is_open = !ends_function[end] && (braces > 0 || *token.start != ';');
        braces *= is_open;
        token = next_token(token);
    }
    tree->extensions = text_take(&extensions);
    free(ends_function);
}

/* The last that starts at or before an offset. */
static size_t item_at(const struct tree *tree, uint32_t offset) {
    size_t low = 0;
    for (size_t high = tree->item_count; high - low > 1;)
        *(tree->items[(low + high) / 2].start <= offset ? &low : &high) = (low + high) / 2;
    return low;
}

static bool is_variable(const struct node *node) {
    return node->kind == NODE_VARIABLE || node->kind == NODE_PARAMETER || node->kind == NODE_MEMBER;
}

static void index_node(struct tree *tree, uint32_t index, size_t *latest) {
    const struct node *node = &tree->nodes[index], *declaration = &tree->nodes[node->declaration];
    const size_t place = item_at(tree, node->start);
    struct tree_item *item = &tree->items[place];
    if (node->kind == NODE_ERROR) {
        item->error = item->error ? item->error : index;
        tree->error = tree->error ? tree->error : index;
        return;
    }
    if (node->start == 0 || node->kind == NODE_ATTRIBUTE) /* which an earlier declaration may have given */
        return;
    if (place < *latest) /* where a constant sampler is used, clang puts its initializer */
        return;
    *latest = place;
    item->first_node = item->first_node ? item->first_node : index;
    item->end_node = index + 1;
    tree->is_local_name[node->name] |=
        is_variable(node) || (is_variable(declaration) && !declaration->is_global);
    if (!node->is_global || token_is(node_name(tree, node), "struct union enum"))
        return;
    char *name = token_text(node_name(tree, node));
    if (!json_object_get(tree->items_by_name, name))
        json_object_set_new_nocheck(tree->items_by_name, name, json_array());
    json_array_append_new(json_object_get(tree->items_by_name, name), json_integer((json_int_t)place));
    free(name);
}

/* Whether the parts that the header counts make up the size, and both texts end. */
static bool is_whole(const char *bytes, size_t size) {
    const struct tree_header *header = (const struct tree_header *)bytes;
    if (size < sizeof *header || header->node_count == 0 || header->node_count > size / sizeof(struct node) ||
        header->strings_size - 1 >= size || header->text_size - 1 >= size)
        return false;
    return sizeof *header + header->node_count * sizeof(struct node) + header->strings_size +
                   header->text_size ==
               size &&
           !bytes[size - 1] && !bytes[size - 1 - header->text_size];
}

struct tree tree_from_bytes(char *bytes, size_t size) {
    if (!is_whole(bytes, size)) {
        free(bytes);
        return (struct tree){0};
    }
    const struct tree_header *header = (const struct tree_header *)bytes;
    struct tree tree = {bytes,
                        size,
                        (const struct node *)(header + 1),
                        header->node_count,
                        .items_by_name = json_object(),
                        .is_local_name = allocate(header->text_size, sizeof(bool))};
    tree.strings = (const char *)(tree.nodes + tree.node_count);
    tree.text = tree.strings + header->strings_size;
    find_items(&tree);
    size_t latest = 0;
    for (uint32_t i = 1; i < tree.node_count && tree.item_count; i++)
        index_node(&tree, i, &latest);
    return tree;
}

enum clang_status tree_parse(const struct source *source, struct tree *tree, struct error *error) {
    const struct clang_output output = run_clang("parse", source, error);
    *tree = output.bytes ? tree_from_bytes(output.bytes, output.size) : (struct tree){0};
    if (!output.bytes || tree->nodes)
        return output.status;
    fail(error,
         "%s: what clgauge-clang made of it is cut short, or is for another version of clgauge; run make "
         "again",
         source->path);
    return CLANG_PAST_LIMIT;
}

void tree_free(struct tree *tree) {
    json_decref(tree->items_by_name);
    free(tree->is_local_name);
    free(tree->extensions);
    free(tree->items);
    free(tree->bytes);
    *tree = (struct tree){0};
}

/* Adds the items that declare a name, unless `seen` has it. */
static void add_items(struct kernel_code *code, json_t *seen, const char *name, size_t length) {
    const json_t *places = json_object_getn(code->tree->items_by_name, name, length);
    if (!places || json_object_getn(seen, name, length))
        return;
    json_object_setn_new_nocheck(seen, name, length, json_null());
    for (size_t i = 0; i < json_array_size(places); i++) {
        char key[32];
        const size_t place = (size_t)json_integer_value(json_array_get(places, i));
        snprintf(key, sizeof key, "%zu", place);
        if (!json_object_get(seen, key))
            APPEND(code->items, code->item_count, code->tree->items[place]);
        json_object_set_new(seen, key, json_null());
    }
}

static int by_start(const void *a, const void *b) {
    return (int)((const struct tree_item *)a)->start - (int)((const struct tree_item *)b)->start;
}

/* By words, since the tree lacks those in attributes. */
struct kernel_code kernel_code(const struct tree *tree, const char *kernel) {
    struct kernel_code code = {.tree = tree};
    json_t *seen = json_object();
    add_items(&code, seen, kernel, strlen(kernel));
    EACH_NODE(node, &code) {
        code.kernel = is_kernel(tree, node) ? node : code.kernel;
    }
    for (size_t i = 0; i < code.item_count; i++) {
        struct token token = first_token(tree->text + code.items[i].start);
        for (const char *before = ""; token.start < tree->text + code.items[i].end;
             token = next_token(token)) {
            const bool is_member =
                *before == '.' || (*before == '>' && before[-1] == '-' && before[-2] != '-');
            if (token.kind == TOKEN_WORD && !is_member && !tree->is_local_name[token.start - tree->text])
                add_items(&code, seen, token.start, (size_t)(token.end - token.start));
            before = token.end - 1;
        }
    }
    json_decref(seen);
    if (code.item_count)
        qsort(code.items, code.item_count, sizeof *code.items, by_start);
    return code;
}
