#include "core/repo/log/chain.h"

#include <stdio.h>

#include "core/base/digest.h"

enum {
	HEADS_PER_PAGE = 1000,
	WRITER_BYTES = 8,
};

static int sign_point(struct esc_repo *repo, const struct esc_chain_point *point,
		      struct esc_arena *arena, struct esc_mac *ret, struct esc_err *err) {
	struct esc_str message = esc_arena_printf(arena, "%s\n%lld\n%lld\n%s", point->key.ptr,
						  point->sequence, point->time, point->last.hex);
	return arena->exhausted ? esc_fail_memory(err)
				: esc_key_sign(&repo->audit_key, message, ret, err);
}

static int sign_extension(struct esc_repo *repo, const struct esc_chain_point *point,
			  struct esc_arena *arena, struct esc_mac *ret, struct esc_err *err) {
	const struct esc_clock_reading *clock = &point->clock;
	struct esc_str message =
		esc_arena_printf(arena, "extension\n%s\n%s\n%lld %lld %lld %lld %lld %s",
				 point->key.ptr, point->last.hex, point->bytes, clock->measured,
				 clock->first, clock->wall, clock->uptime, clock->boot);
	return arena->exhausted ? esc_fail_memory(err)
				: esc_key_sign(&repo->audit_key, message, ret, err);
}

static bool is_signed(const json_t *json, const struct esc_mac *expected, struct esc_arena *arena) {
	return esc_mac_is(expected, esc_layout_text(json, "signature", arena));
}

static int decode_point(struct esc_repo *repo, const struct esc_item *item, struct esc_arena *arena,
			struct esc_chain_point *ret, struct esc_err *err) {
	ESC_JSON(json) = esc_layout_decode(item->value);
	const json_t *extension = json_object_get(json, "extension");
	*ret = (struct esc_chain_point){
		.key = item->key,
		.version = item->version,
		.sequence = esc_layout_integer(json, "sequence"),
		.time = esc_layout_integer(json, "time"),
		.clock = { .measured = esc_layout_integer(extension, "measured"),
			   .first = esc_layout_integer(extension, "first"),
			   .wall = esc_layout_integer(extension, "wall"),
			   .uptime = esc_layout_integer(extension, "uptime") },
		.bytes = esc_layout_integer(extension, "bytes"),
	};
	if (!item->version)
		return 0;
	snprintf(ret->last.hex, sizeof(ret->last.hex), "%s",
		 esc_layout_text(json, "last", arena).ptr);
	snprintf(ret->clock.boot, sizeof(ret->clock.boot), "%s",
		 esc_layout_text(extension, "boot", arena).ptr);
	struct esc_mac expected[2];
	int rc = sign_point(repo, ret, arena, &expected[0], err);
	if (rc == 0)
		rc = sign_extension(repo, ret, arena, &expected[1], err);
	if (rc != 0 || (is_signed(json, &expected[0], arena) &&
			(!extension || is_signed(extension, &expected[1], arena))))
		return rc;
	return esc_fail(err, -EBADMSG, "the audit log has been tampered with: %s is not signed",
			ESC_QUOTE(item->key));
}

int esc_chain_point_read(struct esc_repo *repo, struct esc_str key, struct esc_arena *arena,
			 struct esc_chain_point *ret, struct esc_err *err) {
	struct esc_item item;
	int rc = esc_repo_get(repo, key, arena, &item, err);
	item.key = key;
	return rc != 0 ? rc : decode_point(repo, &item, arena, ret, err);
}

int esc_chain_point_write(struct esc_repo *repo, const struct esc_chain_point *point,
			  struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err) {
	struct esc_mac signatures[2];
	int rc = sign_point(repo, point, arena, &signatures[0], err);
	if (rc == 0)
		rc = sign_extension(repo, point, arena, &signatures[1], err);
	if (rc != 0)
		return rc;
	const struct esc_clock_reading *clock = &point->clock;
	json_t *json =
		json_pack("{sI sI ss ss s{sI sI sI sI sI ss ss}}", "sequence", point->sequence,
			  "time", point->time, "last", point->last.hex, "signature",
			  signatures[0].hex, "extension", "bytes", point->bytes, "measured",
			  clock->measured, "first", clock->first, "wall", clock->wall, "uptime",
			  clock->uptime, "boot", clock->boot, "signature", signatures[1].hex);
	esc_commit_guard(commit, arena, point->key, point->version);
	esc_commit_put(commit, arena, point->key, esc_layout_encode(arena, json));
	return 0;
}

int esc_chain_point_advance(struct esc_repo *repo, struct esc_chain_point *point,
			    struct esc_str key, struct esc_str entry, struct esc_err *err) {
	ESC_BUF(message);
	esc_buf_printf(&message, "%s\n%s\n", point->last.hex, key.ptr);
	esc_buf_add(&message, entry);
	point->sequence++;
	return message.failed
		       ? esc_fail_memory(err)
		       : esc_key_sign(&repo->audit_key, esc_buf_str(&message), &point->last, err);
}

int esc_chain_all_missing(struct esc_repo *repo, struct esc_arena *arena, struct esc_err *err) {
	struct esc_items heads, records;
	/* First, because each record is made together with an entry. */
	int rc = esc_repo_scan(
		repo, (struct esc_scan){ .prefix = ESC_STR(ESC_RECORD_PREFIX), .limit = 1 }, arena,
		&records, err);
	if (rc == 0)
		rc = esc_repo_scan(
			repo, (struct esc_scan){ .prefix = ESC_STR(ESC_HEAD_PREFIX), .limit = 1 },
			arena, &heads, err);
	return rc != 0 ? rc : records.count && !heads.count;
}

/* After tampering the chain starts anew, but without a first entry, so that it stays visible. */
int esc_chain_own_head(struct esc_repo *repo, struct esc_arena *arena, struct esc_chain_point *ret,
		       struct esc_err *err) {
	char writer[2 * WRITER_BYTES + 1];
	struct esc_digest host = esc_digest_of(esc_str_of(repo->host));
	esc_hex(host.bytes, WRITER_BYTES, writer);
	int rc = esc_chain_point_read(repo, esc_arena_printf(arena, ESC_HEAD_PREFIX "%s", writer),
				      arena, ret, err);
	if (rc == 0 && !ret->version)
		rc = esc_chain_all_missing(repo, arena, err);
	if (rc <= 0 && rc != -EBADMSG)
		return rc;
	esc_err_clear(err);
	*ret = (struct esc_chain_point){ .key = ret->key, .version = ret->version, .sequence = 1 };
	return 0;
}

struct head_visit {
	struct esc_repo *repo;
	void (*visit)(void *context, const struct esc_chain_point *head);
	void *context;
};

static int visit_head(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct head_visit *visit = context;
	ESC_ARENA(arena);
	struct esc_chain_point head;
	int rc = decode_point(visit->repo, item, &arena, &head, err);
	if (rc == 0)
		visit->visit(visit->context, &head);
	if (rc != -EBADMSG)
		return rc;
	esc_err_clear(err);
	return 0;
}

int esc_chain_each_head(struct esc_repo *repo,
			void (*visit)(void *context, const struct esc_chain_point *head),
			void *context, struct esc_err *err) {
	struct esc_scan scan = { .prefix = ESC_STR(ESC_HEAD_PREFIX), .limit = HEADS_PER_PAGE };
	return esc_store_each(
		repo->store, scan, visit_head,
		&(struct head_visit){ .repo = repo, .visit = visit, .context = context }, err);
}
