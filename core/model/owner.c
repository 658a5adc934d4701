#include "core/model/owner.h"

#include "core/model/idmap.h"

json_t *esc_owner_json(uint32_t id) {
	const char *unmapped = esc_unmapped_id_name(id);
	if (unmapped)
		return json_string(unmapped);
	return esc_unmapped_id_is_lost(id) ? NULL : json_integer(id);
}

int esc_owner_read(const json_t *json, enum esc_account_kind kind, uint32_t *ret,
		   struct esc_err *err) {
	if (json_is_string(json))
		return esc_idmap_resolve(kind, esc_str_of(json_string_value(json)), ret, err);
	*ret = (uint32_t)json_integer_value(json);
	return json_is_integer(json) ? 0 : -EINVAL;
}

/* Returns 0 if the value can stay, or 1 with its replacement, which is NULL if memory is short. */
static int convert(const json_t *json, enum esc_account_kind kind, enum esc_owner_form form,
		   json_t **ret, struct esc_err *err) {
	uint32_t id = (uint32_t)json_integer_value(json);
	struct esc_user_name name;
	int rc;
	if (form == ESC_BY_NAME ? id == 0 : !json_is_string(json))
		return 0;
	if (form == ESC_BY_NAME) {
		rc = esc_idmap_principal(kind, id, &name, err);
		*ret = rc == 0 ? json_string(name.text) : NULL;
	} else {
		rc = esc_owner_read(json, kind, &id, err);
		*ret = rc == 0 ? esc_owner_json(id) : NULL;
	}
	return rc < 0 ? rc : 1;
}

int esc_owner_convert(json_t *object, const char *key, enum esc_account_kind kind,
		      enum esc_owner_form form, struct esc_err *err) {
	json_t *converted = NULL;
	int rc = convert(json_object_get(object, key), kind, form, &converted, err);
	return rc > 0 && json_object_set_new(object, key, converted) < 0 ? esc_fail_memory(err)
									 : rc;
}

int esc_owner_convert_at(json_t *array, size_t index, enum esc_account_kind kind,
			 enum esc_owner_form form, struct esc_err *err) {
	json_t *converted = NULL;
	int rc = convert(json_array_get(array, index), kind, form, &converted, err);
	return rc > 0 && json_array_set_new(array, index, converted) < 0 ? esc_fail_memory(err)
									 : rc;
}
