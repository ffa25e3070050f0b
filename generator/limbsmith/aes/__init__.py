"""AES rounds by table look-ups in shared memory."""
