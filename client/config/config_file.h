/* Reads config.yaml, and changes its `store` without touching any other line. A missing file
 * reads as empty. Results live in the arena. Hold esc_config_lock() around a change. */
#pragma once

#include "core/lang/edit/edit.h"
#include "core/lang/yaml/yaml_read.h"

typedef void esc_config_reader(void *context, const struct esc_node *mapping,
			       struct esc_diagnostics *diagnostics);

/* Passes the file's mapping, if it has one, to `reader`. Fails on any error in the diagnostics. */
int esc_config_parse(const char *folder, struct esc_arena *arena, esc_config_reader *reader,
		     void *context, struct esc_err *err);

struct esc_config {
	const char *path;
	const char *store; /* as it is written, or NULL */
	struct esc_yaml_doc draft;
};

/* Holds off other logins and logouts for as long as the descriptor that it returns is open. */
int esc_config_lock(const char *folder, struct esc_err *err);
int esc_config_read(const char *folder, struct esc_arena *arena, struct esc_config *ret,
		    struct esc_err *err);
/* NULL removes the setting. */
int esc_config_set_store(const struct esc_config *config, const char *store, struct esc_err *err);
