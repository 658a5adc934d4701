/* AWS's credentials file, from its bytes on. */
#include "client/kms/aws_profile.h"
#include "core/base/file.h"
#include "tests/fuzz/target.h"

#define OTHER_PROFILE "\n[other]\naws_access_key_id=other\naws_session_token=other\n"

static int read_default(struct esc_str text, struct esc_str *parts) {
	struct esc_err err = { 0 };
	int rc = esc_aws_profile_read(text, "default", parts, &err);
	REQUIRE(rc == 0 || (is_fit_message(err.msg) && !contains(esc_str_of(err.msg), CANARY)));
	return rc;
}

/* Each part is fit for a header, and another profile has no say. */
TARGET(aws_credentials) {
	struct esc_str text, parts[ESC_AWS_PART_COUNT] = { 0 }, again[ESC_AWS_PART_COUNT] = { 0 };
	struct esc_err err = { 0 };
	if (esc_credential_decode(arena, input, &text, &err) < 0) {
		REQUIRE(is_fit_message(err.msg) && contains(esc_str_of(err.msg), "as UTF-8"));
		return;
	}
	int rc = read_default(text, parts);
	struct esc_str longer = esc_arena_printf(arena, OTHER_PROFILE "%.*s" OTHER_PROFILE,
						 (int)text.len, text.ptr);
	REQUIRE(read_default(longer, again) == rc);
	if (rc < 0)
		return;
	REQUIRE(parts[ESC_AWS_KEY_ID].len && parts[ESC_AWS_SECRET].len);
	for (size_t i = 0; i < ESC_AWS_PART_COUNT; i++) {
		REQUIRE_SAME(parts[i], again[i]);
		for (size_t at = 0; at < parts[i].len; at++)
			REQUIRE(parts[i].ptr[at] > ' ' && parts[i].ptr[at] <= '~');
	}
}
