/* Changing the `store` of config.yaml, and no other line. */
#pragma once

#include "core/lang/edit/rewrite.h"

struct esc_config {
	const char *path;
	const char *store; /* as it is written, or NULL */
	struct esc_draft draft;
};

/* Holds off other logins and logouts for as long as the descriptor that it returns is open. */
int esc_config_lock(const char *folder, struct esc_err *err);
int esc_config_read(const char *folder, struct esc_arena *arena, struct esc_config *ret,
		    struct esc_err *err);
/* NULL removes the setting. */
int esc_config_set_store(const struct esc_config *config, const char *store, struct esc_err *err);
