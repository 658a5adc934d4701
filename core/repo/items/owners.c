#include "core/repo/items/owners.h"

struct walk {
	enum esc_owner_form form;
	struct esc_err *err;
	int rc; /* 1 once anything has changed; a failure stays */
};

static void add_result(struct walk *walk, int rc) {
	walk->rc = rc ? rc : walk->rc;
}

static void convert_member(struct walk *walk, json_t *object, const char *key,
			   enum esc_account_kind kind) {
	if (walk->rc >= 0)
		add_result(walk, esc_owner_convert(object, key, kind, walk->form, walk->err));
}

static void convert_element(struct walk *walk, json_t *array, size_t index,
			    enum esc_account_kind kind) {
	if (walk->rc >= 0)
		add_result(walk, esc_owner_convert_at(array, index, kind, walk->form, walk->err));
}

static void convert_policy(struct walk *walk, json_t *json) {
	convert_member(walk, json, "uid", ESC_USER);
	convert_member(walk, json, "gid", ESC_GROUP);
	json_t *entries = json_object_get(json_object_get(json, "acl"), "entries");
	for (size_t i = 0; i < json_array_size(entries); i++) {
		json_t *entry = json_array_get(entries, i);
		convert_element(walk, entry, 1,
				json_is_true(json_array_get(entry, 0)) ? ESC_GROUP : ESC_USER);
	}
}

static void convert_stamps(struct walk *walk, json_t *list) {
	for (size_t i = 0; i < json_array_size(list); i++)
		convert_member(walk, json_array_get(list, i), "uid", ESC_USER);
}

bool esc_owners_may_be_at(struct esc_str key) {
	struct esc_str part = esc_layout_env_part(key);
	return esc_str_starts(key, ESC_RECORD_PREFIX) || esc_str_starts(part, "tag/") ||
	       esc_str_starts(part, "revision/") || esc_str_starts(part, "grant/");
}

int esc_owners_convert(struct esc_str key, struct esc_str *value, enum esc_owner_form form,
		       struct esc_arena *arena, struct esc_err *err) {
	if (!esc_owners_may_be_at(key))
		return 0;
	json_error_t error;
	ESC_JSON(json) = json_loadb(value->ptr, value->len, 0, &error);
	if (!json && json_error_code(&error) == json_error_out_of_memory)
		return esc_fail_memory(err);
	struct walk walk = { .form = form, .err = err };
	convert_policy(&walk, json_object_get(json, "policy"));
	convert_policy(&walk, json_object_get(json, "defaults"));
	convert_stamps(&walk, json_object_get(json, "labels"));
	convert_stamps(&walk, json_object_get(json, "retractions"));
	convert_member(&walk, json, "uid", ESC_USER);
	json_t *groups = json_object_get(json, "groups");
	for (size_t i = 0; i < json_array_size(groups); i++)
		convert_element(&walk, groups, i, ESC_GROUP);
	if (walk.rc > 0)
		*value = esc_layout_encode(arena, json_incref(json));
	return arena->exhausted ? esc_fail_memory(err) : ESC_MIN(walk.rc, 0);
}
