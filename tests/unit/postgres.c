/* The rules for a connection to PostgreSQL are tested on their own, with no connection. */
#include "client/providers/rotators/pg_tls.h"
#include "tests/unit/check.h"

static bool is_verified(const char *address) {
	return strcmp(esc_pg_default_ssl_mode(address), "verify-full") == 0;
}

TEST(a_database_is_verified_by_default_unless_it_is_on_loopback) {
	CHECK(is_verified("10.0.0.5") && is_verified("128.0.0.1") && is_verified("2001:db8::1"));
	CHECK(is_verified("::ffff:10.0.0.5"));
	CHECK(!is_verified("127.0.0.1") && !is_verified("127.8.9.1") && !is_verified("::1"));
}

TEST(a_request_for_the_password_is_found_behind_other_messages) {
	const struct esc_str both = ESC_STR("v\0\0\0\x0c\0\0\0\0\0\0\0\0R\0\0\0\x08\0\0\0\x03");
	CHECK(esc_pg_request_of(both) == ESC_PG_CLEARTEXT);
	for (size_t len = 1; len < both.len; len++)
		CHECK(esc_pg_request_of(esc_str_slice(both, 0, len)) ==
		      (len == 13 ? ESC_PG_OTHER : ESC_PG_INCOMPLETE));
	CHECK(esc_pg_request_of(ESC_STR("R\0\0\0\x08\0\0\0\0")) == ESC_PG_OTHER);
}
