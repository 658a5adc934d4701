/* The `network` section of config.yaml, and the proxy variables that override it. The settings
 * live in the arena of the diagnostics that they were read with, and threads may share them. */
#pragma once

#include "client/http/address.h"
#include "client/http/section.h"
#include "client/http/url.h"

/* A zeroed structure has the defaults. */
struct esc_network {
	const char *config_folder; /* what relative paths start from; may be NULL */
	const char *proxy;
	const char *no_proxy; /* separated by commas */
	const char *ca_file;
	struct esc_ranges denied;
	int64_t connect_timeout;
	struct esc_patterns loopback; /* foreign environments that may use it */
};

void esc_network_read(const struct esc_node *node, struct esc_network *ret,
		      struct esc_diagnostics *diagnostics);
/* Whether the URL itself says that its host is this one. */
bool esc_network_is_loopback(const struct esc_url *url);
/* The proxy that serves a URL, or NULL. */
const char *esc_network_proxy(const struct esc_network *network, const struct esc_url *url);
