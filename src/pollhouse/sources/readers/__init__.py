"""One module per file layout. Each declares `READERS`, which `pollhouse.sources.registry` discovers.

Every refresh imports all of these modules, so they import a slow library only inside a function.
"""
