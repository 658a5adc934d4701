/* Tagging and retracting revisions. Each takes `rwx`. */
#pragma once

#include "core/service/runtime/service.h"

enum {
	ESC_REASON_MAX = 500
};

/* Points the reference's tag at the target, and makes it if need be. */
int esc_env_tag(struct esc_service *service, const struct esc_caller *caller,
		const struct esc_ref *ref, const struct esc_version *target, struct esc_err *err);
/* The same for a tag that must be new, or else -EEXIST; or that must not, or else -ENOENT. */
int esc_env_tag_strictly(struct esc_service *service, const struct esc_caller *caller,
			 const struct esc_ref *ref, const struct esc_version *target, bool is_new,
			 struct esc_err *err);
int esc_env_untag(struct esc_service *service, const struct esc_caller *caller,
		  const struct esc_ref *ref, struct esc_err *err);

struct esc_retracting {
	struct esc_ref ref;
	bool all_before; /* every earlier revision, and not this one */
	/* Where their tags go. If NULL they must have none, and the history names the nearest
	 * earlier revision that stands, else the nearest later. */
	const struct esc_version *replacement;
	const char *reason; /* may be NULL */
};

/* -EINVAL, naming the tags, if it would move any without a replacement. A client calls it for a
 * service that has no such rule. */
int esc_retraction_check_tags(const struct esc_record *record,
			      const struct esc_retracting *retracting, struct esc_err *err);
int esc_env_retract(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_retracting *retracting, struct esc_err *err);
