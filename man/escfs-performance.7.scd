escfs-performance(7)

# NAME

escfs-performance - how fast escfs is, and how to measure it

# DESCRIPTION

Reading a value from a mount takes about 28 microseconds, with the audit log on. That is
fast enough to read a secret each time it is needed. The figure is about the same for a
store in a directory, in etcd or on a server.

To measure your own machine, run *scripts/bench* in the source tree while the machine is
otherwise idle. It builds escfs with the default options, and prints the figures on this
page. *--only* _basics_, _fleet_ or _scale_ runs one group.

These figures are from a virtual machine with 2 cores of an AMD EPYC, Linux 7.3,
libfuse 3.14 and gcc 12. That machine is noisy: the ratios for reads, and the ratio to
libyaml, vary by about a tenth between runs.

In the tables, *Ratio* is the time divided by the time of the baseline, so lower is faster.

# READING

A *warm* read is a read of a file that has been read before.

[[ *Operation*
:] *Time*
:[ *Baseline*
:] *Ratio*
|  Warm open, read and close, 1 client
:  28 us
:  tmpfs
:  6.4x
|  The same, 8 clients
:  15 us
:  tmpfs
:  6.2x
|  stat
:  2.5 us
:  tmpfs
:  1.28x
|  Reading a provider's cached result
:  29 us
:  a static value
:  1.03x
|  Reading while a provider hangs
:  29 us
:  no hanging provider
:  1.01x
|  Calling ten providers of 100 ms each
:  109 ms
:  one provider
:  1.06x

A save reaches an inotify watcher within 9 ms of the start of its command. A read just after
the worker is killed takes up to 24 ms. Each figure is the slowest of 15 tries.

# EVALUATING

[[ *Workload*
:] *Time*
:[ *Baseline*
:] *Ratio*
|  wide10
:  157 ms
:  libyaml parsing the file
:  3.15x
|  wide10
:  116 ms
:  wide
:  7.2x
|  diamond
:  4.2 ms
:  typical
:  1.28x
|  chain
:  6.7 ms
:  typical
:  2.0x

Each row is measured separately. Evaluating _wide10_ takes 55 MB of memory at its peak. The
workloads are:

[[ *Workload*
:[ *Contents*
|  typical
:  5 imports and about 100 values
|  wide
:  10,000 values, a fifth of them references
|  wide10
:  100,000 values of the same kind
|  chain
:  100 environments, each importing the next
|  diamond
:  20 layers of two environments, each importing both of the layer below

# ETCD AND SERVERS

[[ *Operation*
:] *Time*
:[ *Baseline*
:] *Ratio*
|  Warm read, store in etcd
:  28 us
:  a directory store
:  1.00x
|  Warm read, store on a server
:  29 us
:  a directory store
:  1.00x
|  Open and read through the API
:  167 us
:  Vault's KV read
:  0.64x
|  cat
:  1.1 ms
:  vault kv get
:  0.010x

The API serves 1.6 times as many reads as Vault. Each takes two requests, where Vault takes one.

A tag move reaches another mount within 24 ms of the start of its command through etcd, and within
13 ms through a server. Each figure is the slowest of 15 tries.

# A LARGE STORE

The large store has 10,000 environments and a million audit records. One environment has 100,000
values, and another has 10,000 revisions. The table gives the time to mount the store and read one
value, and the ratio to an empty store.

[[ *Environment that is read*
:] *Large store*
:] *A tenth of the size*
|  A small one
:  15 ms, 0.99x
:  12 ms, 1.00x
|  The one with many revisions
:  16 ms, 0.97x
:  12 ms, 0.99x
|  The one with many values
:  127 ms, 8.5x
:  25 ms, 2.03x

The first read takes longer when the environment has many values. An error anywhere fails the whole
environment, so escfs evaluates all of it before serving any value.

An idle mount of the large store takes 13 MB in its two processes, and used no processor time over
5 s. After a save of an environment with three importers, the mount evaluates those importers again,
and no other environment.

Reading 40 importers of the 100,000 values, which is several times what the caches hold, brings the
mount to 387 MB. The limits of its caches allow 389 MB; see *escfs-mount*(1).

# WHERE THE TIME GOES

A warm read costs two requests from the kernel, OPEN and RELEASE. The bytes come from the page cache.
OPEN cannot be skipped, because that is where escfs makes the audit record and notices changes. A warm
*stat* makes no request. Reading a provider's cached result also checks that its lease is still valid.

A revision is evaluated when it is first read, and again only after it or one of its imports changes.
Evaluation and reads of the store run on other threads than warm reads, and do not delay them.

libcurl, libevent and libpq are loaded only when they are needed.

# METHOD

Each comparison is made 15 times, interleaved with all the others, and the order of its two sides
alternates. The ratio shown is the median of the 15.

Reads
	The file is a 32-byte secret, five path components below the mount point. The baseline is the same
	path on tmpfs. The audit log is on, in a store on disk, and the benchmark checks that every open is in
	the log. With 8 clients, the time is that of the whole run divided by the number of opens.

Providers
	The providers are plug-ins. The ten are read through _values.json_, with no lease kept.

Evaluation
	*escfs eval* is timed as a whole process that prints JSON. The libyaml baseline is a process that has
	libyaml produce every event of the same file.

Servers
	etcd has one member, and Vault runs in development mode. Both of them and *escfs serve* use plain HTTP
	on loopback. One libcurl client calls each server over one connection.

# SEE ALSO

*escfs*(1), *escfs-mount*(1), *escfs-tree*(5)
