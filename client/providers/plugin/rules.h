/* The `plugins` section of config.yaml. */
#pragma once

#include "client/http/section.h"

struct esc_plugin_rule {
	struct esc_str name;
	bool is_limited; /* to these environments */
	struct esc_patterns environments;
	int64_t timeout; /* 0 for the usual one */
};

struct esc_plugins {
	const char *folder; /* NULL if there is no configuration */
	struct esc_plugin_rule *rules;
	size_t rule_count;
};

void esc_plugins_read(const struct esc_node *node, struct esc_plugins *ret,
		      struct esc_diagnostics *diagnostics);

/* Whether it is the name of a visible file in the folder itself. */
bool esc_plugin_name_is_valid(struct esc_str name);
/* A plug-in that is not mentioned has a zeroed rule. */
struct esc_plugin_rule esc_plugin_rule_of(const struct esc_plugins *plugins, struct esc_str name);
