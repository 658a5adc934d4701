/* IP addresses and ranges, and the check that keeps requests away from link-local addresses and
 * cloud metadata services. The functions are pure and thread-safe, and return static text. */
#pragma once

#include <sys/socket.h>

#include "core/base/str.h"

/* An IPv4 range is held in its IPv6 form, ::ffff:A.B.C.D. One address is a range of 128 bits. */
struct esc_range {
	unsigned char bytes[16];
	uint32_t bits;
};

struct esc_ranges {
	struct esc_range *items;
	size_t count;
};

/* Reads ADDRESS or ADDRESS/BITS. */
bool esc_range_parse(struct esc_str text, struct esc_range *ret);
bool esc_range_contains(const struct esc_range *range, const struct esc_range *address);

/* Why the address is refused, in words that follow "it is"; or NULL. */
const char *esc_address_deny_reason(const struct sockaddr *address, struct esc_ranges denied);
/* Whether a connection to it stays on this host's loopback. */
bool esc_address_is_loopback(const struct sockaddr *address);
