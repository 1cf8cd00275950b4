"""The `handpuppet` command. Each command imports its machinery late, so that help is quick."""
