"""What goes wrong with board descriptions."""


class BoardError(Exception):
    """A board is unknown, its file is wrong, or it cannot do what was asked."""
