"""Errors that are the user's to fix."""

import errno


class QuothError(Exception):
    """A mistake whose message names the file, the cause and the fix. Shown with no traceback."""


def describe_os_error(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{place}the disk is full. Free some space and run the command again: finished work is kept."
    return f"{place}{error.strerror or error}. Check the path and its permissions, then try again."
