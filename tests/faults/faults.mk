## Fault injection.
