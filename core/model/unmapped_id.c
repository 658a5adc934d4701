/* Invents ids for names that this host does not know, and remembers the name behind each. */
#include "core/model/user.h"

#include <stdlib.h>

#include "core/base/digest.h"
#include "core/base/map.h"
#include "core/base/thread.h"

/* Above the ranges that systemd gives to containers and SSSD to the users of a domain. */
enum {
	FIRST = 0x77400000,
	COUNT = 0x08B00000,
	UNRECORDED = FIRST + COUNT, /* for a name that there is no room to remember */
	KNOWN_MAX = 100000,
};

struct entry {
	uint32_t id;
	char name[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct esc_map by_id;

static struct esc_str key_of(const uint32_t *id) {
	return (struct esc_str){ (const char *)id, sizeof(*id) };
}

static uint32_t add(uint32_t id, struct esc_str name) {
	struct entry *entry =
		by_id.count < KNOWN_MAX ? calloc(1, sizeof(*entry) + name.len + 1) : NULL;
	if (!entry)
		return UNRECORDED;
	entry->id = id;
	memcpy(entry->name, name.ptr, name.len);
	if (esc_map_put(&by_id, key_of(&entry->id), entry) == 0)
		return id;
	free(entry);
	return UNRECORDED;
}

/* Gives the number that the name has or, if it returns false, would get. */
static bool find(struct esc_str name, uint32_t *ret) {
	struct esc_digest digest = esc_digest_of(name);
	uint32_t hash;
	memcpy(&hash, &digest, sizeof(hash));
	for (;; hash++) {
		*ret = FIRST + hash % COUNT;
		const struct entry *known = esc_map_get(&by_id, key_of(ret));
		if (!known || esc_str_is(name, known->name))
			return known;
	}
}

uint32_t esc_unmapped_id(struct esc_str name) {
	ESC_LOCKED(&mutex);
	uint32_t id;
	return find(name, &id) ? id : add(id, name);
}

bool esc_unmapped_id_is_over_quota(struct esc_str name) {
	ESC_LOCKED(&mutex);
	return by_id.count >= KNOWN_MAX / 2 && !find(name, &(uint32_t){ 0 });
}

const char *esc_unmapped_id_name(uint32_t id) {
	if (id < FIRST || id >= UNRECORDED)
		return NULL;
	ESC_LOCKED(&mutex);
	const struct entry *known = esc_map_get(&by_id, key_of(&id));
	return known ? known->name : NULL;
}

bool esc_unmapped_id_is_lost(uint32_t id) {
	return id == UNRECORDED;
}
