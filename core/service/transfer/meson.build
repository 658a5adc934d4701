transfer_sources = []
