## The happens-before checker and the random programs that it watches.
