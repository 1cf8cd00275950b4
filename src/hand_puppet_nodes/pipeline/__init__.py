"""The offline work behind the commands, the Python API and the editor's jobs."""
