"""The entry point of `python -m pollhouse`."""

from pollhouse.cli import main

if __name__ == "__main__":
    main()
