/* The table of the operations that the RPC serves, and the headers that declare them. txn/op.h says
 * how to call one, and how to add one. */
#pragma once

#include "core/service/access/access.h"
#include "core/service/access/audit_log.h"
#include "core/service/access/feed.h"
#include "core/service/access/grant.h"
#include "core/service/env/apply.h"
#include "core/service/env/browse.h"
#include "core/service/env/edit.h"
#include "core/service/env/env.h"
#include "core/service/env/open.h"
#include "core/service/env/referrer.h"
#include "core/service/env/save.h"
#include "core/service/env/version.h"
#include "core/service/oidc/keys.h"
#include "core/service/rotation/rotate.h"
#include "core/service/rotation/schedule.h"
#include "core/service/token/token.h"

/* Every kind of audit event, separated by `|`. */
extern const char esc_event_kinds[];

/* NULL if there is none of that name. */
const struct esc_op *esc_op_find(struct esc_str name);
