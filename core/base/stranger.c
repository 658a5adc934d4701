#include "core/base/stranger.h"

#include <stdlib.h>

#include "core/base/digest.h"
#include "core/base/lock.h"
#include "core/base/map.h"

/* Above the ranges that systemd gives to containers and SSSD to the users of a domain. */
enum {
	FIRST = 0x77400000,
	COUNT = 0x08B00000,
	UNRECORDED = FIRST + COUNT, /* for a name that there is no room to remember */
	KNOWN_MAX = 100000,
};

struct stranger {
	uint32_t id;
	char name[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct esc_map by_id;

static struct esc_str key_of(const uint32_t *id) {
	return (struct esc_str){ (const char *)id, sizeof(*id) };
}

static uint32_t remember(uint32_t id, struct esc_str name) {
	struct stranger *stranger =
		by_id.count < KNOWN_MAX ? calloc(1, sizeof(*stranger) + name.len + 1) : NULL;
	if (!stranger)
		return UNRECORDED;
	stranger->id = id;
	memcpy(stranger->name, name.ptr, name.len);
	if (esc_map_put(&by_id, key_of(&stranger->id), stranger) == 0)
		return id;
	free(stranger);
	return UNRECORDED;
}

uint32_t esc_stranger_id(struct esc_str name) {
	struct esc_digest digest = esc_digest_of(name);
	uint32_t hash;
	memcpy(&hash, &digest, sizeof(hash));
	ESC_LOCKED(&mutex);
	for (;; hash++) {
		uint32_t id = FIRST + hash % COUNT;
		const struct stranger *known = esc_map_get(&by_id, key_of(&id));
		if (!known)
			return remember(id, name);
		if (esc_str_is(name, known->name))
			return id;
	}
}

const char *esc_stranger_name(uint32_t id) {
	if (id < FIRST || id >= UNRECORDED)
		return NULL;
	ESC_LOCKED(&mutex);
	const struct stranger *known = esc_map_get(&by_id, key_of(&id));
	return known ? known->name : NULL;
}

bool esc_stranger_is_lost(uint32_t id) {
	return id == UNRECORDED;
}
