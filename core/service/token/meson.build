token_sources = []
