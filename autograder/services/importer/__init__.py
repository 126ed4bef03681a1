"""Takes into a term the output folders that hold their own data: those of earlier releases, and terms of one.

Nothing else knows the earlier formats. Each folder is imported in one transaction, and its files are only
read, so an import that is stopped can simply be run again.
"""
