/* Finding all the damage in the audit log, and joining its chains across what is set aside. */
#pragma once

#include "core/repo/items/layout.h"

/* Calls `damaged` for each entry, head or anchor that does not verify, and with an item of version
 * 0 for each place where something is missing. To repair, the visitor must remove the item. The log
 * then verifies again, and has a gap that says so. */
int esc_log_check(struct esc_repo *repo, bool repair, esc_item_visitor *damaged, void *context,
		  struct esc_err *err);
