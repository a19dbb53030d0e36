"""Grading under otter-grader, Gradescope and nbgrader, with gnnlab's judge and worker inside."""
