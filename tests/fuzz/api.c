/* The routes of the server, on a store with two environments and no providers.
 *
 * An input is who asks (`owner`, `reader`, or anything else for a stranger), then requests, each a
 * part of its own. Only the owner may learn the secret or change an environment. */
#include "core/api/esc/routes.h"
#include "core/api/rpc/protocol.h"
#include "core/api/rpc/routes.h"
#include "core/base/limits.h"
#include "core/lang/value/json.h"
#include "core/repo/repo.h"
#include "core/service/ops.h"
#include "core/service/session/session.h"
#include "core/service/setup/setup.h"
#include "tests/fuzz/stage.h"
#include "tests/fuzz/target.h"

#define APP "imports: [p/base]\nvalues: {a: [1, '${key}'], files: {F: x}}\n"
#define BASE "values: {key: {fn::secret: " CANARY "}}\n"

enum {
	TEAM = 70000,
	REQUESTS_MAX = 16
};

static const struct esc_caller root = { 0, 0 }, owner = { 70001, TEAM }, reader = { 70002, TEAM },
			       stranger = { 70003, 70003 };
static const struct esc_name app = { ESC_ENV, "org/p/app" }, base = { ESC_ENV, "org/p/base" };

struct server {
	struct esc_repository *repo;
	struct esc_service *service;
	struct esc_sessions *sessions;
};

static struct server server_start(void) {
	const struct stage *stage = stage_open();
	struct server server = { .sessions = esc_sessions_new() };
	REQUIRE(esc_repo_open(stage->store, stage->master, &server.repo, NO_ERR) >= 0);
	REQUIRE(esc_service_new(&(struct esc_service_options){ server.repo }, &server.service,
				NO_ERR) == 0);
	return server;
}

static void server_done(struct server *server) {
	esc_sessions_free(server->sessions);
	esc_service_free(server->service);
	esc_repository_free(server->repo);
}

static void create(const struct server *server, const struct esc_name *name, struct esc_str text) {
	const struct esc_request request = { .service = server->service, .caller = &root };
	const struct esc_create_args made = { *name,
					      &(struct esc_definition){ ESC_STR("text"), text } };
	const struct esc_access_args given = { *name, .edit = { &owner.uid, &owner.gid,
								&(mode_t){ 0740 } } };
	REQUIRE(ESC_RUN(&request, esc_create_op, &made, NULL) == 0);
	REQUIRE(ESC_RUN(&request, esc_change_access_op, &given, NULL) == 0);
}

/* Anyone may create in the project, and so try to import the secret. */
static void furnish(void) {
	ESC_AUTO(server_done) struct server server = server_start();
	create(&server, &base, ESC_STR(BASE));
	create(&server, &app, ESC_STR(APP));
	const struct esc_name project = esc_name_ancestor(&app, ESC_PROJECT);
	const struct esc_request request = { .service = server.service, .caller = &root };
	const struct esc_access_args args = { project, .edit.mode = &(mode_t){ 0777 } };
	REQUIRE(ESC_RUN(&request, esc_change_access_op, &args, NULL) == 0);
}

static void reset(void) {
	static struct esc_arena lasting;
	static struct esc_items furnished;
	if (!furnished.count) {
		furnish();
		furnished = stage_contents(&lasting);
	}
	stage_reset(furnished);
}

static uint64_t version_of(const struct server *server, const struct esc_name *name) {
	const struct esc_request request = { .service = server->service, .caller = &owner };
	const struct esc_describe_args args = { *name, ESC_MAY_SAVE };
	struct esc_record record;
	REQUIRE(ESC_RUN(&request, esc_describe_op, &args, &record) == 0);
	return record.version;
}

/* A request is `METHOD PATH?QUERY`, then lines of `name:value`, an empty line and the body.
 * In the path, `ID` stands for the last id that a reply gave, which no input could guess. */
static void read_request(struct esc_str text, struct esc_str id,
			 struct esc_server_request *exchange) {
	struct esc_arena *arena = exchange->arena;
	struct esc_str line, method, path, query, name, value;
	esc_str_cut(text, '\n', &line, &text);
	esc_str_cut(line, ' ', &method, &line);
	esc_str_cut(line, '?', &path, &query);
	exchange->method = esc_arena_copy(arena, method).ptr;
	while (path.len) {
		esc_str_cut(path, '/', &name, &path);
		name = esc_str_is(name, "ID") ? id : name;
		/* As in the server, a part is terminated, and holds no NUL. */
		if ((name = esc_str_of(esc_arena_copy(arena, name).ptr)).len)
			ESC_APPEND(arena, exchange->path.items, exchange->path.count, name);
	}
	while (query.len) {
		esc_str_cut(query, '&', &name, &query);
		esc_str_cut(name, '=', &name, &value);
		ESC_APPEND(arena, exchange->query.items, exchange->query.count,
			   (struct esc_field){ esc_arena_copy(arena, name),
					       esc_arena_copy(arena, value) });
	}
	while (esc_str_cut(text, '\n', &line, &text) && esc_str_cut(line, ':', &name, &value))
		ESC_APPEND(arena, exchange->headers.items, exchange->headers.count,
			   (struct esc_field){ esc_arena_copy(arena, name),
					       esc_arena_copy(arena, value) });
	exchange->body = esc_arena_copy(arena, text);
}

static void note_id(const struct esc_server_request *exchange, struct esc_str *id) {
	const struct esc_value *reply, *given;
	if (esc_json_read(&(struct esc_value_builder){ exchange->arena },
			  esc_buf_str(&exchange->reply), &reply, NO_ERR) == 0 &&
	    (given = esc_value_member(reply, ESC_STR("id"))))
		*id = esc_arena_copy(exchange->arena, given->text);
}

typedef void reply_checker(const struct esc_server_request *exchange);

static void converse(struct esc_arena *arena, struct esc_str input, esc_handler *answer,
		     reply_checker *check) {
	bool knows_secret = contains(input, CANARY);
	struct esc_str who = next_part(arena, &input);
	const struct esc_caller *caller = esc_str_is(who, "owner")    ? &owner
					  : esc_str_is(who, "reader") ? &reader
								      : &stranger;
	reset();
	ESC_AUTO(server_done) struct server server = server_start();
	uint64_t app_version = version_of(&server, &app), base_version = version_of(&server, &base);
	struct esc_str id = ESC_STR("");
	for (int i = 0; i < REQUESTS_MAX && input.len; i++) {
		struct esc_server_request exchange = {
			server.service, server.sessions,    caller,
			arena,          .is_overdue = true, .status = 200
		};
		struct esc_err err = { 0 };
		read_request(next_part(arena, &input), id, &exchange);
		int rc = answer(&exchange, &err);
		if (rc == 0)
			check(&exchange);
		else
			REQUIRE(rc < 0 && rc != -EIO && is_fit_message(err.msg));
		REQUIRE(knows_secret || !strstr(err.msg, CANARY));
		REQUIRE(knows_secret || caller == &owner ||
			!contains(esc_buf_str(&exchange.reply), CANARY));
		note_id(&exchange, &id);
		esc_buf_done(&exchange.reply);
	}
	REQUIRE(caller == &owner || (version_of(&server, &app) == app_version &&
				     version_of(&server, &base) == base_version));
	struct esc_items stored = stage_contents(arena);
	for (size_t i = 0; !knows_secret && i < stored.count; i++)
		REQUIRE(!contains(stored.items[i].value, CANARY));
}

static void check_rest_reply(const struct esc_server_request *exchange) {
	const struct esc_value *value;
	struct esc_err err = { 0 };
	if (exchange->content_type && strstr(exchange->content_type, "json"))
		REQUIRE(esc_json_read(&(struct esc_value_builder){ exchange->arena },
				      esc_buf_str(&exchange->reply), &value, &err) == 0 ||
			strstr(err.msg, "limit"));
}

TARGET(rest) {
	converse(arena, input, esc_api_answer, check_rest_reply);
}

/* Reads a reply as the client that sent the request would. */
static int read_reply(struct esc_arena *arena, const struct esc_op *op, struct esc_str request,
		      struct esc_str reply, struct esc_err *err) {
	ESC_BUF(diagnostics);
	void *args = esc_arena_array(arena, 1, op->args_size);
	struct esc_reply read = { .diagnostics = &diagnostics,
				  .result = esc_arena_array(arena, 1, op->result_size) };
	REQUIRE(args && read.result);
	int rc = esc_code_request(&(struct esc_message){ .in = request, .arena = arena }, op, args,
				  err);
	if (rc == 0)
		rc = esc_code_reply(&(struct esc_message){ .in = reply, .arena = arena }, op, args,
				    &read, err);
	/* The results of both start with the value. */
	const struct esc_value *value = op == &esc_open_op || op == &esc_check_op
						? *(const struct esc_value **)read.result
						: NULL;
	if (rc == 0 && value && value->weight < ESC_MIB)
		esc_json_write(&diagnostics, value, 0);
	return rc;
}

static void check_rpc_reply(const struct esc_server_request *exchange) {
	const struct esc_op *operation =
		esc_op_find(exchange->path.items[exchange->path.count - 1]);
	REQUIRE(read_reply(exchange->arena, operation, exchange->body,
			   esc_buf_str(&exchange->reply), NO_ERR) == 0);
}

TARGET(rpc) {
	converse(arena, input, esc_rpc_answer, check_rpc_reply);
}

/* The client's end: an operation's name, its request, and a reply. */
TARGET(rpc_reply) {
	const struct esc_op *operation = esc_op_find(next_part(arena, &input));
	struct esc_str request = next_part(arena, &input);
	struct esc_err err = { 0 };
	if (operation)
		REQUIRE(read_reply(arena, operation, request, input, &err) == 0 ||
			is_fit_message(err.msg));
}
