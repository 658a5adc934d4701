escfs-token(1)

# NAME

escfs-token - create, list and remove tokens for escfs serve

# SYNOPSIS

*escfs token new* _NAME_ [*--user* _USER_] [*--group* _GROUP_]... [*--expires* _DURATION_]++
*escfs token ls* [*--output json*] [*--utc*] [*--pager* _CMD_]++
*escfs token rm* _NAME_ [*--user* _USER_]

# DESCRIPTION

A token lets a client of *escfs-serve*(1) act as one user. To let a job on
another host read an environment, give its user access and create a token. On the
server, as root:

```
escfs env access myorg/app/prod -m u:ci:rx
escfs token new deploy --user ci --expires 90d
```

Hand the printed token to the job in *PULUMI_ACCESS_TOKEN*, or store it on that
host with *escfs-login*(1). The job then uses the server as its store:

```
escfs --store https://esc.example.com:8443 open myorg/app/prod db.password
```

When the job no longer needs access, remove the token:

```
escfs token rm deploy --user ci
```

# COMMANDS

## token new

Creates a token and prints it, with no other output. The store keeps only a hash,
so the token cannot be shown again.

_NAME_ has up to 64 letters, digits, dots, hyphens and underscores, and must
differ from the names of the user's other tokens. A user can have 100 tokens.

*--user* _USER_
	Create the token for another user. Only root and the store's owner may do
	this, and only root may create a token for root.

*--group* _GROUP_
	Give the token only the groups that you name; repeat the flag for each.
	They must be your own groups, unless you are root or the store's owner. By
	default a token has your groups or, with *--user*, the groups that the user
	database lists for that user.

*--expires* _DURATION_
	How long the token lasts. The default is 30d, and the maximum is 3650d.

## token ls

Lists your tokens. Root and the store's owner see everyone's.

*--output json*
	Print *{"tokens":[{name,user,groups,created,creatorLogin,creatorName,expires}]}*.

*--utc*
	Show times in UTC instead of local time.

*--pager* _CMD_
	The pager to use on a terminal. An empty _CMD_ turns paging off.

## token rm

Removes one of your tokens. With *--user*, root and the store's owner can remove
another user's.

Every server refuses the token from the next request on, and ends the token's
requests that are waiting for changes. With etcd, this happens as soon as the
server hears of the removal. A server that is cut off from etcd keeps accepting
the tokens that it knows for as long as its *--offline* option allows.

You need not remove expired tokens. Servers delete them every hour, and do not
delete tokens merely because the clock has jumped ahead.

# WHAT A TOKEN MAY DO

A token never has more access than the user who created it.

- If the user database knows the token's user, each of the token's groups counts
  only while the database lists the user as a member. The server's host decides
  this, and notices a change within 5 seconds. Only root and the store's owner can
  give a token any other group, with *--group*.
- If the user is in a group that the token lacks, the token gains no access
  through that group. An ACL entry that denies the group access still applies to
  the token.
- A token that you create while using another token expires no later than that
  parent, and ends when the parent is removed. Such a chain can be 4 tokens long.

If a token has no group, the environments that it creates belong to the group
*-*_USER_, which has no other member.

# DELETED ACCOUNTS

A token stores its user and groups by name, so it means the same on hosts whose
numeric ids differ. It works only on a host that has the user's account.

*Run token rm before you delete an account.* Deleting the account also stops its
tokens, but until they are removed, creating an account of the same name makes
them work again.

[[ *Situation*
:[ *Result*
|  The account is gone from the host that created the token
:  That host removes the token when it is next used or listed there, or within an hour if a server runs there.
|  The account is missing on another host
:  That host refuses the token while the account is missing, but does not remove it.
|  The user database is failing
:  A server uses its last answer for the user, or answers 503 if it has none. It creates no tokens.

# SEE ALSO

*escfs*(1), *escfs-serve*(1), *escfs-login*(1), *escfs-api*(7), *escfs-security*(7)
