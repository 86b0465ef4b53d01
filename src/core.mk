## The base, the drivers and the core.
