"""The one error that is the input's fault."""


class InputError(Exception):
    """The input cannot be analysed, and trying again cannot help.

    The message is shown to the user, so it names the cause and what to do, and never a path or a file name.
    """
