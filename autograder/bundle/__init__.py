"""The autograder zip for otter and Gradescope, and what runs inside it."""
