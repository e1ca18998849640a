"""What goes wrong between the host and a board."""


class ImageError(Exception):
    """A firmware image, or another file that was given, does not suit the board."""


class ProbeError(Exception):
    """There is no probe, or no way to choose one."""


class TargetError(Exception):
    """The board failed: a bad verify, a fault or a time-out."""


class BudgetError(Exception):
    """The firmware took more cycles than its budget or baseline allows."""
