#include "core/model/policy.h"

#include "fs/cache/acl.h"
#include "tests/unit/check.h"

enum {
	IDS = 4,
	TURNS = 20000
};

static struct esc_policy random_policy(void) {
	struct esc_policy policy = { 1 + test_random(IDS), 1 + test_random(IDS), test_random(01000),
				     test_random(2) };
	if (!policy.has_acl)
		return policy;
	policy.group_rights = test_random(8);
	for (uint32_t i = 0; i < 2 * IDS; i++)
		if (test_random(3) == 0)
			policy.entries[policy.count++] =
				(struct esc_acl_entry){ 1 + i % IDS, i >= IDS, test_random(8) };
	return policy;
}

static struct esc_caller random_caller(gid_t groups[IDS]) {
	struct esc_caller caller = { 1 + test_random(IDS + 1), 1 + test_random(IDS + 1),
				     .groups = groups };
	for (gid_t gid = 1; gid <= IDS; gid++)
		if (test_random(3) == 0)
			groups[caller.group_count++] = gid;
	return caller;
}

TEST(a_file_is_readable_just_if_its_environment_opens) {
	for (int turn = 0; turn < TURNS; turn++) {
		gid_t groups[IDS];
		struct esc_caller caller = random_caller(groups);
		struct esc_policy policy = random_policy(), file, directory;
		esc_policy_derive(&policy, ESC_READ, ESC_READ, &file);
		esc_policy_derive(&policy, ESC_MAY_OPEN, ESC_MAY_SAVE, &directory);
		bool opens = esc_policy_allows(&policy, &caller, ESC_MAY_OPEN);
		CHECK(esc_policy_allows(&file, &caller, ESC_READ) == opens);
		CHECK(esc_policy_allows(&directory, &caller, ESC_SEARCH) == opens);
		CHECK(!esc_policy_allows(&file, &caller, ESC_WRITE));
		CHECK(esc_policy_allows(&directory, &caller, ESC_MAY_CREATE) ==
		      esc_policy_allows(&policy, &caller, ESC_MAY_SAVE));
	}
}

TEST(groups_are_ignored_only_where_they_cannot_matter) {
	int ignored = 0;
	for (int turn = 0; turn < TURNS; turn++) {
		gid_t groups[IDS];
		struct esc_caller caller = random_caller(groups), bare = { caller.uid, caller.gid };
		struct esc_policy policy = random_policy();
		if (esc_policy_needs_groups(&policy, &bare, ESC_MAY_OPEN))
			continue;
		ignored++;
		CHECK(esc_policy_allows(&policy, &caller, ESC_MAY_OPEN) ==
		      esc_policy_allows(&policy, &bare, ESC_MAY_OPEN));
	}
	CHECK(ignored > TURNS / 2);
}

TEST(rights_from_two_groups_do_not_add_up) {
	struct esc_policy policy = {
		1, 1, 0750, true, 0, 2, { { 7, true, ESC_READ }, { 8, true, ESC_SEARCH } }
	};
	struct esc_caller caller = { 2, 7, .groups = (gid_t[]){ 8 }, .group_count = 1 };
	CHECK(esc_policy_allows(&policy, &caller, ESC_READ));
	CHECK(esc_policy_allows(&policy, &caller, ESC_SEARCH));
	CHECK(!esc_policy_allows(&policy, &caller, ESC_MAY_OPEN));
}

TEST(an_acl_reads_back_from_its_attribute) {
	for (int turn = 0; turn < TURNS; turn++) {
		struct esc_policy policy = random_policy(), decoded;
		char bytes[ESC_ACL_BYTES_MAX];
		struct esc_str attribute = { bytes, esc_acl_encode(&policy, bytes) };
		CHECK(esc_acl_decode(attribute, &decoded) == 0);
		policy.uid = policy.gid = 0;
		CHECK(esc_policy_eq(&policy, &decoded));
		attribute.len--;
		CHECK(esc_acl_decode(attribute, &decoded) < 0);
	}
}
