#include "core/base/uuid.h"

#include <sys/random.h>

struct esc_str esc_uuid_of(const struct esc_id *id, struct esc_arena *arena) {
	const struct esc_id_text formatted = esc_id_format(id);
	const char *hex = formatted.text;
	return esc_arena_printf(arena, "%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16,
				hex + 20);
}

int esc_uuid_draw(struct esc_arena *arena, const char **ret, struct esc_err *err) {
	struct esc_id id;
	if (getentropy(id.bytes, sizeof(id.bytes)) < 0)
		return esc_fail_errno(err, "cannot get random bytes");
	id.bytes[6] = (id.bytes[6] & 0x0f) | 0x40; /* version 4 */
	id.bytes[8] = (id.bytes[8] & 0x3f) | 0x80; /* the variant */
	*ret = esc_uuid_of(&id, arena).ptr;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}
