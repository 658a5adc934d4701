/* Which calls may use what belongs to this host: its plug-ins, and the services on its loopback.
 * A foreign environment (core/service/provider/call_origins.h) may only if config.yaml lists it. */
#pragma once

#include "client/providers/table.h"

int esc_authority_check_plugin(const struct esc_invocation *call,
			       const struct esc_plugin_rule *rule, struct esc_err *err);
/* Why an address in the call's inputs may not lead to loopback, in words that follow "it is"; or
 * NULL if it may. */
const char *esc_authority_loopback_objection(const struct esc_invocation *call);
