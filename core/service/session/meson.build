session_sources = []
