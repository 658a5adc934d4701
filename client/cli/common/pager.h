/* Long output on a terminal goes through --pager, $PAGER or less. */
#pragma once

#include "client/cli/common/cli.h"

extern const struct esc_flag_spec esc_flag_pager;

typedef int esc_printer(void *context, struct esc_err *err);

/* Standard output leads to the pager during the call. Leaving the pager early is no failure. */
int esc_page(const struct esc_cli *cli, esc_printer *print, void *context, struct esc_err *err);
int esc_page_buf(const struct esc_cli *cli, const struct esc_buf *buf, struct esc_err *err);
