/* What commands read, ask and print, on the main thread. Values bypass stdio, whose buffers are
 * never wiped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "client/cli/common/cli.h"
#include "core/format/format.h"
#include "core/lang/value/path.h"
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
/* For messages only: the text passes through memory that is not wiped. */
__attribute__((format(printf, 2, 3))) int esc_printf(struct esc_err *err, const char *format, ...);
int esc_print_buf(const struct esc_buf *buf, struct esc_err *err);

/* Sets cli->json from --output. main.c calls it before any command runs. */
int esc_cli_read_output(struct esc_cli *cli, struct esc_err *err);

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

extern const struct esc_flag_spec esc_flag_allow_empty;

/* Prompts on a terminal, without echo. Otherwise it reads standard input exactly, except that a
 * single line of text loses its line break. An empty secret is an error. */
int esc_read_secret(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* The same, but the secret may be empty. */
int esc_read_any_secret(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* Waits for a line on standard input. False at its end, or if `signals`, a signalfd, is ready. */
bool esc_wait_for_enter(int signals);

extern const struct esc_flag_spec esc_flag_yes;

/* Whether --yes or PULUMI_SKIP_CONFIRMATIONS makes asking unnecessary. */
bool esc_is_confirmed(const struct esc_cli *cli);
/* -ECANCELED unless the user types the answer. */
int esc_confirm_removal(struct esc_str what, const char *answer, struct esc_err *err);

/* Reads a duration, as that long ago, or `YYYY-MM-DD[THH:MM[:SS[.F]][Z|+HH:MM]]`, with a space for
 * the T if one likes. With no zone it is local time, unless `utc`. */
bool esc_parse_time(const char *text, bool utc, int64_t *ret);
