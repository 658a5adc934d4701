/* A service on a real store in the working directory, with one provider, `count`, that counts how
 * often it is called. */
#pragma once

#include "core/keys/master.h"
#include "core/service/ops.h"
#include "core/store/store.h"

struct world {
	struct esc_store *store;
	struct esc_master *master;
	struct esc_repository *repo;
	struct esc_service *service;
	const struct esc_provider *table;
	struct esc_provider provider;
	atomic_int calls;
	struct esc_arena arena;
	struct esc_buf diagnostics;
	struct esc_err err;
};

#define WORLD(name)                                                                                \
	ESC_AUTO(world_done) struct world name = { 0 };                                            \
	world_open(&(name))

#define REQUEST(world, who)                                                                        \
	((struct esc_request){ .service = (world)->service,                                        \
			       .caller = (who),                                                    \
			       .arena = &(world)->arena,                                           \
			       .diagnostics = &(world)->diagnostics,                               \
			       .err = &(world)->err })
/* Runs an operation. Its arguments come last, so that they may be a compound literal. */
#define RUN(world, who, op, result, ...) ESC_RUN(&REQUEST(world, who), op, (__VA_ARGS__), result)

extern const struct esc_caller root, alice, bob;

/* The test's store, as a mount has it: in the working directory, or where ESCFS_UNIT_ETCD says. */
struct esc_store *open_store(void);
void world_open(struct world *world);
void world_done(struct world *world);

/* Environments are named by their last part: all are in org/p, where anyone may create. */
struct esc_name env_named(const char *env);
int create(struct world *world, const struct esc_caller *caller, const char *env, const char *text);
int save(struct world *world, const struct esc_caller *caller, const char *env, const char *text);
int change_mode(struct world *world, const struct esc_caller *caller, const char *env, mode_t mode);
int open_env(struct world *world, const struct esc_caller *caller, const char *env);
