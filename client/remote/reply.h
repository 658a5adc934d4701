/* Reading the fields of a service's JSON, by path. What is absent, or of another kind, gives an
 * empty collection, 0 or "". */
#pragma once

#include "core/lang/value/fields.h"
#include "core/model/name.h"

const struct esc_value *esc_rest_collection(const struct esc_value *object, const char *path,
					    enum esc_kind kind);
uint32_t esc_rest_number(const struct esc_value *object, const char *path);
/* RFC 3339, or UTC with a space for the T and no zone. */
int64_t esc_rest_time(const struct esc_value *object, const char *path);
/* A terminated copy that is one line, safe to print and of bounded length. */
struct esc_str esc_rest_line(struct esc_arena *arena, const struct esc_value *object,
			     const char *path);
/* Appends the `project` and the `name` of an object to an org. False if they are not valid. */
bool esc_rest_name(const struct esc_value *object, struct esc_name *name);
