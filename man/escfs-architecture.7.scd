escfs-architecture(7)

# NAME

escfs-architecture - how escfs is built, for those who maintain it

# LAYERS

Each folder depends only on those above it, which *scripts/lint* checks. Every header
starts by saying what its part is for.

[[ core/base
:[ arenas, strings, maps, errors
|  core/lang
:  parses, evaluates and edits definitions; no I/O
|  core/view
:  values as file names and formats; no I/O
|  core/source
:  names, policies, and the interface to wherever environments are kept
|  core/store
:  ordered keys with compare-and-swap and a change feed; SQLite; keys
|  core/local
:  the source that keeps environments in a store; backups
|  core/service
:  every rule of access, audit, leases and rotation; the cache; the tree of paths
|  core/api
:  the server, the ESC routes and escfs's own protocol
|  fs
:  FUSE: inodes, handles, the kernel's caches, and the supervisor
|  client/http
:  the one way out to the network
|  client/providers, kms, etcd, cloud
:  what fills the interfaces of core by calling out
|  client/cli
:  the command, which wires the rest together

# INTERFACES

*desk*, in _core/service/desk.h_
	All that one user can ask. Commands know nothing else, so each works on a
	store in its own process, on *escfs serve*, and on Pulumi Cloud.

*source*, in _core/source/source.h_
	Records, definitions, grants, the log and news, with no rule applied. One
	keeps them in a store. The other, in _client/cloud/mirror_, shows a desk.

*store*, in _core/store/store.h_
	A change writes immutable chunks and then commits by one compare-and-swap, so
	it fits SQLite and etcd alike. _core/local/layout.h_ lists the keys.
	_core/local/signed_store.c_ wraps the engine: it signs and verifies items, and
	guards every commit on the store's format.

*provider*, in _core/service/provider.h_
	A function and its schemas, in one file and one row of
	_client/providers/table.c_.

# AN OPEN

The kernel checks the permissions and sends OPEN. A reader thread puts the request in a
slot of the shared mapping and asks the service, which may not wait. If the store has
not moved and the revision is cached, the open is added to the audit buffer and
answered. Otherwise the request goes to a pool of threads, which may read and evaluate.

The evaluator never calls a provider. It returns unknowns that name the calls they wait
for. The service starts those, the request is parked with no thread, and it runs again
when one ends. Each set of answers makes a layer over the revision's snapshot.

The main thread hears the store's news, compares what the kernel holds, and has it drop
what has changed. A file gets a new inode for each content, which is why an open
descriptor never sees a mixture.

The server works alike. The thread that moves bytes tries an open or a read as a caller
in a hurry, which fails for anything that the caches lack. A worker then runs it afresh.

# RULES

- A function returns 0 or -errno, and explains a failure in a *struct esc_err*. No
  message holds a value, and a vendor's text travels apart, in *vendor_error*.
- Plaintext lives in arenas and buffers, which are wiped.
- A server's requests share one budget of memory, which arenas and buffers charge; see
  _core/base/budget.h_.
- Whatever deletes by age asks *esc_trusted_time*, and never the time of day alone.
- The shared mapping holds no pointer, and a worker may die between any two stores to
  it. Change *ESC_SHARED_LAYOUT* with any of its structures.
- libcurl, libevent and libpq are loaded on first use, since linking them would double
  the time that a command takes to start.
- Paths, commands, flags, output and routes keep working in every later version, and
  so does every store. _tests/store/compatibility_ holds stores and a script to prove it:
  add to them, and never change them. Its _make_store.py_ makes a store.
- _tests/manual_ fails on an example in these pages that no test runs or excuses.

# CHECKS

[[ *scripts/test*
:[ the tests, on real mounts; *--all* adds real servers and packaging; *--engine etcd* runs them on etcd
|  *scripts/test-debian*
:  the README's two commands, on minimal Debian 12 and 13 systems
|  *scripts/lint*
:  layout, formatters, linters and type checkers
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
must hold with *REQUIRE*, and has a seed in _tests/fuzz/inputs/name_. Keep each find
there too: the ordinary tests replay that folder.

The meson features *server* and *postgres* can be turned off.

# SEE ALSO

*escfs*(1), *escfs-security*(7)
