#include "harness/record/fault.h"

#define OWNER struct fault_example
static const struct json_field example_rows[] = {{ROW(test)},
                                                 {ROW(variant), .shown = always},
                                                 {ROW(flags), .shown = always},
                                                 {ROW(width)},
                                                 {ROW(text)},
                                                 {ROW(args)},
                                                 {ROW(got)},
                                                 {ROW(want)},
                                                 {ROW(result)},
                                                 {UNKNOWN_FIELDS}};
static const struct json_form example_form = {TABLE(FORM_OBJECT, example_rows)};
#undef OWNER

#define OWNER struct fault
static const struct json_field fault_rows[] = {
    {ROW(id)},        {ROW(device), .shown = always},
    {ROW(rank)},      {ROW(title)},
    {ROW(rule)},      {ROW(scope)},
    {ROW(cure)},      {ROW(tests)},
    {ROW(cells)},     {ROW_AS("example", example, &example_form)},
    {ROW(spares)},    {ROW(known_on)},
    {UNKNOWN_FIELDS},
};
const struct json_form fault_form = {TABLE(FORM_OBJECT, fault_rows)};
