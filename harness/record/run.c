#include "harness/record/run.h"

const char *const depth_names[3] = {"quick", "standard", "exhaustive"};

const char *why_inputs_differ(const struct settings *a, const struct settings *b) {
    return a->seed != b->seed       ? "the seeds differ"
           : a->depth != b->depth   ? "the depths differ"
           : a->inputs != b->inputs ? "the numbers of inputs differ"
                                    : NULL;
}

#define OWNER struct settings
static const struct json_field settings_rows[] = {
    {ROW(seed), .shown = always},
    {ROW_AS("depth", depth, FORM(NAMES(FORM_NAME, depth_names))), .shown = always},
    {ROW(inputs)},
    {ROW(search)},
    {ROW_AS("timeout", timeout, FORM(.kind = FORM_NUMBER, .size = sizeof(double), .blank = 0))},
    {ROW(no_guards)},
};
const struct json_form settings_form = {TABLE(FORM_OBJECT, settings_rows)};
#undef OWNER

#define OWNER struct incident
static const struct json_field incident_rows[] = {{ROW(test)},
                                                  {ROW(variant), .shown = always},
                                                  {ROW(device), .shown = always},
                                                  {ROW(flags), .shown = always},
                                                  {ROW(width)},
                                                  {ROW(reason)},
                                                  {ROW(afterwards)},
                                                  {UNKNOWN_FIELDS}};
const struct json_form incident_form = {TABLE(FORM_OBJECT, incident_rows)};
#undef OWNER

#define OWNER struct driver_error
static const struct json_field driver_error_rows[] = {{ROW(driver), .shown = always},
                                                      {ROW(library), .shown = always},
                                                      {ROW(error), .shown = always},
                                                      {UNKNOWN_FIELDS}};
const struct json_form driver_error_form = {TABLE(FORM_OBJECT, driver_error_rows)};
#undef OWNER

#define OWNER struct card_address
static const struct json_field card_rows[] = {
    {ROW(id), .shown = always}, {ROW(uuid)}, {ROW(pci)}, {UNKNOWN_FIELDS}};
static const struct json_form card_form = {TABLE(FORM_OBJECT, card_rows)};
#undef OWNER

#define OWNER struct shard_origin
static const struct json_field origin_rows[] = {
    {ROW(index)},
    {ROW(host), .shown = always},
    {ROW_AS("devices", cards, LIST_OF(&card_form)), .shown = always},
    {UNKNOWN_FIELDS}};
const struct json_form shard_origin_form = {TABLE(FORM_OBJECT, origin_rows)};
#undef OWNER

#define OWNER struct stress_diagnosis
static const struct json_field diagnosis_rows[] = {
    {ROW(device), .shown = always},
    {ROW(diagnosis)},
    {ROW(headline)},
    {ROW(meaning), .shown = always},
    {ROW(next), .shown = always},
    {ROW(memory), .shown = always},
    {ROW(free_memory)},
    {ROW(global_memory)},
    {ROW_AS("launches", launches, &form_raw)},
    {UNKNOWN_FIELDS},
};
static const struct json_form diagnosis_form = {TABLE(FORM_OBJECT, diagnosis_rows)};
#undef OWNER

#define OWNER struct flag_name
static const struct json_field flag_name_rows[] = {{ROW_NAMED(NULL, name)}, {ROW_NAMED(NULL, flags)}};
static const struct json_form flag_name_form = {TABLE(FORM_TUPLE, flag_name_rows)};
#undef OWNER

#define OWNER struct run_shard
static const struct json_field shard_rows[] = {
    {ROW(index)}, {ROW(count)}, {ROW(cells), .shown = always}, {UNKNOWN_FIELDS}};
static const struct json_form shard_form = {TABLE(FORM_OBJECT, shard_rows)};
#undef OWNER

#define OWNER struct run_baseline
static const struct json_field baseline_rows[] = {
    {ROW(file)}, {ROW(missing), .shown = always}, {ROW(undecided)}, {UNKNOWN_FIELDS}};
static const struct json_form baseline_form = {TABLE(FORM_OBJECT, baseline_rows)};
#undef OWNER

#define OWNER struct run
static bool was_planned(const void *run) {
    return !form_is_blank(&form_text, &((const OWNER *)run)->plan);
}

static bool is_stress(const void *run) {
    return ((const OWNER *)run)->processes > 0;
}

static const struct json_field run_rows[] = {
    {ROW(version)},
    {ROW(command)},
    {ROW_AS(NULL, settings, &settings_form), .shown = always},
    {ROW(flag_sets)},
    {ROW_AS("device_selectors", device_selectors, POINTER_TO(&form_strings))},
    {ROW(complete), .shown = always},
    {ROW(host)},
    {ROW(started)},
    {ROW(selection), .shown = was_planned},
    {ROW(plan)},
    {ROW(sources)},
    {ROW_AS("shard", shard, &shard_form)},
    {ROW(processes)},
    {ROW(stress_seconds)},
    {ROW_AS("diagnoses", diagnoses, LIST_OF(&diagnosis_form)), .shown = is_stress},
    {ROW(seconds)},
    {ROW_AS("incidents", incidents, LIST_OF(&incident_form))},
    {ROW_AS("baseline", baseline, &baseline_form)},
    {ROW_AS("shards", shards, LIST_OF(&shard_origin_form))},
    {ROW(compact)},
    {ROW_AS("flag_names", flag_names, MAP_OF(&flag_name_form))},
    {UNKNOWN_FIELDS},
};
const struct json_form run_form = {TABLE(FORM_OBJECT, run_rows)};
