escfs-tree(5)

# NAME

escfs-tree - the files in an escfs mount

# DESCRIPTION

In a mount, each environment is a directory and each value is a file. Read one
value, the same value at a tag, or all values at once:

```
cat /esc/myorg/app/prod/db/password
cat /esc/myorg/app/prod/@stable/db/password
cat /esc/myorg/app/prod/@stable/.esc/values.json
```

Values are read-only. To change them, save a whole new definition. To move a
tag, write a revision's number to the tag's file:

```
cd /esc/myorg/app/prod/.esc
echo 'values: {db: {host: db2}}' > definition.yaml
cat revision > tags/stable
```

*escfs-mount*(1) makes the mount, and *escfs-security*(7) describes permissions.

# LAYOUT

```
ORG/PROJECT/ENV/        the values of the latest revision
    db/password         an object is a directory, a scalar a file
    hosts/0  hosts/1    an array is a directory
    @latest/  @stable/  the values of a tagged revision
    @12/                any revision; not listed
    .esc/               not listed
        definition.yaml     as saved, with secrets encrypted
        revision            its number, and a newline
        history             a line for each revision, newest first
        referrers           a line for each importer
        errors              why an evaluation or a write failed
        tags/NAME           a revision's number, and a newline
        values.json         all values, from one evaluation
        values.yaml
        env.sh  env.dotenv  environmentVariables and files,
        env.docker          in the formats of escfs-open(1)
        env.systemd
ORG/PROJECT/ENV@stable  a link to ENV/@stable; not listed
```

A name that is "not listed" does not appear in *ls*, but can be opened.

## Values

A file holds exactly the bytes of its value. No newline is added, and the value may
contain NUL. A number or a boolean is its text.

A null has no file, so overriding a value with null removes it from the tree.
_values.json_ and _values.yaml_ still show the null.

## Revisions

The latest revision and the tagged ones need *rx* on the environment. Any other
revision needs *rwx*, unless the environment has the setting *history-readable*. A
retracted revision has no directory.

## The .esc directory

The directory of each tag and revision has a read-only _.esc_ with the same files.
Every deeper directory has a _.esc_ too, which holds only _values.json_ and
_values.yaml_ for that part of the tree.

_history_
	Each line has these fields, separated by tabs: the revision's number, its time,
	its author, *@*_tag_ for each of its tags, and *retracted* if it is retracted.

_referrers_
	Each line has two fields, separated by a tab: the version that is imported, and
	the importer as _project_/_env_*@*_revision_.

_env.sh_, _env.dotenv_, _env.docker_, _env.systemd_
	The members of *environmentVariables* and *files*, as variables. A variable
	from *files* holds the path of that value in the mount.

# WRITING

[[ *To*
:< *Do this*
|  Create an org, a project or an empty environment
:  *mkdir*. It never creates a tag.
|  Remove one
:  *rmdir*. This works only if it is empty and never had content, so *rm -rf* destroys nothing.
|  Save a revision
:  Write _ENV/.esc/definition.yaml_.
|  Create or move a tag
:  Write a revision's number, or another tag's name, to _ENV/.esc/tags/NAME_.
|  Remove a tag
:  Remove _ENV/.esc/tags/NAME_.

Orgs, projects and environments cannot be renamed.

## Saving a definition

Each save of _definition.yaml_ makes one revision, with its secrets encrypted. An
editor may write the file in place, or rename another file over it. Nobody sees the
new text until the writer syncs the file or closes it for the last time. Removing
the file changes nothing.

If you write plain text where the latest revision has a secret, the new text is
stored as a secret too.

In a script, write to another name and then rename it, so that a failed command
cannot save half a definition:

```
cd /esc/myorg/app/prod/.esc
generate > new.yaml && mv new.yaml definition.yaml
```

## When a save makes no revision

[[ *Cause*
:< *The writer gets*
|  The text is unchanged
:  Success
|  The text is invalid or empty
:  EBADMSG, "Bad message"
|  The text is the stored text, cut off in the middle of a line
:  EBADMSG. If you mean the cut, end the text with a newline.
|  A writer was killed, or exited with an error
:  EBADMSG, from each later close
|  Another save was made after the file was opened
:  ESTALE, "Stale file handle"
|  The environment was made by another user, and the save would hand them a secret or an import that is closed to them
:  EPERM. To save it anyway, use *escfs env edit --allow-foreign-owner*.

The shell's built-in *echo* and *printf* ignore these errors.

After a failed save, _ENV/.esc/errors_ in the same mount gives the position and the
kind of problem, until the next revision. Every reader can see that file, so it
quotes none of the text. For the full message, save the same text with
*escfs env edit -f*.

# WHEN CHANGES ARE SEEN

A change is a save, a tag move, or a change to an import, made by any process. Once
the change has returned:

[[ *What*
:< *Is seen*
|  A file's bytes, a new name, a listing, reduced access
:  By the next open
|  *stat*, a change of type, wider access
:  Within 250 ms, plus the time that evaluation takes

With a store in etcd, all of these are seen within those 250 ms. For a remote store,
see *escfs-mount*(1).

An open descriptor keeps the bytes and size that the file had when it was opened.
A program that reads or maps the file never sees a mix of old and new. BIND MOUNTS
has the exception for a file that is bound by itself.

Two opens may see two different revisions. To get values that must match, such as a
user and a password, read them together from _values.json_. Files under one *@*_N_
also match, if that revision's imports are pinned to revisions too.

Within one mount, a file's mtime advances when its bytes change, and only then. It
advances by at least a second, so after many changes in one second it runs ahead of
the clock. A file keeps its inode number unless it changes while it is open, which
lets *tail -F* follow it. A mount that reaches its memory limit may renew both the
mtime and the inode number; see *escfs-mount*(1).

These rules let you reorganize definitions without disturbing readers. This example
moves a database's values to an environment of their own. The *diff* prints nothing,
and readers of _@stable_ see no change, not even of an mtime:

```
escfs env init myorg/db/prod -f db.yaml
escfs env set myorg/app/prod 'imports[0]' db/prod
escfs env rm myorg/app/prod db
escfs env diff myorg/app/prod@stable @latest --format json
escfs env version tag myorg/app/prod@stable
escfs env version retract myorg/app/prod --before @stable
```

# DYNAMIC VALUES

A *dynamic value* is one that depends on a provider; see *escfs-providers*(7).
Opening it calls only the providers that it depends on. Providers that do not depend
on each other are called in parallel.

## Leases

The mount caches a provider's result, in memory only. A cached result is a *lease*.
Readers share a lease if they need the same provider, declared in the same
environment, with the same inputs. Plug-ins and OIDC logins are told which
environment is being opened, so different importers do not share their results.

[[ *Result*
:< *Is reused*
|  One that expires
:  For half of its life. It is never served after it expires.
|  One that does not expire
:  For the mount's *ttl*, counted from when the result arrived
|  A failure
:  For 1 s, doubling up to 30 s while the provider keeps failing

*escfs env flush* ends leases at once. The extended attribute _user.escfs.renews_ of
a dynamic file gives the milliseconds until its lease ends. A lease may end between
two opens, so read _values.json_ for values that must match.

With the mount option *stale*, the last result is served during a provider's outage,
but not after the result expires or the provider refuses a request. Only the first
reader waits to discover the outage.

## Waiting for a provider

A reader who waits for a provider does not hold up other readers. SIGINT, SIGTERM,
SIGHUP, SIGQUIT or any fatal signal ends the wait. The exception is a second process
that waits to learn the type of the same name: the kernel delivers no signal to it.

[[ *Limit*
:< *Value*
|  One wait
:  90 s, then EIO
|  Waiting requests of one user
:  1024, then EAGAIN
|  Provider calls at once
:  256 for the mount, and 32 for one environment

## stat and ls

*stat* and *ls* call a provider only if a name or a type cannot be known without the
call. As a result:

- A dynamic file reports the size 4096 until it is first opened. After that it
  reports the size of the last result.
- A listing may include a name whose value turns out to be null.
- A file that a provider has turned into a directory stays a file until it is
  opened or its lease is renewed.
- When a lease ends, the file's inode number changes, which makes nginx read it again.
- The mtime changes only after an open has found different bytes, so *rsync* needs *-c*.

# WATCHING

To run a command when values change, use *escfs-watch*(1). Other programs can use
inotify, and should watch the directory rather than the file. Events arrive within
the same 250 ms as other changes, also through bind mounts. A save that leaves the
bytes the same sends no event.

[[ *Watch on*
:< *Events*
|  A directory
:  IN_MODIFY with the name of each child that is new, has changed, or has a change below it.
|  A directory
:  IN_MODIFY with no name if a child has gone, or for more than 256 changes. This event may also follow any other.
|  A file
:  IN_DELETE_SELF once the file is replaced and closed, after IN_MODIFY if it was open. Then add the watch again.

inotify on a mount has these limits:

- There is no IN_CREATE, IN_DELETE or IN_CLOSE_WRITE.
- A watch on _ENV_ does not report changes under its tags.
- A watch on an org or a project works only after that directory has been listed.
- _definition.yaml_ and the files in _tags_ can be watched only through their
  directory.
- A watch on a file reports nothing through a bind mount of that file alone, or after
  the kernel has dropped the file's name to save memory.
- A dynamic value sends an event when its provider's inputs change, or when an open
  brings a new result. *escfs watch* makes those opens.
- escfs sends events through the mount's own path. They stop if that path is covered
  by another mount, made read-only or detached.
- A mount by a user other than root sends events only for that user's environments.

# BIND MOUNTS

A bind mount follows saves and tag moves, whether it is of a directory or of a single
file. Bind directories where you can, because a bound file has these limits:

- The file keeps one inode for all its contents. After a change, the next open waits
  up to 200 ms for other descriptors to close.
- A descriptor that is still open after that keeps its bytes if the size is
  unchanged, and otherwise fails with ESTALE, or with SIGBUS in a mapping. Until it is
  closed, newer descriptors
  can read the file but cannot map it (ENODEV, or SIGBUS in a private mapping).
- After a change, the bound file cannot be the source of another bind mount.

The first two limits also apply when a file is reopened through _/proc/PID/fd/N_, and
to readers outside the mount's pid namespace. Their opens are also slower. So run
*escfs mount* in the host's pid
namespace.

A mount that is placed over a file, to hide it, disappears when the file changes.

# ERRORS

When an open fails with EIO, read the environment's _.esc/errors_. A failure never
gives an empty or partial file.

[[ *Cause*
:< *What fails, and where the reason is*
|  The environment cannot be evaluated
:  All of its values and its listing fail with EIO. The reason is in _errors_ and in the mount's log.
|  A provider fails, or the definition cannot use its result
:  Only the values that depend on it fail. If an import declares the provider, _errors_ gives the reason only if both environments have the same permissions.
|  The store fails
:  The reason is only in the mount's log.
|  A value is not UTF-8
:  _values.json_ fails with EIO, and _errors_ names the key. _values.yaml_ shows the value as _!!binary_.
|  A format cannot carry a variable's name or value
:  That _env.\*_ file fails, and _errors_ names the key.
|  Another owner's import sets a variable such as *LD_PRELOAD*
:  The _env.\*_ files fail, and _errors_ names the key; see *escfs-run*(1).
|  During one open, the file changes twice and access to it changes too
:  The open may fail with ESTALE.

A vendor's own error text appears in neither _errors_ nor the log. *escfs open* shows
it to a user who has *rwx*.

# NOTES

## Keys that are not valid file names

In a key, these bytes are written as *%*_XX_:

- *%*, */*, and bytes below 0x20
- the first character of the keys _._, _.._ and _.esc_
- a leading *@* in a top-level key

The empty key is named *%*. A name longer than 255 bytes is shortened, and ends in
*~* and 32 digits of the key's SHA-256.

## Replacing a tag's file

*mv*, *install*, *cp*, *ln*, *tar*, *cpio* and *unzip* remove a file in order to
replace it. When one of them removes a tag's file, the tag stays until the new number
is accepted. Readers see either the old revision or the new one.

## Failed writers

The mount discards text from a writer that is killed or exits with an error. This
applies to definitions, tags and scratch files. A *writer* is the process that opened
the file, a process that wrote to it, or an ancestor of the latter up to the process
that opened it.

The mount sees an exit status only if the writer exits with the file still open. It
cannot see the failure of an earlier command in a pipeline, a shell function, a *{ }*
group, or a program that closes its output first, as *cat* does. Writing to another
name and then renaming, as shown under WRITING, covers those cases too.

## Scratch files

Any other name in _ENV/.esc_ is a scratch file, such as an editor's swap or backup
file. Scratch files are kept in the mount's memory, and are removed with their
environment. One may hold 32 MiB, and each user may have 128 MiB or 1024 files. The
mode is always 0600, and only the file's creator may rename it.

Renaming a scratch file over the definition fails with ESTALE if a save was made after
the scratch file was created or last emptied. To restore an older backup file, use *cp*.

# SEE ALSO

*escfs*(1), *escfs-mount*(1), *escfs-watch*(1), *escfs-language*(5),
*escfs-providers*(7), *escfs-security*(7)
