#include "core/service/provider/lease.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "core/base/limits.h"
#include "core/base/map.h"
#include "core/base/thread.h"
#include "core/base/thread_pool.h"

#define BACKOFF_MIN ESC_SECOND
#define BACKOFF_MAX (30 * ESC_SECOND)
/* How long a result that can no longer be served is kept, for its names and types. */
#define RETAIN_TIME (600 * ESC_SECOND)
/* A credential can be revoked long before it expires. */
#define REUSE_MAX (3600 * ESC_SECOND)
/* The longest pause between new logins, when each is refused in turn. */
#define RELOGIN_PAUSE_MAX (300 * ESC_SECOND)

enum {
	BYTES_MAX = 128 * ESC_MIB,
	/* Calls that run at once: in all, and for one environment, whose providers may hang. */
	CALLS_MAX = 256,
	ENVIRONMENT_CALLS_MAX = 32,
};

struct lease {
	struct esc_arena arena;
	struct esc_str key;
	const char *environment, *provider;
	struct esc_provider_result *result; /* the last, or NULL */
	int64_t stale_until;                /* the end of serving it through an outage */
	int64_t flushed;                    /* the latest flush known to any request */
	int64_t previous_confirmed;         /* of the result before this one */
	unsigned failures;
	unsigned refusals; /* logins in a row that a vendor refused */
	bool was_refused;  /* the last login was refused */
	bool is_running;
	size_t size; /* as counted in `bytes` */
	TAILQ_ENTRY(lease) link;
};

struct esc_leases {
	struct esc_lease_policy policy;
	struct esc_lease_hooks hooks;
	atomic_bool abandoned;

	pthread_mutex_t mutex;
	pthread_cond_t progress;
	_Atomic uint64_t ended;
	struct esc_thread_pool pool;
	struct esc_map by_key;
	TAILQ_HEAD(, lease) by_age; /* the one that was called longest ago is first */
	size_t bytes;
};

/* A call, with its own copy of everything: the requester may be gone before it ends. */
struct job {
	struct esc_task task;
	struct esc_leases *leases;
	struct lease *lease;
	int64_t flushed;
	int64_t since; /* from the lease request */
	struct esc_invocation call;
	struct esc_caller caller;
	struct esc_arena arena;
};

struct esc_leases *esc_leases_new(struct esc_lease_policy policy, struct esc_lease_hooks hooks) {
	struct esc_leases *leases = calloc(1, sizeof(*leases));
	if (!leases)
		return NULL;
	leases->policy = policy;
	leases->hooks = hooks;
	TAILQ_INIT(&leases->by_age);
	esc_thread_pool_init(&leases->pool, CALLS_MAX, ENVIRONMENT_CALLS_MAX);
	pthread_mutex_init(&leases->mutex, NULL);
	pthread_cond_init(&leases->progress, NULL);
	return leases;
}

/* The table */

static void unlink_lease(struct esc_leases *leases, struct lease *lease) {
	TAILQ_REMOVE(&leases->by_age, lease, link);
	leases->bytes -= lease->size;
}

static void link_newest(struct esc_leases *leases, struct lease *lease) {
	TAILQ_INSERT_TAIL(&leases->by_age, lease, link);
	lease->size = sizeof(*lease) + lease->arena.size +
		      (lease->result ? lease->result->arena.size : 0);
	leases->bytes += lease->size;
}

static void supersede(struct lease *lease, struct esc_provider_result *result) {
	if (lease->result)
		lease->result->is_superseded = true;
	esc_provider_result_release(&lease->result);
	lease->result = result;
}

static void drop(struct esc_leases *leases, struct lease *lease) {
	unlink_lease(leases, lease);
	esc_map_remove(&leases->by_key, lease->key);
	supersede(lease, NULL);
	esc_arena_done(&lease->arena);
	free(lease);
}

static void evict(struct esc_leases *leases) {
	int64_t now = esc_clock_monotonic();
	for (struct lease *lease = TAILQ_FIRST(&leases->by_age), *next; lease; lease = next) {
		next = TAILQ_NEXT(lease, link);
		if (!lease->is_running &&
		    (leases->bytes > BYTES_MAX || now - RETAIN_TIME > lease->stale_until))
			drop(leases, lease);
	}
}

static struct lease *add(struct esc_leases *leases, struct esc_str key,
			 const struct esc_invocation *call) {
	evict(leases);
	struct lease *lease = calloc(1, sizeof(*lease));
	if (!lease)
		return NULL;
	lease->key = esc_arena_copy(&lease->arena, key);
	lease->environment = esc_arena_strdup(&lease->arena, call->declarer.name.text);
	lease->provider = esc_arena_strdup(&lease->arena, call->name);
	link_newest(leases, lease);
	if (!lease->arena.exhausted && esc_map_put(&leases->by_key, lease->key, lease) == 0)
		return lease;
	drop(leases, lease);
	return NULL;
}

/* How long a result is served */

static int64_t add_saturating(int64_t time, int64_t duration) {
	return time + ESC_MIN(duration, INT64_MAX - time);
}

static int64_t reuse_of(const struct job *job, const struct esc_provider_result *result,
			int64_t now) {
	int64_t ttl = job->leases->policy.ttl, half_life = (result->expires - now) / 2;
	if (job->call.reuse == ESC_REUSE_NEVER)
		return 0;
	if (!result->expires)
		return ttl;
	return ESC_MIN(half_life, job->call.reuse == ESC_REUSE_UP_TO_TTL ? ttl : REUSE_MAX);
}

static int64_t backoff_of(const struct lease *lease) {
	return ESC_MIN(BACKOFF_MIN << ESC_MIN(lease->failures - 1, 8U), BACKOFF_MAX);
}

static bool may_serve_stale(const struct lease *lease, int64_t now) {
	return lease->result && lease->result->answer.value && now < lease->stale_until &&
	       !esc_provider_result_has_expired(lease->result, now);
}

/* Stores a call's outcome in its lease. Takes over the result, which is NULL if memory was
 * short. */
static void store_result(const struct job *job, int outcome, struct esc_provider_result *result) {
	struct lease *lease = job->lease;
	int64_t now = esc_clock_monotonic();
	lease->failures = outcome < 0 ? lease->failures + 1 : 0;
	if (job->flushed < lease->flushed || !result) { /* whoever waits will call again */
		esc_provider_result_release(&result);
	} else if (outcome == ESC_OUTAGE && may_serve_stale(lease, now)) {
		esc_provider_result_release(&result);
		lease->result->confirmed = now;
		lease->result->serves_until = ESC_MIN(now + backoff_of(lease), lease->stale_until);
	} else {
		bool may_go_stale = outcome == 0 && job->call.reuse != ESC_REUSE_NEVER;
		result->is_refusal = outcome < 0 && outcome != ESC_OUTAGE;
		result->confirmed = now;
		result->serves_until = add_saturating(
			now, outcome < 0 ? backoff_of(lease) : reuse_of(job, result, now));
		lease->stale_until = add_saturating(result->serves_until,
						    may_go_stale ? job->leases->policy.stale : 0);
		result->stale_until = lease->stale_until;
		lease->previous_confirmed = lease->result ? lease->result->confirmed : 0;
		if (outcome == 0 && !lease->was_refused)
			lease->refusals = 0;
		lease->was_refused &= outcome < 0;
		supersede(lease, result);
	}
}

/* Refused logins */

static bool contains_text(const struct esc_value *value, struct esc_str text) {
	for (size_t i = 0; esc_value_is_container(value) && i < value->count; i++)
		if (contains_text(esc_value_child(value, i), text))
			return true;
	return value->kind == ESC_STRING && esc_str_eq(value->text, text);
}

static bool supplies_secret(const struct esc_value *result, bool is_secret,
			    const struct esc_value *inputs) {
	is_secret |= (result->flags & ESC_SECRET) != 0;
	for (size_t i = 0; esc_value_is_container(result) && i < result->count; i++)
		if (supplies_secret(esc_value_child(result, i), is_secret, inputs))
			return true;
	return is_secret && result->kind == ESC_STRING && result->text.len &&
	       contains_text(inputs, result->text);
}

/* A vendor refuses a revoked token and a forbidden path alike. So a login that was made for this
 * very request is kept, and each further login that is refused is kept for twice as long. */
static bool may_replace(const struct lease *login, const struct job *refused, int64_t now) {
	const struct esc_provider_result *result = login->result;
	if (!result || !result->expires || login->was_refused ||
	    result->confirmed >= refused->since)
		return false;
	int64_t pause = login->refusals ? BACKOFF_MIN << ESC_MIN(login->refusals, 16U) : 0;
	return now - result->confirmed >= ESC_MIN(pause, RELOGIN_PAUSE_MAX);
}

/* Stops reusing the logins that a refused call took as inputs. Returns whether there was one. */
static bool expire_logins_of(const struct job *refused) {
	int64_t now = esc_clock_monotonic();
	bool any = false;
	struct lease *lease;
	TAILQ_FOREACH (lease, &refused->leases->by_age, link) {
		if (!may_replace(lease, refused, now) ||
		    !supplies_secret(lease->result->answer.value, false, refused->call.inputs))
			continue;
		lease->result->serves_until = now;
		lease->refusals++;
		lease->was_refused = any = true;
	}
	return any;
}

/* Calls */

static void free_job(struct esc_task *task) {
	struct job *job = (struct job *)task;
	esc_arena_done(&job->arena);
	free(job);
}

static void run(struct esc_task *task) {
	struct job *job = (struct job *)task;
	struct esc_leases *leases = job->leases;
	struct esc_err err = { 0 }, audit_err = { 0 };
	int rc = leases->abandoned
			 ? esc_fail(&err, -ECANCELED, "it was abandoned")
			 : esc_provider_invoke(job->call.provider->open, &job->call, &err);
	if (leases->hooks.audit_call &&
	    leases->hooks.audit_call(&job->call, &job->caller, rc, err.msg, &audit_err) < 0 &&
	    rc == 0)
		rc = esc_fail(&err, -EIO, "%s", audit_err.msg);
	struct esc_provider_result *result =
		esc_provider_result_new(&job->call, rc < 0 ? err.msg : NULL);

	pthread_mutex_lock(&leases->mutex);
	if (rc < 0 && result && job->call.vendor_error && job->call.vendor_error->refuses_login)
		result->expired_login = expire_logins_of(job);
	store_result(job, rc, result);
	job->lease->is_running = false;
	unlink_lease(leases, job->lease);
	link_newest(leases, job->lease);
	leases->ended++;
	pthread_cond_broadcast(&leases->progress);
	pthread_mutex_unlock(&leases->mutex);
	if (leases->hooks.ended)
		leases->hooks.ended(leases->hooks.service, rc < 0);
}

static void copy_call(struct job *job, const struct esc_invocation *call,
		      const struct esc_lease_request *lease_request) {
	const struct esc_value_builder builder = { .arena = &job->arena };
	bool takes_context = call->provider->takes_context;
	job->call = (struct esc_invocation){
		.provider = call->provider,
		.name = job->lease->provider,
		.inputs = esc_make_copy(&builder, call->inputs),
		.state = esc_make_copy(&builder, call->state),
		.declarer = call->declarer,
		.context = takes_context ? esc_make_copy(&builder, call->context) : NULL,
		.root = call->root,
		.is_shared = lease_request->is_shared,
		.service = job->leases->hooks.service,
		.setup = call->setup,
		.deadline.abandoned = &job->leases->abandoned,
		.arena = &job->arena,
	};
	for (size_t i = 0; i < call->foreign.count; i++)
		ESC_APPEND(&job->arena, job->call.foreign.items, job->call.foreign.count,
			   call->foreign.items[i]);
	const struct esc_caller *caller = lease_request->caller;
	job->caller = (struct esc_caller){
		.uid = caller->uid,
		.gid = caller->gid,
		.pid = caller->pid,
		.exe = esc_arena_strdup(&job->arena, caller->exe),
		.token_name = esc_arena_strdup(&job->arena, caller->token_name),
		.address = esc_arena_strdup(&job->arena, caller->address),
	};
}

static int start(struct esc_leases *leases, struct lease *lease, const struct esc_invocation *call,
		 const struct esc_lease_request *lease_request) {
	if (leases->abandoned)
		return -ECANCELED;
	struct job *job = calloc(1, sizeof(*job));
	if (!job)
		return -ENOMEM;
	*job = (struct job){ .task = { .run = run, .finish = free_job },
			     .leases = leases,
			     .lease = lease,
			     .flushed = lease->flushed,
			     .since = lease_request->since };
	memcpy(&job->task.key, &call->declarer.id, sizeof(job->task.key)); /* ids are random */
	copy_call(job, call, lease_request);
	job->call.has_fallback = !lease->failures && may_serve_stale(lease, esc_clock_monotonic());
	if (job->arena.exhausted || esc_thread_pool_add(&leases->pool, &job->task) < 0) {
		free_job(&job->task);
		return -ENOMEM;
	}
	lease->is_running = true;
	/* The outage is known, so no reader should wait to find out whether it is over. */
	if (lease->failures && may_serve_stale(lease, esc_clock_monotonic()))
		lease->result->serves_until = lease->stale_until;
	return 0;
}

static void adopt_previous(struct lease *lease, const struct esc_provider_result *previous) {
	if (!previous->answer.value || previous->is_superseded ||
	    previous->stale_until <= esc_clock_monotonic())
		return;
	struct esc_invocation ended = { .value = previous->answer.value,
					.expires = previous->expires_at };
	lease->result = esc_provider_result_new(&ended, NULL);
	if (lease->result)
		lease->stale_until = lease->result->stale_until = previous->stale_until;
}

static void write_key(struct esc_buf *key, const struct esc_invocation *call,
		      const struct esc_lease_request *lease_request) {
	bool takes_context = call->provider->takes_context;
	struct {
		struct esc_id declarer, root;
		bool is_shared, is_rotator;
	} head = { .declarer = call->declarer.id,
		   .root = takes_context ? call->root.id : (struct esc_id){ { 0 } },
		   .is_shared = takes_context && lease_request->is_shared,
		   .is_rotator = call->provider->rotate != NULL };
	esc_buf_add(key, (struct esc_str){ (const char *)&head, sizeof(head) });
	esc_buf_add(key, (struct esc_str){ call->name, strlen(call->name) + 1 });
	/* A change of owner can take a plug-in or loopback away, or give it. */
	for (size_t i = 0; i < call->foreign.count; i++)
		esc_buf_printf(key, "%s,", call->foreign.items[i].name.text);
	esc_buf_putc(key, '\0');
	esc_value_write_key(key, call->inputs);
	esc_value_write_key(key, call->state);
	esc_value_write_key(key, takes_context ? call->context : &esc_null);
}

int esc_lease_get(struct esc_leases *leases, const struct esc_invocation *call,
		  const struct esc_lease_request *lease_request,
		  const struct esc_provider_result *previous, struct esc_provider_result **ret) {
	ESC_BUF(key);
	write_key(&key, call, lease_request);
	if (key.failed)
		return -ENOMEM;
	ESC_LOCKED(&leases->mutex);
	struct lease *lease = esc_map_get(&leases->by_key, esc_buf_str(&key));
	if (!lease && lease_request->caller)
		lease = add(leases, esc_buf_str(&key), call);
	if (!lease)
		return lease_request->caller ? -ENOMEM : ESC_UNRESOLVED;

	int64_t flushed = ESC_MAX(call->declarer.flushed, call->root.flushed);
	if (flushed > lease->flushed) {
		lease->flushed = flushed;
		lease->failures = 0;
		supersede(lease, NULL);
	}
	if (previous && leases->policy.stale && !lease->result && !lease->is_running)
		adopt_previous(lease, previous);
	bool serves = lease->result && esc_provider_result_serves(lease->result, lease_request);
	if (!serves && !lease_request->caller)
		return ESC_UNRESOLVED;
	if (!serves && lease->result && lease->previous_confirmed >= lease_request->since &&
	    esc_provider_result_has_expired(lease->result, esc_clock_monotonic()))
		return -ETIME;
	int rc = serves || lease->is_running ? 0 : start(leases, lease, call, lease_request);
	if (rc < 0)
		return rc;
	if (!serves && !(lease->result && esc_provider_result_serves(lease->result, lease_request)))
		return ESC_PENDING;
	*ret = esc_provider_result_hold(lease->result);
	return 0;
}

struct esc_service *esc_leases_service(const struct esc_leases *leases) {
	return leases->hooks.service;
}

uint64_t esc_leases_ended(struct esc_leases *leases) {
	return leases->ended;
}

void esc_leases_wait(struct esc_leases *leases, uint64_t ended) {
	ESC_LOCKED(&leases->mutex);
	while (leases->ended == ended)
		pthread_cond_wait(&leases->progress, &leases->mutex);
}

void esc_leases_visit(struct esc_leases *leases,
		      void (*visit)(void *context, const struct esc_lease_summary *lease),
		      void *context) {
	ESC_LOCKED(&leases->mutex);
	const struct lease *lease;
	TAILQ_FOREACH (lease, &leases->by_age, link)
		visit(context, &(struct esc_lease_summary){
				       .environment = lease->environment,
				       .provider = lease->provider,
				       .is_running = lease->is_running,
				       .failures = lease->failures,
				       .renews = lease->result ? lease->result->serves_until : 0,
				       .expires = lease->result ? lease->result->expires : 0 });
}

void esc_leases_abandon(struct esc_leases *leases) {
	pthread_mutex_lock(&leases->mutex); /* so that no call is being added */
	leases->abandoned = true;
	pthread_mutex_unlock(&leases->mutex);
	esc_thread_pool_stop(&leases->pool);
}

void esc_leases_free(struct esc_leases **leases) {
	if (!*leases)
		return;
	esc_leases_abandon(*leases);
	for (struct lease *lease = TAILQ_FIRST(&(*leases)->by_age), *next; lease; lease = next) {
		next = TAILQ_NEXT(lease, link);
		drop(*leases, lease);
	}
	esc_map_done(&(*leases)->by_key);
	free(*leases);
	*leases = NULL;
}
