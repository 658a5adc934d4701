escfs-rotation(7)

# NAME

escfs-rotation - replace stored credentials, by hand or on a schedule

# SYNOPSIS

*escfs env rotate* _REF_ [_PATH_...] [*--revoke*]++
*escfs env schedule* *new*|*edit*|*list*|*get*|*history*|*remove* _REF_ [_ID_]

# DESCRIPTION

A rotator is a value that escfs can replace with a new credential, such as a
password or an AWS access key. To have escfs manage a random password, declare a
rotator:

```
values:
  apiKey:
    fn::rotate::password:
      inputs: {length: 32, special: false}
```

Rotate once to create the first password, read it, and schedule a rotation for
every Sunday at 03:00 UTC:

```
escfs env rotate myorg/app/prod
escfs open myorg/app/prod apiKey.current
escfs env schedule new myorg/app/prod --cron '0 3 * * sun'
```

A rotator keeps its credentials in its *state*, which is stored encrypted in the
definition. Opening the environment returns that state and contacts nothing.

Each rotation moves *current* to *previous*, issues a new *current* and saves a
revision. Both credentials work. A program that has read a credential therefore
survives one rotation, but must read again before the second.

A rotation does not move tags. However, an old revision opens with the latest
state of its rotators, so *@stable* and pinned imports get each new credential too.

Before its first rotation, a rotator opens as *{}*, and a reference to its
*current* is an error. To start from a credential that you already have, write a
*state* beside *inputs*. While there is no *previous*, a reference or a path to
*previous*, or to anything under it, gives null.

# COMMANDS

## env rotate

Rotates the rotators at the given paths, or all of them if you give no path, and
saves one revision. All of the environment's providers run during a rotation.

You need *rwx* on the environment, and *rx* on every environment that the
definition imports or refers to. The command changes no grants. It refuses a
definition that has errors or has no rotator.

Each path succeeds or fails separately. If any fail, the command lists them and
exits with 1. *Retry only the paths that failed.* Rotating the others a second time
would end a credential that may still be in use.

*--revoke*
	Use this after a leak. It rotates twice, in two revisions, so that neither
	old credential works. Programs must read the new credential immediately.

The audit log gets a *rotator* record for each call to a rotator, and a *rotate*
record for each revision or refusal.

## env schedule

An environment can have one schedule, which rotates all of its rotators. Mounts
and servers run the schedules, so at least one must be running.

*env schedule new* _REF_ *--cron* _EXPR_ | *--once* _TIME_
	Create the schedule. _EXPR_ has five fields as in *crontab*(5), and is in
	UTC. It may use lists, ranges, steps and English names. _TIME_ is in
	RFC 3339 format.

*env schedule edit* _REF_ _ID_ *--cron* _EXPR_ | *--once* _TIME_
	Change the schedule. The aliases are *env schedule update*|*modify*.

*env schedule list* _REF_, *env schedule get* _REF_ _ID_
	Show the schedule, with its id and the times of its next and last runs.

*env schedule history* _REF_ _ID_ [*--count* _N_]
	Show the last 100 runs, or the last _N_, newest first. The version of a run
	is the revision that it saved, or 0 if it saved none. Only users with *rwx*
	see why a run failed.

*env schedule remove* _REF_ _ID_ [*-y*|*--yes*]
	Remove the schedule. The aliases are *env schedule rm*|*delete*.

*list*, *get* and *history* need *r*, and accept *--utc* and *--output json*. The
other commands need *rwx*, and are audited as *schedule*.

A scheduled rotation runs as the user who last set the schedule, and needs the
same permissions as *env rotate*. It uses the groups that the user database lists
for that user at the time of the run.

# ROTATORS

Inputs marked "rotate-only" are evaluated only during a rotation. A user who just
reads the credential needs no access to those inputs, or to the environments that
they come from.

## password

Generates a random password. *current* and *previous* are strings.

[[ *Input*
:[ *Meaning*
:[ *Default*
|  length
:  the number of characters, from 8 to 100
:  16
|  lower, upper, numeric, special
:  whether that kind of character may appear
:  true
|  minLower, minUpper, minNumeric, minSpecial
:  how many of that kind must appear
:  0
|  overrideSpecial
:  the special characters, in printable ASCII
:  see below

The default special characters are !@#$%&\*()-\_=+[]{}<>:?

If the password goes into a URL, set *special* to false or use *fn::urlEncode*.

## passphrase

Generates random words. *current* and *previous* are strings.

[[ *Input*
:[ *Meaning*
:[ *Default*
|  length
:  the number of words, from 3 to 15
:  5
|  separator
:  one character between words
:  a hyphen
|  capitalize
:  whether to capitalize the words
:  false

Each word comes from a list of 2048 and adds 11 bits, so the default has 55 bits.
Use 8 words or more if an attacker could guess offline.

## aws-iam

Rotates the access keys of an IAM user. *current* and *previous* each have
*accessKeyId*, *secretAccessKey* and *createdAt*.

*login* (rotate-only)
	The output of *aws-login*. The login needs the permissions ListAccessKeys,
	CreateAccessKey and DeleteAccessKey. escfs also uses GetAccessKeyLastUsed if
	that is allowed.

*userArn*
	The IAM user. The ARN also selects the AWS partition.

*region*
	The region in which to call STS. It must be in that partition.

A rotation has these steps:

. Check that the login belongs to the account in *userArn*. This uses STS's
  GetCallerIdentity, which needs no permission, or _iam:GetUser_ if that fails.
. Delete the *previous* key.
. Create a new key, and save it once AWS accepts it or 20 seconds have passed.

escfs leaves alone any key that the state does not name. If such a key leaves the
user no room for a new one, the rotation fails.

## postgres

Rotates the passwords of two existing PostgreSQL users in turn, starting with the
first. Give both users the same privileges. *current* and *previous* each have
*username* and *password*.

```
values:
  db:
    fn::rotate::postgres:
      inputs:
        database:
          host: db.example.com
          port: 5432
          database: shop
          managingUser: ${environments.admin.postgres.login}
        rotateUsers: {username1: shop_a, username2: shop_b}
  url: postgres://${db.current.username}:${db.current.password}@db.example.com/shop
```

*database.host*, *database.port*, *database.database*
	Where to connect. escfs connects by TCP, without a proxy, and never to an
	address that *escfs-config*(5) denies. If the host has several addresses,
	each gets an equal share of the time.

*database.managingUser* (rotate-only)
	The *username* and *password* of a third user, who may alter the other two.

*database.sslMode*
	One of *disable*, *prefer*, *require*, *verify-ca* and *verify-full*. The
	default is *verify-full*, or *prefer* for a loopback host with no
	*caCertificate*. *verify-ca* does not check the host name, so it needs a
	certificate authority of your own. In every mode, escfs refuses to send the
	managing password in clear without TLS.

*database.caCertificate*
	The certificate authorities to trust, in PEM. The default is
	*network.ca_file* if that is set, and otherwise the system's authorities.
	This input and *sslMode* do not exist in Pulumi ESC.

*rotateUsers.username1*, *rotateUsers.username2*
	The two users.

A new password has 32 letters and digits. escfs sends the server a SCRAM-SHA-256
verifier instead of the password. If the server refuses verifiers, as Neon does,
escfs sends the password itself, but only over TLS.

This rotator has some limits:

- *database.connector* is refused.
- PG\* variables, password files, service files, client certificates and Kerberos
  tickets are not used.
- libpq does not wipe its copies of the passwords from memory.
- A build without libpq can open this rotator, but cannot rotate it.

## Other rotators

See *escfs-providers*(7) for *external*, and *escfs-plugins*(7) for writing your
own. With these, your code is responsible for keeping two credentials valid.

# EDITING A DEFINITION THAT HAS ROTATORS

A definition that you keep in git has no state, or an outdated one. To keep such
a file from overwriting live credentials, every save copies each rotator's state
from the latest revision, and warns if your text had a different state. This
applies to *apply*, *env edit*, *env set*, *env rm*, *env version rollback* and
writes in a mount. Applying an unchanged file creates no revision.

To save the state exactly as your text has it, give those commands
*--replace-state*.

escfs matches a rotator to the one at the same path in the latest revision or,
inside a list, to the one in an equal item. A rotator with no stored state takes
the state in the text. So when you move a rotator to another path, move its latest
state with it.

If you roll back to a revision from before a rotator was removed, the rotator comes
back with the last state that it had.

*env clone* copies the state but not the schedule. It prints a warning, because two
rotators for the same user would end each other's credentials.

# OLD REVISIONS

Whether a tagged or pinned revision opens depends on what has happened to its
rotator since:

[[ *In the latest revision, the rotator*
:[ *The old revision*
|  has the same state, at any path
:  opens unchanged
|  has a new state and the same inputs
:  opens with the new state
|  has a new state, and its inputs changed only after that rotation
:  opens with the new state
|  was rotated with different inputs
:  fails, and says why
|  has been removed
:  fails and says why, if the rotator had a state

The inputs here include any values of the definition that they refer to. escfs
searches the last 100 revisions for the one that created a state.

A rotation warns about each tag that no longer opens. To fix such a failure, move
the tag or the pin to a later revision.

# INTERRUPTED AND CONCURRENT ROTATIONS

Only one rotation of an environment runs at a time, across all processes and
hosts. If the process that holds the lock dies, another process on the same host
can take over at once, and one on another host after 45 seconds.

escfs commits a record of the pending rotation before a rotator contacts anything.
Wherever a rotation is interrupted, the stored *current* still works, although
*previous* may not. The next rotation of that path finishes the job:

- If the new state was created but not saved, escfs saves it without another call.
- *postgres* sets the password that it had recorded.
- *aws-iam* deletes the key whose secret was lost. It recognises that key as one
  that did not exist before the interrupted call, was created within about five
  minutes of that call, and has never been used.

If someone edits the definition during a rotation, the edit is kept. If the edit
removed the rotator, put the rotator back and rotate it to save the new state.

# MISSED AND FAILED SCHEDULED RUNS

[[ *Situation*
:[ *Result*
|  Several mounts or servers are running
:  Each scheduled time runs only once.
|  No mount or server is running
:  Nothing runs. The next one to start makes a single run for all the missed times.
|  A run is interrupted
:  The run stays due.
|  A run fails
:  The failure is logged, but the rotator's reason appears only in the history. There is no retry before the next scheduled time.
|  The user database is failing
:  escfs uses the last answer for the user. If it has none, the run stays due.

# SEE ALSO

*escfs*(1), *escfs-edit*(1), *escfs-language*(5), *escfs-providers*(7),
*escfs-plugins*(7), *escfs-security*(7)
