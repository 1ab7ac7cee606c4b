"""The rules of a refresh, independent of Prefect."""
