/* A policy's ACL as the extended attribute that the kernel exchanges. */
#pragma once

#include "core/base/str.h"
#include "core/model/policy.h"

/* A header, the named entries, and those of the owner, the group, the mask and others. */
enum {
	ESC_ACL_BYTES_MAX = 4 + 8 * (ESC_ACL_ENTRIES_MAX + 4)
};

/* Returns the length. */
size_t esc_acl_encode(const struct esc_policy *policy, char ret[ESC_ACL_BYTES_MAX]);
/* Gives the mode and the ACL. -E2BIG for too many entries, else -EINVAL. */
int esc_acl_decode(struct esc_str bytes, struct esc_policy *ret);
