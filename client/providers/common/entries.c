#include "client/providers/common/entries.h"

#include "core/base/limits.h"
#include "core/base/thread.h"
#include "core/lang/value/fields.h"

enum {
	WORKERS_MAX = 8
};

struct work {
	const struct esc_invocation *call;
	const struct esc_value *entries;
	esc_entry_fn *read;
	const void *context;
	struct esc_member *results;
	atomic_size_t next, bytes;
	atomic_bool has_failed;
};

struct worker {
	struct work *work;
	pthread_t thread;
	struct esc_arena arena;
	int64_t expires;
	size_t index; /* of its last entry */
	int rc;
	bool is_single_use, may_change;
	struct esc_err err;
	struct esc_vendor_error vendor_error;
};

static int read_entry(struct worker *worker) {
	struct work *work = worker->work;
	const struct esc_member *entry = &work->entries->members[worker->index];
	ESC_ARENA(scratch);
	struct esc_invocation call = *work->call;
	call.arena = &scratch;
	call.vendor_error = &worker->vendor_error;
	call.has_failed = &work->has_failed;
	call.expires = 0;
	call.reuse = ESC_REUSE_DEFAULT;
	int rc = work->read(&call, entry->value, work->context, &worker->err);
	if (rc < 0 || scratch.exhausted)
		return rc < 0 ? rc : esc_fail_memory(&worker->err);
	size_t weight = call.value->weight;
	if (atomic_fetch_add(&work->bytes, weight) + weight > ESC_REPLY_BYTES_MAX)
		return esc_fail(&worker->err, -EFBIG, "the entries together are larger than %d MiB",
				ESC_REPLY_BYTES_MAX / ESC_MIB);
	work->results[worker->index] =
		(struct esc_member){ entry->key,
				     esc_make_copy(ESC_BUILDER(&worker->arena), call.value) };
	if (call.expires && (!worker->expires || call.expires < worker->expires))
		worker->expires = call.expires;
	worker->is_single_use |= call.reuse == ESC_REUSE_NEVER;
	worker->may_change |= !call.expires || call.reuse == ESC_REUSE_UP_TO_TTL;
	return worker->arena.exhausted ? esc_fail_memory(&worker->err) : 0;
}

static void *run(void *context) {
	struct worker *worker = context;
	struct work *work = worker->work;
	while (!work->has_failed && (worker->index = work->next++) < work->entries->count)
		if ((worker->rc = read_entry(worker)) < 0)
			work->has_failed = true;
	return NULL;
}

/* A refusal must not hide behind an outage, through which the last result would be served. */
static bool is_worse(const struct worker *a, const struct worker *b) {
	if (a->rc == 0 || b->rc == 0)
		return a->rc < 0;
	if ((a->rc == ESC_OUTAGE) != (b->rc == ESC_OUTAGE))
		return b->rc == ESC_OUTAGE;
	return a->index < b->index;
}

static void merge_results(struct esc_invocation *call, struct worker *workers, size_t count) {
	bool may_change = false;
	for (struct worker *worker = workers; worker < workers + count; worker++) {
		esc_arena_adopt(call->arena, &worker->arena);
		if (worker->expires && (!call->expires || worker->expires < call->expires))
			call->expires = worker->expires;
		if (worker->is_single_use)
			call->reuse = ESC_REUSE_NEVER;
		may_change |= worker->may_change;
	}
	if (call->expires && may_change && call->reuse != ESC_REUSE_NEVER)
		call->reuse = ESC_REUSE_UP_TO_TTL;
}

int esc_entries_read(struct esc_invocation *call, const char *input, esc_entry_fn *read,
		     const void *context, struct esc_err *err) {
	const struct esc_value *entries = esc_field(call->inputs, input);
	struct work work = { .call = call,
			     .entries = entries,
			     .read = read,
			     .context = context,
			     .results = ESC_NEW(call->arena, struct esc_member, entries->count) };
	if (!work.results)
		return esc_fail_memory(err);
	struct worker workers[WORKERS_MAX];
	for (size_t i = 0; i < WORKERS_MAX; i++)
		workers[i] = (struct worker){ .work = &work };

	size_t count = 1; /* the calling thread is the first worker */
	while (count < ESC_MIN(entries->count, WORKERS_MAX) &&
	       esc_thread_start(&workers[count].thread, run, &workers[count],
				&(struct esc_err){ 0 }) == 0)
		count++;
	run(&workers[0]);
	const struct worker *worst = &workers[0];
	for (size_t i = 1; i < count; i++) {
		pthread_join(workers[i].thread, NULL);
		if (is_worse(&workers[i], worst))
			worst = &workers[i];
	}
	merge_results(call, workers, count);

	*call->vendor_error = worst->vendor_error;
	bool hides_names = (entries->flags | call->inputs->flags) & ESC_SECRET;
	if (worst->rc < 0)
		return esc_fail(err, worst->rc, "%s %s: %s", input,
				hides_names ? "[secret]"
					    : ESC_QUOTE(entries->members[worst->index].key),
				worst->err.msg);
	call->value = esc_make_sorted_object(
		ESC_BUILDER(call->arena, .flags = hides_names ? ESC_SECRET : 0), work.results,
		entries->count, NULL);
	return 0;
}

const struct esc_value *esc_output_shape_from_get(const struct esc_value *inputs,
						  struct esc_arena *arena) {
	(void)arena;
	return esc_field(inputs, "get");
}

const struct esc_value *esc_output_shape_from_read(const struct esc_value *inputs,
						   struct esc_arena *arena) {
	(void)arena;
	return esc_field(inputs, "read");
}

const struct esc_value *esc_output_shape_from_access(const struct esc_value *inputs,
						     struct esc_arena *arena) {
	(void)arena;
	return esc_field(inputs, "access");
}
