/* The options of mount.h. */
#include "core/base/suggest.h"
#include "fs/mount.h"

static void allow_other(struct esc_mount_options *options) {
	options->allow_other = true;
}

static void audit_lossy(struct esc_mount_options *options) {
	options->when_audit_is_full = ESC_RECORD_GAP;
}

static void audit_strict(struct esc_mount_options *options) {
	options->when_audit_is_full = ESC_REFUSE;
}

static int apply(struct esc_mount_options *options, struct esc_str word, struct esc_err *err) {
	static const struct {
		const char *word;
		void (*apply)(struct esc_mount_options *options);
	} known[] = {
		{ "allow_other", allow_other },
		{ "audit=lossy", audit_lossy },
		{ "audit=strict", audit_strict },
	};
	struct esc_suggestion near = { .typed = word };
	for (size_t i = 0; i < ESC_COUNT(known); i++) {
		if (esc_str_is(word, known[i].word)) {
			known[i].apply(options);
			return 0;
		}
		esc_suggestion_offer(&near, esc_str_of(known[i].word));
	}
	return esc_fail(err, -EINVAL, "unknown mount option %s%s", ESC_QUOTE(word),
			ESC_HINT(&near));
}

int esc_mount_options_parse(struct esc_mount_options *options, const char *list,
			    struct esc_err *err) {
	int rc = 0;
	for (struct esc_str rest = esc_str_of(list), word; rc == 0 && rest.len;) {
		esc_str_cut(rest, ',', &word, &rest);
		rc = word.len ? apply(options, word, err) : 0;
	}
	return rc;
}
