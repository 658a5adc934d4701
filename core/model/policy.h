/* Who may do what: an owner, a group, a mode and a POSIX ACL, checked as Linux checks them. A
 * policy is a plain value, and a caller borrows what it points to. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum esc_rights {
	ESC_SEARCH = 1,
	ESC_WRITE = 2,
	ESC_READ = 4,
	ESC_MAY_OPEN = ESC_READ | ESC_SEARCH,
	ESC_MAY_CREATE = ESC_WRITE | ESC_SEARCH,
	ESC_MAY_SAVE = ESC_READ | ESC_WRITE | ESC_SEARCH,
};

enum {
	ESC_ACL_ENTRIES_MAX = 128
};

struct esc_acl_entry {
	uint32_t id;
	bool is_group;
	uint8_t rights;
};

struct esc_policy {
	uid_t uid;
	gid_t gid;
	uint16_t mode; /* 0777 at most. With an ACL, its group bits are the mask. */
	bool has_acl;
	uint8_t group_rights; /* with an ACL, those of the owning group */
	uint32_t count;
	struct esc_acl_entry entries[ESC_ACL_ENTRIES_MAX]; /* named users, then named groups */
};

/* What is known of a caller who came with a token. */
struct esc_bearer {
	const char *id, *name;
	/* The user's groups that the token lacks. They grant nothing, but can still deny access. */
	const gid_t *withheld;
	size_t withheld_count;
};

struct esc_caller {
	uid_t uid;
	gid_t gid;
	pid_t pid;       /* 0 if unknown */
	const char *exe; /* NULL if unknown */
	/* For the audit log: the token that a request came with, and from where. Each may be NULL.
	 */
	const char *token_name, *address;
	const gid_t *groups; /* supplementary; NULL if unknown */
	size_t group_count;
	const struct esc_bearer *bearer; /* NULL without a token */
	/* The caller cannot wait. An operation that allows this fails, unaudited, if the caches
	 * cannot answer, and the caller then asks again from a thread that may block. */
	bool is_nonblocking;
};

bool esc_policy_eq(const struct esc_policy *a, const struct esc_policy *b);
bool esc_caller_in_group(const struct esc_caller *caller, gid_t gid);
bool esc_policy_is_admin(const struct esc_policy *policy, const struct esc_caller *caller);
bool esc_policy_allows(const struct esc_policy *policy, const struct esc_caller *caller,
		       enum esc_rights rights);
/* Whether supplementary groups, which can be slow to find, could change esc_policy_allows(). */
bool esc_policy_needs_groups(const struct esc_policy *policy, const struct esc_caller *caller,
			     enum esc_rights rights);
/* The policy of something inside an environment: `opening` for whoever may open the environment,
 * `saving` for whoever may save it too, and nothing for anyone else. */
void esc_policy_derive(const struct esc_policy *policy, enum esc_rights opening,
		       enum esc_rights saving, struct esc_policy *ret);
/* Adds the named entries of a default ACL to a new policy, with a mask that lets them work. */
void esc_policy_inherit(struct esc_policy *policy, const struct esc_policy *defaults);
