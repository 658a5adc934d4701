escfs-security(7)

# NAME

escfs-security - who can read what, what is audited, and what is encrypted

# DESCRIPTION

Access to an environment is controlled by the permissions of its directory. A new
environment is private to its creator. To let a group read its values:

```
setfacl -m g:checkout:rx /esc/myorg/app/prod
```

Every open and every change is recorded in the audit log, and definitions are encrypted
in the store. This page gives the rules and their limits. The commands are in
*escfs-access*(1) and *escfs-audit*(1).

# THREAT MODEL

escfs protects an environment from users whom its policy does not name. It protects the
secrets from anyone who has the store, a backup or etcd, but not the master key. It
protects nothing from root on a host that serves the environment.

[[ *Someone with*
:< *Can*
|  Root on a host that has the key
:  Read and change everything, and rewrite the audit log.
|  The store and the master key
:  Do the same, and leave no record. A key service does log each key that it unwraps.
|  The store alone
:  See names, tags, policies, sizes and the audit log. With write access, delete items or put back older copies of them.
|  Root on a host that mounts a server
:  Do all that the mount's token may do. The server records it.
|  A token
:  Act as the token's user and groups, until the token expires or is removed.
|  *rwx* on an environment
:  Read its secrets. Make its providers call, as that environment, any address that is allowed to its owner.
|  *rx* on an environment
:  Read its values, including those that come from imports.
|  Root in a container
:  Read what is bound into the container, but change nothing.
|  Write access to the configuration directory
:  Run plug-ins as the daemon, and redirect its requests.

Policies, tags, grants and tokens are authenticated under the master key, so escfs refuses
one that was changed or forged. An older copy still passes that check, so give etcd TLS and
a role of its own. A store in format 1 does not have this protection. *escfs-upgrade*(1)
covers both points.

# ACCESS

An environment's *policy* is the owner, group, mode and POSIX ACL of its directory. Change
it with *chown*, *chmod* or *setfacl* in a mount, or with *escfs env access*. The policy is
kept in the store, and applies to commands as well as to mounts.

[[ *Permission*
:< *Allows*
|  *r*
:  Listing the top-level names. With a command, also showing the definition with its secrets encrypted.
|  *rx*
:  Reading every value of the latest revision and the tagged ones.
|  *rwx*
:  Reading the other revisions. Saving, tagging, retracting, rotating, flushing, cloning, and decrypting the definition.
|  Owner, or root
:  Changing the policy, grants and settings. Deleting the environment, and reading its audit log.

Only root may change an owner. An ACL may have up to 128 named entries. The setuid, setgid
and sticky bits are refused.

Every file inside an environment shows the environment's policy, and cannot have its own.
Values that are not shared have mode 0400. Sharing sets their group bits, which programs such
as ssh and libpq refuse. Give those programs a mount with *root=* and *uid=*; see
*escfs-mount*(1).

## Creating

Root and the store's owner create orgs. Creating something inside an org or a project needs
*w* and *x* on it. Only that directory's owner or root may reuse a deleted name.

A new environment has mode 0700, and a new org or project 0755. Each inherits the named entries
of its parent's default ACL, but not the other entries. A project also inherits the default ACL
itself.

## Revoking

A revocation takes effect at the next open, also in bind mounts and for processes whose working
directory is inside the environment. A descriptor that is already open can still be read.

Closing an org or a project also takes effect at the next open, except in a mount whose *root=*
is below it.

## Old revisions

A secret that you replace, or move to another environment, is still in the earlier revisions.
Reading those needs *rwx*, unless they are tagged or the environment has the setting
*history-readable*. To close them to everyone, use *escfs env version retract --before*; see
*escfs-version*(1). They stay in the store, encrypted.

# IMPORTS

A reader needs *rx* only on the environment that they open, not on its imports. This lets a
service use a secret from an environment that it cannot read.

Access to imports is checked at the save instead. Every save needs *rx* on each environment that
the definition imports or refers to. For each import that it adds, the save records a *grant*:
permission for this environment to import that one. Existing grants stay as they are. Evaluation
follows an import only if it has a grant.

[[ *Event*
:< *Effect on the grant*
|  The import is removed from the definition
:  The grant stays, so that old tags still open. Adding the import again needs *rx* again.
|  The imported environment's owner revokes it
:  The grant ends.
|  Either environment is deleted
:  The grant ends. A new environment of the same name inherits no grants.
|  You own the importer, made the grant, and lose *rx* on the import or *x* above it
:  The grant is void, and your environment stops opening.

Someone who has access can take over a grant, or create a missing one, with
*escfs env access regrant*.

For the last rule in the table, your groups are those that you had at the save, minus any that
the user database no longer lists. A mount notices such a change within five seconds. While the
database is failing, escfs uses its last answer, and creates no grants or tokens.

# OTHER USERS' ENVIRONMENTS

A user could create an environment under a name that you are about to use, in order to receive
your secrets. A save to another user's environment therefore refuses to add a secret, or an import
that the owner cannot open, unless you pass *--allow-foreign-owner*; see *escfs-edit*(1).

The owner of an import cannot set *LD_PRELOAD*, *BASH_ENV* or similar variables for your programs;
see *escfs-run*(1).

An environment may use plug-ins and loopback addresses only if root or the store's owner owns it,
or _config.yaml_ lists it; see *escfs-config*(5).

An error in an import is reported by position and kind, without quoting the import. The reason that
an import's provider failed is shown only to users who may open that import, and in the mount's log.
A vendor's own error text may echo a secret, so it is shown only with *rwx*, and is never logged.

# AUDIT

escfs records every open of a file, every provider call and every change. It never records a value.
An environment's log includes the opens of environments that import it.

These are *not* recorded:

- an attempt that the kernel refuses, because it never reaches escfs;
- listings and *stat*, except that looking up a name in an environment that cannot be evaluated
  counts as a failed open;
- reads from a descriptor that is already open.

## Records

*escfs audit --output json* prints _{"events": [...]}_. Each event has these members:

[[ *Member*
:< *Meaning*
|  *time*
:  RFC 3339, in UTC
|  *event*
:  One of the kinds in the next table
|  *outcome*
:  _ok_, _denied_ or _error_
|  *path*
:  The path in the tree. It is cut off at the first secret object, such as _fn::fromJSON_ makes from a secret.
|  *revision*
:  The revision, or 0
|  *count*
:  How many times it happened. Repeated opens by one process share a record.
|  *host*, *uid*, *gid*
:  Who did it
|  *pid*, *exe*
:  The process. They are 0 and empty for a process outside the mount's pid namespace. For a token, _exe_ is *token* _NAME_ *from* _ADDRESS_.
|  *detail*
:  Further information, such as the new owner, group, mode and ACL

[[ *Events of*
:< *Kinds*
|  reading
:  open, read (of an API session), check, provider
|  an environment
:  create, save, clone, tag, untag, retract, label, settings, flush, delete
|  access
:  access, revoke, regrant, login (a failed one), token-create, token-delete, token-expire
|  rotation
:  rotate, rotator, schedule
|  OIDC keys
:  oidc-create, oidc-list, oidc-publish, oidc-rotate, oidc-revoke
|  the store
:  key, backup, restore, migrate, upgrade, repair, gap

A _provider_ event is recorded when the call ends, under the environment that declares the provider
and the reader who caused the call. If the call cannot be recorded, its result is not served.

A _check_ event is a save that read imports, whether the save was accepted or refused.

## When records are written

A change and its record are written in the same commit. An open is added to a buffer before it is
answered. The buffer is written within a second, or when you run *sync* _DIR_. It holds about 50,000
distinct opens, and the option *audit=* of *escfs-mount*(1) says what happens when it is full.

Records are kept for ever, unless _config.yaml_ sets *audit_retention* or etcd runs short of space;
see *escfs-config*(5) and *escfs-etcd*(7).

## Rate limits

A mount or a server records a burst of up to 100 refusals and failed reads for each user, and then
one every 10 seconds. Uses of an unsaved definition that has no imports count towards this limit too.
A record of more than 512 bytes counts as several.

The rest are counted in summary records with the detail _too many to list_. A summary is written
within a minute, and names up to 10 environments.

## Gaps

A _gap_ event counts missing records. Its detail gives the cause: their process ended before it could
write them, they were removed to make room in etcd, or they were damaged.

A process keeps the count of its unwritten records in a file named _unwritten-audit.\*_, in the store's
directory or the host's state directory. If the process ends, the next one to use the store writes the gap.

## Tampering

Each host signs its records into a chain, with a key that the master key wraps. *escfs audit verify*
finds a record that was altered, added, moved or removed. It cannot detect that the whole store was put
back to an earlier copy, or that all of one host's records were removed while another host's remain.

# ENCRYPTION

Each environment has its own key, which the master key wraps. That key encrypts each secret, and then
each definition as a whole, with AES-256-GCM. Ciphertext that is pasted into another environment
therefore cannot be decrypted there. Names, tags, policies and the audit log are not encrypted.

The store is created with mode 0700, and the key file with 0600. Do not widen them: give other users
access through a mount or *escfs-serve*(1). To move the key to Vault, AWS KMS or a systemd credential,
see *escfs-key*(1).

# SECRETS IN MEMORY

escfs turns off core dumps, and tracing by unprivileged processes. It wipes memory that held values
before freeing it. When it runs as root, or with no limit on locked memory, it locks all of its memory
against swapping. Otherwise it locks the memory that holds values, as far as *ulimit -l* allows.

Two kinds of copy are outside its control:

- libyaml copies parts of a definition into buffers that it frees without wiping. A plaintext secret that
  is being saved can stay in the memory of the command or the mount until that memory is reused.
- The kernel keeps the bytes of opened files in its page cache. The page cache is not swapped, but it is
  part of a hibernation image.

# NOTES

## Containers and pid namespaces

A write is authorised when it commits, as the user who opened the file. A mount refuses changes from another
pid namespace, so a container's root can change nothing. If that root is uid 0 on the host, it can read
everything that it can reach.

escfs cannot learn the groups of a reader in another pid namespace. A closed org or project therefore stops
such a reader only if no group could let the reader in.

## Guessing names

As on any file system, *x* without *r* lets a user test guessed names and see their sizes. Whoever can search
a project can also test which _ENV@TAG_ exist.

## The mount's top directory

In a mount that lets in other users, the top directory shows no group bits and the group 4294967294. This saves
the kernel from asking for that directory's ACL on every path lookup.

# SEE ALSO

*escfs*(1), *escfs-access*(1), *escfs-audit*(1), *escfs-key*(1), *escfs-serve*(1),
*escfs-tree*(5), *acl*(5)
