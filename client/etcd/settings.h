/* How to reach etcd and log in: the store's address, and the etcd section of config.yaml. Results
 * live in the arena of the address or of the YAML. Any thread may call. */
#pragma once

#include "client/http/http.h"

/* A zeroed one has the defaults. */
struct esc_etcd_settings {
	struct esc_peer peer;
	const char *user, *password_file;
	int64_t timeout;
};

struct esc_etcd_address {
	const char **members; /* SCHEME://HOST:PORT */
	size_t count;
	const char *prefix; /* starts and ends with a slash */
};

/* Relative paths start from `folder`. */
void esc_etcd_settings_read(const struct esc_node *node, const char *folder,
			    struct esc_etcd_settings *ret, struct esc_diagnostics *diagnostics);
/* Reads etcd+http(s)://HOST:PORT[,HOST:PORT...]/PREFIX. */
int esc_etcd_address_parse(const char *text, struct esc_arena *arena, struct esc_etcd_address *ret,
			   struct esc_err *err);
