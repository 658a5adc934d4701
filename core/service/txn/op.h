/* Operations: all that a user can ask of a store. Each has one definition, which serves the
 * command, the mount, the RPC and the REST API.
 *
 * To add one, declare it with ESC_DECLARE_OP() in its concept's header, define it with
 * ESC_DEFINE_OP() beside its rule, and list it in ops.c. Call it with ESC_CALL().
 *
 * Arguments are plain data, with no callback or output pointer, so that they can be sent and
 * stored. They may come from anyone: a codec checks only that each member is valid for its type,
 * and the rule must check the rest.
 *
 * Ownership: arguments are borrowed for the call, and a result lives in the request's arena.
 * Threads: a connection may be shared. A request belongs to one thread. */
#pragma once

#include "core/service/runtime/service.h"
#include "core/service/txn/shapes.h"

/* One run of an operation. Its maker may leave out any member that it has no use for: a rule is
 * always given an arena, a buffer for diagnostics and an `err`. */
struct esc_request {
	/* ESC_RUN() needs these two. A connection supplies its own. */
	struct esc_service *service;
	const struct esc_caller *caller;

	struct esc_arena *arena;     /* without one, a result's pointers do not outlive the call */
	struct esc_buf *diagnostics; /* is appended the errors and warnings about a definition */
	struct esc_buf *withheld;    /* is appended a save's errors, with none of the text quoted */
	struct esc_deadline deadline; /* for a remote store; if zeroed, the connection's default */
	bool may_defer; /* the rule may return ESC_PENDING; the caller retries after a change */
	struct esc_err *err;
};

enum esc_op_flag {
	ESC_OP_IDEMPOTENT = 1 << 0, /* it may be sent again after a lost reply */
	ESC_OP_SLOW = 1 << 1,       /* it waits for providers, or reads much of the store */
	ESC_OP_MUTATES = 1 << 2,    /* it changes the store, apart from the audit log */
	/* The arguments start with the struct esc_name of its target. With ESC_OP_ON_ENV, the
	 * dispatcher refuses a target that is not an environment. */
	ESC_OP_ON_NAME = 1 << 3,
	ESC_OP_ON_ENV = 1 << 4,
	ESC_OP_LISTS = 1 << 5,   /* its result is valid with ESC_INCOMPLETE too */
	ESC_OP_PARTIAL = 1 << 6, /* its result is valid after any failure */
};

struct esc_op {
	const char *name; /* also its route in the RPC */
	unsigned flags;
	size_t args_size, result_size;
	void (*code_args)(struct esc_codec *codec, void *args);
	void (*code_result)(struct esc_codec *codec, const void *args, void *result);
	/* The rule. The result starts zeroed. Only the dispatcher calls it. */
	int (*run)(struct esc_request *request, const void *args, void *result);
};

/* A user's connection to a store: in this process, over the RPC, or over the ESC API. */
struct esc_conn {
	/* Only esc_call() and other connections call this. It gives -ENOSYS, with no message, for
	 * an operation that the store lacks, ESC_OUTAGE if a server is unreachable, and
	 * -EKEYREJECTED if it refuses the token. */
	int (*call)(struct esc_conn *conn, const struct esc_op *op, struct esc_request *request,
		    const void *args, void *result);
	void (*close)(struct esc_conn *conn);
	const char *login;
	const char *default_org; /* of a reference that names none */
	bool is_escfs;           /* the other end is `escfs serve`, whichever protocol is in use */
	/* How long the user will keep the values that it opens, or 0 if that is unknown. The ESC
	 * API needs a session for an open, and asks for no longer one than this takes. */
	int64_t reuse_time;
};

/* A connection to a service in this process. Both are borrowed. NULL if memory is short. */
struct esc_conn *esc_conn_new(struct esc_service *service, const struct esc_caller *caller);

static inline void esc_conn_free(struct esc_conn *conn) {
	if (conn)
		conn->close(conn);
}

/* Runs an operation through a connection. `result` may be NULL. The last arguments initialise the
 * request:
 *
 *	rc = ESC_CALL(conn, esc_grants_op, &name, &grants, .arena = arena, .err = err); */
#define ESC_CALL(conn, op, args, result, ...)                                                      \
	esc_call((conn), ESC_OP_TYPED(op, args, result), (struct esc_request){ __VA_ARGS__ })
/* Runs an operation in this process, for the request's service and caller. */
#define ESC_RUN(request, op, args, result) esc_dispatch(ESC_OP_TYPED(op, args, result), *(request))
/* Expands to an operation, its arguments and its result, and has the compiler check their types. */
#define ESC_OP_TYPED(op, args, result)                                                             \
	&(op), (true ? (args) : (const op##_args *)NULL), (true ? (result) : (op##_result *)NULL)

int esc_call(struct esc_conn *conn, const struct esc_op *op, const void *args, void *result,
	     struct esc_request request);
int esc_dispatch(const struct esc_op *op, const void *args, void *result,
		 struct esc_request request);
/* The operation's target, or the root if it has none. */
const struct esc_name *esc_op_target(const struct esc_op *op, const void *args);

/* The type of arguments or of a result that an operation does not have. Pass NULL for it. */
struct esc_none {
	char unused;
};

void esc_code_no_args(struct esc_codec *codec, void *args);
void esc_code_no_result(struct esc_codec *codec, const void *args, void *result);

#define ESC_DECLARE_OP(op, args_type, result_type)                                                 \
	typedef args_type op##_args;                                                               \
	typedef result_type op##_result;                                                           \
	extern const struct esc_op op

/* Defines an operation from three functions of the types that it was declared with:
 *
 *	int rule(struct esc_request *request, const ARGS *args, RESULT *result);
 *	void code_args(struct esc_codec *codec, ARGS *args);
 *	void code_result(struct esc_codec *codec, const ARGS *args, RESULT *result); */
#define ESC_DEFINE_OP(op, route, op_flags, rule, args_codec, result_codec)                         \
	static int op##_run(struct esc_request *request, const void *args, void *result) {         \
		return rule(request, (const op##_args *)args, (op##_result *)result);              \
	}                                                                                          \
	static void op##_code_args(struct esc_codec *codec, void *args) {                          \
		args_codec(codec, (op##_args *)args);                                              \
	}                                                                                          \
	static void op##_code_result(struct esc_codec *codec, const void *args, void *result) {    \
		result_codec(codec, (const op##_args *)args, (op##_result *)result);               \
	}                                                                                          \
	const struct esc_op op = { .name = (route),                                                \
				   .flags = (op_flags),                                            \
				   .args_size = sizeof(op##_args),                                 \
				   .result_size = sizeof(op##_result),                             \
				   .code_args = op##_code_args,                                    \
				   .code_result = op##_code_result,                                \
				   .run = op##_run }

/* The same for a change with no result, whose rule takes only the request and the arguments. */
#define ESC_DEFINE_CHANGE(op, route, op_flags, rule, args_codec)                                   \
	static int op##_rule(struct esc_request *request, const op##_args *args,                   \
			     struct esc_none *result) {                                            \
		(void)result;                                                                      \
		return rule(request, args);                                                        \
	}                                                                                          \
	ESC_DEFINE_OP(op, route, ESC_OP_MUTATES | (op_flags), op##_rule, args_codec,               \
		      esc_code_no_result)

/* The same for a read that only the REST API needs. It is not in ops.c, and is never sent. */
#define ESC_DEFINE_LOCAL_OP(op, name, op_flags, rule)                                              \
	ESC_DEFINE_OP(op, name, op_flags, rule, esc_code_no_args, esc_code_no_result)
