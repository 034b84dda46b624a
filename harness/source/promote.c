/* Picks what a kernel needs out of the parsed source, and writes it as it has been rewritten. */
#include "harness/source/promote.h"

#include "harness/base/memory.h"
#include "harness/source/parser.h"

static const struct item *find_kernel(struct parser *parser, const char *name) {
    for (size_t i = 0; i < parser->item_count; i++)
        if (parser->items[i].kernel && is(parser->items[i].kernel, name))
            return &parser->items[i];
    unit_fail(parser->unit, NULL, "there is no kernel named '%s'", name);
    return NULL;
}

static void check_parameters(struct unit *unit, const struct item *kernel) {
    for (const struct member *parameter = kernel->type.members->first; parameter;
         parameter = parameter->next) {
        const struct ctype *type = &parameter->type;
        while (is_address(type))
            type = type->target;
        if (type->form == FORM_RECORD && holds_narrow(type))
            unit_fail(unit, parameter->token ? parameter->token : kernel->kernel,
                      "argument '%s' holds a struct with floats in it, whose layout would change",
                      parameter->token ? parameter->token->name->text : "");
    }
}

static void mark_needed(struct parser *parser, struct name *root) {
    struct name **names = NULL;
    size_t count = 0;
    APPEND(names, count, root);
    for (size_t next = 0; next < count; next++) {
        for (const struct item_link *link = names[next]->items; link; link = link->next) {
            struct item *item = &parser->items[link->index];
            for (size_t i = 0; !item->needed && i < item->use_count; i++)
                APPEND(names, count, item->uses[i]);
            item->needed = true;
        }
        names[next]->items = NULL;
    }
    free(names);
}

struct writer {
    struct text text;
    const char *file;
    int line;
};

static void write_item(struct writer *writer, const struct parser *parser, const struct item *item) {
    for (size_t i = item->first; i < item->end; i++) {
        const struct token *token = &parser->tokens[i];
        const char *text = parser->rewritten[i] ? parser->rewritten[i] : token->name->text;
        if (token->file != writer->file || (i == item->first && token->line != writer->line)) {
            text_add(&writer->text, "\n");
            add_line_directive(&writer->text, writer->line = token->line, writer->file = token->file);
        }
        for (; writer->line < token->line; writer->line++)
            text_add(&writer->text, "\n");
        /* Blanks everywhere: tokens that a macro has set side by side must not run together. */
        text_add(&writer->text, "%s%s", text, *text ? " " : "");
    }
}

static void write_promotion(const struct parser *parser, struct promotion *promotion) {
    struct writer writer = {0};
    text_add(&writer.text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF");
    const struct strings *extensions = &parser->input.extensions, *options = &parser->unit->options;
    for (size_t i = 0; i < extensions->count; i++)
        if (!word_among(extensions->items[i], "cl_khr_fp16 cl_khr_fp64 all"))
            text_add(&writer.text, "\n#pragma OPENCL EXTENSION %s : enable", extensions->items[i]);
    for (size_t i = 0; i < parser->item_count; i++)
        if (parser->items[i].needed) {
            write_item(&writer, parser, &parser->items[i]);
            promotion->changed |= parser->items[i].changed;
        }
    text_add(&writer.text, "\n");
    promotion->text = text_take(&writer.text);
    const char *standard = "";
    for (size_t i = 0; i < options->count; i++)
        standard = starts_with(options->items[i], "-cl-std=") ? options->items[i] : standard;
    promotion->options = format("-cl-opt-disable%s%s", *standard ? " " : "", standard);
}

bool promote(const struct source *source, const char *kernel, struct promotion *promotion,
             struct error *error) {
    struct unit unit = unit_start(source, error);
    struct parser parser = parse_source(&unit, true);
    *promotion = (struct promotion){0};
    bool parsed = !unit.failed;
    const struct item *root = parsed ? find_kernel(&parser, kernel) : NULL;
    if (root) {
        check_parameters(&unit, root);
        mark_needed(&parser, root->kernel->name);
    }
    bool ok = !unit.failed;
    promotion->unreadable = !parsed;
    for (size_t i = 0; ok && i < parser.item_count; i++) {
        if (parser.items[i].needed && parser.items[i].refusal) {
            ok = fail(error, "%s", parser.items[i].refusal);
            promotion->unreadable = parser.items[i].unreadable;
        }
    }
    if (ok)
        write_promotion(&parser, promotion);
    else if (root || !parsed)
        fail(error,
             "%s. So the kernel cannot be promoted to double as its own oracle: name a twin in double with "
             "reference_kernel, or give the expected values with 'file PATH'",
             error->text);
    parser_free(&parser);
    unit_free(&unit);
    return ok;
}

void promotion_free(struct promotion *promotion) {
    free(promotion->text);
    free(promotion->options);
    *promotion = (struct promotion){0};
}
