"""Examples from snapshots, and fine-tuning on them."""
