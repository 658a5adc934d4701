/* Writes the parts that replies share, in the shapes that the API's clients decode. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/lang/value/json.h"
#include "core/model/record.h"

/* Each is in UTC. */
enum esc_time_form {
	ESC_TIME_RFC_3339,
	ESC_TIME_SECONDS,      /* 2026-01-02 15:04:05 */
	ESC_TIME_MILLISECONDS, /* 2026-01-02 15:04:05.000 */
};

/* The time 0, which is never, is the empty text. */
void esc_shape_time(struct esc_json_writer *out, const char *key, int64_t time,
		    enum esc_time_form form);
/* The two members ROLELogin and ROLEName. */
void esc_shape_user(struct esc_json_writer *out, const char *role, uid_t uid);
/* The members that tell when a tag was last set, and by whom. */
void esc_shape_edited(struct esc_json_writer *out, struct esc_author_stamp mark);
/* The two members `project` and `name`. */
void esc_shape_environment(struct esc_json_writer *out, const struct esc_name *name);

void esc_shape_range(struct esc_json_writer *out, const char *key, const struct esc_place *place);
/* A Value. Each node has a whole trace: its own place, or else that of what holds it, or else the
 * start of the environment of that name. What it overrides is left out: that may be a secret. */
void esc_shape_value(struct esc_json_writer *out, const struct esc_value *value, const char *name);
/* The member `properties`, unless the object is empty. */
void esc_shape_properties(struct esc_json_writer *out, const struct esc_value *object,
			  const char *name);
/* The member `exprs`, unless there are no values. It mirrors this one document, and no import. */
void esc_shape_exprs(struct esc_json_writer *out, const struct esc_document *document,
		     struct esc_arena *arena);
