"""What "this" is: the value, the record on disk, and the resolver that agents run."""
