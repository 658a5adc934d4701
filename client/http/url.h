/* Parses URLs, and escapes text for paths, queries and forms. Results live in the caller's arena
 * or buffer. The functions are thread-safe. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"

struct esc_url {
	const char *text;
	const char *host, *port; /* the host has no brackets */
	const char *origin;      /* SCHEME://HOST:PORT, for comparing and for messages */
	bool is_https;
};

/* Whether it starts with http:// or https://. */
bool esc_url_has_scheme(struct esc_str text);
/* Accepts http and https, without a user or password. With a `base`, the text may be relative.
 * The message quotes nothing. */
int esc_url_parse(struct esc_arena *arena, const struct esc_url *base, struct esc_str text,
		  struct esc_url *ret, struct esc_err *err);
struct esc_str esc_url_without_final_slashes(struct esc_str url);

/* Escapes text to stand as one segment of a path, or as a name or a value in a query. */
void esc_url_add(struct esc_buf *buf, struct esc_str text);
/* Adds "/SEGMENT" for each segment of a path that is not empty. */
void esc_url_add_path(struct esc_buf *buf, struct esc_str path);
/* Adds NAME=VALUE to a form, or to a URL that has its "?". A value whose ptr is NULL adds nothing.
 */
void esc_form_add(struct esc_buf *buf, const char *name, struct esc_str value);
