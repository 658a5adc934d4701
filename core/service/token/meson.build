token_sources = files('issue.c', 'login.c', 'roll.c', 'token.c', 'validity.c')
