#include "client/providers/rotators/pg_tls.h"

#include <arpa/inet.h>

#include "client/http/address.h"
#include "core/base/macros.h"

enum {
	HEADER_BYTES = 5 /* a type, and a length that counts itself but not the type */
};

static bool is_loopback(struct esc_str text) {
	static const char *const ranges[] = { "127.0.0.0/8", "::1" };
	struct esc_range address, range;
	for (size_t i = 0; i < ESC_COUNT(ranges); i++)
		if (esc_range_parse(text, &address) &&
		    esc_range_parse(esc_str_of(ranges[i]), &range) &&
		    esc_range_holds(&range, &address))
			return true;
	return false;
}

const char *esc_pg_default_ssl_mode(struct esc_str address) {
	return is_loopback(address) ? "prefer" : "verify-full";
}

enum esc_pg_request esc_pg_request_of(struct esc_str messages) {
	const struct esc_str cleartext = ESC_STR("R\0\0\0\x08\0\0\0\x03");
	while (messages.len) {
		uint32_t length;
		if (messages.len < HEADER_BYTES)
			return ESC_PG_INCOMPLETE;
		memcpy(&length, messages.ptr + 1, sizeof(length));
		if (ntohl(length) >= messages.len)
			return ESC_PG_INCOMPLETE;
		size_t size = 1 + (size_t)ntohl(length);
		if (esc_str_eq(esc_str_slice(messages, 0, size), cleartext))
			return ESC_PG_CLEARTEXT;
		messages = esc_str_slice(messages, size, messages.len);
	}
	return ESC_PG_OTHER;
}
