"""From the files that a TA was given to one notebook for each student."""
