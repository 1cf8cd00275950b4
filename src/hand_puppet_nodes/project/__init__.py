"""The project file: what it holds, its history, saving, migrations and recovery."""
