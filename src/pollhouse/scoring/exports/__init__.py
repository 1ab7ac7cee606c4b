"""Reading a vendor's export of a poll into the respondent format.

In this package a `header` is a column name in the vendor's file, and a `column` is a canonical column of the
respondent format.
"""
