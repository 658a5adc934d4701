escfs-architecture(7)

# NAME

escfs-architecture - how to find your way in the source of escfs, and change it

# BUILDING AND TESTING

Start with *scripts/test --quick*. It installs what is missing, builds *build/escfs* and
runs a selection of the tests. Tests of mounts and of other users need root.

[[ *meson compile -C build*
:[ build again
|  *meson test -C build*
:  the unit, language and command tests; add *--suite unit* for the first alone
|  *scripts/test --quick*
:  the unit and language tests, and a sample of the command, mount and server tests
|  *scripts/test tests/mount*
:  one folder, or one file
|  *scripts/test* _FILE_::_TEST_
:  one test; *-k* _WORD_ chooses by name, and *-n 0 -s* shows the output
|  *scripts/lint*
:  layout, formatters, linters and type checkers

Meson writes *build/compile_commands.json*, which clangd and other editors' tools read.

To see what a command is doing, give it *-v*. For a mount, use *-o debug*; see
*escfs-mount*(1). Neither prints a value. Add a line of your own with *esc_debug*, from
_core/base/debug.h_.

# FOLDERS

A file may include only from its own folder and from earlier ones. No files include each
other in a circle, and no folder has more than 25 C files. _scripts/check-layout_ enforces
this and holds the full order, with subfolders; a new folder needs a place there. Each
header starts with its purpose, who owns what, and its thread rules.

[[ _core/base_
:[ arenas, strings, maps, errors, threads
|  _core/lang_
:  parses, edits and evaluates definitions; no I/O
|  _core/format_
:  values as file names, JSON, YAML and variables; no I/O
|  _core/model_
:  names, records, policies and events, and the interface of a repository
|  _core/keys_
:  encryption keys, and the interface of a master key
|  _core/store_
:  ordered keys with compare-and-swap and a change feed; SQLite
|  _core/repo_
:  environments and the audit log, kept in a store; backups
|  _core/service_
:  the operations; every rule of access, audit, leases and rotation; the cache; the tree of paths
|  _core/api_
:  the server: the RPC, the ESC API and HTTP
|  _fs_
:  FUSE: requests, inodes, the kernel's caches, the supervisor and its worker
|  _client/http_
:  the HTTP client
|  _client/providers_
:  providers, rotators and plug-ins
|  _client/etcd_, _client/kms_
:  a store in etcd; master keys in Vault and AWS KMS
|  _client/remote_
:  a server or Pulumi Cloud as the store
|  _client/os_
:  child processes and directories
|  _client/config_
:  reads the configuration, and opens the store that it names
|  _client/export_
:  copies values into ordinary directories
|  _client/cli_
:  the commands; _client/cli/main.c_ lists them

# FOLLOWING A READ

This is what *cat /esc/myorg/app/prod/db/password* does.

. The kernel sends LOOKUP for each name that it has not cached, checks the permissions,
  and sends OPEN. A reader thread in _fs/request/requests.c_ puts each request in a slot
  of shared memory, where it survives a crash of the worker, and runs its handler.
. The handlers, *esc_fuse_lookup* and *esc_fuse_open* in _fs/ops_, call *esc_fs_resolve*
  in _fs/cache/resolve.c_, which turns the inode into a path, asks the service what is
  there, and updates the cached entry.
. *esc_tree_find* in _core/service/tree/walk.c_ follows the path: first the names, then
  the revision, then the keys. For the keys it needs a *snapshot*, which is the revision
  evaluated without providers (_core/service/eval/snapshot.c_).
. A reader thread never blocks. If the snapshot is not cached, the handler gives up with
  *ESC_WOULD_BLOCK*, and an executor thread runs the request again. That thread reads the
  definition and its imports through _core/repo_ from _core/store_, and evaluates them
  with _core/lang/eval_.
. The evaluator never calls a provider. It returns unknown values that name the calls
  they need. If the file needs one, _core/service/provider/lease.c_ starts it and the
  handler returns *ESC_PENDING*. The request is parked, with no thread, and runs again
  when the provider answers.
. *esc_tree_open* in _core/service/tree/tree_access.c_ admits the caller and audits the
  open. *esc_fuse_read* in _fs/ops/read.c_ then serves the bytes. A file gets a new inode
  for each content, so an open descriptor never sees a mixture. A bind-mounted file is the
  exception: it keeps its inode, and _fs/ops/open.c_ replaces its content in place.

The server works alike. Its event loop answers an open or a read itself if the cache has
it, and otherwise hands the request to a worker thread.

# FOLLOWING A SAVE

This is what writing to *.esc/definition.yaml* does.

. *esc_fuse_write* in _fs/ops/write.c_ collects the text in a buffer. The kernel sends
  FLUSH for each close. *esc_fuse_flush* checks the text each time, and commits it at the
  last. FSYNC commits it too, and RELEASE does if no FLUSH has.
. *esc_tree_write* in _core/service/tree/tree_write.c_ gives the operation *esc_save_op*
  to the backend. A remote backend sends it to its server. The local one calls
  *esc_dispatch* in _core/service/txn/op.c_. Commands, the RPC and the ESC API reach the
  same dispatcher, so the remaining steps are theirs too.
. The operation's rule, in _core/service/env/save.c_, starts a transaction
  (_core/service/txn/transaction.c_). It checks the caller's rights. Then
  *esc_transaction_save* evaluates the text, encrypts its secrets, and adds a revision and an audit event to the change.
. *esc_repo_commit* in _core/repo/change.c_ writes immutable chunks, and then commits the
  change and its events by one compare-and-swap. If another writer came first, the result
  is *ESC_CAS_FAILED* and the transaction starts again.
. Every mount learns of the commit from the store's change feed.
  *esc_invalidate_changes* in _fs/cache/invalidate.c_ has the kernel drop what has changed.

# ADDING AN OPERATION AND ITS COMMAND

An operation is one thing that a user can ask of a store. It takes four files, and then
works on a local store and through *escfs serve*. The example is *escfs env flush*, and
_core/service/txn/op.h_ is the reference.

*1. Declare it* in the header of its concept, here _core/service/env/env.h_, with the
types of its arguments and its result. Arguments are plain data, so that they can be sent.

```
ESC_DECLARE_OP(esc_flush_op, struct esc_name, struct esc_none);
```

*2. Define it* beside its rule, here in _core/service/env/flush.c_:

```
static int flush(struct esc_request *request, const struct esc_name *name) {
	return esc_request_transact(request, name, "flush", plan_flush, NULL);
}

ESC_DEFINE_CHANGE(esc_flush_op, "flush", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT,
		  flush, esc_code_target);
```

The macro takes the operation, its route in the RPC, its flags, its rule and the codec of
its arguments. The route is the operation's name with hyphens for underscores. A codec is
one function that both writes and reads JSON; see _core/service/txn/codec.h_.

An operation with a result uses *ESC_DEFINE_OP*, which takes the result's codec too. For
a read, follow *describe* in _core/service/env/browse.c_: *esc_authz_find* gives the record
if the caller has the rights. A read of values must be audited, and a read of names, tags
or labels is not.

The rule must check the caller and the arguments, which may come from anyone. Here
*plan_flush* calls *esc_authz_rights*, changes the record, and calls
*esc_transaction_record* to store and audit it. A plan may run more than once. If the
rule does nothing but run a plan, *ESC_DEFINE_TRANSACTION* writes it for you.

*3. List it* in _core/service/ops.c_, so that the server finds it:

```
&esc_flush_op,
```

*4. Add the command* to a file of _client/cli_, here _client/cli/env/flush.c_. It is a
function, and a row in the file's table, from which help and completion are made:

```
static int flush(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = esc_reference_open_name(&client, cli, &name, err);
	return rc < 0 ? rc : ESC_CALL(client.conn, esc_flush_op, &name, NULL, .err = err);
}

const struct esc_command esc_flush_commands[] = {
	{ .words = "env flush",
	  .operands = "REF",
	  .summary = "Have every mount call an environment's providers afresh",
	  .run = flush },
	{ 0 },
};
```

Use existing files where they fit. A new C file also needs a line in the nearest
*meson.build*, and a new table of commands needs one in _client/cli/main.c_, which names
each table's manual page. *escfs*(1) has a table of the commands.
A new kind of audit event goes in _core/service/ops.c_ and *escfs-security*(7), so that *escfs audit --event*
accepts it. On Pulumi Cloud an operation is refused unless _client/remote/esc_ maps it to
the ESC API.

*5. Test and describe it.* Put its own test in _tests/cli_. These tests fail until they
have a line for it:

[[ _tests/server/rpc/test_rpc_tour.py_
:[ runs every operation through a server; add the command to *TOUR*
|  _tests/faults/test_faults_canary.py_
:  runs every command and looks for leaked secrets; add it to *manage*
|  _tests/manual/test_manual_coverage.py_
:  wants the command and its flags on the manual page that its help names

# ADDING A PROVIDER

*1.* Write a file in _client/providers_, and list it in that folder's *meson.build*. It
defines a *struct esc_provider*: a name, JSON Schemas for the inputs and outputs, and a
function. This is from _client/providers/oidc.c_, with "..." for what is left out:

```
static int open_token(struct esc_invocation *call, struct esc_err *err) {
	...
	call->value = esc_secret_string(call->arena, token.text);
	call->expires = token.expires;
	return 0;
}
...
const struct esc_provider esc_oidc_token = {
	.name = "oidc",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("audience", "identityToken"),
				STRING_FIELD("audience"),
				...
	.outputs = SCHEMA_STRING,
	.open = open_token,
	...
};
```

The inputs already fit their schema; read them with _core/lang/value/fields.h_. The
function may run on several threads at once. Return *ESC_OUTAGE* for a failure that may
pass by itself. To call a service over HTTP, see _client/providers/common/vendor.h_.

*2.* Declare it and list it in _client/providers/table.c_.

*3.* Test it in _tests/providers_ against a mock on loopback, and describe it in
*escfs-providers*(7).

A provider that need not be built in can be a program; see *escfs-plugins*(7).

# ADDING A FUNCTION OF THE LANGUAGE

*1.* Add a constant, such as *ESC_FN_TO_BASE64*, to _core/lang/parse/expr.h_, before
*ESC_FN_NAMED_COUNT*.

*2.* Give its name and the parser of its argument in _core/lang/parse/parse_call.c_:

```
[ESC_FN_TO_BASE64] = { "fn::toBase64", parse_any },
```

*3.* Compute it in _core/lang/eval/functions.c_, and give its types in the table there.
The evaluator checks the types and waits for unknown operands. A result made with the
call's builder is secret if any operand is.

```
static const struct esc_value *to_base64(const struct call *call) {
	return esc_make_string(&call->builder,
			       esc_base64_encode(call->builder.arena, call->operands[0]->text));
}
...
[ESC_FN_TO_BASE64] = { .compute = to_base64, .first = STRING, .result = STRING },
```

*4.* Test it in _tests/lang/test_formats.py_. Describe it in *escfs-language*(5) and, if
Pulumi lacks it, in *escfs-differences*(7).

# ADDING A FILE OF .esc

*1.* In _core/service/tree/dot_esc.c_, write a function that makes the content, one that
finds the file, and a row of the table. Nothing in _fs_ changes.

```
static int write_revision(const struct esc_walk *walk, struct esc_buf *buf) {
	...
}

static int find_revision(struct esc_walk *walk) {
	return esc_walk_arrive(walk, ESC_REGULAR, write_revision);
}
...
{ "revision", ESC_REGULAR, find_revision },
```

The content is cached. For a file that depends on more than the environment's record and
revision, follow *find_referrers*. For one that shows values, follow *find_rendering*.

*2.* Test it in _tests/mount/test_mount_tree.py_, and describe it in *escfs-tree*(5).

# INTERFACES

*connection*: *struct esc_conn* in _core/service/txn/op.h_
	Runs operations for one user: in this process, over the RPC (_client/remote/rpc_)
	or over the ESC API (_client/remote/esc_). A command that uses *ESC_CALL* need not
	know which.

*backend*: *struct esc_backend_ops* in _core/service/runtime/backend.h_
	Where a service reads environments from, and sends a mount's changes to: its own
	repository (_core/service/setup/local_backend.c_) or a server
	(_client/remote/backend_).

*repository*: *struct esc_repository_ops* in _core/model/repository.h_
	Records, revisions and grants, with no rule of access applied. _core/repo_ keeps
	them in a store. _core/repo/items/layout.h_ lists the keys.
	_core/repo/items/signed_store.c_ signs and verifies items, and guards every commit
	on the store's format.

*log*: *struct esc_log_ops* in _core/model/repository.h_
	Appends, reads, verifies and expires audit events. _core/repo/log_ implements it.

*store*: *struct esc_store_ops* in _core/store/store.h_
	Ordered keys, compare-and-swap and a change feed, with no knowledge of what the keys
	mean: _core/store/sqlite.c_ and _client/etcd_.

*provider*: *struct esc_provider* in _core/service/provider/provider.h_
	What *fn::open* or *fn::rotate* calls.

# RULES

- A function returns 0, -errno or a named code from _core/base/err.h_, and explains a
  failure in a *struct esc_err*. Add a code there instead of giving an errno a second
  meaning.
- No message holds a value. Text from an outside service may echo one, so it travels
  apart, in *vendor_error*.
- Plaintext lives in arenas and buffers, which are wiped.
- Structures are initialised by member name. Only pairs and the rows of a local table are
  positional.
- Write JSON with the one writer in _core/lang/value/json.h_, never by hand. jansson
  serves only stored metadata, etcd's protocol and a mount's status.
- A server's requests share one budget of memory, which arenas and buffers charge; see
  _core/base/budget.h_.
- Whatever deletes by age asks *esc_trusted_time*, and never the time of day alone.
- A mount's shared memory (_fs/shm_) holds no pointer, and a worker may die between any
  two writes to it. Change *ESC_SHARED_LAYOUT* with any of its structures.
- libcurl, libevent and libpq are loaded on first use, since linking them would double
  the time that a command takes to start.
- Paths, commands, flags, output and routes keep working in every later version, and
  so does every store. _tests/store/compatibility_ holds stores and a script to prove it:
  add to them, and never change them. _tests/store/compatibility/make_store.py_ makes a
  store.
- _tests/manual_ fails on an example in the manual that no test runs or excuses, and on a
  path, identifier or excerpt in this page that the source lacks.

# CHECKS

[[ *scripts/test*
:[ the tests, on real mounts; *--all* adds real servers and packaging; *--engine etcd* runs them on etcd
|  *scripts/test-debian*
:  the README's first two commands, on minimal Debian 12 and 13 systems
|  *scripts/fuzz*
:  libFuzzer on each parser
|  *scripts/stress*
:  _tests/faults_ at full size: kills, random damage, a long soak and ThreadSanitizer
|  *scripts/bench*
:  the figures of *escfs-performance*(7)
|  *scripts/package*
:  a hardened release build, as a Debian package
|  *.ci/run*
:  what must pass before a change lands

*scripts/fuzz* [_SECONDS_] [_TARGET_...] keeps its corpus and its finds in
_build-fuzz/runs_. A target is a *TARGET(*_name_*)* in _tests/fuzz_, which states what
must hold with *REQUIRE*, and has a seed in the folder of that name in
_tests/fuzz/inputs_. Keep each find there too: the ordinary tests replay that folder.

The meson features *server* and *postgres* can be turned off.

# SEE ALSO

*escfs*(1), *escfs-api*(7), *escfs-security*(7)
