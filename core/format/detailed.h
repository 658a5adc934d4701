/* The `detailed` format: each value with its flags and the place that defines it. */
#pragma once

#include "core/base/buf.h"
#include "core/lang/value/value.h"

/* Writes the `detailed` format. It leaves out what a value overrides, which may be a secret that
 * the result hides. */
void esc_detailed_write(struct esc_buf *buf, const struct esc_value *value);
