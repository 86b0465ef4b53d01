## Tensors, views and operations.
