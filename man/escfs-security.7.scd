escfs-security(7)

# NAME

escfs-security - the threat model, access, audit and encryption

# THREAT MODEL

escfs keeps an environment from users whom its policy does not name, and its secrets
from whoever has the store, a backup or etcd without the master key. It does not keep
anything from root on a host that serves it.

[[ *Whoever is or has*
:[ *Can*
|  root on a host with the key
:  read and change everything, and rewrite the audit log
|  the store and the master key
:  the same, and leave no record; a key service logs each key that it unwraps
|  the store alone
:  see names, tags, policies, sizes and the audit log; by writing to it, delete items or put back older copies of them
|  root on a host that mounts a service
:  do all that the mount's token may; the service records that
|  a token
:  act as its user and groups, until it expires or is removed
|  rwx on an environment
:  read its secrets, and have its providers call any address that is allowed to its owner, as that environment
|  rx on an environment
:  read its values, with what they take from imports
|  a container's root
:  read what is bound into it, and change nothing
|  the configuration directory
:  by writing to it, run plug-ins as the daemon and redirect its requests

Policies, tags, grants and tokens are authenticated under the master key, so a changed
or forged one is refused. An older copy of one is still authentic, so give etcd TLS and a
role of its own. A store in format 1 has no such protection. See *escfs-upgrade*(1) for both.

# ACCESS

The owner, group, mode and POSIX ACL of an environment's directory are its
policy. *chown*, *chmod*, *setfacl* and *escfs env access* change it, the store keeps it, and the
commands obey it too.

[[ *On the directory*
:[ *Gives*
|  r
:  the top-level names; by command, the definition with ciphertext
|  rx
:  every value, at the latest revision and the tagged ones
|  rwx
:  the other revisions; saving, tagging, retracting, rotating, flushing, cloning, decrypting the definition
|  owner, or root
:  changing the policy, grants and settings; deleting; the audit log

```
setfacl -m g:checkout:rx /esc/myorg/app/prod
```

A new environment is 0700, and orgs and projects start as 0755. Each also takes
the named entries, and only those, of the default ACL above it; a project takes
that default ACL as well. *w* and *x* on an org or a project allow creating inside
it, but only its owner or root may reuse a deleted name. Root and the store's owner make
orgs. Only root may change an owner. An ACL takes up to 128 named entries. The setuid, setgid and sticky bits
are refused.

The top of a mount that lets in other users shows no group bits and the group
4294967294. That spares the kernel a request for its ACL on every path.

Everything inside an environment shows its policy, and cannot be given another.
So a revocation also reaches bind mounts and
working directories. It holds from the next open; a descriptor that is open
keeps reading. Unshared values are 0400. Sharing sets their group bits, which
some programs, such as ssh and libpq, refuse; give those a mount with *root=* and *uid=*.

Closing an org or a project holds from the next open too, unless it lies above a mount's
*root=*. escfs cannot learn the groups of a reader in another pid namespace, so it stops
that reader only if no group could let it in.

As on any file system, *x* without *r* shows names that are guessed, and their
sizes. Whoever can search a project can also test which _ENV@TAG_ exist.

A write is authorised when it commits, as whoever opened the file. A mount refuses
changes from another pid namespace, so a container's root can change nothing.
If it is the host's uid 0, it can read all that it can reach.

# IMPORTS

A reader needs *rx* only on the environment that it opens: that is how it uses a
secret that it cannot read. So every save needs *rx* on each environment that the
definition imports or refers to. It records a grant for each import that it adds, and
leaves the other grants as they are. Evaluation follows grants only.

A grant outlasts the import's removal from the definition, so that old tags still
open; adding the import again takes *rx* anew. A grant ends when the imported
environment's owner revokes it, or when either environment is deleted. A name that is
created again inherits none.

If you own an environment and lose *rx* on one that you imported, or *x* above it, yours
stops opening. You count as having the groups that you had at the save, less any that the
user database no longer lists; a mount notices that within five seconds. While the database
fails, its last answer holds, and no grant or token is made. Someone who has access can
take over a grant, or make a missing one, with *escfs env access regrant*.

A user could make a name first, to be handed what is meant for it. So a save adds no
secret, and no import that the owner cannot open, to another user's environment without
*--allow-foreign-owner*; see *escfs-edit*(1). The owner of an import cannot choose
*LD_PRELOAD*, *BASH_ENV* or the like for your programs; see *escfs-open*(1).

A secret that has been replaced, or moved to another environment, is still in the
earlier revisions. Those take *rwx*, unless they are tagged or the environment has the
setting *history-readable*. *escfs env version retract --before* closes them to
everyone. They stay in the store, encrypted.

A message about an import gives the place and the kind of problem, and quotes
nothing from it. Why its provider failed is told to those who may open it, and to
the mount's log. The vendor's own text, which may echo a secret, takes *rwx* and is never
logged.

Plug-ins and loopback addresses are only for environments that root or the store's owner
owns, or that _config.yaml_ lists; see *escfs-config*(5).

# AUDIT

Every open of a file, every call of a provider and every change is recorded, and never a value. An
environment's log includes opens of the environments that import it.
*escfs audit --output json* prints _{"events": [...]}_, with these members:

[[ *time*
:[ RFC 3339, in UTC
|  *event*
:  one of those below
|  *outcome*
:  ok, denied or error
|  *path*, *revision*
:  the path in the tree, and the revision or 0
|  *count*
:  how many times: one process's repeated opens are folded
|  *host*, *uid*, *gid*
:  who
|  *pid*, *exe*
:  which process; 0 and empty for one outside the mount's pid namespace; for a token, _exe_ is *token* _NAME_ *from* _ADDRESS_
|  *detail*
:  more about it, such as the new owner, group, mode and ACL

[[ *Events of*
:[ *Are*
|  reading
:  open, read (of an API session), check, provider
|  an environment
:  create, save, clone, tag, untag, retract, label, settings, flush, delete
|  access
:  access, revoke, regrant, login (one that failed), token-create, token-delete, token-expire
|  rotation
:  rotate, rotator, schedule
|  OIDC keys
:  oidc-create, oidc-list, oidc-publish, oidc-rotate, oidc-revoke
|  the store
:  key, backup, restore, migrate, upgrade, repair, gap

A _provider_ event is recorded as the call ends, under the environment that declares
it and the reader who caused it; a result whose call cannot be recorded is not served.
A _check_ is a save, made or refused, that read imports. A path is cut at the
first secret object, such as _fn::fromJSON_ makes of a secret.

A change is recorded in its own commit. An open is put in a buffer before it is
answered, and written within a second, or by *sync* _DIR_. The buffer holds some 50,000 distinct
opens; see *audit=* in *escfs-mount*(1) for what happens when it fills. Records are kept for ever, unless _config.yaml_
sets *audit_retention* or etcd runs short of room; see *escfs-etcd*(7).

A mount or a server lists up to 100 refusals and failed reads of one user at once, and then
one in 10 seconds. Uses of an unsaved definition with no imports count too, and a record of
over 512 bytes counts as several. The rest are counted in summaries with the detail
_too many to list_, which are written within a minute and name up to 10 environments.

A _gap_ counts records that are missing, and its detail says why: their process ended before
it could write them, they made room in etcd, or they were damaged. A process counts what it
has not written in a file named _unwritten-audit.\*_, in the store's directory or this host's
state, and the next one to use the store writes the gap.

Each host signs its records into a chain, with a key that the master key wraps.
*escfs audit verify* finds a record that was altered, added, moved or removed. It
cannot tell if the store was put back to an earlier copy of itself, or if all of one
host's records were removed while another's remain.

Looking up a name in an environment that cannot be evaluated counts as a failed
open. Not recorded: any other *stat*, listings, reads of a descriptor that is already open,
and *an attempt that the kernel refuses*, which never reaches escfs.

# ENCRYPTION

Each environment has its own key, which the master key wraps. Under it,
AES-256-GCM seals each secret, and then each definition as a whole, so
ciphertext pasted into another environment does not open. Names, tags, policies
and the audit log are not encrypted.

The store and the key are made 0700 and 0600. Give other users access through a mount
or *escfs-serve*(1). *escfs-key*(1) moves the key to Vault, AWS KMS or a systemd
credential.

# MEMORY

escfs turns off core dumps and tracing by unprivileged processes, and wipes the
memory that held values before freeing it. As root, or with no limit on locked
memory, it locks all of its memory against swapping. Otherwise it locks what
holds values as far as *ulimit -l* allows.

libyaml copies parts of a definition into buffers that it frees unwiped, so a
plaintext secret that is being saved can stay in the memory of the *escfs*
command, or of the mount, until that is used again. The kernel keeps the bytes of opened files in its page
cache, which is not swapped but is part of a hibernation image.

# SEE ALSO

*escfs*(1), *escfs-manage*(1), *escfs-key*(1), *escfs-serve*(1), *escfs-tree*(5),
*acl*(5)
