"""`python -m autograder` is the `mlcourse` command."""

from .cli import main

if __name__ == "__main__":
    main(prog_name="mlcourse")
