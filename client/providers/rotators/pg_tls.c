#include "client/providers/rotators/pg_tls.h"

#include <arpa/inet.h>
#include <netdb.h>

#include "client/http/address.h"

enum {
	HEADER_BYTES = 5 /* a type, and a length that counts itself but not the type */
};

static bool is_loopback(const char *address) {
	struct addrinfo *found;
	if (getaddrinfo(address, NULL, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found) !=
	    0)
		return false;
	bool result = esc_address_is_loopback(found->ai_addr);
	freeaddrinfo(found);
	return result;
}

const char *esc_pg_default_ssl_mode(const char *address) {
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
