/* Where config.yaml is, and its text. A file that is missing is empty. */
#pragma once

#include "core/lang/yaml/yaml_read.h"

/* Check the arena. */
const char *esc_config_path(const char *folder, struct esc_arena *arena);
int esc_config_text(const char *folder, struct esc_arena *arena, struct esc_str *ret,
		    struct esc_err *err);

typedef void esc_config_reader(void *context, const struct esc_node *mapping,
			       struct esc_diagnostics *diagnostics);

/* Gives the settings, if there are any, to the reader. Fails if that or the parser finds an error.
 */
int esc_config_parse(const char *folder, struct esc_arena *arena, esc_config_reader *reader,
		     void *context, struct esc_err *err);
