escfs-watch(1)

# NAME

escfs-watch - act on changes, and export an environment to a tmpfs

# SYNOPSIS

*escfs watch* _PATH_ [*--* _COMMAND_ [_ARG_...]]++
*escfs export* _REF_ _DIR_ [*--watch*] [*--links*] [*--uid* _USER_] [*--gid* _GROUP_]

# DESCRIPTION

*watch* runs a command when files in a mount or an export change. Reload nginx whenever its
certificate changes:

```
escfs watch /esc/myorg/web/prod/@stable/tls -- nginx -s reload
```

*export* writes an environment as ordinary files, for programs that cannot use FUSE. Give
the user _app_ a directory that stays up to date:

```
escfs export myorg/app/prod@stable /run/app --uid app --watch
```

To restart a program when its variables change, use *run --watch*; see *escfs-run*(1).

# COMMANDS

## watch

Watches a file, or a directory and everything below it. *watch* needs no store and no key,
so it also works on a bind mount in a container, and on other file systems. It prints
_Watching "PATH"._ on standard error once it can no longer miss a change.

After a change, *watch* waits for 50 ms of quiet, but for no more than a second. It then
prints each path that changed its bytes, appeared or disappeared, one to a line. A directory
ends with a slash, and a control character is written as %XX.

With a _COMMAND_, *watch* runs that instead of printing. No shell is used, and only one
command runs at a time. Changes that arrive while it runs cause one more run. If the command
fails, *watch* reports that and goes on.

HUP, INT and TERM are passed to a running _COMMAND_. When it has ended, *watch* exits with
status 0.

## export

Evaluates _REF_ once, and writes the values to _DIR_ with the names and bytes that a mount
has in _ENV_/@_tag_. There is no _.esc_ directory, and the members of _files_ are in
_DIR_/files. Files have mode 0400 and directories 0500. The export is audited as an open.

_DIR_ must be on a tmpfs or a ramfs, and its parent must exist. A tmpfs can be swapped out,
so encrypt any swap. _DIR_ itself must be missing, empty, or as an export left it, and may
not be a symbolic link. Anything else is refused and left alone.

*export* refuses a variable such as LD_PRELOAD if it comes from another user's import; see
*escfs-run*(1). An export that fails at the start changes nothing.

*--watch*
	Keeps running, and updates _DIR_ after saves, changes to imports, tag moves and the
	end of leases. It keeps _DIR_ in place, as *--links* does.

	HUP, INT and TERM end it with status 0. The files then stay, even if access is later
	revoked.

*--links*
	Keeps _DIR_ itself in place at each update, so that it can be a mount point or be
	bound into a container.

*--uid* _USER_, *--gid* _GROUP_
	The owner and group of the files, by name or number. The group cannot read them.

*--ttl* _DURATION_
	With *--watch*, how long a provider's result is reused; see *escfs-mount*(1). The
	default is 60s.

*--stale* _DURATION_
	With *--watch*, how much longer that result is used while the provider is
	unreachable. This is off by default.

# HOW AN EXPORT IS UPDATED

New values are written to a directory _..escfs-XXX_, which then replaces the previous one
atomically. The previous one is removed 200 ms later. If nothing has changed, nothing is
swapped. An unchanged file keeps its inode and mtime, and any other file gets an mtime in a
later whole second.

Two opens may fall on either side of a swap. To read a matching pair, such as a key and its
certificate, open _DIR_/..data once and read both files through that descriptor. If _DIR_
has no links, open _DIR_ itself.

## With links

With *--watch* or *--links*, _DIR_ is laid out like a Kubernetes volume. _..data_ is a link
to the present values, and each top-level _NAME_ is a link to _..data/NAME_. These links are
added and removed just after the swap.

Bind _DIR_ itself into a container, because everything below it is replaced at each swap.
Spring and envdir skip the two names that start with dots, but *find* and *diff -r* do not.

A _DIR_ that has links keeps them at every later export. A _DIR_ that was exported without
links can be given them in place.

## Without links

Otherwise _DIR_ holds only the values, and the next export exchanges it for a new directory.
The nanoseconds of its mtime mark it as an export, so do not *touch* it.

If an export finds that _DIR_ is bound elsewhere, it uses links instead. It looks for the
bind mounts of every process in _/proc_. Give *--links* yourself where _/proc_ hides some
processes: inside a container, or with _hidepid_.

# OUTAGES AND REVOCATION

*export --watch* and *run --watch* fail if they cannot get the first values. After that they
keep their leases, so a save calls only the providers whose inputs it changed. A lease of
zero length is renewed once a second. Each new set of values is audited as an open.

A problem is reported once, on standard error. If a provider, the store or a write fails, it
is tried again after 1 second, and then at growing intervals of up to 30 seconds. While a
provider is failing, new saves do not take effect either. With *--stale* they do, using the
provider's last result during an outage.

[[ *What happens*
:< *export --watch*
:< *run --watch*
|  The revision cannot be evaluated, or has a refused variable. A provider, the store or the user database is unreachable.
:  keeps the last values
:  leaves the command running
|  A credential expires before it is renewed, or a provider refuses.
:  removes the values that depend on it
:  leaves the command running
|  Access or an import's grant is revoked. A service refuses the token. The environment, an import or the tag is deleted.
:  empties _DIR_, and fills it again when it can
:  stops the command, and exits with 1

The last row also applies if the evaluation fails and the revision last used has been
retracted, or can no longer read one of its imports.

# SPECIAL CASES

[[ *Case for export*
:< *Result*
|  mode of _DIR_
:  It is made 0700. With *--links*, or if it is a mount point, an existing _DIR_ keeps its mode and owner, and whoever can list it sees the top-level names.
|  an export is killed
:  The next export removes what it left.
|  two exports of one _DIR_
:  The second waits three seconds for the first, and then fails.

[[ *Case for watch*
:< *Result*
|  symbolic links
:  They are followed. Beside a _..data_, names that start with two dots are skipped.
|  one file of a mount, bound by itself
:  Inotify reports nothing for it, so its mtime is checked once a second. Bind a directory to avoid that.
|  an unmount
:  The files count as removed, and the next mount as their return.
|  auditing
:  Each check opens every file, and a mount audits those opens. *watch* keeps only digests.
|  values from providers
:  They are opened again as their leases end, or once a second with *ttl=0*.
|  a file that cannot be read
:  It counts as unchanged. It is reported once, and tried again at intervals of 1 to 30 seconds.

# SEE ALSO

*escfs*(1), *escfs-run*(1), *escfs-tree*(5), *escfs-recipes*(7), *escfs-security*(7)
