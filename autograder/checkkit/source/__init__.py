"""From a student's files to the code that runs. The laptop and the grader both go this way.

Nothing here runs student code.
"""
