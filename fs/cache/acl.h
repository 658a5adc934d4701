/* Converts between a policy and the kernel's system.posix_acl_* attributes. It keeps no state. */
#pragma once

#include "core/base/str.h"
#include "core/model/policy.h"

/* A header, the named entries, and those of the owner, the group, the mask and others. */
enum {
	ESC_ACL_BYTES_MAX = 4 + 8 * (ESC_ACL_ENTRIES_MAX + 4)
};

/* Returns the length. */
size_t esc_acl_encode(const struct esc_policy *policy, char ret[ESC_ACL_BYTES_MAX]);
/* Sets only the mode and the ACL. -E2BIG for too many entries, or -EINVAL. */
int esc_acl_decode(struct esc_str bytes, struct esc_policy *ret);
