cloud_sources += files('atlas.c', 'bulletin.c', 'ears.c', 'mirror.c')
