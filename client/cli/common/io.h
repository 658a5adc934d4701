/* What commands read and print. Values bypass stdio, whose buffers are never wiped. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/format/format.h"

extern const struct esc_flag_spec esc_flag_output;

/* Reads a file, or standard input for "-", up to the limit on a definition. */
int esc_read_definition(const char *path, struct esc_arena *arena, struct esc_str *ret,
			struct esc_err *err);
/* What diagnostics call that file. */
struct esc_str esc_file_label(const char *path);

/* From now on, whatever is in that buffer is reported before anything is printed. Takes NULL. */
void esc_print_after(struct esc_buf *diagnostics);
int esc_print(struct esc_str text, struct esc_err *err);
int esc_print_buf(const struct esc_buf *buf, struct esc_err *err);
int esc_print_value(const struct esc_format *format, const struct esc_value *value,
		    struct esc_err *err);

/* Returns 1 for JSON and 0 for text. */
int esc_wants_json(const struct esc_cli *cli, struct esc_err *err);
