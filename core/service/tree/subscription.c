#include "core/service/tree/subscription.h"

#include <stdlib.h>

#include "core/base/digest.h"
#include "core/base/poll_interval.h"
#include "core/service/audit/audit.h"
#include "core/service/env/open.h"
#include "core/service/eval/partial_eval.h"
#include "core/service/eval/provider_error.h"
#include "core/service/runtime/wakeup_fd.h"
#include "core/service/txn/authz.h"
#include "core/service/upstream/superseded.h"

/* What one look at the environment found. */
struct sighting {
	struct esc_cached *record, *layer; /* held, or NULL if it did not get so far */
	uint32_t revision;
};

struct esc_follower {
	struct esc_service *service;
	struct esc_ref ref;
	struct esc_demand demand;
	struct esc_waker waker;

	struct sighting held;
	struct esc_digest values; /* of what is held */
	const struct esc_value *root;
	size_t expired;           /* how many of its replies have */
	struct esc_arena remains; /* then has the root */

	bool is_waiting;       /* for a provider */
	int64_t answered, due; /* when the demand was met, and when to make a new one */
	struct esc_pace store_pace, retry_pace;
	struct esc_digest trouble, objection; /* the last that were told */
	struct esc_buf diagnostics;

	enum esc_turn owed; /* to be given again */
	int64_t owed_at;
};

static void sighting_done(struct sighting *sighting) {
	esc_cached_release(&sighting->record);
	esc_cached_release(&sighting->layer);
}

static const struct esc_record *record_of(const struct sighting *sighting) {
	return sighting->record ? sighting->record->content : NULL;
}

static const struct esc_snapshot *layer_of(const struct sighting *sighting) {
	return sighting->layer ? sighting->layer->content : NULL;
}

static void ring(void *context, bool failed) {
	(void)failed;
	esc_waker_ring(context);
}

int esc_follower_new(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_ref *ref, struct esc_follower **ret, struct esc_err *err) {
	struct esc_follower *follower = malloc(sizeof(*follower));
	if (!follower)
		return esc_fail_memory(err);
	*follower = (struct esc_follower){ .service = service,
					   .ref = *ref,
					   .demand = { .caller = caller } };
	int rc = esc_waker_open(&follower->waker, service, err);
	if (rc < 0) {
		esc_follower_free(follower);
		return rc;
	}
	/* The waker hears of changes from the store itself. */
	esc_service_listen(service,
			   &(struct esc_listener){ .context = &follower->waker, .answered = ring });
	esc_waker_ring(&follower->waker);
	*ret = follower;
	return 0;
}

void esc_follower_free(struct esc_follower *follower) {
	if (!follower)
		return;
	esc_service_listen(follower->service, NULL);
	esc_waker_done(&follower->waker);
	sighting_done(&follower->held);
	esc_arena_done(&follower->remains);
	esc_buf_done(&follower->diagnostics);
	free(follower);
}

int esc_follower_fd(const struct esc_follower *follower) {
	return follower->waker.fd;
}

/* Looking */

static void explain(struct esc_follower *follower, const struct esc_snapshot *layer) {
	for (size_t i = 0; i < layer->answered.count; i++) {
		const struct esc_call *call = layer->answered.items[i];
		struct esc_mishap mishap = { .declarer = *call->module->origin,
					     .provider = call->provider,
					     .reason = layer->replies[i]->answer.failure };
		if (!mishap.reason)
			continue;
		mishap.reason = esc_mishap_reason(layer->replies[i], &mishap.declarer,
						  follower->service, follower->demand.caller);
		if (!esc_mishap_is_for_caller(&mishap, follower->service, follower->demand.caller))
			mishap.reason = "the reason is for those who may open that environment";
		esc_mishap_write(&follower->diagnostics, &mishap);
	}
	if (!follower->diagnostics.len)
		esc_buf_add(&follower->diagnostics, layer->errors);
}

static int look(struct esc_follower *follower, struct sighting *ret, struct esc_err *err) {
	int rc = esc_guard_find(follower->service, follower->demand.caller, &follower->ref.name,
				ESC_MAY_OPEN, &ret->record, err);
	if (rc == 0)
		rc = esc_guard_version(record_of(ret), follower->demand.caller,
				       &follower->ref.version, &ret->revision, err);
	const struct esc_ascent ascent = { .revision = { .service = follower->service,
							 .record = record_of(ret),
							 .number = ret->revision },
					   .patience = ESC_MAY_WAIT,
					   .demand = &follower->demand };
	if (rc == 0)
		rc = esc_revision_snapshot(ascent.revision, ESC_MAY_WAIT, &ret->layer, err);
	while (rc == 0 && layer_of(ret)->root && layer_of(ret)->root->flags & ESC_HOLDS_CALL) {
		ESC_HELD(above);
		rc = esc_layer_above(&ascent, ret->layer, layer_of(ret)->root, &above, err);
		if (rc == 0) {
			esc_cached_release(&ret->layer);
			ret->layer = esc_cached_hold(above);
		}
	}
	if (rc != 0 || layer_of(ret)->root)
		return rc;
	explain(follower, layer_of(ret));
	return esc_fail(err, -EBADMSG, "cannot evaluate %s", follower->ref.name.text);
}

static int audit(const struct esc_follower *follower, const struct sighting *seen, int outcome,
		 struct esc_err *err) {
	const struct esc_record *record = record_of(seen);
	ESC_ARENA(arena);
	struct esc_event event = esc_event_of(follower->demand.caller, "open",
					      esc_ref_path(&follower->ref, "", &arena), outcome);
	event.revision = seen->revision;
	if (seen->layer)
		event.subjects = layer_of(seen)->subjects;
	else if (record && record->exists)
		event.subjects = (struct esc_ids){ &record->id, 1 };
	else if (outcome != -EACCES)
		return 0;
	return arena.exhausted ? esc_fail_memory(err)
			       : esc_audit_record(follower->service, &event, ESC_MAY_WAIT, err);
}

/* What is held */

static void let_go(struct esc_follower *follower) {
	sighting_done(&follower->held);
	esc_arena_done(&follower->remains);
	follower->expired = 0;
}

static int take(struct esc_follower *follower, struct sighting *seen, enum esc_turn *ret,
		struct esc_err *err) {
	struct sighting *held = &follower->held;
	if (seen->layer == held->layer)
		return 0;
	ESC_BUF(key);
	esc_value_write_key(&key, layer_of(seen)->root);
	if (key.failed)
		return esc_fail_memory(err);
	struct esc_digest values = esc_digest_of(esc_buf_str(&key));
	bool differ = !esc_digest_eq(&values, &follower->values);
	int rc = differ || seen->revision != held->revision ? audit(follower, seen, 0, err) : 0;
	if (rc < 0)
		return rc;
	/* What this cannot remove, the next will. */
	(void)esc_audit_expire(follower->service, &(struct esc_err){ 0 });
	let_go(follower);
	*held = (struct sighting){ .record = esc_cached_hold(seen->record),
				   .layer = esc_cached_hold(seen->layer),
				   .revision = seen->revision };
	follower->values = values;
	follower->root = layer_of(held)->root;
	*ret = differ ? ESC_RENEWED : ESC_UNCHANGED;
	return 0;
}

/* An import that was deleted, or whose grant was revoked, fails an evaluation as a mistake does.
 * But then the evaluation has not read it. */
static bool is_forfeit(const struct esc_follower *follower, const struct sighting *seen) {
	const struct sighting *held = &follower->held;
	const struct esc_record *record = seen->record->content;
	if (!esc_id_eq(&record->id, &((const struct esc_record *)held->record->content)->id) ||
	    esc_record_retraction(record, held->revision))
		return true;
	/* A service refuses a past revision to a token with `rx`, which proves nothing. */
	if (follower->service->upstream && esc_revision_takes_rwx(record, held->revision))
		return ((const struct esc_snapshot *)esc_layer_bottom(seen->layer)->content)
			->is_refused;
	ESC_AUTO(sighting_done) struct sighting today = { 0 };
	if (esc_revision_snapshot((struct esc_revision){ .service = follower->service,
							 .record = record,
							 .number = held->revision },
				  ESC_MAY_WAIT, &today.layer, &(struct esc_err){ 0 }) != 0)
		return false;
	struct esc_ids sources = layer_of(held)->subjects;
	for (size_t i = 0; !layer_of(&today)->root && i < sources.count; i++)
		if (!esc_ids_have(layer_of(&today)->subjects, &sources.items[i]))
			return true;
	return layer_of(&today)->is_refused;
}

/* Returns when the next reply expires. */
static int64_t drop_expired(struct esc_follower *follower, enum esc_turn *turn) {
	const struct esc_snapshot *layer = layer_of(&follower->held);
	int64_t next = INT64_MAX;
	size_t expired = layer ? esc_layer_count_expired(layer, &next) : 0;
	if (expired <= follower->expired)
		return next;
	esc_arena_done(&follower->remains);
	follower->root = esc_layer_remains(layer, &follower->remains);
	follower->values = (struct esc_digest){ 0 };
	follower->expired = expired;
	*turn = ESC_EXPIRED;
	return next;
}

static void withdraw(struct esc_follower *follower, enum esc_turn *turn) {
	let_go(follower);
	follower->values = (struct esc_digest){ 0 };
	follower->root = &esc_empty_object;
	*turn = ESC_WITHDRAWN;
}

/* Telling */

struct inquiry {
	const struct esc_snapshot *layer;
	struct esc_err *trouble;
};

/* A reply that is served through an outage shows no sign of it, but its lease does. */
static void note_outage(void *context, const struct esc_lease_summary *lease) {
	const struct inquiry *inquiry = context;
	for (const struct esc_snapshot *layer = inquiry->layer; lease->failures && layer->below;
	     layer = layer->below->content)
		for (size_t i = 0; i < layer->answered.count; i++)
			if (layer->replies[i]->serves_until == lease->renews &&
			    !inquiry->trouble->msg[0])
				esc_err_prefix(
					inquiry->trouble,
					"the provider %s of %s is down; using its last result",
					ESC_QUOTE_TEXT(lease->provider), lease->environment);
}

static bool is_news(struct esc_digest *last, const struct esc_err *message, struct esc_str more) {
	const struct esc_digest parts[] = { esc_digest_of(esc_str_of(message->msg)),
					    esc_digest_of(more) };
	struct esc_digest before = *last;
	*last = esc_digest_of((struct esc_str){ (const char *)parts, sizeof(parts) });
	return !esc_digest_eq(&before, last);
}

static void tell(struct esc_follower *follower, const struct sighting *seen,
		 struct esc_update *update) {
	if (!update->failure)
		esc_leases_visit(follower->service->leases, note_outage,
				 &(struct inquiry){ layer_of(seen), &update->trouble });
	/* A provider may word each failure of one outage anew. */
	bool is_static = !seen->layer || !layer_of(seen)->below;
	struct esc_str diagnostics = esc_buf_str(&follower->diagnostics);
	if (!is_news(&follower->trouble, &update->trouble, is_static ? diagnostics : ESC_STR("")) &&
	    update->turn != ESC_WITHDRAWN) {
		esc_err_clear(&update->trouble);
		return;
	}
	update->diagnostics = diagnostics;
	if (update->failure)
		(void)audit(follower, seen, update->failure, &(struct esc_err){ 0 });
}

/* Timing */

/* When a snapshot that rests on something that sends no news must be made again. */
static int64_t doubted_at(struct esc_cached *layer) {
	int64_t expires = layer ? esc_layer_bottom(layer)->expires : 0;
	return expires ? expires + ESC_MILLISECOND : INT64_MAX;
}

/* News of the store makes no new demand just after the last, or it would end a lease of no length.
 */
static void renew_demand(struct esc_follower *follower) {
	int64_t now = esc_clock_steady();
	if (follower->is_waiting ||
	    (now < follower->due && now < follower->answered + ESC_PACE_MIN))
		return;
	follower->demand.since = now;
	follower->is_waiting = true;
}

/* News tells when these end. A refused token is not among them: only another try finds a new one.
 */
static bool is_refusal(int rc) {
	return rc == -EACCES || rc == -ENOENT;
}

static bool is_shut_out(const struct esc_follower *follower, int rc) {
	return is_refusal(rc) || (rc == -EKEYREJECTED && follower->service->upstream);
}

static void plan(struct esc_follower *follower, const struct sighting *seen, int rc) {
	if (follower->is_waiting)
		follower->answered = esc_clock_steady();
	follower->is_waiting = false;
	if (rc != 0 && !is_refusal(rc) && !(rc == -EBADMSG && seen->layer)) {
		follower->due = esc_pace_failed(&follower->store_pace);
		return;
	}
	follower->store_pace = (struct esc_pace){ 0 };
	follower->due =
		seen->layer ? esc_pace_renewal(esc_layer_renews(layer_of(seen)), follower->answered)
			    : INT64_MAX;
}

static void repay(struct esc_follower *follower, struct esc_update *update) {
	if (update->turn == ESC_UNCHANGED && follower->owed != ESC_UNCHANGED) {
		if (esc_clock_steady() < follower->owed_at)
			return;
		update->turn = follower->owed;
	} else if (update->turn != ESC_UNCHANGED) {
		follower->retry_pace = (struct esc_pace){ 0 };
		follower->objection = (struct esc_digest){ 0 };
	}
	follower->owed = ESC_UNCHANGED;
}

void esc_follower_step(struct esc_follower *follower, struct esc_update *ret) {
	*ret = (struct esc_update){ 0 };
	esc_waker_hush(&follower->waker);
	esc_buf_clear(&follower->diagnostics);
	renew_demand(follower);
	ESC_AUTO(sighting_done) struct sighting seen = { 0 };
	int rc = look(follower, &seen, &ret->trouble);
	/* A service may refuse a revision that a save has just superseded. */
	for (int tries = 1; rc == -ESTALE && tries < ESC_SUPERSEDED_TRIES_MAX; tries++) {
		sighting_done(&seen);
		esc_err_clear(&ret->trouble);
		rc = look(follower, &seen, &ret->trouble);
	}
	if (rc == 0)
		rc = take(follower, &seen, &ret->turn, &ret->trouble);
	if (rc != 0 && follower->held.layer &&
	    (is_shut_out(follower, rc) ||
	     (seen.record && seen.layer && is_forfeit(follower, &seen)))) {
		withdraw(follower, &ret->turn);
		if (!is_shut_out(follower, rc))
			esc_err_prefix(&ret->trouble, "the last values may no longer be read");
	}
	if (rc == -EINPROGRESS) {
		follower->is_waiting = true;
		follower->due = INT64_MAX;
	} else {
		ret->failure = rc;
		tell(follower, &seen, ret);
		plan(follower, &seen, rc);
	}
	if (rc == -EBADMSG && seen.layer && follower->held.layer)
		esc_layer_void_refused(layer_of(&follower->held), layer_of(&seen));
	int64_t expires = drop_expired(follower, &ret->turn);
	repay(follower, ret);
	ret->root = follower->root;
	esc_waker_set(&follower->waker, follower->due);
	esc_waker_set(&follower->waker, expires);
	esc_waker_set(&follower->waker, doubted_at(seen.layer));
	if (seen.record && seen.record->expires)
		esc_waker_set(&follower->waker,
			      ESC_MAX(seen.record->expires, esc_clock_steady() + ESC_PACE_MIN));
	if (follower->owed != ESC_UNCHANGED)
		esc_waker_set(&follower->waker, follower->owed_at);
}

bool esc_follower_retry(struct esc_follower *follower, const struct esc_update *update,
			const struct esc_err *reason) {
	follower->owed = update->turn;
	follower->owed_at = esc_pace_failed(&follower->retry_pace);
	esc_waker_set(&follower->waker, follower->owed_at);
	return is_news(&follower->objection, reason, ESC_STR(""));
}
