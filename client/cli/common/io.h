/* What commands read and print, on the main thread. Values bypass stdio, whose buffers are never
 * wiped. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/format/format.h"
#include "core/service/runtime/damage.h"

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

extern const struct esc_flag_spec esc_flag_pager;

typedef int esc_printer(void *context, struct esc_err *err);

/* Standard output leads to the pager during the call. Leaving the pager early is no failure. */
int esc_page(const struct esc_cli *cli, esc_printer *print, void *context, struct esc_err *err);
int esc_page_buf(const struct esc_cli *cli, const struct esc_buf *buf, struct esc_err *err);

/* For the result of listing a damaged store: moves the message of ESC_INCOMPLETE to `damage` and
 * returns 0, so that the rest of the list can be printed. */
static inline int esc_list_accept(int rc, struct esc_err *damage, struct esc_err *err) {
	return rc == ESC_INCOMPLETE ? esc_damage_defer(rc, damage, err) : rc;
}

/* For the result of printing that list: fails if it was incomplete. */
static inline int esc_list_conclude(int rc, const struct esc_err *damage, struct esc_err *err) {
	return rc == 0 && damage->msg[0]
		       ? esc_fail(err, -EIO, "the list is incomplete: %s", damage->msg)
		       : rc;
}
