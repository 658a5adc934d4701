#include "client/cli/provider/site.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/service/oidc/discovery.h"

static int make_parents(char *path, struct esc_err *err) {
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path, 0755) == 0 ? chmod(path, 0755) < 0 : errno != EEXIST)
			return esc_fail_errno(err, "cannot create %s", ESC_QUOTE_TEXT(path));
		*slash = '/';
	}
	return 0;
}

static int replace(const char *base, const char *name, const struct esc_buf *text,
		   struct esc_err *err) {
	ESC_ARENA(arena);
	const char *path = esc_arena_printf(&arena, "%s%s", base, name).ptr;
	char *temporary = (char *)esc_arena_printf(&arena, "%s.XXXXXX", path).ptr;
	if (arena.exhausted || text->failed)
		return esc_fail_memory(err);
	int rc = make_parents(temporary, err);
	if (rc < 0)
		return rc;
	ESC_FD(fd) = mkostemp(temporary, O_CLOEXEC);
	rc = fd < 0 ? -errno : esc_fd_write(fd, esc_buf_str(text));
	if (rc == 0 && (fchmod(fd, 0644) < 0 || fsync(fd) < 0 || rename(temporary, path) < 0))
		rc = -errno;
	if (rc < 0 && fd >= 0)
		(void)unlink(temporary);
	return rc < 0 ? esc_fail(err, rc, "cannot write %s: %s", ESC_QUOTE_TEXT(path),
				 strerror(-rc))
		      : 0;
}

int esc_site_write(const char *directory, const struct esc_issuers *issuers, struct esc_err *err) {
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
			rc = replace(base, ESC_JWKS_PATH, &keys, err);
		if (rc == 0)
			rc = replace(base, ESC_DISCOVERY_PATH, &discovery, err);
	}
	return rc;
}
