token_sources = files('issue.c', 'login.c', 'roll.c', 'standing.c', 'token.c')
