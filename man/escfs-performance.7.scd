escfs-performance(7)

# NAME

escfs-performance - how fast escfs is, and how that is measured

# FIGURES

[[ *Work*
:[ *Beside*
:] *Time*
:] *Ratio*
:] *Target*
|  open+read+close, 1 client
:  tmpfs
:  40 us
:  6.8x
:  7x
|  open+read+close, 8 clients
:  tmpfs
:  21 us
:  6.5x
:  7x
|  stat
:  tmpfs
:  3.3 us
:  1.27x
:  1.5x
|  a leased read
:  a static one
:  44 us
:  1.03x
:  1.1x
|  a read while a provider hangs
:  any other time
:  41 us
:  1.02x
:  1.1x
|  ten providers of 100 ms
:  one
:  113 ms
:  1.08x
:  1.5x
|  eval wide10
:  libyaml parsing it
:  270 ms
:  2.85x
:  3x
|  eval wide10
:  wide
:  208 ms
:  7.6x
:  12x
|  eval diamond
:  typical
:  7.7 ms
:  1.30x
:  3x
|  eval chain
:  typical
:  12 ms
:  2.0x
:  3x

Evaluating _wide10_ takes 55 MB at its peak; the target is 100 MB. Of 15 saves, the
slowest reached an inotify watcher 16 ms after its command began; the target is
250 ms. Of 15 reads just after a kill of the worker, the slowest took 29 ms.

## Many machines

[[ *Work*
:[ *Beside*
:] *Time*
:] *Ratio*
:] *Target*
|  a warm read, on etcd
:  on a directory
:  42 us
:  1.01x
:  1.2x
|  a warm read, of a server
:  on a directory
:  42 us
:  1.04x
:  1.2x
|  open and read by the API
:  Vault's KV read
:  272 us
:  0.60x
:  0.33x
|  cat
:  vault kv get
:  1.8 ms
:  0.009x
:  0.02x

*The API misses its target:* it does 1.7 times as many reads as Vault, not 3 times. It
takes two requests to Vault's one. Of 15 tag moves, the slowest reached another mount
53 ms after its command began through etcd, and 28 ms through a server; the target is
250 ms.

## A large store

It has 10,000 environments, 100,000 values in one, 10,000 revisions of another, and a
million audit records. The work is to mount it and read a value.

[[ *Work*
:[ *Beside*
:] *Time*
:] *Ratio*
:] *Target*
|  of a small environment
:  an empty store
:  21 ms
:  1.02x
:  2x
|  of many revisions
:  an empty store
:  21 ms
:  1.01x
:  2x
|  of many values
:  an empty store
:  209 ms
:  9.9x
:  2x
|  of a small environment, at a tenth
:  an empty store
:  22 ms
:  1.02x
:  2x
|  of many revisions, at a tenth
:  an empty store
:  22 ms
:  1.00x
:  2x
|  of many values, at a tenth
:  an empty store
:  44 ms
:  2.04x
:  2x

*The first read of many values misses its target:* an error anywhere fails an
environment, so all of it is evaluated first.

An idle mount of the store takes 13 MB in its two processes, against a target of 20 MB,
and no processor time in 5 s. After a save, it evaluates the three importers again and
no other environment. After reading 40 importers of the 100,000 values, several times
what its caches hold, it takes 383 MB; their bounds allow 389 MB.

## The machine

This is one run on a virtual machine with 2 cores of an AMD EPYC, Linux 7.3,
libfuse 3.14 and gcc 12. The machine is noisy, and the ratios of the reads and the one
beside libyaml vary by about a tenth between runs, so a run can miss one of them.

# METHOD

*scripts/bench* builds escfs with its default options and prints these figures; *--only*
chooses _basics_, _fleet_ or _scale_. It exits 1 if a target is missed. Each comparison is made 15 times, in turns with
all the others and with the order of its two sides alternating. A figure is the
median of those 15 ratios. Run it on a machine that is otherwise idle.

The file is a 32-byte secret, five names below the mount, and has been read
before. Its yardstick is the same path on tmpfs. The audit log is on, in a store
on disk, and the run checks that every open is in it. With 8 clients, the time is
the whole run's divided by all of their opens.

The providers are plug-ins. The ten are read through _values.json_, and keep no lease.
A target of 1.1x stands for "the same", within this noise.

etcd has one member, Vault is in its development mode, and both are on loopback with
plain HTTP, as is *escfs serve*. One libcurl client asks each server over one connection.

*escfs eval* is timed as a whole process that prints JSON. The yardstick for
_wide10_ is a process that has libyaml produce every event of the same file.

[[ *Workload*
:[ *Is*
|  typical
:  5 imports and about 100 values
|  wide
:  10,000 values, a fifth of them references
|  wide10
:  100,000 of the same
|  chain
:  100 environments, each importing the next
|  diamond
:  20 layers of two, each importing both below

# WHERE THE TIME GOES

A warm read is two requests from the kernel, OPEN and RELEASE; the bytes come
from the page cache. OPEN cannot be saved, because it is where the audit record is
made and a change is noticed. A warm *stat* makes no request.

A leased read also checks that its lease still holds. libcurl, libevent and libpq are
loaded only when they are needed.

A revision is evaluated when it is first read, and again only after it or one of
its imports changes. MEMORY in *escfs-mount*(1) has the bounds of the caches.
Evaluating and reading the store happen on other threads
than warm reads, and do not hold them up.

# SEE ALSO

*escfs*(1), *escfs-tree*(5)
