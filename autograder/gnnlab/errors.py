"""Errors whose message is meant for the person at the terminal."""


class GnnlabError(Exception):
    """Something that the user can put right."""


class SandboxError(GnnlabError):
    """The grader's fault or the machine's, never the student's."""


class Unreadable(GnnlabError):
    """A submission that cannot be graded as it stands."""


class Ambiguous(GnnlabError):
    """A submission with more than one thing to grade."""
