"""The Python API: a thin layer over the pipeline that the commands use."""
