/* Finds bytes that are not UTF-8, which JSON cannot carry. */
#pragma once

#include "core/lang/value/path.h"

/* -EINVAL, with its path, if the value has a string or key that is not UTF-8. `at` is the path of
 * the value itself, and may be empty. */
int esc_refuse_binary(const struct esc_value *value, struct esc_path at, struct esc_err *err);
