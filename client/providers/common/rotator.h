/* Support for rotators: random credentials, and the state that holds the current and the
 * previous one. Values live in the call's arena. The functions are thread-safe. */
#pragma once

#include "client/providers/common/schemas.h"
#include "core/service/provider/provider.h"

#define ESC_LOWER "abcdefghijklmnopqrstuvwxyz"
#define ESC_UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ESC_DIGITS "0123456789"

#define SCHEMA_RANGE(least, most)                                                                  \
	"{\"type\":\"number\",\"multipleOf\":1,\"minimum\":" #least ",\"maximum\":" #most "}"
#define SCHEMA_CURRENT_AND_PREVIOUS(credential)                                                    \
	SCHEMA_OBJECT(SCHEMA_NO_NAMES, SCHEMA_FIELD("current", credential),                        \
		      SCHEMA_FIELD("previous", credential))

/* An input that is a whole number. */
size_t esc_field_count(const struct esc_value *inputs, const char *key, size_t otherwise);

/* A uniformly random number below the bound. */
int esc_random_below(size_t bound, size_t *ret, struct esc_err *err);
/* Appends `count` random characters of the alphabet. */
int esc_random_text(struct esc_buf *buf, struct esc_str alphabet, size_t count,
		    struct esc_err *err);

/* Sets the call's value: this credential is `current`, and the one that was is `previous`. */
void esc_state_advance(struct esc_invocation *call, const struct esc_value *credential);
/* The same for a credential that is one secret string. */
void esc_state_advance_text(struct esc_invocation *call, const struct esc_buf *credential);
