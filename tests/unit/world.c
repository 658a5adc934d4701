#include "tests/unit/world.h"

#include <stdlib.h>
#include <unistd.h>

#include "client/etcd/etcd.h"
#include "core/keys/keyfile.h"
#include "core/repo/repo.h"
#include "core/service/access/access.h"
#include "core/service/env/env.h"
#include "core/service/env/open.h"
#include "core/service/setup/setup.h"
#include "core/store/sqlite.h"
#include "tests/unit/check.h"

const struct esc_caller root = { 0, 0 }, alice = { 70001, 70001 }, bob = { 70002, 70002 };

static int count(struct esc_invocation *call, struct esc_err *err) {
	(void)err;
	((struct world *)call->provider->data)->calls++;
	usleep(20000); /* so that simultaneous readers overlap */
	call->value = call->inputs;
	return 0;
}

struct esc_store *open_store(void) {
	static const struct esc_etcd_settings settings;
	static const struct esc_network network;
	const char *address = getenv("ESCFS_UNIT_ETCD");
	struct esc_store *store;
	struct esc_err err = { 0 };
	CHECK((address ? esc_etcd_open(address, &settings, &network, 60 * ESC_SECOND, &store, &err)
		       : esc_sqlite_open("store", &store, &err)) == 0);
	int changes = store->ops->watch(store, &err);
	CHECK(changes >= 0);
	close(changes);
	return store;
}

void world_open(struct world *world) {
	struct esc_err *err = &world->err;
	world->provider = (struct esc_provider){ "count", .open = count, .data = world };
	world->store = open_store();
	CHECK(esc_keyfile_make("master.key", err) == 0);
	CHECK(esc_keyfile_open("master.key", &world->master, err) == 0);
	CHECK(esc_repo_open(world->store, world->master, &world->repo, err) == 1);
	world->table = &world->provider;
	struct esc_service_options options = { .repo = world->repo,
					       .providers = { &world->table, 1 },
					       .leases.ttl = 3600 * ESC_SECOND };
	CHECK(esc_service_new(&options, &world->service, err) == 0);

	struct esc_name first = env_named("first"),
			project = esc_name_ancestor(&first, ESC_PROJECT);
	CHECK(RUN(world, &root, esc_create_op, NULL, &(struct esc_create_args){ first, NULL }) ==
	      0);
	CHECK(RUN(world, &root, esc_change_access_op, NULL,
		  &(struct esc_access_args){ project, .edit = { .mode = &(mode_t){ 0777 } } }) ==
	      0);
}

void world_done(struct world *world) {
	esc_service_free(world->service);
	esc_repository_free(world->repo);
	esc_master_free(world->master);
	esc_store_free(world->store);
	esc_buf_done(&world->diagnostics);
	esc_arena_done(&world->arena);
}

struct esc_name env_named(const char *env) {
	struct esc_name name = { ESC_PROJECT, "org/p" };
	CHECK(esc_name_append(&name, esc_str_of(env), NULL) == 0);
	return name;
}

/* Forgets what the last call said. */
static struct esc_name begin(struct world *world, const char *env) {
	esc_err_clear(&world->err);
	esc_buf_done(&world->diagnostics);
	return env_named(env);
}

static struct esc_definition definition_of(const char *text) {
	return (struct esc_definition){ ESC_STR("text"), esc_str_of(text) };
}

int create(struct world *world, const struct esc_caller *caller, const char *env,
	   const char *text) {
	struct esc_name name = begin(world, env);
	struct esc_definition definition = definition_of(text);
	return RUN(world, caller, esc_create_op, NULL,
		   &(struct esc_create_args){ name, &definition });
}

int save(struct world *world, const struct esc_caller *caller, const char *env, const char *text) {
	struct esc_name name = begin(world, env);
	struct esc_definition definition = definition_of(text);
	return RUN(world, caller, esc_save_op, NULL, &(struct esc_save_args){ name, definition });
}

int change_mode(struct world *world, const struct esc_caller *caller, const char *env,
		mode_t mode) {
	struct esc_name name = begin(world, env);
	return RUN(world, caller, esc_change_access_op, NULL,
		   &(struct esc_access_args){ name, .edit = { .mode = &mode } });
}

int open_env(struct world *world, const struct esc_caller *caller, const char *env) {
	struct esc_ref ref = { begin(world, env) };

	return RUN(world, caller, esc_open_op, NULL, &(struct esc_open_args){ ref });
}
