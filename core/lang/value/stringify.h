/* The string form of values: fn::toString, interpolation and `open -f string`. */
#pragma once

#include "core/base/buf.h"
#include "core/lang/value/value.h"

void esc_stringify(struct esc_buf *buf, const struct esc_value *value);
