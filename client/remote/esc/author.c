#include "client/remote/esc/author.h"

#include <stdlib.h>

#include "client/remote/reply.h"
#include "core/base/map.h"
#include "core/base/thread.h"
#include "core/model/user.h"

enum {
	KNOWN_MAX = 10000
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct esc_map by_login;

/* Without room, the login stands for the name. */
static void remember(const char *login, const char *name) {
	ESC_LOCKED(&mutex);
	if (by_login.count >= KNOWN_MAX || esc_map_get(&by_login, esc_str_of(login)))
		return;
	char *copy = strdup(name);
	if (copy && esc_map_put(&by_login, esc_str_of(login), copy) < 0)
		free(copy);
}

uid_t esc_author_read(const struct esc_value *object, const char *login, const char *name) {
	ESC_ARENA(arena);
	struct esc_str given = esc_rest_line(&arena, object, login);
	struct esc_str full = esc_rest_line(&arena, object, name);
	uid_t uid = esc_unmapped_id(given.len ? given : ESC_STR("unknown"));
	const char *lasting = esc_unmapped_id_name(uid);
	if (lasting && given.len && full.len)
		remember(lasting, full.ptr);
	return uid;
}

const char *esc_author_name(uid_t uid) {
	const char *login = esc_unmapped_id_name(uid);
	ESC_LOCKED(&mutex);
	return login ? esc_map_get(&by_login, esc_str_of(login)) : NULL;
}
