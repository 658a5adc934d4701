/* Google's project and version numbers, which must never be sent with an exponent. */
#pragma once

#include "core/lang/value/fields.h"
#include "core/lang/value/number.h"

#define SCHEMA_GCP_NUMBER                                                                          \
	"{\"type\":\"number\",\"minimum\":1,\"maximum\":9223372036854775807,\"multipleOf\":1}"

static inline void esc_gcp_number_write(struct esc_buf *buf, const struct esc_value *number) {
	size_t whole = 0;
	buf->failed |= !esc_number_to_count(number->text, &whole);
	esc_buf_printf(buf, "%zu", whole);
}
