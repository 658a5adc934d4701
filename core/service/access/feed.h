/* The store's change feed, as much of it as one caller may know, for a mount on another host. */
#pragma once

#include "core/service/txn/op.h"

/* Gives the changes after a position. It names the environments that changed, if the caller could
 * list them, all that import them, if it could read those too, and "NAME/" where grants did. Where
 * names would not do, it says `everything`. So it does for a position that this very service did
 * not give, such as 0. A server waits some seconds for a change before it answers with none. */
ESC_DECLARE_OP(esc_wait_changes_op, uint64_t, struct esc_changes);
