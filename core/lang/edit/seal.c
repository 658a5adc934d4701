/* Sealing and unsealing work on the YAML alone, so they reach the secrets that evaluation ignores:
 * in unknown sections, beside other keys, in later documents. */
#include "core/lang/edit/seal.h"

#include "core/base/utf8.h"
#include "core/lang/edit/literal.h"
#include "core/lang/edit/splice.h"
#include "core/lang/parse/parse.h"

struct pass {
	/* Called for each valid secret, in the order of the text. */
	int (*visit)(struct pass *pass, const struct esc_node *argument, struct esc_secret secret);
	const struct esc_cipher *cipher;
	struct esc_err *err;
	struct esc_splice splice;
	struct esc_diagnostics diagnostics;
	size_t secrets;
	const struct esc_cipher *new_cipher;
};

static int visit_tree(struct pass *pass, const struct esc_node *node) {
	int rc = 0;
	for (const struct esc_node *child = node->first; child && rc == 0; child = child->next) {
		struct esc_secret secret;
		rc = child->key ? visit_tree(pass, child->key) : 0;
		if (rc < 0)
			break;
		if (!esc_node_has_key(child, ESC_SECRET_KEY)) {
			rc = visit_tree(pass, child);
		} else if (esc_secret_read(&pass->diagnostics, child, &secret)) {
			pass->secrets++;
			rc = pass->visit(pass, child, secret);
		}
	}
	return rc;
}

/* Fails for YAML that cannot be read to its end, even where evaluation only warns, since the unread
 * part may hold a secret. */
static int fail_unreadable(const struct esc_diagnostics *diagnostics, struct esc_str name,
			   struct esc_err *err) {
	int rc = esc_diagnostics_fail(diagnostics, err);
	return rc < 0 ? rc
		      : esc_fail(err, -EINVAL, "%s: a later YAML document is not valid",
				 ESC_QUOTE(name));
}

static int run(struct pass *pass, struct esc_arena *arena, struct esc_str name, struct esc_str text,
	       struct esc_str *ret) {
	ESC_ARENA(scratch);
	struct esc_text source = { .name = name };
	struct esc_diagnostics reading = { .arena = &scratch };
	struct esc_yaml yaml = esc_yaml_read(&source, text, &reading);
	int rc =
		yaml.is_whole || scratch.exhausted ? 0 : fail_unreadable(&reading, name, pass->err);

	pass->diagnostics = (struct esc_diagnostics){ .arena = &scratch };
	pass->splice = (struct esc_splice){ .source = &source };
	for (const struct esc_node *root = yaml.documents; root && rc == 0; root = root->next)
		rc = visit_tree(pass, root);
	if (rc == 0 && !scratch.exhausted)
		rc = esc_diagnostics_fail(&pass->diagnostics, pass->err);
	if (rc == 0)
		*ret = esc_splice_finish(&pass->splice, arena, text);
	esc_splice_done(&pass->splice);
	return rc == 0 && (scratch.exhausted || arena->exhausted) ? esc_fail_exhausted(pass->err)
								  : rc;
}

static int seal_one(struct pass *pass, const struct esc_node *argument, struct esc_secret secret) {
	if (secret.is_sealed)
		return 0;
	esc_splice_replace(&pass->splice, argument);
	return esc_literal_write_ciphertext(&pass->splice.out, pass->cipher, secret.bytes,
					    pass->err);
}

static int require_sealed(struct pass *pass, const struct esc_node *argument,
			  struct esc_secret secret) {
	if (!secret.is_sealed)
		esc_error(&pass->diagnostics, &argument->place, "a secret is still in plaintext");
	return 0;
}

int esc_seal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	     const struct esc_cipher *cipher, struct esc_str *ret, struct esc_err *err) {
	struct pass sealing = { .visit = seal_one, .cipher = cipher, .err = err },
		    proof = { .visit = require_sealed, .cipher = cipher, .err = err };
	struct esc_str sealed = text;
	int rc = run(&sealing, arena, name, text, &sealed);
	if (rc < 0)
		return rc;
	if (sealed.ptr != text.ptr) {
		rc = run(&proof, arena, name, sealed, &sealed);
		if (rc < 0 || proof.secrets != sealing.secrets)
			return esc_fail(err, rc < 0 ? rc : -EINVAL,
					"the definition does not read back once it is encrypted");
	}
	*ret = sealed;
	return 0;
}

static int unseal_one(struct pass *pass, const struct esc_node *argument,
		      struct esc_secret secret) {
	if (!secret.is_sealed)
		return 0;
	const struct esc_cipher *cipher = pass->cipher;
	struct esc_str plaintext;
	if (esc_decrypt(cipher, secret.bytes, &argument->parent->place, &pass->diagnostics,
			&plaintext) &&
	    esc_utf8_is_valid(plaintext)) {
		esc_splice_replace_value(&pass->splice, argument);
		esc_literal_write_text(&pass->splice.out, plaintext);
	}
	return 0;
}

int esc_unseal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	       const struct esc_cipher *cipher, struct esc_str *ret, struct esc_err *err) {
	struct esc_str unsealed = text;
	int rc = run(&(struct pass){ .visit = unseal_one, .cipher = cipher, .err = err }, arena,
		     name, text, &unsealed);
	if (rc == 0)
		*ret = unsealed;
	return rc;
}

/* Ciphertext that cannot be decrypted is in a part that is never evaluated, and is left as it
 * is. */
static int reseal_one(struct pass *pass, const struct esc_node *argument,
		      struct esc_secret secret) {
	struct esc_str plaintext;
	if (!secret.is_sealed || pass->cipher->decrypt(pass->cipher, pass->diagnostics.arena,
						       secret.bytes, &plaintext) < 0)
		return 0;
	esc_splice_replace_value(&pass->splice, argument);
	return esc_literal_write_ciphertext(&pass->splice.out, pass->new_cipher, plaintext,
					    pass->err);
}

int esc_reseal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	       const struct esc_cipher *from, const struct esc_cipher *to, struct esc_str *ret,
	       struct esc_err *err) {
	return run(
		&(struct pass){ .visit = reseal_one, .cipher = from, .err = err, .new_cipher = to },
		arena, name, text, ret);
}
