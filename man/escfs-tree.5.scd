escfs-tree(5)

# NAME

escfs-tree - the files in an escfs mount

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
        errors              why evaluation, or a write, failed
        tags/NAME           a revision's number, and a newline
        values.json         all values, from one evaluation
        values.yaml
        env.sh  env.dotenv  environmentVariables and files,
        env.docker          in each dialect of escfs-open(1)
        env.systemd
ORG/PROJECT/ENV@stable  a link to ENV/@stable; not listed
```

Each tag and revision has the same _.esc_, read-only. In any deeper directory,
_.esc_ holds only _values.json_ and _values.yaml_, of that directory. A retracted
revision has no directory. One that is neither the latest nor tagged is open only to
those with *rwx*, unless the environment has the setting *history-readable*.

The fields of _history_ are between tabs: the number, the time, the author, each
*@*_tag_, and *retracted* if it is. Those of _referrers_ are the version that is
imported, and the importer as _project_/_env_*@*_revision_.

A file holds exactly the bytes of its value: no newline is added, and NUL is
allowed. Numbers and booleans are their text. A null has no file, so overriding
a value with null removes it from the tree; the two renderings keep the null.
JSON cannot carry bytes that are not UTF-8: the open of such a _values.json_ fails with
EIO, and _.esc/errors_ names the key. _values.yaml_ has them as _!!binary_.

In _env.\*_, a variable from _files_ holds that value's path in the mount. If a
dialect cannot carry a name or a value, the open fails and _errors_ names the key. So
it does for a variable such as *LD_PRELOAD* from an import of another owner; see
"Variables from imports" in *escfs-open*(1).

Values are read-only. For permissions, see *escfs-security*(7).

# WRITING

*mkdir* makes an org, a project or an empty environment, and never a tag. *rmdir*
removes one that holds nothing and never had content, so *rm -rf* destroys
nothing. None can be renamed.

Write a revision's number, or another tag's name, to _ENV/.esc/tags/NAME_ to make
or move that tag. Remove the file to remove the tag. *mv*, *install*, *cp*, *ln*, *tar*,
*cpio* and *unzip* remove a file in order to replace it. For them the tag stays until the new
number is accepted, so readers see the old revision or the new one.

Saving _ENV/.esc/definition.yaml_ makes one revision, with its secrets encrypted,
whether the program writes in place or renames another file over it. No one sees
the text until the writer syncs the file or closes it for the last time. Removing
the file changes nothing. Plain text where the latest revision has a secret is stored as
a secret. A write that would hand a secret or a closed import to another user who made the
environment fails with EPERM; *escfs env edit --allow-foreign-owner* saves it.

[[ *No revision is made if the text*
:[ *The writer gets*
|  is the stored one
:  success
|  is invalid or empty
:  EBADMSG, "Bad message"
|  is the stored one, cut off in the middle of a line
:  EBADMSG; if the cut is meant, end the text with a newline
|  comes from a writer that was killed, or exited with an error
:  EBADMSG, from each later close
|  follows a save made since the open
:  ESTALE, "Stale file handle"

_ENV/.esc/errors_ of that mount then gives the place and the kind of problem,
until the next revision. Every reader can see it, so it quotes nothing; for the whole message,
save the same text with *escfs env edit -f*.

A shell's own *echo* and *printf* ignore such an error. A writer is the process that
opened the file, one that wrote to it, or an ancestor of one that wrote, up to the
one that opened it. The same holds for tags and scratch files. The mount sees a
status only from a writer that exits with the file open: not from an earlier command
of a pipeline, a shell function or a *{ }* group, nor from a program that closes its
output first, as *cat* does. To cover those too, write to another name first:

```
cd /esc/myorg/app/prod/.esc
generate > new.yaml && mv new.yaml definition.yaml
```

Any other name in _ENV/.esc_ is a scratch file, for editors. It is kept in the
mount's memory, up to 32 MiB, and 128 MiB or 1024 files for each user. It stays
0600, and only its maker may rename it. When it is renamed over the definition, a
save made since it was created or emptied counts as one since the open; so
restore an older backup with *cp*. Scratch files end with their environment.

# NAMES

In the name of a key, these bytes become *%*_XX_:

- *%*, */* and bytes below 0x20
- the first character of the keys _._, _.._ and _.esc_
- a leading *@* on a top-level key

The empty key is *%*. A name of more than 255 bytes is cut, and ends in *~* and
32 digits of the key's SHA-256.

# CHANGES

After a save, a tag move or a change to an import has returned, in any process:

[[ *What*
:[ *Is seen*
|  a file's bytes, a new name, a listing, less access
:  by the next open
|  stat, a change of type, more access
:  within 250 ms, plus the time that evaluation takes

On etcd, all of it is seen within those 250 ms. For a service, see *escfs-mount*(1).

An open descriptor keeps the bytes and the size that it opened, so a reader never
sees a mixture, whether it reads or maps the file; see also BIND MOUNTS. Two opens may see two
revisions: for values that must match, read _values.json_, or files under one
*@*_N_ whose imports are pinned to revisions too. An open during which the
file changes twice, and access to it changes too, may fail with ESTALE.

Within one mount, a file's mtime advances when its bytes change and only then,
by a second at least. After many changes in a second it runs ahead of the clock.
Its inode number stays, unless it changes while it is open; that lets *tail -F*
follow it. MEMORY in *escfs-mount*(1) has the one exception to both.

# WATCHING

inotify hears of a change within the same 250 ms, through bind mounts too, and of
nothing when the bytes are the same.

[[ *A watch on*
:[ *Gets*
|  a directory
:  IN_MODIFY with the name of each child that is new or changed, or that has a change below it
|  
:  IN_MODIFY with no name if a child has gone, and for more than 256 changes; one may follow any other
|  a file
:  IN_DELETE_SELF once it is replaced and closed, and IN_MODIFY before if it is open; add the watch again

There is no IN_CREATE, IN_DELETE or IN_CLOSE_WRITE. A watch on _ENV_ does not hear
of changes under its tags, and one on an org or a project works once that has been
listed. _definition.yaml_ and the files in _tags_ are watched through their
directory. Prefer that for any file: a watch on one hears nothing through a bind of
that file alone, or once the kernel has dropped its name to save memory. A dynamic value is heard of when its provider's inputs change, or when
an open brings a new result; *escfs watch* makes those opens. The events come
through the mount's own path, so they stop if that is covered, read-only or
detached, and a
mount by another user than root has them only for that user's environments.

# DYNAMIC VALUES

Opening a value calls the providers that it depends on, independent ones together,
and no others. *stat* and *ls* call one only if a name or a type cannot be known
without it; a listing includes a name that may turn out to be null, and a
file that a provider has turned into a directory stays a file until it is opened or
its lease is renewed. Until its first
open, a dynamic file reports the size 4096, and later that of the last result. When
its lease ends, its inode number changes, which has nginx read it again; its mtime
changes only once an open has found other bytes, so *rsync* needs *-c*.

A result is a *lease*: it is kept in memory only, and shared by all who need the
same provider, declared in the same environment, with the same inputs. Plug-ins and
OIDC logins are told which environment is being opened, so importers do not share
those.

[[ *A result*
:[ *Is reused for*
|  that expires
:  half of its life, and is never served after its end
|  that does not
:  *ttl=*, from when it came
|  that is a failure
:  1 s, doubling to 30 s while it goes on failing

With *stale=*, the last result is served through an outage, but not after its
expiry or a refusal. Only the first
reader waits to find the outage. *escfs env flush* ends leases at once. Two opens
may fall on either side of a lease's end, so read _values.json_ for values that
must match. The attribute _user.escfs.renews_ of a dynamic file gives the
milliseconds until that end.

While a reader waits for a provider, all others go on, and SIGINT, SIGTERM, SIGHUP,
SIGQUIT or a fatal signal frees it. The kernel lets no signal reach a second
process that waits for the same name's type. A wait ends with EIO after 90 s, and
with EAGAIN if that user has 1024 already. A mount makes 256 calls at once, and 32
for one environment.

# ERRORS

An environment that cannot be evaluated gives EIO for its values and its
listing, never an empty or partial file. The reason is in _.esc/errors_ and in
the log. A provider that fails, or whose result the definition cannot use, fails
only the values that depend on it. For one declared in an import, _errors_ gives
the reason only if the two environments have the same permissions. A vendor's own text
is in neither _errors_ nor the log; *escfs open* shows it to a user with *rwx*.
When the store itself fails, the reason is only in the log.

# BIND MOUNTS

A bind mount of a directory follows saves and tag moves, and so does one of a
single file. Prefer directories:

- A bound file has one inode for all its contents. After a change, the next open waits
  up to 200 ms for other descriptors to close. One that is still open then keeps its
  bytes if the size is the same, and otherwise fails with ESTALE. Until it is closed,
  later descriptors can read the file but not map it (ENODEV, or SIGBUS in a private
  mapping). The same holds for reopening _/proc/PID/fd/N_, and for readers outside
  the mount's pid namespace, so run *escfs mount* in the host's.
- After a change, a bound file cannot itself be bound again.
- A mount placed over a file, to hide it, vanishes when the file changes.

# EXAMPLES

Move a database's values to an environment of their own. The *diff* prints
nothing, and readers of _@stable_ see no change, not even of an mtime:

```
escfs env init myorg/db/prod -f db.yaml
escfs env set myorg/app/prod 'imports[0]' db/prod
escfs env rm myorg/app/prod db
escfs env diff myorg/app/prod@stable @latest --format json
escfs env version tag myorg/app/prod@stable
escfs env version retract myorg/app/prod --before @stable
```

# SEE ALSO

*escfs*(1), *escfs-mount*(1), *escfs-language*(5), *escfs-providers*(7),
*escfs-security*(7)
