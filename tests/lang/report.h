/* A result as JSON, in the shape of the conformance cases' expected files. */
#pragma once

#include "core/lang/eval/eval.h"

/* Writes members, without the braces around them. */
void report_result(struct esc_buf *out, const struct esc_result *result);
/* Writes one more member: for each top-level key, the providers that it waits for. */
void report_waits(struct esc_buf *out, const struct esc_value *root);
