/* The store's change feed, as much of it as one caller may know, for a mount on another host. */
#pragma once

#include "core/service/txn/op.h"

/* Gives the changes after a position. The result names each changed environment that the caller
 * could list, each importer of one that the caller could also read, and "NAME/" where grants
 * changed. `everything` is set where names are not enough, and for a position that this service did
 * not give, such as 0. A server waits some seconds for a change before it answers with none. */
ESC_DECLARE_OP(esc_wait_changes_op, uint64_t, struct esc_changes);
