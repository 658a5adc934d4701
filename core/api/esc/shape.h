/* Values, expressions and places, as the API's clients decode them. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/lang/value/value.h"

void esc_shape_range(struct esc_buf *buf, const char *key, const struct esc_place *place);
/* A Value. Each node has a whole trace: its own place, or else that of what holds it, or else the
 * start of the environment of that name. What it overrides is left out: that may be a secret. */
void esc_shape_value(struct esc_buf *buf, const struct esc_value *value, const char *name);
/* The member `properties`, unless the object is empty. */
void esc_shape_properties(struct esc_buf *buf, const struct esc_value *object, const char *name);
/* The member `exprs`, unless there are no values. It mirrors this one document, and no import. */
void esc_shape_exprs(struct esc_buf *buf, const struct esc_document *document,
		     struct esc_arena *arena);
