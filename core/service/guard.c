#include "core/service/guard.h"

static const char *shown_name(const struct esc_record *record) {
	return record->name.level == ESC_ROOT ? "the top of the store" : record->name.text;
}

int esc_guard_rights(const struct esc_record *record, const struct esc_caller *caller,
		     enum esc_rights rights, struct esc_err *err) {
	int rc = esc_record_must_exist(record, err);
	if (rc == 0 && rights && record->is_closed)
		return esc_fail(err, -EACCES, "permission denied: the token may not read %s",
				record->name.text);
	if (rc < 0 || esc_policy_allows(&record->policy, caller, rights))
		return rc;
	return esc_fail(err, -EACCES,
			"permission denied: user %u needs %s%s%s on %s; ask its owner", caller->uid,
			rights & ESC_READ ? "r" : "", rights & ESC_WRITE ? "w" : "",
			rights & ESC_SEARCH ? "x" : "", shown_name(record));
}

int esc_guard_admin(const struct esc_record *record, const struct esc_caller *caller,
		    struct esc_err *err) {
	int rc = esc_record_must_exist(record, err);
	if (rc < 0 || (!record->is_closed && esc_policy_is_admin(&record->policy, caller)))
		return rc;
	return esc_fail(err, -EPERM, "permission denied: only root or the owner of %s may do this",
			shown_name(record));
}

int esc_guard_store(const struct esc_service *service, const struct esc_caller *caller,
		    struct esc_err *err) {
	struct esc_record top = esc_catalog_top(service);
	return esc_guard_admin(&top, caller, err);
}

bool esc_guard_owns_store(const struct esc_service *service, const struct esc_caller *caller) {
	return esc_guard_store(service, caller, &(struct esc_err){ 0 }) == 0;
}

int esc_guard_reach(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_cached **ret, struct esc_err *err) {
	for (enum esc_level level = ESC_ROOT; level < name->level; level++) {
		struct esc_name ancestor = esc_name_ancestor(name, level);
		ESC_HELD(held);
		int rc =
			esc_catalog_record(service, &ancestor, esc_patience_of(caller), &held, err);
		if (rc < 0)
			return rc;
		const struct esc_record *record = held->content;
		rc = record->exists ? esc_guard_rights(record, caller, ESC_SEARCH, err) : 0;
		if (rc < 0)
			return rc;
	}
	return esc_catalog_record(service, name, esc_patience_of(caller), ret, err);
}

int esc_guard_find(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, enum esc_rights rights, struct esc_cached **ret,
		   struct esc_err *err) {
	int rc = esc_service_catch_up(service, esc_patience_of(caller), err);
	if (rc == 0)
		rc = esc_guard_reach(service, caller, name, ret, err);
	return rc != 0 ? rc : esc_guard_rights((*ret)->content, caller, rights, err);
}
