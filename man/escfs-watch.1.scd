escfs-watch(1)

# NAME

escfs-watch - export an environment to a tmpfs, and act on changes

# SYNOPSIS

*escfs export* _REF_ _DIR_ [*--watch*] [*--links*] [*--uid* _USER_] [*--gid* _GROUP_]++
*escfs watch* _PATH_ [*--* _COMMAND_ [_ARG_...]]

# DESCRIPTION

*export* is for programs that cannot use FUSE. *watch* tells of changes in a
mount or an export. To restart a program whose variables change, see
*run --watch* in *escfs-open*(1).

# EXPORT

Writes the values of _REF_, from one evaluation, to _DIR_: the names and bytes
that a mount has in _ENV_/@_tag_. There is no _.esc_; the members of _files_ are
in _DIR_/files. Files are 0400 and directories 0500. It is audited as an open.
It fails on the variables that "Variables from imports" in *escfs-open*(1) refuses.

_DIR_ must be on a tmpfs or a ramfs. A tmpfs can be swapped out, so encrypt any
swap. Its parent must exist. _DIR_ itself must be missing, empty, or as an
export left it, and no symbolic link. Anything else is refused and left alone.

*--watch*
	Stays, and follows saves, imports, tag moves and leases; see FOLLOWING. It
	keeps _DIR_ in place as *--links* does.

*--links*
	Keeps _DIR_ itself in place; see below.

*--uid* _USER_, *--gid* _GROUP_
	The owner and group of the files, by name or number. The group may not read
	them.

*--ttl* _DURATION_, *--stale* _DURATION_
	With *--watch*: as the mount's options, and by default 60s and off.

## The swap

New values are written to a directory _..escfs-XXX_, which then takes the place
of the last in one step. The old one is removed 200 ms later. If an export is
killed, the next removes what it left. A second export of one _DIR_ waits three
seconds for the first, and then fails.

Nothing is swapped if nothing has changed. A file that is the same keeps its
inode and mtime, and any other gets a later whole second.

With *--watch* or *--links*, _DIR_ stays, and may be a mount point or be bound into
a container. As in a Kubernetes volume, _..data_ is a link to the present values,
and each top-level _NAME_ is a link to _..data/NAME_. Links are added and removed
just after the swap. Spring and envdir skip the two extra names, but *find* and
*diff -r* do not. Bind _DIR_ itself: what is below it is replaced at each swap.

_DIR_ is made 0700. With *--links*, or if it is a mount point, one that exists
keeps its mode and owner, and whoever can list it sees the top-level names. A
_DIR_ that has links keeps them at every later export, and one that an export left
without links is given them in place.

Otherwise _DIR_ holds the values and nothing else, and the next export exchanges
it for a new one. The nanoseconds of its mtime mark it as an export, so do not
*touch* it. An export that finds _DIR_ bound elsewhere gives it links instead. It
finds the bind mounts of every process in _/proc_, so give *--links* where that
hides some: inside a container, or with _hidepid_.

Two opens may fall on either side of a swap. For a matching pair, open _DIR_/..data
(or _DIR_, if it has no links) once and read both files through that.

# FOLLOWING

*export --watch* and *run --watch* fail if the first values cannot be had. From
then on they keep their leases, so a save calls only the providers whose inputs
it changed. A lease of no length is renewed once a second. Each new set of values
is audited as an open.

Trouble is reported once on standard error. A provider, the store or a write
that failed is tried again after 1 second, and then less often, down to every 30.

[[ *What happens*
:[ *export*
:[ *run*
|  The revision cannot be evaluated or has a variable that is refused; a provider, the store or the user database is out of reach
:  keeps the last values
:  leaves the command running
|  A credential expires before it is renewed, or a provider refuses
:  removes the values that rest on it
:  leaves the command running
|  Access or an import's grant is revoked; a service refuses the token; the environment, an import or the tag is deleted
:  empties _DIR_, and fills it again when it can
:  stops the command, and exits 1

The last row also holds if the evaluation fails and the last revision was
retracted, or no longer reads one of its imports.

While a provider fails, saves wait too. With *--stale* they go through an outage,
using the provider's last result.

HUP, INT and TERM end *export --watch* with status 0. The files stay, and nothing
withdraws them any more. An export that fails at the start changes nothing.

# WATCH

Watches a file, or a directory and all below it. It needs no store and no key,
so it works on a bind mount in a container, and on other file systems too. It
prints _Watching "PATH"._ on standard error once no change can be missed.

After each change, and 50 ms of quiet or at most a second, it prints the paths
whose bytes differ or that came or went, one on a line. A directory ends with a
slash, and a control character is written as %XX. Links are followed, and names
that start with two dots are skipped beside a _..data_.

With a _COMMAND_ it runs that instead, with no shell and one at a time. Changes
that come meanwhile bring one more run. A failure is reported, and watching goes
on.

Inotify tells nothing of a mount's file that is bound by itself, so its mtime is
checked once a second. Bind a directory to avoid that.

An unmount counts as the files going, and the next mount as their return.

Each look opens every file, which a mount audits; only digests are kept. Dynamic
values are opened again as their leases end, or once a second with *ttl=0*. What
cannot be read counts as unchanged: it is reported once, and tried again as above.

HUP, INT and TERM are passed to a running _COMMAND_. When that has ended, *watch*
exits with status 0.

# EXAMPLES

```
escfs export myorg/app/prod@stable /run/app --uid app --watch
escfs watch /esc/myorg/web/prod/@stable/tls -- nginx -s reload
```

# SEE ALSO

*escfs*(1), *escfs-open*(1), *escfs-tree*(5), *escfs-security*(7)
