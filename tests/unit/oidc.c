/* What the command cannot reach: other callers, odd logins, and keys that have grown old. */
#include "core/lang/value/json.h"
#include "core/service/oidc/keys.h"
#include "core/service/oidc/token.h"
#include "tests/unit/check.h"
#include "tests/unit/world.h"

#define MINUTE (60 * ESC_SECOND)

static const struct esc_value *parsed(struct world *world, const char *json) {
	const struct esc_value *value;
	CHECK(esc_json_read(&(struct esc_value_builder){ &world->arena }, esc_str_of(json), &value,
			    &world->err) == 0);
	return value;
}

static int subject_for(struct world *world, struct esc_str login, struct esc_str *ret) {
	static const char *const path[] = { "login", "user", "pulumi" };
	const struct esc_value_builder maker = { &world->arena };
	const struct esc_value *context = esc_make_string(&maker, login);
	for (size_t i = 0; i < ESC_COUNT(path); i++)
		context = esc_make_object(&maker,
					  &(struct esc_member){ esc_str_of(path[i]), context }, 1);
	const struct esc_invocation call = { .declarer = { env_named("mine") },
					     .context = context,
					     .arena = &world->arena };
	return esc_subject_make(
		&call, parsed(world, "[\"pulumi.user.login\", \"currentEnvironment.name\"]"), ret,
		&world->err);
}

TEST(oidc_login_cannot_add_an_attribute) {
	WORLD(world);
	struct esc_str subject;
	CHECK(subject_for(&world, ESC_STR("AD\\ana@example.com"), &subject) == 0);
	CHECK_STR(subject, "pulumi:environments:pulumi.organization.login:org:pulumi.user.login:"
			   "AD\\ana@example.com:currentEnvironment.name:p/mine");
	CHECK(subject_for(&world, ESC_STR("ana:currentEnvironment.name:p/theirs"), &subject) ==
	      -EINVAL);
	CHECK(subject_for(&world, ESC_STR("ana\n"), &subject) == -EINVAL);
	CHECK(subject_for(&world, ESC_STR("an\xff"), &subject) == -EINVAL);
	CHECK(subject_for(&world, ESC_STR(""), &subject) == -EINVAL);
}

static int publish_nowhere(struct world *world, const struct esc_caller *caller) {
	struct esc_issuers issuers;
	int rc = RUN(world, caller, esc_prepare_oidc_op, &issuers, NULL);
	for (size_t i = 0; i < issuers.of[0].count; i++)
		CHECK(issuers.of[0].keys[i].rsa.private_der.len == 0);
	CHECK(RUN(world, caller, esc_publish_oidc_op, NULL, &issuers) == rc);
	return rc;
}

TEST(oidc_keys_are_for_the_stores_owner) {
	WORLD(world);
	CHECK(RUN(&world, &alice, esc_oidc_keys_op, &(struct esc_issuers){ 0 }, NULL) == -EPERM);
	CHECK(publish_nowhere(&world, &alice) == -EPERM);
	CHECK(RUN(&world, &alice, esc_rotate_oidc_op, NULL,
		  &(enum esc_oidc_rotation){ ESC_OIDC_REVOKE }) == -EPERM);
}

static int plan_ageing(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	for (enum esc_issuer i = 0; i < ESC_ISSUER_COUNT; i++) {
		struct esc_keyring ring;
		CHECK(esc_keyring_read(transaction->service, i, transaction->arena, &ring, err) ==
		      0);
		for (size_t k = 0; k < ring.count; k++) {
			CHECK(!ring.keys[k].rsa.private_der.len ==
			      (ring.keys[k].role == ESC_KEY_RETIRED));
			ring.keys[k].since -= *(const int64_t *)context;
		}
		esc_keyring_store(&ring, transaction);
	}
	return 0;
}

/* Returns how many keys are left to publish. */
static size_t let_pass(struct world *world, int64_t time) {
	struct esc_issuers issuers;
	CHECK(esc_transact(world->service, &root, &(struct esc_name){ 0 }, "test", plan_ageing,
			   &time, &world->err) == 0);
	CHECK(RUN(world, &root, esc_oidc_keys_op, &issuers, NULL) == 0);
	return issuers.of[ESC_ISSUER_V1].count;
}

TEST(oidc_keys_are_announced_early_and_kept_while_tokens_live) {
	WORLD(world);
	CHECK(publish_nowhere(&world, &root) == 0);
	CHECK(let_pass(&world, 50 * MINUTE) == 2);
	CHECK(RUN(&world, &root, esc_rotate_oidc_op, NULL,
		  &(enum esc_oidc_rotation){ ESC_OIDC_WHEN_READY }) == -EBUSY);
	CHECK(let_pass(&world, 10 * MINUTE) == 2);
	CHECK(RUN(&world, &root, esc_rotate_oidc_op, NULL,
		  &(enum esc_oidc_rotation){ ESC_OIDC_WHEN_READY }) == 0);
	CHECK(let_pass(&world, 110 * MINUTE) == 2);
	CHECK(let_pass(&world, 10 * MINUTE) == 1);
}

TEST(oidc_keys_are_used_only_once_they_have_been_published) {
	WORLD(world);
	struct esc_issuers before, listed;
	CHECK(RUN(&world, &root, esc_prepare_oidc_op, &before, NULL) == 0 &&
	      before.of[0].count == 2);
	CHECK(RUN(&world, &root, esc_publish_oidc_op, NULL, &(struct esc_issuers){ 0 }) == -ESTALE);
	CHECK(RUN(&world, &root, esc_oidc_keys_op, &listed, NULL) == 0 && !listed.of[0].count);
	/* A revocation drops the drafts too. */
	CHECK(RUN(&world, &root, esc_rotate_oidc_op, NULL,
		  &(enum esc_oidc_rotation){ ESC_OIDC_REVOKE }) == 0);
	CHECK(RUN(&world, &root, esc_publish_oidc_op, NULL, &before) == -ESTALE);
	CHECK(RUN(&world, &root, esc_prepare_oidc_op, &listed, NULL) == 0);
	CHECK(!esc_str_eq(listed.of[0].keys[1].rsa.public_der,
			  before.of[0].keys[1].rsa.public_der));
}
