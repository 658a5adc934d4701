/* Who a token stands for. */
#pragma once

#include "core/service/token/token.h"

/* How long the user database is believed. */
#define ESC_ACCOUNTS_TTL (5 * ESC_SECOND)

/* The content is a `struct esc_caller` with a bearer, and no process. -EKEYREJECTED, with no
 * message, for a token that is not in force. */
int esc_token_login(struct esc_service *service, struct esc_str text, enum esc_blocking blocking,
		    struct esc_cached **ret, struct esc_err *err);
