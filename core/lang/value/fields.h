/* Helpers for providers: read fields of inputs or of a JSON reply, and build outputs. A path is
 * keys joined by dots, such as "login.token", and the object may be NULL. Fields are borrowed from
 * the object, and new values live in the arena. The functions are thread-safe. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/unknown.h"

/* The value at the path. NULL if it is absent or null. */
const struct esc_value *esc_field(const struct esc_value *object, const char *path);
/* A string, or a number's digits. For anything else, ptr is NULL. No terminator is promised. */
struct esc_str esc_field_text(const struct esc_value *object, const char *path);
/* esc_field_text(), with a default for a field that is absent or empty. */
struct esc_str esc_field_text_or(const struct esc_value *object, const char *path,
				 const char *otherwise);
/* Reads a duration as seconds, with a default such as "1h". It fails for zero, or too long. */
int esc_field_seconds(const struct esc_value *object, const char *path, const char *otherwise,
		      int64_t *ret, struct esc_err *err);
/* Reads RFC 3339 as a time since 1970, dropping any fraction of a second. */
bool esc_field_time(const struct esc_value *object, const char *path, int64_t *ret);
/* Reads a positive count of seconds, as a number or a string, and gives `start` plus that. */
bool esc_field_lifetime(const struct esc_value *object, const char *path, int64_t start,
			int64_t *ret);

/* These copy the text into a new value. They return NULL if its ptr is NULL, or the time is 0. */
const struct esc_value *esc_plain_string(struct esc_arena *arena, struct esc_str text);
const struct esc_value *esc_secret_string(struct esc_arena *arena, struct esc_str text);
const struct esc_value *esc_time_string(struct esc_arena *arena, int64_t time);
/* The same value, marked secret. NULL stays NULL. */
const struct esc_value *esc_as_secret(struct esc_arena *arena, const struct esc_value *value);

/* ESC_OBJECT_OF(arena, { "key", value }, ...) leaves out each member whose value is NULL. */
#define ESC_OBJECT_OF(arena, ...)                                                                  \
	esc_object_of((arena), (const struct esc_output[]){ __VA_ARGS__, { NULL, NULL } })

struct esc_output {
	const char *key;
	const struct esc_value *value;
};

const struct esc_value *esc_object_of(struct esc_arena *arena, const struct esc_output *outputs);

/* For validating inputs: false only if it is certain that an object has both keys, or neither. */
bool esc_has_one_of(const struct esc_value *object, const char *first, const char *second);
/* For predicting output keys: whether this is an object whose keys are all known. */
bool esc_keys_are_certain(const struct esc_value *object);
