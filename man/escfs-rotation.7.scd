escfs-rotation(7)

# NAME

escfs-rotation - replacing stored credentials, by hand or on a schedule

# SYNOPSIS

*escfs env rotate* _REF_ [_PATH_...] [*--revoke*]

*escfs env schedule* *new*|*edit*|*list*|*get*|*history*|*remove* _REF_ [_ID_]

# DESCRIPTION

A rotator keeps a credential in its *state*, encrypted in the definition. It
opens as that state and contacts nothing. A rotation issues a new *current*,
moves the old one to *previous* and saves a revision. Both work, so a consumer
outlasts one rotation without reading again, but not two.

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

Until its first rotation a rotator opens as *{}*, and a reference to its
*current* is an error. To start from an existing credential, write a *state*
beside *inputs*. Until there is a *previous*, a reference or a path to it, or to
anything beneath it, gives null.

A rotation moves no tag, but an earlier revision opens with the state that its
rotator has in the latest one. So *@stable*, and an import that is pinned, get each
new credential. See *PINNED REVISIONS*.

Inputs marked *rotate-only* below are resolved only for a rotation. Readers need
neither them nor the environments that they come from.

# ROTATING

*escfs env rotate* rotates the rotators at the given paths, or all of them, in
one revision. It takes *rwx* on the environment, and *rx* on each environment
that the definition imports or refers to. It changes no grant. A definition with
errors, or with no rotator, is refused. The environment's providers all run.

Each path succeeds or fails by itself. The failures are listed, and the exit
status is then 1. Rotate only those paths again: a second rotation of the others
would end a credential that may be in use.

*--revoke* is for a leak. It rotates twice, in two revisions, so that neither
old credential works. Consumers must read again at once.

The audit log has a *rotator* record for each call, and a *rotate* record for
each revision or refusal.

# ROTATORS

## password

The state is two strings.

*length*
	8 to 100; 16 by default.

*lower*, *upper*, *numeric*, *special*
	Whether each kind of character may appear; true by default.

*minLower*, *minUpper*, *minNumeric*, *minSpecial*
	How many must; 0 by default.

*overrideSpecial*
	Printable ASCII, in place of !@#$%&\*()-\_=+[]{}<>:?

In a URL, set *special* to false or use *fn::urlEncode*.

## passphrase

The state is two strings. Each word is one of 2048, so it adds 11 bits: 55 for
the default five. Use 8 words or more where guessing can be done offline.

*length*
	3 to 15 words.

*separator*
	One character; a hyphen by default.

*capitalize*
	False by default.

## aws-iam

Each credential has *accessKeyId*, *secretAccessKey* and *createdAt*. A rotation
deletes the *previous* key and creates one, which is saved once AWS accepts it, or
after 20 seconds. A key that the state does not name is left alone; if that leaves no
room, the rotation fails.

It first checks that the login is for the account in *userArn*, by STS's
GetCallerIdentity, which takes no permission, or if that fails by _iam:GetUser_.

*login* (rotate-only)
	As *aws-login* gives it. It needs ListAccessKeys, CreateAccessKey and
	DeleteAccessKey, and uses GetAccessKeyLastUsed if it may.

*userArn*
	The user. The partition comes from it.

*region*
	One in that partition, to call STS in.

It has been tested against moto, and not against AWS.

## postgres

Each credential has *username* and *password*. Two existing users take turns,
starting with the first, so give them the same privileges. A password is 32
letters and digits. The server is sent its SCRAM-SHA-256 verifier. A server that
refuses one, as Neon does, is sent the password, and only over TLS.

*database.host*, *database.port*, *database.database*
	The connection is by TCP, with no proxy, and to no address that
	*escfs-config*(5) denies. Each of the host's addresses gets an equal share of
	the time.

*database.managingUser* (rotate-only)
	The *username* and *password* of a third user, who may alter both.

*database.sslMode*
	*disable*, *prefer*, *require*, *verify-ca* or *verify-full*. The default
	is *verify-full*; on loopback and with no *caCertificate*, it is *prefer*.
	*verify-ca* does not check the host's name, and so needs an authority of your
	own. In no mode is the managing password sent in clear without TLS.

*database.caCertificate*
	The authorities to trust, in PEM. The default is *network.ca_file*, or else
	the system's. Pulumi ESC has neither this input nor *sslMode*.

*rotateUsers.username1*, *rotateUsers.username2*
	The two users.

*database.connector* is refused. PG\* variables, password and service files,
client certificates and Kerberos tickets are not used. libpq does not wipe its
copies of the passwords. A build without libpq opens this rotator, but cannot
rotate it.

## Others

*external* is in *escfs-providers*(7), and plug-ins are in *escfs-plugins*(7).
They keep two credentials valid only if they see to it themselves.

# SAVING KEEPS THE STATE

A file in git has no state, or an old one. So every save gives a rotator the
state that the same rotator has in the latest revision (the one at the same path or, in a
list, in an equal item), and
warns if the text had another. That holds for *apply*, *env edit*, *set*, *rm*,
*version rollback* and writes in a mount. *apply* of an unchanged file makes no
revision.

*--replace-state*, on those commands, takes the text as it is.

A rotator that has no stored state takes the one in the text. To move a rotator,
therefore, move its latest state with it. A rollback to before a rotator was
removed brings back the last state that it had.

*env clone* copies the state, but not the schedule, and warns: two rotators of
one user would end each other's credentials.

# PINNED REVISIONS

What an earlier revision gives depends on its rotator in the latest revision:

[[ *In the latest revision, the rotator*
:[ *The earlier revision*
|  has the same state, at any path
:  opens as it is
|  has a new state and the same inputs
:  opens with the new state
|  has a new state, and other inputs only since it got that state
:  opens with the new state
|  was rotated with other inputs
:  fails with the reason
|  is gone
:  fails with the reason, if it had a state

The inputs include the values of the definition that they refer to. To end such a
failure, move the tag or the pin to a later revision. A rotation warns of each tag that
fails. The revision that made a state is sought among the last 100.

# CRASHES AND RACES

Rotations of one environment take turns, across processes and hosts. The turn of
a process that has ended is taken at once on the same host, and from elsewhere
after 45 seconds.

A pending record is committed before a rotator calls out. Wherever a rotation is
cut short, the stored *current* still works, though *previous* may not, and the
next rotation of that path finishes the job:

- A state that was made but not saved is saved, with no new call.
- *postgres* sets the password that it had recorded.
- *aws-iam* deletes the key whose secret was lost. It takes a key for that one
  if it is new since the interrupted call, was created within about five minutes
  of it, and has never been used.

An edit made during a rotation is kept. If it removed the rotator, put that back
and rotate it to save the new state.

# SCHEDULES

An environment has one schedule at most, which rotates all of its rotators.
Every mount and server runs the store's schedules, and each due time runs once however
many there are. With none, nothing runs; the next to start makes one run for all the
times that were missed. A run that is cut short is still due. One that fails is
logged, with a rotator's reason in the history alone, and is not tried again before
its next time.

A run is made as the user who last set the schedule, with the groups that the
user database gives then, and takes the same rights as *env rotate*. While the
database fails, its last answer holds; with none, the run stays due.

*env schedule new* _REF_ *--cron* _EXPR_ | *--once* _TIME_
	_EXPR_ is five fields in UTC, as in *crontab*(5): lists, ranges, steps and
	English names. _TIME_ is in RFC 3339.

*env schedule edit* _REF_ _ID_ *--cron* _EXPR_ | *--once* _TIME_
	Also *env schedule update*|*modify*.

*env schedule list* _REF_, *env schedule get* _REF_ _ID_
	Show it, with its next and last times.

*env schedule history* _REF_ _ID_ [*--count* _N_]
	The last 100 runs, newest first. The version is the revision that a run
	made, or 0. The reason for a failure is shown to those with *rwx*.

*env schedule remove* _REF_ _ID_ [*-y*|*--yes*]
	Also *env schedule rm*|*delete*.

Reading takes *r*, and accepts *--utc* and *--output json*. A change takes *rwx*,
and is audited as *schedule*.

# SEE ALSO

*escfs*(1), *escfs-edit*(1), *escfs-language*(5), *escfs-providers*(7),
*escfs-security*(7)
