/* Bytes that are not UTF-8, for which JSON has no spelling. */
#pragma once

#include "core/lang/value/path.h"

/* -EINVAL, with the path of the first such string or key, if the value has one. `at` is the path of
 * the value itself, and may be empty. */
int esc_refuse_binary(const struct esc_value *value, struct esc_path at, struct esc_err *err);
