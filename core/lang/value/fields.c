#include "core/lang/value/fields.h"

#include "core/base/clock.h"

const struct esc_value *esc_field(const struct esc_value *object, const char *path) {
	struct esc_str rest = esc_str_of(path), key;
	for (bool more = true; more;) {
		more = esc_str_cut(rest, '.', &key, &rest);
		object = esc_value_member(object, key);
	}
	return object && object->kind != ESC_NULL ? object : NULL;
}

struct esc_str esc_field_text(const struct esc_value *object, const char *path) {
	const struct esc_value *value = esc_field(object, path);
	if (!value || (value->kind != ESC_STRING && value->kind != ESC_NUMBER))
		return (struct esc_str){ 0 };
	return value->text.len ? value->text : ESC_STR("");
}

struct esc_str esc_field_text_or(const struct esc_value *object, const char *path,
				 const char *otherwise) {
	struct esc_str text = esc_field_text(object, path);
	return text.len ? text : esc_str_of(otherwise);
}

int esc_field_seconds(const struct esc_value *object, const char *path, const char *otherwise,
		      int64_t *ret, struct esc_err *err) {
	int64_t duration;
	if (!esc_duration_parse(esc_field_text_or(object, path, otherwise), &duration) ||
	    duration < ESC_SECOND)
		return esc_fail(err, -EINVAL, "%s must be a duration above zero, such as %s", path,
				otherwise);
	*ret = duration / ESC_SECOND;
	return 0;
}

bool esc_field_time(const struct esc_value *object, const char *path, int64_t *ret) {
	return esc_time_parse(esc_field_text(object, path), ret);
}

bool esc_field_lifetime(const struct esc_value *object, const char *path, int64_t start,
			int64_t *ret) {
	uint32_t seconds;
	if (!esc_str_to_u32(esc_field_text(object, path), &seconds) || !seconds)
		return false;
	*ret = start + seconds * ESC_SECOND;
	return true;
}

const struct esc_value *esc_plain_string(struct esc_arena *arena, struct esc_str text) {
	return text.ptr ? esc_make_string(ESC_BUILDER(arena), esc_arena_copy(arena, text)) : NULL;
}

const struct esc_value *esc_secret_string(struct esc_arena *arena, struct esc_str text) {
	return esc_as_secret(arena, esc_plain_string(arena, text));
}

const struct esc_value *esc_time_string(struct esc_arena *arena, int64_t time) {
	const time_t seconds = time / ESC_SECOND;
	struct tm utc;
	char text[32];
	if (!time || !gmtime_r(&seconds, &utc) ||
	    !strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &utc))
		return NULL;
	return esc_plain_string(arena, esc_str_of(text));
}

const struct esc_value *esc_as_secret(struct esc_arena *arena, const struct esc_value *value) {
	return value ? esc_make_alias(ESC_BUILDER(arena, .flags = ESC_SECRET), value) : NULL;
}

const struct esc_value *esc_object_of(struct esc_arena *arena, const struct esc_output *outputs) {
	struct esc_member *members = NULL;
	size_t count = 0;
	for (; outputs->key; outputs++)
		if (outputs->value)
			ESC_APPEND(arena, members, count,
				   (struct esc_member){ esc_str_of(outputs->key), outputs->value });
	return count ? esc_make_object(ESC_BUILDER(arena), members, count) : &esc_empty_object;
}

bool esc_has_one_of(const struct esc_value *object, const char *first, const char *second) {
	if (object->kind != ESC_OBJECT)
		return true;
	int count = (esc_field(object, first) != NULL) + (esc_field(object, second) != NULL);
	return count == 1 || (count == 0 && object->rest);
}

bool esc_keys_are_certain(const struct esc_value *object) {
	return object && object->kind == ESC_OBJECT && !object->rest;
}
