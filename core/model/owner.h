/* A user or a group in stored JSON. A number is this host's own id. A string is a principal name
 * (see idmap.h): a shared store has one for all but root, and any store has one for an unmapped id.
 * The caller owns the JSON, and any thread may call. */
#pragma once

#include <jansson.h>

#include "core/model/user.h"

/* An id in the form that a local store keeps. NULL if memory is short. */
json_t *esc_owner_json(uint32_t id);
/* -EINVAL, with no message, if it is neither a number nor a string. */
int esc_owner_read(const json_t *json, enum esc_account_kind kind, uint32_t *ret,
		   struct esc_err *err);

enum esc_owner_form {
	ESC_BY_NUMBER,
	ESC_BY_NAME
};

/* These rewrite one member in place. They return 1 if that changed it, and 0 if it is absent. */
int esc_owner_convert(json_t *object, const char *key, enum esc_account_kind kind,
		      enum esc_owner_form form, struct esc_err *err);
int esc_owner_convert_at(json_t *array, size_t index, enum esc_account_kind kind,
			 enum esc_owner_form form, struct esc_err *err);
