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
:  31 us
:  6.4x
:  7x
|  open+read+close, 8 clients
:  tmpfs
:  17 us
:  6.2x
:  7x
|  stat
:  tmpfs
:  2.6 us
:  1.27x
:  1.5x
|  a leased read
:  a static one
:  32 us
:  1.08x
:  1.1x
|  a read while a provider hangs
:  any other time
:  30 us
:  0.98x
:  1.1x
|  ten providers of 100 ms
:  one
:  110 ms
:  1.07x
:  1.5x
|  eval wide10
:  libyaml parsing it
:  176 ms
:  2.8x
:  3x
|  eval wide10
:  wide
:  135 ms
:  6.7x
:  12x
|  eval diamond
:  typical
:  5.6 ms
:  1.28x
:  3x
|  eval chain
:  typical
:  9.1 ms
:  1.9x
:  3x

Evaluating _wide10_ takes 55 MB at its peak; the target is 100 MB. Of 15 saves, the
slowest reached an inotify watcher 10 ms after its command began; the target is
250 ms. Of 15 reads just after a kill of the worker, the slowest took 36 ms.

This is one run on a virtual machine with 2 cores of an AMD EPYC, Linux 7.3,
libfuse 3.14 and gcc 12. The machine is noisy, and the ratios of the reads and the one
beside libyaml vary by about a tenth between runs, so a run can miss one of them.

# METHOD

*scripts/bench* builds escfs with its default options and prints this table. It
exits 1 if a target is missed. Each comparison is made 15 times, in turns with
all the others and with the order of its two sides alternating. A figure is the
median of those 15 ratios. Run it on a machine that is otherwise idle.

The file is a 32-byte secret, five names below the mount, and has been read
before. Its yardstick is the same path on tmpfs. The audit log is on, in a store
on disk, and the run checks that every open is in it. With 8 clients, the time is
the whole run's divided by all of their opens.

The providers are plug-ins. The ten are read through _values.json_, and keep no lease.
A target of 1.1x stands for "the same", within this noise.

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

A leased read also checks that its lease still holds. libcurl and libpq are loaded
only when a provider needs them.

A revision is evaluated when it is first read, and again only after it or one of
its imports changes. Results are kept up to 256 MiB; beyond that, those used
longest ago are dropped. Evaluating and reading the store happen on other threads
than warm reads, and do not hold them up.

# SEE ALSO

*escfs*(1), *escfs-tree*(5)
