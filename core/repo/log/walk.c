/* Follows the chains from their anchors, an entry at a time, checking each signature. */
#include "core/repo/log/chain.h"

#include <stdio.h>
#include <stdlib.h>

void esc_log_walk_done(struct esc_log_walk *walk) {
	esc_arena_done(&walk->arena);
}

struct esc_log_key esc_log_key_of(const struct esc_item *entry) {
	struct esc_str time, writer, rest;
	esc_str_cut(esc_str_from(entry->key, strlen(ESC_AUDIT_PREFIX)), '/', &time, &rest);
	esc_str_cut(rest, '/', &writer, &rest);
	return (struct esc_log_key){ .time = strtoll(time.ptr, NULL, 10),
				     .writer = writer,
				     .sequence = strtoll(rest.ptr, NULL, 10) };
}

int esc_log_tampered(struct esc_err *err, const char *what, struct esc_str where) {
	return esc_fail(err, -EBADMSG, "the audit log has been tampered with: %s %s", what,
			ESC_QUOTE(where));
}

int esc_log_find_chain(struct esc_log_walk *walk, struct esc_str writer, struct esc_log_chain **ret,
		       struct esc_err *err) {
	for (size_t i = 0; i < walk->count; i++) {
		*ret = &walk->chains[i];
		if (esc_str_eq((*ret)->writer, writer))
			return 0;
	}
	struct esc_arena *arena = &walk->arena;
	struct esc_log_chain chain = { .writer = esc_arena_copy(arena, writer) };
	int rc = esc_chain_point_read(
		walk->repo, esc_arena_printf(arena, ESC_HEAD_PREFIX "%s", chain.writer.ptr), arena,
		&chain.head, err);
	if (rc == 0)
		rc = esc_chain_point_read(
			walk->repo,
			esc_arena_printf(arena, ESC_ANCHOR_PREFIX "%s", chain.writer.ptr), arena,
			&chain.at, err);
	if (rc != 0)
		return rc;
	if (!chain.head.version)
		return esc_log_tampered(err, "there is no", chain.head.key);
	ESC_APPEND(arena, walk->chains, walk->count, chain);
	if (arena->exhausted)
		return esc_fail_memory(err);
	*ret = &walk->chains[walk->count - 1];
	return 0;
}

int esc_log_try_entry(struct esc_repo *repo, struct esc_chain_point *point,
		      const struct esc_item *entry, struct esc_err *err) {
	struct esc_chain_point next = *point;
	size_t split = ESC_MIN(entry->value.len, ESC_MAC_LEN);
	int rc = esc_chain_point_advance(repo, &next, entry->key, esc_str_from(entry->value, split),
					 err);
	if (rc != 0 || next.sequence != esc_log_key_of(entry).sequence ||
	    !esc_mac_is(&next.last, esc_str_slice(entry->value, 0, split)))
		return rc;
	*point = next;
	return 1;
}

struct esc_str esc_log_bridge_key(const struct esc_log_chain *chain, struct esc_arena *arena) {
	return esc_arena_printf(arena, ESC_ANCHOR_PREFIX "%s/%lld-%s", chain->writer.ptr,
				chain->at.sequence, chain->at.last.hex);
}

int esc_log_cross_bridge(struct esc_repo *repo, struct esc_log_chain *chain, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_chain_point bridge;
	int rc =
		esc_chain_point_read(repo, esc_log_bridge_key(chain, &arena), &arena, &bridge, err);
	if (rc != 0 || !bridge.version)
		return rc;
	chain->at.sequence = bridge.sequence;
	chain->at.last = bridge.last;
	return 1;
}

int esc_log_verify_next(struct esc_repo *repo, struct esc_log_chain *chain,
			const struct esc_item *entry, struct esc_err *err) {
	snprintf(chain->last_key, sizeof(chain->last_key), "%s", entry->key.ptr);
	int rc = esc_log_try_entry(repo, &chain->at, entry, err);
	if (rc == 0) {
		struct esc_log_chain bridged = *chain;
		rc = esc_log_cross_bridge(repo, &bridged, err);
		if (rc > 0 && (rc = esc_log_try_entry(repo, &bridged.at, entry, err)) > 0)
			*chain = bridged;
	}
	if (rc != 0)
		return ESC_MIN(rc, 0);
	return esc_log_tampered(err,
				esc_log_key_of(entry).sequence == chain->at.sequence + 1
					? "this entry was altered:"
					: "entries are missing, or out of place, before",
				entry->key);
}
