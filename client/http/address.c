#include "client/http/address.h"

#include <arpa/inet.h>

#include "core/base/macros.h"

enum {
	IPV4_OFFSET = 12,
	IPV4_PREFIX_BITS = 8 * IPV4_OFFSET,
	ADDRESS_BITS = 128,
};

static const char *const link_local[] = { "169.254.0.0/16", "fe80::/10" };

/* Cloud metadata services whose addresses are not link-local. */
static const char *const metadata_services[] = {
	"100.100.100.200",    /* Alibaba */
	"168.63.129.16",      /* Azure */
	"192.0.0.192",        /* Oracle */
	"fd00:ec2::/32",      /* AWS */
	"fd20:ce::254",       /* Google */
	"fd00:c1::a9fe:a9fe", /* Oracle */
};

static struct esc_range from_ipv4(const void *bytes) {
	struct esc_range address = { { [10] = 0xff, [11] = 0xff }, ADDRESS_BITS };
	memcpy(address.bytes + IPV4_OFFSET, bytes, sizeof(struct in_addr));
	return address;
}

bool esc_range_parse(struct esc_str text, struct esc_range *ret) {
	struct esc_str host, length;
	bool has_length = esc_str_cut(text, '/', &host, &length);
	char terminated[INET6_ADDRSTRLEN] = "";
	if (!host.len || host.len >= sizeof(terminated) || memchr(host.ptr, '\0', host.len))
		return false;
	memcpy(terminated, host.ptr, host.len);

	struct in_addr ipv4;
	bool is_ipv4 = inet_pton(AF_INET, terminated, &ipv4) == 1;
	struct esc_range range = is_ipv4 ? from_ipv4(&ipv4) : (struct esc_range){ 0 };
	if (!is_ipv4 && inet_pton(AF_INET6, terminated, range.bytes) != 1)
		return false;
	uint32_t implied = is_ipv4 ? IPV4_PREFIX_BITS : 0, bits = ADDRESS_BITS - implied;
	if (has_length && (!esc_str_to_u32(length, &bits) || bits > ADDRESS_BITS - implied))
		return false;
	range.bits = implied + bits;
	*ret = range;
	return true;
}

bool esc_range_contains(const struct esc_range *range, const struct esc_range *address) {
	size_t whole = range->bits / 8, rest = range->bits % 8;
	return memcmp(range->bytes, address->bytes, whole) == 0 &&
	       (!rest || (range->bytes[whole] ^ address->bytes[whole]) >> (8 - rest) == 0);
}

static bool is_in(const struct esc_range *address, const char *text) {
	struct esc_range range;
	return esc_range_parse(esc_str_of(text), &range) && esc_range_contains(&range, address);
}

static const char *deny_reason_for(const struct esc_range *address, struct esc_ranges denied) {
	for (size_t i = 0; i < ESC_COUNT(link_local); i++)
		if (is_in(address, link_local[i]))
			return "link-local";
	for (size_t i = 0; i < ESC_COUNT(metadata_services); i++)
		if (is_in(address, metadata_services[i]))
			return "that of a cloud's metadata service";
	for (size_t i = 0; i < denied.count; i++)
		if (esc_range_contains(&denied.items[i], address))
			return "denied by config.yaml";
	return NULL;
}

/* The address that packets for this one really reach, by way of the kernel or a gateway. */
static struct esc_range destination_of(struct esc_range address) {
	if (is_in(&address, "0.0.0.0"))
		return from_ipv4((unsigned char[]){ 127, 0, 0, 1 });
	if (is_in(&address, "::"))
		return (struct esc_range){ { [15] = 1 }, ADDRESS_BITS };
	if (is_in(&address, "64:ff9b::/96") || is_in(&address, "64:ff9b:1::/48")) /* NAT64 */
		return from_ipv4(address.bytes + IPV4_OFFSET);
	if (is_in(&address, "2002::/16")) /* 6to4 */
		return from_ipv4(address.bytes + 2);
	return address;
}

static bool read_address(const struct sockaddr *address, struct esc_range *ret) {
	struct esc_range given = { .bits = ADDRESS_BITS };
	if (address->sa_family == AF_INET)
		given = from_ipv4(&((const struct sockaddr_in *)address)->sin_addr);
	else if (address->sa_family == AF_INET6)
		memcpy(given.bytes, &((const struct sockaddr_in6 *)address)->sin6_addr,
		       sizeof(given.bytes));
	else
		return false;
	*ret = given;
	return true;
}

bool esc_address_is_loopback(const struct sockaddr *address) {
	struct esc_range given;
	if (!read_address(address, &given))
		return false;
	const struct esc_range reached = destination_of(given);
	return is_in(&reached, "127.0.0.0/8") || is_in(&reached, "::1");
}

const char *esc_address_deny_reason(const struct sockaddr *address, struct esc_ranges denied) {
	struct esc_range given;
	if (!read_address(address, &given))
		return "no IP address";
	const struct esc_range reached = destination_of(given);
	const char *deny_reason = deny_reason_for(&given, denied);
	return deny_reason ? deny_reason : deny_reason_for(&reached, denied);
}
