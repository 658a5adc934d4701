/* The rules that protect a password on its way to PostgreSQL. The functions are pure, and need
 * no libpq. */
#pragma once

#include "core/base/str.h"

/* libpq's sslmode for a rotator that names none. `address` is numeric. */
const char *esc_pg_default_ssl_mode(const char *address);

enum esc_pg_request {
	ESC_PG_INCOMPLETE, /* the last message is cut short */
	ESC_PG_CLEARTEXT,  /* one of them asks for the password itself */
	ESC_PG_OTHER,
};

/* Reads the messages that a server has sent during a login. */
enum esc_pg_request esc_pg_request_of(struct esc_str messages);
