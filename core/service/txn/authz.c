#include "core/service/txn/authz.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/model/user.h"

struct rights_text {
	char text[sizeof("rwx")];
};

static struct rights_text spell_rights(enum esc_rights rights) {
	struct rights_text it;
	snprintf(it.text, sizeof(it.text), "%s%s%s", rights & ESC_READ ? "r" : "",
		 rights & ESC_WRITE ? "w" : "", rights & ESC_SEARCH ? "x" : "");
	return it;
}

/* An ACL entry replaces what the user has, so the one that is suggested must include that. */
static enum esc_rights with_present_rights(const struct esc_policy *policy,
					   const struct esc_caller *caller,
					   enum esc_rights rights) {
	static const enum esc_rights each[] = { ESC_READ, ESC_WRITE, ESC_SEARCH };
	for (size_t i = 0; i < ESC_COUNT(each); i++)
		if (esc_policy_allows(policy, caller, each[i]))
			rights |= each[i];
	return rights;
}

/* The caller has reached the record, so `stat` would tell it the owner too. */
static int refuse(const struct esc_record *record, const struct esc_caller *caller,
		  enum esc_rights rights, struct esc_err *err) {
	if (caller->is_nonblocking) /* the user database may be slow, and it will ask again */
		return -EACCES;
	const struct esc_policy *policy = &record->policy;
	struct esc_user_name who = esc_user_phrase(caller->uid),
			     owner = esc_user_phrase(policy->uid);
	if (record->name.level == ESC_ROOT)
		return esc_fail(err, -EACCES,
				"permission denied: %s needs %s on the top of the store; ask its "
				"owner, %s, to make the org",
				who.text, spell_rights(rights).text, owner.text);
	bool is_owner = caller->uid == policy->uid;
	return esc_fail(err, -EACCES,
			"permission denied: %s needs %s on %s; its owner, %s, can give that with "
			"`escfs env access %s%s -m u:%s:%s`",
			who.text, spell_rights(rights).text, record->name.text, owner.text,
			record->name.text, record->name.level < ESC_ENV ? "/" : "",
			is_owner ? "" : esc_user_name(caller->uid).text,
			spell_rights(with_present_rights(policy, caller, rights)).text);
}

int esc_authz_rights(const struct esc_record *record, const struct esc_caller *caller,
		     enum esc_rights rights, struct esc_err *err) {
	int rc = esc_record_must_exist(record, err);
	if (rc == 0 && rights && record->is_closed)
		return esc_fail(err, -EACCES,
				"permission denied: the token may not read %s; its owner can give "
				"the token's user rx with `escfs env access`",
				record->name.text);
	if (rc < 0 || esc_policy_allows(&record->policy, caller, rights))
		return rc;
	return refuse(record, caller, rights, err);
}

bool esc_revision_is_past(const struct esc_record *record, uint32_t revision) {
	for (size_t i = 0; i < record->tag_count; i++)
		if (record->tags[i].revision == revision)
			return false;
	return revision != record->latest;
}

bool esc_revision_takes_rwx(const struct esc_record *record, uint32_t revision) {
	return !record->history_readable && esc_revision_is_past(record, revision);
}

int esc_authz_revision(const struct esc_record *record, const struct esc_caller *caller,
		       uint32_t revision, struct esc_err *err) {
	if (!esc_revision_takes_rwx(record, revision) ||
	    esc_policy_allows(&record->policy, caller, ESC_MAY_SAVE))
		return 0;
	if (caller->is_nonblocking)
		return -EACCES;
	return esc_fail(
		err, -EACCES,
		"permission denied: %s needs rwx on %s for revision %" PRIu32
		", which is neither the latest nor tagged; its owner, %s, can tag it, or run "
		"`escfs env settings set %s history-readable true`",
		esc_user_phrase(caller->uid).text, record->name.text, revision,
		esc_user_phrase(record->policy.uid).text, record->name.text);
}

int esc_authz_version(const struct esc_record *record, const struct esc_caller *caller,
		      const struct esc_version *version, uint32_t *ret, struct esc_err *err) {
	int rc = esc_record_readable(record, version, ret, err);
	return rc != 0 ? rc : esc_authz_revision(record, caller, *ret, err);
}

static bool is_admin(const struct esc_record *record, const struct esc_caller *caller) {
	return !record->is_closed && esc_policy_is_admin(&record->policy, caller);
}

int esc_authz_admin(const struct esc_record *record, const struct esc_caller *caller,
		    struct esc_err *err) {
	int rc = esc_record_must_exist(record, err);
	if (rc < 0 || is_admin(record, caller))
		return rc;
	const char *name = record->name.level == ESC_ROOT ? "the store" : record->name.text;
	if (record->is_closed || caller->is_nonblocking)
		return esc_fail(err, -EPERM,
				"permission denied: only root or the owner of %s may do this",
				name);
	return esc_fail(
		err, -EPERM,
		"permission denied: only root or the owner of %s may do this; you are %s, so "
		"ask %s",
		name, esc_user_phrase(caller->uid).text, esc_user_phrase(record->policy.uid).text);
}

int esc_authz_store(const struct esc_service *service, const struct esc_caller *caller,
		    struct esc_err *err) {
	struct esc_record top = esc_catalog_root(service);
	return esc_authz_admin(&top, caller, err);
}

bool esc_authz_owns_store(const struct esc_service *service, const struct esc_caller *caller) {
	struct esc_record top = esc_catalog_root(service);
	return is_admin(&top, caller);
}

int esc_authz_reach(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_cached **ret, struct esc_err *err) {
	for (enum esc_level level = ESC_ROOT; level < name->level; level++) {
		struct esc_name ancestor = esc_name_ancestor(name, level);
		ESC_HELD(held);
		int rc =
			esc_catalog_record(service, &ancestor, esc_blocking_of(caller), &held, err);
		if (rc < 0)
			return rc;
		const struct esc_record *record = held->content;
		rc = record->exists ? esc_authz_rights(record, caller, ESC_SEARCH, err) : 0;
		if (rc < 0)
			return rc;
	}
	return esc_catalog_record(service, name, esc_blocking_of(caller), ret, err);
}

int esc_authz_find(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, enum esc_rights rights, struct esc_cached **ret,
		   struct esc_err *err) {
	int rc = esc_service_sync(service, esc_blocking_of(caller), err);
	if (rc == 0)
		rc = esc_authz_reach(service, caller, name, ret, err);
	return rc != 0 ? rc : esc_authz_rights((*ret)->content, caller, rights, err);
}
