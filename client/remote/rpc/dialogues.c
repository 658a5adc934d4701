#include "client/remote/rpc/dialogues.h"

#include "client/remote/editing.h"
#include "client/remote/rpc/call.h"
#include "core/base/backoff.h"
#include "core/lang/parse/envelope.h"

/* The server passes over all the earlier pages for each one, so they grow. */
enum {
	FIRST_PAGE_EVENTS = 1000,
	PAGE_GROWTH = 10,
};

/* The key stays with the server. */
struct distant_cipher {
	struct esc_cipher cipher;
	struct esc_conn *conn;
	const struct esc_name *name;
	struct esc_err *failure; /* a cipher itself can give only an errno */
};

static int encrypt(const struct esc_cipher *cipher, struct esc_arena *arena,
		   struct esc_str plaintext, struct esc_str *ret) {
	const struct distant_cipher *distant = (const struct distant_cipher *)cipher;
	struct esc_str text;
	int rc = ESC_ASK(distant->conn, encrypt, distant->name, plaintext, arena, &text,
			 distant->failure);
	return rc == 0 && esc_envelope_unwrap(arena, text, ret) ? -EPROTO : rc;
}

static int decrypt(const struct esc_cipher *cipher, struct esc_arena *arena, struct esc_str payload,
		   struct esc_str *ret) {
	(void)cipher, (void)arena, (void)payload, (void)ret;
	return -ENOKEY;
}

int esc_native_edit(struct esc_conn *conn, const struct esc_name *name, esc_editor *editor,
		    void *context, struct esc_buf *diagnostics, struct esc_err *err) {
	struct esc_err failure = { 0 };
	const struct distant_cipher distant = {
		.cipher = { encrypt, decrypt }, .conn = conn, .name = name, .failure = &failure
	};
	int rc = esc_native_call(conn, ESC_OP_BEGIN_EDIT, &(struct esc_parcel){ .ref = { *name } },
				 NULL, err);
	if (rc == 0)
		rc = esc_edit_by_saving(conn, name, &distant.cipher, editor, context, diagnostics,
					err);
	if (rc < 0 && failure.msg[0])
		*err = failure;
	return rc;
}

static int revise_once(struct esc_conn *conn, const struct esc_name *name,
		       esc_access_editor *editor, void *context, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_parcel parcel = { .ref = { *name }, .record.name = *name };
	int rc = esc_native_call(conn, ESC_OP_BEGIN_ACCESS, &parcel, &arena, err);
	if (rc == 0)
		rc = editor(context, &parcel.record, &parcel.access, err);
	parcel.version = parcel.record.version;
	return rc < 0 ? rc : esc_native_call(conn, ESC_OP_CHANGE_ACCESS, &parcel, &arena, err);
}

int esc_native_revise_access(struct esc_conn *conn, const struct esc_name *name,
			     esc_access_editor *editor, void *context, struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	int rc;
	while ((rc = revise_once(conn, name, editor, context, err)) == -ESTALE) {
		if (!esc_backoff_wait(&backoff))
			return -EBUSY;
		esc_err_clear(err);
	}
	return rc;
}

int esc_native_visit_audit(struct esc_conn *conn, const struct esc_name *name, int64_t since,
			   esc_event_visitor *visit, void *context, struct esc_err *err) {
	struct esc_log_page next = { .since = since, .limit = FIRST_PAGE_EVENTS };
	for (;;) {
		ESC_ARENA(arena);
		struct esc_parcel parcel = { .ref = { *name }, .page = next };
		const struct esc_log_page *page = &parcel.page;
		int rc = esc_native_call(conn, ESC_OP_READ_AUDIT, &parcel, &arena, err);
		for (size_t i = 0; rc == 0 && i < page->count; i++)
			rc = visit(context, &page->events[i]);
		if (rc != 0 || !page->has_more)
			return rc;
		next.skip += page->count;
		next.anchor = page->events[page->count - 1].time;
		next.limit = ESC_MIN(next.limit * PAGE_GROWTH, ESC_PAGE_EVENTS_MAX);
	}
}

/* The server cannot hold a change open while the publisher runs. So the publisher first shows that
 * it works, on the keys as they are; only then are new ones stored, and published in their turn. */
int esc_native_publish(struct esc_conn *conn, esc_oidc_publisher *publisher, void *context,
		       struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_parcel rehearsal = { 0 }, real = { 0 };
	int rc = esc_native_call(conn, ESC_OP_OIDC_KEYS, &rehearsal, &arena, err);
	if (rc == 0)
		rc = publisher(context, &rehearsal.issuers, err);
	if (rc == 0)
		rc = esc_native_call(conn, ESC_OP_PUBLISH_OIDC, &real, &arena, err);
	if (rc != 0)
		return rc;
	rc = publisher(context, &real.issuers, err);
	return rc < 0 ? esc_fail(err, rc,
				 "new keys may be stored that are not published; publish again "
				 "before rotating")
		      : 0;
}
