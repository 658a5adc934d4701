/* The string form of values: fn::toString, interpolation and `open -f string`. */
#pragma once

#include "core/base/buf.h"
#include "core/lang/value.h"

void esc_stringify(struct esc_buf *buf, const struct esc_value *value);
/* The string form in double quotes, with escapes: how containers and `-f dotenv` show a value. */
void esc_stringify_quoted(struct esc_buf *buf, const struct esc_value *value);
