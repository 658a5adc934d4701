/* Writes the string form of values. */
#pragma once

#include "core/base/buf.h"
#include "core/lang/value/value.h"

void esc_stringify(struct esc_buf *buf, const struct esc_value *value);
