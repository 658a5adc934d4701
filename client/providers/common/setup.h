/* What config.yaml sets for providers, and the checks of who may use this host's plug-ins and
 * loopback services. A foreign environment (see struct esc_origin) may only if config.yaml lists
 * it. The setup is constant once it is read, and threads may share it. */
#pragma once

#include "client/http/network.h"
#include "client/providers/common/endpoints.h"
#include "core/service/provider/provider.h"

struct esc_plugin_rule {
	struct esc_str name;
	bool is_limited; /* to these environments */
	struct esc_patterns environments;
	int64_t timeout; /* 0 for the default */
};

struct esc_plugins {
	const char *folder; /* NULL if there is no configuration */
	struct esc_plugin_rule *rules;
	size_t rule_count;
};

void esc_plugins_read(const struct esc_node *node, struct esc_plugins *ret,
		      struct esc_diagnostics *diagnostics);

/* Whether the name is that of a visible file directly in the plug-in folder. */
bool esc_plugin_name_is_valid(struct esc_str name);
/* A plug-in that is not mentioned has a zeroed rule. */
struct esc_plugin_rule esc_plugin_rule_of(const struct esc_plugins *plugins, struct esc_str name);

/* What the administrator has set. It is the `setup` of each call. */
struct esc_provider_setup {
	struct esc_network network;
	struct esc_vendor_endpoints endpoints;
	struct esc_plugins plugins;
	const struct esc_peer *peer; /* set only in a key service's own copy */
};

/* Fails with -EACCES unless config.yaml lets the environments behind the call use the plug-in. */
int esc_plugin_check_allowed(const struct esc_invocation *call, const struct esc_plugin_rule *rule,
			     struct esc_err *err);
/* Why an address in the call's inputs may not lead to loopback, in words that follow "it is"; or
 * NULL if it may. */
const char *esc_loopback_deny_reason(const struct esc_invocation *call);
