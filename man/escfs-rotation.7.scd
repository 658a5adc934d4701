escfs-rotation(7)
