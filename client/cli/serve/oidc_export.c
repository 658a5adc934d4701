#include "client/cli/serve/oidc_export.h"

#include <sys/stat.h>

#include "client/os/files.h"
#include "core/service/oidc/keys.h"

static int make_parents(char *path, struct esc_err *err) {
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path, 0755) == 0 ? chmod(path, 0755) < 0 : errno != EEXIST)
			return esc_fail_errno(err, "cannot create %s", ESC_QUOTE_TEXT(path));
		*slash = '/';
	}
	return 0;
}

static int publish(const char *base, const char *name, const struct esc_buf *text,
		   struct esc_err *err) {
	ESC_ARENA(arena);
	char *path = (char *)esc_arena_printf(&arena, "%s%s", base, name).ptr;
	int rc = arena.exhausted || text->failed ? esc_fail_memory(err) : make_parents(path, err);
	return rc < 0 ? rc : esc_replace_file(path, esc_buf_str(text), ESC_FILE_PUBLIC, err);
}

int esc_oidc_export_write(const char *directory, const struct esc_issuers *issuers,
			  struct esc_err *err) {
	ESC_ARENA(arena);
	int rc = 0;
	for (enum esc_issuer i = 0; rc == 0 && i < ESC_ISSUER_COUNT; i++) {
		ESC_BUF(keys);
		ESC_BUF(discovery);
		const char *base =
			esc_arena_printf(&arena, "%s%s", directory, esc_issuer_suffix(i)).ptr;
		esc_discovery_write(&discovery, &issuers->of[i]);
		rc = arena.exhausted ? esc_fail_memory(err)
				     : esc_jwks_write(&keys, &issuers->of[i], err);
		if (rc == 0)
			rc = publish(base, ESC_JWKS_PATH, &keys, err);
		if (rc == 0)
			rc = publish(base, ESC_DISCOVERY_PATH, &discovery, err);
	}
	return rc;
}
