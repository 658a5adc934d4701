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
:  see names, tags, policies, sizes and the audit log; by writing to it, change policies and tags, or put back an older copy
|  root on a host that mounts a service
:  do all that the mount's token may; the service records that
|  a token
:  act as its user and groups, until it expires or is removed
|  rwx on an environment
:  read its secrets, and have its providers call any address that is not denied, as that environment
|  rx on an environment
:  read its values, with what they take from imports
|  a container's root
:  read what is bound into it, and change nothing
|  the configuration directory
:  by writing to it, run plug-ins as the daemon and redirect its requests

Policies are not signed, so *write access to the store is as good as access to every
environment* that a mount of it serves. Give etcd TLS and a role of its own.

# ACCESS

The owner, group, mode and POSIX ACL of an environment's directory are its
policy. *chown*, *chmod*, *setfacl* and *escfs env access* change it, the store keeps it, and the
commands obey it too.

[[ *On the directory*
:[ *Gives*
|  r
:  the top-level names; by command, the definition with ciphertext
|  rx
:  every value, at every revision that is not retracted
|  rwx
:  saving, tagging, retracting, rotating, flushing, cloning, decrypting the definition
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
some programs, such as ssh and libpq, refuse; give those a mount with *uid=*.

As on any file system, closing an org or a project does not stop someone who is
inside an environment already, and *x* without *r* shows names that are guessed,
and their sizes. Whoever can search a project can also test which _ENV@TAG_ exist.

A write is authorised when it commits, as whoever opened the file. A mount refuses
changes from another pid namespace, so a container's root can change nothing.
If it is the host's uid 0, it can read all that it can reach.

# IMPORTS

A reader needs *rx* only on the environment that it opens: that is how it uses a
secret that it cannot read. So a save needs *rx* on every environment that the
definition imports or refers to, and records a grant for each. Evaluation follows
grants only.

A grant outlasts the import's removal from the definition, so that old tags still
open. It ends when the imported environment's owner revokes it, or when either
environment is deleted; a name that is created again inherits none. Saving the
importer again makes a new one.

A grant is void while its maker owns the importer and has lost *rx* on the import,
or *x* above it. The maker counts as having the groups that it had then, less any
that the user database has since taken from it; a mount notices that within five
seconds. *escfs env access regrant* takes such grants over.

A secret that has been replaced, or moved to another environment, is still in the
earlier revisions. *escfs env version retract --before* closes those. They stay
in the store, encrypted.

A message about an import gives the place and the kind of problem, and quotes
nothing from it. Why its provider failed is told to those who may open it, and to
the mount's log.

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
:  key, backup, restore, migrate, gap

A _provider_ event is recorded as the call ends, under the environment that declares
it and the reader who caused it; a result whose call cannot be recorded is not served.
A _check_ is a save, made or refused, that read imports. A path is recorded as it
is, so do not let a secret be a key, as _fn::fromJSON_ can.

A change is recorded in its own commit. An open is put in a buffer before it is
answered, and written within a second, or by *sync* _DIR_. The buffer holds some 50,000 distinct
opens; see *audit=* in *escfs-mount*(1) for what happens when it fills. Records are kept for ever, unless _config.yaml_
sets *audit_retention*.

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
