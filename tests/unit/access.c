#include "core/service/access/access.h"

#include "core/service/env/env.h"
#include "core/service/env/version.h"
#include "tests/unit/check.h"
#include "tests/unit/world.h"

#define SECRET "values: {password: {fn::secret: s3cret}}"

static bool said(const struct world *world, const char *text) {
	struct esc_str diagnostics = esc_buf_str(&world->diagnostics);
	return esc_str_find(diagnostics, esc_str_of(text)) < diagnostics.len;
}

TEST(each_right_gives_what_it_should_and_no_more) {
	WORLD(world);
	CHECK(create(&world, &alice, "db", SECRET) == 0);
	for (mode_t rights = 0; rights <= 7; rights++) {
		CHECK(change_mode(&world, &alice, "db", 0700 | rights) == 0);
		CHECK(open_env(&world, &bob, "db") == ((rights & 5) == 5 ? 0 : -EACCES));
		CHECK(save(&world, &bob, "db", "values: {a: 1}") == (rights == 7 ? 0 : -EACCES));
		struct esc_ref ref = { env_named("db"), { .tag = "stable" } };
		CHECK(RUN(&world, &bob, esc_tag_op, NULL,
			  &(struct esc_tag_args){ ref, (struct esc_version){ 0 } }) ==
		      (rights == 7 ? 0 : -EACCES));
		CHECK(change_mode(&world, &bob, "db", 0777) == -EPERM);
		CHECK(RUN(&world, &bob, esc_remove_op, NULL, &ref.name) == -EPERM);
	}
}

TEST(only_root_gives_an_environment_away) {
	WORLD(world);
	CHECK(create(&world, &alice, "db", SECRET) == 0);
	struct esc_name name = env_named("db");
	struct esc_access_edit owner = { .uid = &bob.uid }, group = { .gid = &bob.gid };
	CHECK(RUN(&world, &alice, esc_change_access_op, NULL,
		  &(struct esc_access_args){ name, .edit = owner }) == -EPERM);
	CHECK(RUN(&world, &alice, esc_change_access_op, NULL,
		  &(struct esc_access_args){ name, .edit = group }) == -EPERM);
	CHECK(RUN(&world, &root, esc_change_access_op, NULL,
		  &(struct esc_access_args){ name, .edit = owner }) == 0);
	CHECK(open_env(&world, &bob, "db") == 0 && open_env(&world, &alice, "db") == -EACCES);
}

TEST(a_closed_project_hides_its_environments) {
	WORLD(world);
	CHECK(create(&world, &alice, "db", SECRET) == 0);
	struct esc_name project = { ESC_PROJECT, "org/p" };
	CHECK(RUN(&world, &root, esc_change_access_op, NULL,
		  &(struct esc_access_args){ project, .edit = { .mode = &(mode_t){ 0755 } } }) ==
	      0);
	CHECK(create(&world, &alice, "more", SECRET) == -EACCES &&
	      open_env(&world, &alice, "db") == 0);
	CHECK(RUN(&world, &root, esc_change_access_op, NULL,
		  &(struct esc_access_args){ project, .edit = { .mode = &(mode_t){ 0750 } } }) ==
	      0);
	CHECK(open_env(&world, &alice, "db") == -EACCES &&
	      open_env(&world, &alice, "absent") == -EACCES);
}

TEST(saving_needs_open_on_all_that_is_imported_or_mentioned) {
	WORLD(world);
	CHECK(create(&world, &alice, "db", SECRET) == 0);
	CHECK(create(&world, &bob, "app", "imports: [p/db]") == -EBADMSG &&
	      said(&world, "permission denied"));
	CHECK(create(&world, &bob, "app", "values:\n  x: ${environments.p.db.password}") ==
	      -EBADMSG);
	CHECK(open_env(&world, &bob, "app") == -ENOENT);
}

TEST(a_consumer_uses_an_import_that_it_cannot_reach) {
	WORLD(world);
	CHECK(create(&world, &alice, "db", SECRET) == 0);
	CHECK(create(&world, &alice, "app", "imports: [{p/db: {merge: false}}]") == 0);
	CHECK(change_mode(&world, &alice, "app", 0777) == 0);
	CHECK(open_env(&world, &bob, "app") == 0);
	CHECK(create(&world, &bob, "mine", "imports: [p/app]") == 0);
	/* Neither a grant to `app`, nor the import being loaded already, lends it to Bob. */
	CHECK(save(&world, &bob, "app", "imports: [p/db]") == -EBADMSG);
	CHECK(save(&world, &bob, "mine", "imports: [p/app, p/db]") == -EBADMSG);
	CHECK(!said(&world, "s3cret"));
}

TEST(only_the_projects_admin_reuses_a_deleted_name) {
	WORLD(world);
	struct esc_name name = env_named("db");
	CHECK(create(&world, &alice, "db", SECRET) == 0);
	CHECK(create(&world, &alice, "app", "imports: [p/db]") == 0);
	CHECK(RUN(&world, &alice, esc_remove_op, NULL, &name) == 0);
	CHECK(create(&world, &bob, "db", SECRET) == -EPERM);
	CHECK(create(&world, &root, "db", SECRET) == 0);
	CHECK(open_env(&world, &alice, "app") == -EBADMSG && said(&world, "no grant"));
}
