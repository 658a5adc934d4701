/* Which environments import a given one. */
#pragma once

#include "core/service/txn/op.h"

struct esc_referrer {
	struct esc_version version; /* of the import, as it is pinned */
	struct esc_name name;       /* of the importer */
	uint32_t revision;          /* of the importer */
};

/* By version (the latest, then numbers, then tags), then by importer. */
struct esc_referrers {
	struct esc_referrer *items;
	size_t count;
};

void esc_referrers_sort(struct esc_referrers *list);

struct esc_referrers_args {
	struct esc_name name;
	bool all_revisions;
};

/* Those whose latest revision imports it or, with `all_revisions`, any revision that stands.
 * It takes `r`. */
ESC_DECLARE_OP(esc_referrers_op, struct esc_referrers_args, struct esc_referrers);
/* The same without an access check. The cached items of "NAME/" are invalidated when the answer
 * changes. */
int esc_record_referrers(struct esc_service *service, const struct esc_record *record,
			 bool all_revisions, struct esc_arena *arena, struct esc_referrers *ret,
			 struct esc_err *err);
