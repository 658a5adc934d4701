#include "tests/fuzz/evaluate.h"

#include "core/lang/value/json.h"
#include "core/service/provider/resolve.h"
#include "tests/fuzz/target.h"
#include "tests/lang/doubles.h"

#define CIPHER_MARK "toy:"

enum {
	WEIGHT_MAX = 100 * 1000
};

static int encrypt(const struct esc_cipher *cipher, struct esc_arena *arena,
		   struct esc_str plaintext, struct esc_str *ret) {
	(void)cipher;
	ESC_BUF(marked);
	esc_buf_puts(&marked, CIPHER_MARK);
	esc_buf_add(&marked, plaintext);
	return double_cipher.encrypt(&double_cipher, arena, esc_buf_str(&marked), ret);
}

static int decrypt(const struct esc_cipher *cipher, struct esc_arena *arena, struct esc_str payload,
		   struct esc_str *ret) {
	(void)cipher;
	struct esc_str marked;
	if (double_cipher.decrypt(&double_cipher, arena, payload, &marked) < 0 ||
	    !esc_str_starts(marked, CIPHER_MARK))
		return -EBADMSG;
	*ret = esc_str_from(marked, strlen(CIPHER_MARK));
	return 0;
}

const struct esc_cipher toy_cipher = { encrypt, decrypt };

struct host {
	struct esc_arena *arena;
	struct esc_str import;
};

static int load(void *context, const struct esc_module *importer, struct esc_str name,
		struct esc_module *ret, struct esc_err *err) {
	(void)importer;
	const struct host *host = context;
	if (!esc_str_starts(name, "p/"))
		return esc_fail(err, -ENOENT, "there is no such environment");
	ret->cipher = &toy_cipher;
	ret->is_private = esc_str_is(name, "p/private");
	ret->document = esc_document_parse(host->arena, ESC_STR("import"), host->import);
	return ret->document ? 0 : esc_fail_exhausted(err);
}

static struct esc_providers doubles(struct esc_arena *arena) {
	const struct esc_provider **items =
		ESC_NEW(arena, const struct esc_provider *, double_provider_count);
	size_t count = 0;
	for (; items && count < double_provider_count; count++)
		items[count] = &double_providers[count];
	return (struct esc_providers){ items, count };
}

bool evaluate(struct esc_arena *arena, enum esc_mode mode, struct esc_str text,
	      struct esc_str import, struct esc_result *ret) {
	struct esc_eval_request request = {
		mode,
		.root = { ESC_STR("p/root"), esc_document_parse(arena, ESC_STR("root"), text),
			  &toy_cipher },
		.loader = { &(struct host){ arena, import }, load },
	};
	ESC_AUTO(esc_program_done) struct esc_program program = { request, doubles(arena), arena };
	struct esc_resolve_options errand = { .caller = &(struct esc_caller){ 0 } };
	*ret = (struct esc_result){ 0 };
	return request.root.document && esc_resolve(&program, &errand, ret, NO_ERR) == 0 &&
	       !ret->diagnostics.errors && ret->value->weight < WEIGHT_MAX;
}

const struct esc_value *value_of(struct esc_arena *arena, struct esc_str text) {
	struct esc_result result;
	return evaluate(arena, ESC_MODE_OPEN, text, ESC_STR(""), &result) ? result.value : NULL;
}

struct esc_str json_of(struct esc_arena *arena, const struct esc_value *value) {
	ESC_BUF(text);
	esc_json_write(&text, value, 0);
	return esc_buf_to_arena(&text, arena);
}

void require_same_value(const struct esc_value *a, const struct esc_value *b) {
	REQUIRE(a && b);
	ESC_ARENA(arena);
	ESC_BUF(one);
	ESC_BUF(other);
	REQUIRE_SAME(json_of(&arena, a), json_of(&arena, b));
	/* A copy spreads secrecy downwards, so that it does not matter where it was declared. */
	esc_value_write_key(&one, esc_make_copy(&(struct esc_value_builder){ &arena }, a));
	esc_value_write_key(&other, esc_make_copy(&(struct esc_value_builder){ &arena }, b));
	REQUIRE_SAME(esc_buf_str(&one), esc_buf_str(&other));
}
