#include "core/base/uuid.h"

#include <sys/random.h>
#include <unistd.h>

struct esc_str esc_uuid_of(const unsigned char bytes[16], struct esc_arena *arena) {
	char hex[2 * 16 + 1];
	esc_hex(bytes, 16, hex);
	return esc_arena_printf(arena, "%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16,
				hex + 20);
}

int esc_uuid_random(struct esc_arena *arena, const char **ret, struct esc_err *err) {
	unsigned char bytes[16];
	if (getentropy(bytes, sizeof(bytes)) < 0)
		return esc_fail_errno(err, "cannot get random bytes");
	bytes[6] = (bytes[6] & 0x0f) | 0x40; /* version 4 */
	bytes[8] = (bytes[8] & 0x3f) | 0x80; /* the variant */
	*ret = esc_uuid_of(bytes, arena).ptr;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}
