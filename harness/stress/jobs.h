/* The two kinds of job that stress runs, and what passes between them and the parent.
 *
 * "stress-sizing" runs alone on a device, and finds how much work fills a launch of `launch_seconds`.
 *     spec     {"flags", "launch_seconds", "most_items", "most_block"}
 *     sends    the sizes: {"chains": [{"items", "steps"}, ...], "block"}
 *
 * "stress" is one process of a stage.
 *     spec     {"flags", "chains", "blocks", "block", "process"}
 *     sends    {"rejected": LOG}      the kernels do not build
 *              {"allocated": true}    it has its memory
 *              {"verification": ...}  for each launch that it verified
 *              {"rounds": N}          when ready and after each round; then it waits for an order with `more`
 */
#pragma once

#define SIZING_JOB "stress-sizing"
#define STRESS_JOB "stress"

/* The chains' output buffers, taken in turn so that a stuck cell in one does not look like a wrong kernel. */
enum { STRESS_OUTPUTS = 2 };
