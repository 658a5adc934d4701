/* Calls to etcd's v3 JSON gateway, with failover between members and a login if one is needed. The
 * caller owns each reply. Any thread may call, several at once. */
#pragma once

#include <pthread.h>

#include "client/etcd/settings.h"
#include "client/etcd/wire.h"

enum {
	/* The default of --max-txn-ops. A nested transaction has what those around it leave. */
	ESC_ETCD_OPERATIONS_MAX = 128,
};

struct esc_gateway {
	struct esc_etcd_address address;
	struct esc_etcd_settings settings;
	const struct esc_network *network;

	atomic_size_t member_index; /* of the current member, modulo their number */
	_Atomic uint64_t revision;  /* of a recent reply */
	uint64_t snapshot;          /* the revision that every read asks for; 0 for the newest */
	atomic_bool is_down;        /* fails all calls but probes; set and cleared by the watcher */

	pthread_mutex_t mutex;
	struct esc_buf token;
	bool has_logged_in;
};

struct esc_etcd_call {
	const char *path; /* after /v3/ */
	struct esc_str body;
	struct esc_deadline deadline;
	enum {
		ESC_ETCD_READ,    /* tries until the deadline, unless no member can be reached */
		ESC_ETCD_PERSIST, /* tries until the deadline in any case */
		ESC_ETCD_PROBE,   /* tries each member once */
		ESC_ETCD_WRITE,   /* as a read, but stops once etcd may have acted */
	} retry;
	const struct esc_stream *stream;
	bool is_in_doubt; /* output: the write failed, but etcd may have applied it, or may yet */
};

/* The settings' strings and the network must outlive it. */
void esc_gateway_init(struct esc_gateway *gateway, const struct esc_etcd_address *address,
		      const struct esc_etcd_settings *settings, const struct esc_network *network);
void esc_gateway_done(struct esc_gateway *gateway);

static inline struct esc_wire esc_gateway_wire(const struct esc_gateway *gateway,
					       struct esc_arena *arena) {
	return (struct esc_wire){ gateway->address.prefix, arena };
}

/* The deadline of a call that starts now. */
struct esc_deadline esc_gateway_deadline(const struct esc_gateway *gateway);
/* Fails over from that member to the next, unless another thread already has. */
void esc_gateway_next_member(struct esc_gateway *gateway, size_t member_index);

/* `arena` is the one that the body was built in. Fails with ESC_OUTAGE, ESC_ETCD_COMPACTED,
 * -EFBIG for a request or a reply that is too large, or a refusal. */
int esc_gateway_call(struct esc_gateway *gateway, struct esc_etcd_call *call,
		     const struct esc_arena *arena, json_t **ret, struct esc_err *err);
/* Streams the current member's reply to the call's stream, until either ends. */
void esc_gateway_listen(struct esc_gateway *gateway, struct esc_etcd_call *call);

/* range.c: reading keys. Reads are linearizable: they show each commit that has returned. */

struct esc_lookup {
	struct esc_etcd_span span;
	uint64_t revision; /* 0 for the newest; then it is set to that */
	bool keys_only;
	struct esc_etcd_call call; /* only its deadline and `retry` are read */
};

/* Reads one key. `arena` is the one that the span was built in. */
int esc_etcd_look_up(struct esc_gateway *gateway, struct esc_lookup *lookup,
		     struct esc_arena *arena, struct esc_item *ret, struct esc_err *err);
/* All items are from one revision, however many pages the scan takes. */
int esc_etcd_scan(struct esc_gateway *gateway, const struct esc_scan *scan, struct esc_arena *arena,
		  struct esc_items *ret, struct esc_err *err);

/* space.c: how full etcd is, and compacting its history. Both concern the whole cluster. */

int esc_etcd_space(struct esc_gateway *gateway, struct esc_space *ret, struct esc_err *err);
int esc_etcd_compact(struct esc_gateway *gateway, struct esc_err *err);
