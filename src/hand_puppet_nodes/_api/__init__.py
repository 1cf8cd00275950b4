"""The Python API: a thin face on the pipeline that the commands use."""
