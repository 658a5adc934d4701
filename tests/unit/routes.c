/* Bob may open a composed URL, and tries every route to the password that it leaves out. */
#include "core/format/format.h"
#include "core/service/access/access.h"
#include "core/service/access/grant.h"
#include "core/service/env/apply.h"
#include "core/service/env/env.h"
#include "core/service/env/open.h"
#include "core/service/env/version.h"
#include "tests/unit/check.h"
#include "tests/unit/world.h"

#define DB "values: {host: db.test, admin: {fn::secret: canary}, note: canary-too}"
#define IMPORT "imports: [{p/db: {merge: false}}]\n"
#define APP IMPORT "values: {url: 'pg://${imports[\"p/db\"].host}'}"
#define LEAK IMPORT "values: {url: '${imports[\"p/db\"].admin}'}"

static bool holds(struct esc_str text, const char *part) {
	return esc_str_find(text, esc_str_of(part)) < text.len;
}

static bool told(const struct world *world, const char *part) {
	return holds(esc_buf_str(&world->diagnostics), part) || strstr(world->err.msg, part);
}

static void compose(struct world *world, mode_t mode) {
	CHECK(create(world, &alice, "db", DB) == 0);
	CHECK(create(world, &alice, "app", APP) == 0);
	CHECK(change_mode(world, &alice, "app", mode) == 0);
}

/* All that Bob is given by opening a revision, in the format that says most. */
static struct esc_str seen_by_bob(struct world *world, const char *env, uint32_t revision) {
	struct esc_ref ref = { env_named(env), { revision } };
	const struct esc_format *detailed;
	struct esc_open_result opened;
	ESC_BUF(text);
	struct esc_err err = { 0 };
	CHECK(esc_format_find("detailed", &detailed, &err) == 0);
	struct esc_request request = REQUEST(world, &bob);
	request.diagnostics = &text;
	request.err = &err;
	if (ESC_RUN(&request, esc_open_op, &(struct esc_open_args){ .ref = ref }, &opened) == 0)
		CHECK(esc_format_render(detailed, opened.value, &text, &err) == 0);
	esc_buf_puts(&text, err.msg);
	return esc_buf_to_arena(&text, &world->arena);
}

static int clone_as(struct world *world, const struct esc_caller *caller, const char *from,
		    const char *to) {
	struct esc_clone_args args = { env_named(from), env_named(to), .history = true };
	return RUN(world, caller, esc_clone_op, NULL, &args);
}

static int roll_back(struct world *world, const struct esc_caller *caller, uint32_t revision) {
	return RUN(world, caller, esc_rollback_op, NULL,
		   &(struct esc_rollback_args){ { env_named("app"), { revision } } });
}

TEST(detailed_output_holds_nothing_hidden_or_overridden) {
	WORLD(world);
	compose(&world, 0755);
	CHECK(save(&world, &alice, "app", "imports: [p/db]\nvalues: {admin: null, note: other}") ==
	      0);
	struct esc_name app = env_named("app");
	CHECK(RUN(&world, &alice, esc_share_history_op, NULL,
		  &(struct esc_setting_args){ app, true }) == 0);
	for (uint32_t revision = 2; revision <= 3; revision++) {
		struct esc_str seen = seen_by_bob(&world, "app", revision);
		CHECK(holds(seen, "db.test") && !holds(seen, "canary"));
	}
}

TEST(an_error_quotes_nothing_of_the_import) {
	WORLD(world);
	compose(&world, 0755);
	CHECK(create(&world, &alice, "base", "values: {canary: 1}") == 0);
	CHECK(save(&world, &alice, "db",
		   "imports: [p/base]\nvalues: {host: '${canary}', note: canary}") == 0);
	CHECK(save(&world, &alice, "base", "values: {canary2: 1}") == 0);
	struct esc_str seen = seen_by_bob(&world, "app", 0);
	CHECK(holds(seen, "p/db:2:") && !holds(seen, "canary"));
}

TEST(an_editor_of_the_composed_environment_gains_nothing) {
	WORLD(world);
	compose(&world, 0777);
	CHECK(save(&world, &bob, "app", LEAK) == -EBADMSG && !told(&world, "canary"));
	CHECK(save(&world, &bob, "app", "values:\n  x: ${environments.p.db.admin}") == -EBADMSG);
	CHECK(clone_as(&world, &bob, "app", "copy") == -EBADMSG &&
	      clone_as(&world, &bob, "db", "copy") == -EACCES);
	CHECK(save(&world, &bob, "app", "imports: [p/app@2]\nvalues:\n  all: ${imports}") == 0);
	CHECK(holds(seen_by_bob(&world, "app", 0), "db.test") &&
	      !holds(seen_by_bob(&world, "app", 0), "canary"));
	CHECK(roll_back(&world, &bob, 2) == -EBADMSG && roll_back(&world, &alice, 2) == 0);
}

TEST(a_cloned_history_carries_no_grant) {
	WORLD(world);
	compose(&world, 0777);
	CHECK(save(&world, &alice, "app", "values: {}") == 0);
	CHECK(clone_as(&world, &bob, "app", "copy") == 0);
	CHECK(holds(seen_by_bob(&world, "copy", 2), "no grant"));
}

TEST(pasted_ciphertext_does_not_open) {
	WORLD(world);
	compose(&world, 0777);
	CHECK(change_mode(&world, &alice, "db", 0704) == 0);
	struct esc_ref db = { env_named("db") };
	struct esc_stored stored;
	CHECK(RUN(&world, &bob, esc_definition_op, &stored,
		  &(struct esc_definition_args){ db, true }) == -EACCES);
	CHECK(RUN(&world, &bob, esc_definition_op, &stored,
		  &(struct esc_definition_args){ db, false }) == 0);
	CHECK(holds(stored.text, "ciphertext"));
	CHECK(save(&world, &bob, "app", esc_arena_copy(&world.arena, stored.text).ptr) ==
		      -EBADMSG &&
	      told(&world, "decrypt"));
}

TEST(a_retracted_revision_is_gone_by_every_route) {
	WORLD(world);
	compose(&world, 0777);
	CHECK(save(&world, &alice, "app", LEAK) == 0 && save(&world, &alice, "app", APP) == 0);
	struct esc_ref leaked = { env_named("app"), { 3 } },
		       tag = { leaked.name, { .tag = "old" } };
	CHECK(RUN(&world, &bob, esc_tag_op, NULL, &(struct esc_tag_args){ tag, leaked.version }) ==
	      0);
	CHECK(create(&world, &bob, "pinned", "imports: [p/app@3]") == 0 &&
	      create(&world, &bob, "tagged", "imports: [p/app@old]") == 0);
	CHECK(holds(seen_by_bob(&world, "pinned", 0), "canary"));

	CHECK(RUN(&world, &alice, esc_retract_op, NULL,
		  &(struct esc_retract_args){ leaked,
					      .replacement = &(struct esc_version){ 2 } }) == 0);
	CHECK(holds(seen_by_bob(&world, "app", 3), "retracted") &&
	      holds(seen_by_bob(&world, "pinned", 0), "retracted"));
	CHECK(holds(seen_by_bob(&world, "tagged", 0), "db.test") &&
	      !holds(seen_by_bob(&world, "tagged", 0), "canary"));
	CHECK(RUN(&world, &bob, esc_tag_op, NULL, &(struct esc_tag_args){ tag, leaked.version }) ==
	      -ENOENT);
	CHECK(RUN(&world, &bob, esc_definition_op, &(struct esc_stored){ 0 },
		  &(struct esc_definition_args){ leaked, false }) == -ENOENT);
	CHECK(roll_back(&world, &alice, 3) == -ENOENT);
	CHECK(clone_as(&world, &alice, "app", "copy") == 0 &&
	      change_mode(&world, &alice, "copy", 0755) == 0);
	CHECK(holds(seen_by_bob(&world, "copy", 3), "retracted") &&
	      holds(seen_by_bob(&world, "copy", 4), "db.test"));
}

TEST(a_namesake_of_the_importer_inherits_no_grant) {
	WORLD(world);
	compose(&world, 0755);
	struct esc_name app = env_named("app"), project = { ESC_PROJECT, "org/p" };
	CHECK(RUN(&world, &alice, esc_remove_op, NULL, &app) == 0);
	CHECK(RUN(&world, &root, esc_change_access_op, NULL,
		  &(struct esc_access_args){ project, .edit = { .uid = &bob.uid } }) == 0);
	CHECK(create(&world, &bob, "app", LEAK) == -EBADMSG &&
	      create(&world, &bob, "app", "values: {}") == 0);
	CHECK(save(&world, &bob, "app", LEAK) == -EBADMSG);
}

static struct esc_grant_status only_grant(struct world *world) {
	struct esc_name db = env_named("db");
	struct esc_grant_list grants;
	CHECK(RUN(world, &alice, esc_grants_op, &grants, &db) == 0 && grants.count == 1);
	return *grants.items;
}

TEST(a_grant_is_void_while_its_owner_has_lost_open) {
	WORLD(world);
	struct esc_name db = env_named("db"), mine = env_named("mine");
	CHECK(create(&world, &alice, "db", DB) == 0 &&
	      change_mode(&world, &alice, "db", 0705) == 0);
	CHECK(create(&world, &bob, "mine", LEAK) == 0 && !only_grant(&world).is_void);
	CHECK(change_mode(&world, &alice, "db", 0700) == 0);
	CHECK(only_grant(&world).is_void && open_env(&world, &root, "mine") == -EBADMSG &&
	      told(&world, "regrant"));

	CHECK(RUN(&world, &bob, esc_take_over_grant_op, NULL,
		  &(struct esc_grant_args){ db, mine }) == -EPERM);
	CHECK(RUN(&world, &alice, esc_take_over_grant_op, NULL,
		  &(struct esc_grant_args){ db, mine }) == 0);
	CHECK(only_grant(&world).grant.made.uid == alice.uid &&
	      open_env(&world, &bob, "mine") == 0);
	CHECK(RUN(&world, &bob, esc_revoke_grant_op, NULL, &(struct esc_grant_args){ db, mine }) ==
	      -EPERM);
	CHECK(RUN(&world, &alice, esc_revoke_grant_op, NULL,
		  &(struct esc_grant_args){ db, mine }) == 0);
	CHECK(open_env(&world, &bob, "mine") == -EBADMSG && told(&world, "no grant"));
}

TEST(a_grant_outlasts_its_import_and_a_maker_who_is_not_the_owner) {
	WORLD(world);
	CHECK(create(&world, &alice, "db", DB) == 0 &&
	      change_mode(&world, &alice, "db", 0705) == 0);
	CHECK(create(&world, &root, "app", "{}") == 0 &&
	      change_mode(&world, &root, "app", 0777) == 0);
	CHECK(save(&world, &bob, "app", APP) == 0 && save(&world, &bob, "app", "{}") == 0);
	CHECK(change_mode(&world, &alice, "db", 0700) == 0);
	CHECK(holds(seen_by_bob(&world, "app", 3), "db.test"));
}

TEST(apply_refuses_a_name_that_someone_else_took) {
	WORLD(world);
	CHECK(create(&world, &bob, "app", "{}") == 0 &&
	      change_mode(&world, &bob, "app", 0777) == 0);
	struct esc_apply_item items[] = {
		{ env_named("new"), ESC_STR("new"), ESC_STR("values: {a: 1}") },
		{ env_named("app"), ESC_STR("app"), ESC_STR("values: {a: 1}") },
	};
	struct esc_apply_args args = { items, ESC_COUNT(items) };
	struct esc_apply_result result;
	CHECK(RUN(&world, &alice, esc_apply_op, &result, &args) == -EPERM);
	CHECK(open_env(&world, &alice, "new") == -ENOENT);
	args.allow_foreign = true;
	CHECK(RUN(&world, &alice, esc_apply_op, &result, &args) == 0);
	CHECK(result.items[0].effect == ESC_CREATED && result.items[1].effect == ESC_UPDATED &&
	      result.items[1].revision == 3);
}
