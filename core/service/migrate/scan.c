/* What a migration can tell from the text of a definition. */
#include "core/service/migrate/migrate.h"

#include "core/lang/edit/seal.h"
#include "core/lang/parse/parse.h"
#include "core/service/access/imports.h"

/* A cipher that keeps nothing, and so needs no key. */
#define FAKE_CIPHERTEXT ESC_STR("rehearsed")

static int fake_encrypt(const struct esc_cipher *cipher, struct esc_arena *arena,
			struct esc_str plaintext, struct esc_str *ret) {
	(void)cipher;
	(void)arena;
	(void)plaintext;
	*ret = FAKE_CIPHERTEXT;
	return 0;
}

static int fake_decrypt(const struct esc_cipher *cipher, struct esc_arena *arena,
			struct esc_str payload, struct esc_str *ret) {
	return esc_str_eq(payload, FAKE_CIPHERTEXT) ? fake_encrypt(cipher, arena, payload, ret)
						    : -EBADMSG;
}

int esc_scan_secrets(const struct esc_name *name, struct esc_str text, struct esc_err *err) {
	static const struct esc_cipher fake_cipher = { fake_encrypt, fake_decrypt };
	ESC_ARENA(arena);
	struct esc_str label = esc_str_of(name->text);
	int rc = esc_seal(&arena, label, text, &fake_cipher, &text, err);
	return rc != 0 ? rc
		       : esc_unseal(&arena, label, text, &fake_cipher, &text,
				    &(struct esc_err){ 0 }) < 0;
}

struct esc_names esc_scan_imports(struct esc_str text, struct esc_arena *arena) {
	ESC_ARENA(scratch);
	return esc_imports_of(esc_document_parse(&scratch, ESC_STR(""), text), arena);
}

struct scan {
	struct esc_migration *migration;
	const struct esc_name *name;
	const char *label;
};

struct call {
	struct esc_str provider;
	const struct esc_node *inputs;
	bool is_rotator;
};

/* `fn::open::NAME: INPUTS` or `fn::open: {provider: NAME, inputs: INPUTS}`, and rotators alike. */
static bool read_call(const struct esc_node *node, struct call *ret) {
	struct esc_str key = node->key ? node->key->text : ESC_STR("");
	*ret = (struct call){ .inputs = node,
			      .is_rotator = esc_str_starts(key, ESC_FUNCTION_PREFIX "rotate") };
	const char *function =
		ret->is_rotator ? ESC_FUNCTION_PREFIX "rotate" : ESC_FUNCTION_PREFIX "open";
	if (!esc_str_starts(key, function))
		return false;
	struct esc_str tail = esc_str_from(key, strlen(function));
	const struct esc_node *provider = esc_node_member(node, "provider");
	if (esc_str_starts(tail, "::"))
		ret->provider = esc_str_from(tail, strlen("::"));
	else if (!tail.len && provider && provider->kind == ESC_STRING)
		ret->provider = provider->text;
	if (!tail.len || ret->is_rotator)
		ret->inputs = esc_node_member(node, "inputs");
	return ret->provider.len;
}

static bool shows_token(const struct call *call) {
	return esc_str_is(call->provider, "oidc") || esc_str_is(call->provider, "external") ||
	       (call->inputs &&
		(esc_node_member(call->inputs, "oidc") || esc_node_member(call->inputs, "jwt")));
}

static void scan_call(const struct scan *scan, const struct call *call) {
	struct esc_migration *migration = scan->migration;
	const struct esc_provider *provider;
	if (esc_provider_find(&migration->providers, call->provider, call->is_rotator, &provider,
			      &(struct esc_err){ 0 }) < 0)
		esc_migration_warn(migration, ESC_MIGRATION_WARNING_PROVIDER, scan->name,
				   "%s uses the %s %s, which escfs lacks; see escfs-plugins(7)",
				   scan->label, call->is_rotator ? "rotator" : "provider",
				   ESC_QUOTE(call->provider));
	if (shows_token(call))
		esc_migration_warn(
			migration, ESC_MIGRATION_WARNING_OIDC, scan->name,
			"%s shows a token whose issuer changes; have what it calls trust "
			"this store's, as escfs-oidc(7) describes",
			ESC_QUOTE(call->provider));
	if (call->is_rotator)
		esc_migration_warn(
			migration, ESC_MIGRATION_WARNING_ROTATION, scan->name,
			"it has the rotator %s; rotate it in one place only, or each may end "
			"the other's credential",
			ESC_QUOTE(call->provider));
}

static void scan_tree(const struct scan *scan, const struct esc_node *node) {
	for (const struct esc_node *child = node->first; child; child = child->next) {
		struct call call;
		if (read_call(child, &call))
			scan_call(scan, &call);
		if (!child->key || !esc_may_mark_secret(child->key->text))
			scan_tree(scan, child);
	}
}

static bool is_listed(const struct esc_migration *migration, struct esc_str spelling) {
	struct esc_ref ref;
	if (esc_ref_parse_import(&migration->org, spelling, &ref, NULL) < 0)
		return false;
	for (size_t i = 0; i < migration->count; i++)
		if (esc_name_eq(&migration->names[i], &ref.name))
			return true;
	return false;
}

void esc_scan_needs(struct esc_migration *migration, const struct esc_name *name, const char *label,
		    struct esc_str text) {
	ESC_ARENA(arena);
	const struct esc_document *document = esc_document_parse(&arena, ESC_STR(""), text);
	if (document && document->values_node)
		scan_tree(&(struct scan){ .migration = migration, .name = name, .label = label },
			  document->values_node);
	struct esc_names imports = esc_imports_of(document, &arena);
	for (size_t i = 0; i < imports.count; i++)
		if (!is_listed(migration, imports.items[i]))
			esc_migration_warn(migration, ESC_MIGRATION_WARNING_BROKEN, name,
					   "%s imports %s, which the source does not show", label,
					   ESC_QUOTE(imports.items[i]));
	migration->arena->exhausted |= arena.exhausted;
}
