#include "harness/source/signature.h"

#include "harness/base/memory.h"
#include "harness/source/parser.h"

static struct parameter describe(const struct member *member) {
    const struct ctype *type = &member->type;
    struct parameter parameter = {.name = duplicate(member->token ? member->token->name->text : ""),
                                  .is_pointer = is_address(type),
                                  .width = 1};
    if (parameter.is_pointer)
        type = type->target;
    while (type->form == FORM_ARRAY)
        type = type->target;
    const char *name = type->name ? type->name : type->form == FORM_RECORD ? "struct" : "pointer";
    parameter.space = type->space;
    parameter.is_const = type->is_const;
    parameter.kind = type->form == FORM_NUMBER        ? PARAMETER_NUMBER
                     : type->form == FORM_RECORD      ? PARAMETER_STRUCT
                     : starts_with(name, "image")     ? PARAMETER_IMAGE
                     : strcmp(name, "sampler_t") == 0 ? PARAMETER_SAMPLER
                                                      : PARAMETER_OTHER;
    if (type->form == FORM_NUMBER) {
        parameter.type = type->scalar;
        parameter.width = type->width;
        name = type_info[type->scalar].cl_name;
    }
    parameter.type_name = format("%s%s", name, width_suffix(parameter.width));
    return parameter;
}

bool signatures_read(const struct source *source, struct signatures *signatures, struct error *error) {
    struct unit unit = unit_start(source, error);
    struct parser parser = parse_source(&unit, false);
    *signatures = (struct signatures){0};
    for (size_t i = 0; i < parser.item_count && !unit.failed; i++) {
        const struct item *item = &parser.items[i];
        if (!item->kernel)
            continue;
        struct signature kernel = {.name = duplicate(item->kernel->name->text),
                                   .file = duplicate(item->kernel->file),
                                   .line = item->kernel->line};
        memcpy(kernel.group_size, item->group_size, sizeof kernel.group_size);
        for (const struct member *member = item->type.members->first; member; member = member->next)
            APPEND(kernel.parameters, kernel.parameter_count, describe(member));
        APPEND(signatures->kernels, signatures->count, kernel);
    }
    bool ok = !unit.failed;
    parser_free(&parser);
    unit_free(&unit);
    return ok;
}

const struct signature *signature_named(const struct signatures *signatures, const char *name) {
    for (size_t i = 0; i < signatures->count; i++)
        if (strcmp(signatures->kernels[i].name, name) == 0)
            return &signatures->kernels[i];
    return NULL;
}

void signatures_free(struct signatures *signatures) {
    for (size_t i = 0; i < signatures->count; i++) {
        struct signature *kernel = &signatures->kernels[i];
        for (size_t j = 0; j < kernel->parameter_count; j++) {
            free(kernel->parameters[j].name);
            free(kernel->parameters[j].type_name);
        }
        free(kernel->parameters);
        free(kernel->name);
        free(kernel->file);
    }
    free(signatures->kernels);
    *signatures = (struct signatures){0};
}
