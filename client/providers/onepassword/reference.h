/* A 1Password secret reference, and the two ways to read one. Its parts borrow from its text.
 * Any thread may call. */
#pragma once

#include "core/service/provider/provider.h"

/* op://VAULT/ITEM/[SECTION/]FIELD[?QUERY] */
struct esc_1password_ref {
	struct esc_str text;
	struct esc_str vault, item, section, field;
	struct esc_str attribute; /* which the query asks for; empty if it names none */
	bool has_other_query;
	bool is_one_time_code;
};

/* Each gives the bytes, in the call's arena. */
int esc_1password_read_by_op(const struct esc_invocation *call,
			     const struct esc_1password_ref *reference, struct esc_str *ret,
			     struct esc_err *err);
int esc_1password_read_by_connect(const struct esc_invocation *call,
				  const struct esc_1password_ref *reference, struct esc_str *ret,
				  struct esc_err *err);
