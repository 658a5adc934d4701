/* A desk's `edit`, for a service that is elsewhere. */
#pragma once

#include "core/service/conn.h"

/* Reads the definition, has it edited and saves it on that base, again and again while someone else
 * saves first. The cipher is as in struct esc_editing. */
int esc_edit_by_saving(struct esc_conn *conn, const struct esc_name *name,
		       const struct esc_cipher *cipher, esc_editor *editor, void *context,
		       struct esc_buf *diagnostics, struct esc_err *err);
