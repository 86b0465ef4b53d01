## The examples.
