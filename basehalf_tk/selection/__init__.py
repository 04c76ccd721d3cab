"""What "this" is: the value, the record on disk, and the resolver that agents run."""

# Below `.bh/`.
RECORD = "cache/selection.yaml"
