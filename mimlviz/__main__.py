"""`python -m mimlviz`."""

from mimlviz.cli import main

if __name__ == "__main__":
    main()
