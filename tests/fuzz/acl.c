/* ACLs, as setfacl spells them and as the kernel hands them over, and modes. */
#include "fs/cache/acl.h"
#include "client/cli/access/acl.h"
#include "tests/fuzz/target.h"

static struct esc_policy through_attribute(const struct esc_policy *policy) {
	char bytes[ESC_ACL_BYTES_MAX];
	struct esc_policy again;
	REQUIRE(esc_acl_decode((struct esc_str){ bytes, esc_acl_encode(policy, bytes) }, &again) ==
		0);
	return again;
}

/* The kernel takes only entries that are in order, with no one named twice. */
static void require_valid(const struct esc_policy *policy) {
	struct esc_policy again = through_attribute(policy);
	REQUIRE(esc_policy_eq(policy, &again));
	for (size_t i = 0; i < policy->count; i++) {
		const struct esc_acl_entry *entry = &policy->entries[i];
		REQUIRE(entry->id != UINT32_MAX);
		REQUIRE(!i || entry[-1].is_group != entry->is_group || entry[-1].id < entry->id);
	}
}

static bool edit_acls(struct esc_acl_parser parser, const char *spec, bool removing,
		      struct esc_acls *acls) {
	struct esc_err err = { 0 };
	struct esc_acl_edit edit = *parser.edit;
	parser.edit = &edit;
	if (esc_acl_parse_entries(&parser, spec, removing, &err) < 0 ||
	    esc_acl_edit_apply(&edit, acls, &err) < 0) {
		REQUIRE(is_fit_message(err.msg));
		return false;
	}
	require_valid(&acls->access);
	if (acls->has_defaults)
		require_valid(&acls->defaults);
	return true;
}

/* Entries to set, and entries to remove. Setting them again changes nothing. */
TARGET(acl_text) {
	const char *to_set = esc_arena_copy(arena, next_part(arena, &input)).ptr;
	const char *to_remove = esc_arena_copy(arena, input).ptr;
	for (int flags = 0; flags < 4; flags++) {
		const struct esc_acl_parser parser = { arena, .all_default = flags & 1,
						       .edit = &(struct esc_acl_edit){
							       .keep_mask = flags & 2 } };
		struct esc_acls acls = { .access.mode = 0750 };
		if (!edit_acls(parser, to_set, false, &acls))
			return;
		struct esc_acls again = acls;
		REQUIRE(edit_acls(parser, to_set, false, &again));
		REQUIRE(esc_policy_eq(&acls.access, &again.access));
		REQUIRE(acls.has_defaults == again.has_defaults &&
			esc_policy_eq(&acls.defaults, &again.defaults));
		if (edit_acls(parser, to_remove, true, &again))
			REQUIRE(again.access.count <= acls.access.count);
	}
}

/* Entries that are out of order come back in order, and then stay so. */
TARGET(acl_attribute) {
	(void)arena;
	struct esc_policy policy;
	int rc = esc_acl_decode(input, &policy);
	if (rc < 0) {
		REQUIRE(rc == -EINVAL || rc == -E2BIG);
		return;
	}
	REQUIRE(policy.mode <= 0777 && (policy.has_acl || !policy.count));
	struct esc_policy once = through_attribute(&policy), twice = through_attribute(&once);
	REQUIRE(once.mode == policy.mode && once.count == policy.count &&
		once.group_rights == policy.group_rights);
	REQUIRE(esc_policy_eq(&once, &twice));
}

/* Whether it is valid does not depend on the mode, and applying it again changes nothing. */
TARGET(mode) {
	const char *text = esc_arena_copy(arena, input).ptr;
	mode_t none = 0, all = 0777;
	struct esc_err err = { 0 };
	int rc = esc_mode_apply(text, &none, &err);
	REQUIRE(esc_mode_apply(text, &all, NO_ERR) == rc);
	if (rc < 0) {
		REQUIRE(is_fit_message(err.msg));
		return;
	}
	REQUIRE(all <= 0777 && !(none & ~all));
	mode_t again = all;
	REQUIRE(esc_mode_apply(text, &again, NO_ERR) == 0 && again == all);
}
