/* What acl_parse.c hands to acl_edit.c. */
#pragma once

#include "client/cli/access/acl_edit.h"

/* The entries that name no one come first. */
enum esc_acl_tag {
	ESC_ACL_OWNER,
	ESC_ACL_OWNING_GROUP,
	ESC_ACL_OTHER,
	ESC_ACL_MASK,
	ESC_ACL_NAMED,
};

struct esc_acl_step {
	enum {
		ESC_ACL_SET,
		ESC_ACL_REMOVE,
		ESC_ACL_STRIP /* the named entries and the mask or, of a default ACL, everything */
	} action;
	bool is_default;
	enum esc_acl_tag tag;
	struct esc_acl_entry entry;
};
