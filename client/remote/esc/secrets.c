/* Secrets that hold a `$`. In a definition `$$` stands for one, but Pulumi's service encrypts a
 * plain fn::secret as it is spelt, and decrypts it without escaping. So where the spelling matters,
 * secrets travel apart from the text. The results live in the session's scratch arena. */
#include "client/remote/esc/ops.h"

#include "core/base/utf8.h"
#include "core/lang/edit/seal.h"

#define STAND_IN ESC_STR("not yet encrypted")

/* A cipher for two passes over a text, with one request between them: the first gathers the inputs,
 * and the second hands out the results. */
struct batch {
	struct esc_cipher cipher;
	struct esc_arena *arena;
	struct esc_names inputs;
	const struct esc_str *results; /* NULL in the first pass */
	size_t used;
};

static int convert(const struct esc_cipher *cipher, struct esc_arena *arena, struct esc_str input,
		   struct esc_str *ret) {
	(void)arena;
	struct batch *batch = (struct batch *)cipher;
	if (batch->results && batch->used == batch->inputs.count)
		return -EINVAL;
	if (!batch->results)
		ESC_APPEND(batch->arena, batch->inputs.items, batch->inputs.count,
			   esc_arena_copy(batch->arena, input));
	*ret = batch->results ? batch->results[batch->used++] : STAND_IN;
	return 0;
}

static bool holds(struct esc_str text, const char *part) {
	return esc_str_find(text, esc_str_of(part)) < text.len;
}

bool esc_rest_is_ambiguous(struct esc_str text) {
	if (!holds(text, "$"))
		return false;
	ESC_ARENA(arena);
	struct batch batch = { .cipher = { convert }, .arena = &arena };
	struct esc_str ignored;
	if (esc_seal(&arena, ESC_STR(""), text, &batch.cipher, &ignored, &(struct esc_err){ 0 }) <
	    0)
		return holds(text, "${");
	for (size_t i = 0; i < batch.inputs.count; i++)
		if (holds(batch.inputs.items[i], "$"))
			return holds(text, "$$");
	return arena.exhausted;
}

struct direction {
	const char *path, *inputs, *results;
	__typeof__(esc_seal) *pass;
};

static const struct direction encrypting = { .path = "/encrypt-secrets",
					     .inputs = "plaintexts",
					     .results = "ciphertexts",
					     .pass = esc_seal };
static const struct direction decrypting = { .path = "/decrypt-secrets",
					     .inputs = "ciphertexts",
					     .results = "plaintexts",
					     .pass = esc_unseal };

/* Replaces each text by its result. */
static int convert_remotely(struct esc_rest_session *session, const struct direction *direction,
			    struct esc_names texts) {
	const struct esc_value_builder builder = { .arena = &session->scratch };
	const struct esc_value **items =
		ESC_NEW(builder.arena, const struct esc_value *, texts.count);
	for (size_t i = 0; items && i < texts.count; i++)
		items[i] = esc_make_string(&builder, texts.items[i]);
	struct esc_rest_request rest_request = {
		.method = "POST",
		.path = direction->path,
		.json = ESC_OBJECT_OF(
			builder.arena,
			{ direction->inputs, esc_make_array(&builder, items, texts.count) }),
		.is_idempotent = true,
		.wants_json = true,
		.missing = ESC_REST_SESSION_TEXT(
			session, "%s does not exist, or the service has no route %s",
			session->name.text, direction->path),
	};
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
	if (rc != 0)
		return rc;
	const struct esc_value *list =
		esc_rest_collection(response.json, direction->results, ESC_ARRAY);
	for (size_t i = 0; i < texts.count; i++) {
		struct esc_str payload;
		if (list->count != texts.count || list->items[i]->kind != ESC_STRING ||
		    (direction == &encrypting &&
		     esc_envelope_unwrap(builder.arena, list->items[i]->text, &payload)))
			return esc_rest_malformed(session, direction->results);
		texts.items[i] = list->items[i]->text;
	}
	return 0;
}

/* A cipher deals in payloads, and the API in their envelopes. */
static int convert_payloads(struct esc_rest_session *session, const struct direction *direction,
			    struct esc_names texts) {
	struct batch same = { .cipher = { convert }, .inputs = texts, .results = texts.items };
	int rc = 0;
	for (size_t i = 0; rc == 0 && direction == &decrypting && i < texts.count; i++)
		rc = esc_envelope_seal(&same.cipher, &session->scratch, texts.items[i],
				       &texts.items[i], session->err);
	if (rc == 0)
		rc = convert_remotely(session, direction, texts);
	for (size_t i = 0; rc == 0 && direction == &encrypting && i < texts.count; i++)
		(void)esc_envelope_unwrap(&session->scratch, texts.items[i], &texts.items[i]);
	return rc;
}

static int convert_all(struct esc_rest_session *session, const struct direction *direction,
		       struct esc_str text, struct esc_str *ret) {
	struct esc_arena *arena = &session->scratch;
	struct batch batch = { .cipher = { convert, convert }, .arena = arena };
	struct esc_str name = esc_str_of(session->name.text), ignored;
	int rc =
		direction->pass(arena, name, text, &batch.cipher, &ignored, &(struct esc_err){ 0 });
	if (rc == -ENOMEM || arena->exhausted)
		return esc_fail_memory(session->err);
	if (rc < 0 || !batch.inputs.count)
		return 0;
	rc = convert_payloads(session, direction, batch.inputs);
	if (rc == -ENOENT) {
		esc_err_clear(session->err);
		return 0;
	}
	batch.results = batch.inputs.items;
	return rc != 0 ? rc : direction->pass(arena, name, text, &batch.cipher, ret, session->err);
}

int esc_rest_seal(struct esc_rest_session *session, struct esc_str text, struct esc_str *ret) {
	return convert_all(session, &encrypting, text, ret);
}

int esc_rest_unseal(struct esc_rest_session *session, struct esc_str text, struct esc_str *ret) {
	return convert_all(session, &decrypting, text, ret);
}

int esc_rest_encrypt(struct esc_rest_session *session, const struct esc_encrypt_args *args,
		     struct esc_str *ret) {
	struct esc_str plaintext = args->plaintext;
	if (!esc_utf8_is_valid(plaintext))
		return esc_fail(session->err, -EINVAL,
				"this service encrypts only valid UTF-8; give the value in base64");
	int rc = convert_remotely(session, &encrypting, (struct esc_names){ &plaintext, 1 });
	if (rc != 0)
		return rc;
	*ret = esc_arena_copy(session->request->arena, plaintext);
	return session->request->arena->exhausted ? esc_fail_memory(session->err) : 0;
}
