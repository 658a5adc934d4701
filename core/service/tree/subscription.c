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

/* What one look at the environment found. */
struct resolution {
	struct esc_cached *record, *layer; /* held, or NULL if it did not get so far */
	uint32_t revision;
};

struct esc_subscription {
	struct esc_service *service;
	struct esc_ref ref;
	struct esc_lease_request lease_request;
	struct esc_wakeup_fd waker;

	struct resolution held;
	struct esc_digest values; /* of what is held */
	const struct esc_value *root;
	size_t expired;           /* how many of its replies have */
	struct esc_arena remains; /* then has the root */

	bool is_waiting;       /* for a provider */
	int64_t answered, due; /* when the demand was met, and when to make a new one */
	struct esc_poll_interval store_pace, retry_pace;
	struct esc_digest trouble, objection; /* the last that were told */
	struct esc_buf diagnostics;

	enum esc_turn owed; /* to be given again */
	int64_t owed_at;
};

static void sighting_done(struct resolution *resolution) {
	esc_cached_release(&resolution->record);
	esc_cached_release(&resolution->layer);
}

static const struct esc_record *record_of(const struct resolution *resolution) {
	return resolution->record ? resolution->record->content : NULL;
}

static const struct esc_snapshot *layer_of(const struct resolution *resolution) {
	return resolution->layer ? resolution->layer->content : NULL;
}

static void ring(void *context, bool failed) {
	(void)failed;
	esc_wakeup_fd_ring(context);
}

int esc_subscription_new(struct esc_service *service, const struct esc_caller *caller,
			 const struct esc_ref *ref, struct esc_subscription **ret,
			 struct esc_err *err) {
	struct esc_subscription *subscription = malloc(sizeof(*subscription));
	if (!subscription)
		return esc_fail_memory(err);
	*subscription = (struct esc_subscription){ .service = service,
						   .ref = *ref,
						   .lease_request = { .caller = caller } };
	int rc = esc_wakeup_fd_open(&subscription->waker, service, err);
	if (rc < 0) {
		esc_subscription_free(subscription);
		return rc;
	}
	/* The waker hears of changes from the store itself. */
	esc_service_listen(service, &(struct esc_listener){ .context = &subscription->waker,
							    .answered = ring });
	esc_wakeup_fd_ring(&subscription->waker);
	*ret = subscription;
	return 0;
}

void esc_subscription_free(struct esc_subscription *subscription) {
	if (!subscription)
		return;
	esc_service_listen(subscription->service, NULL);
	esc_wakeup_fd_done(&subscription->waker);
	sighting_done(&subscription->held);
	esc_arena_done(&subscription->remains);
	esc_buf_done(&subscription->diagnostics);
	free(subscription);
}

int esc_subscription_fd(const struct esc_subscription *subscription) {
	return subscription->waker.fd;
}

/* Looking */

static void explain(struct esc_subscription *subscription, const struct esc_snapshot *layer) {
	for (size_t i = 0; i < layer->answered.count; i++) {
		const struct esc_call *call = layer->answered.items[i];
		struct esc_provider_error provider_error = {
			.declarer = *call->module->origin,
			.provider = call->provider,
			.reason = layer->replies[i]->answer.failure
		};
		if (!provider_error.reason)
			continue;
		provider_error.reason = esc_provider_error_reason(
			layer->replies[i], &provider_error.declarer, subscription->service,
			subscription->lease_request.caller);
		if (!esc_provider_error_is_for_caller(&provider_error, subscription->service,
						      subscription->lease_request.caller))
			provider_error.reason =
				"the reason is for those who may open that environment";
		esc_provider_error_write(&subscription->diagnostics, &provider_error);
	}
	if (!subscription->diagnostics.len)
		esc_buf_add(&subscription->diagnostics, layer->errors);
}

static int look(struct esc_subscription *subscription, struct resolution *ret,
		struct esc_err *err) {
	int rc = esc_authz_find(subscription->service, subscription->lease_request.caller,
				&subscription->ref.name, ESC_MAY_OPEN, &ret->record, err);
	if (rc == 0)
		rc = esc_authz_version(record_of(ret), subscription->lease_request.caller,
				       &subscription->ref.version, &ret->revision, err);
	const struct esc_eval_args ascent = { .revision = { .service = subscription->service,
							    .record = record_of(ret),
							    .number = ret->revision },
					      .blocking = ESC_BLOCKING,
					      .lease_request = &subscription->lease_request };
	if (rc == 0)
		rc = esc_revision_snapshot(ascent.revision, ESC_BLOCKING, &ret->layer, err);
	while (rc == 0 && layer_of(ret)->root && layer_of(ret)->root->flags & ESC_HOLDS_CALL) {
		ESC_HELD(above);
		rc = esc_partial_eval_above(&ascent, ret->layer, layer_of(ret)->root, &above, err);
		if (rc == 0) {
			esc_cached_release(&ret->layer);
			ret->layer = esc_cached_hold(above);
		}
	}
	if (rc != 0 || layer_of(ret)->root)
		return rc;
	explain(subscription, layer_of(ret));
	return esc_fail(err, -EBADMSG, "cannot evaluate %s", subscription->ref.name.text);
}

static int audit(const struct esc_subscription *subscription, const struct resolution *seen,
		 int outcome, struct esc_err *err) {
	const struct esc_record *record = record_of(seen);
	ESC_ARENA(arena);
	struct esc_event event =
		esc_event_of(subscription->lease_request.caller, "open",
			     esc_ref_path(&subscription->ref, "", &arena), outcome);
	event.revision = seen->revision;
	if (seen->layer)
		event.subjects = layer_of(seen)->subjects;
	else if (record && record->exists)
		event.subjects = (struct esc_ids){ &record->id, 1 };
	else if (outcome != -EACCES)
		return 0;
	return arena.exhausted ? esc_fail_memory(err)
			       : esc_audit_record(subscription->service, &event, ESC_BLOCKING, err);
}

/* What is held */

static void let_go(struct esc_subscription *subscription) {
	sighting_done(&subscription->held);
	esc_arena_done(&subscription->remains);
	subscription->expired = 0;
}

static int take(struct esc_subscription *subscription, struct resolution *seen, enum esc_turn *ret,
		struct esc_err *err) {
	struct resolution *held = &subscription->held;
	if (seen->layer == held->layer)
		return 0;
	ESC_BUF(key);
	esc_value_write_key(&key, layer_of(seen)->root);
	if (key.failed)
		return esc_fail_memory(err);
	struct esc_digest values = esc_digest_of(esc_buf_str(&key));
	bool differ = !esc_digest_eq(&values, &subscription->values);
	int rc = differ || seen->revision != held->revision ? audit(subscription, seen, 0, err) : 0;
	if (rc < 0)
		return rc;
	/* What this cannot remove, the next will. */
	(void)esc_audit_expire(subscription->service, &(struct esc_err){ 0 });
	let_go(subscription);
	*held = (struct resolution){ .record = esc_cached_hold(seen->record),
				     .layer = esc_cached_hold(seen->layer),
				     .revision = seen->revision };
	subscription->values = values;
	subscription->root = layer_of(held)->root;
	*ret = differ ? ESC_RENEWED : ESC_UNCHANGED;
	return 0;
}

/* An import that was deleted, or whose grant was revoked, fails an evaluation as a mistake does.
 * But then the evaluation has not read it. */
static bool is_forfeit(const struct esc_subscription *subscription, const struct resolution *seen) {
	const struct resolution *held = &subscription->held;
	const struct esc_record *record = seen->record->content;
	if (!esc_id_eq(&record->id, &((const struct esc_record *)held->record->content)->id) ||
	    esc_record_retraction(record, held->revision))
		return true;
	/* A service refuses a past revision to a token with `rx`, which proves nothing. */
	if (subscription->service->backend->uses_token &&
	    esc_revision_takes_rwx(record, held->revision))
		return ((const struct esc_snapshot *)esc_partial_eval_bottom(seen->layer)->content)
			->is_refused;
	ESC_AUTO(sighting_done) struct resolution today = { 0 };
	if (esc_revision_snapshot((struct esc_revision){ .service = subscription->service,
							 .record = record,
							 .number = held->revision },
				  ESC_BLOCKING, &today.layer, &(struct esc_err){ 0 }) != 0)
		return false;
	struct esc_ids sources = layer_of(held)->subjects;
	for (size_t i = 0; !layer_of(&today)->root && i < sources.count; i++)
		if (!esc_ids_have(layer_of(&today)->subjects, &sources.items[i]))
			return true;
	return layer_of(&today)->is_refused;
}

/* Returns when the next reply expires. */
static int64_t drop_expired(struct esc_subscription *subscription, enum esc_turn *turn) {
	const struct esc_snapshot *layer = layer_of(&subscription->held);
	int64_t next = INT64_MAX;
	size_t expired = layer ? esc_partial_eval_count_expired(layer, &next) : 0;
	if (expired <= subscription->expired)
		return next;
	esc_arena_done(&subscription->remains);
	subscription->root = esc_partial_eval_remains(layer, &subscription->remains);
	subscription->values = (struct esc_digest){ 0 };
	subscription->expired = expired;
	*turn = ESC_EXPIRED;
	return next;
}

static void withdraw(struct esc_subscription *subscription, enum esc_turn *turn) {
	let_go(subscription);
	subscription->values = (struct esc_digest){ 0 };
	subscription->root = &esc_empty_object;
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

static void tell(struct esc_subscription *subscription, const struct resolution *seen,
		 struct esc_update *update) {
	if (!update->failure)
		esc_leases_visit(subscription->service->leases, note_outage,
				 &(struct inquiry){ layer_of(seen), &update->trouble });
	/* A provider may word each failure of one outage anew. */
	bool is_static = !seen->layer || !layer_of(seen)->below;
	struct esc_str diagnostics = esc_buf_str(&subscription->diagnostics);
	if (!is_news(&subscription->trouble, &update->trouble,
		     is_static ? diagnostics : ESC_STR("")) &&
	    update->turn != ESC_WITHDRAWN) {
		esc_err_clear(&update->trouble);
		return;
	}
	update->diagnostics = diagnostics;
	if (update->failure)
		(void)audit(subscription, seen, update->failure, &(struct esc_err){ 0 });
}

/* Timing */

/* When a snapshot that rests on something that sends no news must be made again. */
static int64_t doubted_at(struct esc_cached *layer) {
	int64_t expires = layer ? esc_partial_eval_bottom(layer)->expires : 0;
	return expires ? expires + ESC_MILLISECOND : INT64_MAX;
}

/* News of the store makes no new demand just after the last, or it would end a lease of no length.
 */
static void renew_lease_request(struct esc_subscription *subscription) {
	int64_t now = esc_clock_steady();
	if (subscription->is_waiting ||
	    (now < subscription->due && now < subscription->answered + ESC_POLL_INTERVAL_MIN))
		return;
	subscription->lease_request.since = now;
	subscription->is_waiting = true;
}

/* News tells when these end. A refused token is not among them: only another try finds a new one.
 */
static bool is_refusal(int rc) {
	return rc == -EACCES || rc == -ENOENT;
}

static bool is_shut_out(const struct esc_subscription *subscription, int rc) {
	return is_refusal(rc) ||
	       (rc == -EKEYREJECTED && subscription->service->backend->uses_token);
}

static void plan(struct esc_subscription *subscription, const struct resolution *seen, int rc) {
	if (subscription->is_waiting)
		subscription->answered = esc_clock_steady();
	subscription->is_waiting = false;
	if (rc != 0 && !is_refusal(rc) && !(rc == -EBADMSG && seen->layer)) {
		subscription->due = esc_poll_interval_failed(&subscription->store_pace);
		return;
	}
	subscription->store_pace = (struct esc_poll_interval){ 0 };
	subscription->due =
		seen->layer ? esc_poll_interval_renewal(esc_partial_eval_renews(layer_of(seen)),
							subscription->answered)
			    : INT64_MAX;
}

static void repay(struct esc_subscription *subscription, struct esc_update *update) {
	if (update->turn == ESC_UNCHANGED && subscription->owed != ESC_UNCHANGED) {
		if (esc_clock_steady() < subscription->owed_at)
			return;
		update->turn = subscription->owed;
	} else if (update->turn != ESC_UNCHANGED) {
		subscription->retry_pace = (struct esc_poll_interval){ 0 };
		subscription->objection = (struct esc_digest){ 0 };
	}
	subscription->owed = ESC_UNCHANGED;
}

void esc_subscription_step(struct esc_subscription *subscription, struct esc_update *ret) {
	*ret = (struct esc_update){ 0 };
	esc_wakeup_fd_hush(&subscription->waker);
	esc_buf_clear(&subscription->diagnostics);
	renew_lease_request(subscription);
	ESC_AUTO(sighting_done) struct resolution seen = { 0 };
	int rc = look(subscription, &seen, &ret->trouble);
	/* A service may refuse a revision that a save has just superseded. */
	for (int tries = 1; rc == -ESTALE && tries < ESC_STALE_TRIES_MAX; tries++) {
		sighting_done(&seen);
		esc_err_clear(&ret->trouble);
		rc = look(subscription, &seen, &ret->trouble);
	}
	if (rc == 0)
		rc = take(subscription, &seen, &ret->turn, &ret->trouble);
	if (rc != 0 && subscription->held.layer &&
	    (is_shut_out(subscription, rc) ||
	     (seen.record && seen.layer && is_forfeit(subscription, &seen)))) {
		withdraw(subscription, &ret->turn);
		if (!is_shut_out(subscription, rc))
			esc_err_prefix(&ret->trouble, "the last values may no longer be read");
	}
	if (rc == ESC_PENDING) {
		subscription->is_waiting = true;
		subscription->due = INT64_MAX;
	} else {
		ret->failure = rc;
		tell(subscription, &seen, ret);
		plan(subscription, &seen, rc);
	}
	if (rc == -EBADMSG && seen.layer && subscription->held.layer)
		esc_partial_eval_void_refused(layer_of(&subscription->held), layer_of(&seen));
	int64_t expires = drop_expired(subscription, &ret->turn);
	repay(subscription, ret);
	ret->root = subscription->root;
	esc_wakeup_fd_set(&subscription->waker, subscription->due);
	esc_wakeup_fd_set(&subscription->waker, expires);
	esc_wakeup_fd_set(&subscription->waker, doubted_at(seen.layer));
	if (seen.record && seen.record->expires)
		esc_wakeup_fd_set(
			&subscription->waker,
			ESC_MAX(seen.record->expires, esc_clock_steady() + ESC_POLL_INTERVAL_MIN));
	if (subscription->owed != ESC_UNCHANGED)
		esc_wakeup_fd_set(&subscription->waker, subscription->owed_at);
}

bool esc_subscription_retry(struct esc_subscription *subscription, const struct esc_update *update,
			    const struct esc_err *reason) {
	subscription->owed = update->turn;
	subscription->owed_at = esc_poll_interval_failed(&subscription->retry_pace);
	esc_wakeup_fd_set(&subscription->waker, subscription->owed_at);
	return is_news(&subscription->objection, reason, ESC_STR(""));
}
